#include <fmt/format.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/offers/settings.h"
#include "core/op/layout_param.h"
#include "core/ops/glue/descriptors.h"
#include "core/ops/glue/glue.h"
#include "core/ops/glue/glue_simd.h"
#include "core/ops/glue/plans.h"

namespace fovea {
namespace {

bool is_by_channel(const NormalizeOptions& options) {
  return options.mean.size() > 1 || options.std.size() > 1;
}

Spec normalize_shape(Signature& signature) {
  auto& options = signature.options<NormalizeOptions>();
  const Spec& input = signature.spec(0);
  if (options.divisor == 0) refuse("divisor", "is 0, which nothing can be divided by");
  if (std::ranges::count(options.std, 0) > 0)
    refuse("std", "has an entry of 0, which nothing can be divided by");
  Index channels = kUnknown;
  for (const auto& [name, values] : {std::pair("mean", &options.mean), std::pair("std", &options.std)}) {
    if (values->size() == 1) continue;
    if (input.shape.has_rank() && (input.shape.rank() < 2 || input.shape.rank() > 4))
      refuse(name, "has {} entries; input has shape {}, which has no channels, so it takes one",
             values->size(), input.shape.text());
    options.layout = resolve_layout(input.shape, options.layout, "input");
    if (channels == kUnknown) channels = image_geometry(input.shape, *options.layout).channels;
    if (!merge_dims(channels, std::ssize(*values)))
      refuse(name, "has {} entries; as {}, input has {} channels, so it takes that many or one",
             values->size(), name_of(*options.layout), channels);
    channels = std::ssize(*values);
  }
  return {calculated_type(input.dtype), input.shape, axes_kept_from(input)};
}

void normalize_reference(const Call& call, TensorBuilder& out, const Context& context) {
  const Normalization norm = normalization_of(call);
  context.for_chunks(out.size(), kChunkElements, [&](Range chunk) {
    for (Index i = chunk.start; i < chunk.stop; ++i)
      write_value(out, i, normalized(operand(call.inputs[0], i), norm.divisor, norm.at(i)));
  });
}

// Calls `work(run, first)` for pieces of the output, where `first` is a position in a table. A long run of
// one channel has one entry; short runs share a table that goes round the channels.
class NormPieces {
 public:
  NormPieces(const Normalization& norm, Index size)
      : norm_(norm),
        channels_(std::ssize(norm.channels)),
        run_(channels_ == 1 ? size : norm.run),
        size_(size) {}

  bool is_by_run() const { return run_ >= 64 || channels_ == 1; }

  template <class Entry>
  auto table(const Entry& entry_of) const {
    std::vector<decltype(entry_of(ChannelNorm()))> entries;
    for (const ChannelNorm& channel : norm_.channels)
      entries.insert(entries.end(), is_by_run() ? 1 : run_, entry_of(channel));
    const Index period = std::ssize(entries);
    entries.resize(is_by_run() ? period : std::min(size_, period + kPiece));
    for (Index i = period; i < std::ssize(entries); ++i) entries[i] = entries[i - period];
    return entries;
  }

  template <class Work>
  void for_each(Range chunk, const Work& work) const {
    for (Index at = chunk.start; at < chunk.stop;) {
      const Index count =
          std::min(chunk.stop - at, is_by_run() ? std::min(kConvertedAtOnce, run_ - at % run_) : kPiece);
      work(Run{at, count}, is_by_run() ? at / run_ % channels_ : at % (run_ * channels_));
      at += count;
    }
  }

 private:
  static constexpr Index kPiece = 1024;

