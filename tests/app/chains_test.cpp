#include "tests/app/program.h"

namespace fovea::test {

class ChainsTest : public QObject {
  Q_OBJECT

  static QString chain() {
    return " extract_glimpse --input=@random:1,8,8,4 --offsets='[[0,0]]' --size=4,4 then depth_to_space "
           "--block-size=2 then softmax --axis=2 ";
  }

  static Tensor by_hand() {
    const Tensor glimpse = extract_glimpse(make_pattern({PatternKind::random, {1, 8, 8, 4}}),
                                           Tensor::from<float>({1, 2}, {0, 0}), {.size = {4, 4}});
    return softmax(depth_to_space(glimpse, {.block_size = 2}), {.axis = 2});
  }

 private slots:
  void a_chain_is_its_ops_in_turn() {
    QCOMPARE(shell("fovea run" + chain() + "-o out.npy").error, "");
    FOVEA_SAME(load_tensor(scratch_path("out.npy")), by_hand());
    QCOMPARE(shell("fovea shape extract_glimpse --input='?,8,8,4' --offsets='?,2' --size=4,4 then "
                   "depth_to_space --block-size=2")
                 .out,
             "[?,8,8,1]\n");
    const nlohmann::json bench = shell("fovea bench" + chain() + "--seconds=0 --check --json").json();
    QVERIFY(bench["agrees"] && bench["op"] == "extract_glimpse then depth_to_space then softmax");
  }

  void then_is_also_an_ordinary_value() {
    QCOMPARE(shell("fovea convert @ones:4 -o x.npy; mv x.npy then; fovea run softsign --features then then "
                   "l2_loss -o loss.npy")
                 .error,
             "");
    QCOMPARE(values_of(load_tensor(scratch_path("loss.npy"))), std::vector{0.5});
  }

  void a_bad_link_is_named_before_any_work() {
    const QString start = "fovea run softsign --features=@ones:2,2,2 -o bad.npy then ";
    FOVEA_COMMAND_REFUSES(start + "softmax", "step 2 (softmax): axis");
    FOVEA_COMMAND_REFUSES(start + "l2_loss --t=[1]", "is the result so far");
    FOVEA_COMMAND_REFUSES(start + "stateless_random_normal --shape=2", "only start a chain");
    FOVEA_COMMAND_REFUSES(start, "then needs an op");
  }

  void an_element_is_followed_to_the_input_and_back() {
    // Row 3 of the output is the second half of the channels in row 1 of the glimpse.
    const nlohmann::json back = shell("fovea explain" + chain() + "--at=0,3,5,0 --json").json();
    QCOMPARE(back["value"].get<double>(), by_hand().at({0, 3, 5, 0}).to_double());
    QCOMPARE(back["sources"].dump(), R"([{"input":"input","start":[0,3,2,2],"step":1,"stop":[1,4,6,4]}])");
    const QString text = shell("fovea explain" + chain() + "--at=0,3,5,0").out;
    QVERIFY(text.indexOf("Step 3, softmax") < text.indexOf("Step 1, extract_glimpse") &&
            text.contains("copied from input[0, 3, 4, 3]"));
    QCOMPARE(shell("fovea explain" + chain() + "--from=0,3,4,3 --json").json()["feeds"].dump(),
             R"([{"start":[0,3,0,0],"stop":[1,4,8,1]}])");
    QVERIFY(shell("fovea explain softsign --features=@ones:500,500 then l2_loss")
                .out.contains("t[0:500, 0:500] of step 2, which are too many"));
  }

  void its_code_is_one_command_or_one_script() {
    const QString command = shell("fovea code" + chain() + "--for=command").out;
    QCOMPARE(command.count("fovea run"), 1);
    QCOMPARE(shell(command).error, "");
    FOVEA_SAME(load_tensor(scratch_path("output.npy")), by_hand());
    const QString script = shell("fovea code" + chain() + "--for=tensorflow").out;
    QVERIFY(script.contains("ExtractGlimpse") && script.contains("logits = step2") &&
            !script.contains("step1.npy"));
    QVERIFY(shell("fovea code" + chain() + "--for=pytorch").out.contains("lacks step 2"));
  }
};

FOVEA_TEST(ChainsTest)

}  // namespace fovea::test

#include "chains_test.moc"
