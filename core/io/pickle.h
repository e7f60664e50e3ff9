#pragma once

#include <deque>

#include "core/io/streams.h"

namespace fovea {

/// A value in a pickle. A call is only written down, never made.
struct Pickled {
  /// `plain` is None, a float or an integer too long for `integer`. An `object` is made without a call.
  enum class Kind { plain, integer, text, bytes, name, list, dict, call, object, reference };

  Kind kind = Kind::plain;
  Index integer = 0;
  std::string text;  ///< For a name, "module.attribute".
  /// A list's or tuple's items; a call's function and arguments; an object's class; the one value that
  /// identifies a reference.
  std::vector<const Pickled*> items;
  /// A dict's entries, or those that were set on the result of a call.
  std::vector<std::pair<const Pickled*, const Pickled*>> entries;
  const Pickled* state = nullptr;  ///< What an object, or the result of a call, was given afterwards.

  /// The name of a call's function or an object's class; empty for anything else.
  std::string_view maker() const {
    const bool is_made = (kind == Kind::call || kind == Kind::object) && !items.empty();
    return is_made && items[0]->kind == Kind::name ? std::string_view(items[0]->text) : std::string_view();
  }
  /// Both refuse a value of another kind.
  Index count() const;
  Dims counts() const;
};

/// Reads one pickle, of any protocol, as data. Its values may be shared, and may hold themselves.
class Pickle {
 public:
  /// Long texts and byte strings, which hold the values of arrays, count against the memory limit instead.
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
