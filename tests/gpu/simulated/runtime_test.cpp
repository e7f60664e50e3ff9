#include <cmath>
#include "core/base/cache.h"
#include "core/base/philox.h"
#include "core/ops/registry.h"
#include "core/suites/suite_run.h"
#include "core/tensor/values.h"
#include "gpu/cuda_backend.h"
#include "gpu/kernels/access.h"
#include "gpu/kernels/divisor.h"
#include "gpu/launch_op.h"
#include "tests/support/properties.h"

namespace fovea::test {

namespace sim = gpu::sim;

struct RacingKernel {
  static constexpr int kThreads = gpu::kBlockThreads;
  struct Shared {
    std::array<int, kThreads> values;
  };

  void operator()(gpu::Team& block, Shared& shared) const {
    block.each([&](int t) { gpu::store(&shared.values[t], t); });
    block.each([&](int t) { gpu::load(&shared.values[(t + 1) % kThreads]); });
  }
};

class SimulatedRuntimeTest : public QObject {
  Q_OBJECT

  static QString fault_in(const std::function<void()>& work) {
    try {
      work();
    } catch (const sim::Fault& fault) {
      return fault.what();
    }
    return "no fault";
  }

  // Runs the end of each grid on inputs that are 0 but for a last element of 3, and gives the last output.
  static Scalar far_end(const std::string& op, const std::vector<Spec>& specs, const Arguments& arguments) {
    const Signature signature = infer(op_named(op), {specs.begin(), specs.end()}, arguments);
    std::vector<gpu::DeviceTensor> inputs;
    for (const Spec& spec : specs) {
      const gpu::DeviceTensor& input =
          inputs.emplace_back(gpu::DeviceTensor::of(spec.dtype, element_count(spec.shape.dims())));
      const Tensor three = cast(Tensor::from<float>({1}, {3}), spec.dtype);
      gpu::upload(input.memory.get() + (input.size - 1) * size_of(spec.dtype), three.bytes(),
                  size_of(spec.dtype));
    }
    const gpu::DeviceTensor out = gpu::launch_op({signature}, inputs, {});
    std::array<std::byte, 8> last{};
    gpu::download(last.data(), out.memory.get() + (out.size - 1) * size_of(out.dtype), size_of(out.dtype));
    return {out.dtype, last.data()};
  }

 private slots:
  void cleanup() { sim::settings() = {}; }

  void the_simulator_catches_planted_faults() {
    QVERIFY(cuda_backend().name() != "cuda");
    const auto on_fresh_memory = [](const std::function<void(float*, Index)>& step) {
      return fault_in([&] {
        const auto array = gpu::DeviceArray<float>::of(8);
        gpu::launch_each(8, [&](Index i) { step(array.data(), i); });
        std::array<std::byte, 32> host{};
        gpu::download(host.data(), array.memory.get(), 32);
      });
    };
    QCOMPARE(on_fresh_memory([](float* p, Index i) { gpu::store(p + i, 1.0F); }), "no fault");
    QVERIFY(on_fresh_memory([](float* p, Index i) { gpu::store(p + i + 1, 1.0F); }).contains("out of range"));
    QVERIFY(on_fresh_memory([](float* p, Index i) { gpu::store(p + i / 2, 1.0F); }).contains("twice"));
    QVERIFY(on_fresh_memory([](float* p, Index i) { gpu::load(p + i); }).contains("before it is written"));
    QVERIFY(on_fresh_memory([](float* p, Index) { gpu::load_pack<float, 4>(p + 1); }).contains("misaligned"));
    QVERIFY(on_fresh_memory([](float*, Index) {}).contains("never written"));
    QVERIFY(fault_in([] { gpu::launch(RacingKernel(), 1); }).contains("race"));
  }

  void divisors_are_exact() {
    FOVEA_PROPERTY(5000, [] {
      const auto any_size = [] {
        const Index all_ones = kMaxIndex >> any_between(0, 62);
        return std::max<Index>(
            1, any_of(Dims{all_ones, all_ones / 2 + 1, all_ones / 2 + 2, any_between(0, all_ones - 1)}));
      };
      const Index divisor = any_size();
      const Index dividend = any_size();
      RC_ASSERT(gpu::Divisor(divisor).divide(dividend).quotient == dividend / divisor);
      const auto narrow = [](Index value) {
        return static_cast<int>(value >> 32 == 0 ? value / 2 : value >> 32);
      };
      const int small = std::max(1, narrow(divisor));
      RC_ASSERT(gpu::DivisorOf<int>(small).divide(narrow(dividend)).quotient == narrow(dividend) / small);
    });
  }

