#include "core/ops/glimpse/windows.h"
#include "gpu/kernels/access.h"
#include "gpu/kernels/convert.h"
#include "gpu/kernels/glimpse_fill.h"
#include "gpu/kernels/host_fill.h"

namespace fovea::gpu {
namespace {

// Each thread writes 16 bytes of the output.
template <class Unit>
struct GlimpseCopy {
  static constexpr int kPack = 16 / sizeof(Unit);

  GlimpseLevel level;
  ImageRows rows;
  DType dtype;
  const Unit* in;
  Unit* out;
  Index size;

  // Where `count` elements of a row lie in the input; -1 unless all of them do.
  FOVEA_DEVICE Index source_of(const ImageRows::Spot& at, Index count) const {
    const ImageGeometry& image = level.geometry.in;
    const Window window = load(level.windows + at.image);
    const Window inside = window.cut_to(image);
    const Index y = window.rows.start + at.y;
    if (!inside.rows.contains(y) || inside.columns.size() == 0) return -1;
    const Index along = window.columns.start * image.x_stride() + at.along;
    if (along < 0 || along + count > inside.columns.stop * image.x_stride()) return -1;
    return image.flat({level.image_of(at.image), y, 0, at.plane}) + along;
  }

  FOVEA_RARE Unit element(Index flat) const {
    const ImageRows::Spot at = rows.spot(flat);
    if (const Index source = source_of(at, 1); source >= 0) return load(in + source);
    return level.geometry.noise == Noise::zero
               ? 0
               : static_cast<Unit>(element_bits<Unit>(dtype, level.fill(rows.pixel(at))));
  }

  FOVEA_DEVICE void operator()(Index pack_number) const {
    const Index first = pack_number * kPack;
    if (first + kPack > size) {
      for (Index flat = first; flat < size; ++flat) store(out + flat, element(flat));
      return;
    }
    const Index source = source_of(rows.spot(first), kPack);
    if (source >= 0 && source % kPack == 0)
      return store_pack(out + first, load_pack<Unit, kPack>(in + source));
    Pack<Unit, kPack> pack;
    if (source >= 0) {
      FOVEA_UNROLL
      for (int i = 0; i < kPack; ++i) pack[i] = load(in + source + i);
    } else {
      FOVEA_UNROLL
      for (int i = 0; i < kPack; ++i) pack[i] = element(first + i);
    }
    store_pack(out + first, pack);
  }
};

// Each thread averages the block behind one output cell of one level.
struct RetinaAverage {
  GlimpseLevel level;
  Index number;
  ImageRows cells;
  ImageGeometry stacked;
  Elements in;
  Floats out;

  FOVEA_DEVICE void operator()(Index flat) const {
    const GlimpseGeometry& wide = level.geometry;
    const Pixel cell = cells.pixel(cells.spot(flat));
    const Index image = level.image_of(cell.image);
    const RetinaBlock block = average_block(
        wide, load(level.windows + cell.image), number, cell,
        [&](Index y, Index x) {
          return in.operand(wide.in.flat({image, y, x, cell.channel}));
        },
        [&](Pixel outside) { return level.fill(outside); });
    out.put(stacked.flat({cell.image * wide.scales + number, cell.y, cell.x, cell.channel}),
            block.inside_share + block.fill_share);
  }
};

// A block takes a stretch of one input plane and goes through its image's glimpses in order, passing over the
// windows that miss the stretch's rows. No two threads add to one element.
struct GlimpseGradKernel {
  static constexpr int kThreads = kBlockThreads;
  struct Shared {
    std::array<bool, kThreads> crosses;
  };

  GlimpseGeometry geometry;
  ImageRows rows;
  Divisor stretches;  ///< In one plane.
  const Window* windows;
  Floats grad;
  Floats out;

  FOVEA_HD Index item_count() const { return geometry.in.images * rows.planes.value() * stretches.value(); }

