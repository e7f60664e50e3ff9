#include "ui/files/relinker.h"

#include "core/base/update.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/file_dialog.h"

namespace fovea::ui {

Relinker::Relinker(Session& session, QWidget* window) : session_(session), window_(window) {
  connect(&session.document, &Document::changed, this, &Relinker::remind);
  connect(&session.document, &Document::replaced, &job_, &Job::cancel);
  connect(&job_, &Job::failed, this, &Relinker::failed);
}

const LoadedTensor* Relinker::candidate() const {
  const Workspace& workspace = session_.document.workspace();
  const LoadedTensor* selected = workspace.tensor(session_.document.current());
  const auto missing = std::ranges::find_if(
      workspace.tensors, [](const LoadedTensor& loaded) { return loaded.missing.has_value(); });
  if (missing != workspace.tensors.end()) return selected && selected->missing ? selected : &*missing;
  return selected && selected->origin ? selected : nullptr;
}

void Relinker::remind() {
  Lines names;
  for (const LoadedTensor& loaded : session_.document.workspace().tensors) {
    if (loaded.missing) names.push_back(loaded.name);
  }
  if (!update_changes(missing_, names)) return;
  if (names.empty()) return session_.prompts.withdraw("missing sources");
  session_.prompts.ask("missing sources", {tr("Missing or unreadable: %1.").arg(qs(join(names, ", "))),
                                           {{tr("Relink…"), [this] { ask(); }}}});
}

void Relinker::ask() {
  if (!candidate()) return;
  const LoadedTensor chosen = *candidate();
  const bool is_folder = chosen.name.ends_with('/');
  ask_for_files(window_, tr("Where is %1?").arg(qs(chosen.name)),
                is_folder ? QFileDialog::Directory : QFileDialog::ExistingFile, {},
                [this, chosen](const Lines& paths) { link(chosen, paths[0]); });
}

void Relinker::link(const LoadedTensor& chosen, const std::filesystem::path& path) {
  job_.start(
      [chosen, path, all = session_.document.workspace().tensors](const Context& context) {
        FileOrigin origin = moved_to(path.parent_path(), chosen.origin);
        if (origin.paths.size() == 1) origin.paths = {path};
        std::vector<Relinked> found = {relink(chosen, origin, context)};
        for (const LoadedTensor& other : all) {
          if (!other.missing || other.id == chosen.id) continue;
          try {
            const Relinked beside =
                relink(other,
                       other.origin.paths == chosen.origin.paths
                           ? FileOrigin{origin.paths, other.origin.entry, other.origin.reading}
                           : moved_to(path.parent_path(), other.origin),
                       context);
            if (beside.same) found.push_back(beside);
          } catch (const Error&) {
            // It stays missing, and the offer stands.
          }
        }
        return found;
      },
      [this](const std::vector<Relinked>& found) {
        Workspace workspace = session_.document.workspace();
        for (const Relinked& each : found) {
          const auto old = std::ranges::find(workspace.tensors, each.loaded.id, &LoadedTensor::id);
          if (old != workspace.tensors.end()) *old = each.loaded;
        }
        session_.document.edit(tr("Relink"), workspace, session_.document.current());
        emit relinked();
        if (!found[0].same)
          session_.prompts.ask("changed sources",
                               {tr("The file now linked to %1 has other values than the one that was saved.")
                                    .arg(qs(found[0].loaded.name))});
      });
}

}  // namespace fovea::ui
