#include "core/analysis/element_map.h"
#include "core/offers/lossless.h"
#include "core/ops/glimpse/windows.h"
#include "core/ops/registry.h"
#include "core/placement/places.h"
#include "tests/support/properties.h"

namespace fovea::test {

// The arithmetic that the window's editors rest on.
class GeometryTest : public QObject {
  Q_OBJECT

  static Coordinates any_coordinates() {
    const auto convention = static_cast<Convention>(any_between(0, 2));
    return convention == Convention::ram
               ? Coordinates{convention}
               : Coordinates{convention, any_between(0, 1) == 1, any_between(0, 1) == 1};
  }

  static Dims counts(const Dims& values, const std::string& shape) {
    const ElementMap map = map_elements(
        plan(op_named("periodic_resample"), {Spec{.shape = Shape(values)}}, {{"shape", shape}}), {});
    return {map.dropped, map.repeated, map.spilled};
  }

 private slots:
  void every_start_has_an_offset() {
    FOVEA_PROPERTY(3000, [] {
      const Coordinates coordinates = any_coordinates();
      const Index extent = any_of(Dims{1, 2, 28, 37, 451, 6000, 100000});
      const Index size = any_between(1, 70);
      const Index start = any_between(0, 1) == 0 ? any_between(-40, 3) : any_between(-extent, 2 * extent);
      RC_ASSERT(window_start(coordinates, offset_for_start(coordinates, start, extent, size), extent, size) ==
                start);
    });
  }

  void converted_offsets_give_the_same_glimpses() {
    FOVEA_PROPERTY(200, [] {
      const Tensor image = ramp({1, any_between(3, 40), any_between(3, 40), 1});
      const auto options_for = [size = std::array{any_between(1, 9), any_between(1, 9)}](Coordinates c) {
        return GlimpseOptions{size, c.convention, c.normalized, c.centered, Noise::zero};
      };
      const auto placing_for = [&](const GlimpseOptions& options) {
        const Op& op = op_named("extract_glimpse");
        return placing_on(op, Signature{.op = &op, .parsed_options = options}.arguments(), image.spec());
      };
      const GlimpseOptions from = options_for(any_coordinates());
      const GlimpseOptions to = options_for(any_coordinates());
      const Tensor offsets = any_tensor({5, 2}, DType::float32, from.normalized ? 0.6 : 12);
      RC_ASSERT(differences(
                    extract_glimpse(image, converted_places(offsets, placing_for(from), placing_for(to)), to),
                    extract_glimpse(image, offsets, from))
                    .isEmpty());
    });
  }

  void adding_and_removing_keep_the_other_glimpses() {
    Placing placing{.in = {2, 9, 9, 1}, .patches = {4, 3, 3, 1}, .per_image = 2};
    const Tensor added = with_place_added(ramp({2, 2, 2}), placing, 0, {-1, -2});
    FOVEA_SAME(added, Tensor::from<float>({2, 3, 2}, {0, 1, 2, 3, -1, -2, 4, 5, 6, 7, -1, -2}));
    placing.per_image = 3;
    FOVEA_SAME(with_place_removed(added, placing, 4),
               Tensor::from<float>({2, 2, 2}, {0, 1, -1, -2, 4, 5, -1, -2}));
  }

  void element_maps_count_what_a_resample_loses() {
    QCOMPARE(counts({3, 4}, "6,-1"), (Dims{0, 0, 0}));
    QCOMPARE(counts({3, 4}, "5,-1"), (Dims{2, 0, 0}));
    // Row 1 of the output reads positions 3 to 5 of a row of 4, so two of them lie in the next row.
    QCOMPARE(counts({3, 4}, "4,-1"), (Dims{2, 2, 4}));
  }

  void suggested_shapes_work() {
    FOVEA_PROPERTY(60, [] {
      const Op& op = op_named("periodic_resample");
      const Spec data{.shape = Shape(any_dims(1, 4, 2000, false))};
      RC_ASSERT(counts(data.shape.dims(),
                       any_of(op.offer<LosslessOffer>()->settings(data, {})).at("shape")) == (Dims{0, 0, 0}));
      const QString refusal = refusal_of([&] { plan(op, {data}, {{"shape", "100000,7,-1,-1"}}); });
      const QString nearest = refusal.section("that work are [", 1).section(']', 0, 0);
      RC_ASSERT(refusal_of([&] {
                  plan(op, {data}, {{"shape", nearest.toStdString()}});
                }).toStdString() == "(accepted)");
    });
  }

  void only_the_same_order_undoes_a_shuffle() {
    const Tensor image = ramp({1, 4, 6, 3});
    const Tensor deep = space_to_depth(image, {.block_size = 2});
    FOVEA_SAME(depth_to_space(deep, {.block_size = 2}), image);
    QVERIFY(!differences(depth_to_space(deep, {.block_size = 2, .order = Order::crd}), image).isEmpty());
    QCOMPARE(periodic_resample(deep, {.shape = {1, 4, 6, -1}}).at({0, 0, 1, 2}), image.at({0, 1, 0, 2}));
  }
};

FOVEA_TEST(GeometryTest)

}  // namespace fovea::test

#include "geometry_test.moc"
