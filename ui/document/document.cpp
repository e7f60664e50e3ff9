#include "ui/document/document.h"

#include "core/base/update.h"
#include "core/engine/following.h"
#include "ui/widgets/controls.h"

namespace fovea::ui {

// A workspace is a cheap value, so one command that keeps it before and after serves every edit.
class Document::Edit : public QUndoCommand {
 public:
  Edit(Document& document, const QString& name, Workspace after, NodeId selected, int gesture)
      : QUndoCommand(name),
        document_(document),
        before_(document.workspace_),
        after_(std::move(after)),
        selected_before_(document.current_),
        selected_after_(selected),
        gesture_(gesture) {}

  void undo() override { document_.restore(before_, selected_before_); }
  void redo() override { document_.restore(after_, selected_after_); }
  int id() const override { return gesture_; }

  bool mergeWith(const QUndoCommand* later) override {
    after_ = static_cast<const Edit*>(later)->after_;
    setObsolete(after_ == before_);
    return true;
  }

 private:
  Document& document_;
  Workspace before_;
  Workspace after_;
  NodeId selected_before_;
  NodeId selected_after_;
  int gesture_;
};

Document::Document() {
  // Old edits hold on to removed tensors, so the history has an end.
  constexpr int kMostEdits = 500;
  history_.setUndoLimit(kMostEdits);
}

Document::~Document() { history_.disconnect(); }

void Document::restore(const Workspace& workspace, NodeId selected) {
  // An id is never given twice, even after an undo, so results and views cannot mistake one node for another.
  const NodeId last_id = std::max(workspace_.last_id, workspace.last_id);
  workspace_ = workspace;
  for (LoadedTensor& loaded : workspace_.tensors) {
    if (refreshed_.contains(loaded.id) && refreshed_.at(loaded.id).origin == loaded.origin)
      loaded = refreshed_.at(loaded.id);
  }
  workspace_.last_id = last_id;
  plans_ = plan_workspace(workspace_);
  current_ = selected;
  emit changed();
}

void Document::set_has_draft(bool has_draft) {
  if (update_changes(has_draft_, has_draft)) emit draft_changed();
}

void Document::undo() { has_draft_ ? emit changed() : history_.undo(); }

void Document::select(NodeId id) {
  if (update_changes(current_, id)) emit changed();
}

const Signature* Document::current_signature() const {
  const auto plan = plans_.find(current_);
  return plan == plans_.end() || !plan->second.signature ? nullptr : &*plan->second.signature;
}

void Document::edit(const QString& name, Workspace workspace, NodeId selected, int gesture) {
  follow_forward_steps(workspace, workspace_);
  if (workspace != workspace_) history_.push(new Edit(*this, name, std::move(workspace), selected, gesture));
}

std::optional<Error> Document::replace_step(const QString& name, const Step& step, int gesture) {
  if (!workspace_.step(step.id)) return Error("the step has been removed");
  if (std::optional<Error> error = plan_step(workspace_, plans_, step).error) return error;
  Workspace next = workspace_;
  *next.step(step.id) = step;
  edit(name, std::move(next), current_, gesture);
  return std::nullopt;
}

void Document::add_step(const Step& step) {
  Workspace next = workspace_;
  const NodeId id = next.add(step);
  edit(tr("Add %1").arg(qs(step.op->name)), std::move(next), id);
}

void Document::replace(const Workspace& workspace, NodeId selected) {
  refreshed_.clear();
  history_.clear();
  emit replaced();
  restore(workspace, selected);
}

void Document::refresh_tensors(const std::vector<LoadedTensor>& fresh) {
  for (const LoadedTensor& loaded : fresh) refreshed_[loaded.id] = loaded;
  restore(Workspace(workspace_), current_);
}

void Document::remove(NodeId id) {
  Workspace next = workspace_;
  next.remove(id);
  NodeId selected = current_;
  if (!next.step(selected) && !next.tensor(selected)) {
    selected =
        !next.steps.empty() ? next.steps.back().id : (next.tensors.empty() ? 0 : next.tensors.back().id);
  }
  edit(tr("Remove %1").arg(qs(workspace_.label(id))), std::move(next), selected);
}

}  // namespace fovea::ui
