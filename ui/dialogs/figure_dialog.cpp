#include "ui/dialogs/figure_dialog.h"

#include <QCheckBox>
#include <QComboBox>
#include <QScreen>
#include <QSlider>

#include "core/base/update.h"
#include "core/io/label_list.h"
#include "core/op/sweep.h"
#include "ui/figure/figure_file.h"
#include "ui/figure/page_settings.h"
#include "ui/figure/playback.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/file_dialog.h"

namespace fovea::ui {
namespace {

enum FigureFormat { kPngFigure, kSvgFigure, kPdfFigure, kGifFigure, kNumberedFrames };

}  // namespace

FigureDialog::FigureDialog(const Snapshot& snapshot, bool animated, QWidget* window)
    : FormDialog(window, tr("Export figure"), tr("Export…"), true),
      snapshot_(snapshot),
      given_(snapshot.view.figure),
      views_(new QWidget),
      maker_(FigureMaker::make(snapshot, this)) {
  if (snapshot.workspace.step(snapshot.selected))
    signature_ = plan_workspace(snapshot.workspace).at(snapshot.selected).signature;
  format_ = add_choice(tr("format"), {"PNG", "SVG", "PDF", tr("animated GIF"), tr("numbered PNG frames")});
  format_->setCurrentIndex(animated ? kGifFigure : kPngFigure);
  make_layout<QVBoxLayout>(views_, {0, 4, 0, 4}, 2);
  add_row(tr("views"), views_);
  every_step_ = add_switch(tr("of every step"), given_.every_step);
  show_row(every_step_, snapshot.workspace.steps.size() > 1 && !snapshot.comparison);
  title_ = add_text(tr("title"), given_.title);
  add_page_rows();
  labels_ = add_switch(tr("labels"), given_.labels);
  colour_bar_ = add_switch(tr("colour bar"), given_.colour_bar);
  caption_ = add_switch(tr("parameter caption"), given_.caption);
  background_ = add_choice(tr("background"), {tr("light"), tr("dark"), tr("transparent")});
  background_->setCurrentIndex(static_cast<int>(given_.background));
  scale_ = add_text(tr("scale"), QString::number(given_.scale),
                    tr("1 is 96 pixels an inch, and 3.125 is 300."), ValueEdit::Stepping::real);
  add_animation_rows();

  connect(&job_, &Job::failed, this, &FigureDialog::show_error);
  connect(&labels_job_, &Job::failed, this, &FigureDialog::show_error);
  resize(QSize(1100, 820).boundedTo(screen()->availableSize() - QSize(40, 60)));
  refresh();
}

void FigureDialog::add_page_rows() {
  for (const PageSetting& setting : page_settings()) {
    const QString label = qs(setting.name).replace('_', ' ');
    const QString text = qs(setting.text(given_.page));
    if (setting.takes == "true|false") {
      const QStringList texts = {"", "true", "false"};
      QComboBox* box = add_choice(label, {tr("automatic"), tr("yes"), tr("no")}, qs(setting.help));
      box->setCurrentIndex(static_cast<int>(texts.indexOf(text)));
      page_texts_[setting.name] = [=] { return texts[box->currentIndex()].toStdString(); };
      continue;
    }
    ValueEdit* field = add_text(label, text, qs(setting.help));
    field->setPlaceholderText(setting.takes_labels() ? tr("a, b, c") : tr("automatic"));
    field->setMaxLength(std::numeric_limits<int>::max());
    page_texts_[setting.name] = [field] { return text_of(field); };
    if (setting.takes_labels()) {
      QAction* load = field->addAction(QIcon(":/icons/open.svg"), QLineEdit::TrailingPosition);
      load->setText(tr("Take the %1 from a tensor or table…").arg(label));
      connect(load, &QAction::triggered, this, [=, this] { load_labels(field); });
    }
    if (setting.name != "width") continue;
    const QStringList widths = {"", "85mm", "178mm"};
    QComboBox* presets =
        add_choice(tr("preset"), {tr("none"), tr("one column, 85 mm"), tr("two columns, 178 mm")});
    const auto follow = [=] {
      presets->setCurrentIndex(std::max(0, static_cast<int>(widths.indexOf(field->text()))));
    };
    follow();
    connect(field, &QLineEdit::textChanged, this, follow);
    connect(presets, &QComboBox::activated, this, [=](int which) { field->setText(widths[which]); });
  }
}

void FigureDialog::load_labels(ValueEdit* field) {
  ask_for_files(this, tr("Labels"), QFileDialog::ExistingFile, {}, [=, this](const Lines& paths) {
    labels_job_.start(std::bind_front(read_labels, paths[0]),
                      [field](const Lines& labels) { field->setText(qs(joined_labels(labels))); });
  });
}

void FigureDialog::add_animation_rows() {
  QStringList subjects;
  if (signature_ && gives_patches(*signature_->op)) subjects << tr("the path");
  for (const Param& param : signature_ ? signature_->op->params : std::vector<Param>()) {
    if (can_sweep(param) && param.write(signature_->parsed_options)) subjects << qs(param.name);
  }
  subject_ = add_choice(tr("animate"), subjects, tr("Follow the glimpses in turn, or sweep a parameter."));
  const Sweep sweep = given_.sweep.value_or(Sweep());
  from_ = add_text(tr("from"), qs(sweep.from));
  to_ = add_text(tr("to"), qs(sweep.to));
  frames_ = add_text(tr("frames"), QString::number(sweep.frames), {}, ValueEdit::Stepping::integer);
  speed_ = add_text(tr("frames a second"), QString::number(given_.frames_per_second), {},
                    ValueEdit::Stepping::real);
  frame_ = new QSlider(Qt::Horizontal);
  frame_->setMaximum(0);
  add_row(tr("previewed frame"), frame_);
  connect(frame_, &QSlider::valueChanged, this, &FigureDialog::refresh);
  connect(subject_, &QComboBox::activated, this, &FigureDialog::start_sweep);
  if (subjects.contains(qs(sweep.parameter))) return subject_->setCurrentText(qs(sweep.parameter));
  if (!subjects.isEmpty() && !subjects.contains(tr("the path"))) subject_->setCurrentText("seed");
  start_sweep();
}

const Param* FigureDialog::swept_param() const {
  return signature_ ? signature_->op->param_named(subject_->currentText().toStdString()) : nullptr;
}

void FigureDialog::start_sweep() {
  const Param* param = swept_param();
  if (!param) return;
  const std::string from = param->write(signature_->parsed_options).value();
  from_->setText(qs(from));
  to_->setText(qs(likely_sweep_end(
      *param, from,
      std::clamp<Index>(parse_integer(text_of(frames_)).value_or(2), 2, FigureMaker::kMostFrames))));
}

void FigureDialog::list_views(const FigureMaker::ViewNames& names) {
  if (std::exchange(has_views_, true)) return refresh();
  stage_views_ = names.on_stage;
  const bool fits = std::ranges::any_of(
      given_.views, [&](const QString& name) { return ids_of(names.available).contains(name); });
  for (const NamedView& view : names.available) {
    auto* box = new QCheckBox(view.label);
    box->setObjectName(view.id);
    describe(box, tr("Include %1").arg(view.label));
    box->setChecked((fits ? given_.views : names.on_stage).contains(view.id));
    connect(box, &QCheckBox::clicked, this, &FigureDialog::refresh);
    views_->layout()->addWidget(box);
  }
  refresh();
}

QString FigureDialog::suffix() const {
  return QStringList{"png", "svg", "pdf", "gif", "png"}[format_->currentIndex()];
}

bool FigureDialog::is_numbered() const { return format_->currentIndex() == kNumberedFrames; }

FigureOptions FigureDialog::options() const {
  const auto number = [](const char* name, const QLineEdit* field) {
    return Param{.name = name, .kind = ParamKind::real}.parse_number(text_of(field));
  };
  FigureOptions options{given_.views,
                        every_step_->isChecked(),
                        title_->text(),
                        labels_->isChecked(),
                        colour_bar_->isChecked(),
                        caption_->isChecked(),
                        static_cast<Background>(background_->currentIndex()),
                        number("scale", scale_),
                        given_.sweep,
                        given_.frames_per_second};
  for (const PageSetting& setting : page_settings())
    setting.read(options.page, page_texts_.at(setting.name)());
  if (const QList<QCheckBox*> boxes = views_->findChildren<QCheckBox*>(); !boxes.isEmpty()) {
    options.views.clear();
    for (const QCheckBox* box : boxes) {
      if (box->isChecked()) options.views << box->objectName();
    }
    if (options.views.isEmpty()) refuse("views", "a figure needs at least one");
    if (options.views == stage_views_) options.views.clear();
  }
  if (is_animated()) {
    options.frames_per_second = number("frames a second", speed_);
    options.sweep.reset();
    if (const Param* param = swept_param())
      options.sweep = {param->name, text_of(from_), text_of(to_),
                       Param{.name = "frames"}.parse_integers(text_of(frames_), Unknowns::refused)[0]};
  }
  require_sound(options);
  return options;
}

void FigureDialog::refresh() {
  const bool animated = is_animated();
  for (QWidget* field : std::initializer_list<QWidget*>{subject_, frame_})
    show_row(field, animated && subject_->count() > 0);
  for (QWidget* field : {from_, to_, frames_}) show_row(field, animated && swept_param());
  show_row(speed_, suffix() == "gif");
  show_row(scale_, suffix() == "png" || suffix() == "gif");
  if (!has_views_) {
    return job_.start([maker = maker_](const Context& context) { return maker->view_names(context); },
                      [this](const FigureMaker::ViewNames& names) { list_views(names); });
  }
  try {
    const FigureOptions wanted = options();
    // Showing one image changes the views for good, so other images need fresh ones.
    if (update_changes(previewed_images_, wanted.page.images)) maker_ = FigureMaker::make(snapshot_, this);
    job_.start(
        [=, maker = maker_, frame = Index{frame_->value()}, room = preview_size()](const Context& context) {
          const Index frames = animated ? maker->frame_count(wanted, context) : 0;
          // The first frame settles the layout.
          Drawing drawing = maker->draw(wanted, animated ? std::optional<Index>(0) : std::nullopt, context);
          if (animated && frame > 0) drawing = maker->draw(wanted, std::min(frame, frames - 1), context);
          pixel_size(drawing.size, wanted.scale * drawing.unit);
          const double fit = static_cast<double>(drawing.size.scaled(room, Qt::KeepAspectRatio).width()) /
                             drawing.size.width();
          return Sample{Rasteriser(fit / drawing.unit).image_of(drawing, context),
                        QSizeF(drawing.size) * drawing.unit, frames};
        },
        [this, scale = wanted.scale](const Sample& sample) { present(sample, scale); });
  } catch (const Error& error) {
    job_.cancel();
    show_error(QString::fromUtf8(error.what()));
  }
}

void FigureDialog::present(const Sample& sample, double scale) {
  const QSizeF millimetres = sample.size * 25.4 / 96;
  const QSize pixels = (sample.size * scale).toSize();
  QString note = scale_->isHidden() ? tr("%1 × %2 mm, with real text and lines")
                                          .arg(qRound(millimetres.width()))
                                          .arg(qRound(millimetres.height()))
                                    : tr("%1 × %2 pixels").arg(pixels.width()).arg(pixels.height());
  if (sample.frames > 0) {
    note += tr(", %1 frames").arg(sample.frames);
    frame_->setMaximum(static_cast<int>(sample.frames) - 1);
  }
  show_preview(sample.image, note);
}

}  // namespace fovea::ui
