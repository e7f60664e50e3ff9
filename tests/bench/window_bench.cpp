// Drives the real window at 1920 x 1080 and prints its timings. It needs 6 GB of scratch space.
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <QApplication>
#include <QProcess>

#include <QScrollBar>
#include <random>

#include <cmath>
#include "core/engine/new_step.h"
#include "core/io/tensor_writer.h"
#include "core/ops/registry.h"
#include "core/ops/softmax/softmax.h"
#include "core/tensor/values.h"
#include "tests/ui/driver.h"
#include "tests/ui/random_edits.h"

namespace fovea::test {
namespace {

double milliseconds_of(const std::function<void()>& work) {
  QElapsedTimer timer;
  timer.start();
  work();
  return static_cast<double>(timer.nsecsElapsed()) / 1e6;
}

void report(const std::string& measure, std::vector<double> times) {
  std::ranges::sort(times);
  const auto at = [&](double share) {
    return times[static_cast<std::size_t>(share * static_cast<double>(times.size() - 1))];
  };
  fmt::print("{:<58} median {:7.2f} ms   95% {:7.2f} ms   worst {:7.2f} ms\n", measure, at(0.5), at(0.95),
             at(1));
}

double status_megabytes(const QByteArray& field) {
  QFile status("/proc/self/status");
  status.open(QIODevice::ReadOnly);
  const QByteArray text = status.readAll();
  return text.mid(text.indexOf(field) + field.size() + 1).trimmed().split(' ')[0].toDouble() / 1000;
}

// Waits as the event loop does, until the canvas has painted a frame of what `wanted` asks for.
void wait_for_paint(const ui::Canvas& canvas, const std::function<bool()>& wanted) {
  while (!(wanted() && canvas.is_painted())) QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
}

struct FullScreen : Driver {
  FullScreen() {
    window.resize(1920, 1080);
    window.reset_layout();
    settle();
  }

