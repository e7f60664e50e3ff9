#include "ui/shell/importer.h"

#include <QImage>
#include <QUrl>

#include "core/engine/new_step.h"
#include "core/io/literal.h"
#include "core/io/resources.h"
#include "core/io/tensor_file.h"
#include "core/op/layout.h"
#include "core/op/registry.h"
#include "ui/imaging/qt_images.h"
#include "ui/widgets/parts.h"

namespace fovea::ui {
namespace {

bool looks_like_images(const Spec& spec) {
  constexpr Index kLeastSide = 8;
  const std::optional<Layout> layout = guess_layout(spec);
  if (!layout || layout == Layout::hw) return false;
  const ImageGeometry images = image_geometry(spec.shape, *layout);
  // A step on a huge batch would read all of it, which opening a file must not do unasked.
  if (images.images > 1 && element_count(spec.shape.dims()) > 2 * kMostShownAtOnce) return false;
  return spec.axes == ImageAxes::image_file ||
         (images.images > 0 && images.channels <= 4 && std::min(images.height, images.width) >= kLeastSide);
}

// Opening an image is nearly always the start of placing glimpses on it.
NodeId add_glimpses(Workspace& workspace, NodeId images) {
  const Op& op = *std::ranges::find_if(
      all_ops(), [](const Op& candidate) { return static_cast<bool>(candidate.windows); });
  const Step step = new_step(workspace, op, images);
  return step.inputs[0] == Binding(images) ? workspace.add(step) : images;
}

}  // namespace

Importer::Importer(Document& document) : document_(document) {
  connect(&job_, &Job::failed, this, &Importer::failed);
  connect(&job_, &Job::cancelled, this, [this] { queue_.clear(); });
  connect(&job_, &Job::settled, this, &Importer::start_next);
}

Importer::Loaded Importer::load(const std::string& reference, const Context& context) {
  if (!names_file(reference))
    return {{{.name = reference.starts_with('@') ? reference : "typed values",
              .tensor = tensor_from_argument(reference, context)}}};
  const TensorFile file = open_tensor_file(reference);
  const std::optional<FileStamp> stamp = FileStamp::of(file.path);
  Loaded loaded;
  for (const Entry& entry : file.entries) {
    try {
      loaded.tensors.push_back({.name = entry.name.empty() ? file.path.filename().string() : entry.name,
                                .path = std::filesystem::absolute(file.path).lexically_normal(),
                                .entry = entry.name,
                                .tensor = entry.load(context),
                                .stamp = stamp});
    } catch (const Error& error) {
      loaded.failures.emplace_back(error.what());
    }
  }
  return loaded;
}

void Importer::open(const QStringList& references) {
  emit started();
  for (const QString& reference : references)
    enqueue(std::bind_front(&Importer::load, reference.toStdString()));
}

void Importer::open_samples() {
  job_.start(
      [](const Context& context) {
        return std::vector{load(shipped_path("samples/chelsea.png"), context),
                           load(shipped_path("samples/coffee.png"), context)};
      },
      [this](const std::vector<Loaded>& samples) {
        const bool untouched = document_.history().count() == 0;
        Workspace workspace = document_.workspace();
        std::vector<NodeId> photos;
        for (const Loaded& sample : samples) {
          for (const LoadedTensor& photo : sample.tensors) photos.push_back(workspace.add(photo));
        }
        if (photos.empty()) return;
        const NodeId selected = add_glimpses(workspace, photos[0]);
        document_.edit(tr("Open samples"), workspace, selected);
        if (untouched) document_.history().clear();
      });
}

bool Importer::accepts(const QMimeData& data) { return data.hasImage() || data.hasUrls() || data.hasText(); }

void Importer::import(const QMimeData& data) {
  QStringList files;
  for (const QUrl& url : data.urls()) {
    if (url.isLocalFile()) files << url.toLocalFile();
  }
  if (!files.isEmpty()) return open(files);
  emit started();
  if (data.hasImage()) {
    return enqueue([image = qvariant_cast<QImage>(data.imageData())](const Context&) {
      if (image.isNull()) fail("The pasted image cannot be read.");
      return Loaded{{{.name = "pasted image", .tensor = tensor_from_image(image)}}};
    });
  }
  const std::string text = data.text().trimmed().toStdString();
  if (!looks_like_literal(text) && !names_file(text))
    return emit failed(
        tr("Only a local file, an image or a list such as [[1, 2], [3, 4]] can be pasted or dropped."));
  enqueue(std::bind_front(&Importer::load, text));
}

void Importer::enqueue(Request request) {
  queue_.push_back(std::move(request));
  start_next();
}

void Importer::start_next() {
  if (job_.busy() || queue_.empty()) return;
  job_.start(queue_.front(), [this](const Loaded& loaded) { add(loaded); });
  queue_.pop_front();
}

void Importer::add(const Loaded& loaded) {
  for (const std::string& failure : loaded.failures) emit failed(qs(failure));
  if (loaded.tensors.empty()) return;
  Workspace workspace = document_.workspace();
  NodeId selected = workspace.last_id + 1;
  for (const LoadedTensor& tensor : loaded.tensors) workspace.add(tensor);
  if (loaded.tensors.size() == 1 && looks_like_images(loaded.tensors[0].tensor.spec()))
    selected = add_glimpses(workspace, selected);
  document_.edit(tr("Open %1").arg(qs(loaded.tensors[0].name)), workspace, selected);
}

}  // namespace fovea::ui
