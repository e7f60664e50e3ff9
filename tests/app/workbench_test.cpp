#include <cmath>
#include "core/io/streams.h"
#include "core/io/tensor_writer.h"
#include "core/ops/registry.h"
#include "tests/app/program.h"
#include "tests/support/properties.h"

namespace fovea::test {

class WorkbenchTest : public QObject {
  Q_OBJECT

 private slots:
  void diff_finds_a_planted_error() {
    save_tensor(Tensor::from<float>({2, 2}, {1, NAN, 3, 4}), scratch_path("a.npy"));
    save_tensor(Tensor::from<float>({2, 2}, {1, NAN, 3.5, 4}), scratch_path("b.npy"));
    QCOMPARE(shell("fovea diff a.npy a.npy").status, 0);
    QCOMPARE(shell("fovea diff a.npy b.npy --atol=0.5").status, 0);
    const Outcome outcome = shell("fovea diff a.npy b.npy --json -o map.npy");
    QCOMPARE(outcome.status, 1);
    QCOMPARE(outcome.json()["mismatches"].get<int>(), 1);
    QCOMPARE(outcome.json()["worst_index"].dump(), "[1,0]");
    QCOMPARE(values_of(load_tensor(scratch_path("map.npy"))), (std::vector<double>{0, 0, 0.5, 0}));
    QCOMPARE(shell("fovea diff a.npy '[[1,2],[3,4]]' --atol=1e30").status, 1);
  }

  void diff_is_exact_for_64_bit_integers() {
    save_tensor(Tensor::from<Index>({1}, {Index{1} << 60}), scratch_path("a.npy"));
    save_tensor(Tensor::from<Index>({1}, {(Index{1} << 60) + 1}), scratch_path("b.npy"));
    QCOMPARE(shell("fovea diff a.npy b.npy --json").json()["max_abs_error"].get<double>(), 1.0);
  }

  void diff_names_the_axis_order_that_would_agree() {
    const Outcome outcome = shell("fovea diff @ramp:2,3,4 @ramp:4,2,3");
    QCOMPARE(outcome.status, 1);
    QVERIFY2(QString(outcome.out).remove(' ').contains("2,0,1"), qPrintable(outcome.out));
  }

  void diff_goes_across_axes_ports_and_dumps() {
    QCOMPARE(shell("fovea convert @random:1,6,6,6 -o a.npy && fovea run transpose --input=a.npy "
                   "--axes=0,2,3,1 -o b.npy && "
                   "fovea run reshape --input=a.npy --shape=6,6,6 -o c.npy && fovea diff a.npy c.npy")
                 .status,
             0);
    const Outcome turned = shell("fovea diff --json b.npy a.npy");
    QVERIFY(turned.status == 1 && turned.out.contains(R"("mismatches":0)") &&
            turned.out.contains(R"("axes":[0,3,1,2])"));
    const Outcome ports = shell(
        "for c in torch tf1; do fovea run resize --input=a.npy --size=9,9 --convention=$c then normalize "
        "--mean=2 -o $c.npy; done\n"
        "fovea diff tf1.npy torch.npy --input=a.npy");
    QVERIFY2(ports.out.contains("2. both: subtract 2") && ports.out.contains("They part in step 1."),
             qPrintable(ports.out));
    const Outcome dumps = shell(
        "mkdir -p p r && cp b.npy p/net_1.npy && cp tf1.npy p/net_2.npy && cp a.npy r/1.npy && cp torch.npy "
        "r/2.npy && cp c.npy r/3.npy\n"
        "fovea diff --json p r");
    QVERIFY2(dumps.out.contains(R"("unpaired":["3"],"first_divergence":"2")"),
             qPrintable(dumps.out + dumps.error));
  }

