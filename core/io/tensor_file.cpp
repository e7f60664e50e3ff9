#include "core/io/tensor_file.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/io/literal.h"
#include "core/io/mapped_file.h"
#include "core/io/npy.h"
#include "core/io/png.h"
#include "core/render/sheet.h"
#include "core/tensor/pattern.h"

namespace fovea {
namespace {

constexpr Index kHeadBytes = 512;

std::vector<Format>& formats() {
  static std::vector<Format> all = {npy_format(), npz_format(), png_format()};
  return all;
}

bool path_exists(const std::string& path) {
  std::error_code error;
  return std::filesystem::exists(path, error);
}

template <class Work>
auto blaming(const std::string& name, Work work) {
  try {
    return work();
  } catch (const Error& error) {
    refuse(name, "{}", error.what());
  } catch (const std::bad_alloc&) {
    refuse(name, "the system has no memory left to read it");
  }
}

std::vector<Entry> entries_of(const std::filesystem::path& path) {
  FileSource source(path);
  if (source.remaining() == 0) fail("the file is empty");
  const std::string head = source.read_text(std::min(source.remaining(), kHeadBytes));
  Lines names;
  for (const Format& format : formats()) {
    if (format.recognises(head)) return format.open(path);
    names.push_back(format.name);
  }
  fail("it is not {}", one_of(names));
}

std::string entry_names(const std::vector<Entry>& entries) {
  constexpr std::size_t kMostListed = 20;
  Lines names;
  for (std::size_t i = 0; i < std::min(entries.size(), kMostListed); ++i) names.push_back(entries[i].name);
  if (entries.size() > kMostListed)
    names.push_back(fmt::format("and {} more (fovea info lists them)", entries.size() - kMostListed));
  return join(names, ", ");
}

// Paths and names may both hold colons, so the longest start that is a file is the path.
std::size_t path_length(const std::string& reference) {
  for (std::size_t end = reference.size(); end != std::string::npos && end > 0;
       end = reference.rfind(':', end - 1)) {
    if (path_exists(reference.substr(0, end))) return end;
  }
  return reference.size();
}

}  // namespace

void add_format(Format format) { formats().push_back(std::move(format)); }

std::function<std::vector<Entry>(const std::filesystem::path&)> single_entry(
    const std::function<Tensor(const std::filesystem::path&, const Context&)>& load) {
  return [load](const std::filesystem::path& path) {
    return std::vector{Entry{"", std::bind_front(load, path)}};
  };
}

std::string TensorFile::reference(const Entry& entry) const {
  return entry.name.empty() ? path.string() : path.string() + ":" + entry.name;
}

TensorFile open_tensor_file(const std::string& reference) {
  const std::size_t length = path_length(reference);
  TensorFile file{reference.substr(0, length)};
  file.entries = blaming(file.path, [&] { return entries_of(file.path); });
  if (file.entries.empty()) refuse(file.path.string(), "it holds no tensor");
  if (length < reference.size()) {
    const std::string name = reference.substr(length + 1);
    const auto found = std::ranges::find(file.entries, name, &Entry::name);
    if (found == file.entries.end()) {
      refuse(file.path.string(), "it has no tensor '{}'; it holds {}", name,
             file.entries[0].name.empty() ? "one, without a name" : entry_names(file.entries));
    }
    file.entries = {*found};
  }
  for (Entry& entry : file.entries) {
    entry.load = [load = entry.load, name = file.reference(entry)](const Context& context) {
      return blaming(name, [&] { return load(context); });
    };
  }
  return file;
}

Tensor load_tensor(const std::string& reference, const Context& context) {
  const TensorFile file = open_tensor_file(reference);
  if (file.entries.size() > 1)
    refuse(reference, "it holds several tensors; add :NAME to pick one of {}", entry_names(file.entries));
  return file.entries[0].load(context);
}

bool names_file(const std::string& text) { return path_exists(text.substr(0, path_length(text))); }

Tensor tensor_from_argument(const std::string& argument, const Context& context) {
  if (!names_file(argument)) {
    if (const std::optional<Pattern> pattern = parse_pattern(argument))
      return make_pattern(*pattern, context);
    if (looks_like_literal(argument)) return parse_literal(argument);
  }
  return load_tensor(argument, context);
}

void require_writable_format(const std::filesystem::path& path) {
  const std::string extension = lower_case(path.extension().string());
  if (extension != ".npy" && extension != ".png")
    refuse(path.string(), "the name must end in .npy, for exact values, or in .png");
}

void save_tensor(const Tensor& tensor, const std::filesystem::path& path, const SaveOptions& options,
                 const Context& context) {
  require_writable_format(path);
  const bool image = lower_case(path.extension().string()) == ".png";
  if (!image && options.range) refuse("range", "applies only to images; .npy keeps the exact values");
  const Tensor sheet =
      image ? blaming(path, [&] { return make_sheet(tensor, options.range, context); }) : Tensor();
  AtomicFile file(path);
  if (image) {
    write_png(sheet, file, context);
  } else {
    write_npy(tensor, file, context);
  }
  require_intact(tensor, "the tensor");
  file.commit();
}

}  // namespace fovea
