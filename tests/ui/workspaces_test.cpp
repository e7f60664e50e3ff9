#include <sys/resource.h>
#include <sys/wait.h>

#include <QMessageBox>
#include <QMimeData>
#include <csignal>

#include <cmath>
#include "core/fovea.h"
#include "core/io/literal.h"
#include "core/ops/registry.h"
#include "core/suites/suite.h"
#include "core/tensor/values.h"
#include "tests/app/program.h"
#include "tests/ui/random_edits.h"
#include "ui/files/recent_files.h"

namespace fovea::test {
namespace {

const std::vector<const Backend*>& host_backends() {
  static const std::vector<const Backend*> kBackends = {&reference_backend(), &cpu_backend()};
  return kBackends;
}

void save_workspace_as(Driver& driver, const std::string& path) {
  driver.choose("Save as");
  driver.answer_dialog(path);
}

void answer_question(Driver& driver, QMessageBox::StandardButton answer) {
  auto* box = driver.window.findChild<QMessageBox*>();
  if (!box) throw std::runtime_error("nothing was asked");
  driver.click(*box->button(answer), {8, 8});
}

QString differing_results(Driver& got, Driver& want) {
  QString all;
  for (const NodeId id : want.session.document.workspace().nodes()) {
    const Tensor values = want.session.results.tensor_of(id);
    if (values || got.session.results.tensor_of(id))
      all += differences(got.session.results.tensor_of(id), values);
  }
  return all;
}

ui::Snapshot keeping(const Tensor& values) {
  ui::Snapshot snapshot;
  snapshot.selected = snapshot.workspace.add({.name = "kept", .tensor = values});
  return snapshot;
}

Tensor kept_in(const std::string& path) {
  return ui::read_workspace(path, host_backends(), {}).snapshot.workspace.tensors.at(0).tensor;
}

}  // namespace

class WorkspacesTest : public QObject {
  Q_OBJECT

 private slots:
  void a_reopened_workspace_has_the_same_numbers_and_view() {
    Driver saver;
    saver.choose("Open samples");
    saver.type("seed 0", "-9223372036854775807");
    saver.press("Reference");
    saver.press("Path");
    saver.press("Seen");
    saver.session.glimpses.select(2);
    saver.canvas("Input").zoom_to(3);
    saver.type("Range end", "200");
    saver.choose("Histogram");
    save_workspace_as(saver, scratch_path("view.fovea"));
    QCOMPARE(saver.window.windowTitle(), "view.fovea[*] – Fovea");
    QCOMPARE(ui::recent_files().at(0), scratch_path("view.fovea"));
    const auto json = nlohmann::json::parse(read_whole_file(scratch_path("view.fovea")));
    QCOMPARE(json["steps"][0]["parameters"].size(), op_named("extract_glimpse").params.size());

    Driver opener;
    opener.open(scratch_path("view.fovea"));
    QCOMPARE(differing_results(opener, saver), QString());
    QCOMPARE(opener.step().arguments, saver.step().arguments);
    QCOMPARE(&opener.session.results.backend(), &reference_backend());
    QVERIFY(opener.shows("Output histogram"));
    for (const char* name : {"Input", "Output"})
      QCOMPARE(opener.canvas(name).snapshot(), saver.canvas(name).snapshot());
  }

  void any_workspace_comes_back_whole() {
    Driver saver;
    Driver opener;
    saver.choose("Open samples");
    std::mt19937 random(5);
    for (int round = 0; round < 25; ++round) {
      for (int i = 0; i < 60; ++i) edit_at_random(saver, random);
      Driver::settle();
      ui::write_workspace(saver.session.snapshot(), scratch_path("random.fovea"), {});
      opener.session.restore(ui::read_workspace(scratch_path("random.fovea"), host_backends(), {}).snapshot);
      Driver::settle();
      QCOMPARE(differing_results(opener, saver), QString());
    }
  }

  void kept_values_come_back_bit_for_bit() {
    for (const DType dtype : kAllDTypes) {
      for (const Dims& dims : {Dims{}, Dims{0, 3}, Dims{2, 3}, Dims{2000}}) {
        const Tensor values = cast(stateless_random_normal({dims, {}, DType::float64}), dtype);
        ui::write_workspace(keeping(values), scratch_path("kept.fovea"), {});
        FOVEA_SAME(kept_in(scratch_path("kept.fovea")), values);
      }
    }
    for (const Tensor& values : {Tensor::from<Index>({2}, {kMaxIndex - 1, -3}),
                                 Tensor::from<float>({4}, {-0.0F, NAN, -INFINITY, 7.038531e-26F})}) {
      ui::write_workspace(keeping(values), scratch_path("kept.fovea"), {});
      QCOMPARE(std::memcmp(kept_in(scratch_path("kept.fovea")).bytes(), values.bytes(), values.byte_size()),
               0);
    }
  }

