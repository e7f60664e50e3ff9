#include <cmath>
#include "core/io/box_text.h"
#include "core/op/backend.h"
#include "core/ops/boxes/boxes.h"
#include "core/ops/grids/grids.h"
#include "tests/support/testing.h"

namespace fovea::test {

class SamplingTest : public QObject {
  Q_OBJECT

 private slots:
  void printed_boxes_are_read_with_their_labels_data() {
    QTest::addColumn<QString>("text");
    QTest::newRow("records")
        << "Sure!\n```json\n[{\"bbox_2d\": [12, 30, 200, 220], \"label\": \"tabby cat\"}]\n```";
    QTest::newRow("pipeline") << "[{'score': 0.9, 'label': 'tabby cat', 'box': {'xmin': 12, 'ymin': 30, "
                                 "'xmax': 200, 'ymax': 220}}]";
    QTest::newRow("columns") << "{'bboxes': [[12, 30, 200, 220]], 'labels': ['tabby cat']}";
    QTest::newRow("tags") << "<ref>tabby cat</ref><box>(12,30),(200,220)</box>";
    QTest::newRow("lines") << "tabby cat: [12, 30, 200, 220]";
  }

  void printed_boxes_are_read_with_their_labels() {
    QFETCH(QString, text);
    const Tensor boxes = parse_box_text(text.toStdString());
    QVERIFY(boxes);
    QCOMPARE(values_of(boxes), (std::vector<double>{12, 30, 200, 220}));
    QCOMPARE(boxes.spec().boxes->labels, Lines{"tabby cat"});
  }

  void a_box_far_larger_than_its_image_costs_no_more_than_the_image() {
    const Tensor huge = Tensor::from<float>({1, 4}, {0, 0, 1e7, 1e7});
    for (const Backend* backend : {&reference_backend(), &cpu_backend()}) {
      const Tensor out = roi_align(make_pattern({PatternKind::ones, {1, 9, 9, 1}}), huge,
                                   {.size = {1, 1}, .aligned = true}, {.backend = backend});
      QVERIFY(std::abs(out.flat_at(0).to_double() * 1e14 - 100) < 1e-3);
    }
  }

  void a_nan_reaches_only_the_samples_that_read_it() {
    std::vector<float> pixels(64 * 64, 1);
    pixels.front() = pixels.back() = NAN;
    const Tensor image = Tensor::from({1, 64, 64, 1}, pixels);
    for (const Backend* backend : {&reference_backend(), &cpu_backend()}) {
      const Context context{.backend = backend};
      const Tensor across_the_edge = Tensor::from<float>({1, 2, 3}, {2, 0, 0, 0, 0.5, 0});
      const Tensor box = Tensor::from<float>({1, 4}, {0.25, -1, 0.75, 2});
      for (const Tensor& out : {spatial_transformer(image, across_the_edge, {.size = {40, 40}}, context),
                                crop_and_resize(image, box, {.size = {40, 40}}, context)})
        QVERIFY(
            std::ranges::all_of(values_of(out), [](double value) { return value >= 0 && value < 1.001; }));
    }
  }
};

FOVEA_TEST(SamplingTest)

}  // namespace fovea::test

#include "sampling_test.moc"
