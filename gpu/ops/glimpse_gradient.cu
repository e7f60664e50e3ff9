#include <algorithm>
#include <array>
#include "core/ops/glimpse/kernels.h"
#include "core/ops/glimpse/windows.h"
#include "gpu/kernels/access.h"
#include "gpu/kernels/convert.h"
#include "gpu/kernels/glimpse_fill.h"
#include "gpu/kernels/readers.h"

namespace fovea::gpu {

namespace {

constexpr int kBandRows = 4;
using BandSums = Pack<double, kBandRows>;

// A thread takes one column of a band of rows, and adds its image's glimpses in order.
template <class Reader>
struct BandColumns {
  using Offset = typename Reader::Offset;
  using Spot = typename ImageRows<Offset>::Spot;  ///< Its `y` counts bands.

  ImageRows<Offset> images;
  ImageRows<Offset> glimpses;
  Offset per_image;
  const Window* windows;
  Reader grad;
  Floats out;

  // Whether a glimpse has cells in so many bands and columns from `at` on.
  FOVEA_DEVICE bool meets(const Corner<Offset>& corner, const Spot& at, int bands, int columns) const {
    const Offset top = at.y * kBandRows - corner.top;
    const Offset left = at.along - corner.left;
    return top > -bands * kBandRows && top < glimpses.height && left > -columns && left < glimpses.y_stride;
  }

  FOVEA_DEVICE void add(Offset glimpse, const Spot& at, BandSums& sums) const {
    const Corner corner(windows + glimpse, images.x_stride);
    if (!meets(corner, at, 1, 1)) return;
    const Offset top = at.y * kBandRows - corner.top;
    const Offset column = glimpses.flat({glimpse, 0, 0, at.plane}) + (at.along - corner.left);
    BandSums terms;
    FOVEA_UNROLL
    for (int i = 0; i < kBandRows; ++i)
      terms[i] = grad(column + std::clamp<Offset>(top + i, 0, glimpses.height - 1) * glimpses.y_stride);
    FOVEA_UNROLL
    for (int i = 0; i < kBandRows; ++i) sums[i] += is_within(top + i, glimpses.height) ? terms[i] : 0;
  }

  FOVEA_DEVICE void put(const Spot& at, const BandSums& sums) const {
    FOVEA_UNROLL
    for (int i = 0; i < kBandRows; ++i) {
      if (at.y * kBandRows + i < images.height)
        out.put(images.flat({at.image, at.y * kBandRows + i, 0, at.plane}) + at.along, sums[i]);
    }
  }
};

template <class Reader>
struct FewGlimpsesKernel {
  using Offset = typename Reader::Offset;

  BandColumns<Reader> columns;
  ImageRows<Offset> bands;

  FOVEA_DEVICE void operator()(Index thread) const {
    const auto at = bands.spot(static_cast<Offset>(thread));
    BandSums sums{};
    for (Offset i = 0; i < columns.per_image; ++i) columns.add(at.image * columns.per_image + i, at, sums);
    columns.put(at, sums);
  }
};

// A block takes a tile. Its threads each look at one glimpse, and then all add those that meet the tile.
template <class Reader>
struct ManyGlimpsesKernel {
  using Offset = typename Reader::Offset;
  using Spot = typename ImageRows<Offset>::Spot;
  static constexpr int kThreads = kBlockThreads;
  static constexpr int kColumns = kWarpThreads;
  static constexpr int kBands = kThreads / kColumns;
  struct Shared {
    std::array<Offset, kThreads> met;
  };

  BandColumns<Reader> columns;
  ImageRows<Offset> tiles;
  Index count;

  FOVEA_DEVICE void operator()(Team& block, Shared& shared) const {
    for (Index number = block.index(); number < count; number += block.count()) {
      const Spot place = tiles.spot(static_cast<Offset>(number));
      const Spot tile{place.image, place.plane, place.y * kBands, place.along * kColumns};
      Local<BandSums> sums;
      block.each([&](int t) { sums[t] = {}; });
      for (Offset done = 0; done < columns.per_image; done += kThreads) {
        const int met = list_those_met(block, shared, tile, done);
        block.barrier();
        block.each([&](int t) {
          for (int i = 0; i < met; ++i) columns.add(load(&shared.met[i]), spot_of(tile, t), sums[t]);
        });
        block.barrier();
      }
      block.each([&](int t) {
        if (spot_of(tile, t).along < columns.images.y_stride) columns.put(spot_of(tile, t), sums[t]);
      });
    }
  }

  static FOVEA_DEVICE Spot spot_of(const Spot& tile, int thread) {
    return {tile.image, tile.plane, tile.y + thread / kColumns, tile.along + thread % kColumns};
  }

  FOVEA_DEVICE int list_those_met(Team& block, Shared& shared, const Spot& tile, Offset done) const {
    const Offset first = tile.image * columns.per_image + done;
    Local<bool> is_met;
    Local<double> before;
    block.each([&](int t) {
      is_met[t] =
          done + t < columns.per_image &&
          columns.meets({columns.windows + first + t, columns.images.x_stride}, tile, kBands, kColumns);
      before[t] = is_met[t] ? 1 : 0;
    });
    const double total = block.exclusive_sum(before);
    block.each([&](int t) {
      if (is_met[t]) store(&shared.met[static_cast<int>(before[t])], first + t);
    });
    return static_cast<int>(total);
  }
};

template <class Reader>
void sum_glimpses(const BandColumns<Reader>& columns, const ImageGeometry& images) {
  using Rows = ImageRows<typename Reader::Offset>;
  using Many = ManyGlimpsesKernel<Reader>;
  constexpr Index kMostForEveryThread = 32;
  ImageGeometry bands = images;
  bands.height = ceil_div(images.height, kBandRows);
  if (columns.per_image <= kMostForEveryThread)
    return launch_each(bands.images * bands.image_size(), FewGlimpsesKernel<Reader>{columns, Rows(bands)});
  const ImageGeometry tiles{images.images, ceil_div(bands.height, Many::kBands),
                            ceil_div(images.y_stride(), Many::kColumns), images.channels / images.x_stride(),
                            true};
  const Index count = tiles.images * tiles.image_size();
  launch(Many{columns, Rows(tiles), count}, count);
}

}  // namespace

void launch_extract_glimpse_grad(const Launch& call) {
  const GlimpseGeometry geometry = glimpse_geometry(call.signature);
  const auto windows = device_windows(geometry, call.input("offsets"));
  const DeviceTensor grad = as_floating(call.input("grad"));
  DoubleReaders::visit(grad, true, reach_of_glimpses(geometry), [&]<class Reader>(Reader read) {
    using Offset = typename Reader::Offset;
    const auto per_image = static_cast<Offset>(grad.size == 0 ? 0 : geometry.glimpses_of(0).size());
    sum_glimpses(BandColumns<Reader>{ImageRows<Offset>(geometry.in), ImageRows<Offset>(geometry.glimpses),
                                     per_image, windows.data(), read, Floats(call.out)},
                 geometry.in);
  });
}

Launchers glimpse_gradient_launchers() {
  return {{"extract_glimpse_grad", {launch_extract_glimpse_grad, {kOffsets}}}};
}

}  // namespace fovea::gpu
