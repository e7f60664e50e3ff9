#include "ui/files/workspace_saver.h"

#include <QPushButton>

#include "ui/files/recent_files.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/file_dialog.h"

namespace fovea::ui {

WorkspaceSaver::WorkspaceSaver(Session& session, std::vector<const Backend*> backends, QWidget* window)
    : session_(session), backends_(std::move(backends)), window_(window) {
  QUndoStack* history = &session.document.history();
  connect(history, &QUndoStack::cleanChanged, this,
          [this](bool clean) { window_->setWindowModified(!clean); });
  connect(&opening_, &Job::failed, this, &WorkspaceSaver::failed);
  connect(&saving_, &Job::failed, this, &WorkspaceSaver::failed);
  const auto not_saved = [this, history] {
    history->resetClean();
    after_saving_ = {};
  };
  connect(&saving_, &Job::failed, this, not_saved);
  connect(&saving_, &Job::cancelled, this, not_saved);
  connect(&saving_, &Job::settled, this, [this] {
    if (after_saving_ && !saving_.busy()) once_safe(std::exchange(after_saving_, {}));
  });
  take_file({});
}

void WorkspaceSaver::take_file(const KnownFile& file) {
  const std::filesystem::path& path = file.path;
  stamp_ = file.stamp;
  session_.document.set_file(path);
  // Qt reads [*] as the place of its mark for unsaved work, and a doubled one as text.
  const QString name = path.empty() ? tr("Untitled") : qs(path.filename()).replace("[*]", "[*][*]");
  window_->setWindowTitle(name + "[*] – Fovea");
  if (!path.empty()) note_recent_file(path);
}

QMessageBox* WorkspaceSaver::make_question(const QString& title, const QString& text,
                                           QMessageBox::StandardButtons answers) {
  auto* box = new QMessageBox(QMessageBox::NoIcon, title, text, answers | QMessageBox::Cancel, window_);
  box->setAttribute(Qt::WA_DeleteOnClose);
  box->setTextFormat(Qt::PlainText);
  box->setDefaultButton(QMessageBox::Save);
  for (QAbstractButton* button : box->buttons()) button->setIcon({});
  return box;
}

void WorkspaceSaver::once_safe(const std::function<void()>& then) {
  if (saving_.busy()) {
    after_saving_ = then;
    return;
  }
  if (!has_unsaved_work()) return then();
  QMessageBox* box =
      make_question(tr("Unsaved work"),
                    path().empty() ? tr("Save this workspace first?")
                                   : tr("Save the changes to %1 first?").arg(qs(path().filename())),
                    QMessageBox::Save | QMessageBox::Discard);
  box->button(QMessageBox::Discard)->setText(tr("&Discard"));
  connect(
      box, &QDialog::finished, this,
      [this, then](int answer) {
        if (answer == QMessageBox::Save) save(then);
        if (answer == QMessageBox::Discard) then();
      },
      Qt::QueuedConnection);
  box->open();
}

void WorkspaceSaver::start_afresh() {
  once_safe([this] {
    opening_.cancel();
    session_.restore({.backend = &session_.results.backend()});
    take_file({});
  });
}

void WorkspaceSaver::open(const std::filesystem::path& path, Kind kind) {
  // Asked only once the file has proved sound, which also covers what was edited while it was read.
  opening_.start(
      [path, backends = backends_](const Context& context) {
        OpenedWorkspace opened = read_workspace(path, backends, context);
        const Backend* saved = opened.snapshot.backend;
        if (const std::string reason = saved->unavailable_reason(); !reason.empty()) {
          opened.unreadable.push_back(
              fmt::format("The workspace was saved on {}, which cannot run: {}. It is shown on cpu.",
                          saved->name(), reason));
          opened.snapshot.backend = &cpu_backend();
        }
        return opened;
      },
      [=, this](const OpenedWorkspace& opened) {
        // The answer may have been to save over this very file.
        once_safe(
            [=, this] { FileStamp::of(path) == opened.file.stamp ? show(kind, opened) : open(path, kind); });
      });
}

void WorkspaceSaver::show(Kind kind, OpenedWorkspace workspace) {
  if (kind == Kind::example) workspace.snapshot.backend = &session_.results.backend();
  session_.restore(workspace.snapshot);
  take_file(kind == Kind::own_file ? workspace.file
                                   : (kind == Kind::recovered ? workspace.stands_for : KnownFile()));
  if (kind == Kind::recovered) session_.document.history().resetClean();
  if (!session_.view.caption.isEmpty()) session_.prompts.ask("caption", {session_.view.caption});
  if (!workspace.changed.empty())
    session_.prompts.ask("changed sources",
                         {tr("Changed since this workspace was saved, so results may differ: %1.")
                              .arg(qs(join(workspace.changed, ", ")))});
  emit opened(workspace);
}

void WorkspaceSaver::save(const std::function<void()>& then) {
  if (path().empty()) return save_as(then);
  const std::optional<FileStamp> now = FileStamp::of(path());
  if (!now || now == stamp_ || saving_.busy()) return write(path(), then);
  QMessageBox* box =
      make_question(tr("Changed on disk"),
                    tr("Something else has saved %1 since this window read it.").arg(qs(path().filename())),
                    QMessageBox::Save | QMessageBox::Yes);
  box->button(QMessageBox::Save)->setText(tr("Save &as…"));
  box->button(QMessageBox::Yes)->setText(tr("&Replace it"));
  connect(
      box, &QDialog::finished, this,
      [this, then](int answer) {
        if (answer == QMessageBox::Save) save_as(then);
        if (answer == QMessageBox::Yes) write(path(), then);
      },
      Qt::QueuedConnection);
  box->open();
}

void WorkspaceSaver::save_as(const std::function<void()>& then) {
  ask_where_to_save(window_, tr("Save workspace"), path().empty() ? "workspace.fovea" : qs(path()),
                    tr("Fovea workspace (*.fovea)"),
                    [this, then](const std::filesystem::path& path) { write(path, then); });
}

void WorkspaceSaver::write(const std::filesystem::path& path, const std::function<void()>& then) {
  // Clean as of this snapshot, so that an edit made during the save counts as unsaved. A failure takes it
  // back.
  session_.document.history().setClean();
  after_saving_ = then;
  saving_.enqueue(
      [path, snapshot = session_.snapshot()](const Context& context) {
        write_workspace(snapshot, path, context);
        return KnownFile{path, FileStamp::of(path)};
      },
      [this](const KnownFile& written) {
        take_file(written);
        session_.prompts.withdraw("changed sources");
        emit saved(qs(written.path));
      });
}

}  // namespace fovea::ui
