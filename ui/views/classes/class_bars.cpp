#include "ui/views/classes/class_bars.h"

#include <QMouseEvent>
#include <cstring>

#include <cmath>
#include "core/base/update.h"
#include "core/offers/classes.h"
#include "core/tensor/values.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/value_edit.h"

namespace fovea::ui {
namespace {

constexpr Index kMostClassesShown = 64;
// An edit copies all the logits on the GUI thread, and the undo history keeps the copy.
constexpr Index kMostEditableLogits = Index{1} << 20;

Tensor with_values(const Tensor& logits, Index first, const std::vector<double>& values) {
  const Tensor source = cast(logits, calculated_type(logits.dtype()));
  TensorBuilder edited(source.spec(), "logits");
  std::memcpy(edited.bytes(), source.bytes(), source.byte_size());
  write_values(edited, {first, std::ssize(values)}, values.data());
  return edited.finish();
}

}  // namespace

ClassBars::ClassBars(Session& session)
    : session_(session),
      header_(make_layout<QHBoxLayout>(nullptr, {}, 8)),
      row_edit_(new ValueEdit(ValueEdit::Stepping::integer)),
      class_edit_(new ValueEdit(ValueEdit::Stepping::integer)),
      bars_(new Plot("logit-bars", tr("Logit bars"))),
      text_(new ValueEdit),
      error_(make_note("error")),
      shares_(new Plot("class-shares", tr("Class shares"))) {
  setAttribute(Qt::WA_StyledBackground);
  setProperty("role", "stage");
  describe(row_edit_, tr("Row"), tr("The row of logits to show."));
  describe(class_edit_, tr("First class"), tr("The first of the classes shown."));
  describe(text_, tr("Logit values"),
           tr("The logits shown, with -inf for a class that is never drawn. With one row, more or fewer "
              "values change the number of classes."));
  describe(error_, tr("Logit error"));
  row_edit_->set_prefix(tr("row"));
  class_edit_->set_prefix(tr("from"));
  bars_->setCursor(Qt::SizeVerCursor);
  bars_->installEventFilter(this);
  header_->addWidget(make_heading(tr("Logits")));
  for (ValueEdit* edit : {row_edit_, class_edit_}) {
    edit->setFixedWidth(92);
    header_->addWidget(edit);
    connect(edit, &ValueEdit::entered, this, [this, edit](const QString& text) {
      (edit == row_edit_ ? row_ : first_class_) = parse_integer(text.toStdString()).value_or(0);
      refresh();
      if (edit == row_edit_) session_.picker.pin({kOutput, {row_, 0}});
    });
  }
  static_cast<QBoxLayout*>(header_)->addStretch();
  auto* column = make_layout<QVBoxLayout>(this, {14, 6, 8, 8}, 6);
  column->addLayout(header_);
  for (QWidget* part : std::initializer_list<QWidget*>{bars_, text_, error_, shares_})
    column->addWidget(part);
  connect(text_, &ValueEdit::entered, this, &ClassBars::enter_logits);
  session.on_change(this, &ClassBars::refresh);
  connect(&session.picker, &Picker::changed, this, [this] {
    const std::optional<Pick> pick = session_.picker.pick();
    if (pick && logits() && pick->index.size() == 2 && update_changes(row_, pick->index[0])) refresh();
  });
}

void ClassBars::add_to_header(QWidget* widget) { header_->addWidget(widget); }

Tensor ClassBars::logits() const {
  const Signature* signature = session_.document.current_signature();
  if (!signature || !signature->op->offer<ClassesOffer>()) return {};
  // Edited logits show at once, ahead of their result.
  const auto* own = std::get_if<Tensor>(session_.document.current_step()->inputs.data());
  const StepResult* result = session_.results.current();
  const auto* source = std::get_if<NodeId>(session_.document.current_step()->inputs.data());
  const Tensor found =
      own ? *own
          : (source ? session_.results.tensor_of(*source) : (result ? result->call.inputs[0] : Tensor()));
  return found.size() > 0 && found.rank() == 2 ? found : Tensor();
}

Range ClassBars::shown_classes(const Tensor& logits) const {
  return Range{first_class_, first_class_ + kMostClassesShown}.cut_to(logits.dims()[1]);
}

ClassBars::Study ClassBars::study(const StepResult& result, Index row, Range classes,
                                  const Context& context) {
  const std::vector<double> all = result.call.op->offer<ClassesOffer>()->probabilities(result.call, row);
  const Index samples = result.output.dims()[1];
  const Histogram drawn =
      histogram_of(result.output.view({samples}, row * samples), static_cast<double>(classes.start) - 0.5,
                   static_cast<double>(classes.stop) - 0.5, static_cast<int>(classes.size()), context);
  return {classes.start,
          {all.begin() + classes.start, all.begin() + classes.stop},
          histogram_bars({}, drawn, 1 / static_cast<double>(std::max<Index>(samples, 1))).values,
          samples};
}

void ClassBars::refresh() {
  const Tensor values = logits();
  const StepResult* result = session_.results.current();
  if (!values) bars_->set_data({});
  if (!values || !result) {
    job_.cancel();
    studied_ = {};
    shares_->set_data({});
  }
  if (!values) return;
  const Dims& dims = values.dims();
  row_ = std::clamp<Index>(row_, 0, dims[0] - 1);
  first_class_ = std::clamp<Index>(first_class_, 0, std::max<Index>(0, dims[1] - kMostClassesShown));
  row_edit_->show_value(QString::number(row_));
  row_edit_->setVisible(dims[0] > 1);
  class_edit_->show_value(QString::number(first_class_));
  class_edit_->setVisible(dims[1] > kMostClassesShown);

  const Range classes = shown_classes(values);
  const Run run{row_ * dims[1] + classes.start, classes.size()};
  bars_->set_data({.x_label = tr("drag a bar"),
                   .series = {{tr("logit"), Series::Style::bars, static_cast<double>(classes.start), 1,
                               read_operands(values, run)}},
                   .whole_positions = true});
  QStringList texts;
  for (Index i = 0; i < run.count; ++i) texts << qs(values.flat_at(run[i]).text());
  if (!text_->hasFocus() || !text_->isModified()) {
    text_->show_value(texts.join(", "));
    show_error({});
  }
  if (!result || result->call.inputs[0].dims() != dims ||
      !update_changes(studied_, {result->output, row_, first_class_}))
    return;
  job_.start(std::bind_front(&ClassBars::study, *result, row_, classes), [this](const Study& done) {
    const auto first = static_cast<double>(done.first_class);
    shares_->set_data({.x_label = tr("class"),
                       .series = {{tr("probability"), Series::Style::bars, first, 1, done.probabilities},
                                  {tr("share of %1 draws").arg(done.samples), Series::Style::bars, first, 1,
                                   done.shares, true}},
                       .whole_positions = true});
  });
}

void ClassBars::show_error(const QString& message) {
  set_note(error_, message);
  set_invalid(text_, !message.isEmpty());
}

void ClassBars::set_logits(const Tensor& logits, int gesture) {
  Step step = *session_.document.current_step();
  step.inputs[0] = logits;
  try {
    // Logits that are bad already can be mended one row at a time.
    if (session_.results.current()) step.op->check_values(make_call(*step.op, {logits}, step.arguments), {});
    session_.document.replace_step(tr("Edit logits"), step, gesture);
    show_error({});
  } catch (const Error& error) {
    show_error(QString::fromUtf8(error.what()));
  }
}

void ClassBars::drag(QPointF point) {
  const Tensor values = logits();
  if (!values || !shown_classes(values).contains(dragged_class_.value())) return;
  const double value = bars_->to_value(point).y();
  const double unit =
      std::pow(10, std::floor(std::log10(std::abs(value - bars_->to_value(point + QPointF(0, 1)).y()))));
  set_logits(
      with_values(values, row_ * values.dims()[1] + *dragged_class_, {std::round(value / unit) * unit}),
      gesture_);
}

void ClassBars::enter_logits(const QString& text) {
  const Tensor values = logits();
  if (!values) return;
  std::vector<double> typed;
  const std::string list = text.toStdString();
  for (const std::string_view entry : list_entries(list)) {
    const std::optional<double> value = parse_real(entry);
    if (!value)
      return show_error(tr("logits: '%1' is not a number; write numbers or -inf, with commas between")
                            .arg(qs(std::string(entry))));
    typed.push_back(*value);
  }
  const Range classes = shown_classes(values);
  if (values.size() > kMostEditableLogits)
    return show_error(tr("logits: only up to %1 can be edited here").arg(kMostEditableLogits));
  if (std::ssize(typed) == classes.size())
    return set_logits(with_values(values, row_ * values.dims()[1] + classes.start, typed), -1);
  if (values.size() != classes.size())
    return show_error(tr("logits: got %1 values; this row shows %2").arg(typed.size()).arg(classes.size()));
  set_logits(cast(Tensor::from({1, std::ssize(typed)}, typed), calculated_type(values.dtype())), -1);
}

bool ClassBars::eventFilter(QObject* /*watched*/, QEvent* event) {
  const auto* mouse = dynamic_cast<QMouseEvent*>(event);
  if (!mouse) return false;
  if (event->type() == QEvent::MouseButtonRelease) {
    dragged_class_.reset();
    bars_->hold_axes(false);
    refresh();
  } else if (event->type() != QEvent::MouseMove && mouse->button() == Qt::LeftButton) {
    if (logits().size() > kMostEditableLogits) {
      show_error(tr("logits: only up to %1 can be edited here").arg(kMostEditableLogits));
      return true;
    }
    dragged_class_ = std::llround(bars_->to_value(mouse->position()).x());
    gesture_ = session_.document.new_gesture();
    text_->setModified(false);
    bars_->hold_axes(true);
  }
  if (dragged_class_) drag(mouse->position());
  return true;
}

}  // namespace fovea::ui
