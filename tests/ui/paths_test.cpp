#include <QClipboard>
#include <QComboBox>
#include <QScrollBar>
#include <QSlider>

#include <cmath>
#include "core/fovea.h"
#include "core/io/literal.h"
#include "core/io/streams.h"
#include "tests/support/testing.h"
#include "tests/ui/driver.h"
#include "ui/tools/image_tiles.h"
#include "ui/views/placement/path_layer.h"
#include "ui/widgets/theme.h"

namespace fovea::test {
namespace {

// Opens a batch, and gives its glimpse step these locations through the Load button.
void load_run(Driver& driver, Index images, const Tensor& locations) {
  driver.open(stateless_random_uniform({{images, 28, 28, 1}}), "images.npy");
  driver.choose("extract_glimpse");
  save_tensor(locations, scratch_path("locations.npy"));
  driver.press("Load locations");
  driver.answer_dialog(scratch_path("locations.npy"));
}

QPointF node_of(Driver& driver, Index glimpse) {
  const ui::GlimpseEditor& editor = driver.session.glimpses;
  const ui::Canvas& canvas = driver.canvas("Input");
  for (const ui::ImageTile& tile : ui::image_tiles(canvas, editor.placing().in)) {
    if (tile.image == editor.placing().image_of(glimpse))
      return canvas.camera().to_screen(tile.on_plane(editor.anchor(glimpse)));
  }
  throw std::runtime_error("that image is not in view");
}

// [T,N,2] with three steps of two images.
Tensor two_paths() { return parse_literal("[[[-0.5,-0.5],[0.5,0]],[[0,0.5],[0,0]],[[0.5,-0.25],[1,1]]]"); }

}  // namespace

class PathsTest : public QObject {
  Q_OBJECT

 private slots:
  void locations_are_read_dragged_and_saved_as_they_were_laid_out() {
    Driver driver;
    load_run(driver, 2, two_paths());
    QCOMPARE(driver.find<QComboBox>("Location axes").currentText(), "[T,N,2]");
    FOVEA_SAME(driver.session.glimpses.places(),
               parse_literal("[[[-0.5,-0.5],[0,0.5],[0.5,-0.25]],[[0.5,0],[0,0],[1,1]]]"));
    driver.press("x, y");
    QVERIFY(driver.session.glimpses.place(1) == (Place{0.5, 0}));
    QCOMPARE(driver.pixel("Input", node_of(driver, 1) + QPointF(-6, 0)), ui::glimpse_colour(1).rgb());

    driver.drag(driver.canvas("Input"), node_of(driver, 1), node_of(driver, 1) + QPointF(30, 0));
    const float x = driver.session.glimpses.place(1)[1];
    QVERIFY(x > 0.1);
    FOVEA_SAME(driver.output(), extract_glimpse(load_tensor(scratch_path("images.npy")),
                                                driver.session.glimpses.places(), {.size = {8, 8}}));
    driver.press("Save locations");
    driver.answer_dialog(scratch_path("edited.npy"));
    FOVEA_SAME(load_tensor(scratch_path("edited.npy")),
               Tensor::from<float>({3, 2, 2}, {-0.5, -0.5, 0.5, 0, x, 0.5, 0, 0, 0.5, -0.25, 1, 1}));
    driver.press("Save locations");
    driver.answer_dialog(scratch_path("edited.csv"));
    QVERIFY(read_whole_file(scratch_path("edited.csv"))
                .starts_with("step,image,x,y\n0,0,-0.5,-0.5\n0,1,0.5,0\n"));

    const Tensor edited = driver.output();
    driver.open(scratch_path("edited.csv"));
    driver.press("Use as locations");
    QVERIFY(std::holds_alternative<NodeId>(driver.step().inputs[1]));
    FOVEA_SAME(driver.output(), edited);
  }

  void a_shape_that_fits_two_readings_asks_and_one_that_fits_none_says_why() {
    Driver driver;
    load_run(driver, 3, ramp({3, 3, 2}));
    QVERIFY(driver.text("Prompt: reading").contains("How is it to be read"));
    QVERIFY(driver.session.glimpses.place(1) == (Place{2, 3}));
    driver.press("[T,N,2]");
    QVERIFY(driver.session.glimpses.place(1) == (Place{6, 7}));
    QVERIFY(driver.session.glimpses.placing().units.value().counts_pixels);
    driver.pick_option("Location axes", "[N,T,2]");
    QVERIFY(driver.session.glimpses.place(1) == (Place{2, 3}));
    load_run(driver, 4, ramp({3, 3, 2}));
    QVERIFY(driver.text("Message").contains("[4,T,2] or [T,4,2]"));
  }

