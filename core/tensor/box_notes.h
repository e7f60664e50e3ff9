#pragma once

#include <map>

#include "core/base/text.h"

namespace fovea {

/// What the source of a tensor says of the boxes in it.
struct BoxNotes {
  // Each of these has one entry a box, or none.
  Lines labels;
  std::vector<double> scores;  ///< NaN for a box that has none.
  Lines images;                ///< As a table names or numbers them.

  /// Where a table has its numbers, by the names x1, y1, x2, y2, cx, cy, w and h; or by x and y, which may be
  /// a corner or the centre.
  std::map<std::string, Index> columns;
  /// Values of parameters that the source's style suggests, and does not settle.
  Lines hints;
};

}  // namespace fovea
