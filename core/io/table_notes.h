#pragma once

#include "core/io/reading.h"

namespace fovea {

/// The lines and columns of a table that are not among its values, gathered by what they are.
class TableNotes {
 public:
  /// Numbers count from 1, and rise within a kind.
  void line(Index number, std::string_view kind) { add("line", number, kind); }
  void column(Index number, std::string_view kind) { add("column", number, kind); }

  /// "lines 1, 4–6 (comment)".
  void add_to(ReadLog& log) const;

 private:
  struct Group {
    std::string_view unit;
    std::string_view kind;
    std::vector<Range> runs;
  };

  void add(std::string_view unit, Index number, std::string_view kind);

  std::vector<Group> groups_;
};

}  // namespace fovea
