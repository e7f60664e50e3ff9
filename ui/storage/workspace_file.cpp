#include "ui/storage/workspace_file.h"

#include "core/base/memory.h"
#include "core/io/files_read.h"
#include "core/io/tensor_file.h"
#include "ui/storage/nodes_json.h"
#include "ui/storage/saved_names.h"
#include "ui/storage/view_json.h"

namespace fovea::ui {
namespace {

constexpr Index kLargestCasuallyRead = Index{256} << 20;

std::filesystem::path real_folder_of(const std::filesystem::path& file) {
  std::error_code unknown;
  const std::filesystem::path real = weakly_canonical(absolute(file), unknown);
  return (unknown ? absolute(file) : real).parent_path();
}

// Without a limit, a file of nothing but brackets would take many times its size to parse.
void require_shallow(std::string_view text) {
  constexpr int kDeepest = 32;
  int depth = 0;
  bool quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '"') quoted = !quoted;
    if (quoted && text[i] == '\\') ++i;
    if (!quoted) depth += text[i] == '[' || text[i] == '{' ? 1 : (text[i] == ']' || text[i] == '}' ? -1 : 0);
    if (depth > kDeepest) fail("it is damaged: it is nested more than {} deep", kDeepest);
  }
}

nlohmann::json parse_workspace(const std::filesystem::path& path) {
  require_memory(4.0 * static_cast<double>(FileSource(path).remaining()), "its size", "reading it");
  const std::string text = read_whole_file(path);
  if (text.empty()) fail("the file is empty");
  require_shallow(text);
  try {
    return nlohmann::json::parse(text);
  } catch (const nlohmann::json::parse_error& error) {
    if (error.byte > text.size()) fail("it is damaged: the file is cut short");
    fail("it is damaged: line {} is not valid JSON",
         std::count(text.begin(), text.begin() + static_cast<Index>(error.byte) - 1, '\n') + 1);
  } catch (const nlohmann::json::exception&) {
    fail("it is damaged: a number in it is too large");
  }
}

// As text, so that it stays exact in any JSON reader.
std::string stamp_text(const FileStamp& stamp) {
  return fmt::format("{} {}", stamp.bytes, stamp.written.time_since_epoch().count());
}

// The stamp is left out if the file is no longer as it was then.
KnownFile read_stands_for(const Field& root) {
  const std::filesystem::path path = root["stands_for"].bytes("");
  const std::optional<FileStamp> now = FileStamp::of(path);
  return {path, now && stamp_text(*now) == root["stands_for_stamp"].text("") ? now : std::nullopt};
}

void read_source(LoadedTensor& loaded, const std::filesystem::path& folder, OpenedWorkspace& opened,
                 const Context& context) {
  // Files are often moved together, and lose their folders on the way.
  const FileOrigin beside = moved_to(folder, loaded.origin);
  const bool moved = !loaded.origin.stamp() && beside.stamp();
  try {
    const Relinked found = relink(loaded, moved ? beside : loaded.origin, context);
    if (moved && !found.same)
      refuse(loaded.origin.paths[0],
             "it is not there, and the file of that name beside the workspace has other values");
    if (!found.same) opened.changed.push_back(loaded.name);
    loaded = found.loaded;
  } catch (const Error& error) {
    opened.unreadable.emplace_back(error.what());
  }
}

OpenedWorkspace open_workspace(const std::filesystem::path& path, const std::vector<const Backend*>& backends,
                               const Context& context) {
  note_read(path, context);
  const KnownFile file{absolute(path), FileStamp::of(path)};
  const nlohmann::json json = parse_workspace(path);
  if (!json.is_object() || !json.contains(saved_names::kVersionKey)) fail("it is not a Fovea workspace");
  const Field root(&json);
  const Index version = root[saved_names::kVersionKey].integer(1, kMaxIndex);
  if (version > saved_names::kVersion)
    fail("a newer Fovea saved it, in format version {}; this one reads up to version {}", version,
         saved_names::kVersion);

  const std::filesystem::path folder = real_folder_of(path);
  OpenedWorkspace opened{.snapshot = {.workspace = read_nodes(root, folder),
                                      .backend = &read_backend(root["backend"], backends)},
                         .file = file,
                         .stands_for = read_stands_for(root)};
  read_view(root, backends, opened.snapshot);
  opened.snapshot.view.caption = root["caption"].qtext();
  Workspace& workspace = opened.snapshot.workspace;
  if (version == 1) opened.old_readings = assume_old_readings(workspace, context);
  for (LoadedTensor& loaded : workspace.tensors) {
    if (loaded.missing) read_source(loaded, folder, opened, context);
  }
  if (version == 1) settle_old_readings(workspace, opened.old_readings);
  release_defaults(root, workspace);
  return opened;
}

}  // namespace

