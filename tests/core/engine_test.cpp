#include "core/engine/engine.h"

#include <future>

#include <cmath>
#include "core/base/cache.h"
#include "core/base/job_pace.h"
#include "core/engine/lane.h"
#include "core/engine/new_step.h"
#include "core/ops/registry.h"
#include "tests/support/properties.h"

namespace fovea::test {

class CountingBackend final : public Backend {
 public:
  std::string name() const override { return "counting"; }
  std::string description(const Context& /*context*/) const override { return {}; }
  Tensor compute(const Call& call, TensorBuilder& out, const Context& context) const override {
    computed.push_back(call.op->name);
    return cpu_backend().compute(call, out, context);
  }

  mutable Lines computed;
};

class EngineTest : public QObject {
  Q_OBJECT

  static Workspace chain(const Lines& ops) {
    Workspace workspace;
    NodeId last = workspace.add(LoadedTensor{.name = "image", .tensor = ramp({1, 20, 20, 3})});
    for (const std::string& op : ops) last = workspace.add(new_step(workspace, op_named(op), last));
    return workspace;
  }

  static std::map<NodeId, StepResult> evaluate(Engine& engine, const Workspace& workspace,
                                               const Context& context) {
    std::map<NodeId, StepResult> results;
    engine.evaluate(workspace, {}, context,
                    [&](NodeId id, const StepResult& result) { results.emplace(id, result); });
    return results;
  }

  static void spin_until_stopped(JobControl& control, std::promise<void>& started) {
    started.set_value();
    while (true) Context{.control = &control}.for_chunks(4, 1, [](Range) { std::this_thread::yield(); });
  }

 private slots:
  void an_edit_recomputes_only_what_follows() {
    Workspace workspace = chain({"extract_glimpse", "lrn", "softsign"});
    const CountingBackend backend;
    Cache cache(1 << 24);
    Engine engine;
    const auto computed_now = [&](Cache* with) {
      evaluate(engine, workspace, {.backend = &backend, .cache = with});
      return std::exchange(backend.computed, {});
    };
    QCOMPARE(computed_now(&cache), (Lines{"extract_glimpse", "lrn", "softsign"}));
    workspace.steps[1].arguments["beta"] = "0.75";
    QCOMPARE(computed_now(nullptr), (Lines{"lrn", "softsign"}));
    QCOMPARE(computed_now(nullptr), Lines{});
    workspace.steps[1].arguments["beta"] = "0.50";
    QCOMPARE(computed_now(&cache), Lines{});
  }

  void moving_one_box_gives_what_a_fresh_run_does() {
    for (const char* layout : {"nhwc", "nchw"}) {
      Workspace workspace;
      const NodeId image = workspace.add(LoadedTensor{.tensor = ramp({1, 12, 12, 12})});
      workspace.add(Step{.op = &op_named("roi_align"),
                         .arguments = {{"size", "3,4"}, {"layout", layout}},
                         .inputs = {image, {}}});
      Step& step = workspace.steps[0];
      Engine engine;
      const auto check_with = [&](const std::vector<float>& boxes) {
        step.inputs[1] = Tensor::from({1, 2, 4}, boxes);
        FOVEA_SAME(evaluate(engine, workspace, {}).at(step.id).output, compute_node(workspace, step.id, {}));
      };
      check_with({1, 1, 7, 9, 2, 0, 5, 5});
      check_with({1, 1, 7, 9, 3, 0, 6, 5});
      // Padding is computed as a box of zeros, and then blanked.
      check_with({1, 1, 7, 9, NAN, NAN, NAN, NAN});
      check_with({1, 1, 7, 9, 0, 0, 0, 0});
      step.arguments["aligned"] = "true";
      check_with({1, 1, 7, 9, 0, 0, 4, 4});
      step.inputs[0] = softsign(ramp({1, 12, 12, 12}));
      check_with({1, 1, 7, 9, 0, 0, 4, 4});
    }
  }

  void a_long_chain_holds_few_results_and_repeats_no_step() {
    constexpr Index kSteps = 150;
    Workspace workspace;
    NodeId last = workspace.add(LoadedTensor{.tensor = ramp({1 << 20})});
    for (Index i = 0; i < kSteps; ++i)
      last = workspace.add(Step{.op = &op_named("softsign"), .inputs = {last}});
    const CountingBackend backend;
    Engine engine;
    std::map<NodeId, StepResult> results;
    const auto steps_computed_for = [&](NodeId shown) {
      engine.evaluate(workspace, {shown}, {.backend = &backend},
                      [&](NodeId id, const StepResult& result) { results[id] = result; });
      return std::ssize(std::exchange(backend.computed, {}));
    };
    QCOMPARE(steps_computed_for(last), kSteps);
    QCOMPARE(std::ssize(results), kSteps);
    QVERIFY(std::ranges::count_if(results, [](const auto& each) { return bool{each.second.output}; }) < 20);
    QCOMPARE(steps_computed_for(last), 0);
    QCOMPARE(steps_computed_for(workspace.steps[2].id), 3);
    FOVEA_SAME(results.at(workspace.steps[2].id).output, softsign(softsign(softsign(ramp({1 << 20})))));
  }

