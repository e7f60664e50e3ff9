#include "ui/shell/backend_switch.h"

#include <QAbstractButton>
#include <QMenu>

#include "ui/widgets/parts.h"

namespace fovea::ui {

BackendSwitch::BackendSwitch(Results& results, const std::vector<const Backend*>& backends, QMenu& menu) {
  QStringList names;
  for (const Backend* backend : backends) {
    const QString name = qs(backend->name());
    names << (name.size() <= 4 ? name.toUpper() : name[0].toUpper() + name.mid(1));
    menu.addAction(names.back(), this, [&results, backend] { results.set_backend(*backend); })
        ->setEnabled(false);
  }
  set_labels(names);
  describe(this, tr("Backend"));
  const QList<QAction*> actions = menu.actions();
  const auto follow = [=, this, &results] {
    set_current(static_cast<int>(std::ranges::find(backends, &results.backend()) - backends.begin()));
  };
  follow();
  connect(&results, &Results::changed, this, follow);
  connect(this, &Segments::chosen, this, [actions](int index) { actions[index]->trigger(); });

  // Waking a GPU's driver takes too long for the GUI thread.
  probe_.stream([=, this](const Context& context, const Job::Post& post) {
    for (int i = 0; i < std::ssize(backends); ++i) {
      const std::string reason = backends[i]->unavailable_reason();
      post([=, this,
            tip = reason.empty() ? qs(backends[i]->description(context))
                                 : tr("Not available: %1.").arg(qs(reason))] {
        actions[i]->setEnabled(reason.empty());
        button(i)->setEnabled(reason.empty());
        describe(button(i), names[i], tip);
      });
    }
  });
  for (int i = 0; i < names.size(); ++i) button(i)->setEnabled(false);
}

}  // namespace fovea::ui
