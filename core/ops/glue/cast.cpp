#include <fmt/format.h>

#include <cstring>

#include <cmath>
#include "core/offers/settings.h"
#include "core/ops/glue/descriptors.h"
#include "core/ops/glue/glue.h"
#include "core/ops/glue/glue_math.h"
#include "core/ops/glue/glue_simd.h"

namespace fovea {
namespace {

bool cuts_toward_zero(const Signature& signature) {
  return signature.options<CastOptions>().rounding == CastRounding::toward_zero;
}

void cast_exactly(const Tensor& input, Run run, bool toward_zero, TensorBuilder& out, Index first) {
  const DType from = input.dtype();
  const DType to = out.dtype();
  const auto* wide = input.data<std::uint64_t>();
  if (is_wide_integer(from) && is_wide_integer(to)) {
    for (Index i = 0; i < run.count; ++i)
      out.data<std::uint64_t>()[first + i] = cast_wide(wide[run[i]], from, to);
    return;
  }
  Scratch<double> values(run.count);
  if (!is_wide_integer(from)) read_values(input, run, values.data());
  for (Index i = 0; i < run.count; ++i)
    values[i] =
        cast_value(is_wide_integer(from) ? wide_value(wide[run[i]], from, to) : values[i], to, toward_zero);
  write_values(out, {first, run.count}, values.data());
}

void cast_reference(const Call& call, TensorBuilder& out, const Context& context) {
  context.for_chunks(out.size(), kChunkElements, [&](Range chunk) {
    cast_exactly(call.inputs[0], {chunk.start, chunk.size()}, cuts_toward_zero(call), out, chunk.start);
  });
}

// For an input whose values a `Real` holds exactly, so that they are rounded only once.
template <class Real>
void cast_through(const Tensor& input, Range chunk, bool truncates, TensorBuilder& out) {
  Scratch<Real> scratch(kConvertedAtOnce);
  Scratch<float> odd(sizeof(Real) > sizeof(float) && is_floating(out.dtype()) ? kConvertedAtOnce : 0);
  for_pieces(chunk, kConvertedAtOnce, [&](Run run) {
    const Real* values = floats_of(input, run, scratch);
    if (truncates) simd::truncate(values, run.count, scratch.data());
    if (odd.empty()) return write_values(out, run, truncates ? scratch.data() : values);
    if constexpr (sizeof(Real) > sizeof(float)) simd::round_to_odd(values, run.count, odd.data());
    write_values(out, run, odd.data());
  });
}

void cast_cpu(const Call& call, TensorBuilder& out, const Context& context) {
  const Tensor& input = call.inputs[0];
  const bool fits_float = size_of(input.dtype()) <= 2 || input.dtype() == DType::float32;
  const bool truncates = cuts_toward_zero(call) && is_floating(input.dtype()) && !is_floating(out.dtype());
  context.for_chunks(out.size(), kChunkElements, [&](Range chunk) {
    const Run run{chunk.start, chunk.size()};
    if (input.dtype() == out.dtype())
      return void(
          std::memcpy(out.bytes(run.first), input.bytes(run.first), run.count * size_of(out.dtype())));
    if (out.dtype() == DType::float32) return read_values(input, run, out.data<float>() + run.first);
    if (out.dtype() == DType::float64) return read_values(input, run, out.data<double>() + run.first);
    if (fits_float && out.dtype() != DType::boolean) return cast_through<float>(input, chunk, truncates, out);
    if (input.dtype() == DType::float64 && out.dtype() != DType::boolean)
      return cast_through<double>(input, chunk, truncates, out);
    cast_exactly(input, run, truncates, out, run.first);
  });
}

Explanation explain_cast(const Call& call, const Dims& at, const Context& /*context*/) {
  const Tensor& input = call.inputs[0];
  const DType to = call.output.dtype;
  TensorBuilder one({to, Shape({1})}, "dtype");
  cast_exactly(input, {flat_index(input.dims(), at), 1}, cuts_toward_zero(call), one, 0);
  const Scalar result = one.finish().flat_at(0);
  const char* how =
      cuts_toward_zero(call) ? "cut toward zero and kept in range" : "rounded half to even and kept in range";
  if (to == DType::boolean) how = "compared with 0";
  if (is_floating(to)) how = "rounded to the nearest";
  return {result,
          "from input" + index_text(at),
          {{0, Box::of_element(at)}},
          {fmt::format("{} {}, {}, is {} {}", name_of(input.dtype()), input.at(at).text(), how, name_of(to),
                       result.text())}};
}

// The libraries' own casts wrap around, or leave it open.
PythonCode cast_python(const Signature& signature, Dialect dialect) {
  const DType from = signature.spec(0).dtype;
  const DType to = signature.output.dtype;
  const std::string module = python_module(dialect);
  if (to == DType::bfloat16 && dialect == Dialect::numpy) return {.missing = "NumPy has no bfloat16."};
  if (to == DType::bfloat16) return {.lines = {"output = input"}, .works_in = DType::float32};
  PythonCode code;
  std::string value = "input";
  if (!is_floating(to) && to != DType::boolean && from != to && from != DType::boolean) {
    if (size_of(to) == 8 || size_of(from) == 8)
      code.lines = {"# Through float64, so integers past 2^53 will differ."};
    code.works_in = DType::float64;
    if (!cuts_toward_zero(signature)) value = module + ".round(input)";
    value = dialect == Dialect::tensorflow
                ? fmt::format("tf.where(tf.math.is_nan(input), tf.zeros_like(input), {})", value)
                : fmt::format("{}.nan_to_num({})", module, value);
    value =
        fmt::format("{}.{}({}, {}, {})", module, dialect == Dialect::tensorflow ? "clip_by_value" : "clip",
                    value, python_float(Scalar::rounded(to, -INFINITY).to_double()),
                    python_float(std::min(Scalar::rounded(to, INFINITY).to_double(), 0x1p63 - 1024)));
  }
  if (to == DType::boolean && is_floating(from)) value = "(input != 0) & (input == input)";
  constexpr std::array kCasts = {"tf.cast({}, tf.{})", "({}).to(torch.{})", "({}).astype(np.{})"};
  const std::string cast =
      fmt::format(fmt::runtime(kCasts[static_cast<int>(dialect)]), value,
                  name_of(to) + (to == DType::boolean && dialect == Dialect::numpy ? "_" : ""));
  code.lines.push_back("output = " + (value == "input" && dialect != Dialect::tensorflow
                                          ? "input" + cast.substr(value.size() + 2)
                                          : cast));
  code.gives_result_type = true;
  return code;
}

std::vector<Arguments> revealing_casts(const Dims& /*data*/) {
  std::vector<Arguments> settings;
  for (const char* dtype : {"uint8", "int8", "int64"})
    settings.push_back({{"dtype", dtype}, {"rounding", "nearest"}});
  return settings;
}

}  // namespace

Op describe_cast() {
  Op op = glue_op("cast", "Converts to another element type.", cast_python);
  op.definition =
      "Floats round once, to the nearest. Integers round as `rounding` says and saturate, and take NaN as 0. "
      "A bool is true for any number but 0.";
  op.example = "--input='[-3,0.5,1.5,2.7,300]' --dtype=uint8 --rounding=nearest";
  Param dtype = dtype_param("dtype", {kAllDTypes.begin(), kAllDTypes.end()});
  dtype.required = true;
  const auto rounds_to_integers = [](const std::any& options) {
    const DType to = std::any_cast<const CastOptions&>(options).dtype;
    return !is_floating(to) && to != DType::boolean;
  };
  op.params = {
      bind_param(&CastOptions::dtype, dtype),
      bind_param(&CastOptions::rounding,
                 {.name = "rounding",
                  .kind = ParamKind::choice,
                  .help = "To integers: toward zero as NumPy's astype, or to the nearest with ties to even.",
                  .choices = {"toward_zero", "nearest"},
                  .enum_name = "CastRounding",
                  .applies = rounds_to_integers})};
  op.default_options = CastOptions{};
  op.shape_rule = [](Signature& signature) {
    return Spec{signature.options<CastOptions>().dtype, signature.spec(0).shape,
                axes_kept_from(signature.spec(0))};
  };
  op.sized_by = "dtype";
  op.reference = cast_reference;
  op.cpu = cast_cpu;
  op.explain = explain_cast;
  op.starting_arguments = [](const Spec& data) {
    return Arguments{{"dtype", data.dtype == DType::float32 ? "float16" : "float32"}};
  };
  op.trial_data = {PatternKind::random, {4, 10}};
  op.offers.emplace_back(SettingsOffer{revealing_casts});
  return op;
}

}  // namespace fovea
