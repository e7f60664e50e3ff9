#include "ui/shell/backend_switch.h"

#include <QAbstractButton>
#include <QMenu>

#include "ui/widgets/controls.h"

namespace fovea::ui {

BackendSwitch::BackendSwitch(Results& results, const std::vector<const Backend*>& backends, QMenu& menu)
    : results_(results), backends_(backends) {
  constexpr int kIdleMilliseconds = 2000;
  QStringList names;
  for (const Backend* backend : backends) {
    const QString name = qs(backend->name());
    names << (name.size() <= 4 ? name.toUpper() : name[0].toUpper() + name.mid(1));
    actions_ << menu.addAction(names.back(), this, [&results, backend] { results.set_backend(*backend); });
  }
  set_labels(names);
  describe(this, tr("Backend"));
  const auto follow = [this] {
    set_current(static_cast<int>(std::ranges::find(backends_, &results_.backend()) - backends_.begin()));
    idle_.start(kIdleMilliseconds);
  };
  follow();
  connect(&results, &Results::changed, this, follow);
  connect(this, &Segments::chosen, this, [this](int index) { actions_[index]->trigger(); });
  connect(&idle_, &QTimer::timeout, this, &BackendSwitch::look_after_backends);
  probe();
}

void BackendSwitch::show_availability(int index, const std::string& reason, const std::string& description) {
  actions_[index]->setEnabled(reason.empty());
  button(index)->setEnabled(reason.empty());
  describe(button(index), actions_[index]->text(),
           reason.empty() ? qs(description) : tr("Not available: %1.").arg(qs(reason)));
}

void BackendSwitch::probe() {
  for (int i = 0; i < actions_.size(); ++i) show_availability(i, "it is still being looked for", {});
  // Waking a GPU's driver takes too long for the GUI thread.
  probe_.stream([this, backends = backends_](const Context& context, const Job::Post& post) {
    for (int i = 0; i < std::ssize(backends); ++i) {
      const std::string reason = backends[i]->unavailable_reason();
      post([=, this, description = reason.empty() ? backends[i]->description(context) : ""] {
        show_availability(i, reason, description);
      });
    }
  });
}

void BackendSwitch::look_after_backends() {
  for (int i = 0; i < actions_.size(); ++i) {
    const std::string cause = backends_[i]->breakdown();
    if (cause.empty() || !actions_[i]->isEnabled()) continue;
    show_availability(i, cause, {});
    emit broke_down(qs(cause + "."));
  }
  if (results_.is_computing()) return;
  releasing_.stream([backends = backends_](const Context& /*context*/, const Job::Post& /*post*/) {
    for (const Backend* backend : backends) backend->release_spare_memory();
  });
}

}  // namespace fovea::ui