  const Normalization& norm_;
  Index channels_;
  Index run_;
  Index size_;
};

bool suits_floats(const Normalization& norm) {
  return std::ranges::all_of(norm.channels, [&](const ChannelNorm& each) {
    const double gain = std::abs(1 / (norm.divisor * each.deviation));
    return gain > 1e-15 && gain < 1e15 && std::abs(each.mean * norm.divisor) < 1e15;
  });
}

void normalize_in_doubles(const Tensor& input, const Normalization& norm, TensorBuilder& out,
                          const Context& context) {
  const NormPieces pieces(norm, out.size());
  const std::vector<ChannelNorm> table = pieces.table([](ChannelNorm each) { return each; });
  context.for_chunks(out.size(), kChunkElements, [&](Range chunk) {
    Scratch<double> scratch;
    pieces.for_each(chunk, [&](Run run, Index first) {
      ValueTarget<double> target(out, run);
      simd::normalize(floats_of(input, run, scratch), run.count, norm.divisor, &table[first],
                      pieces.is_by_run(), target.data());
      target.commit();
    });
  });
}

void normalize_cpu(const Call& call, TensorBuilder& out, const Context& context) {
  const Normalization norm = normalization_of(call);
  if (out.dtype() == DType::float64 || !suits_floats(norm))
    return normalize_in_doubles(call.inputs[0], norm, out, context);
  const NormPieces pieces(norm, out.size());
  const auto high = [&](ChannelNorm each) { return static_cast<float>(each.mean * norm.divisor); };
  const std::array tables = {pieces.table(high), pieces.table([&](ChannelNorm each) {
                               return static_cast<float>(each.mean * norm.divisor - high(each));
                             }),
                             pieces.table([&](ChannelNorm each) {
                               return static_cast<float>(1 / (norm.divisor * each.deviation));
                             })};
  context.for_chunks(out.size(), 4 * kChunkElements, [&](Range chunk) {
    Scratch<float> scratch;
    pieces.for_each(chunk, [&](Run run, Index first) {
      FloatTarget target(out, run);
      simd::normalize(floats_of(call.inputs[0], run, scratch), run.count,
                      {&tables[0][first], &tables[1][first], &tables[2][first], pieces.is_by_run()},
                      target.data());
      target.commit();
    });
  });
}

Explanation explain_normalize(const Call& call, const Dims& at, const Context& /*context*/) {
  const Normalization norm = normalization_of(call);
  const Index flat = flat_index(call.output.shape.dims(), at);
  const double x = operand(call.inputs[0], flat);
  const double result = normalized(x, norm.divisor, norm.at(flat));
  return {Scalar::rounded(call.output.dtype, result),
          "from input" + index_text(at),
          {{0, Box::of_element(at)}},
          {fmt::format("(x / divisor − mean) / std = ({} / {} − {}) / {} = {}", step_number(x), norm.divisor,
                       norm.at(flat).mean, norm.at(flat).deviation, step_number(result))}};
}

// ImageNet's numbers for a photo.
Arguments starting_normalize(const Spec& data) {
  Arguments arguments = starting_layout(data);
  if (data.dtype == DType::uint8) arguments["divisor"] = "255";
  const std::optional<Layout> layout = guess_layout(data);
  if (layout && data.dtype == DType::uint8 && image_geometry(data.shape, *layout).channels == 3)
    arguments.insert({{"mean", "0.485,0.456,0.406"}, {"std", "0.229,0.224,0.225"}});
  return arguments;
}

std::vector<Arguments> revealing_norms(const Dims& data) {
  std::vector<Arguments> settings;
  for (const auto& [layout, axis] : {std::pair("nhwc", 3), std::pair("nchw", 1)}) {
    std::vector<double> values;
    for (Index channel = 0; data.size() == 4 && channel < data[axis]; ++channel)
      values.push_back(0.25 * static_cast<double>(channel + 1));
    settings.push_back({{"divisor", "255"},
                        {"mean", Param::numbers_text(values)},
                        {"std", Param::numbers_text({values.rbegin(), values.rend()})},
                        {"layout", layout}});
  }
  return settings;
}

PythonCode normalize_python(const Signature& signature, Dialect dialect) {
  const auto& options = signature.options<NormalizeOptions>();
  const DType type = working_type(signature);
  PythonCode code{.works_in = type};
  const auto operand_text = [&](const char* name, const std::vector<double>& values) -> std::string {
    if (values.size() == 1) return python_float(values[0]);
    constexpr std::array kMakers = {"tf.constant", "torch.tensor", "np.array"};
    code.lines.push_back(fmt::format("{} = {}([{}], dtype={}.{}){}", name, kMakers[static_cast<int>(dialect)],
                                     fmt::join(values, ", "), python_module(dialect), name_of(type),
                                     is_channels_first(options.layout.value()) ? "[:, None, None]" : ""));
    return name;
  };
  const std::string mean = operand_text("mean", options.mean);
  const std::string deviation = operand_text("std", options.std);
  code.lines.push_back(
      fmt::format("output = (input / {} - {}) / {}", python_float(options.divisor), mean, deviation));
  return code;
}

}  // namespace

Normalization normalization_of(const Signature& signature) {
  const auto& options = signature.options<NormalizeOptions>();
  Normalization norm{options.divisor};
  for (std::size_t i = 0; i < std::max(options.mean.size(), options.std.size()); ++i)
    norm.channels.push_back({options.mean[i % options.mean.size()], options.std[i % options.std.size()]});
  if (is_by_channel(options))
    norm.run = image_geometry(signature.spec(0).shape, options.layout.value()).channel_stride();
  return norm;
}

Op describe_normalize() {
  using Options = NormalizeOptions;
  Op op = glue_op("normalize", "Scales values, and takes each channel's mean and deviation out.",
                  normalize_python);
  op.definition =
      "`(x/divisor - mean)/std`. `mean` and `std` have one entry, for any rank, or one a channel. The shape "
      "stays, and integers give float32.";
  op.example = "--input=@ramp:1,2,2,3 --divisor=255 --mean=0.485,0.456,0.406 --std=0.229,0.224,0.225";
  Param layout = layout_param();
  layout.help = "The order of the input's axes, which says where the channels are. Rank 3 needs hwc or chw.";
  op.params = {bind_param(&Options::divisor, {.name = "divisor",
                                              .kind = ParamKind::real,
                                              .help = "Divides first, as 255 does for a photo."}),
               bind_param(&Options::mean, {.name = "mean",
                                           .kind = ParamKind::reals,
                                           .help = "Is subtracted next: one for all, or one a channel."}),
               bind_param(&Options::std, {.name = "std",
                                          .kind = ParamKind::reals,
                                          .help = "Divides last: one for all, or one a channel."}),
               bind_param(&Options::layout, layout)};
  op.default_options = Options{};
  op.shape_rule = normalize_shape;
  op.reference = normalize_reference;
  op.cpu = normalize_cpu;
  op.tolerance = {1e-6, 1e-7};
  op.explain = explain_normalize;
  op.starting_arguments = starting_normalize;
  op.offers.emplace_back(SettingsOffer{revealing_norms});
  return op;
}

}  // namespace fovea
