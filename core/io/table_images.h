#pragma once

#include <unordered_map>

#include "core/io/table_head.h"

// Which rows of a table of locations belong to which image.
namespace fovea {

/// The texts of one column, numbered in the order that they first occur.
class Labels {
 public:
  double number_of(std::string_view text) {
    const auto [place, is_new] = numbers_.emplace(text, texts_.size());
    if (is_new) texts_.emplace_back(text);
    return static_cast<double>(place->second);
  }
  const Lines& texts() const { return texts_; }

 private:
  std::unordered_map<std::string_view, std::size_t> numbers_;
  Lines texts_;
};

/// All the columns of a table, with numbers in place of its labels.
struct TableValues {
  const std::vector<double>& values;
  std::size_t width;
  const std::vector<Labels>& labels;

  Index rows() const { return static_cast<Index>(values.size() / width); }
  double at(Index row, std::size_t column) const { return values[row * width + column]; }
};

/// `kept` are the columns that go into the tensor.
TableColumns named_columns(const TableHead& head, const std::vector<std::size_t>& kept,
                           const TableValues& table);

}  // namespace fovea
