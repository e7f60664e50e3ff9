#include "ui/figure/layout.h"

#include "ui/canvas/view_bar.h"
#include "ui/widgets/theme.h"

namespace fovea::ui {
namespace {

constexpr int kPageMargin = 14;
constexpr int kPanelGap = 10;
constexpr int kBlockGap = 22;
constexpr int kTextLine = 19;
constexpr int kTextInset = 8;
constexpr int kWidestRow = 1500;
constexpr int kNarrowestLabelled = 230;

QFont bold_font(int pixels) {
  QFont font = figure_font();
  font.setPixelSize(pixels);
  font.setBold(true);
  return font;
}

Drawing line_of_text(const QString& text, int width, const QFont& font, const QColor& colour) {
  return Drawing::record({width, kTextLine}, font, [&](QPainter& painter) {
    painter.setPen(colour);
    painter.drawText(QPointF(kTextInset, kTextLine - 5),
                     QFontMetrics(font).elidedText(text.simplified(), Qt::ElideMiddle, width - kTextInset));
  });
}

Drawing paragraph(const QString& text, int width, const QFont& font, const QColor& colour) {
  constexpr int kLongestText = 2000;
  constexpr int kFlags = Qt::TextWordWrap | Qt::TextDontClip;
  const QString shown = text.left(kLongestText);
  QRect box(kTextInset, 0, width - 2 * kTextInset, 1);
  // A word that is longer than a line has to be broken.
  const int flags = QFontMetrics(font).boundingRect(box, kFlags, shown).width() > box.width()
                        ? Qt::TextWrapAnywhere | Qt::TextDontClip
                        : kFlags;
  box.setHeight(QFontMetrics(font).boundingRect(box, flags, shown).height() + 4);
  return Drawing::record({width, box.height()}, font, [&](QPainter& painter) {
    painter.setPen(colour);
    painter.drawText(box, flags, shown);
  });
}

Drawing colour_bar(const Colouring& colouring, int width) {
  constexpr Index kSteps = 256;
  const Dims dims = {16, kSteps};
  std::vector<float> levels(element_count(dims));
  for (Index i = 0; i < std::ssize(levels); ++i) levels[i] = static_cast<float>(i % kSteps);
  const Picture picture{.tensor = Tensor::from(dims, levels),
                        .plane = Plane(dims, {{AxisRole::rows, AxisRole::columns}, {0, 0}}),
                        .colouring = {colouring.map, 0, kSteps - 1}};
  return Drawing::record({width, kTextLine + 4}, figure_font(), [&](QPainter& painter) {
    const QString lo =
        colouring.tiles ? QObject::tr("each tile's least") : range_end_text(colouring, colouring.lo);
    const QString hi = colouring.tiles ? QObject::tr("most")
                                       : range_end_text(colouring, colouring.hi) +
                                             (colouring.knee > 0 ? QObject::tr(" (log)") : "");
    const int left = painter.fontMetrics().horizontalAdvance(lo) + 10;
    const int right = painter.fontMetrics().horizontalAdvance(hi) + 10;
    const int length = std::clamp(width - left - right - 2 * kTextInset, 24, 160);
    const QRect bar((width - length + left - right) / 2, 8, length, std::min(9, length / 16));
    painter.setPen(theme().muted);
    painter.drawText(QPointF(bar.left() - left, 17), lo);
    painter.drawText(QPointF(bar.right() + 11, 17), hi);
    painter.setPen(theme().border);
    painter.drawRect(QRectF(bar).adjusted(-0.5, -0.5, 0.5, 0.5));
    draw_clip_marks(painter, bar, colouring);
    painter.setClipRect(bar);
    draw_cells(painter, picture, {static_cast<double>(length) / kSteps, bar.topLeft()});
  });
}

void put_below(Drawing& column, const Drawing& part, int left = 0) {
  column.add(part, QPoint(left, column.size.height()));
  column.size = {std::max(column.size.width(), left + part.size.width()),
                 column.size.height() + part.size.height()};
}

void put_beside(Drawing& row, const Drawing& part, int gap) {
  const int left = row.size.width() > 0 ? row.size.width() + gap : 0;
  row.add(part, QPoint(left, 0));
  row.size = {left + part.size.width(), std::max(row.size.height(), part.size.height())};
}

Drawing lay_out_block(const Block& block, const FigureOptions& options) {
  int height = 0;
  for (const Panel& panel : block.panels) height = std::max(height, panel.content.size.height());
  const bool has_details =
      std::ranges::any_of(block.panels, [](const Panel& panel) { return !panel.detail.isEmpty(); });
  Drawing row{{0, 0}};
  for (const Panel& panel : block.panels) {
    const QSize size = panel.content.size;
    const int width = std::max(
        size.width(), options.labels || (options.colour_bar && panel.colour_bar) ? kNarrowestLabelled : 0);
    Drawing column{{width, 0}};
    if (options.labels) put_below(column, line_of_text(panel.name, width, bold_font(13), theme().text));
    if (options.labels && has_details)
      put_below(column, line_of_text(panel.detail, width, figure_font(), theme().muted));
    column.add(panel.content,
               QPoint((width - size.width()) / 2, column.size.height() + (height - size.height()) / 2));
    column.size.rheight() += height;
    if (options.colour_bar && panel.colour_bar) put_below(column, colour_bar(*panel.colour_bar, width));
    put_beside(row, column, kPanelGap);
  }
  return row;
}

// The headings are equally tall, so that the panels under them line up.
std::vector<Drawing> lay_out_blocks(const std::vector<Block>& blocks, const FigureOptions& options) {
  std::vector<Drawing> rows;
  std::vector<Drawing> parts(blocks.size(), Drawing{{0, 0}});
  int tallest = 0;
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    const int width = rows.emplace_back(lay_out_block(blocks[i], options)).size.width();
    if (options.labels && !blocks[i].heading.isEmpty())
      put_below(parts[i], paragraph(blocks[i].heading, width, bold_font(13), theme().accent));
    tallest = std::max(tallest, parts[i].size.height());
  }
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    parts[i].size.setHeight(tallest);
    put_below(parts[i], rows[i]);
  }
  return parts;
}

}  // namespace

