#include "core/placement/footprint.h"

#include <cmath>
#include "core/placement/locations.h"
#include "tests/support/properties.h"

namespace fovea::test {

class FootprintTest : public QObject {
  Q_OBJECT

  static double any_number(Index lo, Index hi) {
    return static_cast<double>(any_between(100 * lo, 100 * hi)) / 100 + 0.00137;
  }

  static Footprint any_footprint() {
    return Footprint::around({any_number(-4, 24), any_number(-4, 20)}, any_number(2, 15), any_number(2, 15))
        .turned(any_between(0, 1) == 0 ? 0 : any_number(0, 7));
  }

 private slots:
  void blocks_are_the_pixels_whose_centres_are_inside() {
    FOVEA_PROPERTY(200, [] {
      const Footprint footprint = any_footprint();
      const ImageGeometry image{1, 16, 20, 1};
      std::vector<Window> blocks;
      for_each_block(footprint, image, [&](const Window& block) { blocks.push_back(block); });
      for (Index flat = 0; flat < image.image_size(); ++flat) {
        const Pixel at = image.pixel(flat);
        const Point share =
            footprint.share_at({static_cast<double>(at.x) + 0.5, static_cast<double>(at.y) + 0.5});
        const bool is_inside = std::min(share.x, share.y) >= 0 && std::max(share.x, share.y) < 1;
        RC_ASSERT(std::ranges::count_if(blocks, [&](const Window& block) {
                    return block.contains(at.y, at.x);
                  }) == (is_inside ? 1 : 0));
      }
    });
  }

  void a_stretch_moves_one_corner_and_keeps_the_opposite_one() {
    FOVEA_PROPERTY(200, [] {
      const Footprint before = any_footprint();
      const auto corner = static_cast<int>(any_between(0, 3));
      const Point by = Point{any_number(-1, 1), any_number(-1, 1)} * 0.5;
      const Footprint after = before.stretched(corner, by);
      const auto meet = [](Point a, Point b) { return std::hypot(a.x - b.x, a.y - b.y) < 1e-9; };
      RC_ASSERT(meet(after.corners[corner], before.corners[corner] + by));
      RC_ASSERT(meet(after.corners[(corner + 2) % 4], before.corners[(corner + 2) % 4]));
    });
  }

  void the_share_inside_is_an_area() {
    const ImageGeometry image{1, 16, 20, 1};
    QCOMPARE(share_inside(Footprint::around({0, 0}, 6, 6).turned(0.3), image), 0.25);
    QCOMPARE(share_inside(Footprint::around({20, 8}, 6, 3).turned(1), image), 0.5);
    QCOMPARE(share_inside(Footprint::around({-9, 8}, 6, 3), image), 0);
  }

  void a_place_may_have_two_axes() {
    const Placing thetas{.in = {2, 9, 9, 1}, .columns = {"a", "b", "c", "d", "e", "f"}, .place_dims = {2, 3}};
    const Tensor stored = ramp({4, 2, 2, 3});
    QCOMPARE(possible_axes(stored.spec(), thetas), std::vector{PathAxes::by_step});
    const Tensor places = read_places(stored, {PathAxes::by_step}, thetas);
    QCOMPARE(places.at({1, 3, 0, 2}), stored.at({3, 1, 0, 2}));
    FOVEA_SAME(stored_form(places, {PathAxes::by_step}, thetas, 0), stored);
  }
};

FOVEA_TEST(FootprintTest)

}  // namespace fovea::test

#include "footprint_test.moc"
