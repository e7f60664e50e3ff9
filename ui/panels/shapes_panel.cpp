#include "ui/panels/shapes_panel.h"

#include <QComboBox>
#include <QLineEdit>

#include "core/code/reference_page.h"
#include "core/engine/new_step.h"
#include "core/op/run.h"
#include "core/ops/registry.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/theme.h"

namespace fovea::ui {

ShapesPanel::ShapesPanel(Document& document)
    : document_(document),
      ops_(new QComboBox),
      result_(make_note("")),
      conflict_(make_note("error")),
      grid_(make_layout<QGridLayout>(nullptr, {}, 6)) {
  for (const Op& op : all_ops()) ops_->addItem(qs(op.name));
  describe(ops_, tr("Op to infer"));
  describe(result_, tr("Inferred shape"));
  describe(conflict_, tr("Shape conflict"));
  result_->setFont(fixed_font());
  auto* top = make_layout<QHBoxLayout>(nullptr, {}, 12);
  top->addWidget(ops_, 0, Qt::AlignTop);
  top->addWidget(result_, 1);
  top->addWidget(conflict_, 1);
  auto* column = make_layout<QVBoxLayout>(this, {14, 8, 14, 6}, 8);
  column->addLayout(top);
  column->addLayout(grid_);
  column->addStretch();
  connect(ops_, &QComboBox::activated, this, [this](int index) {
    start_from(new_step(document_.workspace(), all_ops()[index], 0));
    edited_ = true;
  });
  connect(&document, &Document::changed, this, &ShapesPanel::follow_step);
}

void ShapesPanel::showEvent(QShowEvent* /*event*/) { follow_step(); }

void ShapesPanel::follow_step() {
  if (!isVisible()) return;
  const Step* step = document_.current_step();
  if (!step && fields_.empty()) start_from(new_step({}, all_ops()[0], 0));
  // What the user typed stays until another step is selected.
  if (!step || (followed_ && (*followed_ == *step || (edited_ && followed_->id == step->id)))) return;
  followed_ = *step;
  start_from(*step);
}

void ShapesPanel::start_from(const Step& step) {
  constexpr int kFieldsPerRow = 3;
  const Op& op = *step.op;
  ops_->setCurrentText(qs(op.name));
  edited_ = false;
  clear_layout(grid_);
  fields_.clear();
  const auto add_field = [this](const std::string& name, const std::string& text, const QString& hint,
                                const QString& tip) {
    const auto count = static_cast<int>(fields_.size());
    auto* edit = fields_[name] = new QLineEdit(qs(text));
    edit->setPlaceholderText(hint);
    edit->setMinimumWidth(50);
    describe(edit, tr("Infer with %1").arg(qs(name)), tip);
    grid_->addWidget(make_label(qs(name), "muted"), count / kFieldsPerRow, count % kFieldsPerRow * 2,
                     Qt::AlignRight);
    grid_->addWidget(edit, count / kFieldsPerRow, count % kFieldsPerRow * 2 + 1);
    connect(edit, &QLineEdit::textEdited, this, [this] {
      edited_ = true;
      infer();
    });
  };
  const Specs specs = plan_step(document_.workspace(), document_.plans(), step).specs;
  for (std::size_t i = 0; i < specs.size(); ++i) {
    const std::string text = specs[i] ? specs[i]->shape.text() : "";
    add_field(op.inputs[i].name, text.size() > 2 ? text.substr(1, text.size() - 2) : text, tr("left out"),
              tr("Write ? for an unknown dimension, * for an unknown rank and [] for a scalar."));
  }
  for (const Param& param : op.params) {
    if (param.kind == ParamKind::real || param.kind == ParamKind::reals || param.kind == ParamKind::flag ||
        param.kind == ParamKind::seed)
      continue;
    add_field(param.name, step.arguments.contains(param.name) ? step.arguments.at(param.name) : "",
              qs(default_text(op, param)),
              qs(param.help) + (param.may_be_unknown ? tr(" It may hold ?.") : ""));
  }
  infer();
}

void ShapesPanel::infer() {
  const Op& op = all_ops()[ops_->currentIndex()];
  std::map<std::string, std::string> shapes;
  Arguments arguments;
  for (const auto& [name, edit] : fields_) {
    if (!edit->text().trimmed().isEmpty())
      (op.input_named(name) >= 0 ? shapes : arguments)[name] = edit->text().toStdString();
  }
  std::optional<Error> conflict;
  QString result;
  try {
    result = "→ " + qs(infer_from_text(op, shapes, arguments).output.shape.text());
  } catch (const Error& error) {
    conflict = error;
  }
  set_note(result_, result);
  set_note(conflict_, conflict ? QString::fromUtf8(conflict->what()) : "");
  for (const auto& [name, edit] : fields_) set_invalid(edit, conflict && conflict->culprit() == name);
}

}  // namespace fovea::ui
