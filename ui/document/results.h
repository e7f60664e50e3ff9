#pragma once

#include <QTimer>

#include "core/engine/engine.h"
#include "core/op/backend.h"
#include "ui/document/document.h"
#include "ui/document/job.h"

namespace fovea::ui {

/// Keeps every step's result up to date with the document.
class Results : public QObject {
  Q_OBJECT

 public:
  Results(Document& document, const Backend& backend);

  const Backend& backend() const { return *backend_; }
  void set_backend(const Backend& backend);

  /// Of a long chain, only some results are held: always those of the selected step and its inputs, and those
  /// that a `holder` has asked for.
  void hold(const QObject* holder, std::set<NodeId> steps);

  /// The latest result, which may be out of date; null before the first, and for one that is not held.
  const StepResult* of(NodeId step) const;
  /// The same for the selected step, but null too if it failed.
  const StepResult* current() const;
  /// The values of a loaded tensor or of a step.
  Tensor tensor_of(NodeId id) const;

  bool is_fresh(NodeId step) const;
  /// Whether the selected step has been out of date for long enough to show it. Most results arrive within a
  /// frame or two, and dimming for those would flicker.
  bool looks_stale() const {
    return !patience_.isActive() && document_.current_step() && !is_fresh(document_.current());
  }
  /// Whether the work was cancelled and has not been started again.
  bool stopped() const { return !job_.busy() && !complete_; }
  bool is_computing() const { return job_.busy(); }
  void compute();

 signals:
  void changed();

 private:
  struct Held {
    StepResult result;
    quint64 revision;
  };

  Demand demand() const;
  void follow_demand();

  Document& document_;
  std::map<const QObject*, std::set<NodeId>> holds_;
  Demand demanded_;
  const Backend* backend_;
  Workspace requested_;
  quint64 revision_ = 0;
  bool complete_ = true;
  QTimer patience_;
  std::map<NodeId, Held> held_;
  std::shared_ptr<Engine> engine_ = std::make_shared<Engine>();
  Job job_{tr("Computing")};
};

}  // namespace fovea::ui
