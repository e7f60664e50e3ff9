#include "core/analysis/attention.h"

#include "core/analysis/generate_locations.h"
#include "core/fovea.h"
#include "core/io/literal.h"
#include "core/op/run.h"
#include "core/op/sweep.h"
#include "core/ops/glimpse/windows.h"
#include "core/ops/registry.h"
#include "core/placement/locations.h"
#include "core/render/frame.h"
#include "core/tensor/statistics.h"
#include "core/tensor/values.h"
#include "tests/support/properties.h"

namespace fovea::test {
namespace {

Placing plain_placing(const Dims& images, const Arguments& more = {}) {
  Arguments arguments = more;
  arguments.emplace("size", "4,4");
  return placing_on(op_named("extract_glimpse"), arguments, {DType::float32, Shape(images)});
}

Call any_retina() {
  const Index images = any_between(1, 2);
  const bool first = any_between(0, 1) == 0;
  const Index height = any_between(3, 14);
  const Index width = any_between(3, 14);
  return make_call(
      op_named("retina"),
      {any_tensor(first ? Dims{images, 2, height, width} : Dims{images, height, width, 2}, DType::float32),
       stateless_random_normal({{images, any_between(1, 4), 2}, {any_between(0, 999), 0}})},
      {{"size", fmt::format("{},{}", any_between(1, 4), any_between(1, 4))},
       {"scales", std::to_string(any_between(1, 3))},
       {"layout", first ? "nchw" : "nhwc"},
       {"convention", any_of(Lines{"tf1", "ram"})}});
}

}  // namespace

class AttentionTest : public QObject {
  Q_OBJECT

 private slots:
  void shapes_have_their_readings() {
    const auto readings = [](const Dims& dims, Index images) {
      return possible_axes({DType::float32, Shape(dims)}, {.in = {images}});
    };
    using Readings = std::vector<PathAxes>;
    QCOMPARE(readings({5, 6, 2}, 5), Readings{PathAxes::by_image});
    QCOMPARE(readings({6, 5, 2}, 5), Readings{PathAxes::by_step});
    QCOMPARE(readings({6, 2}, 5), Readings{PathAxes::shared});
    QCOMPARE(readings({5, 5, 2}, 5), (Readings{PathAxes::by_image, PathAxes::by_step}));
    QCOMPARE(readings({5, 2}, 5), (Readings{PathAxes::by_image, PathAxes::shared}));
    QCOMPARE(readings({6, 1, 2}, 1), Readings{PathAxes::by_step});
    QVERIFY(readings({4, 6, 2}, 5).empty() && readings({5, 6, 3}, 5).empty());
  }

  void every_reading_finds_each_location_and_saves_it_back() {
    FOVEA_PROPERTY(150, [] {
      const Index images = any_between(1, 4);
      const Index steps = any_between(1, 4);
      const Reading reading{any_of(std::array{PathAxes::by_image, PathAxes::by_step, PathAxes::shared}),
                            any_between(0, 1) == 1};
      const Placing placing = plain_placing({images, 9, 9, 1}, {{"convention", any_of(Lines{"tf1", "ram"})}});
      const auto index_of = [&](Index image, Index step, Index last) {
        return std::array{Dims{image, step, last}, Dims{step, image, last},
                          Dims{step, last}}[static_cast<int>(reading.axes)];
      };
      const Tensor stored = any_tensor(index_of(images, steps, 2), DType::float64);
      const Tensor offsets = read_places(stored, reading, placing);
      RC_ASSERT(offsets.dims() == (Dims{images, steps, 2}) &&
                offsets.spec().shape == places_spec(stored.spec(), reading, placing).shape);
      for (Index i = 0; i < images * steps; ++i)
        RC_ASSERT(offsets.flat_at(2 * i + placing.column("y")) ==
                  stored.at(index_of(i / steps, i % steps, *reading.x_first ? 1 : 0)));

      save_locations(stored, reading, placing, scratch_path("locations.npy"), {});
      RC_ASSERT(differences(load_tensor(scratch_path("locations.npy")), stored).isEmpty());
      save_locations(stored, reading, placing, scratch_path("locations.csv"), {});
      const Tensor table = load_tensor(scratch_path("locations.csv"));
      const Reading by_header{reading.axes == PathAxes::shared ? PathAxes::shared : PathAxes::by_image};
      RC_ASSERT(differences(read_places(table, by_header, placing), offsets).isEmpty());
    });
  }

