#include "core/io/large_integers.h"

#include <charconv>
#include <cmath>

namespace fovea {
namespace {

// A null tensor unless the type holds every value.
template <class Integer>
Tensor as_integers(const Tensor& values, const std::vector<RoundedInteger>& rounded) {
  using Limits = std::numeric_limits<Integer>;
  Spec spec = values.spec();
  spec.dtype = dtype_of<Integer>();
  TensorBuilder exact(spec, "the table");
  auto next = rounded.begin();
  for (Index i = 0; i < values.size(); ++i) {
    Integer& out = exact.data<Integer>()[i];
    if (next != rounded.end() && next->position == i) {
      const std::string& digits = next++->digits;
      if (std::from_chars(digits.data(), digits.data() + digits.size(), out).ec != std::errc()) return {};
      continue;
    }
    const double value = values.data<double>()[i];
    if (value != std::trunc(value) || value < static_cast<double>(Limits::min()) ||
        value >= std::ldexp(1.0, Limits::digits))
      return {};
    out = static_cast<Integer>(value);
  }
  return exact.finish();
}

}  // namespace

std::optional<std::string> digits_if_rounded(double value, std::string_view text) {
  if (!std::isfinite(value) || std::abs(value) < 0x1p53 || text.find_first_of("eE") != std::string_view::npos)
    return std::nullopt;
  std::string digits = value < 0 ? "-" : "";
  for (const char c : text.substr(text.find_first_of("123456789"))) {
    if (c >= '0' && c <= '9') digits += c;
  }
  return digits == fmt::format("{:.0f}", value) ? std::nullopt : std::optional(digits);
}

Tensor with_exact_integers(const Tensor& values, const std::vector<RoundedInteger>& rounded, ReadLog& log) {
  if (rounded.empty() || log.follows("large_integers", "round")) return values;
  if (Tensor exact = as_integers<std::int64_t>(values, rounded)) return exact;
  if (Tensor exact = as_integers<std::uint64_t>(values, rounded)) return exact;
  const RoundedInteger& first = rounded[0];
  throw Doubt(fmt::format("{}float64 would round {}, and no integer type holds all the values",
                          first.line > 0 ? fmt::format("line {}: ", first.line) : "", excerpt(first.digits)),
              "large_integers", {"round"});
}

}  // namespace fovea