  void a_path_padded_with_nan_ends_early() {
    Driver driver;
    load_run(driver, 2, Tensor::from<float>({2, 3, 2}, {0, 0, 0.5, 0, NAN, NAN, 0, 0, 0, 0.5, 0.5, 0.5}));
    QVERIFY(!driver.shows("Message"));
    const Tensor glimpses = driver.output().view({6, 64});
    QCOMPARE(values_of(slice(glimpses, {"2"})), std::vector<double>(64));
    QVERIFY(std::ranges::min(values_of(slice(glimpses, {"5"}))) > 0);
    FOVEA_REFUSES(extract_glimpse(load_tensor(scratch_path("images.npy")),
                                  load_tensor(scratch_path("locations.npy")), {.size = {8, 8}}),
                  "offsets");
  }

  void a_run_opens_in_one_step_and_a_retina_takes_it_over() {
    const auto open_run = [](Driver& driver, const Tensor& locations) {
      save_tensor(ramp({2, 28, 28}), scratch_path("a.npy"));
      save_tensor(locations, scratch_path("b.npy"));
      driver.window.importer().open({scratch_path("a.npy"), scratch_path("b.npy")});
      Driver::settle();
    };
    Driver driver;
    open_run(driver, ramp({5, 3, 2}));
    QVERIFY(driver.text("Message").contains("has shape [5,3,2]"));
    open_run(driver, two_paths());
    const Tensor offsets = driver.session.glimpses.places();
    QCOMPARE(offsets.dims(), (Dims{2, 3, 2}));
    driver.click(driver.canvas("Input"), driver.place_of("Input", {0, 26, 1}));
    QVERIFY(!driver.window.isWindowModified());
    driver.choose("retina");
    QVERIFY(driver.session.attention.input_mode() == ui::InputMode::path);
    FOVEA_SAME(driver.output(), retina(ramp({2, 28, 28, 1}), offsets, {.size = {8, 8}}));
  }

  void a_table_finds_its_images_by_file_name() {
    const std::string folder = scratch_path("named");
    std::filesystem::create_directories(folder);
    for (const char* name : {"/cat.png", "/dog.png"})
      save_tensor(ramp({1, 12, 12, 1}, DType::uint8), folder + name);
    Driver driver;
    driver.choose("Open a folder");
    driver.answer_dialog(folder);
    const NodeId step = driver.session.document.current();
    QGuiApplication::clipboard()->setText("path,x,y\nval/dog.png,0.5,0.25\nval/cat.png,-0.5,0\n");
    driver.key(Qt::Key_V, Qt::ControlModifier);
    driver.press("Use as locations");
    QCOMPARE(driver.session.document.current(), step);
    const Tensor want = Tensor::from<double>({2, 2}, {0, -0.5, 0.25, 0.5});
    FOVEA_SAME(driver.session.glimpses.places(), want);
    FOVEA_SAME(driver.output(), extract_glimpse(load_tensor(folder), want, {.size = {4, 4}}));
    driver.choose("Save as");
    driver.answer_dialog(scratch_path("by-name.fovea"));
    Driver reopened;
    reopened.open(scratch_path("by-name.fovea"));
    FOVEA_SAME(reopened.session.glimpses.places(), want);
  }

  void three_grey_images_are_a_batch_if_their_locations_say_so() {
    Driver driver;
    driver.open(ramp({3, 28, 28}));
    driver.choose("extract_glimpse");
    save_tensor(ramp({3, 5, 2}), scratch_path("locations.npy"));
    driver.press("Load locations");
    driver.answer_dialog(scratch_path("locations.npy"));
    QCOMPARE(driver.session.glimpses.placing().in.images, 3);
    QCOMPARE(driver.session.glimpses.places().dims(), (Dims{3, 5, 2}));
  }

