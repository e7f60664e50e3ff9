#include "core/io/torch.h"

#include <map>

#include "core/base/error.h"
#include "core/base/memory.h"
#include "core/io/stored_array.h"
#include "core/io/torch_index.h"
#include "core/tensor/rearrange.h"

namespace fovea {
namespace {

constexpr std::string_view kTorchIndex = "/data.pkl";

struct OpenStorage {
  std::unique_ptr<ByteSource> source;
  Index bytes = 0;
  bool big_endian = false;
};
using StorageOpener = std::function<OpenStorage(const std::string& key)>;

Spec torch_spec(const TorchTensor& tensor) {
  if (!tensor.problem.empty()) fail("{}", tensor.problem);
  return {tensor.dtype, Shape(tensor.dims)};
}

// The storage that the last view was cut from. Neighbours often share one, as the parts of `unbind` do.
struct LastStorage {
  std::string key;
  Tensor values;
};

Tensor read_torch_tensor(const TorchTensor& tensor, const StorageOpener& open, LastStorage& last,
                         const Context& context) {
  const Spec spec = torch_spec(tensor);
  require_allocatable(spec, "its shape");
  if (element_count(tensor.dims) == 0) return TensorBuilder(spec, "its shape").finish();

  const OpenStorage storage = open(tensor.storage);
  const Index room = storage.bytes / size_of(tensor.dtype) - tensor.offset;
  Dims strides = tensor.strides;
  const Dims packed = strides_of(tensor.dims);
  Index reach = 1;
  for (std::size_t axis = 0; axis < strides.size(); ++axis) {
    // The stride of an axis of length 1 means nothing, and may be any number.
    if (tensor.dims[axis] == 1) strides[axis] = packed[axis];
    const Index step = multiply_dims(tensor.dims[axis] - 1, strides[axis], "its strides");
    reach = step > kMaxIndex - reach ? kMaxIndex : reach + step;
  }
  if (reach > room) fail("it is damaged: {} reaches past the end of its storage", spec_text(spec));

  const Index held = room + tensor.offset;
  const auto read = [&](const Dims& dims) {
    return read_stored_array(*storage.source, {tensor.dtype, dims, storage.big_endian}, context);
  };
  if (strides == packed && reach == held) return read(tensor.dims);
  // Only a storage that is read whole has its checksum verified, but a huge one is not worth that for a part.
  constexpr Index kLargestReadWhole = Index{1} << 30;
  const bool whole = storage.bytes <= std::min(kLargestReadWhole, memory_limit());
  if (whole && (last.key != tensor.storage || !last.values || last.values.dtype() != tensor.dtype))
    last = {tensor.storage, read({held})};
  if (!whole) storage.source->skip(tensor.offset * size_of(tensor.dtype));
  const Tensor stored = whole ? last.values.view({reach}, tensor.offset) : read({reach});
  TensorBuilder view(spec, "its shape");
  gather(stored, strided_map(tensor.dims, strides), view, context);
  return view.finish();
}

std::vector<Entry> entries_of_pickle(const Pickle& pickle, const StorageOpener& open) {
  std::vector<Entry> entries;
  const auto last = std::make_shared<LastStorage>();
  for (const TorchTensor& tensor : torch_tensors(pickle.root())) {
    entries.push_back(
        {tensor.name, [=](const Context& context) { return read_torch_tensor(tensor, open, *last, context); },
         [tensor] { return torch_spec(tensor); }});
  }
  return entries;
}

// Before version 1.6: three pickles of preamble, the object, the keys of its storages, and then each storage
// after its length.
std::vector<Entry> old_torch_entries(const std::filesystem::path& path) {
  FileSource source(path);
  const Index file_bytes = source.remaining();
  for (int preamble = 0; preamble < 3; ++preamble) const Pickle skipped(source);
  const Pickle object(source);
  const Pickle keys(source);
  std::map<std::string, TorchStorage> storages;
  for (const Pickled& value : object.values()) {
    if (const auto storage = TorchStorage::of(value)) storages.emplace(storage->key, *storage);
  }
  const auto places = std::make_shared<std::map<std::string, Range>>();
  for (const Pickled* key : keys.root().items) {
    const auto storage = storages.find(key->text);
    if (storage == storages.end() || source.read_value<Index>() != storage->second.count)
      fail("its list of storages is damaged");
    const Index start = file_bytes - source.remaining();
    source.skip(storage->second.bytes());
    (*places)[key->text] = {start, file_bytes - source.remaining()};
  }
  return entries_of_pickle(object, [path, places](const std::string& key) {
    if (!places->contains(key)) fail("its storage is missing");
    OpenStorage storage{std::make_unique<FileSource>(path), places->at(key).size()};
    storage.source->skip(places->at(key).start);
    return storage;
  });
}

}  // namespace

bool is_torch_index(const std::string& member) {
  return member.ends_with(kTorchIndex) && std::ranges::count(member, '/') == 1;
}

std::vector<Entry> torch_entries(const ZipArchive& archive, const std::string& index) {
  const std::string folder = index.substr(0, index.size() - kTorchIndex.size());
  const Lines members = archive.member_names();
  const bool big_endian = std::ranges::count(members, folder + "/byteorder") > 0 &&
                          archive.open_member(folder + "/byteorder")->read_text(3) == "big";
  return entries_of_pickle(Pickle(*archive.open_member(index)), [=](const std::string& key) {
    std::unique_ptr<ByteSource> source = archive.open_member(folder + "/data/" + key);
    const Index bytes = source->remaining();
    return OpenStorage{std::move(source), bytes, big_endian};
  });
}

Format old_torch_format() {
  const auto recognises = [](std::string_view head) {
    constexpr std::string_view kMagicNumber = "\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19";
    return head.starts_with('\x80') && head.substr(0, 32).find(kMagicNumber) != std::string_view::npos;
  };
  return {.recognises = recognises, .open = old_torch_entries};
}

}  // namespace fovea
