#include "ui/shell/exporter.h"

#include <QClipboard>
#include <QFileDialog>
#include <QGuiApplication>

#include "core/io/tensor_file.h"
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

void Exporter::ask_and_write(const QString& name, const QString& filter, const Writer& write) {
  auto* dialog = new QFileDialog(window_, tr("Export"), {}, filter);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setAcceptMode(QFileDialog::AcceptSave);
  dialog->setDefaultSuffix(QFileInfo(name).suffix());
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
