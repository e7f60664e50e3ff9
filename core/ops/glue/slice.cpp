#include <fmt/format.h>

#include <cmath>

#include "core/base/error.h"
#include "core/offers/crop.h"
#include "core/offers/settings.h"
#include "core/offers/traffic.h"
#include "core/ops/glue/descriptors.h"
#include "core/ops/glue/glue.h"
#include "core/ops/glue/rearranging.h"
#include "core/tensor/basic_index.h"
#include "core/tensor/rearrange.h"

namespace fovea {
namespace {

using SliceEntry = IndexEntry::Kind;

std::vector<IndexEntry> slice_entries(const Signature& signature) {
  return spelled_out(parse_basic_index(signature.options<SliceOptions>().index), signature.spec(0).shape);
}

// Calls `visit(entry, axis, picked)` for each entry; the axis of a new one is -1.
template <class Visit>
void for_each_entry(const Signature& signature, Visit visit) {
  int axis = 0;
  for (const IndexEntry& entry : slice_entries(signature)) {
    if (entry.kind == SliceEntry::new_axis) {
      visit(entry, -1, Picked{0, 1});
      continue;
    }
    const Index extent = signature.spec(0).shape[axis];
    visit(entry, axis, extent == kUnknown ? Picked{0, kUnknown} : picked_by(entry, extent, axis));
    ++axis;
  }
}

Spec slice_shape(Signature& signature) {
  std::string& index = signature.options<SliceOptions>().index;
  index = basic_index_text(parse_basic_index(index));
  const Spec& input = signature.spec(0);
  if (!input.shape.has_rank()) return {input.dtype};
  Dims dims;
  int whole_at_end = 0;
  for_each_entry(signature, [&](const IndexEntry& entry, int, Picked picked) {
    if (entry.kind != SliceEntry::integer) dims.push_back(picked.count);
    whole_at_end = entry.kind == SliceEntry::range ? whole_at_end + 1 : 0;
  });
  if (dims.size() > kMaxRank) refuse("index", "gives {} axes; the most is {}", dims.size(), kMaxRank);
  return {.dtype = input.dtype,
          .shape = Shape(dims),
          .axes = whole_at_end >= 3 ? axes_kept_from(input) : ImageAxes::unknown,
          .white = input.white};
}

bool slice_keeps_batch(const Signature& signature) {
  const std::vector<IndexEntry> entries = slice_entries(signature);
  return !entries.empty() && entries[0].kind == SliceEntry::range && entries[0].step > 0;
}

Explanation explain_slice(const Call& call, const Dims& at, const Context& /*context*/) {
  Explanation explanation =
      explain_copy(call, slice_map(call).source(flat_index(call.output.shape.dims(), at)));
  std::size_t own = 0;
  for_each_entry(call, [&](const IndexEntry& entry, int axis, Picked picked) {
    const Index position = entry.kind == SliceEntry::integer ? 0 : at[own++];
    if (axis < 0) return;
    explanation.steps.push_back(
        entry.kind == SliceEntry::integer
            ? fmt::format("axis {}: {} picks {}", axis, basic_index_text({entry}), picked.first)
            : fmt::format("axis {}: {} gives {} + {}·{} = {}", axis, basic_index_text({entry}), picked.first,
                          picked.step, position, picked.first + picked.step * position));
  });
  return explanation;
}

std::vector<Box> slice_feeds(const Call& call, int /*input*/, const Dims& at) {
  Dims index;
  bool is_kept = true;
  for_each_entry(call, [&](const IndexEntry& entry, int axis, Picked picked) {
    const Index way = axis < 0 ? 0 : at[axis] - picked.first;
    is_kept = is_kept && way % picked.step == 0 && Range{0, picked.count}.contains(way / picked.step);
    if (entry.kind != SliceEntry::integer) index.push_back(way / picked.step);
  });
  return is_kept ? std::vector{Box::of_element(index)} : std::vector<Box>();
}

Box sliced_block(const Signature& signature) {
  Box block;
  for_each_entry(signature, [&](const IndexEntry&, int axis, Picked picked) {
    if (axis < 0) return;
    const Index last = picked.first + picked.step * (picked.count - 1);
    block.start.push_back(picked.count == 0 ? 0 : std::min(picked.first, last));
    block.stop.push_back(picked.count == 0 ? 0 : std::max(picked.first, last) + 1);
  });
  return block;
}

// Axes that the block leaves alone keep their entries, and the others their steps.
Arguments slicing(const Signature& signature, const Box& block) {
  const Box before = sliced_block(signature);
  std::vector<IndexEntry> entries;
  for_each_entry(signature, [&](const IndexEntry& entry, int axis, Picked) {
    IndexEntry& changed = entries.emplace_back(entry);
    if (axis < 0 || (block.start[axis] == before.start[axis] && block.stop[axis] == before.stop[axis]))
      return;
    const Range range{block.start[axis], block.stop[axis]};
    if (entry.kind == SliceEntry::integer && range.size() == 1) {
      changed.start = range.start;
    } else if (entry.step > 0) {
      changed = {SliceEntry::range, range.start, range.stop, entry.step};
    } else {
      changed = {SliceEntry::range, range.stop - 1,
                 range.start > 0 ? std::optional(range.start - 1) : std::nullopt, entry.step};
    }
  });
  while (entries.size() > 1 && basic_index_text({entries.back()}) == ":") entries.pop_back();
  return {{"index", basic_index_text(entries)}};
}

// The middle square of images, as a model's preprocessing takes it.
Arguments starting_slice(const Spec& data) {
  const std::optional<Layout> layout = guess_layout(data);
  if (!layout) return {{"index", "..."}};
  const ImageGeometry images = image_geometry(data.shape, *layout);
  const Index shorter = std::min(images.height, images.width);
  const Index side = shorter >= 224 && shorter <= 256 ? 224 : ceil_div(shorter * 7, 8);
  std::vector<IndexEntry> entries(name_of(*layout).find('h'));
  for (const Index extent : {images.height, images.width}) {
    // Halves go to the even side, as in torchvision's centre crop.
    const auto start = static_cast<Index>(std::rint(static_cast<double>(extent - side) / 2));
    entries.push_back({SliceEntry::range, start, start + side});
  }
  return {{"index", basic_index_text(entries)}};
}

// PyTorch has no negative steps.
PythonCode slice_python(const Signature& signature, Dialect dialect) {
  std::vector<IndexEntry> entries;
  Dims flipped;
  for_each_entry(signature, [&](const IndexEntry& entry, int axis, Picked picked) {
    entries.push_back(entry);
    if (entry.step > 0 || dialect != Dialect::pytorch) return;
    flipped.push_back(axis);
    const Index first = signature.spec(0).shape[axis] - 1 - picked.first;
    const Index step = std::abs(picked.step);
    const bool is_whole = picked.count == signature.spec(0).shape[axis];
    entries.back() =
        is_whole ? IndexEntry() : IndexEntry{SliceEntry::range, first, first + picked.count * step, step};
  });
  const std::string index = replace_all(
      flipped.empty() ? signature.options<SliceOptions>().index : basic_index_text(entries), ",", ", ");
  return {.lines = {fmt::format("output = input{}[{}]",
                                flipped.empty() ? "" : ".flip(" + index_text(flipped) + ")",
                                index.empty() ? "..." : index)}};
}

std::vector<Arguments> revealing_slices(const Dims& /*data*/) {
  std::vector<Arguments> settings;
  for (const char* index :
       {"...,::-1", "-1", "None,::-2", ":,1:-1:3", "...,None,4:0:-3", ":,-99:99", ":,3:3", "0,...,0"})
    settings.push_back({{"index", index}});
  return settings;
}

}  // namespace

IndexMap slice_map(const Signature& signature) {
  const Dims strides = strides_of(signature.spec(0).shape.dims());
  IndexMap map;
  for_each_entry(signature, [&](const IndexEntry& entry, int axis, Picked picked) {
    const Index stride = axis < 0 ? 0 : strides[axis];
    map.first += picked.first * stride;
    if (entry.kind != SliceEntry::integer) map.axes[map.rank++] = {picked.count, picked.step * stride};
  });
  return map;
}

Op describe_slice() {
  Op op = glue_op("slice", "Crops, flips or picks, as NumPy's basic indexing does.", slice_python);
  op.definition =
      "`input[index]`. A range is cut to its axis, an integer removes its axis and must lie in it, `None` "
      "adds an axis, and `...` stands for the axes that are not named.";
  op.example = "--input=@ramp:1,6,8,3 --index=':,1:5,::-1'";
  op.params = {
      bind_param(&SliceOptions::index, {.name = "index",
                                        .kind = ParamKind::text,
                                        .help = "As between NumPy's brackets, such as :,16:240,...,::-1",
                                        .required = true})};
  op.default_options = SliceOptions{};
  op.shape_rule = slice_shape;
  op.keeps_batch = slice_keeps_batch;
  op.reference = [](const Call& call, TensorBuilder& out, const Context& context) {
    gather_plainly(call.inputs[0], slice_map(call), out, context);
  };
  op.cpu = [](const Call& call, TensorBuilder& out, const Context& context) {
    gather(call.inputs[0], slice_map(call), out, context);
  };
  op.explain = explain_slice;
  op.feeds = slice_feeds;
  op.starting_arguments = starting_slice;
  op.offers.insert(
      op.offers.end(),
      {CropOffer{sliced_block, slicing}, SettingsOffer{revealing_slices}, TrafficOffer{[](const Call& call) {
         return element_count(call.output.shape.dims()) * size_of(call.output.dtype);
       }}});
  return op;
}

}  // namespace fovea
