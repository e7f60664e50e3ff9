#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "core/base/error.h"
#include "core/base/short_copy.h"
#include "core/offers/settings.h"
#include "core/ops/glue/descriptors.h"
#include "core/ops/glue/glue.h"
#include "core/ops/glue/plans.h"
#include "core/tensor/values.h"

namespace fovea {
namespace {

Spec pad_shape(Signature& signature) {
  const auto& options = signature.options<PadOptions>();
  const Spec& input = signature.spec(0);
  Dims dims = input.shape.has_rank() ? input.shape.dims() : Dims(options.before.size(), kUnknown);
  for (const auto& [name, widths] :
       {std::pair("before", &options.before), std::pair("after", &options.after)}) {
    if (widths->size() != dims.size())
      refuse(name, "got {}; input has shape {}, so it takes {} numbers", index_text(*widths),
             Shape(dims).text(), dims.size());
    for (std::size_t axis = 0; axis < dims.size(); ++axis) {
      if (dims[axis] != kUnknown && __builtin_add_overflow(dims[axis], (*widths)[axis], &dims[axis]))
        refuse(name, "makes axis {} too long to count", axis);
    }
  }
  if (!is_floating(input.dtype) && Scalar::rounded(input.dtype, options.value).to_double() != options.value)
    refuse("value", "got {}, which {} cannot hold", options.value, name_of(input.dtype));
  return {.dtype = input.dtype, .shape = Shape(dims), .axes = axes_kept_from(input), .white = input.white};
}

void pad_reference(const Call& call, TensorBuilder& out, const Context& context) {
  const Padding padding = padding_of(call);
  const std::uint64_t bits = padding_bits(call);
  context.for_chunks(out.size(), kChunkElements, [&](Range chunk) {
    for (Index i = chunk.start; i < chunk.stop; ++i) {
      const Index source = padding.source(i);
      std::memcpy(out.bytes(i), source < 0 ? static_cast<const void*>(&bits) : call.inputs[0].bytes(source),
                  size_of(out.dtype()));
    }
  });
}

// Copies the input into some whole rows of the output.
template <class Copy>
struct RowPlacer {
  const Padding& rows;
  const Dims& input_steps;  ///< From one position on each axis to the next, in bytes.
  const Dims& output_steps;
  Range wanted;       ///< In bytes of the output.
  std::byte* inside;  ///< Where the first row's values would go.
  Copy copy;

  void place(int axis, const std::byte* from, Index target) const {
    const Padding::Axis own = rows.axes[axis];
    const Index step = output_steps[axis];
    const Index start = std::max(own.before, target < wanted.start ? (wanted.start - target) / step : 0);
    const bool is_cut = target + own.outputs * step > wanted.stop;
    const Index stop =
        std::min(own.before + own.inputs, is_cut ? ceil_div(wanted.stop - target, step) : own.outputs);
    if (start >= stop) return;
    from += (start - own.before) * input_steps[axis];
    if (axis + 1 == rows.rank) return place_planes(from, inside + target + start * step, 1, stop - start);
    if (axis + 2 == rows.rank && target >= wanted.start && !is_cut) {
      const Padding::Axis& last = rows.axes[axis + 1];
      return place_planes(from, inside + target + start * step + last.before * output_steps.back(),
                          stop - start, last.inputs);
    }
    for (Index i = start; i < stop; ++i, from += input_steps[axis]) place(axis + 1, from, target + i * step);
  }

