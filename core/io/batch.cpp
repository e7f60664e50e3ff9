#include "core/io/batch.h"

#include <cstring>

#include <map>
#include <mutex>
#include <set>
#include "core/base/error.h"
#include "core/io/reading.h"
#include "core/io/streams.h"
#include "core/io/tensor_file.h"

namespace fovea {
namespace {

// Numbers are padded, so that they sort by value.
std::string natural_key(const std::string& name) {
  constexpr std::size_t kWidth = 20;
  std::string key;
  for (std::size_t at = 0; at < name.size();) {
    const std::size_t digits = std::min(name.find_first_not_of("0123456789", at), name.size()) - at;
    if (digits > 0) key.append(kWidth - std::min(digits, kWidth), '0');
    key += lower_case(name.substr(at, std::max<std::size_t>(digits, 1)));
    at += std::max<std::size_t>(digits, 1);
  }
  return key;
}

void require_alike(const Entry& part, const Spec& spec, const Entry& first, const Spec& first_spec) {
  if (spec.dtype != first_spec.dtype || spec.shape != first_spec.shape)
    fail("{} is {}, and {} is {}; a batch needs one size and type", part.name, spec_text(spec), first.name,
         spec_text(first_spec));
}

Spec joined_spec(const Spec& part, Index count, FileNames files = nullptr) {
  Dims dims = part.shape.dims();
  if (part.axes != ImageAxes::image_file) dims.insert(dims.begin(), 1);
  dims[0] = multiply_dims(dims[0], count, "the batch");
  return {.dtype = part.dtype,
          .shape = Shape(dims),
          .axes = part.axes,
          .files = std::move(files),
          .white = part.white};
}

// The parts' reports, by their positions.
ReadReport joined_report(const std::vector<Entry>& parts, const std::map<Index, ReadReport>& reports) {
  ReadReport joined;
  for (const auto& [position, report] : reports) {
    joined.choices.insert(report.choices.begin(), report.choices.end());
    joined.needs_qt |= report.needs_qt;
    for (const std::string& what : report.set_aside)
      joined.set_aside.push_back(parts[position].name + ": " + what);
  }
  return joined;
}

Tensor load_joined(const std::vector<Entry>& parts, const FileNames& files, const Context& context) {
  Context each = context.in_order().unreported();
  each.least_mapped_bytes = kMaxIndex;
  each.open_files = nullptr;
  const Tensor first = parts.at(0).load(each);
  TensorBuilder batch(joined_spec(first.spec(), std::ssize(parts), files), "the batch");
  std::mutex mutex;
  std::map<Index, ReadReport> reports;
  context.for_chunks(std::ssize(parts), items_per_chunk(first.size()), [&](Range chunk) {
    for (Index i = chunk.start; i < chunk.stop; ++i) {
      const Tensor part = i == 0 ? first : parts[i].load(each);
      require_alike(parts[i], part.spec(), parts[0], first.spec());
      std::memcpy(batch.bytes(i * first.size()), part.bytes(), part.byte_size());
      const std::scoped_lock lock(mutex);
      reports[i] = report_of(part);
    }
  });
  return with_report(batch.finish(), joined_report(parts, reports));
}

Entry stack_of(const std::string& name, const std::vector<Entry>& parts) {
  return {name, [parts](const Context& context) { return load_joined(parts, nullptr, context.in_order()); },
          [parts] {
            const Spec first = parts[0].spec();
            for (const Entry& part : parts) require_alike(part, part.spec(), parts[0], first);
            return joined_spec(first, std::ssize(parts));
          }};
}

}  // namespace

bool is_image_name(std::string_view name) {
  const Lines endings = {".png",  ".jpg", ".jpeg", ".bmp", ".webp", ".tif",
                         ".tiff", ".ppm", ".pgm",  ".pbm", ".gif"};
  return std::ranges::count(endings, lower_case(std::filesystem::path(name).extension().string())) > 0;
}

bool is_image_file(const std::filesystem::path& path) {
  if (is_image_name(path.native())) return true;
  try {
    const Format* format = format_of(path);
    return format && format->is_image;
  } catch (const Error&) {
    return false;
  }
}

Lines batch_files(const std::filesystem::path& folder) {
  std::vector<std::pair<std::string, std::string>> images;
  std::vector<std::pair<std::string, std::string>> arrays;
  // Beside other images, these are most often an animation or a mask of them.
  std::vector<std::pair<std::string, std::string>> lesser;
  std::error_code error;
  for (const auto& item : std::filesystem::directory_iterator(folder, error)) {
    const std::string name = item.path().filename();
    if (std::error_code unknown; name.starts_with('.') || item.is_directory(unknown)) continue;
    const std::string extension = extension_of(name);
    if (extension != ".npy" && !is_image_file(item.path())) continue;
    (extension == ".npy" ? arrays : (extension == ".gif" || extension == ".pbm" ? lesser : images))
        .emplace_back(natural_key(name), item.path());
  }
  if (error) fail("{}", error.message());
  auto& found = arrays.size() > images.size() ? arrays : (images.empty() ? lesser : images);
  if (found.empty()) fail("the folder holds no image and no .npy file; its subfolders are not searched");
  std::ranges::sort(found);
  Lines files;
  for (auto& entry : found) files.push_back(std::move(entry.second));
  return files;
}

Lines tensor_files_in(const std::filesystem::path& folder) {
  Lines files;
  std::error_code error;
  for (const auto& item : std::filesystem::directory_iterator(folder, error)) {
    if (std::error_code unknown;
        item.path().filename().string().starts_with('.') || item.is_directory(unknown))
      continue;
    if (format_of(item.path())) files.push_back(item.path());
  }
  if (error) refuse(folder.string(), "{}", error.message());
  std::ranges::sort(files, {}, [](const std::string& path) {
    return std::pair(natural_key(std::filesystem::path(path).stem()), path);
  });
  return files;
}

std::vector<Entry> folder_entries(const std::filesystem::path& folder) {
  const Lines files = batch_files(folder);
  const std::set<std::string> taken(files.begin(), files.end());
  std::set<std::string> others;
  std::error_code unknown;
  for (const auto& item : std::filesystem::directory_iterator(folder, unknown)) {
    const std::string name = item.path().filename();
    if (!taken.contains(item.path()) && !name.starts_with('.')) others.insert(name);
  }
  std::vector<Entry> entries = {{"", std::bind_front(load_batch, files)}};
  for (const std::string& name : others) entries.push_back({.name = name, .other = "not part of the batch"});
  return entries;
}

Tensor load_batch(const Lines& files, const Context& context) {
  std::vector<Entry> parts;
  const auto names = std::make_shared<Lines>();
  for (const std::string& file : files)
    parts.push_back({names->emplace_back(std::filesystem::path(file).filename()),
                     [&file](const Context& each) { return load_tensor(file, each); }});
  return load_joined(parts, names, context);
}

std::string stack_name(const std::string& entry) {
  const std::size_t stem = entry.find_last_not_of("0123456789") + 1;
  return stem < entry.size() && (stem == 0 || entry[stem - 1] == '.') ? entry.substr(0, stem) + "*" : "";
}

std::vector<Entry> stacked_lists(const std::vector<Entry>& entries) {
  std::map<std::string, std::map<std::string, const Entry*>> lists;
  for (const Entry& entry : entries) {
    if (const std::string name = stack_name(entry.name); !name.empty() && entry.spec)
      lists[name][natural_key(entry.name)] = &entry;
  }
  std::vector<Entry> stacks;
  for (const auto& [name, members] : lists) {
    std::vector<Entry> parts;
    for (const auto& member : members) parts.push_back(*member.second);
    stacks.push_back(stack_of(name, parts));
  }
  return stacks;
}

}  // namespace fovea
