#pragma once

#include <QObject>
#include <functional>
#include <map>

#include "core/engine/workspace.h"

namespace fovea::ui {

struct Answer {
  QString label;
  std::function<void()> act;
};

struct Prompt {
  QString text;
  std::vector<Answer> answers;
  std::vector<NodeId> about;  ///< It lapses when one of these is removed.
  bool outlasts_workspace = false;
};

/// Questions and offers that wait above the stage, one a topic, and interrupt nothing.
class Prompts : public QObject {
  Q_OBJECT

 public:
  const std::map<QString, Prompt>& all() const { return prompts_; }

  void ask(const QString& topic, Prompt prompt) {
    prompts_[topic] = std::move(prompt);
    emit changed();
  }

  /// Asks about something that keeps happening, but only once until it is settled.
  void remind(const QString& topic, Prompt prompt) {
    if (reminded_.insert(topic).second) ask(topic, std::move(prompt));
  }

  void settle(const QString& topic) {
    reminded_.erase(topic);
    withdraw(topic);
  }

  void withdraw(const QString& topic) {
    if (prompts_.erase(topic) > 0) emit changed();
  }

  void follow(const Workspace& workspace) {
    const auto is_gone = [&](NodeId id) { return !workspace.tensor(id) && !workspace.step(id); };
    if (std::erase_if(prompts_, [&](const auto& entry) {
          return std::ranges::any_of(entry.second.about, is_gone);
        }) > 0)
      emit changed();
  }

  void leave_workspace() {
    reminded_.clear();
    std::erase_if(prompts_, [](const auto& entry) { return !entry.second.outlasts_workspace; });
    emit changed();
  }

 signals:
  void changed();

 private:
  std::map<QString, Prompt> prompts_;
  std::set<QString> reminded_;
};

}  // namespace fovea::ui
