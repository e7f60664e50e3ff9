#include <sys/stat.h>

#include <QProcess>
#include <csignal>

#include "core/fovea.h"
#include "core/io/literal.h"
#include "tests/support/testing.h"
#include "tests/ui/driver.h"
#include "ui/live/showing.h"

namespace fovea::test {
namespace {

// Runs a script while this process's windows go on working. Gives all that it printed.
QString python(const QString& script) {
  QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
  environment.insert("PYTHONPATH", QString::fromStdString(source_path("app/python")));
  environment.insert("FOVEA_PROGRAM", QCoreApplication::applicationDirPath() + "/fovea");
  environment.insert("XDG_CONFIG_HOME", QString::fromStdString(scratch_path("settings")));
  QProcess process;
  process.setProcessEnvironment(environment);
  process.setProcessChannelMode(QProcess::MergedChannels);
  QEventLoop loop;
  QObject::connect(&process, &QProcess::finished, &loop, &QEventLoop::quit);
  process.start(FOVEA_PYTHON, {"-B", "-c", "import fovea, numpy as np\n" + script});
  loop.exec();
  Driver::settle();
  return process.readAll().trimmed();
}

struct Listening : Driver {
  Listening() {
    window.listen();
    settle();
  }

  Tensor named(const std::string& name) const {
    const std::vector<LoadedTensor>& tensors = session.document.workspace().tensors;
    const auto found = std::ranges::find(tensors, name, &LoadedTensor::name);
    return found == tensors.end() ? Tensor() : found->tensor;
  }
};

}  // namespace

class PythonTest : public QObject {
  Q_OBJECT

 private slots:
  void tensors_arrive_as_they_were_when_shown() {
    Listening driver;
    QCOMPARE(python(R"(
x = np.arange(24).reshape(2, 3, 4)
for name in "uint8 int16 uint32 int64 float16 float32 float64".split():
    fovea.show(np.asfortranarray(x.astype(np.dtype(name).newbyteorder(">"))), name)
fovea.show(np.float32(0), "scalar")
fovea.show(np.zeros((0, 2), bool), "empty")
fovea.show(x, "größe <b>")
x += 1)"),
             "");
    for (const DType dtype : {DType::uint8, DType::int16, DType::uint32, DType::int64, DType::float16,
                              DType::float32, DType::float64})
      FOVEA_SAME(driver.named(name_of(dtype)), ramp({2, 3, 4}, dtype));
    FOVEA_SAME(driver.named("scalar"), ramp({}));
    FOVEA_SAME(driver.named("empty"), ramp({0, 2}, DType::boolean));
    FOVEA_SAME(driver.canvas("Output").picture().tensor, ramp({2, 3, 4}, DType::int64));
    QCOMPARE(driver.session.document.workspace().label(driver.session.document.current()), "größe <b>");
  }

  void boxes_thetas_attention_and_maps_come_with_their_image() {
    Listening driver;
    QCOMPARE(python(R"(
found = dict(boxes=np.float32([[2, 3, 30, 20], [10, 12, 40, 31]]), labels=np.array([1, 0]), scores=np.array([0.5, 0.25]))
fovea.show(np.zeros((32, 48, 3), "uint8"), "a", boxes=found, labels={0: "cat", 1: "<b>dog"}, size=4))"),
             "");
    QCOMPARE(driver.session.glimpses.name_of(0), "<b>dog 0.50");
    QCOMPARE(driver.output().dims(), (Dims{2, 4, 4, 3}));
    QCOMPARE(
        python(
            R"(fovea.show(np.zeros((1, 3, 32, 48)), "b", theta=[[[0.5, 0, 0], [0, 0.5, 0]]], size=(2, 3)))"),
        "");
    QCOMPARE(driver.output().dims(), (Dims{1, 3, 2, 3}));
    QCOMPARE(
        python(
            R"(fovea.show(np.zeros((1, 3, 32, 48)), "c", attention=(np.full((1, 2, 25, 25), 0.04),) * 3, rollout=True))"),
        "");
    QCOMPARE(driver.output().dims(), (Dims{1, 1, 4, 6}));
    QVERIFY(driver.canvas("Output").picture().backdrop);
    QCOMPARE(python(R"(fovea.show(np.zeros((32, 48, 3)), "d", overlay=np.eye(5)))"), "");
    QCOMPARE(driver.canvas("Output").plane().across().extent, 48);
    QVERIFY(python("fovea.show(np.eye(9), boxes=np.ones((2, 4)), labels=['one'])")
                .contains("1 labels for 2 boxes"));
  }

