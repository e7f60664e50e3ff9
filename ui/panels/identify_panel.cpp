#include "ui/panels/identify_panel.h"

#include <QComboBox>
#include <QGridLayout>
#include <QLineEdit>
#include <QPushButton>

#include "core/base/error.h"
#include "core/base/update.h"
#include "core/ops/registry.h"
#include "ui/widgets/controls.h"

namespace fovea::ui {
namespace {

// "op=lrn beta=0.75".
Mystery with_fixed(Mystery mystery, const QString& text) {
  for (const QString& word : text.simplified().split(' ', Qt::SkipEmptyParts)) {
    if (!word.contains('=')) fail("'{}' is not name=value", word.toStdString());
    const std::string name = word.section('=', 0, 0).replace('-', '_').toStdString();
    const std::string value = word.section('=', 1).toStdString();
    if (name == "op") mystery.op = &op_named(value);
    if (name == "seeds") mystery.seeds = parse_seeds(value);
    if (name != "op" && name != "seeds") mystery.fixed[name] = value;
  }
  return mystery;
}

}  // namespace

IdentifyPanel::IdentifyPanel(Session& session)
    : session_(session),
      input_(new QComboBox),
      observed_(new QComboBox),
      offsets_(new QComboBox),
      fixed_(new QLineEdit),
      answers_(make_layout<QVBoxLayout>(nullptr, {}, 6)) {
  describe(input_, tr("Known input"),
           tr("The first input of whichever op is tried. A random fill has none."));
  describe(observed_, tr("Observed"), tr("The result from elsewhere."));
  describe(offsets_, tr("Known places"),
           tr("Offsets, boxes, a grid or a theta. Without offsets, Fovea looks for where each window lies."));
  describe(fixed_, tr("Kept fixed"),
           tr("Parameters that you know, and the op, as name=value with spaces between. seeds=LO,HI takes "
              "other seeds."));
  fixed_->setPlaceholderText("op=lrn beta=0.75");
  auto* go = new QPushButton(tr("Identify"));
  describe(go, tr("Identify"));
  auto* grid = make_layout<QGridLayout>(nullptr, {}, 6);
  int place = 0;
  for (QWidget* field : std::initializer_list<QWidget*>{input_, observed_, offsets_, fixed_}) {
    field->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    grid->addWidget(make_label(field->accessibleName(), "muted"), 0, place);
    grid->addWidget(field, 1, place);
    grid->setColumnStretch(place++, 1);
  }
  grid->addWidget(go, 1, place);
  auto* column = make_layout<QVBoxLayout>(this, {14, 8, 14, 8}, 10);
  column->addLayout(grid);
  column->addLayout(answers_);
  column->addStretch(1);

  for (QComboBox* box : {input_, observed_, offsets_})
    connect(box, &QComboBox::activated, this, [this] {
      chosen_by_user_ = true;
      hold_chosen();
    });
  connect(go, &QPushButton::clicked, this, &IdentifyPanel::start);
  connect(fixed_, &QLineEdit::returnPressed, this, &IdentifyPanel::start);
  connect(&job_, &Job::cancelled, this, [this] { clear_layout(answers_); });
  connect(&job_, &Job::failed, this, [this](const QString& message) {
    clear_layout(answers_);
    say(message, "error");
  });
  connect(&session.document, &Document::changed, this, &IdentifyPanel::list_nodes);
  list_nodes();
}

void IdentifyPanel::list_nodes() {
  const Workspace& workspace = session_.document.workspace();
  std::vector<std::pair<NodeId, QString>> nodes = {{0, tr("none")}};
  for (const NodeId id : workspace.nodes()) nodes.emplace_back(id, qs(workspace.label(id)));
  if (!update_changes(listed_, nodes)) return;
  for (QComboBox* box : {input_, observed_, offsets_}) {
    const QVariant chosen = box->currentData();
    box->clear();
    for (const auto& [id, label] : nodes) box->addItem(label, id);
    box->setCurrentIndex(std::max(0, box->findData(chosen)));
  }
  if (chosen_by_user_) return;
  // People open the input, then the output.
  const int loaded = static_cast<int>(workspace.tensors.size());
  input_->setCurrentIndex(std::max(0, loaded - 1));
  observed_->setCurrentIndex(loaded);
  if (loaded != 1 || workspace.steps.empty()) return;
  input_->setCurrentIndex(1);
  observed_->setCurrentIndex(observed_->count() - 1);
}

void IdentifyPanel::ask(NodeId input, NodeId observed) {
  input_->setCurrentIndex(input_->findData(input));
  observed_->setCurrentIndex(observed_->findData(observed));
  offsets_->setCurrentIndex(0);
  fixed_->clear();
  chosen_by_user_ = true;
  hold_chosen();
  start();
}

void IdentifyPanel::hold_chosen() {
  session_.results.hold(this, {input_->currentData().toInt(), observed_->currentData().toInt(),
                               offsets_->currentData().toInt()});
}

Tensor IdentifyPanel::tensor_in(const QComboBox* box) const {
  return session_.results.tensor_of(box->currentData().toInt());
}

void IdentifyPanel::start() {
  job_.cancel();
  clear_layout(answers_);
  for (const QComboBox* box : {observed_, input_, offsets_}) {
    const NodeId id = box->currentData().toInt();
    const bool is_due = session_.document.workspace().step(id) && !session_.results.is_fresh(id);
    if ((id != 0 || box == observed_) && (!tensor_in(box) || is_due))
      return say(tr("%1: choose a tensor, or a step that has its result.").arg(box->accessibleName()),
                 "error");
  }
  Mystery mystery{tensor_in(observed_), tensor_in(input_)};
  if (const Tensor offsets = tensor_in(offsets_)) mystery.others[""] = offsets;
  asked_ = mystery;
  say(tr("Searching…"), "muted");
  job_.start([mystery, fixed = fixed_->text()](
                 const Context& context) { return identify(with_fixed(mystery, fixed), context); },
             [this](const Verdict& verdict) { present(verdict); });
}

void IdentifyPanel::present(const Verdict& verdict) {
  clear_layout(answers_);
  for (const Finding& match : verdict.matches) say(qs(match.summary), "", match.steps);
  if (!verdict.advice.empty()) say(qs(verdict.advice), "muted");
  if (verdict.matches.empty())
    say(verdict.nearest.empty() ? tr("No chain of ops reproduces it.")
                                : tr("No chain of ops reproduces it. The nearest:"),
        "muted");
  for (const Finding& near : verdict.nearest)
    say(qs(near.summary + " " + difference_text(near.difference, asked_.observed.size())), "muted",
        near.steps);
  for (const std::string& note : verdict.notes) say(qs(note), "");
}

void IdentifyPanel::say(const QString& text, const char* role, const Recipe& steps) {
  auto* line = new QWidget;
  auto* row = make_layout<QHBoxLayout>(line, {}, 10);
  QLabel* note = make_note(role);
  describe(note, tr("Answer"));
  row->addWidget(note, 1);
  set_note(note, text);
  if (!steps.empty()) {
    auto* open = new QPushButton(steps.size() > 1 ? tr("Open as steps") : tr("Open as step"));
    describe(open, open->text());
    connect(open, &QPushButton::clicked, this, [this, steps] { open_as_steps(steps); });
    row->addWidget(open);
  }
  answers_->addWidget(line);
}

void IdentifyPanel::open_as_steps(const Recipe& steps) {
  Workspace workspace = session_.document.workspace();
  const auto binding_of = [&, nodes = workspace.nodes()](const Tensor& tensor) {
    const auto source =
        std::ranges::find_if(nodes, [&](NodeId id) { return session_.results.tensor_of(id) == tensor; });
    return source == nodes.end() ? Binding(tensor) : Binding(*source);
  };
  NodeId last = 0;
  for (const Move& move : steps) {
    Step step{.op = move.op, .arguments = move.arguments};
    for (std::size_t i = 0; i < move.op->inputs.size(); ++i)
      step.inputs.push_back(i == 0 && last != 0 ? Binding(last)
                                                : binding_of(i == 0 ? asked_.input : move.inputs.at(i)));
    last = workspace.add(step);
  }
  session_.document.edit(tr("Open as steps"), workspace, last);
  emit opened();
}

}  // namespace fovea::ui
