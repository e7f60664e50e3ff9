#include <algorithm>
#include <type_traits>
#include "core/ops/glimpse/kernels.h"
#include "core/ops/glimpse/windows.h"
#include "gpu/kernels/access.h"
#include "gpu/kernels/convert.h"
#include "gpu/kernels/glimpse_fill.h"
#include "gpu/kernels/host_fill.h"
#include "gpu/kernels/image_rows.h"
#include "gpu/kernels/readers.h"

namespace fovea::gpu {

namespace {

// Each thread writes 16 bytes of the output.
template <class Unit, class Offset, bool HasFill>
struct GlimpseCopy {
  static constexpr int kPack = 16 / sizeof(Unit);
  using Spot = typename ImageRows<Offset>::Spot;

  // Where a row of a glimpse lies in the input.
  struct Source {
    Offset row;
    Offset left;
    Offset length;  ///< 0 above and below the image.
  };

  GlimpseLevel<Offset> level;
  DType dtype;
  const Unit* in;
  Unit* out;
  Offset size;
  ImageRows<Offset> images{level.geometry.in};
  ImageRows<Offset> glimpses{level.geometry.glimpses};

  FOVEA_DEVICE Source source_of(const Spot& at) const {
    const Corner corner(level.windows + at.image, images.x_stride);
    if (!is_within(corner.top + at.y, images.height)) return {};
    return {images.flat({level.image_of(at.image), corner.top + at.y, 0, at.plane}), corner.left,
            images.y_stride};
  }

  FOVEA_DEVICE Unit fill_at(Offset flat) const {
    const PixelOf<Offset> cell = glimpses.pixel(flat);
    return element_bits<Unit>(dtype, level.fill(level.range_of(cell.image, cell.channel),
                                                {cell.image, cell.y, cell.x, cell.channel}));
  }

  FOVEA_DEVICE void copy_across_edges(Offset first, Spot at, Source source) const {
    Pack<Unit, kPack> pack{};
    unsigned outside = 0;
    FOVEA_UNROLL
    for (int i = 0; i < kPack; ++i, ++at.along) {
      if (at.along == glimpses.y_stride) {
        at = glimpses.spot(std::min(first + i, size - 1));
        source = source_of(at);
      }
      const bool is_inside = is_within(source.left + at.along, source.length);
      if (is_inside) pack[i] = load(in + source.row + (source.left + at.along));
      outside |= is_inside ? 0 : 1U << i;
    }
    if (HasFill && outside != 0) return store_with_fill(first, pack, outside);
    store_up_to(out + first, size - first, pack);
  }

  FOVEA_DEVICE void store_with_fill(Offset first, const Pack<Unit, kPack>& pack, unsigned outside) const {
    FOVEA_UNROLL
    for (int i = 0; i < kPack; ++i) {
      if ((outside >> i & 1) == 0 && first + i < size) store(out + first + i, pack[i]);
    }
    FOVEA_ROLLED
    for (int i = 0; i < kPack && first + i < size; ++i) {
      if ((outside >> i & 1) != 0) store(out + first + i, fill_at(first + i));
    }
  }

  FOVEA_DEVICE void operator()(Index thread) const {
    const Offset first = static_cast<Offset>(thread) * kPack;
    const Spot at = glimpses.spot(first);
    const Source source = source_of(at);
    const Offset along = source.left + at.along;
    if (at.along + kPack > glimpses.y_stride || along < 0 || along + kPack > source.length)
      return copy_across_edges(first, at, source);
    const Offset from = source.row + along;
    if (from % kPack == 0) return store_pack(out + first, load_pack<Unit, kPack>(in + from));
    Pack<Unit, kPack> pack;
    FOVEA_UNROLL
    for (int i = 0; i < kPack; ++i) pack[i] = load(in + from + i);
    store_pack(out + first, pack);
  }
};

// Each thread averages the block behind one output cell of one level.
template <class Reader, bool HasFill>
struct RetinaAverage {
  using Offset = typename Reader::Offset;

  GlimpseLevel<Offset> level;
  int number;
  ImageRows<Offset> cells;
  Reader read;
  Floats out;
  ImageRows<Offset> images{level.geometry.in};