  void a_loop_replaces_its_tensor_and_drops_frames() {
    Listening driver;
    python("fovea.show(np.zeros(3), 'loss')");
    driver.choose("softsign");
    int frames = 0;
    connect(&driver.session.document, &ui::Document::changed, this, [&] { ++frames; });
    QCOMPARE(python("for i in range(3001): fovea.show(np.full(3, i / 1000), 'loss')"), "");
    QCOMPARE(driver.session.document.workspace().tensors.size(), 1);
    FOVEA_SAME(driver.output(), Tensor::from<double>({3}, {0.75, 0.75, 0.75}));
    QVERIFY(frames > 0 && frames < 3001);
    disconnect(&driver.session.document, nullptr, this, nullptr);
  }

  void the_last_frame_of_a_forked_worker_arrives() {
    Listening driver;
    QCOMPARE(python("import multiprocessing\nmultiprocessing.Process(target=fovea.show, "
                    "args=(np.arange(4.0), 'child')).start()"),
             "");
    FOVEA_SAME(driver.named("child"), ramp({4}, DType::float64));
  }

  void glimpses_and_comparisons_open_their_views() {
    Listening driver;
    QCOMPARE(python(R"(
images = np.arange(2 * 144, dtype="f").reshape(2, 1, 12, 12)
for x in (0, 0.5):
    fovea.show(images, glimpses=[np.float32([[x, 0], [0, 0]])] * 3, size=2, scales=2, convention="ram")
    print(fovea.flush()))"),
             "True\nTrue");
    FOVEA_SAME(driver.output(),
               retina(ramp({2, 1, 12, 12}), parse_literal("[[[0.5,0],[0.5,0],[0.5,0]],[[0,0],[0,0],[0,0]]]"),
                      {.size = {2, 2}, .scales = 2, .convention = Convention::ram, .layout = Layout::nchw}));
    QVERIFY(driver.session.attention.input_mode() == ui::InputMode::path);
    QCOMPARE(python("fovea.compare([1, 2, 3], [1, 2, 5])"), "");
    QVERIFY(driver.text("Comparison").startsWith("1 of 3 elements differ"));
  }

  void locations_are_read_as_stated_and_as_their_shape_changes() {
    Listening driver;
    const auto show = [](const QString& arguments) {
      return python("x = np.ones((2, 9, 9, 1)); at = np.arange(12, dtype='f').reshape(3, 2, 2) / 16\n" +
                    arguments);
    };
    QCOMPARE(show("fovea.show(x, 'list', glimpses=list(at[:2]), pairs='x,y')"), "");
    QVERIFY(!driver.shows("Prompt: reading"));
    QVERIFY(driver.session.glimpses.place(1) == (Place{5 / 16.0, 4 / 16.0}));
    QCOMPARE(show("fovea.show(x, 'square', glimpses=at[:2])"), "");
    QVERIFY(driver.shows("Prompt: reading"));
    QCOMPARE(show("fovea.show(x, 'growing', glimpses=at[:2]); fovea.flush(); fovea.show(x, 'growing', "
                  "glimpses=at)"),
             "");
    QVERIFY(!driver.shows("Prompt: reading"));
    QCOMPARE(driver.session.glimpses.places().dims(), (Dims{2, 3, 2}));
    QVERIFY(show("fovea.show(x, glimpses=at, axes='T,N')").contains("N,T,2"));
    QVERIFY(show("fovea.show(x, glimpses=at, size=2, scalez=2)").contains("fovea: scalez: no glimpse op"));
  }

