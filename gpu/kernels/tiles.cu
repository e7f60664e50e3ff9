#include "core/offers/moves.h"
#include "core/ops/resample/periodic.h"
#include "core/ops/resample/periodic_shapes.h"
#include "gpu/kernels/access.h"
#include "gpu/kernels/divisor.h"
#include "gpu/kernels/launch.h"
#include "gpu/kernels/tile_plan.h"

namespace fovea::gpu {
namespace {

struct Place {
  Index in = 0;
  Index out = 0;
  Index slot = 0;
};

// Takes a position apart digit by digit. An axis has up to two digits at rank 8, and three only at rank 4.
class DigitList {
 public:
  explicit DigitList(const std::vector<Digit>& digits) : count_(static_cast<int>(digits.size())) {
    for (int i = 0; i < count_; ++i)
      entries_.at(i) = {Divisor(digits[i].extent),
                        {digits[i].in_stride, digits[i].out_stride, digits[i].slot_stride}};
  }

  FOVEA_DEVICE Place place(Index position) const {
    Place sum;
    for (int i = 0; i < count_; ++i) {
      const Division digit = entries_[i].extent.divide(position);
      const Place& stride = entries_[i].stride;
      sum = {sum.in + digit.remainder * stride.in, sum.out + digit.remainder * stride.out,
             sum.slot + digit.remainder * stride.slot};
      position = digit.quotient;
    }
    return sum;
  }

 private:
  struct Entry {
    Divisor extent;
    Place stride;
  };

  int count_;
  std::array<Entry, std::size_t{2} * kMaxRank> entries_;
};

// Reads a tile in the input's order into shared memory, and writes it out in the output's. All tiles have one
// shape, so each thread works out its offsets once.
template <class Unit, int ReadPack, int WritePack>
struct TileKernel {
  static constexpr int kThreads = kBlockThreads;
  static constexpr int kCapacity = static_cast<int>(tile_capacity(sizeof(Unit)));
  static constexpr int kPerThread = kCapacity / kThreads;

  struct Shared {
    std::array<Unit, kCapacity + kCapacity / 32> units;
  };

  struct Offsets {
    std::array<int, kPerThread / ReadPack> in;
    std::array<int, kPerThread / WritePack> out;
    std::array<int, kPerThread> slot;
  };

  DigitList reads;
  DigitList writes;
  DigitList tiles;
  int volume;
  Index tile_count;
  const Unit* in;
  Unit* out;

  // One spare unit after every 32 spreads strided accesses over the banks.
  static FOVEA_DEVICE int skewed(int slot) { return slot + slot / 32; }

  // Calls `step(k, position)` for each pack of the tile that the thread moves.
  template <int Width, class Step>
  FOVEA_DEVICE void for_packs(int thread, Step step) const {
    FOVEA_UNROLL
    for (int k = 0; k < kPerThread / Width; ++k) {
      if ((k * kThreads + thread) * Width < volume) step(k, (k * kThreads + thread) * Width);
    }
  }

