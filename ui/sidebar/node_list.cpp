#include "ui/sidebar/node_list.h"

#include <QAction>
#include <QPainter>
#include <QScopedValueRollback>
#include <QStyledItemDelegate>
#include <span>

#include "ui/imaging/qt_images.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/theme.h"

namespace fovea::ui {
namespace {

constexpr QSize kThumbnailSize{50, 36};
constexpr int kRowHeight = 50;

// Its result's shape; or, among steps of one op that all give that shape, the parameters that tell it apart.
std::string step_detail(const Plans& plans, const Signature& signature) {
  std::vector<const Signature*> twins;
  for (const auto& entry : plans) {
    const std::optional<Signature>& other = entry.second.signature;
    if (other && other->op == signature.op && spec_text(other->output) == spec_text(signature.output))
      twins.push_back(&*other);
  }
  Lines own;
  for (const Param& param : twins.size() > 1 ? std::span(signature.op->params) : std::span<const Param>()) {
    const std::optional<std::string> text = param.write(signature.parsed_options);
    if (!text || std::ranges::all_of(
                     twins, [&](const Signature* twin) { return param.write(twin->parsed_options) == text; }))
      continue;
    own.push_back(param.kind == ParamKind::flag ? (*text == "true" ? "" : "not ") + param.name
                                                : param.name + "=" + *text);
  }
  return own.empty() ? spec_text(signature.output) : join(own, ", ");
}

class NodeDelegate final : public QStyledItemDelegate {
 public:
  NodeDelegate(bool has_thumbnails, QObject* parent)
      : QStyledItemDelegate(parent), has_thumbnails_(has_thumbnails) {}

  QSize sizeHint(const QStyleOptionViewItem& /*option*/, const QModelIndex& /*index*/) const override {
    return {100, kRowHeight};
  }

  void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
    painter->save();
    painter->setRenderHint(QPainter::Antialiasing);
    const bool selected = option.state.testFlag(QStyle::State_Selected);
    painter->setPen(selected && option.state.testFlag(QStyle::State_HasFocus) ? QPen(theme().accent)
                                                                              : Qt::NoPen);
    painter->setBrush(selected ? QBrush(theme().selection) : Qt::NoBrush);
    painter->drawRoundedRect(QRectF(option.rect).adjusted(6.5, 2.5, -6.5, -2.5), 5, 5);
    QRect text = option.rect.adjusted(14, 7, -10, -7);
    if (has_thumbnails_) {
      const auto thumbnail = index.data(Qt::DecorationRole).value<QPixmap>();
      const QSize slack = kThumbnailSize - thumbnail.deviceIndependentSize().toSize();
      painter->drawPixmap(text.topLeft() + QPoint(slack.width(), slack.height()) / 2, thumbnail);
      text.setLeft(text.left() + kThumbnailSize.width() + 9);
    }
    painter->setPen(theme().text);
    painter->drawText(text, Qt::AlignTop,
                      option.fontMetrics.elidedText(index.data().toString(), Qt::ElideMiddle, text.width()));
    QFont small = option.font;
    small.setPointSizeF(small.pointSizeF() * 0.9);
    painter->setFont(small);
    painter->setPen(index.data(NodeList::kFailed).toBool() ? theme().error
                                                           : (selected ? theme().text : theme().muted));
    // Of "float32 64×224×224×3", the shape says more than the type.
    QString detail = index.data(NodeList::kDetail).toString();
    if (detail.count(' ') == 1 && detail.contains("×") &&
        QFontMetrics(small).horizontalAdvance(detail) > text.width())
      detail = detail.section(' ', 1);
    painter->drawText(text, Qt::AlignBottom,
                      QFontMetrics(small).elidedText(detail, Qt::ElideRight, text.width()));
    painter->restore();
  }

 private:
  bool has_thumbnails_;
};

}  // namespace

QAbstractItemDelegate* NodeList::make_delegate(bool has_thumbnails, QObject* parent) {
  return new NodeDelegate(has_thumbnails, parent);
}

QString NodeList::tip_of(const QString& title, const QString& detail) {
  return "<p>" + title.toHtmlEscaped() + "<br>" + detail.toHtmlEscaped() + "</p>";
}