  void a_failed_step_fails_its_followers_and_recovers() {
    Workspace workspace = chain({"extract_glimpse", "softsign"});
    const Workspace sound = workspace;
    workspace.steps[0].inputs[1] = Tensor::from<float>({2}, {NAN, 0});
    Engine engine;
    auto results = evaluate(engine, workspace, {});
    QCOMPARE(results.at(2).error.value().culprit(), "offsets");
    QCOMPARE(results.at(3).error.value().what(), "features: step 1 has no result");
    QVERIFY(evaluate(engine, sound, {}).at(3).output);
  }

  void an_image_is_measured_once_and_the_cache_changes_no_result() {
    const Tensor image = ramp({2, 50, 50, 3});
    const GlimpseOptions options{.size = {9, 9}, .noise = Noise::gaussian};
    Cache cache(1 << 20);
    Index held = 0;
    for (const float x : {-1.0F, 0.99F}) {
      const Tensor offsets = Tensor::from<float>({2, 2}, {0, 0, 0, x});
      FOVEA_SAME(extract_glimpse(image, offsets, options, {.cache = &cache}),
                 extract_glimpse(image, offsets, options));
      QVERIFY(cache.held_bytes() > 0 && (held == 0 || cache.held_bytes() == held));
      held = cache.held_bytes();
    }
  }

  void the_cache_drops_the_least_recently_used() {
    Cache cache(25000);
    for (const char* key : {"a", "b"}) cache.keep(key, std::make_shared<int>(1), 10000);
    QVERIFY(cache.find<int>("a"));
    cache.keep("c", std::make_shared<int>(1), 10000);
    cache.keep("too large", std::make_shared<int>(1), 30000);
    QVERIFY(cache.find<int>("a") && cache.find<int>("c") && !cache.find<int>("b") &&
            !cache.find<int>("too large"));
  }

  void a_new_step_always_works_data() { add_op_rows(); }
  void a_new_step_always_works() {
    FOVEA_PROPERTY(40, [&op = op_of_row()] {
      Workspace workspace;
      const NodeId data =
          any_between(0, 9) == 0
              ? 0
              : workspace.add(LoadedTensor{.tensor = any_tensor(any_dims(0, 6, 500), any_of(kAllDTypes))});
      const NodeId step = workspace.add(new_step(workspace, op, data));
      Engine engine;
      const std::optional<Error> error = evaluate(engine, workspace, {}).at(step).error;
      RC_ASSERT(std::string(error ? error->what() : "") == "");
    });
  }

  void removing_a_node_removes_what_needs_it() {
    Workspace workspace = chain({"lrn", "lrn_grad", "softsign"});
    QVERIFY(workspace.steps[1].inputs[1] == Binding(1));
    workspace.remove(3);
    QCOMPARE(workspace.steps.size(), 1);
    workspace.remove(1);
    QVERIFY(workspace.steps.empty() && workspace.tensors.empty());
  }

  void a_lane_lets_a_short_job_finish_and_runs_only_the_newest() {
    Lane lane(std::chrono::hours(1));
    std::promise<void> started;
    std::promise<void> release;
    std::vector<int> finished;
    lane.submit([&](JobControl& control) {
      started.set_value();
      release.get_future().wait();
      Context{.control = &control}.check();
      finished.push_back(0);
    });
    started.get_future().wait();
    for (int i = 1; i <= 100; ++i) lane.submit([&, i](JobControl&) { finished.push_back(i); });
    release.set_value();
    lane.wait_until_idle();
    QCOMPARE(finished, (std::vector{0, 100}));
  }

  void a_lane_stops_a_long_job() {
    Lane lane(std::chrono::milliseconds(1));
    std::array<std::promise<void>, 2> started;
    for (std::promise<void>& start : started) {
      lane.submit([&](JobControl& control) { spin_until_stopped(control, start); });
      start.get_future().wait();
    }
    lane.cancel();
    lane.wait_until_idle();
    QCOMPARE(lane.progress(), 0);
  }

  void only_work_that_outlasts_a_wake_is_shared() {
    using std::chrono::microseconds;
    struct Kind {};
    auto now = JobPace::Clock::now() + std::chrono::seconds(1);
    const auto shares = [&](microseconds pause, Index chunks) {
      JobPace pace(typeid(Kind), now += pause);
      const bool is_shared = pace.is_worth_sharing(chunks);
      pace.note(chunks, now, now + chunks * microseconds(2));
      now += chunks * microseconds(2);
      return is_shared;
    };
    QVERIFY2(shares(microseconds(500), 2), "nothing is known of it");
    QVERIFY(!shares(microseconds(500), 10));
    QVERIFY(shares(microseconds(500), 100));
    QVERIFY2(shares(microseconds(5), 10), "the workers are still awake");
    QVERIFY(!shares(microseconds(5), 1));
    QVERIFY(!shares(microseconds(500), 10));
    QVERIFY(!shares(microseconds(5), 10));
    QVERIFY2(shares(microseconds(5), 10), "small jobs add up");
  }

  void the_earliest_failing_chunk_is_reported() {
    for (int round = 0; round < 200; ++round) {
      FOVEA_REFUSES(
          Context{.threads = 7}.for_chunks(100, 1,
                                           [](Range chunk) {
                                             // Long enough for the job to be shared.
                                             std::this_thread::sleep_for(std::chrono::microseconds(10));
                                             if (chunk.start >= 20) fail("chunk {}.", chunk.start);
                                           }),
          "chunk 20.");
    }
  }
};

FOVEA_TEST(EngineTest)

}  // namespace fovea::test

#include "engine_test.moc"
