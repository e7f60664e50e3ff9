#pragma once

#include "core/base/context.h"
#include "core/base/text.h"

// Lists of labels, as captions take them.
namespace fovea {

/// The cells of one line with commas. A label that holds a comma stands in quotes.
Lines split_labels(std::string_view text);
std::string joined_labels(const Lines& labels);

/// The column named as labels are, or else the only row or column. `path` is for refusals.
Lines parse_label_table(std::string_view text, const std::string& path);
/// Of a table, or a tensor's values.
Lines read_labels(const std::string& reference, const Context& context = {});

}  // namespace fovea
