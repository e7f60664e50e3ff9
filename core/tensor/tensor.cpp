#include "core/tensor/tensor.h"

#include <atomic>

#include "core/base/error.h"
#include "core/base/memory.h"
#include "core/base/text.h"

namespace fovea {
namespace {

std::uint64_t new_tensor_id() {
  static std::atomic<std::uint64_t> last = 0;
  return ++last;
}

// Counts an empty axis as 1, since the strides of an empty tensor must not overflow either.
void require_addressable(const Dims& dims, std::string_view culprit) {
  if (dims.size() > kMaxRank) refuse(culprit, "gives rank {}; the most is {}", dims.size(), kMaxRank);
  Index count = 1;
  for (const Index dim : dims) {
    if (dim < 0) refuse(culprit, "gives shape {}; dimensions must be 0 or more", Shape(dims).text());
    count = multiply_dims(count, std::max<Index>(dim, 1), culprit);
  }
}

}  // namespace

std::string spec_text(const Spec& spec) {
  Lines words;
  for (const Index dim : spec.shape.dims()) words.push_back(dim_text(dim));
  if (words.size() == 1) words[0] = "[" + words[0] + "]";
  const std::string no_axes = spec.shape.has_rank() ? "scalar" : "*";
  return name_of(spec.dtype) + " " + (words.empty() ? no_axes : join(words, "×"));
}

void require_allocatable(const Spec& spec, std::string_view culprit) {
  double bytes = size_of(spec.dtype);
  for (const Index dim : spec.shape.dims()) bytes *= static_cast<double>(dim);
  if (bytes > static_cast<double>(memory_limit())) require_memory(bytes, culprit, spec_text(spec));
  require_addressable(spec.shape.dims(), culprit);
}

void require_value_count(const Dims& dims, Index count) {
  if (element_count(dims) == count) return;
  refuse("values", "{} were given; shape {} needs {}", count, Shape(dims).text(), element_count(dims));
}

Tensor::Tensor(Spec spec, std::shared_ptr<const std::byte> data)
    : spec_(std::move(spec)), data_(std::move(data)), size_(element_count(dims())), id_(new_tensor_id()) {}

Scalar Tensor::at(const Dims& index) const {
  if (!is_inside(dims(), index))
    refuse("index", "{} is outside shape {}", index_text(index), spec_.shape.text());
  return flat_at(flat_index(dims(), index));
}

Tensor Tensor::view(const Dims& dims, Index first) const {
  require_addressable(dims, "dims");
  if (first < 0 || element_count(dims) > size_ - first) {
    refuse("dims", "{} from position {} passes the end of {} values", Shape(dims).text(), first, size_);
  }
  return {Spec{dtype(), Shape(dims)}, std::shared_ptr<const std::byte>(data_, bytes(first))};
}

TensorBuilder::TensorBuilder(const Spec& spec, std::string_view culprit) : spec_(spec) {
  require_allocatable(spec, culprit);
  try {
    data_ = allocate(size() * size_of(dtype()));
  } catch (const std::bad_alloc&) {
    refuse(culprit, "the system has no memory left for {}", spec_text(spec));
  }
}

}  // namespace fovea
