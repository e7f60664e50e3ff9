#pragma once

#include "core/identify/agreement.h"
#include "core/io/format.h"

namespace fovea {

/// The tensors of a file or of a folder, by name and not yet read.
struct Dump {
  std::vector<Entry> entries;
  Lines references;  ///< What loads each alone.
};

/// A folder gives its files, in the order of their names.
Dump open_dump(const std::string& reference, const Context& context = {});

/// Two tensors of one name.
struct LayerPair {
  std::string name;  ///< In B.
  std::string name_in_a;
  std::array<std::string, 2> references;
  std::array<Spec, 2> specs;
  Agreement agreement;  ///< Without A's values.
  bool is_compared = false;
  bool is_equal = false;
  std::string remark;  ///< Why it could not be compared, or in which order it was.
  double allowed = 0;  ///< The relative error that rounding and the layers before explain.

  bool diverges() const {
    return is_compared && (agreement.not_finite > 0 || !(agreement.relative_error <= allowed));
  }
};

struct DumpComparison {
  std::vector<LayerPair> pairs;  ///< In B's order.
  Lines only_in_a;
  Lines only_in_b;
  DType precision = DType::float64;  ///< The roughest on either side.

  /// Null if there is none.
  const LayerPair* first_divergence() const;
  bool is_equal() const;
  /// One or two sentences.
  std::string conclusion() const;
};

/// Holds one pair at a time.
DumpComparison compare_dumps(const Dump& a, const Dump& b, Tolerance tolerance = {},
                             const Context& context = {});

}  // namespace fovea
