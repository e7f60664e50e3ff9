#include "core/io/torch_index.h"

#include <map>

#include "core/base/error.h"

namespace fovea {
namespace {

using PickledKind = Pickled::Kind;

DType torch_dtype(const std::string& name) {
  const std::optional<DType> dtype = dtype_named(replace_all(name, "torch.", ""));
  if (!dtype)
    fail("it has type {}; only bools, integers and floats of 16 to 64 bits can be read", excerpt(name));
  return *dtype;
}

// `function` and `arguments` are a call that would rebuild a tensor, perhaps around another such call.
TorchTensor describe_call(std::string_view function, const Pickled& arguments, int wrappers) {
  constexpr int kMostWrappers = 8;
  const std::vector<const Pickled*>& items = arguments.items;
  if (wrappers > kMostWrappers || items.empty()) fail("its description is damaged");
  if (function.starts_with("torch._utils._rebuild_parameter") && items[0]->kind == PickledKind::call)
    return describe_call(items[0]->maker(), *items[0]->items[1], wrappers + 1);
  if (function.starts_with("torch._tensor._rebuild_from_type") && items.size() > 2)
    return describe_call(items[0]->text, *items[2], wrappers + 1);
  if (!function.starts_with("torch._utils._rebuild_tensor"))
    fail("only dense tensors can be read, and this one is made by {}", excerpt(function));
  const bool has_own_type = function.ends_with("_v3");
  const std::size_t flags = has_own_type ? 7 : 6;
  if (items.size() < (has_own_type ? 7 : 4)) fail("its description is damaged");
  TorchTensor tensor{items[0],
                     has_own_type ? std::optional(torch_dtype(items[6]->text.substr(0, 256))) : std::nullopt,
                     items[1]->count(), items[2]->counts(), items[3]->counts()};
  if (tensor.dims.size() != tensor.strides.size()) fail("its description is damaged");
  if (items.size() > flags && !items[flags]->entries.empty())
    fail("it was saved with a negation still to do; save its resolve_neg()");
  return tensor;
}

}  // namespace

bool is_torch_tensor(const Pickled& value) {
  return value.kind == PickledKind::call && (value.maker().starts_with("torch._utils._rebuild_") ||
                                             value.maker().starts_with("torch._tensor._rebuild_"));
}

TorchTensor describe_torch_tensor(const Pickled& call) {
  return describe_call(call.maker(), *call.items[1], 0);
}

std::optional<TorchStorage> TorchStorage::of(const Pickled& reference) {
  constexpr std::size_t kLongestWord = 256;
  if (reference.kind != PickledKind::reference) return std::nullopt;
  const std::vector<const Pickled*>& id = reference.items[0]->items;
  // A sixth item that is not None makes it a view of another storage, as PyTorch wrote before 0.4.
  if (id.size() < 5 || id[0]->text != "storage" || (id.size() > 5 && !id[5]->items.empty()))
    return std::nullopt;
  return TorchStorage{id[2]->text.substr(0, kLongestWord), id[1]->text.substr(0, kLongestWord),
                      id[4]->count()};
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

}  // namespace fovea
