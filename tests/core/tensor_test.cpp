#include <cmath>
#include "core/io/literal.h"
#include "core/tensor/difference.h"
#include "core/tensor/rearrange.h"
#include "core/tensor/values.h"
#include "tests/support/properties.h"

namespace fovea::test {

class TensorTest : public QObject {
  Q_OBJECT

 private slots:
  void shapes_merge_and_concatenate() {
    const auto shape = [](const char* text) { return Shape::parse(text, "x"); };
    QCOMPARE(shape("?,3").merge_with(shape("[2, ?]"), "a", "b").text(), "[2,3]");
    QCOMPARE(shape("*").with_rank(2, "a").concatenate(shape("5")).text(), "[?,?,5]");
    QCOMPARE(shape("2").concatenate(shape("*")).text(), "*");
    QCOMPARE(shape("").text(), "[]");
    FOVEA_REFUSES(shape("2,3").merge_with(shape("2,4"), "a", "b"),
                  "a: has shape [2,3]; it must match b, which is [2,4]");
    FOVEA_REFUSES(shape("2,-1"), "'-1' is not a dimension");
    FOVEA_REFUSES(shape("1,1,1,1,1,1,1,1,1"), "rank 9");
  }

  void every_16_bit_float_reads_back_from_its_text() {
    for (const DType dtype : {DType::float16, DType::bfloat16}) {
      for (int bits = 0; bits < 0x10000; ++bits) {
        const Scalar value(dtype, reinterpret_cast<const std::byte*>(&bits));
        QVERIFY2(Scalar::rounded(dtype, parse_real(value.text()).value()) == value, value.text().c_str());
      }
    }
    QCOMPARE(Scalar::rounded(DType::float16, 0.1).text(), "0.1");
    QCOMPARE(Tensor::from<std::uint64_t>({}, {~0ULL}).flat_at(0).text(), "18446744073709551615");
  }

  void integers_round_half_to_even_and_saturate() {
    const Tensor values = Tensor::from<double>({6}, {0.5, 1.5, -3, 1e30, NAN, 254.5});
    FOVEA_SAME(cast(values, DType::uint8), Tensor::from<std::uint8_t>({6}, {0, 2, 0, 255, 0, 254}));
    QCOMPARE(cast(values, DType::int64).flat_at(3).text(), "9223372036854775807");
  }

  void gather_and_scatter_follow_the_map() {
    FOVEA_PROPERTY(100, [] {
      Dims dims = any_dims(1, 5, 3000, false);
      dims[any_between(0, std::ssize(dims) - 1)] *= any_of(Dims{1, 1, 301});
      const Tensor in = any_tensor(dims, any_of(kAllDTypes), 50);
      Dims strides = strides_of(dims);
      const Index a = any_between(0, std::ssize(dims) - 1);
      const Index b = any_between(0, std::ssize(dims) - 1);
      std::swap(dims[a], dims[b]);
      std::swap(strides[a], strides[b]);
      const IndexMap map = strided_map(dims, strides);
      TensorBuilder moved({in.dtype(), Shape(dims)}, "");
      gather(in, map, moved, {});
      const Tensor out = moved.finish();
      for (Index i = 0; i < out.size(); i += 1 + i / 50)
        RC_ASSERT(out.flat_at(i).text() == in.flat_at(map.source(i)).text());
      TensorBuilder back(in.spec(), "");
      scatter(out, map, back, {});
      RC_ASSERT(compare(back.finish(), in).mismatches == 0);
    });
  }

  void literals_and_patterns() {
    FOVEA_SAME(parse_literal(" [[0, 1], [+2, 3e0,]] "), ramp({2, 2}));
    QCOMPARE(parse_literal("[[],[]]").dims(), (Dims{2, 0}));
    QCOMPARE(literal_text(parse_literal("[[.5,-inf,nan]]")), "[[0.5,-inf,nan]]");
    FOVEA_REFUSES(parse_literal("[[1,2],[3]]"), "lists of 2 and of 1");
    FOVEA_REFUSES(parse_literal("[1,[2]]"), "mixes");
    FOVEA_REFUSES(parse_literal("[[],1]"), "mixes");
    FOVEA_REFUSES(parse_literal("[1 2]"), "comma");
    FOVEA_REFUSES(parse_literal("[1,2"), "closing");
    FOVEA_REFUSES(parse_literal(std::string(100000, '[')), "axes");
    QCOMPARE(literal_text(tensor_from_argument("@checkerboard:2,3")), "[[0,1,0],[1,0,1]]");
    QCOMPARE(literal_text(tensor_from_argument("@impulse:3")), "[0,1,0]");
    FOVEA_SAME(tensor_from_argument("@random:9"),
               stateless_random_normal({.shape = {9}}, {.backend = &reference_backend()}));
    QCOMPARE(spec_of(Pattern{PatternKind::ramp, {4097, 4096}}).dtype, DType::float64);
  }

  void the_memory_limit_names_what_sized_the_tensor() {
    const Tensor image = ramp({1, 4, 4, 1});
    const MemoryLimit limit(1 << 20);
    FOVEA_REFUSES(extract_glimpse(image, ramp({2}), {.size = {600, 600}}),
                  "size: float32 1×600×600×1 would take 1.373 MiB");
    FOVEA_REFUSES(retina(image, ramp({2}), {.size = {100, 100}, .scales = 8}), "scales");
    FOVEA_REFUSES(stateless_random_uniform({.shape = {0, kMaxIndex, kMaxIndex}}), "shape");
    FOVEA_REFUSES(extract_glimpse(image, ramp({2}), {}), "size: got '0,0'");
    FOVEA_REFUSES(Tensor::from<float>({3}, {1, 2}), "needs 3");
  }

  void comparison_is_exact_and_knows_nan() {
    const Index big = Index{1} << 60;
    QCOMPARE(compare(Tensor::from<Index>({2}, {big, big}), Tensor::from<Index>({2}, {big, big + 1})).worst,
             1);
    const Tensor odd = Tensor::from<float>({3}, {NAN, INFINITY, 1});
    QCOMPARE(compare(odd, cast(odd, DType::float64)).mismatches, 0);
    QCOMPARE(compare(odd, Tensor::from<float>({3}, {0, -INFINITY, 1.5}), {1, 1}).mismatches, 2);
    // The largest error is within tolerance, so the worst element is the one that is not.
    const Difference difference =
        compare(Tensor::from<float>({2}, {1010, 2}), Tensor::from<float>({2}, {1000, 1}), {0.1, 0});
    QCOMPARE(difference.worst, 1);
    QCOMPARE(difference.max_abs_error, 10);
  }
};

FOVEA_TEST(TensorTest)

}  // namespace fovea::test

#include "tensor_test.moc"
