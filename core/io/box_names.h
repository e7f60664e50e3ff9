#pragma once

#include <map>

#include "core/base/text.h"

// What tables and JSON call the parts of a box. Case, punctuation and a prefix such as `bbox_` do not count.
namespace fovea {

/// Which of the names are a box's four numbers, by the names of `BoxNotes::columns`; empty if none are.
std::map<std::string, std::size_t> box_number_names(const Lines& names);
bool is_label_name(std::string_view name);
bool is_score_name(std::string_view name);

}  // namespace fovea
