#include "core/ops/resize/conventions.h"

#include <cmath>

namespace fovea {
namespace {

using RuleKind = SamplingRule::Kind;

struct Placed {
  std::function<double(Index)> position;
  std::string formula;
  bool counts_from_edge = false;
};

template <class Real>
Real ratio(Index above, Index below) {
  return static_cast<Real>(above) / static_cast<Real>(below);
}

template <class Real>
Real middle_of(Index i) {
  return static_cast<Real>(i) + Real{0.5};
}

template <class Real>
Placed placed(const ResizedAxis& axis, ResizeCoordinates coordinates) {
  const std::string type = sizeof(Real) == 4 ? ", in float32" : "";
  const Real step = ratio<Real>(axis.inputs, axis.outputs);
  if (coordinates == ResizeCoordinates::align_corners && axis.outputs > 1) {
    return {[step = ratio<Real>(axis.inputs - 1, axis.outputs - 1)](Index i) {
              return static_cast<Real>(i) * step;
            },
            "{i} × ({n} − 1)/({m} − 1)" + type};
  }
  if (coordinates == ResizeCoordinates::half_pixel ||
      (coordinates == ResizeCoordinates::pytorch_half_pixel && axis.outputs > 1))
    return {[step](Index i) { return middle_of<Real>(i) * step - Real{0.5}; },
            "({i} + 0.5) × {n}/{m} − 0.5" + type};
  return {[step](Index i) { return static_cast<Real>(i) * step; }, "{i} × {n}/{m}" + type};
}

// Measured from the image's edge, so that the floor is the pixel that holds the output's centre.
Placed centres_in_float32(const ResizedAxis& axis) {
  return {[step = ratio<float>(axis.inputs, axis.outputs)](Index i) { return middle_of<float>(i) * step; },
          "({i} + 0.5) × {n}/{m}, in float32", true};
}

SamplingRule nearest_to(const Placed& at, NearestRounding rounding = NearestRounding::floor) {
  return {.kind = RuleKind::nearest,
          .position = at.position,
          .formula = at.formula,
          .rounding = rounding,
          .counts_from_edge = at.counts_from_edge};
}

SamplingRule filtered(const Placed& at, Filter filter, bool drops_outside = false, double stretch = 1) {
  return {.position = at.position,
          .formula = at.formula,
          .filter = filter,
          .stretch = stretch,
          .drops_outside = drops_outside};
}

SamplingRule covered(const std::function<double(Index)>& start, const std::function<double(Index)>& end,
                     const std::string& formula) {
  return {.kind = RuleKind::covered, .position = start, .end = end, .formula = formula};
}

SamplingRule covered_between(const std::function<double(Index)>& edge) {
  return covered(
      edge, [edge](Index i) { return edge(i + 1); }, "from {i} × {n}/{m} to ({i} + 1) × {n}/{m}");
}

Filter filter_of(ResizeMethod method, double cubic_a, double lobes) {
  if (method == ResizeMethod::cubic) return Filter::cubic(cubic_a);
  if (method == ResizeMethod::lanczos) return Filter::lanczos(lobes);
  return method == ResizeMethod::area ? Filter::box() : Filter::triangle();
}

double stretch_of(const ResizedAxis& axis, bool antialias) {
  return antialias ? std::max(1.0, ratio<double>(axis.inputs, axis.outputs)) : 1;
}

SamplingRule pillow_rule(const ResizeOptions& options, const ResizedAxis& axis) {
  const auto step = ratio<double>(axis.inputs, axis.outputs);
  if (options.method == ResizeMethod::nearest) {
    return nearest_to({[step, sum = 0.0](Index i) mutable { return sum = i == 0 ? step * 0.5 : sum + step; },
                       "({i} + 0.5) × {n}/{m}, as a running sum", true});
  }
  SamplingRule rule =
      filtered({[step](Index i) { return middle_of<double>(i) * step; }, "({i} + 0.5) × {n}/{m} − 0.5"},
               filter_of(options.method, -0.5, 3), true, stretch_of(axis, true));
  rule.kind = RuleKind::windowed;
  return rule;
}

SamplingRule opencv_rule(const ResizeOptions& options, const ResizedAxis& axis) {
  const auto scale = ratio<double>(axis.outputs, axis.inputs);
  const auto edge = [step = 1 / scale](Index i) { return static_cast<double>(i) * step; };
  if (options.method == ResizeMethod::nearest) return nearest_to({edge, "{i} × {n}/{m}"});
  if (options.method != ResizeMethod::area) {
    return filtered(
        {[step = 1 / scale](Index i) { return static_cast<float>(middle_of<double>(i) * step - 0.5); },
         "({i} + 0.5) × {n}/{m} − 0.5, rounded to float32"},
        filter_of(options.method, -0.75, 4));
  }
  if (axis.both_shrink) return covered_between(edge);
  const auto blend = [=](Index i) {
    const double first = std::floor(edge(i));
    const auto part = static_cast<float>(static_cast<double>(i + 1) - (first + 1) * scale);
    return first + (part <= 0 ? 0 : part - std::floor(part));
  };
  return filtered({blend, "floor({i} × {n}/{m}), plus the share of the output that lies past that pixel"},
                  Filter::triangle());
}

SamplingRule torch_rule(const ResizeOptions& options, const ResizedAxis& axis) {
  if (options.method == ResizeMethod::nearest)
    return nearest_to(placed<float>(axis, ResizeCoordinates::asymmetric));
  if (options.method == ResizeMethod::nearest_exact) return nearest_to(centres_in_float32(axis));
  if (options.method == ResizeMethod::area) {
    // Apart, so that the product cannot overflow.
    const auto below = [n = axis.inputs, m = axis.outputs](Index i, Index extra) {
      return i * (n / m) + (i * (n % m) + extra) / m;
    };
    return covered([=](Index i) { return static_cast<double>(below(i, 0)); },
                   [=, m = axis.outputs](Index i) { return static_cast<double>(below(i + 1, m - 1)); },
                   "from floor({i} × {n}/{m}) to ceil(({i} + 1) × {n}/{m})");
  }
  if (options.antialias == true) return pillow_rule(options, axis);
  return filtered((axis.is_uint8 ? placed<double> : placed<float>)(axis, options.coordinates.value()),
                  filter_of(options.method, -0.75, 0));
}

SamplingRule tf1_rule(ResizeMethod method, ResizeCoordinates coordinates, const ResizedAxis& axis) {
  const bool is_half_pixel = coordinates == ResizeCoordinates::half_pixel;
  const Placed at = placed<float>(axis, coordinates);
  if (method == ResizeMethod::nearest) {
    return is_half_pixel ? nearest_to(centres_in_float32(axis))
                         : nearest_to(at, coordinates == ResizeCoordinates::align_corners
                                              ? NearestRounding::round_prefer_ceil
                                              : NearestRounding::floor);
  }
  if (method == ResizeMethod::area)
    return covered_between([axis](Index i) {
      return static_cast<double>(i) * static_cast<double>(axis.inputs) / static_cast<double>(axis.outputs);
    });
  if (method == ResizeMethod::linear) return filtered(at, Filter::triangle());
  // Its weights come from a table.
  const auto in_steps = [exact = at.position](Index i) { return std::rint(exact(i) * 1024) / 1024; };
  return filtered({in_steps, at.formula + ", to the nearest 1/1024"},
                  Filter::cubic(is_half_pixel ? -0.5 : -0.75), is_half_pixel);
}

// JAX's, and TensorFlow's ScaleAndTranslate.
SamplingRule scale_and_translate(const ResizeOptions& options, const ResizedAxis& axis) {
  return filtered(placed<float>(axis, ResizeCoordinates::half_pixel), filter_of(options.method, -0.5, 3),
                  true, stretch_of(axis, options.antialias == true));
}

SamplingRule tf2_rule(const ResizeOptions& options, const ResizedAxis& axis) {
  const bool has_filter = options.method == ResizeMethod::linear || options.method == ResizeMethod::cubic;
  if (options.method == ResizeMethod::lanczos || (has_filter && options.antialias == true))
    return scale_and_translate(options, axis);
  return tf1_rule(options.method, ResizeCoordinates::half_pixel, axis);
}

SamplingRule jax_rule(const ResizeOptions& options, const ResizedAxis& axis) {
  if (options.method != ResizeMethod::nearest) return scale_and_translate(options, axis);
  return nearest_to({[axis](Index i) {
                       return middle_of<float>(i) * static_cast<float>(axis.inputs) /
                              static_cast<float>(axis.outputs);
                     },
                     "({i} + 0.5) × {n} ÷ {m}, in float32", true});
}

// ONNX Runtime divides by the scale.
Placed onnx_nearest_position(const ResizedAxis& axis, ResizeCoordinates coordinates) {
  const auto scale = ratio<float>(axis.outputs, axis.inputs);
  if (coordinates == ResizeCoordinates::align_corners && axis.outputs > 1) {
    return {[axis](Index i) {
              return static_cast<float>(i) * static_cast<float>(axis.inputs - 1) /
                     static_cast<float>(axis.outputs - 1);
            },
            "{i} × ({n} − 1) ÷ ({m} − 1), in float32"};
  }
  if (coordinates == ResizeCoordinates::half_pixel ||
      (coordinates == ResizeCoordinates::pytorch_half_pixel && axis.outputs > 1))
    return {[scale](Index i) { return middle_of<float>(i) / scale - 0.5F; },
            "({i} + 0.5) ÷ ({m}/{n}) − 0.5, in float32"};
  return {[scale](Index i) { return static_cast<float>(i) / scale; }, "{i} ÷ ({m}/{n}), in float32"};
}

SamplingRule onnx_rule(const ResizeOptions& options, const ResizedAxis& axis) {
  if (options.method == ResizeMethod::nearest)
    return nearest_to(onnx_nearest_position(axis, options.coordinates.value()), options.rounding.value());
  return filtered(placed<double>(axis, options.coordinates.value()),
                  filter_of(options.method, options.cubic_a.value_or(0), 0), options.exclude_outside == true,
                  stretch_of(axis, options.antialias == true));
}

SamplingRule unsized_rule(const ResizeOptions& options, const ResizedAxis& axis) {
  switch (options.convention) {
    case ResizeConvention::pillow: return pillow_rule(options, axis);
    case ResizeConvention::opencv: return opencv_rule(options, axis);
    case ResizeConvention::torch: return torch_rule(options, axis);
    case ResizeConvention::tf2: return tf2_rule(options, axis);
    case ResizeConvention::tf1:
      return tf1_rule(options.method, options.coordinates.value_or(ResizeCoordinates::asymmetric), axis);
    case ResizeConvention::jax: return jax_rule(options, axis);
    case ResizeConvention::onnx: break;
  }
  return onnx_rule(options, axis);
}

}  // namespace

SamplingRule sampling_rule(const ResizeOptions& options, const ResizedAxis& axis) {
  SamplingRule rule = unsized_rule(options, axis);
  rule.inputs = axis.inputs;
  rule.outputs = axis.outputs;
  return rule;
}

}  // namespace fovea
