#include "core/io/torch_index.h"

#include <map>

#include "core/base/error.h"

namespace fovea {
namespace {

using PickledKind = Pickled::Kind;

constexpr std::size_t kDeepestNesting = 64;
constexpr std::size_t kLongestTorchName = 1024;
constexpr std::size_t kMostTorchTensors = 200000;

Index count_in(const Pickled& value) {
  if (value.kind != PickledKind::integer || value.integer < 0) fail("its description is damaged");
  return value.integer;
}

Dims counts_in(const Pickled& list) {
  if (list.items.size() > kMaxRank) fail("it has rank {}; the most is {}", list.items.size(), kMaxRank);
  if (list.kind != PickledKind::list) fail("its description is damaged");
  Dims counts;
  for (const Pickled* item : list.items) counts.push_back(count_in(*item));
  return counts;
}

DType torch_dtype(const std::string& name) {
  const std::optional<DType> dtype = dtype_named(replace_all(name, "torch.", ""));
  if (!dtype)
    fail("it has type {}; only bools, integers and floats of 16 to 64 bits can be read", excerpt(name));
  return *dtype;
}

// `function` and `arguments` are a call that would rebuild a tensor.
void describe_tensor(const std::string& function, const Pickled& arguments, TorchTensor& tensor,
                     std::size_t depth = 0) {
  const std::vector<const Pickled*>& items = arguments.items;
  if (depth > kDeepestNesting || items.empty()) fail("its description is damaged");
  if (function.starts_with("torch._utils._rebuild_parameter") && items[0]->kind == PickledKind::call)
    return describe_tensor(items[0]->items[0]->text, *items[0]->items[1], tensor, depth + 1);
  if (function.starts_with("torch._tensor._rebuild_from_type") && items.size() > 2)
    return describe_tensor(items[0]->text, *items[2], tensor, depth + 1);
  if (!function.starts_with("torch._utils._rebuild_tensor"))
    fail("only dense tensors can be read, and this one is made by {}", excerpt(function));

  const bool has_own_type = function.ends_with("_v3");
  const std::size_t flags = has_own_type ? 7 : 6;
  const std::optional<TorchStorage> storage = TorchStorage::of(*items[0]);
  if (!storage || items.size() < (has_own_type ? 7 : 4)) fail("its description is damaged");
  tensor.storage = storage->key;
  tensor.dtype = has_own_type ? torch_dtype(items[6]->text) : storage->dtype();
  tensor.offset = count_in(*items[1]);
  tensor.dims = counts_in(*items[2]);
  tensor.strides = counts_in(*items[3]);
  if (tensor.dims.size() != tensor.strides.size()) fail("its description is damaged");
  if (items.size() > flags && !items[flags]->entries.empty())
    fail("it was saved with a negation still to do; save its resolve_neg()");
}

class TorchWalk {
 public:
  std::vector<TorchTensor> found;

  void visit(const Pickled& value, const std::string& name) {
    // Shared values can make a small pickle unfold into a huge tree.
    if (++visits_ > 4 * Pickle::kMostValues) fail("its dicts and lists unfold into too many values");
    if (std::ranges::find(path_, &value) != path_.end()) return;
    const std::string& function = value.kind == PickledKind::call ? value.items[0]->text : value.text;
    if (value.kind == PickledKind::call &&
        (function.starts_with("torch._utils._rebuild_") || function.starts_with("torch._tensor._rebuild_")))
      return add(function, *value.items[1], name);
    if (path_.size() == kDeepestNesting)
      fail("its dicts and lists are nested more than {} deep", kDeepestNesting);
    path_.push_back(&value);
    for (std::size_t i = 0; value.kind == PickledKind::list && i < value.items.size(); ++i)
      visit_part(*value.items[i], name, {PickledKind::integer, static_cast<Index>(i)}, i);
    for (std::size_t i = 0; i < value.entries.size(); ++i)
      visit_part(*value.entries[i].second, name, *value.entries[i].first, i);
    if (function.starts_with("torch.return_types.") && value.kind == PickledKind::call &&
        !value.items[1]->items.empty())
      visit(*value.items[1]->items[0], name);
    // Python 2 gave an OrderedDict its entries as an argument.
    if (value.kind == PickledKind::call && function == "collections.OrderedDict" &&
        !value.items[1]->items.empty()) {
      for (const Pickled* pair : value.items[1]->items[0]->items) {
        if (pair->items.size() == 2) visit_part(*pair->items[1], name, *pair->items[0], 0);
        ++visits_;
      }
    }
    path_.pop_back();
  }

