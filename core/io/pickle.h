#pragma once

#include <deque>

#include "core/io/streams.h"

namespace fovea {

/// A value in a pickle. A call is only written down, never made.
struct Pickled {
  enum class Kind { other, integer, text, name, list, dict, call, reference };

  Kind kind = Kind::other;
  Index integer = 0;
  std::string text;  ///< For a name, "module.attribute".
  /// A list's or tuple's items; a call's function and arguments; the one value that identifies a reference.
  std::vector<const Pickled*> items;
  /// A dict's entries, or those that were set on the result of a call.
  std::vector<std::pair<const Pickled*, const Pickled*>> entries;
};

/// Reads one pickle, of protocol 2 to 5, as data. Its values may be shared, and may hold themselves.
class Pickle {
 public:
  static constexpr Index kMostBytes = Index{64} << 20;
  static constexpr Index kMostValues = Index{1} << 22;

  explicit Pickle(ByteSource& source);
  Pickle(const Pickle&) = delete;
  Pickle& operator=(const Pickle&) = delete;

  const Pickled& root() const { return *root_; }
  const std::deque<Pickled>& values() const { return values_; }

 private:
  std::deque<Pickled> values_;
  const Pickled* root_;
};

}  // namespace fovea
