#include "core/render/first_look.h"
#include <cmath>
#include "core/io/label_list.h"
#include "core/render/tile_order.h"
#include "tests/support/testing.h"

namespace fovea::test {

namespace {

Tensor weights_of(const Dims& dims) { return stateless_random_normal({dims}); }

// Each channel is a noise of its own, enlarged until it is smooth.
Tensor smooth_maps(Index channels, Index rows, Index columns) {
  return resize(weights_of({1, 3, 3, channels}), {.size = {rows, columns}});
}

QString first_roles(const Tensor& tensor) {
  const std::map<AxisRole, char> letters = {{AxisRole::rows, 'H'},
                                            {AxisRole::columns, 'W'},
                                            {AxisRole::channels, 'C'},
                                            {AxisRole::grid, 'G'},
                                            {AxisRole::slider, 'N'}};
  QString text;
  for (const AxisRole role : first_arrangement(tensor).roles) text += letters.at(role);
  return text;
}

}  // namespace

class FirstLookTest : public QObject {
  Q_OBJECT

 private slots:
  void convolution_weights_show_as_kernels() {
    QCOMPARE(first_roles(weights_of({64, 64, 3, 3})), "GGHW");
    QCOMPARE(first_roles(weights_of({64, 3, 7, 7})), "GCHW");
    QCOMPARE(first_roles(weights_of({3, 3, 32, 64})), "HWGG");
    QCOMPARE(first_roles(weights_of({128, 64, 1, 1})), "HWNN");
  }

  void feature_maps_are_told_from_their_values_in_either_layout() {
    // The shape alone cannot tell.
    const Tensor maps = smooth_maps(32, 32, 32);
    QCOMPARE(first_roles(maps), "NHWG");
    QCOMPARE(first_roles(transpose(maps, {{0, 3, 1, 2}})), "NGHW");
  }

  void attention_shows_a_tile_a_head_and_tokens_a_matrix() {
    QCOMPARE(first_roles(softmax(weights_of({1, 3, 50, 50}), {-1})).right(3), "GHW");
    QCOMPARE(first_roles(weights_of({1, 197, 384})), "NHW");
  }

  void tokens_give_away_their_grid() {
    const Tensor patches = smooth_maps(64, 12, 18).view({1, 216, 64});
    const PatchGrid grid = patch_grid_of(pad(patches, {{0, 5, 0}, {0, 0, 0}})).value();
    QCOMPARE((Dims{grid.prefix, grid.rows, grid.columns}), (Dims{5, 12, 18}));
    QVERIFY(!patch_grid_of(weights_of({3, 8})));
  }

  void tiles_sort_by_their_finite_values() {
    const Tensor tiles = Tensor::from<float>({3, 1, 3}, {4, 4, 4, -9, 0, 9, NAN, 1, 11});
    const Plane plane(tiles.dims(), {{AxisRole::grid, AxisRole::rows, AxisRole::columns}, Dims(3)});
    QCOMPARE(sorted_tiles(tiles, plane, TileSort::mean, {}), (Dims{2, 0, 1}));
    QCOMPARE(sorted_tiles(tiles, plane, TileSort::deviation, {}), (Dims{1, 2, 0}));
    QCOMPARE(sorted_tiles(tiles, plane, TileSort::largest, {}), (Dims{2, 1, 0}));
  }

  void labels_come_from_lists_tables_and_tensors() {
    const Lines labels = {"tabby, cat", "say \"dog\"", "7"};
    QCOMPARE(split_labels(joined_labels(labels)), labels);
    for (const char* text : {"cat\ndog\n", "cat,dog", "My run\n\nid;LABEL\r\n0;cat\r\n1;dog\r\n"}) {
      write_file(scratch_path("labels.csv"), text);
      QCOMPARE(read_labels(scratch_path("labels.csv")), (Lines{"cat", "dog"}));
    }
    write_file(scratch_path("labels.csv"), "0,cat\n1,dog\n");
    FOVEA_REFUSES(read_labels(scratch_path("labels.csv")), "none is named label");
    FOVEA_REFUSES(parse_label_table("id,label\n0,\"two\nlines\"\n", "labels"), "runs over");
    save_tensor(ramp({2, 1}, DType::int64), scratch_path("labels.npy"));
    QCOMPARE(read_labels(scratch_path("labels.npy")), (Lines{"0", "1"}));
  }
};

FOVEA_TEST(FirstLookTest)

}  // namespace fovea::test

#include "first_look_test.moc"
