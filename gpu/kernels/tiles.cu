#include <algorithm>
#include <array>
#include <vector>

#include "gpu/kernels/access.h"
#include "gpu/kernels/divisor.h"
#include "gpu/kernels/tiles.h"

namespace fovea::gpu {
namespace {

template <class Offset>
struct Place {
  Offset in = 0;
  Offset out = 0;
  int slot = 0;
};

// Takes a position apart digit by digit.
template <class Offset>
class DigitList {
 public:
  explicit DigitList(const std::vector<Digit>& digits) : count_(static_cast<int>(digits.size())) {
    for (int i = 0; i < count_; ++i) {
      entries_.at(i) = {DivisorOf<int>(digits[i].extent),
                        {static_cast<Offset>(digits[i].in_stride), static_cast<Offset>(digits[i].out_stride),
                         static_cast<int>(digits[i].slot_stride)}};
    }
  }

  // Several at once, so that each digit is looked up once.
  template <int Count>
  FOVEA_DEVICE std::array<Place<Offset>, Count> places(Pack<int, Count> positions) const {
    std::array<Place<Offset>, Count> sums;
    FOVEA_ROLLED
    for (int i = 0; i < count_; ++i) {
      const Place<Offset>& stride = entries_[i].stride;
      FOVEA_UNROLL
      for (int k = 0; k < Count; ++k) {
        const auto [rest, digit] = entries_[i].extent.divide(positions[k]);
        sums[k] = {sums[k].in + digit * stride.in, sums[k].out + digit * stride.out,
                   sums[k].slot + digit * stride.slot};
        positions[k] = rest;
      }
    }
    return sums;
  }

 private:
  struct Entry {
    DivisorOf<int> extent;
    Place<Offset> stride;
  };

  int count_;
  std::array<Entry, kMostDigits> entries_;
};

// Reads a tile in the input's order into shared memory, and writes it out in the output's. All tiles have one
// shape, so each thread works out its offsets once.
template <class Unit, int ReadPack, int WritePack>
struct TileKernel {
  static constexpr int kCapacity = static_cast<int>(tile_capacity(sizeof(Unit)));
  // Each unit that a thread moves alone costs it several registers.
  static constexpr int kPerThread = ReadPack > 1 && WritePack > 1
                                        ? kCapacity / kBlockThreads
                                        : std::max({std::min(8, kCapacity / kBlockThreads), ReadPack,
                                                    WritePack});
  static constexpr int kThreads = kCapacity / kPerThread;

  struct Shared {
    std::array<Unit, kCapacity + kCapacity / 32> units;
  };

  struct Offsets {
    std::array<Place<int>, kPerThread / ReadPack> reads;
    std::array<Place<int>, kPerThread> writes;
  };

  DigitList<int> reads;
  DigitList<int> writes;
  DigitList<Index> tiles;
  int volume;
  Index tile_count;
  const Unit* in;
  Unit* out;

  // One spare unit after every 32 spreads strided accesses over the banks.
  static FOVEA_DEVICE int skewed(int slot) { return slot + (slot >> 5); }

  // Calls `step(k, position)` for each pack of the tile that the thread moves.
  template <int Width, class Step>
  FOVEA_DEVICE void for_packs(int thread, Step step) const {
    FOVEA_UNROLL
    for (int k = 0; k < kPerThread / Width; ++k) {
      if ((k * kThreads + thread) * Width < volume) step(k, (k * kThreads + thread) * Width);
    }
  }

  // Those of the first `Units` in each of the thread's packs.
  template <int Width, int Units>
  static FOVEA_DEVICE Pack<int, kPerThread / Width * Units> positions_of(int thread) {
    Pack<int, kPerThread / Width * Units> positions;
    FOVEA_UNROLL
    for (int i = 0; i < kPerThread / Width * Units; ++i)
      positions[i] = (i / Units * kThreads + thread) * Width + i % Units;
    return positions;
  }

  FOVEA_DEVICE void operator()(ThreadBlock<kThreads>& block, Shared& shared) const {
    LocalOf<kThreads, Offsets> offsets;
    block.each([&](int t) {
      offsets[t] = {reads.places(positions_of<ReadPack, 1>(t)),
                    writes.places(positions_of<WritePack, WritePack>(t))};
      FOVEA_UNROLL
      for (int i = 0; i < kPerThread; ++i) offsets[t].writes[i].slot = skewed(offsets[t].writes[i].slot);
    });
    for (Index tile = block.index(); tile < tile_count; tile += block.count()) {
      const Place<Index> corner = tiles.places<1>({{static_cast<int>(tile)}})[0];
      block.each([&](int t) {
        std::array<Pack<Unit, ReadPack>, kPerThread / ReadPack> packs;
        for_packs<ReadPack>(t, [&](int k, int) {
          packs[k] =
              load_pack<Unit, ReadPack>(&(in + corner.in)[static_cast<unsigned>(offsets[t].reads[k].in)]);
        });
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
            pack[i] = load(&shared.units[offsets[t].writes[k * WritePack + i].slot]);
          store_pack(&(out + corner.out)[static_cast<unsigned>(offsets[t].writes[k * WritePack].out)], pack);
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
  launch(TileKernel<Unit, ReadPack, WritePack>{DigitList<int>(plan.reads), DigitList<int>(plan.writes),
                                               DigitList<Index>(plan.tiles), static_cast<int>(plan.volume),
                                               count, in.data<Unit>() + plan.in_base,
                                               out.data<Unit>() + plan.out_base},
         std::max(ceil_div(count, kTilesPerBlock), std::min(count, most_blocks() / 8)));
}

}  // namespace

void move_tiles(const TilePlan& plan, Index unit_bytes, const DeviceTensor& in, const DeviceTensor& out) {
  visit_unit(unit_bytes, [&]<class Unit>(Unit) {
    constexpr int kPack = 16 / sizeof(Unit);
    const auto with_read_packs =
        plan.packs_writes ? launch_tiles<Unit, kPack, kPack> : launch_tiles<Unit, kPack, 1>;
    const auto without = plan.packs_writes ? launch_tiles<Unit, 1, kPack> : launch_tiles<Unit, 1, 1>;
    (plan.packs_reads ? with_read_packs : without)(plan, in, out);
  });
}

}  // namespace fovea::gpu