  FOVEA_DEVICE void operator()(Team& block, Shared& shared) const {
    const Index plane_size = geometry.in.height * geometry.in.y_stride();
    for (Index item = block.index(); item < item_count(); item += block.count()) {
      const Division plane = stretches.divide(item);
      const Index first = plane.quotient * plane_size + plane.remainder * kThreads;
      const Index count = std::min<Index>(Index{kThreads}, plane_size - plane.remainder * kThreads);
      const Range crossed{rows.spot(first).y, rows.spot(first + count - 1).y + 1};
      const Range glimpses = geometry.glimpses_of(rows.spot(first).image);
      Local<double> sum;
      block.each([&](int t) { sum[t] = 0; });
      for (Index batch = glimpses.start; batch < glimpses.stop; batch += kThreads) {
        const Index in_batch = std::min<Index>(Index{kThreads}, glimpses.stop - batch);
        block.each([&](int t) {
          if (t >= in_batch) return;
          const Range covered = load(windows + batch + t).rows;
          store(&shared.crosses[t], covered.start < crossed.stop && covered.stop > crossed.start);
        });
        block.barrier();
        block.each([&](int t) {
          if (t >= count) return;
          const Pixel target = rows.pixel(rows.spot(first + t));
          for (Index i = 0; i < in_batch; ++i) {
            if (!load(&shared.crosses[i])) continue;
            const Window window = load(windows + batch + i);
            if (!window.contains(target.y, target.x)) continue;
            sum[t] += grad.at<double>(geometry.glimpses.flat(
                {batch + i, target.y - window.rows.start, target.x - window.columns.start, target.channel}));
          }
        });
        block.barrier();
      }
      block.each([&](int t) {
        if (t < count) out.put(first + t, sum[t]);
      });
    }
  }
};

}  // namespace

DeviceArray<Window> device_windows(const GlimpseGeometry& geometry, const DeviceTensor& offsets) {
  auto window_array = DeviceArray<Window>::of(geometry.scales * geometry.glimpses.images);
  Window* windows = window_array.data();
  const Elements pairs(offsets);
  launch_each(geometry.glimpses.images, [=] FOVEA_LAMBDA(Index glimpse) {
    const int y_slot = geometry.coordinates.y_slot();
    const float y = offset_as_float(pairs.at<double>(2 * glimpse + y_slot));
    const float x = offset_as_float(pairs.at<double>(2 * glimpse + 1 - y_slot));
    for (Index level = 0; level < geometry.scales; ++level)
      store(windows + level * geometry.glimpses.images + glimpse, geometry.level(level).window(y, x));
  });
  return window_array;
}

void launch_extract_glimpse(const Launch& call) {
  const GlimpseGeometry geometry = glimpse_geometry(call.signature);
  const DeviceTensor& images = call.input("input");
  const auto windows = device_windows(geometry, call.input("offsets"));
  const HostFill fill =
      needs_host_fill(geometry, images.dtype)
          ? host_fill(geometry, call)
          : HostFill{device_fill_ranges(geometry, images, windows.data(), call.context.cache != nullptr)};
  visit_width(size_of(images.dtype), [&]<class Unit>(Unit) {
    launch_each(ceil_div(call.out.size, GlimpseCopy<Unit>::kPack),
                GlimpseCopy<Unit>{{geometry, windows.data(), fill.ranges.data(), fill.draws.data()},
                                  {geometry.glimpses},
                                  images.dtype,
                                  images.data<Unit>(),
                                  call.out.data<Unit>(),
                                  call.out.size});
  });
}

void launch_retina(const Launch& call) {
  const GlimpseGeometry geometry = glimpse_geometry(call.signature);
  const DeviceTensor& images = call.input("input");
  const auto windows = device_windows(geometry, call.input("offsets"));
  const auto ranges = device_fill_ranges(geometry, images, windows.data(), call.context.cache != nullptr);
  for (Index number = 0; number < geometry.scales; ++number) {
    const GlimpseLevel level{geometry.level(number), windows.data() + number * geometry.glimpses.images,
                             ranges.data()};
    launch_each(
        call.out.size / geometry.scales,
        RetinaAverage{
            level, number, {geometry.glimpses}, geometry.stacked(), Elements(images), Floats(call.out)});
  }
}

void launch_extract_glimpse_grad(const Launch& call) {
  const GlimpseGeometry geometry = glimpse_geometry(call.signature);
  const auto windows = device_windows(geometry, call.input("offsets"));
  const DeviceTensor grad = as_floating(call.input("grad"));
  const GlimpseGradKernel kernel{
      geometry,
      {geometry.in},
      Divisor(ceil_div(geometry.in.height * geometry.in.y_stride(), kBlockThreads)),
      windows.data(),
      Floats(grad),
      Floats(call.out)};
  launch(kernel, kernel.item_count());
}

Launchers glimpses_launchers() {
  return {{"extract_glimpse", {launch_extract_glimpse, {1}}},
          {"extract_glimpse_grad", {launch_extract_glimpse_grad, {1}}},
          {"retina", {launch_retina, {1}}}};
}

}  // namespace fovea::gpu