 private:
  void visit_part(const Pickled& part, const std::string& parent, const Pickled& key, std::size_t position) {
    ++visits_;
    if (part.items.empty() && part.entries.empty()) return;
    if (parent.size() + key.text.size() > kLongestTorchName)
      fail("a name in it is longer than {} bytes", kLongestTorchName);
    std::string own = key.kind == PickledKind::integer ? std::to_string(key.integer) : key.text;
    if (key.kind != PickledKind::integer && key.kind != PickledKind::text)
      own = fmt::format("item{}", position);
    visit(part, parent.empty() ? own : parent + "." + own);
  }

  void add(const std::string& function, const Pickled& arguments, const std::string& name) {
    if (found.size() == kMostTorchTensors)
      fail("it holds more than {} tensors, which is the most", kMostTorchTensors);
    TorchTensor& tensor = found.emplace_back(TorchTensor{name});
    try {
      describe_tensor(function, arguments, tensor);
    } catch (const Error& error) {
      tensor.problem = error.what();
    }
  }

  std::vector<const Pickled*> path_;
  Index visits_ = 0;
};

}  // namespace

std::optional<TorchStorage> TorchStorage::of(const Pickled& reference) {
  constexpr std::size_t kLongestWord = 256;
  if (reference.kind != PickledKind::reference) return std::nullopt;
  const std::vector<const Pickled*>& id = reference.items[0]->items;
  // A sixth item that is not None makes it a view of another storage, as PyTorch wrote before 0.4.
  if (id.size() < 5 || id[0]->text != "storage" || (id.size() > 5 && !id[5]->items.empty()))
    return std::nullopt;
  return TorchStorage{id[2]->text.substr(0, kLongestWord), id[1]->text.substr(0, kLongestWord),
                      count_in(*id[4])};
}

DType TorchStorage::dtype() const {
  static const std::map<std::string, DType> kTypes = {
      {"BoolStorage", DType::boolean},  {"CharStorage", DType::int8},
      {"ByteStorage", DType::uint8},    {"ShortStorage", DType::int16},
      {"IntStorage", DType::int32},     {"LongStorage", DType::int64},
      {"HalfStorage", DType::float16},  {"BFloat16Storage", DType::bfloat16},
      {"FloatStorage", DType::float32}, {"DoubleStorage", DType::float64},
      {"UntypedStorage", DType::uint8}};
  const auto found = kTypes.find(type.substr(type.rfind('.') + 1));
  return found == kTypes.end() ? torch_dtype(lower_case(replace_all(type, "Storage", ""))) : found->second;
}

Index TorchStorage::bytes() const {
  static const std::map<std::string, int> kUnreadable = {
      {"ComplexFloatStorage", 8}, {"ComplexDoubleStorage", 16}, {"QInt32Storage", 4},  {"QInt8Storage", 1},
      {"QUInt8Storage", 1},       {"QUInt4x2Storage", 1},       {"QUInt2x4Storage", 1}};
  const auto found = kUnreadable.find(type.substr(type.rfind('.') + 1));
  return multiply_dims(count, found == kUnreadable.end() ? size_of(dtype()) : found->second, "a storage");
}

std::vector<TorchTensor> torch_tensors(const Pickled& root) {
  TorchWalk walk;
  walk.visit(root, "");
  if (walk.found.empty())
    fail(
        "it holds no tensor outside Python objects, which are never loaded; for a model, save its "
        "state_dict()");
  return std::move(walk.found);
}

}  // namespace fovea
