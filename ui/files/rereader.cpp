#include "ui/files/rereader.h"

#include "ui/dialogs/reading_dialog.h"
#include "ui/storage/workspace_file.h"
#include "ui/widgets/controls.h"

namespace fovea::ui {
namespace {

QString old_reading_topic(NodeId id) { return QString("old reading %1").arg(id); }

}  // namespace

Rereader::Rereader(Session& session, Importer& importer, QWidget* window)
    : session_(session), importer_(importer), window_(window) {
  connect(&session.document, &Document::replaced, &job_, &Job::cancel);
  connect(&job_, &Job::failed, this, &Rereader::failed);
}

void Rereader::ask(NodeId tensor) {
  const LoadedTensor* source = session_.document.workspace().tensor(tensor);
  if (!source || !source->origin) return;
  auto* dialog = new ReadingDialog({source->name, source->origin}, window_);
  connect(dialog, &QDialog::accepted, this,
          [this, dialog, source = *source] { read_again(source, dialog->choices()); });
  dialog->open();
}

void Rereader::read_again(LoadedTensor source, const Choices& choices) {
  source.origin.reading.choices = choices;
  job_.start([source](const Context& context) { return relink(source, source.origin, context).loaded; },
             [this](const LoadedTensor& fresh) {
               Workspace workspace = session_.document.workspace();
               const auto old = std::ranges::find(workspace.tensors, fresh.id, &LoadedTensor::id);
               if (old == workspace.tensors.end()) return;
               *old = fresh;
               session_.prompts.withdraw(old_reading_topic(fresh.id));
               session_.prompts.withdraw("set aside");
               session_.document.edit(tr("Change reading"), workspace, session_.document.current());
             });
}

void Rereader::match_by_name(NodeId step) {
  Step changed = *session_.document.workspace().step(step);
  changed.reading.ignores_names = false;
  if (const std::optional<Error> error = session_.document.replace_step(tr("Match by name"), changed))
    emit failed(QString::fromUtf8(error->what()));
}

void Rereader::offer(const OldReadings& old) {
  const Workspace& workspace = session_.document.workspace();
  const auto offer_one = [&](NodeId id, const OldReadings& alone, const Answer& answer) {
    session_.prompts.ask(old_reading_topic(id), {qs(alone.notes(workspace)[0] + "."), {answer}, {id}});
  };
  for (const NodeId id : old.sources)
    offer_one(id, {.sources = {id}}, {tr("Change reading…"), [=, this] { ask(id); }});
  for (const NodeId id : old.first_arrays) {
    const Lines file = workspace.tensor(id)->origin.paths;
    offer_one(id, {.first_arrays = {id}}, {tr("Open all of it"), [=, this] { importer_.open(file); }});
  }
  for (const NodeId id : old.paired_in_turn)
    offer_one(id, {.paired_in_turn = {id}}, {tr("Match by name"), [=, this] { match_by_name(id); }});
}

}  // namespace fovea::ui
