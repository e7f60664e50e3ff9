#include <numeric>

#include "core/base/error.h"
#include "core/offers/moves.h"
#include "core/offers/python_code.h"
#include "core/op/layout_param.h"
#include "core/op/run.h"
#include "core/ops/resample/descriptors.h"
#include "core/ops/resample/moves.h"
#include "core/ops/resample/periodic_shapes.h"
#include "core/ops/resample/resample.h"

namespace fovea {
namespace {

enum class Direction { to_space, to_depth };

// The two forms of one batch: `spatial` has the larger images, `deep` the more channels.
struct Shuffle {
  ImageGeometry spatial;
  ImageGeometry deep;
  Index r;
  Order order;

  Index deep_channel(Index dy, Index dx, Index c) const {
    return order == Order::dcr ? (dy * r + dx) * spatial.channels + c : c * r * r + dy * r + dx;
  }

  IndexMap map(Direction direction) const {
    const auto in_order = [&](AxisRule n, AxisRule y, AxisRule x, AxisRule c) {
      return spatial.channels_first ? IndexMap{4, {n, c, y, x}} : IndexMap{4, {n, y, x, c}};
    };
    const AxisRule images{spatial.images, spatial.image_size()};
    if (direction == Direction::to_space) {
      const Index step = deep.channel_stride();
      return in_order(images, {spatial.height, deep.y_stride(), 1, 0, r, deep_channel(1, 0, 0) * step},
                      {spatial.width, deep.x_stride(), 1, 0, r, deep_channel(0, 1, 0) * step},
                      {spatial.channels, deep_channel(0, 0, 1) * step});
    }
    const Index dy = spatial.y_stride();
    const Index dx = spatial.x_stride();
    const Index dc = spatial.channel_stride();
    return in_order(images, {deep.height, r * dy}, {deep.width, r * dx},
                    order == Order::dcr ? AxisRule{deep.channels, dy, r, dx, spatial.channels, dc}
                                        : AxisRule{deep.channels, dc, r, dy, r, dx});
  }
};

bool divides(Index divisor, Index dim) { return dim == kUnknown || dim % divisor == 0; }

bool block_fits(Direction direction, const ImageGeometry& in, Index r) {
  return direction == Direction::to_space ? divides(r * r, in.channels)
                                          : divides(r, in.height) && divides(r, in.width);
}

Dims fitting_blocks(Direction direction, const ImageGeometry& in) {
  constexpr std::size_t kMostListed = 8;
  Dims sizes;
  for (Index r = 1; r <= 1024 && sizes.size() < kMostListed; ++r) {
    if (block_fits(direction, in, r)) sizes.push_back(r);
  }
  return sizes;
}

Shuffle shuffle_of(Direction direction, const Signature& signature) {
  const auto& options = signature.options<ShuffleOptions>();
  const ImageGeometry in = image_geometry(signature.spec(0).shape, options.layout.value());
  const Index r = options.block_size;
  const auto times = [](Index dim, Index factor) { return multiply_dims(dim, factor, "block_size"); };
  const auto over = [](Index dim, Index divisor) { return dim == kUnknown ? dim : dim / divisor; };
  if (direction == Direction::to_space) {
    return {{in.images, times(in.height, r), times(in.width, r), over(in.channels, r * r), in.channels_first},
            in,
            r,
            options.order};
  }
  return {in,
          {in.images, over(in.height, r), over(in.width, r), times(in.channels, r * r), in.channels_first},
          r,
          options.order};
}

Spec shuffle_shape(Direction direction, Signature& signature) {
  auto& options = signature.options<ShuffleOptions>();
  const Spec& input = signature.spec(0);
  options.layout = resolve_layout(input.shape, options.layout, "input");
  const ImageGeometry in = image_geometry(input.shape, *options.layout);
  if (!block_fits(direction, in, options.block_size)) {
    Lines sizes;
    for (const Index r : fitting_blocks(direction, in)) sizes.push_back(std::to_string(r));
    refuse("block_size", "got {}, but {}; {} would work", options.block_size,
           direction == Direction::to_space
               ? fmt::format("its square must divide the {} channels", in.channels)
               : fmt::format("it must divide the height {} and the width {}", dim_text(in.height),
                             dim_text(in.width)),
           one_of(sizes));
  }
  const Shuffle shuffle = shuffle_of(direction, signature);
  return image_spec(input.dtype, Shape({in.images}),
                    direction == Direction::to_space ? shuffle.spatial : shuffle.deep);
}

Explanation explain_shuffle(Direction direction, const Call& call, const Dims& at,
                            const Context& /*context*/) {
  const Shuffle shuffle = shuffle_of(direction, call);
  const Index flat = flat_index(call.output.shape.dims(), at);
  const Pixel p =
      shuffle.spatial.pixel(direction == Direction::to_space ? flat : shuffle.map(direction).source(flat));
  const Index r = shuffle.r;
  const Index dy = p.y % r;
  const Index dx = p.x % r;
  const Index channels = shuffle.spatial.channels;
  Explanation explanation = explain_move(call, at);
  explanation.steps = {
      fmt::format(
          "Spatial row {} is deep row {} with dy = {}; spatial column {} is deep column {} with dx = {}.",
          p.y, p.y / r, dy, p.x, p.x / r, dx),
      shuffle.order == Order::dcr
          ? fmt::format("dcr: deep channel = (dy·r + dx)·C + c = ({}·{} + {})·{} + {} = {}", dy, r, dx,
                        channels, p.channel, shuffle.deep_channel(dy, dx, p.channel))
          : fmt::format("crd: deep channel = c·r² + dy·r + dx = {}·{} + {}·{} + {} = {}", p.channel, r * r,
                        dy, r, dx, shuffle.deep_channel(dy, dx, p.channel)),
      "",
      fmt::format("The same sub-pixel in each order:   dcr {}   crd {}   periodic_resample {}",
                  (dy * r + dx) * channels + p.channel, p.channel * r * r + dy * r + dx,
                  (dx * r + dy) * channels + p.channel)};
  return explanation;
}

std::vector<Box> shuffle_feeds(Direction direction, const Call& call, int /*input*/, const Dims& at) {
  const IndexMap inverse =
      shuffle_of(direction, call)
          .map(direction == Direction::to_space ? Direction::to_depth : Direction::to_space);
  return {Box::of_element(
      unflatten(call.output.shape.dims(), inverse.source(flat_index(call.inputs[0].dims(), at))))};
}

Arguments starting_shuffle(Direction direction, const Spec& data) {
  const ImageGeometry in =
      image_geometry(data.shape, resolve_layout(data.shape, guess_layout(data), "input"));
  const Dims sizes = fitting_blocks(direction, in);
  // Blocks of 4 show a wrong order more plainly than blocks of 2, and three channels left make a picture.
  auto chosen = std::ranges::find_if(sizes, [&](Index r) {
    return direction == Direction::to_space ? in.channels == 3 * r * r
                                            : r == 4 && std::min(in.height, in.width) >= 32;
  });
  if (chosen == sizes.end())
    chosen = direction == Direction::to_space ? sizes.end() - 1 : sizes.begin() + (sizes.size() > 1 ? 1 : 0);
  Arguments arguments = starting_layout(data);
  arguments["block_size"] = std::to_string(*chosen);
  return arguments;
}

std::vector<WayBack> shuffle_ways_back(Direction direction, const Signature& signature) {
  const Shuffle shuffle = shuffle_of(direction, signature);
  const ImageGeometry& spatial = shuffle.spatial;
  std::vector<WayBack> ways;
  for (const std::string order : {"dcr", "crd"}) {
    ways.push_back({order,
                    direction == Direction::to_space ? "space_to_depth" : "depth_to_space",
                    {{"block_size", std::to_string(shuffle.r)},
                     {"order", order},
                     {"layout", spatial.channels_first ? "nchw" : "nhwc"}}});
  }
  if (direction == Direction::to_depth) {
    const Dims request = spatial.channels_first ? Dims{spatial.images, kFree, spatial.height, spatial.width}
                                                : Dims{spatial.images, spatial.height, spatial.width, kFree};
    ways.push_back({"periodic", "periodic_resample", {{"shape", request_text(request)}}});
  }
  return ways;
}

PythonCode shuffle_python(Direction direction, const Signature& signature, Framework framework) {
  const Shuffle shuffle = shuffle_of(direction, signature);
  const bool tensorflow = framework == Framework::tensorflow;
  if (tensorflow != (shuffle.order == Order::dcr)) {
    return {.missing = tensorflow ? "TensorFlow has only the dcr order." : "PyTorch has only the crd order."};
  }
  if (tensorflow && shuffle.r == 1) return {.missing = "TensorFlow needs a block size of at least 2."};
  const bool to_space = direction == Direction::to_space;
  const std::string function =
      tensorflow ? "tf.nn." + signature.op->name : (to_space ? "F.pixel_shuffle" : "F.pixel_unshuffle");
  const ImageGeometry& in = to_space ? shuffle.deep : shuffle.spatial;
  PythonCode code{.lines = python_restore_layout(framework, signature, in)};
  code.lines.insert(code.lines.begin(), fmt::format("output = {}({}, {})", function,
                                                    python_images(framework, signature, 0, in), shuffle.r));
  return code;
}

Op shuffle_op(Direction direction, std::string name, std::string summary) {
  return {
      .name = std::move(name),
      .family = "resampling",
      .summary = std::move(summary),
      .definition =
          "With `C` channels in the spatial form and `r` the block size, channel `c` of sub-pixel `(dy,dx)` "
          "is "
          "channel `(dy·r + dx)·C + c` of the deep form under `dcr`, and `c·r² + dy·r + dx` under `crd`. ",
      .inputs = {{"input", "The images, [N,H,W,C]."}},
      .params = {bind_param(&ShuffleOptions::block_size, {.name = "block_size",
                                                          .help = "The side of a block of pixels.",
                                                          .required = true,
                                                          .min = 1,
                                                          .max = std::numeric_limits<std::int32_t>::max()}),
                 bind_param(
                     &ShuffleOptions::order,
                     {.name = "order",
                      .kind = ParamKind::choice,
                      .help = "dcr is TensorFlow's order and ONNX's default; crd is PyTorch's pixel_shuffle.",
                      .choices = {"dcr", "crd"},
                      .enum_name = "Order"}),
                 bind_param(&ShuffleOptions::layout, layout_param())},
      .default_options = ShuffleOptions{},
      .shape_rule = std::bind_front(shuffle_shape, direction),
      .reference = move_reference,
      .cpu = move_cpu,
      .explain = std::bind_front(explain_shuffle, direction),
      .feeds = std::bind_front(shuffle_feeds, direction),
      .starting_arguments = std::bind_front(starting_shuffle, direction),
      .offers = {PythonOffer{std::bind_front(shuffle_python, direction)}, identify_shuffle(),
                 MovesOffer{.source_index =
                                [direction](const Signature& signature) {
                                  return shuffle_of(direction, signature).map(direction);
                                },
                            .ways_back = std::bind_front(shuffle_ways_back, direction)}}};
}

}  // namespace

Op describe_depth_to_space() {
  Op op = shuffle_op(Direction::to_space, "depth_to_space", "Spreads channels out into blocks of pixels.");
  op.definition += "`[N,H,W,C·r²]` becomes `[N,H·r,W·r,C]`.";
  op.example = "--input=@ramp:1,2,3,4 --block-size=2 --order=crd";
  op.trial_data = {PatternKind::ramp, {1, 2, 3, 4}};
  return op;
}

Op describe_space_to_depth() {
  Op op = shuffle_op(Direction::to_depth, "space_to_depth", "Folds blocks of pixels into channels.");
  op.definition += "`[N,H·r,W·r,C]` becomes `[N,H,W,C·r²]`.";
  op.example = "--input=@ramp:1,4,6,1 --block-size=2";
  op.trial_data = {PatternKind::ramp, {1, 4, 6, 1}};
  return op;
}

std::vector<Op> resample_ops() {
  return {describe_periodic_resample(), describe_periodic_resample_grad(), describe_depth_to_space(),
          describe_space_to_depth()};
}

Tensor depth_to_space(const Tensor& input, const ShuffleOptions& options, const Context& context) {
  return run_with_options<describe_depth_to_space>({input}, options, context);
}

Tensor space_to_depth(const Tensor& input, const ShuffleOptions& options, const Context& context) {
  return run_with_options<describe_space_to_depth>({input}, options, context);
}

}  // namespace fovea