QFont figure_font() {
  // One font wherever it is drawn, so that the window and the command line give the same figure.
  QFont font("DejaVu Sans");
  font.setStyleHint(QFont::SansSerif);
  font.setPixelSize(12);
  // A ligature would hide its word from a search of the PDF.
  font.setStyleStrategy(QFont::PreferNoShaping);
  font.setHintingPreference(QFont::PreferNoHinting);
  return font;
}

Drawing lay_out_figure(const std::vector<Block>& blocks, const QString& caption, const FigureOptions& options,
                       std::optional<QSize> size) {
  std::vector<Drawing> parts = lay_out_blocks(blocks, options);
  int widest = 1;
  for (const Drawing& part : parts) widest = std::max(widest, part.size.width());
  const Index most_across = std::max(1, (kWidestRow + kBlockGap) / (widest + kBlockGap));
  const Index across = ceil_div(std::ssize(parts), ceil_div(std::ssize(parts), most_across));
  Drawing body{{0, 0}};
  for (Index first = 0; first < std::ssize(parts); first += across) {
    Drawing row{{0, 0}};
    for (Index i = first; i < std::min(first + across, std::ssize(parts)); ++i) {
      if (across < std::ssize(parts)) parts[i].size.setWidth(widest);
      put_beside(row, parts[i], kBlockGap);
    }
    if (first > 0) body.size.rheight() += kBlockGap;
    put_below(body, row);
  }

  const bool has_text = !options.title.isEmpty() || (options.caption && !caption.isEmpty());
  const int width = std::max(body.size.width(), has_text ? 320 : 0);
  Drawing page{{0, kPageMargin}, theme().canvas};
  if (!options.title.isEmpty()) {
    put_below(page, paragraph(options.title, width, bold_font(17), theme().text), kPageMargin);
    page.size.rheight() += 6;
  }
  put_below(page, body, kPageMargin + (width - body.size.width()) / 2);
  if (options.caption && !caption.isEmpty()) {
    page.size.rheight() += 6;
    put_below(page, paragraph(caption, width, figure_font(), theme().muted), kPageMargin);
  }
  page.size = size.value_or(page.size + QSize(kPageMargin, kPageMargin));
  return page;
}

}  // namespace fovea::ui
