#include "core/render/ranges.h"
#include "core/ops/random/random.h"
#include "tests/support/testing.h"

namespace fovea::test {

class RangesTest : public QObject {
  Q_OBJECT

  static Picture picture_of(const Dims& dims, const std::vector<double>& values, RangeRule rule) {
    const Tensor tensor = Tensor::from(dims, values);
    const Plane plane(dims, image_arrangement(tensor.spec(), "hw"));
    return {.tensor = tensor, .plane = plane, .colouring = measured_colouring(tensor, plane, rule, {})};
  }
  static Argb colour_of_cell(const Picture& picture, Index y, Index x) {
    Argb pixel = 0;
    render_frame(picture, {1, static_cast<double>(x), static_cast<double>(y), 1, 1}, Sampling::nearest,
                 &pixel, {});
    return pixel;
  }
  static std::vector<double> bell() { return values_of(stateless_random_normal({.shape = {200, 200}})); }

 private slots:
  void outliers_and_masks_do_not_decide_the_automatic_range() {
    for (const double masked : {-1e4, -65504.0, -1e9, -3.4e38, -HUGE_VAL, std::nan("")}) {
      std::vector<double> scores = bell();
      for (std::size_t i = 0; i < scores.size(); ++i) scores[i] = i % 200 > i / 200 ? masked : scores[i];
      scores[0] = 90;
      const Colouring colouring = picture_of({200, 200}, scores, RangeRule::bulk).colouring;
      QVERIFY(colouring.map == ColourMap::diverging && colouring.hi > 2 && colouring.hi < 3 &&
              colouring.clips_high);
    }
    const Colouring mask = picture_of({2, 2}, {0, -1e9, 0, 0}, RangeRule::bulk).colouring;
    QVERIFY(mask.lo == -1 && mask.hi == 0 && mask.clips_low);
  }

  void even_and_sparse_values_keep_their_whole_range() {
    const Colouring even = picture_of({100, 100}, values_of(ramp({10000})), RangeRule::bulk).colouring;
    QVERIFY(even.lo == 0 && even.hi == 9999 && !even.clips_high);
    std::vector<double> sparse(10000);
    sparse[77] = 5;
    QCOMPARE(picture_of({100, 100}, sparse, RangeRule::bulk).colouring.hi, 5);
  }

  void the_other_rules_colour_as_they_say() {
    const auto& table = colour_table(ColourMap::viridis);
    const Picture decades = picture_of({1, 4}, {1, 10, 100, 1000}, RangeRule::logarithmic);
    QCOMPARE(colour_of_cell(decades, 0, 1), table[85]);
    QCOMPARE(picture_of({1, 2}, {1, 3}, RangeRule::symmetric).colouring.lo, -3);
    const Picture tiles = picture_of({2, 1, 2}, {1, 2, 100, 300}, RangeRule::each_tile);
    for (const CellBlock& tile : tiles.plane.blocks_of(Box::of_all({2, 1, 2}), tiles.plane.all())) {
      QCOMPARE(colour_of_cell(tiles, tile.rows.start, tile.columns.start), table[0]);
      QCOMPARE(colour_of_cell(tiles, tile.rows.start, tile.columns.start + 1), table[255]);
    }
  }
};

FOVEA_TEST(RangesTest)

}  // namespace fovea::test

#include "ranges_test.moc"
