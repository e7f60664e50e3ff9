#include "core/io/tensor_file.h"

#include <map>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/io/batch.h"
#include "core/io/files_read.h"
#include "core/io/literal.h"
#include "core/io/raw.h"
#include "core/io/streams.h"
#include "core/tensor/pattern.h"

namespace fovea {
namespace {

bool path_exists(const std::string& path) {
  std::error_code error;
  return std::filesystem::exists(path, error);
}

template <class Work>
auto blaming(const std::string& name, Work work) {
  try {
    return work();
  } catch (const Doubt& doubt) {
    throw doubt.in_file(name);
  } catch (const Error& error) {
    refuse(name, "{}", error.what());
  } catch (const std::bad_alloc&) {
    refuse(name, "the system has no memory left to read it");
  }
}

bool is_folder(const std::filesystem::path& path) {
  std::error_code unknown;
  return is_directory(path, unknown);
}

void make_names_unique(std::vector<Entry>& entries) {
  std::map<std::string, int> uses;
  for (Entry& entry : entries) {
    if (entry.name.empty() && entries.size() > 1) entry.name = "unnamed";
    for (const std::string given = entry.name; uses[entry.name]++ > 0;)
      entry.name = fmt::format("{}#{}", given, uses[given]);
  }
}

// Whether the file is to be read by this description, for lack of a header.
bool is_dump(const std::filesystem::path& path, const RawLayout& raw) {
  if (is_folder(path)) return false;
  const Format* format = format_of(path);
  // A dump's first values can look like a short signature, or like text; a size that fits outweighs those.
  const Lines telling = {".csv", ".tsv", ".txt", ".safetensors", ".gz",   ".pbm", ".ppm",
                         ".pgm", ".bmp", ".jpg", ".jpeg",        ".webp", ".pkl", ".pickle"};
  if (!format || !format->is_easily_mistaken) return !format;
  const std::string extension = extension_of(path);
  return extension == ".bin" || extension == ".raw" ||
         (raw.dims_in(FileSource(path).remaining()) && std::ranges::count(telling, extension) == 0);
}

std::vector<Entry> entries_of(const std::filesystem::path& path, const Context& context) {
  if (is_folder(path)) return folder_entries(path);
  if (const std::optional<RawLayout>& raw = reading_of(context).raw; raw && is_dump(path, *raw))
    return {{"", std::bind_front(read_raw, path, *raw)}};
  const Format* format = format_of(path);
  if (!format) {
    fail("it is not {}. If it is a headerless dump, describe it with --raw-dtype and --raw-shape",
         format_names());
  }
  return format->open(path);
}

// So that a table of locations can name it.
Tensor named_as_image(const Tensor& tensor, const std::filesystem::path& path) {
  Spec spec = tensor.spec();
  if (spec.files || tensor.rank() < 2 || (tensor.rank() > 3 && tensor.dims()[0] != 1)) return tensor;
  spec.files = std::make_shared<Lines>(Lines{path.filename()});
  return tensor.described_as(spec);
}

std::string entry_names(const std::vector<Entry>& entries) {
  Lines names;
  for (const Entry& entry : entries) names.push_back(entry.name);
  return first_few(names);
}

TensorFile list_file(const std::string& path, const Context& context) {
  TensorFile file{path};
  for (Entry& entry : blaming(path, [&] { return entries_of(path, context); })) {
    if (entry.other.empty()) {
      file.entries.push_back(std::move(entry));
    } else {
      file.set_aside.push_back(entry.name.empty() ? entry.other : entry.name + " (" + entry.other + ")");
    }
  }
  if (file.entries.empty())
    refuse(path, "it holds no tensor{}{}", file.set_aside.empty() ? "" : ", only ",
           first_few(file.set_aside));
  make_names_unique(file.entries);
  return file;
}

Entry entry_named(const OpenFiles::Listing& listing, const std::string& name) {
  const std::vector<Entry>& entries = listing.file.entries;
  if (listing.positions.contains(name)) return entries[listing.positions.at(name)];
  for (const Entry& stack : name.ends_with('*') ? stacked_lists(entries) : std::vector<Entry>()) {
    if (stack.name == name) return stack;
  }
  refuse(listing.file.path.string(), "it has no tensor '{}'; it holds {}", name,
         entries.size() == 1 && entries[0].name.empty() ? "one, without a name" : entry_names(entries));
}

}  // namespace

std::string file_of_reference(const std::string& reference) {
  for (std::size_t end = reference.size(); end != std::string::npos && end > 0;
       end = reference.rfind(':', end - 1)) {
    if (path_exists(reference.substr(0, end))) return reference.substr(0, end);
  }
  return reference;
}

std::string TensorFile::reference(const Entry& entry) const {
  return entry.name.empty() ? path.string() : path.string() + ":" + entry.name;
}

std::shared_ptr<const OpenFiles::Listing> OpenFiles::listing_of(const std::string& path,
                                                                const Context& context) {
  // Each may hold a descriptor.
  constexpr std::size_t kMostOpen = 64;
  if (const auto kept = listings_.find(path); kept != listings_.end()) return kept->second;
  const auto listing = std::make_shared<Listing>(Listing{list_file(path, context)});
  for (const Entry& entry : listing->file.entries)
    listing->positions.emplace(entry.name, listing->positions.size());
  if (listings_.size() == kMostOpen) listings_.clear();
  if (listing->positions.size() > 1) listings_[path] = listing;
  return listing;
}

TensorFile open_tensor_file(const std::string& reference, const Context& context) {
  const std::string path = file_of_reference(reference);
  note_read(path, context);
  OpenFiles own;
  const auto listing = (context.open_files ? *context.open_files : own).listing_of(path, context);
  TensorFile file = path == reference
                        ? listing->file
                        : TensorFile{path, {entry_named(*listing, reference.substr(path.size() + 1))}};
  for (Entry& entry : file.entries) {
    entry.load = [load = entry.load, name = file.reference(entry),
                  is_whole = entry.name.empty()](const Context& context) {
      const Tensor tensor = blaming(name, [&] { return load(context); });
      return is_whole ? named_as_image(tensor, name) : tensor;
    };
  }
  return file;
}

Tensor load_tensor(const std::string& reference, const Context& context) {
  const TensorFile file = open_tensor_file(reference, context);
  if (file.entries.size() > 1)
    refuse(reference, "it holds several tensors; add :NAME to pick one of {}", entry_names(file.entries));
  return file.entries[0].load(context);
}

FileReading reading_used(const std::filesystem::path& path, const Tensor& tensor, const Context& context) {
  const std::optional<RawLayout>& raw = reading_of(context).raw;
  return {raw && is_dump(path, *raw) ? raw : std::nullopt, report_of(tensor).choices};
}

bool names_file(const std::string& text) { return path_exists(file_of_reference(text)); }

Tensor tensor_from_argument(const std::string& argument, const Context& context) {
  if (!names_file(argument)) {
    if (const std::optional<Pattern> pattern = parse_pattern(argument))
      return make_pattern(*pattern, context);
    if (looks_like_literal(argument)) return parse_literal(argument);
  }
  return load_tensor(argument, context);
}

}  // namespace fovea
