#include "core/render/palette.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>

// Not giflib's quantiser, which keeps five bits a channel and so turns white grey.
namespace fovea {
namespace {

struct ColourUse {
  Argb colour;
  double count;

  double channel(int which) const { return colour >> (8 * which) & 0xff; }
};

// Some colours that will share one entry.
struct ColourBox {
  std::span<ColourUse> uses;
  std::array<double, 3> mean{};
  int widest = 0;
  double error = 0;

  explicit ColourBox(std::span<ColourUse> members) : uses(members) {
    for (int c = 0; c < 3; ++c) {
      double count = 0;
      double squares = 0;
      for (const ColourUse& use : uses) {
        count += use.count;
        mean[c] += use.count * use.channel(c);
      }
      mean[c] /= count;
      for (const ColourUse& use : uses)
        squares += use.count * (use.channel(c) - mean[c]) * (use.channel(c) - mean[c]);
      if (squares <= error) continue;
      error = squares;
      widest = c;
    }
  }
};

}  // namespace

IndexedPixels reduce_colours(std::span<const Argb> pixels, int most) {
  std::unordered_map<Argb, Index> by_colour;
  for (const Argb pixel : pixels) {
    if (pixel != 0) ++by_colour[pixel];
  }
  std::vector<ColourUse> uses;
  uses.reserve(by_colour.size());
  for (const auto& [colour, count] : by_colour) uses.push_back({colour, static_cast<double>(count)});

  // The box with the largest error is cut at its mean, again and again.
  std::vector<ColourBox> boxes;
  if (!uses.empty()) boxes.emplace_back(uses);
  while (std::ssize(boxes) < std::min<Index>(most, std::ssize(uses))) {
    ColourBox& box = *std::ranges::max_element(boxes, {}, &ColourBox::error);
    const auto middle = std::partition(box.uses.begin(), box.uses.end(), [&](const ColourUse& use) {
      return use.channel(box.widest) <= box.mean[box.widest];
    });
    const ColourBox upper({middle, box.uses.end()});
    box = ColourBox({box.uses.begin(), middle});
    boxes.push_back(upper);
  }

  IndexedPixels indexed;
  for (const ColourBox& box : boxes) {
    for (const ColourUse& use : box.uses) by_colour[use.colour] = std::ssize(indexed.palette);
    const auto level = [&](int c) { return static_cast<Argb>(std::lround(box.mean[c])) << (8 * c); };
    indexed.palette.push_back(0xff000000 | level(0) | level(1) | level(2));
  }
  indexed.indices.reserve(pixels.size());
  for (const Argb pixel : pixels) indexed.indices.push_back(pixel == 0 ? most : by_colour[pixel]);
  return indexed;
}

}  // namespace fovea
