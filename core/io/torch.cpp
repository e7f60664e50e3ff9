#include "core/io/torch.h"

#include <map>

#include "core/base/error.h"
#include "core/base/memory.h"
#include "core/io/pickle_contents.h"
#include "core/io/pickled_array.h"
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
using StreamOpener = std::function<std::unique_ptr<ByteSource>()>;

// A pickle, and where the storages that it refers to are.
struct TorchFile {
  std::shared_ptr<const Pickle> pickle;
  StorageOpener open;
};

// Before version 1.6: three pickles of preamble, the object, the keys of its storages, and then each storage
// after its length.
TorchFile read_old_torch_file(const StreamOpener& open) {
  const std::unique_ptr<ByteSource> source = open();
  const Index file_bytes = source->remaining();
  for (int preamble = 0; preamble < 3; ++preamble) const Pickle skipped(*source);
  const auto object = std::make_shared<Pickle>(*source);
  const Pickle keys(*source);
  std::map<std::string, TorchStorage> storages;
  for (const Pickled& value : object->values()) {
    if (const auto storage = TorchStorage::of(value)) storages.emplace(storage->key, *storage);
  }
  const auto places = std::make_shared<std::map<std::string, Range>>();
  for (const Pickled* key : keys.root().items) {
    const auto storage = storages.find(key->text);
    if (storage == storages.end() || source->read_value<Index>() != storage->second.count)
      fail("its list of storages is damaged");
    const Index start = file_bytes - source->remaining();
    source->skip(storage->second.bytes());
    (*places)[key->text] = {start, file_bytes - source->remaining()};
  }
  return {object, [open, places](const std::string& key) {
            if (!places->contains(key)) fail("its storage is missing");
            OpenStorage storage{open(), places->at(key).size()};
            storage.source->skip(places->at(key).start);
            return storage;
          }};
}

struct StoredTensor : TorchTensor {
  DType dtype;
  std::string key;
  StorageOpener open;

  Spec spec() const { return {dtype, Shape(dims)}; }
};

StoredTensor with_storage(const Pickled& call, TorchFile file) {
  const TorchTensor tensor = describe_torch_tensor(call);
  const Pickled* reference = tensor.storage;
  // In a plain pickle, each storage is a whole file of the old kind.
  if (reference->maker() == "torch.storage._load_from_bytes" && reference->items.back()->items.size() == 1) {
    const PickledBytes bytes(*reference->items.back()->items[0]);
    file = read_old_torch_file([bytes] { return std::make_unique<MemorySource>(bytes.view()); });
    reference = &file.pickle->root();
  }
  const std::optional<TorchStorage> storage = TorchStorage::of(*reference);
  if (!storage || !file.open) fail("its description is damaged");
  return {tensor, tensor.own_dtype ? *tensor.own_dtype : storage->dtype(), storage->key, file.open};
}

// The storage that the last view was cut from. Neighbours often share one, as the parts of `unbind` do.
struct LastStorage {
  std::string key;
  const Pickled* holder = nullptr;  ///< Keys are unique only within one file.
  Tensor values;
};

Tensor read_torch_tensor(const StoredTensor& tensor, LastStorage& last, const Context& context) {
  const Spec spec = tensor.spec();
  require_allocatable(spec, "its shape");
  if (element_count(tensor.dims) == 0) return TensorBuilder(spec, "its shape").finish();

  const OpenStorage storage = tensor.open(tensor.key);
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
  const Pickled* holder = tensor.storage->kind == Pickled::Kind::call ? tensor.storage : nullptr;
  if (whole && (last.key != tensor.key || last.holder != holder || !last.values ||
                last.values.dtype() != tensor.dtype))
    last = {tensor.key, holder, read({held})};
  if (!whole) storage.source->skip(tensor.offset * size_of(tensor.dtype));
  const Tensor stored = whole ? last.values.view({reach}, tensor.offset) : read({reach});
  TensorBuilder view(spec, "its shape");
  gather(stored, strided_map(tensor.dims, strides), view, context);
  return view.finish();
}

