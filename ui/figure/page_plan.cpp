#include "ui/figure/page_plan.h"

#include <QFontMetrics>
#include <algorithm>
#include <cmath>

#include "core/base/error.h"
#include "ui/figure/page_parts.h"

namespace fovea::ui {

Index balanced_columns(Index count, Index most) {
  return ceil_div(count, ceil_div(count, std::max<Index>(1, most)));
}

PagePlan::PagePlan(const PageOptions& options, Index block_count)
    : blocks(block_count), across(std::min(options.columns, blocks)) {
  constexpr int kLeastBlock = 12;
  for (const std::string& caption : options.row_captions) {
    for (const QString& word : QString::fromStdString(caption).split(' '))
      inset = std::max(inset, std::min(120, QFontMetrics(figure_font()).horizontalAdvance(word) + kPanelGap));
  }
  const bool has_images = !options.images.empty();
  const bool has_width = options.millimetres > 0;
  unit = (options.text_points > 0 ? options.text_points : (has_width ? 7 : 9)) / 9;
  if (!has_width) {
    if (has_images && blocks > 1) block_width = options.stacks == false ? 360 : 180;
    return;
  }
  const double exact = options.millimetres * 96 / 25.4;
  width = static_cast<int>(std::lround(exact / unit));
  unit = exact / width;
  if (across == 0)
    across = balanced_columns(blocks, width / (has_images && options.stacks != false ? 95 : 200));
  block_width = static_cast<int>((width - inset - (across - 1) * kPanelGap) / across);
  if (block_width < kLeastBlock) refuse("columns", "{} do not fit the width at this size of text", across);
}

std::vector<int> justified_widths(const std::vector<PanelShape>& shapes, int width) {
  double left = width - kPanelGap * (static_cast<double>(shapes.size()) - 1);
  double aspects = 0;
  // A strip would leave the others no room.
  const auto aspect_of = [](const PanelShape& shape) {
    return std::clamp(shape.picture.width() / shape.picture.height(), 0.25, 5.0);
  };
  for (const PanelShape& shape : shapes) {
    left -= shape.room.left() + shape.room.right();
    aspects += aspect_of(shape);
  }
  std::vector<int> widths;
  widths.reserve(shapes.size());
  for (const PanelShape& shape : shapes)
    widths.push_back(std::max(
        8, static_cast<int>(left * aspect_of(shape) / aspects + shape.room.left() + shape.room.right())));
  return widths;
}

}  // namespace fovea::ui
