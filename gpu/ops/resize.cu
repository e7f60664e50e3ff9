#include "core/ops/resize/resize_plan.h"
#include "gpu/kernels/device_taps.h"
#include "gpu/kernels/launch.h"

// One thread an output element. The host works out the taps, which are few.
namespace fovea::gpu {
namespace {

struct DeviceSums {
  PlaneStack in;
  PlaneStack out;
  DeviceTaps across;
  DeviceTaps down;
  FixedPass across_pass;
  FixedPass down_pass;
  Divisor depth{out.depth};
  Divisor pixels{out.prefix + out.height * out.width};
  Divisor width{out.width};

  FOVEA_DEVICE PlaneStack::Cell cell(Index flat) const {
    const Division pixel = depth.divide(flat);
    const Division plane = pixels.divide(pixel.quotient);
    if (plane.remainder < out.prefix) return {plane.quotient, -1, plane.remainder, pixel.remainder};
    const Division row = width.divide(plane.remainder - out.prefix);
    return {plane.quotient, row.quotient, row.remainder, pixel.remainder};
  }

  FOVEA_DEVICE Index source(const PlaneStack::Cell& at, Index y, Index x) const {
    return in.flat({at.plane, y, x, at.channel});
  }
};

template <class Unit>
void copy_nearest(const DeviceSums& sums, const Unit* in, Unit* out, Index size) {
  launch_each(size, [=] FOVEA_LAMBDA(Index flat) {
    const PlaneStack::Cell at = sums.cell(flat);
    store(out + flat,
          load(in + (at.y < 0 ? sums.in.flat(at)
                              : sums.source(at, sums.down(at.y).source, sums.across(at.x).source))));
  });
}

void sum_in_fixed_point(const DeviceSums& sums, const std::uint8_t* in, std::uint8_t* out, Index size) {
  launch_each(size, [=] FOVEA_LAMBDA(Index flat) {
    const PlaneStack::Cell at = sums.cell(flat);
    if (at.y < 0) return store(out + flat, load(in + sums.in.flat(at)));
    const Range columns = sums.across.of(at.x);
    const auto row_at = [&](Index y) {
      const auto value_at = [&](Index x) { return std::int32_t{load(in + sums.source(at, y, x))}; };
      return fixed_result(sums.across_pass, fixed_total(sums.across_pass, columns, sums.across, value_at));
    };
    store(out + flat,
          static_cast<std::uint8_t>(fixed_result(
              sums.down_pass, fixed_total(sums.down_pass, sums.down.of(at.y), sums.down, row_at))));
  });
}

template <class Real>
void sum_in_reals(const DeviceSums& sums, const DeviceTensor& input, const DeviceTensor& output) {
  const Elements in(input);
  const Floats out(output);
  auto* bytes = output.dtype == DType::uint8 ? output.data<std::uint8_t>() : nullptr;
  launch_each(output.size, [=] FOVEA_LAMBDA(Index flat) {
    const PlaneStack::Cell at = sums.cell(flat);
    const auto row_at = [&](Index y) {
      return weighted_sum<Real>(sums.across.of(at.x), sums.across,
                                [&](Index x) { return in.at<Real>(sums.source(at, y, x)); });
    };
    const Real sum =
        at.y < 0 ? in.at<Real>(sums.in.flat(at)) : weighted_sum<Real>(sums.down.of(at.y), sums.down, row_at);
    bytes ? store(bytes + flat, round_to_integer<std::uint8_t>(sum)) : out.put(flat, sum);
  });
}

}  // namespace

void launch_resize(const Launch& call) {
  const Separable plan = plan_resize(call.signature, call.context).sums;
  const UploadedTaps across(plan.across);
  const UploadedTaps down(plan.down);
  const DeviceSums sums{plan.in, plan.out, across.view(), down.view(), plan.across_pass, plan.down_pass};
  const DeviceTensor& in = call.inputs.back();
  if (plan.arithmetic == TapArithmetic::copy) {
    visit_width(size_of(in.dtype), [&]<class Unit>(Unit) {
      copy_nearest(sums, in.data<Unit>(), call.out.data<Unit>(), call.out.size);
    });
  } else if (plan.arithmetic == TapArithmetic::fixed) {
    sum_in_fixed_point(sums, in.data<std::uint8_t>(), call.out.data<std::uint8_t>(), call.out.size);
  } else {
    (plan.suits_float32(call.out.dtype) ? sum_in_reals<float> : sum_in_reals<double>)(sums, in, call.out);
  }
}

Launchers resize_launchers() { return {{"resize", launch_resize}, {"resize_grad", launch_resize}}; }

}  // namespace fovea::gpu
