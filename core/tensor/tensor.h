#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "core/element/scalar.h"
#include "core/tensor/box_notes.h"
#include "core/tensor/shape.h"

namespace fovea {

struct ReadReport;

/// What is known of a tensor's last three axes.
enum class ImageAxes : std::uint8_t { unknown, image_file, channels_last, channels_first };

/// File names, shared so that a spec stays cheap to copy.
using FileNames = std::shared_ptr<const std::vector<std::string>>;

/// What the header of a table says of the locations in it.
struct TableColumns {
  Index y = -1;  ///< The positions of the columns so named, if there are both.
  Index x = -1;
  /// How many a column numbers or names; 0 without such a column, and -1 if its rows are irregular.
  Index images = 0;
  bool steps_first = false;        ///< Whether the rows go step by step rather than image by image.
  bool one_each = false;           ///< Whether each image has one row, and no column counts steps.
  FileNames names;                 ///< Of the images, if the column gives them, in the order of the rows.
  bool names_are_numbers = false;  ///< Such as 139 and 285, which are names only among files so named.

  explicit operator bool() const { return y >= 0; }
  bool operator==(const TableColumns&) const = default;
};

/// A tensor without its values.
struct Spec {
  DType dtype = DType::float32;
  Shape shape;
  ImageAxes axes = ImageAxes::unknown;
  TableColumns table;
  FileNames files;                           ///< Those that the images were loaded from, one each.
  std::shared_ptr<const ReadReport> report;  ///< For a tensor straight from a file.
  int white = 0;  ///< The brightest sample of an image file that does not use its type's whole range.
  bool has_alpha = false;  ///< Whether it was calculated, channel for channel, from an image with alpha.
  std::shared_ptr<const BoxNotes> boxes;  ///< If its source says that it holds boxes.

  bool operator==(const Spec&) const = default;
};

/// "uint8 1×300×451×3".
std::string spec_text(const Spec& spec);

/// Refuses, naming `culprit`, a tensor of this known shape that could not be allocated.
void require_allocatable(const Spec& spec, std::string_view culprit);

/// An immutable row-major array. Copies share their values, so they are cheap and safe to pass between
/// threads.
class Tensor {
 public:
  /// No tensor: false in a condition.
  Tensor() = default;

  template <class T>
  static Tensor from(const Dims& dims, const std::vector<T>& values);

  /// Takes values that are already in memory, aligned for their type, without a copy.
  static Tensor wrap(Spec spec, std::shared_ptr<const std::byte> data) {
    return {std::move(spec), std::move(data)};
  }

  explicit operator bool() const { return data_ != nullptr; }

  const Spec& spec() const { return spec_; }
  DType dtype() const { return spec_.dtype; }
  const Dims& dims() const { return spec_.shape.dims(); }
  int rank() const { return spec_.shape.rank(); }
  Index size() const { return size_; }
  Index byte_size() const { return size_ * size_of(dtype()); }

  /// Tensors with the same id have the same spec and values.
  std::uint64_t id() const { return id_; }
  bool operator==(const Tensor& other) const { return id_ == other.id_; }

  /// Expires once no tensor holds these values.
  std::weak_ptr<const void> lifetime() const { return data_; }

  const std::byte* bytes(Index first = 0) const { return data_.get() + first * size_of(dtype()); }
  template <class T>
  const T* data() const {
    return reinterpret_cast<const T*>(data_.get());
  }

  Scalar flat_at(Index flat) const { return {dtype(), bytes(flat)}; }
  /// Refuses an index outside the tensor.
  Scalar at(const Dims& index) const;

  /// The same values under another spec of the same type and size.
  Tensor described_as(Spec spec) const { return {std::move(spec), data_}; }
  /// The values from flat position `first` on, in another shape and without a copy.
  Tensor view(const Dims& dims, Index first = 0) const;

 private:
  friend class TensorBuilder;
  Tensor(Spec spec, std::shared_ptr<const std::byte> data);

  Spec spec_;
  std::shared_ptr<const std::byte> data_;
  Index size_ = 0;
  std::uint64_t id_ = 0;
};

/// A tensor that is still being written. Its values start uninitialised.
class TensorBuilder {
 public:
  /// Refuses, naming `culprit`, what passes the memory limit.
  TensorBuilder(const Spec& spec, std::string_view culprit);

  DType dtype() const { return spec_.dtype; }
  const Dims& dims() const { return spec_.shape.dims(); }
  Index size() const { return element_count(dims()); }

  std::byte* bytes(Index first = 0) { return data_.get() + first * size_of(dtype()); }
  template <class T>
  T* data() {
    return reinterpret_cast<T*>(data_.get());
  }

  /// To read back what has been written.
  Tensor so_far() const { return {spec_, data_}; }
  Tensor finish() { return {spec_, std::move(data_)}; }

 private:
  Spec spec_;
  std::shared_ptr<std::byte> data_;
};

void require_value_count(const Dims& dims, Index count);

template <class T>
Tensor Tensor::from(const Dims& dims, const std::vector<T>& values) {
  TensorBuilder builder({dtype_of<T>(), Shape(dims)}, "dims");
  require_value_count(dims, std::ssize(values));
  std::copy(values.begin(), values.end(), builder.data<T>());
  return builder.finish();
}

}  // namespace fovea