  // Each released format version has a folder, which never changes.
  void every_format_version_still_opens() {
    const std::filesystem::path folder = source_path("tests/workspaces/version-1");
    Driver driver;
    driver.open(folder / "all.fovea");
    QVERIFY(!driver.shows("Message") && !driver.shows("Prompt: changed sources"));
    const Workspace& workspace = driver.session.document.workspace();
    QCOMPARE(workspace.tensors.size(), 7);
    QCOMPARE(workspace.steps.size(), 5);
    for (const Step& step : workspace.steps) {
      const Tensor want =
          load_tensor(folder / fmt::format("expected.npz:step{}", workspace.step_number(step.id)));
      QCOMPARE(shortfall(driver.session.results.tensor_of(step.id), want,
                         tolerance_of(driver.session.results.of(step.id)->call)),
               std::string());
    }
    QCOMPARE(driver.text("atol"), "0.25");
    QVERIFY(driver.shows("Wipe position"));
    QCOMPARE(driver.canvas("A").camera().scale, 20);
    QCOMPARE(driver.session.view.figure.sweep.value().to, "7,19");
  }

  // The expected values are what Fovea 0.2.0 gave.
  void a_workspace_of_format_1_keeps_its_readings_and_offers_better_ones() {
    const std::filesystem::path folder = source_path("tests/workspaces/version-1-readings");
    const auto wrong_nodes = [&](Driver& driver) {
      QString wrong;
      for (const NodeId id : driver.session.document.workspace().nodes())
        wrong += differences(driver.session.results.tensor_of(id),
                             load_tensor(folder / fmt::format("expected.npz:{}", id)));
      return wrong;
    };
    Driver driver;
    driver.open(folder / "all.fovea");
    QCOMPARE(wrong_nodes(driver), QString());
    QVERIFY(driver.text("Prompt: old reading 1").endsWith("--first-row=values."));
    QVERIFY(!driver.session.prompts.all().contains("old reading 9") &&
            !driver.session.prompts.all().contains("old reading 20"));

    ui::write_workspace(driver.session.snapshot(), scratch_path("migrated.fovea"), {});
    Driver opener;
    opener.open(scratch_path("migrated.fovea"));
    QCOMPARE(wrong_nodes(opener), QString());
    QVERIFY(!opener.shows("Prompt: old reading 1"));
    opener.open(source_path("tests/workspaces/version-2/all.fovea"));
    QVERIFY(opener.session.document.file().parent_path().filename() == "version-2" &&
            opener.session.prompts.all().empty());
    QCOMPARE(wrong_nodes(opener), QString());

    driver.session.prompts.all().at("old reading 19").answers.at(0).act();
    driver.session.prompts.all().at("old reading 1").answers.at(0).act();
    Driver::settle();
    driver.pick_option("first row", "header");
    driver.press("Accept");
    FOVEA_SAME(driver.session.results.tensor_of(1), Tensor::from<double>({2, 2}, {5, 6, 7, 8}));
    FOVEA_SAME(driver.session.results.tensor_of(19), softsign(driver.session.results.tensor_of(20)));
  }

  void a_moved_source_is_relinked_and_a_changed_one_is_pointed_out() {
    QCOMPARE(shell("mkdir -p project/data elsewhere").status, 0);
    Tensor wanted;
    {
      Driver saver;
      saver.open(ramp({3}), "project/data/b.npy");
      saver.open(ramp({1, 12, 12, 3}), "project/data/a.npy");
      saver.choose("extract_glimpse");
      save_workspace_as(saver, scratch_path("project/run.fovea"));
      wanted = saver.output();
    }
    QCOMPARE(shell("grep -q '\"data/a.npy\"' project/run.fovea && mv project moved").status, 0);
    Driver driver;
    driver.open(scratch_path("moved/run.fovea"));
    FOVEA_SAME(driver.output(), wanted);

    QCOMPARE(shell("mv moved/data/* elsewhere").status, 0);
    driver.open(scratch_path("moved/run.fovea"));
    QVERIFY(driver.text("Prompt: missing sources").contains("b.npy, a.npy"));
    QVERIFY(shell("fovea render moved/run.fovea -o x.png").refuses("data/b.npy"));
    // Saving without them loses nothing.
    driver.key(Qt::Key_S, Qt::ControlModifier);
    driver.open(scratch_path("moved/run.fovea"));
    driver.press("Relink…");
    driver.answer_dialog(scratch_path("elsewhere/b.npy"));
    FOVEA_SAME(driver.output(), wanted);
    QVERIFY(!driver.shows("Prompt: missing sources") && !driver.shows("Prompt: changed sources"));
    driver.choose("Undo");
    QVERIFY(driver.shows("Prompt: missing sources"));
    driver.key(Qt::Key_Y, Qt::ControlModifier);
    driver.key(Qt::Key_S, Qt::ControlModifier);

    save_tensor(parse_literal("[0,1,3]"), scratch_path("elsewhere/b.npy"));
    driver.open(scratch_path("moved/run.fovea"));
    QVERIFY(driver.text("Prompt: changed sources").endsWith(": b.npy."));
    QVERIFY(shell("fovea render moved/run.fovea -o x.npy").error.contains("b.npy has changed"));
    FOVEA_SAME(load_tensor(scratch_path("x.npy")), wanted);
  }