Entry entry_of(const PickledPart& part, const TorchFile& file, const std::shared_ptr<LastStorage>& last) {
  const Pickled* value = part.value;
  const std::string maker = excerpt(value->maker());
  switch (part.kind) {
    case PickledPart::Kind::tensor:
      return {part.name,
              [=](const Context& context) {
                return read_torch_tensor(with_storage(*value, file), *last, context);
              },
              [=] { return with_storage(*value, file).spec(); }};
    case PickledPart::Kind::array:
      return {part.name,
              [value, pickle = file.pickle](const Context& context) {
                return read_pickled_array(*value, context);
              },
              [value, pickle = file.pickle] { return pickled_array_spec(*value); }};
    case PickledPart::Kind::holder:
      return unreadable_entry(
          part.name, fmt::format("its tensors are inside a Python object, made by {}, which is never run; "
                                 "save them in a dict, or a model's state_dict()",
                                 maker));
    case PickledPart::Kind::object: return {.name = part.name, .other = "a Python object, made by " + maker};
    case PickledPart::Kind::plain: break;
  }
  const bool is_one = value->items.empty() && value->entries.empty();
  return {.name = part.name, .other = is_one ? "a plain Python value" : "plain Python values"};
}

void add_entries(const TorchFile& file, const std::string& name, std::vector<Entry>& entries) {
  const auto last = std::make_shared<LastStorage>();
  for (const PickledPart& part : pickle_contents(file.pickle->root(), name))
    entries.push_back(entry_of(part, file, last));
}

std::vector<Entry> torch_file_entries(const TorchFile& file) {
  std::vector<Entry> entries;
  add_entries(file, "", entries);
  return entries;
}

// Each `pickle.dump` to an open file adds one.
std::vector<Entry> plain_pickle_entries(const std::filesystem::path& path) {
  FileSource source(path);
  std::vector<Entry> entries;
  for (Index number = 0; source.remaining() > 0; ++number) {
    if (entries.size() >= kMostPickledParts)
      fail("it holds more than {} parts, which is the most", kMostPickledParts);
    const TorchFile file{std::make_shared<Pickle>(source)};
    add_entries(file, number == 0 && source.remaining() == 0 ? "" : std::to_string(number), entries);
  }
  return entries;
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
  return torch_file_entries(
      {std::make_shared<Pickle>(*archive.open_member(index)), [=](const std::string& key) {
         std::unique_ptr<ByteSource> source = archive.open_member(folder + "/data/" + key);
         const Index bytes = source->remaining();
         return OpenStorage{std::move(source), bytes, big_endian};
       }});
}

Format old_torch_format() {
  const auto recognises = [](std::string_view head) {
    constexpr std::string_view kMagicNumber = "\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19";
    return head.starts_with('\x80') && head.substr(0, 32).find(kMagicNumber) != std::string_view::npos;
  };
  return {
      .recognises = recognises, .open = [](const std::filesystem::path& path) {
        return torch_file_entries(read_old_torch_file([path] { return std::make_unique<FileSource>(path); }));
      }};
}

Format pickle_format() {
  const auto recognises = [](std::string_view head) {
    if (head.size() > 2 && head[0] == '\x80') return head[1] >= 2 && head[1] <= 5;
    // Protocols 0 and 1 have no signature, but a list, dict or array starts in one of these ways.
    using namespace std::string_view_literals;
    return std::ranges::any_of(
        std::array{"(lp0\n"sv, "(lp1\n"sv, "(dp0\n"sv, "(dp1\n"sv, "]q\0"sv, "]q\1"sv, "}q\0"sv, "}q\1"sv,
                   "cnumpy."sv, "(cnumpy."sv, "((lp"sv, "ccollections\n"sv},
        [&](std::string_view start) { return head.starts_with(start); });
  };
  return {
      .name = "a pickle", .recognises = recognises, .open = plain_pickle_entries, .is_easily_mistaken = true};
}

}  // namespace fovea
