#pragma once

#include <QObject>
#include <QUndoStack>

#include "core/engine/workspace.h"

namespace fovea::ui {

/// The workspace, its history, and which tensor or step is selected.
class Document : public QObject {
  Q_OBJECT

 public:
  Document();
  ~Document() override;

  const Workspace& workspace() const { return workspace_; }
  const Plans& plans() const { return plans_; }
  QUndoStack& history() { return history_; }

  NodeId current() const { return current_; }
  void select(NodeId id);
  /// Null unless a step is selected.
  const Step* current_step() const { return workspace_.step(current_); }
  /// Null also when the selected step does not fit its inputs.
  const Signature* current_signature() const;

  /// The file that the workspace came from or was saved as; empty if there is none.
  const std::filesystem::path& file() const { return file_; }
  bool has_file() const { return !file_.empty(); }
  void set_file(std::filesystem::path file) { file_ = std::move(file); }

  /// Whether a form holds a refused value. Any change drops it.
  bool has_draft() const { return has_draft_; }
  void set_has_draft(bool has_draft);
  /// Drops the refused value if there is one, and otherwise takes back the last edit.
  void undo();

  /// A number that makes edits one undo step, as long as no other edit comes between them.
  int new_gesture() { return ++last_gesture_; }

  /// Every edit goes through here. `selected` is the node to select after it.
  void edit(const QString& name, Workspace workspace, NodeId selected, int gesture = -1);

  /// Leaves the workspace as it was, and gives the reason, if the step does not fit its inputs.
  std::optional<Error> replace_step(const QString& name, const Step& step, int gesture = -1);
  void add_step(const Step& step);
  void remove(NodeId id);
  /// Gives loaded tensors new values. That is no edit of the user's, so undo leaves it alone.
  void refresh_tensors(const std::vector<LoadedTensor>& fresh);
  /// Starts again with another workspace and no history.
  void replace(const Workspace& workspace, NodeId selected);

 signals:
  /// The workspace or the selection has changed.
  void changed();
  /// Another workspace is about to show. Work on the old one must not reach it.
  void replaced();
  void draft_changed();

 private:
  class Edit;
  void restore(const Workspace& workspace, NodeId selected);

  Workspace workspace_;
  Plans plans_;
  NodeId current_ = 0;
  int last_gesture_ = 0;
  bool has_draft_ = false;
  std::filesystem::path file_;
  std::map<NodeId, LoadedTensor> refreshed_;
  QUndoStack history_;
};

}  // namespace fovea::ui