  void an_edit_during_a_loop_is_pointed_out_once() {
    Driver driver;
    ui::Message message{
        ui::Message::View::glimpses, true, {{"x", ramp({1, 9, 9, 1})}, {"at", parse_literal("[[0,0]]")}}};
    const auto send = [&] {
      ui::show_message(driver.session, message);
      message.is_first = false;
      Driver::settle();
    };
    send();
    for (const char* button : {"Follow again", "Dismiss at"}) {
      QVERIFY(driver.session.glimpses.place(0) == (Place{0, 0}));
      driver.session.glimpses.move(0, {0.5, 0.5});
      send();
      driver.press(button);
      send();
      QVERIFY(!driver.shows("Prompt: at"));
    }
    QVERIFY(driver.session.glimpses.place(0) == (Place{0.5, 0.5}));
  }

  void refusals_reach_the_script() {
    Listening driver;
    QVERIFY(python("fovea.show(np.ones(2, complex))").contains("TypeError: the tensor has type complex128"));
    QVERIFY(
        python("fovea.show(np.ones((1, 9, 9, 1)), glimpses=np.ones((2, 2)), size=0); print(fovea.flush())")
            .contains(QRegularExpression("size: got '0,0'.*\nFalse")));
    QVERIFY(python(R"(
for locations in np.ones((3, 5, 3)), np.zeros((3, 2, 2)):
    fovea.show(np.ones((2, 9, 9, 1)), "retried", glimpses=locations, size=np.array(2))
    print(fovea.flush()))")
                .endsWith("False\nTrue"));
    FOVEA_SAME(driver.session.glimpses.places(), Tensor::from({2, 3, 2}, std::vector<double>(12)));
    const MemoryLimit limit(1 << 20);
    const QString said =
        python("fovea.show(np.ones(1 << 20), 'huge'); fovea.flush(); fovea.show(np.ones(2), 'next')");
    QVERIFY2(said.contains("memory limit"), qPrintable(said));
    QVERIFY(!driver.named("huge") && driver.named("next"));
  }

  void only_this_user_can_reach_the_socket() {
    const std::string folder = ui::Listener::folder().toStdString();
    {
      const Listening driver;
      QCOMPARE(std::filesystem::status(folder).permissions(), std::filesystem::perms::owner_all);
      QVERIFY(std::filesystem::is_socket(folder + "/socket"));
    }
    chmod(folder.c_str(), 0755);
    const auto mend = qScopeGuard([&] { chmod(folder.c_str(), 0700); });
    Listening driver;
    QVERIFY(driver.text("Message").contains("no one else"));
    QVERIFY(!std::filesystem::exists(folder + "/socket"));
    QVERIFY(python("fovea.show(np.ones(2))").contains("PermissionError"));
  }

  void show_starts_a_window_whose_work_survives_a_kill() {
    QDir(ui::Recovery::folder()).removeRecursively();
    QCOMPARE(python("fovea.show(np.arange(6.0), 'precious')"), "");
    qint64 window = 0;
    QVERIFY(QLockFile(ui::Listener::folder() + "/lock").getLockInfo(&window, nullptr, nullptr));
    const bool has_copy =
        QTest::qWaitFor([] { return !QDir(ui::Recovery::folder()).entryList({"*.fovea"}).isEmpty(); }, 30000);
    QCOMPARE(kill(static_cast<pid_t>(window), SIGKILL), 0);
    QVERIFY(has_copy);

    Listening driver;
    QTRY_VERIFY((driver.window.recovery().offer(), Driver::settle(), driver.shows("Recover")));
    driver.press("Recover");
    FOVEA_SAME(driver.named("precious"), ramp({6}, DType::float64));
  }
};

FOVEA_TEST(PythonTest)

}  // namespace fovea::test

#include "python_test.moc"