  FOVEA_DEVICE void operator()(Team& block, Shared& shared) const {
    Local<Offsets> offsets;
    block.each([&](int t) {
      for_packs<ReadPack>(
          t, [&](int k, int position) { offsets[t].in[k] = static_cast<int>(reads.place(position).in); });
      for_packs<WritePack>(t, [&](int k, int position) {
        offsets[t].out[k] = static_cast<int>(writes.place(position).out);
        FOVEA_UNROLL
        for (int i = 0; i < WritePack; ++i)
          offsets[t].slot[k * WritePack + i] = skewed(static_cast<int>(writes.place(position + i).slot));
      });
    });
    for (Index tile = block.index(); tile < tile_count; tile += block.count()) {
      const Place corner = tiles.place(tile);
      block.each([&](int t) {
        std::array<Pack<Unit, ReadPack>, kPerThread / ReadPack> packs;
        for_packs<ReadPack>(
            t, [&](int k, int) { packs[k] = load_pack<Unit, ReadPack>(in + corner.in + offsets[t].in[k]); });
        for_packs<ReadPack>(t, [&](int k, int position) {
          FOVEA_UNROLL
          for (int i = 0; i < ReadPack; ++i) store(&shared.units[skewed(position + i)], packs[k][i]);
        });
      });
      block.barrier();
      block.each([&](int t) {
        for_packs<WritePack>(t, [&](int k, int) {
          Pack<Unit, WritePack> pack;
          FOVEA_UNROLL
          for (int i = 0; i < WritePack; ++i)
            pack[i] = load(&shared.units[offsets[t].slot[k * WritePack + i]]);
          store_pack(out + corner.out + offsets[t].out[k], pack);
        });
      });
      block.barrier();
    }
  }
};

template <class Unit, int ReadPack, int WritePack>
void launch_tiles(const TilePlan& plan, const DeviceTensor& in, const DeviceTensor& out) {
  // Several tiles a block repay the work on the offsets.
  constexpr Index kTilesPerBlock = 8;
  Index count = 1;
  for (const Digit& digit : plan.tiles) count *= digit.extent;
  launch(
      TileKernel<Unit, ReadPack, WritePack>{DigitList(plan.reads), DigitList(plan.writes),
                                            DigitList(plan.tiles), static_cast<int>(plan.volume), count,
                                            in.data<Unit>() + plan.in_base, out.data<Unit>() + plan.out_base},
      ceil_div(count, kTilesPerBlock));
}

template <class Unit>
void transpose_units(const Transposition& transposition, const DeviceTensor& in, const DeviceTensor& out) {
  constexpr int kPack = 16 / sizeof(Unit);
  for (const TilePlan& plan : plan_tiles(transposition)) {
    const auto with_read_packs =
        plan.packs_writes ? launch_tiles<Unit, kPack, kPack> : launch_tiles<Unit, kPack, 1>;
    const auto without = plan.packs_writes ? launch_tiles<Unit, 1, kPack> : launch_tiles<Unit, 1, 1>;
    (plan.packs_reads ? with_read_packs : without)(plan, in, out);
  }
}

void transpose(const Transposition& transposition, const DeviceTensor& in, const DeviceTensor& out) {
  if (transposition.unit_bytes == 16) return transpose_units<Quad<std::uint32_t>>(transposition, in, out);
  visit_width(transposition.unit_bytes,
              [&](auto unit) { transpose_units<decltype(unit)>(transposition, in, out); });
}

// A periodic resample's map, which has no middle digits, with its divisions prepared.
struct RaggedMap {
  IndexMap map;
  std::array<Divisor, kMaxRank> extents;
  std::array<Divisor, kMaxRank> periods;

  explicit RaggedMap(const IndexMap& given) : map(given) {
    for (int axis = 0; axis < map.rank; ++axis) {
      extents[axis] = Divisor(map.axes[axis].extent);
      periods[axis] = Divisor(map.axes[axis].low_radix);
    }
  }

  FOVEA_DEVICE Index source(Index flat) const {
    Index sum = map.first;
    for (int axis = map.rank - 1; axis >= 0; --axis) {
      const Division position = extents[axis].divide(flat);
      const Division digits = periods[axis].divide(position.remainder);
      sum += digits.quotient * map.axes[axis].high_stride + digits.remainder * map.axes[axis].low_stride;
      flat = position.quotient;
    }
    return sum;
  }
};

template <class Unit>
void gather_ragged(const RaggedMap& map, const Unit* in, Unit* out, Index size) {
  launch_each(size, [=] FOVEA_LAMBDA(Index flat) { store(out + flat, load(in + map.source(flat))); });
}

}  // namespace

void gather_on_device(const IndexMap& map, const DeviceTensor& in, const DeviceTensor& out) {
  // Tiles go forward from the first element.
  const std::optional<Transposition> transposition =
      map.first == 0 ? transposition_of(map, size_of(in.dtype)) : std::nullopt;
  if (transposition) return transpose(*transposition, in, out);
  visit_width(size_of(in.dtype), [&]<class Unit>(Unit) {
    gather_ragged(RaggedMap(map), in.data<Unit>(), out.data<Unit>(), out.size);
  });
}

void launch_move(const Launch& call) {
  gather_on_device(call.signature.op->offer<MovesOffer>()->source_index(call.signature), call.inputs[0],
                   call.out);
}

void launch_periodic_resample_grad(const Launch& call) {
  const PeriodicGeometry geometry = periodic_geometry(call.signature);
  const DeviceTensor floating = as_floating(call.inputs[1]);
  if (is_lossless(geometry))
    return transpose(inverted(transposition_of(geometry.map(), size_of(floating.dtype)).value()), floating,
                     call.out);
  // Each element collects its own readers, so no two threads add to one place.
  const Floats grad(floating);
  const Floats out(call.out);
  launch_each(call.out.size, [=] FOVEA_LAMBDA(Index flat) {
    double sum = 0;
    geometry.for_readers(flat, [&](Index reader) { sum += grad.at<double>(reader); });
    out.put(flat, sum);
  });
}

Launchers moves_launchers() {
  return {{"periodic_resample", launch_move},
          {"periodic_resample_grad", launch_periodic_resample_grad},
          {"depth_to_space", launch_move},
          {"space_to_depth", launch_move}};
}

}  // namespace fovea::gpu