  FOVEA_DEVICE void operator()(Index flat) const {
    const GlimpseGeometry& wide = level.geometry;
    const PixelOf<Offset> cell = cells.pixel(static_cast<Offset>(flat));
    const Offset image = level.image_of(cell.image);
    const FillRange range = HasFill ? level.range_of(cell.image, cell.channel) : FillRange();
    const RetinaBlock block = average_block(
        wide, load(level.windows + cell.image), number, {cell.image, cell.y, cell.x, cell.channel},
        [&](Index y, Index x) {
          return read(images.flat({image, static_cast<Offset>(y), static_cast<Offset>(x), cell.channel}));
        },
        [&](Pixel outside) { return HasFill ? level.fill(range, outside) : 0; });
    out.put(
        cells.flat({cell.image * static_cast<Offset>(wide.scales) + number, cell.y, cell.x, cell.channel}),
        block.inside_share + block.fill_share);
  }
};

template <class Visit>
void visit_flag(bool flag, Visit visit) {
  flag ? visit(std::true_type()) : visit(std::false_type());
}

FOVEA_DEVICE Range moved_near(Range range, Index extent) {
  const Index start = std::clamp(range.start, -range.size(), extent);
  return {start, start + range.size()};
}

}  // namespace

DeviceArray<Window> device_windows(const GlimpseGeometry& geometry, const DeviceTensor& offsets) {
  auto window_array = DeviceArray<Window>::of(geometry.scales * geometry.glimpses.images);
  Window* windows = window_array.data();
  const Elements pairs(offsets);
  launch_each(geometry.glimpses.images, [=] FOVEA_LAMBDA(Index glimpse) {
    const int y_slot = geometry.coordinates.y_slot();
    const float y = offset_as_float(pairs.at<double>(2 * glimpse + y_slot));
    const float x = offset_as_float(pairs.at<double>(2 * glimpse + 1 - y_slot));
    for (Index level = 0; level < geometry.scales; ++level) {
      const Window window = geometry.level(level).window(y, x);
      store(windows + level * geometry.glimpses.images + glimpse,
            {moved_near(window.rows, geometry.in.height), moved_near(window.columns, geometry.in.width)});
    }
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
  visit_offsets(reach_of_glimpses(geometry), [&]<class Offset>(Offset) {
    const GlimpseLevel<Offset> level{geometry, windows.data(), fill.ranges.data(), fill.draws.data()};
    visit_width(size_of(images.dtype), [&]<class Unit>(Unit) {
      visit_flag(geometry.noise != Noise::zero, [&](auto has_fill) {
        using Kernel = GlimpseCopy<Unit, Offset, has_fill>;
        launch_each(ceil_div(call.out.size, Kernel::kPack),
                    Kernel{level, images.dtype, images.data<Unit>(), call.out.data<Unit>(),
                           static_cast<Offset>(call.out.size)});
      });
    });
  });
}

void launch_retina(const Launch& call) {
  const GlimpseGeometry geometry = glimpse_geometry(call.signature);
  const DeviceTensor& images = call.input("input");
  const auto windows = device_windows(geometry, call.input("offsets"));
  const auto ranges = device_fill_ranges(geometry, images, windows.data(), call.context.cache != nullptr);
  UsualReaders::visit(images, false, reach_of_glimpses(geometry), [&]<class Reader>(Reader read) {
    using Offset = typename Reader::Offset;
    for (int number = 0; number < geometry.scales; ++number) {
      const GlimpseLevel<Offset> level{geometry.level(number),
                                       windows.data() + number * geometry.glimpses.images, ranges.data()};
      visit_flag(geometry.noise != Noise::zero, [&](auto has_fill) {
        launch_each(call.out.size / geometry.scales,
                    RetinaAverage<Reader, has_fill>{level, number, ImageRows<Offset>(geometry.glimpses), read,
                                                    Floats(call.out)});
      });
    }
  });
}

Launchers glimpses_launchers() {
  const Screen screen{kOffsets};
  return {{"extract_glimpse", {launch_extract_glimpse, screen}}, {"retina", {launch_retina, screen}}};
}

}  // namespace fovea::gpu