  void a_list_of_steps_in_a_file_is_one_path() {
    // The images take the first 512 bytes, and each step 16 more.
    std::string header = R"({"images":{"dtype":"U8","shape":[2,16,16],"data_offsets":[0,512]})";
    for (int step = 0; step < 12; ++step)
      header += fmt::format(R"(,"locs.{}":{{"dtype":"F32","shape":[2,2],"data_offsets":[{},{}]}})", step,
                            512 + 16 * step, 528 + 16 * step);
    header += "}";
    const std::uint64_t length = header.size();
    const std::string path = scratch_path("run.safetensors");
    write_file(path, std::string(reinterpret_cast<const char*>(&length), 8) + header + std::string(512, 'a') +
                         std::string(ramp({48}).data<char>(), 192));
    FOVEA_SAME(load_tensor(path + ":locs.*"), ramp({12, 2, 2}));
    Driver driver;
    driver.open(path);
    QCOMPARE(driver.session.glimpses.places().dims(), (Dims{2, 12, 2}));
    QVERIFY(driver.session.glimpses.place(10) == (Place{40, 41}));
  }

  void the_timeline_plays_and_the_seen_image_grows() {
    Driver driver;
    load_run(driver, 2, two_paths());
    driver.press("Seen");
    const auto unseen = [&] {
      return std::ranges::count(values_of(driver.canvas("Output").picture().marks),
                                static_cast<double>(Mark::unseen));
    };
    QCOMPARE(unseen(), 28 * 28 - 3 * 64);
    driver.find("Timeline").setFocus();
    driver.key(Qt::Key_Home);
    QCOMPARE(driver.text("Present step"), "t = 0");
    QCOMPARE(unseen(), 28 * 28 - 64);
    QCOMPARE(driver.canvas("Output").picture().tensor.at({5, 6, 0}),
             load_tensor(scratch_path("images.npy")).at({0, 5, 6, 0}));
    driver.key(Qt::Key_K);
    QTRY_COMPARE(driver.text("Present step"), "t = 2");
    driver.press("Play");
    QVERIFY(!driver.find<QAbstractButton>("Play").isChecked());

    driver.press("All visits");
    QCOMPARE(driver.session.attention.picture()->summary, "fill 12.5%, at the border 16.7%");
    const std::vector<double> counts = values_of(driver.canvas("Output").picture().tensor);
    QCOMPARE(std::accumulate(counts.begin(), counts.end(), 0.0), 5 * 64 + 16);
  }

  void the_contact_sheet_reaches_the_last_of_many_images() {
    constexpr Index kImages = 60000;
    Driver driver;
    load_run(driver, kImages, parse_literal("[[-0.5,-0.5],[0.5,0.5]]"));
    driver.press("Batch");
    driver.find("Scroll the sheet").setFocus();
    driver.key(Qt::Key_End);
    const QPointF last = driver.place_of("Input", {kImages - 1, 3, 24, 0});
    driver.click(driver.canvas("Input"), last);
    QCOMPARE(driver.session.glimpses.image(), kImages - 1);
    QCOMPARE(driver.canvas("Output").plane().arrangement().position[0], kImages - 1);
    // One path serves every image, so a drag on any of them moves it for all.
    driver.drag(driver.canvas("Input"), node_of(driver, 2 * kImages - 3),
                node_of(driver, 2 * kImages - 3) - QPointF(0, 15));
    QVERIFY(driver.session.glimpses.place(1)[0] < 0.4);
    QTest::mouseDClick(&driver.canvas("Input"), Qt::LeftButton, {}, last.toPoint());
    Driver::settle();
    QVERIFY(!driver.canvas("Input").is_sheet());
    QCOMPARE(driver.canvas("Input").plane().arrangement().position[0], kImages - 1);
  }

  void generated_locations_show_at_once_and_cancel_takes_them_back() {
    Driver driver;
    driver.choose("Open samples");
    const Tensor before = driver.output();
    driver.press("Generate locations");
    driver.type("count", "6");
    QCOMPARE(driver.output().dims()[0], 6);
    driver.type("count", "0");
    QVERIFY(driver.text("Dialog error").startsWith("count"));
    driver.press("Reject");
    FOVEA_SAME(driver.output(), before);
    QVERIFY(!driver.window.saver().has_unsaved_work());

    driver.press("Generate locations");
    driver.pick_option("from", "a saliency map");
    driver.pick_option("map", "coffee.png");
    driver.press("Accept");
    QCOMPARE(driver.output().dims()[0], 9);
    driver.choose("Undo");
    FOVEA_SAME(driver.output(), before);
  }
};

FOVEA_TEST(PathsTest)

}  // namespace fovea::test

#include "paths_test.moc"
