#include "core/op/sweep.h"

#include <cmath>

#include "core/base/error.h"

namespace fovea {

bool can_sweep(const Param& param) {
  return param.kind != ParamKind::flag && param.kind != ParamKind::choice && param.kind != ParamKind::text &&
         param.kind != ParamKind::reals;
}

std::string sweep_value(const Param& param, const std::string& from, const std::string& to, Index frames,
                        Index frame) {
  if (!can_sweep(param)) refuse(param.name, "is not a number, so it cannot be swept");
  const Index last = std::max<Index>(1, frames - 1);
  if (param.kind == ParamKind::real) {
    const double start = param.parse_number(from);
    const double end = param.parse_number(to);
    const double value = std::lerp(start, end, static_cast<double>(frame) / static_cast<double>(last));
    return Param::number_text(frame % last == 0 ? value : rounded_to_digits(value, 12));
  }
  Dims values = param.parse_integers(from, Unknowns::refused);
  const Dims end = param.parse_integers(to, Unknowns::refused);
  if (values.size() != end.size())
    refuse(param.name, "a sweep from {} to {} needs equally many numbers at both ends", from, to);
  for (std::size_t k = 0; k < values.size(); ++k) {
    __extension__ using Wide = __int128;
    const Wide way = (Wide{end[k]} - values[k]) * frame;
    values[k] = static_cast<Index>(values[k] + (2 * way + (way < 0 ? -last : last)) / (2 * last));
  }
  return param.integers_text(values);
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
