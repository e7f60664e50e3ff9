#include "core/io/literal.h"

#include <cmath>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/io/large_integers.h"
#include "core/tensor/values.h"

namespace fovea {
namespace {

class LiteralParser {
 public:
  LiteralParser(std::string_view text, bool printed) : rest_(trim(text)), printed_(printed) {}

  Tensor parse(const Context& context = {}) {
    element(0);
    if (!rest_.empty()) fail("the literal goes on after its end, with {}", excerpt(rest_));
    if (!printed_) return cast(Tensor::from(dims_, values_), DType::float32);
    ReadLog log(context);
    const Tensor values = with_exact_integers(Tensor::from(dims_, values_), rounded_, log);
    return with_report(values, log.report);
  }

 private:
  bool take(char c) {
    if (!rest_.starts_with(c)) return false;
    rest_ = trim(rest_.substr(1));
    return true;
  }

  void element(std::size_t depth) {
    const char closing = printed_ && rest_.starts_with('(') ? ')' : ']';
    if (!take(closing == ')' ? '(' : '[')) return number(depth);
    if (depth == kMaxRank) fail("the literal has more than {} axes", kMaxRank);
    if (depth == dims_.size()) {
      if (!values_.empty()) fail("the literal mixes numbers and lists");
      dims_.push_back(kUnknown);
    }
    Index count = 0;
    for (; !take(closing); ++count) {
      if (rest_.empty()) fail("the literal lacks a closing {}", closing);
      element(depth + 1);
      if (!take(',') && !printed_ && !rest_.empty() && !rest_.starts_with(']'))
        fail("the literal lacks a comma before {}", excerpt(rest_));
    }
    if (!merge_dims(dims_[depth], count))
      fail("the literal has lists of {} and of {} entries side by side", dims_[depth], count);
    dims_[depth] = count;
  }

  void number(std::size_t depth) {
    if (depth != dims_.size()) fail("the literal mixes numbers and lists");
    std::string_view word = rest_.substr(0, rest_.find_first_of(",[]) \t\r\n"));
    // NumPy 2 prints a scalar as np.float64(0.5).
    const std::size_t inside = printed_ ? word.find('(') + 1 : 0;
    std::optional<double> value = parse_real(word.substr(inside));
    if (auto digits = value && word.find('.', inside) == std::string_view::npos
                          ? digits_if_rounded(*value, word.substr(inside))
                          : std::nullopt)
      rounded_.push_back({std::ssize(values_), 0, std::move(*digits)});
    if (printed_ && (word == "True" || word == "False")) value = word == "True" ? 1 : 0;
    if (inside > 0) word = rest_.substr(0, word.size() + 1);
    if (word == "...") fail("the list was printed with values left out");
    if (!value) fail("{} in the literal is not a number", excerpt(word));
    values_.push_back(*value);
    if (!printed_ && std::isfinite(*value) && std::isinf(static_cast<float>(*value)))
      fail("{} is too large for a literal, which is float32", word);
    rest_ = trim(rest_.substr(word.size()));
  }

  std::string_view rest_;
  bool printed_;
  Dims dims_;
  std::vector<double> values_;
  std::vector<RoundedInteger> rounded_;
};

std::string nested_text(const Tensor& tensor, int axis, Index& next, std::string_view comma) {
  if (axis == tensor.rank()) return tensor.flat_at(next++).text();
  Lines entries(tensor.dims()[axis]);
  for (std::string& entry : entries) entry = nested_text(tensor, axis + 1, next, comma);
  return "[" + join(entries, comma) + "]";
}

}  // namespace

bool looks_like_literal(std::string_view text) { return trim(text).starts_with('[') || parse_real(text); }

Tensor parse_literal(std::string_view text) { return LiteralParser(text, false).parse(); }

Tensor parse_printed_lists(std::string_view text, const Context& context) {
  return LiteralParser(text, true).parse(context);
}

std::string literal_text(const Tensor& tensor, std::string_view comma) {
  Index next = 0;
  return nested_text(tensor, 0, next, comma);
}

}  // namespace fovea
