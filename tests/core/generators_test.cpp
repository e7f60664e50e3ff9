#include "core/analysis/draw_sheets.h"
#include "core/identify/identify.h"
#include "core/op/backend.h"
#include "core/ops/glue/glue.h"
#include "core/ops/random/inverse_erf.h"
#include "core/ops/random/random.h"
#include "core/ops/registry.h"
#include "core/simd/instruction_set.h"
#include "tests/support/testing.h"

namespace fovea::test {

class GeneratorsTest : public QObject {
  Q_OBJECT

  static Call fill(const char* kind, const Arguments& arguments) {
    return make_call(op_named(std::string("stateless_random_") + kind), {}, arguments);
  }

  static void add_generator_rows() {
    QTest::addColumn<QString>("generator");
    QTest::addColumn<QString>("dtype");
    for (const char* generator : {"torch", "numpy", "numpy_legacy", "jax"}) {
      for (const char* dtype : {"float32", "float64"})
        QTest::addRow("%s %s", generator, dtype) << generator << dtype;
    }
    QTest::newRow("torch_cuda") << "torch_cuda"
                                << "float32";
  }
  static Arguments row_with(Arguments arguments) {
    const QFETCH(QString, generator);
    const QFETCH(QString, dtype);
    arguments.insert({{"generator", generator.toStdString()}, {"dtype", dtype.toStdString()}});
    if (generator == "torch_cuda") arguments.insert({"card_threads", "1024"});
    return arguments;
  }

 private slots:
  // Long enough for many pieces, of which some take words from the next.
  void long_fills_agree_whatever_the_threads_and_vectors_data() { add_generator_rows(); }
  void long_fills_agree_whatever_the_threads_and_vectors() {
    for (const char* kind : {"uniform", "normal"}) {
      const Call call = fill(kind, row_with({{"shape", "2500007"}, {"seed", "11"}}));
      const Tensor want = run(call, {.backend = &reference_backend()});
      simd::on_every_instruction_set([&] {
        const Tensor got = run(call, {.threads = 1});
        QCOMPARE(compare(got, want, tolerance_of(call)).mismatches, 0);
        FOVEA_SAME(run(call, {.threads = 5}), got);
      });
      for (const Index element : {0, 1234567, 2500000})
        QCOMPARE(explain(call, want, {element}).value.to_double(), want.flat_at(element).to_double());
    }
  }

  void a_seed_is_found_under_a_scale_and_16_bits_data() { add_generator_rows(); }
  void a_seed_is_found_under_a_scale_and_16_bits() {
    for (const char* kind : {"uniform", "normal"}) {
      const Arguments arguments = row_with({{"shape", "5,999"}, {"seed", "4000000321"}});
      const Tensor observed =
          cast(normalize(run(fill(kind, arguments)), {.divisor = 50, .mean = {0.004}}), DType::bfloat16);
      const Verdict verdict = identify({.observed = observed, .seeds = parse_seeds("4000000000,4000001000")});
      QVERIFY(!verdict.matches.empty());
      for (const char* name : {"generator", "seed", "card_threads"}) {
        if (arguments.contains(name))
          QCOMPARE(verdict.matches[0].main().arguments.at(name), arguments.at(name));
      }
      QCOMPARE(compare(follow(verdict.matches[0].steps, {}, {}), observed, {0x1p-7, 1e-6}).mismatches, 0);
      const Verdict in_vain = identify({.observed = observed, .seeds = parse_seeds("0,999")});
      QVERIFY(in_vain.matches.empty() && in_vain.notes.at(0).find("from 0 to 999") != std::string::npos);
    }
  }

  void explanations_list_the_candidates_that_were_dropped() {
    for (const char* generator : {"numpy", "numpy_legacy"}) {
      const Call call = fill("normal", {{"shape", "400"}, {"seed", "3"}, {"generator", generator}});
      const Tensor output = run(call);
      int with_drops = 0;
      for (Index i = 0; i < output.size(); ++i)
        with_drops +=
            join(explain(call, output, {i}).steps, " ").find("dropped") != std::string::npos ? 1 : 0;
      QVERIFY(with_drops > 0 && with_drops < 130);
    }
  }

  void each_generator_takes_its_own_seeds() {
    const auto draw = [](const char* generator, const char* seed) {
      return run(fill("uniform", {{"shape", "3"}, {"generator", generator}, {"seed", seed}}));
    };
    FOVEA_SAME(draw("torch", "4294967338"), draw("torch", "42"));
    FOVEA_SAME(draw("torch", "42"),
               stateless_random_uniform({.shape = {3}, .seed = {42}, .generator = Generator::torch}));
    FOVEA_SAME(draw("numpy", "18446744073709551615"),
               stateless_random_uniform({.shape = {3}, .seed = {-1}, .generator = Generator::numpy}));
    FOVEA_REFUSES(draw("numpy", "18446744073709551616"), "seed");
    FOVEA_REFUSES(draw("tf", "42"), "takes two");
    FOVEA_REFUSES(draw("jax", "42,0"), "takes one");
    FOVEA_REFUSES(fill("normal", {{"shape", "3"}, {"generator", "jax"}, {"dtype", "float16"}}), "dtype");
    FOVEA_REFUSES(fill("normal", {{"shape", "3"}, {"generator", "torch"}, {"card_threads", "T4"}}),
                  "torch_cuda");
    FOVEA_REFUSES(fill("normal", {{"shape", "3"}, {"generator", "torch_cuda"}, {"card_threads", "1000"}}),
                  "multiple of 256");
    FOVEA_REFUSES(parse_seeds("5,4"), "LO,HI");
  }

  void the_sheet_counts_what_a_change_moves() {
    const auto labels = [](const Arguments& arguments) {
      return what_changes_the_draws(fill("normal", arguments), {}).labels;
    };
    QCOMPARE(labels({{"shape", "1,100"}, {"generator", "torch"}})[0], "shape [2,100]: 16 of 100 change");
    QCOMPARE(labels({{"shape", "1,96"}, {"generator", "torch"}})[0], "shape [2,96]: all stay");
    QCOMPARE(std::ranges::count(labels({{"shape", "41000"}, {"generator", "torch_cuda"}}),
                                "card T4: 40 of 41000 change"),
             1);
  }

  void the_inverse_of_erf_holds_out_to_the_last_value() {
    for (int bits = 1; bits <= 53; ++bits) {
      const double rest = std::ldexp(1, -bits);
      QVERIFY(std::abs(std::erfc(inverse_erf(1 - rest)) / rest - 1) < 1e-13);
      QVERIFY(std::abs(std::erf(inverse_erf(-rest)) / rest + 1) < 1e-14);
    }
  }
};

FOVEA_TEST(GeneratorsTest)

}  // namespace fovea::test

#include "generators_test.moc"
