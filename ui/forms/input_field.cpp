#include "ui/forms/input_field.h"

#include <QComboBox>

#include "ui/widgets/controls.h"
#include "ui/widgets/value_edit.h"

namespace fovea::ui {
namespace {

std::vector<Binding> options_for(const Workspace& workspace, const Plans& plans, const Step& step,
                                 int input) {
  const InputKind kind = step.op->inputs[input].kind;
  const bool is_optional = step.op->inputs[input].is_optional;
  const Placement* placement = input == places_input(*step.op) ? step.op->offer<Placement>() : nullptr;
  const Binding& current = step.inputs[input];
  std::vector<Binding> options;
  if (is_optional) options.emplace_back();
  if (std::holds_alternative<Tensor>(current)) options.push_back(current);
  if (kind == InputKind::gradient) {
    for (const PatternKind kind : {PatternKind::ones, PatternKind::impulse, PatternKind::random})
      options.emplace_back(GradientPattern{kind});
  }
  const auto offer = [&](NodeId id) {
    const Spec spec = spec_of(workspace, plans, id).value_or(Spec());
    const Dims& dims = spec.shape.dims();
    const bool may_be_boxes = placement && !placement->conventions.empty() &&
                              (spec.boxes || (dims.size() == 2 && (dims[1] == 5 || dims[1] == 6)));
    if (!placement || spec.table || may_be_boxes ||
        (!dims.empty() && dims.back() == element_count(placement->place_dims)) ||
        (!dims.empty() && dims.back() == placement->place_dims.back()) || current == Binding(id))
      options.emplace_back(id);
  };
  for (const LoadedTensor& tensor : workspace.tensors) offer(tensor.id);
  for (int i = 0; i + 1 < workspace.step_number(step.id); ++i) offer(workspace.steps[i].id);
  if (kind == InputKind::data && !is_optional) {
    // A pattern starts with the shape of what it replaces, so that the parameters still fit.
    const std::optional<Spec>& spec = plans.at(step.id).specs[input];
    const auto* pattern = std::get_if<Pattern>(&current);
    for (const PatternKind kind : kAllPatternKinds)
      options.emplace_back(
          Pattern{kind, pattern ? pattern->dims : (spec ? spec->shape.dims() : step.op->trial_data.dims)});
  }
  return options;
}

}  // namespace

InputField::InputField(const Op& op, int input)
    : op_(op), input_(input), combo_(new QComboBox), shape_(new ValueEdit) {
  const Input& described = op.inputs[input];
  describe(combo_, qs(described.name), qs(described.help));
  describe(shape_, tr("%1 shape").arg(qs(described.name)), tr("The pattern's shape, such as 1,8,8,3."));
  combo_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  shape_->set_prefix(tr("shape"));
  auto* column = make_layout<QVBoxLayout>(this, {}, 5);
  column->addWidget(combo_);
  column->addWidget(shape_);
  connect(combo_, &QComboBox::activated, this, [this](int index) { emit bound(Binding(options_[index])); });
  connect(shape_, &ValueEdit::entered, this, &InputField::enter_shape);
}

void InputField::show_binding(const Workspace& workspace, const Plans& plans, const Step& step) {
  const Binding& current = step.inputs[input_];
  options_ = options_for(workspace, plans, step, input_);
  QStringList labels;
  for (const Binding& option : options_) labels << qs(workspace.label(option));
  set_options(combo_, labels);
  if (const auto chosen = std::ranges::find(options_, current); chosen != options_.end())
    combo_->setCurrentIndex(static_cast<int>(chosen - options_.begin()));
  const auto* pattern = std::get_if<Pattern>(&current);
  shape_->setVisible(pattern != nullptr);
  const auto typed = [&]() -> std::optional<Dims> {
    try {
      return Shape::parse(shape_->text().toStdString(), "").dims();
    } catch (const Error&) {
      return std::nullopt;
    }
  };
  if (pattern && !std::exchange(shape_is_bad_, false) && typed() != pattern->dims)
    shape_->show_value(qs(Shape(pattern->dims).text()).mid(1).chopped(1));
}

void InputField::enter_shape(const QString& text) {
  const auto* pattern = std::get_if<Pattern>(&options_[combo_->currentIndex()]);
  if (!pattern) return;
  try {
    const Param shape{.name = op_.inputs[input_].name, .kind = ParamKind::dims, .min = 0};
    emit bound(Pattern{pattern->kind, shape.parse_integers(text.toStdString(), Unknowns::refused)});
  } catch (const Error& error) {
    shape_is_bad_ = true;
    emit refused(error);
  }
}

}  // namespace fovea::ui