NodeList::NodeList(Session& session, Kind kind) : session_(session), kind_(kind) {
  describe(this, kind == Kind::tensors ? tr("Tensors") : tr("Steps"));
  setItemDelegate(make_delegate(kind == Kind::tensors, this));
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  setUniformItemSizes(true);
  setContextMenuPolicy(Qt::ActionsContextMenu);
  addAction(tr("Remove"), QKeySequence::Delete, this, [this] {
    if (!selectedItems().isEmpty()) session_.document.remove(selectedItems()[0]->data(kId).toInt());
  })->setShortcutContext(Qt::WidgetShortcut);
  connect(this, &QListWidget::itemSelectionChanged, this, [this] {
    if (!refreshing_ && !selectedItems().isEmpty())
      session_.document.select(selectedItems()[0]->data(kId).toInt());
  });
  connect(&job_, &Job::settled, this, &NodeList::refresh);
  session.on_change(this, &NodeList::refresh);
}

QSize NodeList::sizeHint() const {
  constexpr int kMostAsked = 6;
  return {200, std::clamp(count(), 1, kMostAsked) * kRowHeight + 2};
}

QListWidgetItem* NodeList::show_row(int row, NodeId id, const std::string& title, const std::string& detail) {
  QListWidgetItem* shown = row < count() ? item(row) : new QListWidgetItem(this);
  shown->setText(qs(title));
  shown->setData(kId, id);
  shown->setData(kDetail, qs(detail));
  shown->setToolTip(tip_of(qs(title), qs(detail)));
  shown->setSelected(id == session_.document.current());
  if (shown->isSelected() && currentItem() != shown) setCurrentItem(shown);
  return shown;
}

void NodeList::refresh() {
  const QScopedValueRollback refreshing(refreshing_, true);
  const Workspace& workspace = session_.document.workspace();
  const int old_count = count();
  int row = 0;
  if (kind_ == Kind::tensors) {
    make_thumbnails();
    for (const LoadedTensor& loaded : workspace.tensors) {
      QListWidgetItem* shown = show_row(row++, loaded.id, loaded.name,
                                        loaded.missing ? "missing" : spec_text(loaded.tensor.spec()));
      shown->setData(kFailed, loaded.missing.has_value());
      if (const Lines& aside = report_of(loaded.tensor).set_aside; !aside.empty())
        shown->setToolTip(shown->toolTip() + tip_of(tr("Set aside:"), qs(first_few(aside))));
      const QPixmap thumbnail =
          thumbnails_.contains(loaded.tensor.id()) ? thumbnails_[loaded.tensor.id()] : QPixmap();
      if (shown->data(Qt::DecorationRole).value<QPixmap>().cacheKey() != thumbnail.cacheKey())
        shown->setData(Qt::DecorationRole, thumbnail);
    }
  } else {
    for (const Step& step : workspace.steps) {
      const StepPlan& plan = session_.document.plans().at(step.id);
      const std::optional<Error> error = plan.error || !session_.results.is_fresh(step.id)
                                             ? plan.error
                                             : session_.results.of(step.id)->error;
      const int data = step.op->main_input();
      const auto* source = data < 0 ? nullptr : std::get_if<NodeId>(&step.inputs[data]);
      const std::string from =
          source && workspace.step(*source) ? fmt::format("  ← {}", workspace.step_number(*source)) : "";
      const std::string title = fmt::format("{}  {}{}", row + 1, step.op->name, from);
      show_row(row++, step.id, title,
               error ? error->what() : step_detail(session_.document.plans(), plan.signature.value()))
          ->setData(kFailed, error.has_value());
    }
  }
  while (count() > row) delete takeItem(row);
  if (count() != old_count) updateGeometry();
}

void NodeList::make_thumbnails() {
  const std::vector<LoadedTensor>& tensors = session_.document.workspace().tensors;
  std::erase_if(thumbnails_, [&](const auto& entry) {
    return std::ranges::none_of(
        tensors, [&](const LoadedTensor& loaded) { return loaded.tensor.id() == entry.first; });
  });
  const auto missing = std::ranges::find_if(
      tensors, [this](const LoadedTensor& loaded) { return !thumbnails_.contains(loaded.tensor.id()); });
  if (job_.busy() || missing == tensors.end()) return;
  const double ratio = devicePixelRatioF();
  const Tensor tensor = missing->tensor;
  thumbnails_[tensor.id()] = {};
  job_.start(
      [=](const Context& context) { return render_thumbnail(tensor, kThumbnailSize * ratio, context); },
      [this, ratio, id = tensor.id()](const QImage& image) {
        thumbnails_[id] = QPixmap::fromImage(image);
        thumbnails_[id].setDevicePixelRatio(ratio);
      });
}

}  // namespace fovea::ui
