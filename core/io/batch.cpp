#include "core/io/batch.h"

#include <cstring>

#include "core/base/error.h"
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

}  // namespace

bool is_image_file(const std::filesystem::path& path) {
  const Lines endings = {".png", ".jpg", ".jpeg", ".bmp", ".webp", ".tif", ".tiff", ".ppm", ".pgm"};
  if (std::ranges::count(endings, lower_case(path.extension().string())) > 0) return true;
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
  std::error_code error;
  for (const auto& item : std::filesystem::directory_iterator(folder, error)) {
    const std::string name = item.path().filename();
    if (std::error_code unknown; name.starts_with('.') || item.is_directory(unknown)) continue;
    const bool is_array = lower_case(name).ends_with(".npy");
    if (is_array || is_image_file(item.path()))
      (is_array ? arrays : images).emplace_back(natural_key(name), item.path());
  }
  if (error) fail("{}", error.message());
  auto& found = arrays.size() > images.size() ? arrays : images;
  if (found.empty()) fail("the folder holds no image and no .npy file; its subfolders are not searched");
  std::ranges::sort(found);
  Lines files;
  for (auto& entry : found) files.push_back(std::move(entry.second));
  return files;
}

Tensor load_batch(const Lines& files, const Context& context) {
  Context each = context.in_order().unreported();
  each.least_mapped_bytes = kMaxIndex;
  const Tensor first = load_tensor(files.at(0), each);
  Dims dims = first.dims();
  if (first.spec().axes != ImageAxes::image_file) dims.insert(dims.begin(), 1);
  dims[0] = multiply_dims(dims[0], std::ssize(files), "the batch");
  TensorBuilder batch({first.dtype(), Shape(dims), first.spec().axes}, "the batch");
  context.for_chunks(std::ssize(files), items_per_chunk(first.size()), [&](Range chunk) {
    for (Index i = chunk.start; i < chunk.stop; ++i) {
      const Tensor part = i == 0 ? first : load_tensor(files[i], each);
      if (part.dtype() != first.dtype() || part.dims() != first.dims())
        fail("{} is {}, and {} is {}; a batch needs one size and type",
             std::filesystem::path(files[i]).filename().string(), spec_text(part.spec()),
             std::filesystem::path(files[0]).filename().string(), spec_text(first.spec()));
      std::memcpy(batch.bytes(i * first.size()), part.bytes(), part.byte_size());
    }
  });
  return batch.finish();
}

}  // namespace fovea