  double open_to_first_picture(const std::string& path) {
    return milliseconds_of([&] {
      window.importer().open({path});
      while (session.document.current() == 0) QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
      wait_for_paint(canvas(shows("Input") ? "Input" : "Output"), [] { return true; });
    });
  }
};

int show_first_picture() {
  ui::MainWindow window({&cpu_backend()}, cpu_backend());
  window.resize(1920, 1080);
  window.importer().open_samples();
  window.show();
  for (const ui::Canvas* canvas : window.findChildren<ui::Canvas*>()) {
    if (canvas->accessibleName() == "Input" || canvas->accessibleName() == "Output")
      wait_for_paint(*canvas, [] { return true; });
  }
  return 0;
}

std::string noise_file(const std::string& name, const Dims& dims) {
  save_tensor(stateless_random_uniform({.shape = dims}), scratch_path(name));
  return scratch_path(name);
}

void start_up() {
  std::vector<double> times(9);
  for (double& time : times)
    time = milliseconds_of(
        [] { QProcess::execute(QCoreApplication::applicationFilePath(), {"first-picture"}); });
  report("Start to first picture, and exit", times);
}

std::string large_photo() {
  const Tensor logits = make_pattern({PatternKind::ones, {1, 256}});
  save_tensor(cast(stateless_multinomial(
                       logits, {.num_samples = Index{4000} * 6000 * 3, .output_dtype = DType::int32}),
                   DType::uint8)
                  .view({1, 4000, 6000, 3}),
              scratch_path("photo.npy"));
  return scratch_path("photo.npy");
}

// Drags along a curve, and times each move until `wait` returns.
std::vector<double> time_a_drag(Driver& driver, const std::function<QPoint(int)>& point_at,
                                const std::function<void()>& wait) {
  QTest::mousePress(driver.window.windowHandle(), Qt::LeftButton, {}, point_at(0));
  std::vector<double> times;
  for (int i = 1; i <= 300; ++i) {
    times.push_back(milliseconds_of([&] {
      QTest::mouseMove(driver.window.windowHandle(), point_at(i));
      wait();
    }));
    QTest::qWait(4);
  }
  QTest::mouseRelease(driver.window.windowHandle(), Qt::LeftButton, {}, point_at(300));
  Driver::settle();
  return times;
}

void wait_for_output(Driver& driver) {
  const ui::Canvas& output = driver.canvas("Output");
  wait_for_paint(output, [&] {
    return driver.session.results.is_fresh(driver.step().id) && output.picture().tensor == driver.output();
  });
}

void drag_a_size() {
  FullScreen driver;
  driver.open(large_photo());
  driver.session.document.select(driver.session.document.workspace().tensors[0].id);
  driver.choose("resize");
  driver.pick_option("convention", "pillow");
  driver.pick_option("method", "cubic");
  driver.type("Shorter side", "2000");
  ui::Canvas& output = driver.canvas("Output");
  const QPoint corner = output.mapTo(&driver.window, output.camera().to_screen({3000, 2000}).toPoint());
  report("Mouse move to painted size, 24 MP, Pillow's cubic",
         time_a_drag(
             driver, [&](int i) { return corner - QPoint(3, 2) * (i % 100); },
             [] { QCoreApplication::processEvents(); }));
  report("  and to the exact result", time_a_drag(
                                          driver, [&](int i) { return corner - QPoint(3, 2) * (i % 100); },
                                          [&] { wait_for_output(driver); }));
}

void drag_on_a_photo() {
  FullScreen driver;
  driver.open(large_photo());
  driver.choose("extract_glimpse");
  driver.pick_option("noise", "gaussian");
  ui::Canvas& input = driver.canvas("Input");
  const auto at = [&](double y, double x) {
    return input.mapTo(&driver.window, input.camera().to_screen({x, y}).toPoint());
  };
  report("Mouse move to painted glimpses, 24 MP, gaussian fill",
         time_a_drag(
             driver, [&](int i) { return at(3800 - 12 * i, i == 0 ? 180 : 100 * std::sin(i / 9.0)); },
             [&] { wait_for_output(driver); }));
}

void drag_among_boxes() {
  FullScreen driver;
  std::vector<double> boxes = values_of(stateless_random_uniform({.shape = {1000, 4}}));
  for (std::size_t i = 0; i < boxes.size(); ++i)
    boxes[i] = i % 4 < 2 ? 380 * boxes[i] : boxes[i - 2] + 20 + 80 * boxes[i];
  save_tensor(Tensor::from({1000, 4}, boxes), scratch_path("boxes.npy"));
  driver.window.importer().open({source_path("resources/samples/coffee.png"), scratch_path("boxes.npy")});
  Driver::settle();
  ui::Canvas& input = driver.canvas("Input");
  const QPoint start = input.mapTo(&driver.window, input.camera().to_screen({200, 200}).toPoint());
  report(
      "Mouse move to painted crops, among 1,000 boxes",
      time_a_drag(
          driver, [&](int i) { return start + QPoint(2, 1) * (i % 100); }, [&] { wait_for_output(driver); }));
}

void move_a_query() {
  FullScreen driver;
  save_tensor(softmax(stateless_random_normal({.shape = {12, 1, 12, 197, 197}}), {-1}),
              scratch_path("attention.npy"));
  driver.window.importer().open({source_path("resources/samples/coffee.png"), scratch_path("attention.npy")});
  Driver::settle();
  driver.press("rollout");
  ui::Canvas& input = driver.canvas("Input");
  const ui::Canvas& output = driver.canvas("Output");
  std::vector<double> times;
  for (int patch = 0; patch < 196; ++patch) {
    const QPointF at(600 * (patch % 14 + 0.5) / 14, 400 * (std::floor(patch / 14.0) + 0.5) / 14);
    const Tensor before = output.picture().tensor;
    times.push_back(milliseconds_of([&] {
      QTest::mouseMove(driver.window.windowHandle(),
                       input.mapTo(&driver.window, input.camera().to_screen(at).toPoint()));
      wait_for_paint(output, [&] { return output.picture().tensor != before; });
    }));
    QTest::qWait(4);
  }
  report("Mouse move to painted rollout, 12 layers of 12 heads", times);
}

void step_a_seed() {
  FullScreen driver;
  driver.choose("stateless_random_normal");
  driver.type("shape", "1000,1000");
  for (const char* generator : {"torch", "numpy", "numpy_legacy", "jax"}) {
    driver.pick_option("generator", generator);
    std::vector<double> times(60);
    for (double& time : times) {
      time = milliseconds_of([&] {
        QTest::keyClick(&driver.find("seed 0"), Qt::Key_Up);
        wait_for_output(driver);
      });
      Driver::settle();
    }
    report(fmt::format("Key to painted normals, a million, {}", generator), times);
  }
}

void pan_and_zoom_while_computing(const std::string& path) {
  FullScreen driver;
  driver.open(path);
  ui::Document& document = driver.session.document;
  const NodeId image = document.workspace().tensors[0].id;
  driver.session.results.set_backend(reference_backend());
  const NodeId step = document.workspace().last_id + 1;
  document.add_step(new_step(document.workspace(), op_named("lrn"), image));
  document.select(image);
  ui::Canvas& canvas = driver.canvas("Output");
  wait_for_paint(canvas, [] { return true; });
  std::vector<double> frames;
  std::vector<double> turns;
  std::vector<double> fresh;
  for (int i = 0; i < 300 && !driver.session.results.is_fresh(step); ++i) {
    const QPointF at(700 + 300 * std::sin(i / 7.0), 400 + 200 * std::cos(i / 11.0));
    QWheelEvent wheel(at, canvas.mapToGlobal(at), {}, {0, i / 50 % 2 == 0 ? 60 : -60}, {}, {},
                      Qt::NoScrollPhase, false);
    QKeyEvent arrow(QEvent::KeyPress, i % 8 < 4 ? Qt::Key_Left : Qt::Key_Right, Qt::ControlModifier);
    fresh.push_back(milliseconds_of([&] {
      frames.push_back(milliseconds_of([&] {
        QApplication::sendEvent(&canvas, i % 2 == 0 ? static_cast<QEvent*>(&wheel) : &arrow);
        QCoreApplication::processEvents();
      }));
      while (!canvas.is_painted()) {
        QThread::usleep(300);
        turns.push_back(milliseconds_of([] { QCoreApplication::processEvents(); }));
      }
    }));
    QTest::qWait(4);
  }
  report(fmt::format("Pan and zoom, 100 MP, a step computing: {} frames", frames.size()), frames);
  report("  any other turn of the event loop", turns);
  report("  from the input to newly sampled pixels", fresh);
}

void scroll_a_contact_sheet() {
  FullScreen driver;
  driver.window.importer().open(
      {noise_file("digits.npy", {60000, 28, 28}), noise_file("paths.npy", {60000, 6, 2})});
  Driver::settle();
  driver.press("Batch");
  ui::Canvas& sheet = driver.canvas("Input");
  auto& bar = driver.find<QScrollBar>("Scroll the sheet");
  std::vector<double> times;
  for (int i = 1; i <= 300; ++i) {
    times.push_back(milliseconds_of([&] {
      bar.setValue(bar.maximum() / 300 * i);
      wait_for_paint(sheet, [] { return true; });
    }));
    QTest::qWait(4);
  }
  report("Scroll to painted sheet, 60,000 images with paths", times);
}

double megabytes_in_page_cache(int file, Index bytes) {
  void* pages = mmap(nullptr, bytes, PROT_READ, MAP_PRIVATE, file, 0);
  std::vector<unsigned char> present(ceil_div(bytes, getpagesize()));
  mincore(pages, bytes, present.data());
  munmap(pages, bytes);
  return static_cast<double>(std::ranges::count(present, 1)) * getpagesize() / 1e6;
}

void open_a_large_batch() {
  const std::string path = noise_file("batch.npy", {1300, 512, 512, 3});
  const int file = ::open(path.c_str(), O_RDONLY);
  posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED);
  FullScreen driver;
  const double time = driver.open_to_first_picture(path);
  Driver::settle();
  fmt::print("{:<58} {:.0f} ms, reading {:.0f} MB\n", "Open a 4.1 GB batch from disk to first picture", time,
             megabytes_in_page_cache(file, static_cast<Index>(std::filesystem::file_size(path))));
  ::close(file);
  std::filesystem::remove(path);
}

// 400 matrices of a language model's shape, as one sparse file with random values in the first.
void open_a_checkpoint() {
  constexpr Index kBytesEach = Index{2048} * 4096 * 2;
  constexpr Index kCount = 400;
  Lines entries;
  for (Index i = 0; i < kCount; ++i) {
    entries.push_back(fmt::format(
        R"("layers.{}.part{}.weight":{{"dtype":"BF16","shape":[2048,4096],"data_offsets":[{},{}]}})", i / 8,
        i % 8, i * kBytesEach, (i + 1) * kBytesEach));
  }
  std::string header = "{" + join(entries, ",") + "}";
  header.resize(ceil_div(std::ssize(header), 8) * 8, ' ');
  const std::string path = scratch_path("model.safetensors");
  const Index length = std::ssize(header);
  const Tensor first = cast(stateless_random_normal({.shape = {2048, 4096}}), DType::bfloat16);
  QFile file(QString::fromStdString(path));
  file.open(QIODevice::WriteOnly);
  file.write(reinterpret_cast<const char*>(&length), sizeof length);
  file.write(header.data(), length);
  file.write(reinterpret_cast<const char*>(first.bytes()), first.byte_size());
  file.resize(Index{sizeof length} + length + kCount * kBytesEach);
  file.close();
  FullScreen driver;
  const double before = status_megabytes("VmRSS");
  const double time = milliseconds_of([&] { driver.open(path); });
  fmt::print("{:<58} {:.0f} ms, {:.0f} MB more\n", "Open a 6.7 GB checkpoint of 400 tensors, until idle",
             time, status_megabytes("VmRSS") - before);
  std::filesystem::remove(path);
}

// In a process of its own, so that the peak is this tensor's alone.
int view_and_report(const std::string& path) {
  FullScreen driver;
  const double before = status_megabytes("VmHWM");
  const double time = driver.open_to_first_picture(path) + milliseconds_of(Driver::settle);
  const double memory = status_megabytes("VmHWM") - before;
  const double size = static_cast<double>(std::filesystem::file_size(path)) / 1e6;
  fmt::print("{:<58} {:.0f} ms, peak {:.0f} MB more, {:.2f} times its size\n",
             fmt::format("Open and fully draw {:.0f} MB of float32 RGB", size), time, memory, memory / size);
  return 0;
}

void many_edits() {
  FullScreen driver;
  driver.choose("Open samples");
  std::mt19937 random(1);
  Lines marks;
  for (int round = 0; round < 12; ++round) {
    for (int i = 0; i < 10000; ++i) edit_at_random(driver, random);
    Driver::settle();
    marks.push_back(fmt::format("{:.0f}", status_megabytes("VmRSS")));
  }
  fmt::print("{:<58} {} MB\n", "Memory after each 10,000 random edits", join(marks, ", "));
}

int run_benchmarks(const QStringList& arguments) {
  if (arguments.value(0) == "first-picture") return show_first_picture();
  if (arguments.value(0) == "view") return view_and_report(arguments[1].toStdString());
  const auto wanted = [&](const char* name) { return arguments.isEmpty() || arguments.contains(name); };
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  if (wanted("start")) start_up();
  if (wanted("edits")) many_edits();
  if (wanted("drag")) drag_on_a_photo();
  if (wanted("size")) drag_a_size();
  if (wanted("boxes")) drag_among_boxes();
  if (wanted("query")) move_a_query();
  if (wanted("seed")) step_a_seed();
  if (wanted("sheet")) scroll_a_contact_sheet();
  if (wanted("batch")) open_a_large_batch();
  if (wanted("checkpoint")) open_a_checkpoint();
  if (wanted("large")) {
    const std::string large = noise_file("large.npy", {1, 10000, 10000, 3});
    for (const std::string& path : {noise_file("tenth.npy", {1, 3162, 3162, 3}), large}) {
      QProcess::execute(QCoreApplication::applicationFilePath(), {"view", QString::fromStdString(path)});
    }
    pan_and_zoom_while_computing(large);
  }
  return 0;
}

}  // namespace
}  // namespace fovea::test

int main(int argc, char** argv) {
  if (qEnvironmentVariableIsEmpty("DISPLAY")) qputenv("QT_QPA_PLATFORM", "offscreen");
  const QApplication application(argc, argv);
  fovea::test::prepare_application();
  try {
    return fovea::test::run_benchmarks(QApplication::arguments().mid(1));
  } catch (const std::exception& error) {
    qCritical("%s", error.what());
    return 1;
  }
}
