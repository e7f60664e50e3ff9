#include "core/op/sweep.h"

#include <cmath>

#include "core/base/error.h"

namespace fovea {

bool can_sweep(const Param& param) {
  return param.kind != ParamKind::flag && param.kind != ParamKind::choice;
}

Lines sweep_values(const Param& param, const std::string& from, const std::string& to, Index frames) {
  if (!can_sweep(param)) refuse(param.name, "is not a number, so it cannot be swept");
  const Index last = std::max<Index>(1, frames - 1);
  Lines texts;
  if (param.kind == ParamKind::real) {
    const double start = param.parse_number(from);
    const double end = param.parse_number(to);
    for (Index i = 0; i < frames; ++i) {
      const double value = std::lerp(start, end, static_cast<double>(i) / static_cast<double>(last));
      texts.push_back(Param::number_text(i % last == 0 ? value : rounded_to_digits(value, 12)));
    }
    return texts;
  }
  const Dims start = param.parse_integers(from, Unknowns::refused);
  const Dims end = param.parse_integers(to, Unknowns::refused);
  if (start.size() != end.size())
    refuse(param.name, "a sweep from {} to {} needs equally many numbers at both ends", from, to);
  for (Index i = 0; i < frames; ++i) {
    Dims values = start;
    for (std::size_t k = 0; k < values.size(); ++k) {
      __extension__ using Wide = __int128;
      const Wide way = (Wide{end[k]} - start[k]) * i;
      values[k] = static_cast<Index>(start[k] + (2 * way + (way < 0 ? -last : last)) / (2 * last));
    }
    texts.push_back(param.integers_text(values));
  }
  return texts;
}

std::string likely_sweep_end(const Param& param, const std::string& from, Index frames) {
  if (param.kind == ParamKind::real)
    return Param::number_text(param.parse_number(from) == 0 ? 1 : 2 * param.parse_number(from));
  Dims values = param.parse_integers(from, Unknowns::refused);
  for (std::size_t k = 0; k < values.size(); ++k) {
    const bool moves =
        param.kind == ParamKind::size || (k + 1 == values.size() && param.kind != ParamKind::free_dims);
    const Index rise = param.kind == ParamKind::size ? values[k] : frames - 1;
    if (moves) values[k] = values[k] > param.max - rise ? param.max : values[k] + rise;
  }
  return param.integers_text(values);
}

}  // namespace fovea
