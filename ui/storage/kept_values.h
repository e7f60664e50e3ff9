#pragma once

#include "core/tensor/tensor.h"
#include "ui/storage/field.h"

// Tensors that a workspace holds itself: as nested lists where those are short and exact, and otherwise as
// base64.
namespace fovea::ui {

using WrittenJson = nlohmann::ordered_json;

WrittenJson kept_values_json(const Tensor& tensor);
Tensor read_kept_values(const Field& field);
/// The labels and scores of boxes, for a tensor of this shape; null if the field is not there.
std::shared_ptr<const BoxNotes> read_box_notes(const Field& field, const Dims& dims);

DType read_dtype(const Field& field);
std::string dims_text(const Dims& dims);

}  // namespace fovea::ui
