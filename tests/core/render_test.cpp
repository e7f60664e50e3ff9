#include <cmath>
#include "core/render/frame.h"
#include "core/render/palette.h"
#include "tests/support/properties.h"

namespace fovea::test {

class RenderTest : public QObject {
  Q_OBJECT

  static std::string guessed(const Dims& dims, DType dtype = DType::float32) {
    std::string letters;
    for (const AxisRole role : guess_arrangement({dtype, Shape(dims)}).roles)
      letters += "HWCNG"[static_cast<int>(role)];
    return letters;
  }

  static std::vector<Argb> pixels_of(const Picture& picture, const Viewport& viewport, Sampling sampling) {
    std::vector<Argb> pixels(static_cast<std::size_t>(viewport.width) * viewport.height);
    render_frame(picture, viewport, sampling, pixels.data(), {});
    return pixels;
  }

 private slots:
  void images_show_at_their_own_brightness() {
    const auto white_of = [](const Spec& spec) {
      return natural_colouring(spec).value_or(Colouring{.hi = -1}).hi;
    };
    QCOMPARE(white_of({DType::uint8, Shape({40, 40, 3})}), 255);
    QCOMPARE(white_of({DType::uint16, Shape({28, 28})}), 65535);
    QCOMPARE(white_of(load_tensor(source_path("tests/files/more/deep.pgm")).spec()), 1023);
    QCOMPARE(white_of(load_tensor(source_path("tests/files/more/bits.tif")).spec()), 1);
    QCOMPARE(white_of({DType::uint8, Shape({40})}), -1);
    QCOMPARE(white_of({DType::float32, Shape({40, 40, 3})}), -1);
  }

  void a_palette_is_exact_for_few_colours_and_near_for_many() {
    std::vector<Argb> pixels = {0xffffffff, 0xfffefefe, 0, 0xff010203, 0xffffffff};
    IndexedPixels indexed = reduce_colours(pixels, 255);
    QCOMPARE(indexed.indices[2], 255);
    for (const int i : {0, 1, 3, 4}) QCOMPARE(indexed.palette.at(indexed.indices[i]), pixels[i]);
    pixels.clear();
    for (Argb i = 0; i < 0x10000; ++i) pixels.push_back(0xff400000 | i);
    indexed = reduce_colours(pixels, 256);
    for (std::size_t i = 0; i < pixels.size(); ++i) {
      for (const int shift : {0, 8, 16})
        QVERIFY(std::abs(static_cast<int>(indexed.palette[indexed.indices[i]] >> shift & 0xff) -
                         static_cast<int>(pixels[i] >> shift & 0xff)) <= 8);
    }
  }
  void axes_are_guessed_as_people_mean_them() {
    QCOMPARE(guessed({1, 300, 451, 3}), "NHWC");
    QCOMPARE(guessed({8, 3, 32, 32}), "GCHW");
    QCOMPARE(guessed({2, 96, 55, 55}), "NGHW");
    QCOMPARE(guessed({60000, 28, 28}), "NHW");
    QCOMPARE(guessed({1, 1000}) + guessed({4, 10}), "NGHW");
    QCOMPARE(guessed({1, 8, 8, 4}), "NHWG");
    QCOMPARE(guessed({8, 8, 4}, DType::uint8), "HWC");
    QCOMPARE(guessed({5}) + guessed({500}) + guessed({}), "WG");
  }

  void any_arrangement_shows_each_element_in_its_own_cell() {
    FOVEA_PROPERTY(300, [] {
      const Dims dims = any_dims(0, 5, 250, false);
      Arrangement arrangement = guess_arrangement({.shape = Shape(dims)});
      for (int turn = 0; turn < std::ssize(dims); ++turn) {
        const auto axis = static_cast<int>(any_between(0, std::ssize(dims) - 1));
        arrangement.assign(
            dims, axis,
            any_of(std::array{AxisRole::rows, AxisRole::columns, AxisRole::slider, AxisRole::grid}));
      }
      std::ranges::replace(arrangement.roles, AxisRole::channels, AxisRole::slider);
      const Dims index = any_index(dims);
      for (int axis = 0; axis < std::ssize(dims); ++axis)
        arrangement.position[axis] = arrangement.roles[axis] == AxisRole::slider ? index[axis] : 0;
      const Picture picture{
          .tensor = ramp(dims), .plane = Plane(dims, arrangement), .colouring = {ColourMap::grey, 0, 255}};
      const std::vector<CellBlock> blocks =
          picture.plane.blocks_of(Box::of_element(index), picture.plane.all());
      RC_ASSERT(blocks.size() == 1U);
      const Index y = blocks[0].rows.start;
      const Index x = blocks[0].columns.start;
      RC_ASSERT(picture.plane.flat_at(y, x).value_or(-1) == flat_index(dims, index));
      const Argb grey = 0xff000000 | 0x010101 * static_cast<Argb>(flat_index(dims, index));
      RC_ASSERT(pixels_of(picture, {3, static_cast<double>(x), static_cast<double>(y), 3, 3},
                          Sampling::area) == std::vector(9, grey));
    });
  }

  void zoomed_out_pixels_average_and_one_nan_stays_visible() {
    std::vector<float> values = std::vector<float>(1000 * 1000);
    for (std::size_t i = 0; i < values.size(); i += 2) values[i] = 254;
    values[777 * 1000 + 333] = NAN;
    values[1] = -INFINITY;
    const Tensor tensor = Tensor::from({1000, 1000}, values);
    const std::vector<Argb> pixels = pixels_of(
        {tensor, {}, Plane(tensor.dims(), guess_arrangement(tensor.spec())), {ColourMap::grey, 0, 255}},
        {0.01, 0, 0, 11, 10}, Sampling::area);
    QCOMPARE(pixels[7 * 11 + 3], kNanColour);
    QCOMPARE(pixels[0], kMinusInfinityColour);
    QCOMPARE(std::ranges::count(pixels, 0xff7f7f7f), 98);
    QCOMPARE(std::ranges::count(pixels, 0U), 10);
  }
};

FOVEA_TEST(RenderTest)

}  // namespace fovea::test

#include "render_test.moc"
