#include "ui/shell/exporter.h"

#include <QClipboard>
#include <QFileDialog>
#include <QGuiApplication>

#include "core/analysis/revealing_cases.h"
#include "core/io/streams.h"
#include "core/io/tensor_file.h"
#include "core/op/run.h"
#include "ui/imaging/qt_images.h"
#include "ui/widgets/parts.h"

namespace fovea::ui {
namespace {

QString filter_for(const QString& suffix) {
  return suffix == "npy" ? QObject::tr("NumPy array (*.npy)") : QObject::tr("PNG image (*.png)");
}

}  // namespace

Exporter::Exporter(Session& session, QWidget* window) : session_(session), window_(window) {
  connect(&job_, &Job::failed, this, &Exporter::failed);
  connect(&job_, &Job::cancelled, this, [this] { queue_.clear(); });
  connect(&job_, &Job::settled, this, &Exporter::start_next);
}

void Exporter::ask_and_write(const QString& name, const QString& filter, const Writer& write, bool replaces) {
  auto* dialog = new QFileDialog(window_, tr("Export"), {}, filter);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setAcceptMode(QFileDialog::AcceptSave);
  dialog->setDefaultSuffix(QFileInfo(name).suffix());
  dialog->setOption(QFileDialog::DontConfirmOverwrite, !replaces);
  dialog->selectFile(name);
  connect(dialog, &QFileDialog::fileSelected, this, [this, write](const QString& path) {
    queue_.emplace_back(path, write);
    start_next();
  });
  dialog->open();
}

void Exporter::start_next() {
  if (job_.busy() || queue_.empty()) return;
  job_.start(
      [request = queue_.front()](const Context& context) {
        request.second(request.first.toStdString(), context);
        return request.first;
      },
      [this](const QString& path) { emit done(tr("Wrote %1").arg(path)); });
  queue_.pop_front();
}

void Exporter::export_error_map() {
  const std::optional<Contrast>& contrast = session_.comparison.contrast();
  if (!contrast || !contrast->errors || session_.comparison.is_stale())
    return emit failed(tr("There is no up-to-date error map to export."));
  ask_and_write("errors.npy", filter_for("npy"),
                [errors = contrast->errors](const std::filesystem::path& path, const Context& context) {
                  save_tensor(errors, path, {}, context);
                });
}

void Exporter::export_report(const std::string& junit) {
  ask_and_write(
      "report.xml", tr("JUnit XML (*.xml)"),
      [junit](const std::filesystem::path& path, const Context& /*context*/) { write_file(path, junit); });
}

void Exporter::save_test_case() {
  const StepResult* result = session_.results.current();
  if (!result || !session_.results.is_fresh(session_.document.current()))
    return emit failed(tr("Select a step that has its result."));
  const auto add = [call = result->call](const std::filesystem::path& path, Context context) {
    context.backend = &reference_backend();
    add_to_suite(path, {call.op->name, call, run(call, context), "Fovea reference"});
  };
  ask_and_write("suite.json", tr("Suites (*.json)"), add, false);
}

void Exporter::write_revealing_cases() {
  const Step* step = session_.document.current_step();
  if (!step) return emit failed(tr("Select a step of the op that the cases are for."));
  const auto write = [op = step->op](const std::filesystem::path& folder, const Context& context) {
    write_suite(folder, revealing_cases(*op, context));
  };
  ask_and_write(qs(step->op->name) + "-cases", {}, write, false);
}

void Exporter::export_values(const QString& suffix) {
  const Document& document = session_.document;
  const Step* step = document.current_step();
  const Tensor tensor = session_.results.tensor_of(document.current());
  if (!tensor || (step && !session_.results.is_fresh(step->id)))
    return emit failed(tr("There is no up-to-date result to export."));
  const QString stem =
      step ? qs(step->op->name)
           : QFileInfo(qs(document.workspace().label(document.current()))).completeBaseName() + "-export";
  ask_and_write(stem + "." + suffix, filter_for(suffix),
                [tensor](const std::filesystem::path& path, const Context& context) {
                  save_tensor(tensor, path, {}, context);
                });
}

std::optional<int> Exporter::edited_input() const {
  const Step* step = session_.document.current_step();
  for (int i = 0; step && i < std::ssize(step->inputs); ++i) {
    if (std::holds_alternative<Tensor>(step->inputs[i])) return i;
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
                [tensor = std::get<Tensor>(step.inputs[*input])](const std::filesystem::path& path,
                                                                 const Context& context) {
                  save_tensor(tensor, path, {}, context);
                });
}

void Exporter::export_view(Canvas& canvas) {
  ask_and_write("view.png", filter_for("png"),
                [image = canvas.snapshot()](const std::filesystem::path& path, const Context&) {
                  save_png(image, path);
                });
}

void Exporter::copy_view(Canvas& canvas) {
  QGuiApplication::clipboard()->setImage(canvas.snapshot());
  emit done(tr("Copied the %1 view").arg(canvas.accessibleName().toLower()));
}

}  // namespace fovea::ui
