#pragma once

#include <algorithm>
#include <vector>
#include "gpu/runtime/grid.h"

namespace fovea::gpu {

template <class Test>
struct CountFailuresKernel : PlainKernel {
  Index count;
  Test test;
  int* failures;  ///< For each block, how many of its threads met one.

  FOVEA_DEVICE void operator()(Team& block, Shared& /*shared*/) const {
    Local<int> failed;
    block.each([&](int t) {
      failed[t] = 0;
      for (Index i = block.index() * kThreads + t; i < count; i += block.count() * kThreads)
        failed[t] |= test(i) ? 0 : 1;
    });
    block.reduce(kThreads, failed, Plus());
    block.each([&](int t) {
      if (t == 0) store(failures + block.index(), failed[t]);
    });
  }
};

/// Whether `test(i)` holds for each i below `count`, which is not 0. It waits for the answer.
template <class Test>
bool all_on_device(Index count, Test test) {
  std::vector<int> failures(std::min(ceil_div(count, kBlockThreads), most_blocks()));
  const auto held = DeviceArray<int>::of(std::ssize(failures));
  launch(CountFailuresKernel<Test>{{}, count, test, held.data()}, std::ssize(failures));
  download(reinterpret_cast<std::byte*>(failures.data()), held.memory.get(),
           std::ssize(failures) * Index{sizeof(int)});
  return std::ranges::all_of(failures, [](int each) { return each == 0; });
}

}  // namespace fovea::gpu