  void visits_and_the_seen_image_match_a_plain_calculation() {
    FOVEA_PROPERTY(120, [] {
      const Call call = any_retina();
      const Placing placing = placing_of(call);
      const Tensor output = run(call);
      const Range own = placing.places_of(placing.in.images - 1);
      const Range taken{own.start, any_between(own.start + 1, own.stop)};
      const Visits visits = count_visits(placing, call.inputs[1], taken);
      const Seen earlier =
          rebuild_seen(placing, call.inputs[1], output, {own.start, any_between(own.start, own.stop)});
      const Seen seen = rebuild_seen(placing, call.inputs[1], output, taken, earlier);
      for (Index flat = 0; flat < seen.image.size(); ++flat) {
        const Pixel at = placing.in.pixel(flat);
        Index covers = 0;
        std::optional<Scalar> top;
        for (Index level = 0; level < placing.levels; ++level) {
          for (Index glimpse = taken.stop - 1; glimpse >= taken.start; --glimpse) {
            const Window window = window_at(glimpse_geometry(call).level(level), call.inputs[1], glimpse);
            if (!window.contains(at.y, at.x)) continue;
            covers += level == 0 ? 1 : 0;
            const Pixel cell{glimpse * placing.levels + level, (at.y - window.rows.start) >> level,
                             (at.x - window.columns.start) >> level, at.channel};
            if (!top) top = output.flat_at(placing.stacked().flat(cell));
          }
        }
        RC_ASSERT(visits.counts.data<Index>()[at.y * placing.in.width + at.x] == covers);
        RC_ASSERT((seen.marks.data<Mark>()[flat] == Mark::none) == top.has_value());
        if (top) RC_ASSERT(seen.image.flat_at(flat) == *top);
      }
    });
  }

  void a_collapsed_policy_shows_in_the_shares() {
    const Visits visits =
        count_visits(plain_placing({1, 20, 20, 1}), parse_literal("[[1,1],[0,-1],[0,0],[0.8,0]]"), {0, 4});
    QCOMPARE(visits.border_share, 0.5);
    QCOMPARE(visits.fill_share, (0.75 + 0.5) / 4);
  }

  void a_grid_tiles_the_image_in_every_convention() {
    for (const Arguments& mode :
         std::vector<Arguments>{{},
                                {{"convention", "ram"}},
                                {{"normalized", "false"}},
                                {{"convention", "tf2"}, {"normalized", "false"}, {"centered", "false"}}}) {
      const Placing placing = plain_placing({1, 8, 16, 1}, mode);
      const Statistics counts =
          statistics_of(count_visits(placing, generate_locations({.count = 8}, placing), {0, 8}).counts);
      QVERIFY(counts.lo == 1 && counts.hi == 1);
    }
  }

  void a_cloud_has_its_centre_and_deviation_and_follows_its_seed() {
    const Placing placing = plain_placing({2, 10, 10, 1}, {{"centered", "false"}});
    LocationRecipe cloud{
        .source = LocationSource::cloud, .count = 5000, .centre_y = 0.2, .centre_x = 0.7, .deviation = 0.1};
    const Tensor offsets = generate_locations(cloud, placing);
    const std::vector<Statistics> axes = grouped_statistics(offsets, {1, 10000, 2}, {});
    QVERIFY(std::abs(axes[0].mean - 0.2) < 0.005 && std::abs(axes[1].mean - 0.7) < 0.005 &&
            std::abs(axes[1].deviation() - 0.1) < 0.005);
    FOVEA_SAME(generate_locations(cloud, placing), offsets);
    cloud.seed[1] = 1;
    QVERIFY(!differences(generate_locations(cloud, placing), offsets).isEmpty());
  }

  void saliency_draws_are_those_of_the_multinomial() {
    const Placing placing = plain_placing({1, 20, 30, 1}, {{"normalized", "false"}, {"centered", "false"}});
    LocationRecipe recipe{.source = LocationSource::saliency,
                          .count = 50,
                          .seed = {3, 4},
                          .saliency = parse_literal("[[0,1,0],[0,0,3]]")};
    const Tensor offsets = generate_locations(recipe, placing);
    const Tensor cells =
        stateless_multinomial(parse_literal("[[-inf,0,-inf,-inf,-inf,1.0986123]]"), {50, {3, 4}});
    for (Index i = 0; i < 50; ++i)
      QVERIFY(offset_at(offsets, {}, i) == (cells.data<Index>()[i] == 1 ? Offset{5, 15} : Offset{15, 25}));
    recipe.saliency = parse_literal("[[0,-1]]");
    FOVEA_REFUSES(generate_locations(recipe, placing), "negative");
  }

  void sweeps_are_exact_at_any_size() {
    const auto sweep_values = [](const Param& param, const char* from, const char* to, Index frames) {
      Lines values;
      for (Index frame = 0; frame < frames; ++frame)
        values.push_back(sweep_value(param, from, to, frames, frame));
      return values;
    };
    const Op& glimpse = op_named("extract_glimpse");
    QCOMPARE(sweep_values(*glimpse.param_named("size"), "8,2", "2,5", 3), (Lines{"8,2", "5,4", "2,5"}));
    QCOMPARE(sweep_values(*glimpse.param_named("seed"), "-9223372036854775808,9223372036854775805",
                          "9223372036854775806,9223372036854775807", 3)[1],
             "-1,9223372036854775806");
    QCOMPARE(sweep_values(*op_named("lrn").param_named("beta"), "0.1", "0.4", 4),
             (Lines{"0.1", "0.2", "0.3", "0.4"}));
    FOVEA_REFUSES(sweep_values(*glimpse.param_named("noise"), "zero", "uniform", 2), "not a number");
  }
};

FOVEA_TEST(AttentionTest)

}  // namespace fovea::test

#include "attention_test.moc"