  void place_planes(const std::byte* from, std::byte* to, Index planes, Index height) const {
    const Copy row = copy;
    const Index row_step = output_steps.back();
    const Index plane_step = rows.axes[rows.rank - 1].outputs * row_step;
    for (Index plane = 0; plane < planes; ++plane, to += plane_step) {
#pragma GCC unroll 4
      for (Index y = 0; y < height; ++y, from += row.bytes()) row(to + y * row_step, from);
    }
  }
};

// Short rows cost less when a stretch that the first cache holds is filled, and the input then copied over
// that.
template <class Unit>
void pad_short_rows(const Padding& rows, Padding::Axis row, const Unit* in, Unit value, TensorBuilder& out,
                    const Context& context) {
  const Index row_bytes = row.outputs * Index{sizeof(Unit)};
  Dims input_steps(rows.rank, row.inputs * Index{sizeof(Unit)});
  Dims output_steps(rows.rank, row_bytes);
  for (int axis = rows.rank - 1; axis > 0; --axis) {
    input_steps[axis - 1] = input_steps[axis] * rows.axes[axis].inputs;
    output_steps[axis - 1] = output_steps[axis] * rows.axes[axis].outputs;
  }
  const Index at_once = 16384 / row_bytes;
  context.for_chunks(out.size() / row.outputs, 8 * at_once, [&](Range chunk) {
    for_pieces(chunk, at_once, [&](Run run) {
      Unit* first = out.data<Unit>() + run.first * row.outputs;
      if (value == 0) {
        std::memset(first, 0, run.count * row_bytes);
      } else {
        std::fill_n(first, run.count * row.outputs, value);
      }
      const Range bytes{run.first * row_bytes, run[run.count] * row_bytes};
      with_short_copy(input_steps.back(), [&]<class Copy>(Copy copy) {
        RowPlacer<Copy>{rows, input_steps, output_steps, bytes, out.bytes(row.before), copy}.place(
            0, reinterpret_cast<const std::byte*>(in), 0);
      });
    });
  });
}

template <class Unit>
void pad_rows(const Call& call, TensorBuilder& out, const Context& context) {
  Padding rows = padding_of(call);
  const Padding::Axis row = rows.axes[--rows.rank];
  const auto value = static_cast<Unit>(padding_bits(call));
  const Unit* in = call.inputs[0].data<Unit>();
  if (rows.rank > 0 && row.outputs * sizeof(Unit) < 2048)
    return pad_short_rows(rows, row, in, value, out, context);
  context.for_chunks(out.size(), 8 * kChunkElements, [&](Range chunk) {
    for (Index number = chunk.start / row.outputs; number * row.outputs < chunk.stop; ++number) {
      const Range part =
          Range{chunk.start - number * row.outputs, chunk.stop - number * row.outputs}.cut_to(row.outputs);
      const Index source = rows.source(number);
      const Index start = std::clamp(row.before, part.start, part.stop);
      const Index stop = source < 0 ? start : std::clamp(row.before + row.inputs, part.start, part.stop);
      Unit* to = out.data<Unit>() + number * row.outputs;
      std::fill(to + part.start, to + start, value);
      if (stop > start)
        std::copy_n(in + source * row.inputs + (start - row.before), stop - start, to + start);
      std::fill(to + stop, to + part.stop, value);
    }
  });
}

void pad_cpu(const Call& call, TensorBuilder& out, const Context& context) {
  constexpr std::array kByWidth = {pad_rows<std::uint8_t>, pad_rows<std::uint16_t>, pad_rows<std::uint32_t>,
                                   pad_rows<std::uint64_t>};
  kByWidth[std::countr_zero<unsigned>(size_of(out.dtype()))](call, out, context);
}

Explanation explain_pad(const Call& call, const Dims& at, const Context& /*context*/) {
  const auto& options = call.options<PadOptions>();
  const Index source = padding_of(call).source(flat_index(call.output.shape.dims(), at));
  const std::uint64_t bits = padding_bits(call);
  Explanation explanation =
      source < 0
          ? Explanation{{call.output.dtype, reinterpret_cast<const std::byte*>(&bits)}, "the padding's value"}
          : explain_copy(call, source);
  for (std::size_t axis = 0; axis < at.size(); ++axis) {
    const Index position = at[axis] - options.before[axis];
    const Index extent = call.inputs[0].dims()[axis];
    if (options.before[axis] + options.after[axis] > 0)
      explanation.steps.push_back(
          fmt::format("axis {}: {} − {} = {}, {} its {}", axis, at[axis], options.before[axis], position,
                      Range{0, extent}.contains(position) ? "within" : "outside", extent));
  }
  return explanation;
}

std::vector<Box> pad_feeds(const Call& call, int /*input*/, const Dims& at) {
  Dims index = at;
  for (std::size_t axis = 0; axis < at.size(); ++axis) index[axis] += call.options<PadOptions>().before[axis];
  return {Box::of_element(index)};
}

Arguments pad_arguments(const Dims& before, const Dims& after) {
  return {{"before", Param().integers_text(before)}, {"after", Param().integers_text(after)}};
}

// Images become square, as in a letterbox, or else get a border.
Arguments starting_pad(const Spec& data) {
  Dims before(data.shape.rank(), 0);
  Dims after = before;
  if (const std::optional<Layout> layout = guess_layout(data)) {
    const std::size_t rows = name_of(*layout).find('h');
    const Dims& dims = data.shape.dims();
    const Index longer = std::max(dims[rows], dims[rows + 1]);
    const bool suits_square =
        dims[rows] != dims[rows + 1] && longer <= 4 * std::min(dims[rows], dims[rows + 1]);
    for (const std::size_t axis : {rows, rows + 1}) {
      const Index added = suits_square ? longer - dims[axis] : 2 * ceil_div(dims[axis], 16);
      before[axis] = added / 2;
      after[axis] = added - added / 2;
    }
  }
  return pad_arguments(before, after);
}

std::vector<Arguments> revealing_pads(const Dims& data) {
  std::vector<Arguments> settings;
  for (std::size_t axis = 0; axis < data.size(); ++axis) {
    Dims before(data.size(), 0);
    Dims after = before;
    before[axis] = 2;
    after[data.size() - 1 - axis] = 1;
    settings.emplace_back(pad_arguments(before, after))["value"] = "1";
  }
  return settings;
}

PythonCode pad_python(const Signature& signature, Dialect dialect) {
  const auto& options = signature.options<PadOptions>();
  const std::string value = is_floating(signature.output.dtype)
                                ? python_float(options.value)
                                : Scalar::rounded(signature.output.dtype, options.value).text();
  Lines pairs;
  for (std::size_t axis = 0; axis < options.before.size(); ++axis)
    pairs.push_back(fmt::format("{}, {}", options.before[axis], options.after[axis]));
  if (pairs.empty()) return {.lines = {"output = input"}};
  const std::string number =
      signature.output.dtype == DType::boolean ? python_bool(options.value != 0) : value;
  if (dialect != Dialect::pytorch)
    return {.lines = {fmt::format("output = {}.pad(input, [[{}]], constant_values={})",
                                  python_module(dialect), join(pairs, "], ["), number)}};
  std::ranges::reverse(pairs);
  return {.lines = {fmt::format("output = F.pad(input, [{}], value={})", join(pairs, ", "), number)}};
}

}  // namespace

Padding padding_of(const Signature& signature) {
  const auto& options = signature.options<PadOptions>();
  const Dims& dims = signature.spec(0).shape.dims();
  Padding padding;
  for (std::size_t axis = 0; axis < dims.size(); ++axis) {
    const Index outputs = signature.output.shape.dims()[axis];
    if (padding.rank == 0 || outputs != dims[axis]) {
      padding.axes[padding.rank++] = {options.before[axis], dims[axis], outputs};
    } else {
      Padding::Axis& last = padding.axes[padding.rank - 1];
      last = {last.before * outputs, last.inputs * outputs, last.outputs * outputs};
    }
  }
  padding.rank = std::max(padding.rank, 1);
  return padding;
}

std::uint64_t padding_bits(const Signature& signature) {
  const DType dtype = signature.output.dtype;
  TensorBuilder one({dtype, Shape({1})}, "value");
  write_value(one, 0, cast_value(signature.options<PadOptions>().value, dtype, false));
  std::uint64_t bits = 0;
  std::memcpy(&bits, one.bytes(), size_of(dtype));
  return bits;
}

Op describe_pad() {
  Op op = glue_op("pad", "Adds a constant before and after each axis.", pad_python);
  op.definition =
      "Axis `i` grows by `before[i] + after[i]`. The type stays, and an integer type must be able to hold "
      "`value`.";
  op.example = "--input=@ramp:1,2,4,1 --before=0,1,0,0 --after=0,1,0,0 --value=114";
  op.params = {bind_param(&PadOptions::before, {.name = "before",
                                                .kind = ParamKind::dims,
                                                .help = "How many to add before each axis.",
                                                .required = true,
                                                .min = 0}),
               bind_param(&PadOptions::after, {.name = "after",
                                               .kind = ParamKind::dims,
                                               .help = "How many to add after each axis.",
                                               .required = true,
                                               .min = 0}),
               bind_param(&PadOptions::value,
                          {.name = "value", .kind = ParamKind::real, .help = "What the new elements hold."})};
  op.default_options = PadOptions{};
  op.shape_rule = pad_shape;
  op.sized_by = "before";
  op.reference = pad_reference;
  op.cpu = pad_cpu;
  op.explain = explain_pad;
  op.feeds = pad_feeds;
  op.starting_arguments = starting_pad;
  op.offers.emplace_back(SettingsOffer{revealing_pads});
  return op;
}

}  // namespace fovea
