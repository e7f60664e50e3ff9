#pragma once

#include <optional>
#include <string>

#include "core/base/context.h"
#include "core/tensor/tensor.h"

namespace fovea {

enum class PatternKind { ramp, checkerboard, impulse, ones, random, zone_plate, ring };

inline constexpr std::array kAllPatternKinds = {
    PatternKind::ramp,   PatternKind::checkerboard, PatternKind::impulse, PatternKind::ones,
    PatternKind::random, PatternKind::zone_plate,   PatternKind::ring};

/// A built-in tensor that is made when needed.
struct Pattern {
  PatternKind kind = PatternKind::ramp;
  Dims dims;

  bool operator==(const Pattern&) const = default;
};

std::string name_of(PatternKind kind);

/// float32, or float64 for a ramp too long for float32 to count.
Spec spec_of(const Pattern& pattern);

/// The one element of an impulse that is 1: the middle of every axis.
Dims impulse_index(const Dims& dims);

/// `random` is `stateless_random_normal` with seed 0,0. A zone plate and a ring lie on the axes that look
/// like rows and columns.
Tensor make_pattern(const Pattern& pattern, const Context& context = {});

/// `@ramp:3,4`, as the command line writes it. Parsing gives nothing for text that names no pattern.
std::string pattern_text(const Pattern& pattern);
std::optional<Pattern> parse_pattern(std::string_view text);

}  // namespace fovea