bool is_workspace_file(const std::filesystem::path& path) {
  if (extension_of(path) == ".fovea") return true;
  try {
    FileSource source(path);
    const std::string head = source.read_text(std::min<Index>(source.remaining(), 64));
    return trim(head).starts_with('{') && head.find(saved_names::kVersionKey) != std::string::npos;
  } catch (const Error&) {
    return false;
  }
}

void write_workspace(const Snapshot& snapshot, const std::filesystem::path& path, const Context& context,
                     const std::optional<KnownFile>& stands_for) {
  const Workspace& workspace = snapshot.workspace;
  const std::filesystem::path folder = real_folder_of(path);
  WrittenJson root = {{saved_names::kVersionKey, saved_names::kVersion}};
  if (stands_for) root["stands_for"] = bytes_json(stands_for->path);
  if (stands_for && stands_for->stamp) root["stands_for_stamp"] = stamp_text(*stands_for->stamp);
  if (!snapshot.view.caption.isEmpty()) root["caption"] = snapshot.view.caption.toStdString();
  root.update({{"backend", snapshot.backend->name()},
               {"tensors", WrittenJson::array()},
               {"steps", WrittenJson::array()},
               {"view", {}},
               {"figure", {}}});
  for (const LoadedTensor& loaded : workspace.tensors) {
    const bool measured =
        loaded.origin && !loaded.missing && (!stands_for || loaded.tensor.byte_size() < kLargestCasuallyRead);
    root["tensors"].push_back(tensor_json(
        loaded, folder, measured ? fingerprint_of(loaded.tensor, context) : loaded.missing.value_or("")));
  }
  const Plans plans = plan_workspace(workspace);
  for (const Step& step : workspace.steps) root["steps"].push_back(step_json(step, plans.at(step.id)));
  add_view_json(snapshot, root);
  const std::string text = root.dump(2, ' ', false, WrittenJson::error_handler_t::replace) + "\n";
  // What could not be opened again must not replace what can.
  require_memory(4.0 * static_cast<double>(text.size()), path.string(), "opening this workspace");
  context.check();
  FilesRead sources;
  const Context guarded{.files_read = &sources};
  for (const LoadedTensor& loaded : workspace.tensors) loaded.origin.protect(guarded);
  write_file(path, text, guarded);
}

OpenedWorkspace read_workspace(const std::filesystem::path& path, const std::vector<const Backend*>& backends,
                               const Context& context) {
  OpenFiles open_files;
  Context keeping = context;
  keeping.open_files = &open_files;
  try {
    return open_workspace(path, backends, keeping);
  } catch (const Error& error) {
    refuse(path.string(), "{}", error.what());
  }
}

Relinked relink(LoadedTensor missing, const FileOrigin& origin, const Context& context) {
  const std::string saved = std::exchange(missing.missing, std::nullopt).value_or("");
  if (missing.name == std::filesystem::path(missing.origin.paths.at(0)).filename())
    missing.name = std::filesystem::path(origin.paths.at(0)).filename();
  missing.origin = origin;
  missing.stamp = origin.stamp();
  missing.tensor = origin.load(context);
  missing.origin.reading.choices = report_of(missing.tensor).choices;
  return {missing, saved.empty() || saved == fingerprint_of(missing.tensor, context)};
}

FileOrigin moved_to(const std::filesystem::path& folder, FileOrigin origin) {
  for (std::string& path : origin.paths) path = folder / std::filesystem::path(path).filename();
  return origin;
}

}  // namespace fovea::ui
