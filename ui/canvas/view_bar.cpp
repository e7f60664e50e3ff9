#include "ui/canvas/view_bar.h"

#include <QMenu>
#include <QPainter>
#include <QPainterPath>
#include <QToolTip>

#include <cmath>
#include "ui/widgets/controls.h"
#include "ui/widgets/value_edit.h"

namespace fovea::ui {
namespace {

const QStringList& map_names() {
  static const QStringList kNames = {"grey", "viridis", "diverging"};
  return kNames;
}

QIcon swatch(Argb colour) {
  QPixmap pixmap(12, 12);
  pixmap.fill(QColor(colour));
  QIcon icon(pixmap);
  icon.addPixmap(pixmap, QIcon::Disabled);
  return icon;
}

QAction* add_option(QMenu* menu, const QString& text, bool checked) {
  QAction* action = menu->addAction(text);
  action->setCheckable(true);
  action->setChecked(checked);
  return action;
}

}  // namespace

QString range_end_text(const Colouring& colouring, double value) {
  const double spread =
      std::max(std::abs(colouring.lo), std::abs(colouring.hi)) / (colouring.hi - colouring.lo);
  const int digits = std::abs(value) < 1e7 && value == std::trunc(value)
                         ? 7
                         : 3 + static_cast<int>(std::clamp(std::log10(spread), 0.0, 14.0));
  return QString::number(value, 'g', digits);
}

void draw_clip_marks(QPainter& painter, const QRectF& bar, const Colouring& colouring) {
  for (const bool is_high : {false, true}) {
    if (!(is_high ? colouring.clips_high : colouring.clips_low)) continue;
    const double edge = is_high ? bar.right() + 1 : bar.left() - 1;
    QPainterPath mark;
    mark.addPolygon(
        QPolygonF{{edge, bar.top()}, {edge + (is_high ? 6 : -6), bar.center().y()}, {edge, bar.bottom()}});
    painter.fillPath(mark, QColor(colour_table(colouring.map)[is_high ? 255 : 0]));
  }
}

ViewBar::ViewBar()
    : axes_(make_menu_button({}, new QMenu(this))),
      colours_(make_menu_button({}, new QMenu(this))),
      lo_(new ValueEdit(ValueEdit::Stepping::real)),
      ramp_(new QWidget),
      hi_(new ValueEdit(ValueEdit::Stepping::real)),
      zoom_(new QToolButton) {
  describe(axes_, tr("Axes"),
           tr("How each axis is shown: H rows, W columns, C colour channels, G grid, N slider."));
  describe(colours_, tr("Colours"), tr("The colour map and its range."));
  describe(lo_, tr("Range start"),
           tr("The value at the left of the colour bar. Clear it for the automatic range."));
  describe(hi_, tr("Range end"),
           tr("The value at the right of the colour bar. Clear it for the automatic range."));
  describe(zoom_, tr("Zoom"),
           tr("Click to fit (F). 1 is actual size; the wheel zooms, and space or the middle button pans."));
  lo_->setAlignment(Qt::AlignRight);
  ramp_->setMinimumWidth(24);
  ramp_->setMaximumWidth(110);
  auto* row = make_layout<QHBoxLayout>(this, {8, 0, 8, 4}, 2);
  row->setSizeConstraint(QLayout::SetNoConstraint);
  setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  for (QWidget* part : std::initializer_list<QWidget*>{axes_, colours_, lo_, ramp_, hi_, zoom_}) {
    part->setProperty("quiet", true);
    if (part == zoom_) row->addStretch(1);
    row->addWidget(part, part == ramp_ ? 100 : 0);
  }
  connect(axes_->menu(), &QMenu::aboutToShow, this, [this] { fill_axes_menu(axes_->menu()); });
  connect(colours_->menu(), &QMenu::aboutToShow, this, [this] { fill_colours_menu(colours_->menu()); });
  for (ValueEdit* edit : {lo_, hi_}) {
    connect(edit, &ValueEdit::entered, this, &ViewBar::enter_range);
    connect(edit, &ValueEdit::textChanged, edit, [edit](const QString& text) {
      edit->setFixedWidth(std::clamp(edit->fontMetrics().horizontalAdvance(text) + 16, 26, 96));
    });
  }
  connect(zoom_, &QToolButton::clicked, this, &ViewBar::fit_asked);
}

void ViewBar::show_picture(const Picture& picture, std::optional<RangeRule> rule) {
  rule_ = rule;
  plane_ = picture.plane;
  colouring_ = picture.colouring;
  QStringList letters;
  for (const AxisRole role : plane_.arrangement().roles) letters << QString("HWCNG"[static_cast<int>(role)]);
  axes_->setText(letters.join(' '));
  axes_->setVisible(!letters.isEmpty());
  const QStringList modes = {map_names()[static_cast<int>(colouring_.map)], tr("grey, alpha"), "RGB", "RGBA"};
  colours_->setText(colouring_.photo && plane_.channels() == 3
                        ? tr("%1 photo").arg(colouring_.photo->name)
                        : modes[plane_.channels() - 1] + (colouring_.knee > 0
                                                              ? tr(", log")
                                                              : (colouring_.tiles ? tr(", by tile") : "")));
  for (const auto& [edit, value] : {std::pair(lo_, colouring_.lo), std::pair(hi_, colouring_.hi)}) {
    if (parse_real(edit->text().toStdString()) != value) edit->show_value(range_end_text(colouring_, value));

    set_invalid(edit, false);
    edit->setVisible(!colouring_.tiles);
  }
  update();
}

void ViewBar::show_zoom(double scale) {
  zoom_->setText(QString::number(100 * scale, 'f', scale < 0.1 ? 1 : 0) + "%");
}

void ViewBar::enter_range() {
  if (lo_->text().isEmpty() || hi_->text().isEmpty()) return emit range_chosen(std::nullopt);
  const double lo = parse_real(lo_->text().toStdString()).value_or(NAN);
  const double hi = parse_real(hi_->text().toStdString()).value_or(NAN);
  const bool good = std::isfinite(lo) && std::isfinite(hi) && lo < hi;
  for (ValueEdit* edit : {lo_, hi_}) set_invalid(edit, !good);
  if (good) return emit range_chosen(std::pair(lo, hi));
  QToolTip::showText(mapToGlobal(lo_->pos()),
                     tr("The range takes two finite numbers, the first below the second."), this);
}

void ViewBar::fill_axes_menu(QMenu* menu) {
  menu->clear();
  qDeleteAll(menu->findChildren<QMenu*>(Qt::FindDirectChildrenOnly));
  const QStringList roles = {tr("rows"), tr("columns"), tr("colour channels"), tr("slider"), tr("grid")};
  const Dims& dims = plane_.dims();
  for (int axis = 0; axis < std::ssize(dims); ++axis) {
    const AxisRole current = plane_.arrangement().roles[axis];
    QMenu* choices = menu->addMenu(
        tr("Axis %1, length %2: %3").arg(axis).arg(dims[axis]).arg(roles[static_cast<int>(current)]));
    for (int i = 0; i < roles.size(); ++i) {
      const auto role = static_cast<AxisRole>(i);
      QAction* action = add_option(choices, roles[i], role == current);
      action->setEnabled(can_take_role(dims, axis, role));
      connect(action, &QAction::triggered, this, [=, this] { emit role_chosen(axis, role); });
    }
  }
  menu->addSeparator();
  for (const char* layout : {"hwc", "chw", "hw"}) {
    if (std::ssize(dims) < std::ssize(std::string_view(layout))) continue;
    menu->addAction(tr("Last axes are %1").arg(QString(layout).toUpper()), this,
                    [=, this] { emit layout_chosen(layout); });
  }
  menu->addAction(tr("Guess again"), this, &ViewBar::axes_reset);
  if (!sort_) return;
  menu->addSeparator();
  const QStringList sorts = {tr("Tiles in order"), tr("Tiles by mean"), tr("Tiles by deviation"),
                             tr("Tiles by largest value")};
  for (int i = 0; i < sorts.size() && plane_.across().gap > 0; ++i) {
    const auto sort = static_cast<TileSort>(i);
    connect(add_option(menu, sorts[i], sort == sort_), &QAction::triggered, this,
            [=, this] { emit sort_chosen(sort); });
  }
  menu->addSeparator();
  menu->addAction(tr("Go to an index"), this, &ViewBar::index_asked);
  if (dims.size() == 2 || dims.size() == 3)
    menu->addAction(tr("Tokens as their grid of patches"), this, &ViewBar::patches_asked);
}

void ViewBar::fill_colours_menu(QMenu* menu) {
  menu->clear();
  for (int i = 0; i < map_names().size(); ++i) {
    const auto map = static_cast<ColourMap>(i);
    QAction* action = add_option(menu, map_names()[i], plane_.channels() == 1 && map == colouring_.map);
    connect(action, &QAction::triggered, this, [=, this] { emit map_chosen(map); });
  }
  menu->addSeparator();
  const QStringList rules = {tr("Automatic range"), tr("Whole range"), tr("Symmetric range"),
                             tr("Logarithmic scale"), tr("A range for each tile")};
  for (int i = 0; i < rules.size(); ++i) {
    const auto rule = static_cast<RangeRule>(i);
    QAction* action = add_option(menu, rules[i], rule == rule_);
    action->setEnabled(rule != RangeRule::each_tile || plane_.across().gap > 0);
    connect(action, &QAction::triggered, this, [=, this] { emit rule_chosen(rule); });
  }
  menu->addSeparator();
  for (const auto& [name, colour] : {std::pair("NaN", kNanColour), std::pair("+inf", kPlusInfinityColour),
                                     std::pair("-inf", kMinusInfinityColour)}) {
    menu->addAction(swatch(colour), name)->setEnabled(false);
  }
}

void ViewBar::resizeEvent(QResizeEvent* /*event*/) { zoom_->setVisible(width() >= 410); }

void ViewBar::paintEvent(QPaintEvent* /*event*/) {
  Colouring shown = colouring_;
  if (plane_.channels() > 1) shown.map = ColourMap::grey;
  const auto& table = colour_table(shown.map);
  const QImage ramp(reinterpret_cast<const uchar*>(table.data()), static_cast<int>(table.size()), 1,
                    QImage::Format_RGB32);
  const QRect bar(ramp_->x() + (shown.clips_low ? 7 : 0), ramp_->geometry().center().y() - 3,
                  ramp_->width() - (shown.clips_low ? 7 : 0) - (shown.clips_high ? 7 : 0), 8);
  QPainter painter(this);
  painter.drawImage(bar, ramp);
  painter.setRenderHint(QPainter::Antialiasing);
  draw_clip_marks(painter, bar, shown);
}

}  // namespace fovea::ui