  void a_name_that_is_not_utf8_opens_and_is_found_again() {
    std::filesystem::create_directory(scratch_path("gr\xf6\xdf"));
    const std::string path = scratch_path("gr\xf6\xdf/caf\xe9.jpg");
    std::filesystem::copy_file(source_path("tests/files/corpus/photo.jpg"), path);
    Driver saver;
    QMimeData dropped;
    dropped.setUrls({QUrl::fromEncoded("file://" + QByteArray::fromStdString(path).toPercentEncoding("/"))});
    saver.window.importer().import(dropped);
    Driver::settle();
    QCOMPARE(ui::recent_files().at(0), path);
    save_workspace_as(saver, scratch_path("latin.fovea"));
    Driver opener;
    opener.open(scratch_path("latin.fovea"));
    QCOMPARE(opener.session.document.workspace().tensors.at(0).origin.paths, Lines{path});
    FOVEA_SAME(opener.output(), saver.output());
  }

  void a_damaged_or_newer_file_is_refused_and_left_alone() {
    const std::string sound = read_whole_file(source_path("resources/examples/4-retina-path.fovea"));
    Driver driver;
    driver.choose("Open samples");
    const Workspace before = driver.session.document.workspace();
    const std::vector<std::pair<std::string, const char*>> cases = {
        {replace_all(sound, "_workspace\": 2", "_workspace\": 3"), "newer Fovea"},
        {sound.substr(0, sound.size() / 2), "cut short"},
        {replace_all(sound, "\"tensors\":", "\"tensors\";"), "line 5"},
        {replace_all(sound, "\"scales\": \"3\"", "\"scales\": \"30\""), "steps[0].parameters.scales"},
        {replace_all(sound, "\"from\": 1", "\"from\": 2"), "an earlier step"},
        {std::string(100, '['), "nested"},
        {"{}", "not a Fovea workspace"}};
    for (const auto& [text, cause] : cases) {
      write_file(scratch_path("bad.fovea"), text);
      driver.open(scratch_path("bad.fovea"));
      QVERIFY2(driver.text("Message").contains("bad.fovea") && driver.text("Message").contains(cause),
               qPrintable(driver.text("Message")));
      QVERIFY(driver.session.document.workspace() == before &&
              read_whole_file(scratch_path("bad.fovea")) == text);
    }
  }

  void a_workspace_with_wrong_values_is_refused_or_shown_but_never_crashes() {
    QCOMPARE(shell("cp -r \"$SOURCE/tests/workspaces/version-1\" mutated").status, 0);
    const auto sound = nlohmann::json::parse(read_whole_file(scratch_path("mutated/all.fovea")));
    const nlohmann::json places = sound.flatten();
    const nlohmann::json odd = {
        0,       1,     -1,      3,          8,      1e300, 1e-15,  9223372036854775807, "", "0", "9,9,9,9,9",
        "G,G,C", "T,2", "batch", "gradient", "ones", true,  nullptr};
    Driver driver;
    std::mt19937 random(1);
    int shown = 0;
    for (int round = 0; round < 600; ++round) {
      nlohmann::json changed = sound;
      const nlohmann::json::json_pointer place(
          std::next(places.begin(), static_cast<Index>(random() % places.size())).key());
      changed[place] = odd[random() % odd.size()];
      write_file(scratch_path("mutated/all.fovea"), changed.dump());
      refusal_of([&] {
        driver.session.restore(
            ui::read_workspace(scratch_path("mutated/all.fovea"), host_backends(), {}).snapshot);
        ++shown;
      });
      Driver::settle();
    }
    QVERIFY(shown > 50 && shown < 550);
  }

