#include "tests/app/program.h"

namespace fovea::test {

class OverwritingTest : public QObject {
  Q_OBJECT

 private slots:
  void no_command_writes_over_what_it_reads_data() {
    QTest::addColumn<QString>("command");
    for (const char* command :
         {"convert a.npy -o a.npy", "convert a.npy -o ./link.npy", "convert link.npy -o hard.npy",
          "convert b.npy a.npy -o a.npy", "convert frames -o frames/f-001.png",
          "convert frames --numbered -o frames/f.png", "run softsign --features=a.npy -o a.npy",
          "diff a.npy b.npy -o b.npy", "test suite.json --junit=suite.json", "test suite.json --junit=b.npy",
          "test suite.json --outputs=theirs --junit=theirs/one.npy", "render w.fovea -o a.npy",
          "render w.fovea -o frames/f-000.png", "render w.png -o w.png"})
      QTest::newRow(command) << command;
  }

  void no_command_writes_over_what_it_reads() {
    QFETCH(QString, command);
    write_file(scratch_path("suite.json"), R"({"fovea_suite": 1, "cases": [{"name": "one", "op": "softsign",
        "inputs": {"features": "a.npy"}, "expect": "b.npy"}]})");
    write_file(scratch_path("w.fovea"), R"({"fovea_workspace": 1, "steps": [], "tensors": [
        {"id": 1, "name": "frames", "path": "frames"}, {"id": 2, "name": "a", "path": "a.npy"}]})");
    QCOMPARE(shell("mkdir -p frames theirs; cp w.fovea w.png; fovea convert @ramp:2,5,5,1 --numbered -o "
                   "frames/f.png\n"
                   "for name in a b theirs/one; do fovea convert @ramp:5,5 -o $name.npy; done\n"
                   "ln -sf a.npy link.npy; ln -f a.npy hard.npy")
                 .error,
             "");
    const QString listing = "find . -type f -printf '%p %i\\n' | sort";
    const QString before = shell(listing).out;
    const Outcome outcome = shell("fovea " + command);
    if (outcome.error.contains("FOVEA_GUI=OFF")) QSKIP("this build draws no figures");
    QVERIFY2(outcome.refuses("would be lost"), qPrintable(outcome.error));
    QCOMPARE(shell(listing).out, before);
  }

  void a_report_replaces_only_a_report() {
    QCOMPARE(shell("echo '{}' >s.json; fovea convert @ramp:3 -o r.npy; echo '<old/>' >r.xml").error, "");
    FOVEA_COMMAND_REFUSES("fovea test --junit s.json", "a report must not replace");
    FOVEA_COMMAND_REFUSES("fovea test --junit r.npy", "a report must not replace");
    QCOMPARE(
        shell("fovea test --filter=l2_loss --junit r.xml >/dev/null; cat s.json; grep -c '<testsuites' r.xml")
            .out,
        "{}\n1\n");
  }

  void a_signal_to_stop_leaves_no_partial_file() {
    for (const QString signal : {"HUP", "TERM"}) {
      const Outcome outcome = shell(QString("mkdir %1; cd %1; fovea convert @random:8000,8000 -o out.csv & \n"
                                            "until [ -n \"$(ls -A)\" ]; do sleep 0.01; done\n"
                                            "kill -%1 $!; wait $! || kill -l $?; ls -A")
                                        .arg(signal));
      QCOMPARE(outcome.out, signal + "\n");
    }
  }

  void a_series_is_replaced_whole_or_not_at_all() {
    const auto series_of = [](int count) {
      return QString("fovea convert @ramp:%1,2,2,1 --numbered -o series/n.npy").arg(count);
    };
    QCOMPARE(shell("mkdir series; touch series/n-2024.npy series/n-007.png; " + series_of(5)).error, "");
    FOVEA_COMMAND_REFUSES(series_of(3), "series/n-003.npy: it and 1 more would be left");
    FOVEA_COMMAND_REFUSES(series_of(1001), "series/n-000.npy");
    QCOMPARE(shell("ls series | wc -l").out, "7\n");
    QCOMPARE(shell(series_of(5) + "; " + series_of(6) + "; ls series | wc -l").out, "8\n");
  }
};

FOVEA_TEST(OverwritingTest)

}  // namespace fovea::test

#include "overwriting_test.moc"
