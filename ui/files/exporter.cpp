#include "ui/files/exporter.h"

#include <QClipboard>
#include <QGuiApplication>

#include "core/base/update.h"
#include "core/io/streams.h"
#include "core/io/tensor_file.h"
#include "core/io/tensor_writer.h"
#include "core/op/run.h"
#include "core/suites/junit.h"
#include "core/suites/revealing_cases.h"
#include "ui/dialogs/figure_dialog.h"
#include "ui/dialogs/values_dialog.h"
#include "ui/figure/figure_file.h"
#include "ui/imaging/qt_images.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/file_dialog.h"

namespace fovea::ui {
namespace {

QString filter_for(const QString& suffix) {
  return QObject::tr("%1 file (*.%2)").arg(suffix.toUpper(), suffix);
}

// All that the session shows was read from these files.
std::vector<FileOrigin> files_behind(const Session& session) {
  std::vector<FileOrigin> origins = {{{session.document.file()}}};
  for (const LoadedTensor& loaded : session.document.workspace().tensors) origins.push_back(loaded.origin);
  if (const std::optional<ComparisonRequest> request = session.comparison.request()) {
    const PlannedCase& compared = request->planned;
    origins.push_back({{compared.output, file_of_reference(compared.test.expect)}});
    for (const auto& input : compared.test.inputs) origins.push_back({{file_of_reference(input.second)}});
  }
  return origins;
}

auto values_writer(const Tensor& tensor, const SaveOptions& options = {}) {
  return [=](const std::filesystem::path& path, const Context& context) {
    save_tensor(tensor, path, options, context);
  };
}

}  // namespace

Exporter::Exporter(Session& session, QWidget* window) : session_(session), window_(window) {
  connect(&queue_, &Job::failed, this, &Exporter::failed);
  connect(&queue_, &Job::failed, this, [this] { after_writing_ = {}; });
  connect(&queue_, &Job::settled, this, [this] {
    if (is_writing()) return;
    session_.prompts.withdraw("export");
    if (after_writing_) std::exchange(after_writing_, {})();
  });
}

void Exporter::once_written(const std::function<void()>& then) {
  after_writing_ = then;
  session_.prompts.ask("export", {tr("The window will close when the export is complete."),
                                  {{tr("Stop the export and close"), [this] { queue_.cancel(); }},
                                   {tr("Stay open"), [this] { after_writing_ = {}; }}},
                                  {},
                                  true});
}

void Exporter::ask_and_write(const QString& name, const QString& filter, const Writer& write, bool replaces) {
  const auto start = [this, write](const std::filesystem::path& path) {
    queue_.enqueue(
        [=, origins = files_behind(session_)](Context context) {
          FilesRead sources;
          context.files_read = &sources;
          for (const FileOrigin& origin : origins) origin.protect(context);
          write(path, context);
          std::error_code unknown;
          return (exists(path, unknown) ? tr("Wrote %1") : tr("Wrote numbered files for %1")).arg(qs(path));
        },
        [this](const QString& message) { emit done(message); });
  };
  ask_where_to_save(window_, tr("Export"), name, filter, start, replaces);
}

void Exporter::export_error_map() {
  const std::optional<Contrast>& contrast = session_.comparison.contrast();
  if (!contrast || !contrast->errors || session_.comparison.is_stale())
    return emit failed(tr("There is no up-to-date error map to export."));
  ask_and_write("errors.npy", filter_for("npy"), values_writer(contrast->errors));
}

void Exporter::export_report(const std::string& junit, const std::shared_ptr<FilesRead>& suites) {
  ask_and_write("report.xml", tr("JUnit XML (*.xml)"),
                [=](const std::filesystem::path& path, const Context& context) {
                  suites->require_other(path);
                  require_report_path(path, context);
                  write_file(path, junit, context);
                });
}

void Exporter::save_test_case() {
  const StepResult* result = session_.results.current();
  if (!result || !session_.results.is_fresh(session_.document.current()))
    return emit failed(tr("Select a step that has its result."));
  const auto add = [call = result->call](const std::filesystem::path& path, Context context) {
    context.backend = &reference_backend();
    add_to_suite(path, {call.op->name, call, run(call, context), "Fovea reference"}, context);
  };
  ask_and_write("suite.json", tr("Suites (*.json)"), add, false);
}

void Exporter::write_revealing_cases() {
  const Step* step = session_.document.current_step();
  if (!step) return emit failed(tr("Select a step of the op that the cases are for."));
  const auto write = [op = step->op](const std::filesystem::path& folder, const Context& context) {
    write_suite(folder, revealing_cases(*op, context), context);
  };
  ask_and_write(qs(step->op->name) + "-cases", {}, write, false);
}

Tensor Exporter::selected_values() {
  const NodeId id = session_.document.current();
  Tensor tensor = session_.results.tensor_of(id);
  if (tensor && (!session_.document.current_step() || session_.results.is_fresh(id))) return tensor;
  emit failed(tr("There is no up-to-date result to export."));
  return {};
}

QString Exporter::selected_name() const {
  const Document& document = session_.document;
  if (const Step* step = document.current_step()) return qs(step->op->name);
  return QFileInfo(qs(document.workspace().label(document.current()))).completeBaseName() + "-export";
}

void Exporter::export_array() {
  if (const Tensor tensor = selected_values())
    ask_and_write(selected_name() + ".npy", filter_for("npy"), values_writer(tensor));
}

void Exporter::export_images() {
  const Tensor tensor = selected_values();
  if (!tensor) return;
  auto* dialog = new ValuesDialog(tensor, window_);
  connect(dialog, &QDialog::accepted, this, [=, this] {
    const SaveOptions options = dialog->options();
    ask_and_write(selected_name() + "." + dialog->suffix(), filter_for(dialog->suffix()),
                  values_writer(tensor, options), !options.numbered);
  });
  dialog->open();
}

void Exporter::export_figure(bool animated) {
  const Snapshot snapshot = session_.snapshot();
  auto* dialog = new FigureDialog(snapshot, animated, window_);
  connect(dialog, &QDialog::accepted, this, [=, this] {
    const FigureOptions options = dialog->options();
    // They are what `fovea render` would draw from the file.
    if (update_changes(session_.view.figure, options) && session_.document.has_file())
      session_.document.history().resetClean();
    const bool numbered = dialog->is_numbered();
    const auto write = [=, maker = FigureMaker::make(snapshot, this)](const std::filesystem::path& path,
                                                                      const Context& context) {
      write_figure(*maker, options, {path, numbered, false}, context);
    };
    ask_and_write("figure." + dialog->suffix(), filter_for(dialog->suffix()), write, !numbered);
  });
  dialog->open();
}

void Exporter::export_locations() {
  const GlimpseEditor& glimpses = session_.glimpses;
  if (!glimpses.active()) return;
  const auto write = [stored = glimpses.stored(), reading = session_.document.current_step()->reading,
                      placing = glimpses.placing()](const std::filesystem::path& path,
                                                    const Context& context) {
    save_locations(stored, reading, placing, path, context);
  };
  ask_and_write("locations.npy", filter_for("npy") + ";;" + filter_for("csv"), write);
}

std::optional<int> Exporter::edited_input() const {
  const Step* step = session_.document.current_step();
  for (int i = 0; step && i < std::ssize(step->inputs); ++i) {
    const bool is_reread = i == places_input(*step->op) && session_.glimpses.active() &&
                           session_.glimpses.places() != session_.glimpses.stored();
    if (std::holds_alternative<Tensor>(step->inputs[i]) || is_reread) return i;
  }
  return std::nullopt;
}

void Exporter::export_edited_input() {
  const std::optional<int> input = edited_input();
  if (!input) return;
  const Step& step = *session_.document.current_step();
  ask_and_write(QString("step%1-%2.npy")
                    .arg(session_.document.workspace().step_number(step.id))
                    .arg(qs(step.op->inputs[*input].name)),
                filter_for("npy"),
                values_writer(*input == places_input(*step.op) && session_.glimpses.active()
                                  ? session_.glimpses.places()
                                  : std::get<Tensor>(step.inputs[*input])));
}

void Exporter::copy_view(Canvas& canvas) {
  QGuiApplication::clipboard()->setImage(canvas.snapshot());
  emit done(tr("Copied the %1 view").arg(canvas.accessibleName().toLower()));
}

}  // namespace fovea::ui