  void being_killed_during_a_save_loses_nothing() {
    const std::string path = scratch_path("killed.fovea");
    const Tensor old = ramp({100000});
    ui::write_workspace(keeping(old), path, {});
    const ui::Snapshot newer = keeping(ramp({120000}));
    for (const rlim_t bytes : {0, 1, 4096, 300000, 640000}) {
      const pid_t child = fork();
      if (child == 0) {
        // The system stops it at that very byte, and it gets no chance to tidy up.
        std::signal(SIGXFSZ, [](int) { raise(SIGKILL); });
        const rlimit limit{bytes, bytes};
        setrlimit(RLIMIT_FSIZE, &limit);
        ui::write_workspace(newer, path, {.threads = 1});
        _exit(0);
      }
      int status = 0;
      waitpid(child, &status, 0);
      QVERIFY(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
      FOVEA_SAME(kept_in(path), old);
    }
  }

  void unsaved_work_is_asked_about() {
    Driver driver;
    driver.choose("Open samples");
    driver.open(ramp({2, 2}));
    QVERIFY(!driver.window.isWindowModified());
    driver.choose("softsign");
    QVERIFY(driver.window.isWindowModified());
    driver.choose("The three fills");
    answer_question(driver, QMessageBox::Cancel);
    QCOMPARE(driver.step().op->name, "softsign");

    QVERIFY(!driver.window.close());
    answer_question(driver, QMessageBox::Save);
    driver.answer_dialog(scratch_path("closing"));
    QVERIFY(!driver.window.isVisible());
    QCOMPARE(ui::read_workspace(scratch_path("closing.fovea"), host_backends(), {})
                 .snapshot.workspace.steps.size(),
             2);
  }

  void saving_over_someone_elses_save_asks_first() {
    Driver driver;
    driver.choose("Open samples");
    save_workspace_as(driver, scratch_path("shared.fovea"));
    ui::write_workspace(keeping(ramp({2})), scratch_path("shared.fovea"), {});
    driver.choose("Save");
    answer_question(driver, QMessageBox::Cancel);
    FOVEA_SAME(kept_in(scratch_path("shared.fovea")), ramp({2}));
    driver.choose("Save");
    answer_question(driver, QMessageBox::Yes);
    QCOMPARE(kept_in(scratch_path("shared.fovea")).rank(), 4);
  }

  void a_failed_save_keeps_the_window_open_and_the_work_unsaved() {
    std::filesystem::create_directory(scratch_path("doomed"));
    Driver driver;
    driver.choose("Open samples");
    save_workspace_as(driver, scratch_path("doomed/run.fovea"));
    driver.choose("softsign");
    std::filesystem::remove_all(scratch_path("doomed"));
    driver.window.close();
    answer_question(driver, QMessageBox::Save);
    QVERIFY(driver.text("Message").contains("cannot be written"));
    QVERIFY(driver.window.isVisible() && driver.window.isWindowModified());
    driver.window.close();
    answer_question(driver, QMessageBox::Discard);
    QVERIFY(!driver.window.isVisible());
  }

  void after_a_recovery_saving_over_someone_elses_save_still_asks() {
    QDir(ui::Recovery::folder()).removeRecursively();
    {
      Driver lost;
      lost.choose("Open samples");
      save_workspace_as(lost, scratch_path("both.fovea"));
      // The other save is older than the copy for recovery.
      ui::write_workspace(keeping(ramp({2})), scratch_path("both.fovea"), {});
      lost.type("size h", "21");
      QTRY_COMPARE(QDir(ui::Recovery::folder()).entryList({"*.fovea"}).size(), 1);
    }
    Driver driver;
    driver.window.recovery().offer();
    Driver::settle();
    driver.press("Recover");
    driver.choose("Save");
    answer_question(driver, QMessageBox::Cancel);
    FOVEA_SAME(kept_in(scratch_path("both.fovea")), ramp({2}));
  }

  void unsaved_work_is_recovered_once_its_window_is_gone() {
    const auto copies = [] { return QDir(ui::Recovery::folder()).entryList({"*.fovea"}); };
    QDir(ui::Recovery::folder()).removeRecursively();
    auto lost = std::make_unique<Driver>();
    lost->choose("Open samples");
    save_workspace_as(*lost, scratch_path("mine.fovea"));
    lost->type("size h", "21");
    const Tensor wanted = lost->output();
    QTRY_COMPARE(copies().size(), 1);

    Driver driver;
    driver.window.recovery().offer();
    Driver::settle();
    QVERIFY(!driver.shows("Recover"));
    lost.reset();
    driver.window.recovery().offer();
    Driver::settle();
    driver.press("Recover");
    FOVEA_SAME(driver.output(), wanted);
    QVERIFY(driver.window.isWindowModified());
    QCOMPARE(driver.window.saver().path().string(), scratch_path("mine.fovea"));
    driver.choose("Save");
    QTRY_VERIFY(copies().isEmpty());
  }
};

FOVEA_TEST(WorkspacesTest)

}  // namespace fovea::test

#include "workspaces_test.moc"
