#include "ui/files/importer.h"

#include <QUrl>

#include <QFileInfo>
#include "core/io/resources.h"
#include "core/io/tensor_file.h"
#include "core/placement/box_rows.h"
#include "core/tensor/layout.h"
#include "ui/dialogs/raw_dialog.h"
#include "ui/document/companions.h"
#include "ui/document/locating.h"
#include "ui/files/recent_files.h"
#include "ui/imaging/qt_images.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/file_dialog.h"

namespace fovea::ui {
namespace {

// Opening a photo is nearly always the start of placing glimpses on it. But a step on a huge batch would read
// all of it, which opening a file must not do unasked.
bool deserves_glimpses(const Tensor& tensor) {
  const Index images = tensor.spec().axes == ImageAxes::image_file ? images_in(tensor.spec()) : 0;
  return images == 1 || (images > 1 && tensor.size() <= 2 * kMostShownAtOnce);
}

bool are_alike(const Tensor& a, const Tensor& b) {
  return a.size() == b.size() && a.size() > 1 && without_unit_axes(a.dims()) == without_unit_axes(b.dims());
}

}  // namespace

Importer::Importer(Session& session, QWidget* window) : session_(session), window_(window) {
  connect(&queue_, &Job::failed, this, &Importer::failed);
  connect(this, &Importer::started, this, [this] { session_.prompts.withdraw("set aside"); });
}

void Importer::open(const Lines& references, const FileReading& reading, Joining joining) {
  emit started();
  queue_.enqueue(
      [=](const Context& context) {
        return load_references(references, joining, with_reading(context, reading));
      },
      [this](const Loaded& loaded) { take(loaded); });
}

void Importer::open_entry(const std::string& path, const std::string& name) {
  const auto select_loaded = [=, this] {
    const std::vector<LoadedTensor>& tensors = document_.workspace().tensors;
    const auto loaded = std::ranges::find(tensors, FileOrigin{{path}, name}, &LoadedTensor::origin);
    if (loaded != tensors.end()) document_.select(loaded->id);
    return loaded != tensors.end();
  };
  if (select_loaded()) return;
  emit started();
  queue_.enqueue(std::bind_front(load_references, Lines{path + ":" + name}, Joining::never),
                 [=, this](const Loaded& loaded) {
                   // A double click asks twice.
                   if (!select_loaded()) take(loaded);
                 });
}

void Importer::open_samples() {
  const Lines photos = {shipped_path("samples/chelsea.png"), shipped_path("samples/coffee.png")};
  queue_.enqueue(std::bind_front(load_references, photos, Joining::never), [this](const Loaded& samples) {
    for (const std::string& failure : samples.failures) emit failed(qs(failure));
    if (samples.tensors.empty()) return;
    const bool untouched = document_.history().count() == 0 && document_.workspace().nodes().empty();
    Workspace workspace = document_.workspace();
    const NodeId first = workspace.last_id + 1;
    for (const LoadedTensor& photo : samples.tensors) workspace.add(photo);
    const NodeId selected = add_glimpse_step(workspace, first);
    document_.edit(tr("Open samples"), workspace, selected);
    if (untouched) document_.history().clear();
  });
}

void Importer::ask_for_any(QFileDialog::FileMode mode) {
  ask_for_files(window_, tr("Open"), mode, {}, [this](const Lines& paths) { open(paths); });
}

void Importer::ask_for_locations() {
  ask_for_files(window_, tr("Load locations"), QFileDialog::ExistingFile, {},
                [this](const Lines& paths) { open_locations(paths[0], {}, document_.current()); });
}

void Importer::open_locations(const std::string& path, const Choices& choices, NodeId target) {
  emit started();
  queue_.enqueue(
      [=](const Context& context) {
        return load_locations(path, with_reading(context, {{}, choices}));
      },
      [=, this](const Loaded& loaded) {
        announce(loaded, [=, this](const Doubtful&, const Choices& answers) {
          open_locations(path, answers, target);
        });
        if (!loaded.tensors.empty()) add_locations(loaded, target);
      });
}

void Importer::ask_for_dump() {
  ask_for_files(
      window_, tr("Open a headerless dump"), QFileDialog::ExistingFile, {}, [this](const Lines& paths) {
        describe_dump(paths[0], static_cast<Index>(FileStamp::of(paths[0]).value_or(FileStamp()).bytes));
      });
}

bool Importer::accepts(const QMimeData& data) { return data.hasImage() || data.hasUrls() || data.hasText(); }

void Importer::import(const QMimeData& data) {
  if (const Lines files = local_paths(data.urls()); !files.empty()) return open(files);
  emit started();
  // A spreadsheet offers its cells as a picture too.
  const std::string text = data.text().toStdString();
  const QImage image = data.hasImage() ? qvariant_cast<QImage>(data.imageData()) : QImage();
  queue_.enqueue(
      [text, image](const Context& context) {
        if (image.isNull() && names_file(std::string(trim(text))))
          return load_references({std::string(trim(text))}, Joining::never, context);
        try {
          return load_pasted(text, context);
        } catch (const Error& error) {
          if (image.isNull())
            fail(
                "Only a local file, an image, a table or a list such as [[1, 2], [3, 4]] can be pasted or "
                "dropped: {}",
                error.what());
        }
        return Loaded{{{.name = "pasted image", .tensor = tensor_from_image(image)}}};
      },
      [this](const Loaded& loaded) { take(loaded); });
}

void Importer::report(const std::optional<Error>& error) {
  if (error) emit failed(QString::fromUtf8(error->what()));
}

void Importer::announce(const Loaded& loaded,
                        const std::function<void(const Doubtful&, const Choices&)>& retry) {
  for (const std::string& failure : loaded.failures) emit failed(qs(failure));
  if (loaded.catalogue) emit listed(*loaded.catalogue);
  if (!loaded.set_aside.empty()) session_.prompts.ask("set aside", {qs(join(loaded.set_aside, "\n"))});
  for (const Doubtful& doubtful : loaded.doubtful) {
    auto* dialog = new ReadingDialog(doubtful, window_);
    connect(dialog, &QDialog::accepted, this, [=] { retry(doubtful, dialog->choices()); });
    dialog->open();
  }
}

void Importer::take(const Loaded& loaded) {
  announce(loaded, [this](const Doubtful& doubtful, const Choices& choices) {
    if (doubtful.origin) return open(doubtful.origin.paths, {{}, choices});
    queue_.enqueue(
        [=](const Context& context) {
          return load_pasted(doubtful.pasted, with_reading(context, {{}, choices}));
        },
        [this](const Loaded& pasted) { take(pasted); });
  });
  if (loaded.catalogue) note_recent_file(loaded.catalogue->path);
  if (!loaded.tensors.empty() && loaded.tensors[0].origin.paths.size() == 1)
    note_recent_file(loaded.tensors[0].origin.paths[0]);
  for (const auto& [path, bytes] : loaded.headerless) describe_dump(path, bytes);
  if (!loaded.tensors.empty()) add(loaded.tensors);
  if (loaded.workspaces.size() == 1 && loaded.tensors.empty())
    return emit workspace_found(loaded.workspaces[0]);
  for (const std::string& path : loaded.workspaces)
    emit failed(tr("%1: a workspace takes the place of all that is open, so open it alone.").arg(qs(path)));
}

void Importer::describe_dump(const std::string& path, Index bytes) {
  auto* dialog = new RawDialog(path, bytes, window_);
  connect(dialog, &QDialog::accepted, this, [=, this] { open({path}, {dialog->description()}); });
  dialog->open();
}

void Importer::add(const std::vector<LoadedTensor>& tensors) {
  const NodeId before = document_.current();
  // Opening files is no work that could be lost, unless it changes a workspace that has been saved.
  const bool stays_clean = document_.history().isClean() && !document_.has_file() &&
                           std::ranges::all_of(tensors, [](const LoadedTensor& loaded) {
                             return static_cast<bool>(loaded.origin);
                           });
  Workspace workspace = document_.workspace();
  std::vector<NodeId> added;
  added.reserve(tensors.size());
  for (const LoadedTensor& loaded : tensors) added.push_back(workspace.add(loaded));
  const auto is_companion = [&](NodeId id) { return is_surely_companion(workspace.tensor(id)->tensor); };
  const auto is_images = [&](NodeId id) {
    return !is_companion(id) && images_in(workspace.tensor(id)->tensor.spec()) > 0;
  };
  const bool is_run =
      std::ranges::count_if(added, is_images) == 1 && std::ranges::count_if(added, is_companion) == 1;
  const bool is_pair = tensors.size() == 2 && are_alike(tensors[0].tensor, tensors[1].tensor);
  NodeId selected = 0;
  for (const NodeId id : added) {
    const LoadedTensor loaded = *workspace.tensor(id);
    if (loaded.origin.entry.empty() || selected == 0) selected = id;
    if (!is_run && !is_pair && !is_companion(id) && loaded.origin.entry.empty() &&
        deserves_glimpses(loaded.tensor))
      selected = add_glimpse_step(workspace, id);
  }
  const auto companion = std::find_if(added.rbegin(), added.rend(), is_companion);
  const auto images = std::ranges::find_if(added, is_images);
  const NodeId target = is_run || (added.size() == 2 && images != added.end()) ? *images : before;
  const NodeId offered =
      companion != added.rend() ? *companion : (added.back() == target ? added[0] : added.back());
  document_.history().beginMacro(tr("Open %1").arg(qs(tensors[0].name)));
  document_.edit({}, workspace, selected);
  offer_as_companion(target, offered, is_run);
  document_.history().endMacro();
  offer_other_joining(added);
  if (is_pair) offer_comparison(added[0], added[1]);
  if (stays_clean) document_.history().setClean();
}

void Importer::offer_as_companion(NodeId target, NodeId tensor, bool came_together) {
  const std::optional<Companion> companion = companion_of(session_, target, tensor);
  if (!companion) return;
  const Workspace& workspace = document_.workspace();
  // Boxes that say so themselves need no question either.
  if (came_together || workspace.tensor(tensor)->tensor.spec().boxes) return report(companion->use());
  session_.prompts.ask(
      "locations", {tr("%1 could be the %2 of %3.")
                        .arg(qs(workspace.label(tensor)), companion->role, qs(workspace.label(target))),
                    {{tr("Use as %1").arg(companion->role), [this, use = companion->use] { report(use()); }}},
                    {target, tensor}});
}

void Importer::offer_comparison(NodeId first, NodeId second) {
  // Two images have an offer to join them already.
  Prompt prompt = session_.prompts.all().contains("joining")
                      ? session_.prompts.all().at("joining")
                      : Prompt{tr("These two tensors have one shape."), {}, {first, second}};
  prompt.answers.insert(prompt.answers.begin(), {tr("Compare them"), [=, this] {
                                                   document_.select(first);
                                                   session_.comparison.open_with_node(second);
                                                 }});
  session_.prompts.ask("joining", prompt);
}

void Importer::offer_other_joining(const std::vector<NodeId>& added) {
  const Workspace& workspace = document_.workspace();
  const LoadedTensor& first = *workspace.tensor(added[0]);
  const bool is_batch = first.origin.paths.size() > 1;
  const bool is_pair = added.size() == 2 && first.origin && first.origin.entry.empty() &&
                       first.tensor.spec().axes == ImageAxes::image_file &&
                       workspace.tensor(added[1])->tensor.spec().axes == ImageAxes::image_file &&
                       spec_text(first.tensor.spec()) == spec_text(workspace.tensor(added[1])->tensor.spec());
  if (!is_batch && !is_pair) return session_.prompts.withdraw("joining");
  const std::vector<NodeId> replaced(added.begin(), is_batch ? added.begin() + 1 : added.end());
  Lines files;
  for (const NodeId id : replaced) {
    for (const std::string& path : workspace.tensor(id)->origin.paths) files.push_back(path);
  }
  const auto reopen = [=, this] {
    for (const NodeId id : replaced) document_.remove(id);
    open(files, {}, is_batch ? Joining::never : Joining::always);
  };
  session_.prompts.ask("joining",
                       {is_batch ? tr("%1 images of one size were opened as a batch.").arg(files.size())
                                 : tr("These two images have one size."),
                        {{is_batch ? tr("Open them separately") : tr("Join them as a batch"), reopen}},
                        replaced});
}

void Importer::add_locations(const Loaded& loaded, NodeId target) {
  Workspace workspace = document_.workspace();
  const NodeId pairs = workspace.add(loaded.tensors.at(0));
  const Step* step = workspace.step(target);
  const Op* op = op_placed_by(with_scores_set_apart(loaded.tensors[0].tensor).spec());
  if (!step || !step->op->offer<Placement>()) target = add_glimpse_step(workspace, target, op);
  const bool has_step = workspace.step(target) && workspace.step(target)->op->offer<Placement>();
  document_.edit(tr("Open %1").arg(qs(loaded.tensors[0].name)), workspace, has_step ? target : pairs);
  // Boxes need another op than pairs do, unless a table has both.
  const std::optional<Companion> other =
      op && readings_for(document_, target, loaded.tensors[0].tensor.spec()).empty()
          ? companion_of(session_, target, pairs)
          : std::nullopt;
  report(other ? other->use() : use_locations(session_, target, pairs));
}

}  // namespace fovea::ui