  void offsets_pass_2_to_the_32() {
    sim::settings() = {.most_blocks = std::numeric_limits<int>::max(), .last_blocks_only = 8};
    constexpr Index kSide = 66000;
    const Spec halves{DType::float16, Shape({1, kSide, kSide / 2, 2})};
    const Spec bytes{DType::uint8, Shape({1, kSide, kSide, 1})};
    QCOMPARE(far_end("softsign", {halves}, {}).text(), "0.75");
    QCOMPARE(far_end("softmax", {halves}, {{"axis", "3"}}),
             Scalar::rounded(DType::float16, 1 / (1 + std::exp(-3))));
    QCOMPARE(far_end("softmax", {halves}, {{"axis", "0"}}).text(), "1");
    QCOMPARE(far_end("lrn", {halves}, {{"bias", "7"}}).text(), "0.75");
    QCOMPARE(far_end("l2_loss", {halves}, {}).text(), "4.5");
    QCOMPARE(far_end("periodic_resample", {{DType::uint8, Shape({kSide, kSide})}}, {{"shape", "132000,-1"}})
                 .text(),
             "3");
    QCOMPARE(far_end("space_to_depth", {bytes}, {{"block_size", "4"}}).text(), "3");
    // The offset (0, 3) with this size covers the image's last pixel.
    const Arguments corner = {{"size", "66000,65997"},
                              {"convention", "tf2"},
                              {"normalized", "false"},
                              {"centered", "false"},
                              {"noise", "zero"}};
    const Spec offsets{DType::float32, Shape({1, 2})};
    QCOMPARE(far_end("extract_glimpse", {bytes, offsets}, corner).text(), "3");
    QCOMPARE(far_end("extract_glimpse_grad",
                     {bytes, offsets, {DType::float16, Shape({1, kSide, kSide - 3, 1})}}, corner)
                 .text(),
             "3");
    constexpr Index kLast = (Index{1} << 34) + 2;
    QCOMPARE(far_end("stateless_random_uniform", {}, {{"shape", std::to_string(kLast + 1)}}).to_double(),
             double{uniform_at<float>(make_stream(0, 0), kLast)});
  }

  void a_drag_uploads_only_offsets_and_steps_stay_on_the_device() {
    Cache cache(1 << 20);
    const Context context{.backend = &cuda_backend(), .cache = &cache};
    const Tensor image = ramp({1, 200, 200, 3});
    const auto drag_to = [&](float x) {
      const sim::Traffic before = sim::traffic();
      softsign(extract_glimpse(image, Tensor::from<float>({2}, {1, x}),
                               {.size = {8, 8}, .noise = Noise::gaussian}, context),
               context);
      return Dims{sim::traffic().uploaded_bytes - before.uploaded_bytes,
                  sim::traffic().launches - before.launches};
    };
    QCOMPARE(drag_to(0)[0], image.byte_size() + 8);
    // The statistics were complete before they were kept; only the copy and the softsign came later.
    QCOMPARE(sim::traffic().launches - sim::traffic().finished_launches, 2);
    // The windows, the copy and the softsign; no statistics.
    QCOMPARE(drag_to(0.1F), (Dims{8, 3}));
    const Index held = sim::traffic().held_bytes;
    for (int i = 0; i < 20; ++i) drag_to(0.2F);
    QCOMPARE(sim::traffic().held_bytes, held);
  }

  void running_out_of_device_memory_fails_one_step_only() {
    const Context context{.backend = &cuda_backend()};
    sim::settings().memory_bytes = 100000;
    const Tensor kept = stateless_random_uniform({.shape = {20000}}, context);
    // Room is made by dropping the copy of the tensor above.
    FOVEA_SAME(stateless_random_uniform({.shape = {20000}}, context), kept);
    FOVEA_REFUSES(stateless_random_uniform({.shape = {30000}}, context),
                  "shape: the simulated grid ran out of memory");
    QCOMPARE(l2_loss(kept, context).flat_at(0), l2_loss(kept).flat_at(0));
  }

  void an_idle_backend_gives_back_all_but_living_tensors() {
    const Context context{.backend = &cuda_backend()};
    const Tensor living = stateless_random_uniform({.shape = {100}}, context);
    softsign(ramp({5000}), context);
    cuda_backend().release_spare_memory();
    QCOMPARE(sim::traffic().held_bytes, living.byte_size());
    QCOMPARE(sim::traffic().pooled_bytes, 0);
  }

  // Last, since the backend never works again.
  void a_lost_device_asks_for_a_restart_and_is_left_alone() {
    const Context context{.backend = &cuda_backend()};
    sim::settings().times_out = true;
    const std::vector<PlannedCase> cases = plan_cases({.backends = {&cuda_backend()}, .filter = "softsign"});
    FOVEA_REFUSES(run_case(cases.at(0), {}), "the launch timed out. Fovea must be restarted");
    const Index launches = sim::traffic().launches;
    FOVEA_REFUSES(softsign(ramp({4}), context), "cannot run");
    QCOMPARE(sim::traffic().launches, launches);
  }
};

FOVEA_TEST(SimulatedRuntimeTest)

}  // namespace fovea::test

#include "runtime_test.moc"
