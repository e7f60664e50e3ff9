#include "core/io/pickled_array.h"

#include "core/base/error.h"
#include "core/io/npy.h"
#include "core/io/pickle_text.h"
#include "core/tensor/rearrange.h"

namespace fovea {
namespace {

constexpr std::string_view kJaxMaker = "jax._src.array._reconstruct_array";

// "_reconstruct" for NumPy's own function of that name, whichever module a version keeps it in.
std::string_view numpy_function(const Pickled& value) {
  const std::string_view maker = value.kind == Pickled::Kind::call ? value.maker() : "";
  const bool is_numpy = maker.starts_with("numpy.core.") || maker.starts_with("numpy._core.");
  return is_numpy ? maker.substr(maker.rfind('.') + 1) : "";
}

const Pickled& item_of(const Pickled* list, std::size_t position) {
  if (!list || position >= list->items.size()) fail("its description is damaged");
  return *list->items[position];
}

struct ArrayInPickle {
  StoredArray stored;
  const Pickled* bytes = nullptr;
  Dims order;  ///< If not empty, the stored axis that each of the array's is.

  Spec spec() const {
    Dims dims = stored.dims;
    for (std::size_t axis = 0; axis < order.size(); ++axis) dims[axis] = stored.dims[order[axis]];
    return {stored.dtype, Shape(dims)};
  }
};

StoredArray stored_as(const Pickled& dtype, Dims dims, bool column_major) {
  if (dtype.maker() != "numpy.dtype") fail("its element type is not one of NumPy's");
  const Pickled& code = item_of(dtype.items.back(), 0);
  const bool is_added_type = code.kind == Pickled::Kind::name;
  if (is_added_type && !code.text.ends_with(".bfloat16"))
    fail("it has type {}; only bools, integers and floats of 16 to 64 bits can be read", excerpt(code.text));
  // A record of two bytes has the code that bfloat16 has in a .npy file.
  return {is_added_type ? DType::bfloat16 : numpy_dtype(code.text == "V2" ? "V" : code.text), std::move(dims),
          item_of(dtype.state, 1).text == ">", column_major};
}

ArrayInPickle from_state(const Pickled* state) {
  return {stored_as(item_of(state, 2), item_of(state, 1).counts(), item_of(state, 3).count() != 0),
          &item_of(state, 4)};
}

ArrayInPickle from_buffer(const Pickled* arguments) {
  const std::string& order = item_of(arguments, 3).text;
  ArrayInPickle array{stored_as(item_of(arguments, 1), item_of(arguments, 2).counts(), order == "F"),
                      &item_of(arguments, 0)};
  if (order != "K" || arguments->items.size() < 5) return array;
  array.order = item_of(arguments, 4).counts();
  Dims axes(array.stored.dims.size());
  std::iota(axes.begin(), axes.end(), 0);
  if (!std::ranges::is_permutation(array.order, axes)) fail("its description is damaged");
  return array;
}

ArrayInPickle describe_array(const Pickled& call) {
  const Pickled* arguments = call.items[1];
  if (call.maker() == kJaxMaker) return from_state(&item_of(arguments, 2));
  if (numpy_function(call) == "_reconstruct") return from_state(call.state);
  if (numpy_function(call) == "_frombuffer") return from_buffer(arguments);
  return {stored_as(item_of(arguments, 0), {}, false), &item_of(arguments, 1)};
}

}  // namespace

PickledBytes::PickledBytes(const Pickled& value) {
  // Python 2's text is bytes.
  if (value.kind == Pickled::Kind::bytes || value.kind == Pickled::Kind::text) {
    view_ = value.text;
  } else if (value.maker() == "_codecs.encode") {
    decoded_ = std::make_shared<std::string>(bytes_of_characters(item_of(value.items.back(), 0).text));
    view_ = *decoded_;
  } else if (!value.maker().ends_with(".bytes") || !value.items.back()->items.empty()) {
    fail("its description is damaged");
  }
}

bool is_pickled_array(const Pickled& value) {
  const std::string_view function = numpy_function(value);
  return function == "_reconstruct" || function == "_frombuffer" || function == "scalar" ||
         (value.kind == Pickled::Kind::call && value.maker() == kJaxMaker);
}

Spec pickled_array_spec(const Pickled& call) { return describe_array(call).spec(); }

Tensor read_pickled_array(const Pickled& call, const Context& context) {
  const ArrayInPickle array = describe_array(call);
  const PickledBytes bytes(*array.bytes);
  if (array.stored.bytes() != static_cast<double>(bytes.view().size()))
    fail("it is damaged: it has {} bytes for {}", bytes.view().size(), spec_text(array.spec()));
  MemorySource source(bytes.view());
  const Tensor stored = read_stored_array(source, array.stored, context);
  return array.order.empty() ? stored : transposed(stored, array.order, context);
}

}  // namespace fovea
