#include "ui/forms/step_form.h"

#include "core/base/update.h"
#include "core/engine/new_step.h"
#include "ui/document/locating.h"
#include "ui/forms/input_field.h"
#include "ui/forms/param_field.h"
#include "ui/widgets/controls.h"

namespace fovea::ui {

StepForm::StepForm(Session& session)
    : session_(session),
      heading_(make_heading({})),
      summary_(make_note("muted")),
      grid_(make_layout<QGridLayout>(nullptr, {}, 6)),
      other_error_(make_note("error")),
      result_(make_note("muted")) {
  describe(other_error_, tr("Step error"));
  describe(result_, tr("Resulting shape"));
  heading_->setMinimumWidth(1);
  grid_->setHorizontalSpacing(10);
  grid_->setColumnStretch(1, 1);
  auto* column = make_layout<QVBoxLayout>(this, {14, 12, 14, 10}, 8);
  column->addWidget(heading_);
  column->addWidget(summary_);
  column->addLayout(grid_);
  column->addWidget(other_error_);
  column->addWidget(result_);
  connect(&session.document, &Document::changed, this, [this] {
    draft_.reset();
    draft_error_.reset();
  });
  session.on_change(this, &StepForm::refresh);
  refresh();
}

void StepForm::add_row(const std::string& name, const std::string& help, QWidget* field, bool labelled,
                       bool wide) {
  const Row& row =
      rows_.emplace_back(Row{name, make_label(labelled ? qs(name) : "", "muted"), field, make_note("error")});
  describe(row.error, tr("%1 error").arg(qs(name)));
  row.label->setToolTip("<p>" + qs(help).toHtmlEscaped() + "</p>");
  row.label->setMinimumHeight(labelled ? 26 : 0);
  const int line = 3 * static_cast<int>(rows_.size() - 1);
  grid_->addWidget(row.label, line, 0, Qt::AlignTop);
  grid_->addWidget(field, wide ? line + 1 : line, wide ? 0 : 1, 1, wide ? 2 : 1);
  grid_->addWidget(row.error, line + 2, 0, 1, 2);
}

void StepForm::build(const Op& op) {
  for (int i = 0; i < std::ssize(op.inputs); ++i) {
    auto* field = new InputField(op, i);
    const std::string& name = op.inputs[i].name;
    add_row(name, op.inputs[i].help, field, true, false);
    connect(field, &InputField::bound, this, [=, this, &op](const Binding& binding) {
      const auto* source = std::get_if<NodeId>(&binding);
      if (!source || i != places_input(op))
        return propose(name, with_input(session_.document.workspace(), edited_step(), i, binding), false);
      draft_error_ = use_locations(session_, step_, *source);
      refresh();
    });
    connect(field, &InputField::refused, this, [this](const Error& error) {
      draft_error_ = error;
      refresh();
    });
  }
  for (const Param& param : op.params) {
    ParamField* field = ParamField::make(op, param, session_.backends);
    add_row(param.name, param.help, field, param.kind != ParamKind::flag, param.kind == ParamKind::free_dims);
    connect(field, &ParamField::edited, this, [&param, this](const QString& text) {
      const GlimpseEditor& glimpses = session_.glimpses;
      const Step step = with_argument(session_.document.workspace(), edited_step(), param.name,
                                      text.toStdString(), glimpses.places(), glimpses.keeps_footprints());
      // Typing or stepping a number is one undo step; each click on a choice is its own.
      propose(param.name, step, param.kind != ParamKind::flag && param.kind != ParamKind::choice);
    });
  }
}

void StepForm::propose(const std::string& name, const Step& step, bool continues) {
  Document& document = session_.document;
  if (!continues || gesture_.first != name) gesture_ = {name, document.new_gesture()};
  draft_error_ = document.replace_step(tr("Change %1").arg(qs(name)), step, gesture_.second);
  draft_ = draft_error_ ? std::optional(step) : std::nullopt;
  refresh();
}

void StepForm::show_error(const std::optional<Error>& error) {
  QString unplaced = error ? QString::fromUtf8(error->what()) : QString();
  for (const Row& row : rows_) {
    const bool at_fault = error && error->culprit() == row.name && !row.field->isHidden();
    auto* field = qobject_cast<ParamField*>(row.field);
    field ? field->show_fault(at_fault, at_fault ? error->entry() : -1) : set_invalid(row.field, at_fault);
    set_note(row.error, at_fault ? std::exchange(unplaced, {}) : QString());
  }
  set_note(other_error_, unplaced);
}

void StepForm::refresh() {
  Document& document = session_.document;
  document.set_has_draft(draft_error_.has_value());
  const Step* stored = document.current_step();
  if (update_changes(step_, stored ? stored->id : 0)) {
    clear_layout(grid_);
    rows_.clear();
    gesture_ = {};
    if (stored) build(*stored->op);
  }
  heading_->setText(stored ? qs(stored->op->name).toUpper() : tr("NO STEP"));
  set_note(summary_, stored ? "" : tr("Add a step to run an op on the selected tensor."));
  if (!stored) {
    set_note(result_, {});
    return show_error(std::nullopt);
  }
  const Op& op = *stored->op;
  heading_->setToolTip(qs(op.summary));
  if (stored->follows != 0)
    set_note(summary_, tr("Follows %1, until you change what they share.")
                           .arg(qs(document.workspace().label(stored->follows))));
  const Step step = edited_step();
  const StepPlan& plan = document.plans().at(step.id);
  // What was typed stays as it was typed; defaults fill the rest.
  Arguments shown = step.arguments;
  shown.merge(
      plan.signature.value_or(Signature{.op = &op, .parsed_options = op.default_options}).arguments());
  const int data = op.main_input();
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    const Row& row = rows_[i];
    if (i < op.inputs.size()) {
      static_cast<InputField*>(row.field)->show_binding(document.workspace(), document.plans(), step);
      continue;
    }
    const Param& param = op.params[i - op.inputs.size()];
    const bool applies = !param.applies || (plan.signature ? param.applies(plan.signature->parsed_options)
                                                           : shown.contains(param.name));
    row.label->setVisible(applies);
    row.field->setVisible(applies);
    static_cast<ParamField*>(row.field)->show_value(qs(shown[param.name]),
                                                    data < 0 ? std::nullopt : plan.specs[data]);
  }
  const StepResult* result = session_.results.is_fresh(step.id) ? session_.results.of(step.id) : nullptr;
  show_error(draft_error_ ? draft_error_ : (plan.error || !result ? plan.error : result->error));
  set_note(result_, plan.signature && !draft_error_ ? "→ " + qs(spec_text(plan.signature->output)) : "");
}

}  // namespace fovea::ui
