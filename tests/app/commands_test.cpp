#include "core/code/origin.h"
#include "core/code/snippets.h"
#include "core/engine/engine.h"
#include "core/engine/new_step.h"
#include "core/io/streams.h"
#include "core/io/tensor_writer.h"
#include "core/ops/registry.h"
#include "tests/app/program.h"
#include "tests/support/properties.h"

namespace fovea::test {

class CommandsTest : public QObject {
  Q_OBJECT

 private slots:
  void the_example_in_each_help_runs_data() { add_op_rows(); }
  void the_example_in_each_help_runs() {
    const Outcome help = shell("fovea run " + QString::fromStdString(op_of_row().name) + " --help");
    QCOMPARE(help.status, 0);
    const Outcome example = shell("rm -f out.npy\n" + help.out.section("Example:", 1));
    QCOMPARE(example.error, "");
    QVERIFY(load_tensor(scratch_path("out.npy")).size() > 0);
  }

  void the_printed_command_gives_the_steps_result_data() { add_op_rows(); }
  void the_printed_command_gives_the_steps_result() {
    const std::string path = scratch_path("it's a \"$(name)\";\n:12.npy");
    save_tensor(ramp({1, 12, 12, 4}), path);
    Workspace workspace;
    NodeId last = workspace.add(LoadedTensor{.origin = {{path}}, .tensor = load_tensor(path)});
    for (const Op* op : {&op_named("softsign"), &op_of_row()})
      last = workspace.add(new_step(workspace, *op, last));
    const Step& step = *workspace.step(last);
    for (int i = 0; i < std::ssize(step.inputs); ++i) {
      const auto origin = origin_of(workspace, step, plan_workspace(workspace).at(last).signature.value(), i);
      if (origin && origin->must_export)
        save_tensor(std::get<Tensor>(step.inputs[i]), scratch_path(origin->reference()));
    }
    const Tensor want = compute_node(workspace, last, {});
    QCOMPARE(shell(QString::fromStdString(snippet(workspace, last, Language::command))).error, "");
    FOVEA_SAME(load_tensor(scratch_path("output.npy")), want);
  }

  void flags_take_every_documented_form() {
    QCOMPARE(shell("fovea run stateless_random_uniform --shape= --seed -1,2 -o a.npy").error, "");
    FOVEA_SAME(load_tensor(scratch_path("a.npy")), stateless_random_uniform({.seed = {-1, 2}}));
    QCOMPARE(shell("fovea shape depth_to_space --input='?,2,2,8' --block-size 2").out, "[?,4,4,2]\n");
    QCOMPARE(shell("fovea shape softsign --features='*'").out, "*\n");
    QCOMPARE(shell("fovea shape l2_loss --t=3 --json").json()["shape"], "[]");
    QCOMPARE(shell("fovea convert '[[0,1]]' -o b.npy; fovea info -- b.npy").status, 0);
    // Both files are taken, and only then is the display missed.
    FOVEA_COMMAND_REFUSES("fovea a.npy b.npy", "window");
    QCOMPARE(shell("fovea ops --json").json()["ops"].size(), all_ops().size());
  }

  void explain_reports_value_and_sources() {
    const QString glimpse =
        "fovea explain extract_glimpse --json --input=@ramp:5,5 --offsets='[-1,0]' --size=3,3 ";
    const auto copied = shell(glimpse + "--at=0,2,1,0").json();
    QCOMPARE(copied["value"], 7);
    QCOMPARE(copied["sources"].dump(), R"([{"input":"input","start":[1,2],"stop":[2,3]}])");
    QVERIFY(shell(glimpse + "--at=0,0,0,0").json()["sources"].empty());
    QCOMPARE(shell(glimpse + "--from=1,2").json()["feeds"].dump(),
             R"([{"start":[0,2,1,0],"stop":[1,3,2,1]}])");
    QCOMPARE(shell("fovea explain softsign --features=inf --json").json()["value"], "nan");
    QVERIFY(shell("fovea explain stateless_truncated_normal --shape=8 --seed=10845086,0 --at=3")
                .out.contains("rejected"));
    FOVEA_COMMAND_REFUSES(glimpse + "--at=0,3,0,0", "at: [0, 3, 0, 0] is not an element");
  }

  void info_is_exact() {
    const auto large =
        shell("fovea info \"$SOURCE\"/tests/files/corpus/large-integers.npy --json").json()["tensors"][0];
    QCOMPARE(large["max"].dump(), "9223372036854775807");
    const auto odd =
        shell("fovea info \"$SOURCE\"/tests/files/corpus/not-finite.npy --json").json()["tensors"][0];
    QCOMPARE(odd["nan"], 1);
    QCOMPARE(odd["inf"], 2);
  }

  void a_suite_may_give_whole_numbers_a_point() {
    save_tensor(Tensor::from<float>({2, 2}, {0.5, 0.5, 0.5, 0.5}), scratch_path("halves.npy"));
    write_file(scratch_path("points.json"), R"({"fovea_suite": 1.0, "cases": [{"name": "a", "op": "softmax",
        "params": {"axis": -1.0}, "inputs": {"logits": "halves.npy"}, "expect": "halves.npy"}]})");
    QCOMPARE(shell("fovea test points.json").out, "1 passed, 0 failed\n");
  }

  void failures_say_why_and_keep_the_old_output() {
    write_file(scratch_path("old.npy"), "old");
    FOVEA_COMMAND_REFUSES("fovea run", "needs an op");
    FOVEA_COMMAND_REFUSES("fovea run glimps -o old.npy", "no op 'glimps'");
    FOVEA_COMMAND_REFUSES("fovea rnu", "no such file or command");
    FOVEA_COMMAND_REFUSES("fovea run softmax --logits='[[1]]' --axes=1 -o old.npy", "--axes");
    FOVEA_COMMAND_REFUSES("fovea run softmax -o old.npy", "logits: is required");
    FOVEA_COMMAND_REFUSES("fovea run softsign --features=1 --backend=tpu -o old.npy", "backend");
    FOVEA_COMMAND_REFUSES("fovea run softsign --features=1 --threads=0 -o old.npy", "threads");
    FOVEA_COMMAND_REFUSES("fovea run softsign --features=1 -o out.txt", ".npy");
    FOVEA_COMMAND_REFUSES("fovea run stateless_random_uniform --shape=1000,1000 --max-memory=1M -o old.npy",
                          "shape: float32 1000×1000 would take");
    FOVEA_COMMAND_REFUSES("ulimit -f 8; fovea convert @ramp:100000 -o old.npy", "too large");
    QCOMPARE(read_whole_file(scratch_path("old.npy")), "old");
    QCOMPARE(shell("ls -A | grep -c part || true").out, "0\n");
  }
};

FOVEA_TEST(CommandsTest)

}  // namespace fovea::test

#include "commands_test.moc"