  void gradcheck_allows_a_supplied_gradient_its_own_rounding() {
    const QString start =
        "fovea run softmax_grad --logits=@random:4,9 --grad=@ramp:4,9 then normalize --divisor=%1 then cast "
        "--dtype=float16 then cast --dtype=float32 -o g.npy\n"
        "fovea gradcheck softmax --logits=@random:4,9 --grad=@ramp:4,9 --gradient=g.npy";
    QCOMPARE(shell(start.arg(1)).status, 0);
    QCOMPARE(shell(start.arg(1.1)).status, 1);
    QCOMPARE(shell(start.arg(1) + " --tolerance=1e-6").status, 1);
  }

  void the_command_that_identify_prints_gives_the_observed_tensor() {
    QCOMPARE(shell("fovea run depth_to_space --input=@ramp:1,2,3,12 --block-size=2 --order=crd -o seen.npy")
                 .status,
             0);
    const Outcome found = shell("fovea identify --input=@ramp:1,2,3,12 --observed=seen.npy");
    QCOMPARE(found.status, 0);
    QCOMPARE(shell(found.out.section('\n', 2, 2) + "\nfovea diff out.npy seen.npy").status, 0);
    QCOMPARE(shell("fovea identify --input=@ramp:1,2,3,12 --observed=seen.npy --order=dcr").status, 1);
  }

  void revealing_cases_pass_on_every_backend_data() { add_op_rows(); }
  void revealing_cases_pass_on_every_backend() {
    const Outcome outcome = shell(QString("fovea cases %1 -o %1\nfovea test %1/suite.json --backend=all")
                                      .arg(QString::fromStdString(op_of_row().name)));
    QVERIFY2(outcome.status == 0, qPrintable(outcome.out + outcome.error));
  }

  void a_wrong_kernel_fails_with_its_cause() {
    QCOMPARE(shell("fovea cases softmax -o kit\nmkdir theirs").status, 0);
    const auto cases = nlohmann::json::parse(read_whole_file(scratch_path("kit/suite.json")))["cases"];
    const auto file = [](const nlohmann::json& text) {
      return QString::fromStdString(text.get<std::string>());
    };
    for (const auto& test : cases) {
      save_tensor(load_tensor(scratch_path("kit/" + test["expect"].get<std::string>())),
                  scratch_path("theirs/" + test["name"].get<std::string>() + ".npy"));
    }
    QCOMPARE(shell("fovea test kit/suite.json --outputs=theirs").status, 0);
    const Outcome outcome = shell(QString("fovea run log_softmax --logits=kit/%1 -o theirs/%2.npy\nfovea "
                                          "test kit/suite.json --outputs=theirs --junit=r.xml")
                                      .arg(file(cases[0]["inputs"]["logits"]), file(cases[0]["name"])));
    QCOMPARE(outcome.status, 1);
    QVERIFY2(outcome.out.contains("It is log_softmax") && outcome.out.contains(" 1 failed"),
             qPrintable(outcome.out));
    QVERIFY(read_whole_file(scratch_path("r.xml")).find("<failure") != std::string::npos);
  }

  void every_gradient_agrees_with_central_differences_data() { add_op_rows(); }
  void every_gradient_agrees_with_central_differences() {
    const Op& op = op_of_row();
    if (op.forward.empty()) return;
    const Outcome outcome =
        shell(QString::fromStdString(fmt::format("fovea gradcheck {} {}", op.name, op.example)));
    QVERIFY2(outcome.status == 0, qPrintable(outcome.out + outcome.error));
  }

  void gradcheck_fails_on_a_planted_error() {
    const QString command =
        "fovea gradcheck softsign --features='[1,-3,0]' --grad='[1,1,1]' --json --gradient=";
    QCOMPARE(shell(command + "'[0.25,0.0625,1]'").status, 0);
    const Outcome outcome = shell(command + "'[0.25,0.0626,1]'");
    QCOMPARE(outcome.status, 1);
    QCOMPARE(outcome.json()["worst_index"].dump(), "[1]");
  }
};

FOVEA_TEST(WorkbenchTest)

}  // namespace fovea::test

#include "workbench_test.moc"
