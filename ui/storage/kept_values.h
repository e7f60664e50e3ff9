#pragma once

#include "core/tensor/tensor.h"
#include "ui/storage/field.h"

// Tensors that a workspace holds itself: as nested lists where those are short and exact, and otherwise as
// base64.
namespace fovea::ui {

using WrittenJson = nlohmann::ordered_json;

WrittenJson kept_values_json(const Tensor& tensor);
Tensor read_kept_values(const Field& field);

DType read_dtype(const Field& field);
std::string dims_text(const Dims& dims);

}  // namespace fovea::ui
