#include "ui/figure/page_parts.h"

#include <QPainter>

#include "ui/canvas/view_bar.h"
#include "ui/figure/page_plan.h"
#include "ui/widgets/theme.h"

namespace fovea::ui {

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

QFont bold_figure_font(int pixels) {
  QFont font = figure_font();
  font.setPixelSize(pixels);
  font.setBold(true);
  return font;
}

Drawing paragraph(const QString& text, int width, const QFont& font, const QColor& colour,
                  Qt::Alignment alignment) {
  constexpr int kLongestText = 2000;
  const QString shown = text.left(kLongestText);
  if (shown.isEmpty()) return {{width, 0}};
  const QFontMetricsF metrics(font);
  QRectF box(0, 0, width, 1);
  // A word that is longer than a line has to be broken.
  const int wrapping = metrics.boundingRect(box, Qt::TextWordWrap, shown).width() > width
                           ? Qt::TextWrapAnywhere
                           : Qt::TextWordWrap;
  const int flags = wrapping | Qt::TextDontClip | static_cast<int>(alignment);
  box.setHeight(metrics.boundingRect(box, flags, shown).height() + 2);
  return Drawing::record({width, qCeil(box.height())}, font, [&](QPainter& painter) {
    painter.setPen(colour);
    painter.drawText(box, flags, shown);
  });
}

Drawing colour_bar(const Colouring& colouring, int width, const QString& name) {
  constexpr Index kSteps = 256;
  constexpr int kLeastLength = 40;
  const Dims dims = {64, kSteps};
  std::vector<float> levels(element_count(dims));
  for (Index i = 0; i < std::ssize(levels); ++i) levels[i] = static_cast<float>(i % kSteps);
  const Picture picture{.tensor = Tensor::from(dims, levels),
                        .plane = Plane(dims, {{AxisRole::rows, AxisRole::columns}, {0, 0}}),
                        .colouring = {colouring.map, 0, kSteps - 1}};
  const QFontMetrics metrics(figure_font());
  const QString lo =
      (name.isEmpty() ? "" : name + ":  ") +
      (colouring.tiles ? QObject::tr("each tile's least") : range_end_text(colouring, colouring.lo));
  const QString hi = colouring.tiles ? QObject::tr("most")
                                     : range_end_text(colouring, colouring.hi) +
                                           (colouring.knee > 0 ? QObject::tr(" (log)") : "");
  const int left = metrics.horizontalAdvance(lo) + 10;
  const int right = metrics.horizontalAdvance(hi) + 10;
  // Where the ends have no room beside the bar, they go under it.
  const bool is_narrow = width - left - right < kLeastLength;
  const int length = std::clamp(is_narrow ? width - 16 : width - left - right, 8, 160);
  const QRect bar(is_narrow ? (width - length) / 2 : (width - length + left - right) / 2, 6, length,
                  std::min(8, length / 4));
  Drawing drawing = Drawing::record({width, kTextLine + 2}, figure_font(), [&](QPainter& painter) {
    painter.setPen(theme().text);
    if (!is_narrow) {
      painter.drawText(QPointF(bar.left() - left, 14), lo);
      painter.drawText(QPointF(bar.right() + 11, 14), hi);
    }
    painter.setPen(QPen(theme().muted, 0.6));
    painter.drawRect(QRectF(bar).adjusted(-0.3, -0.3, 0.3, 0.3));
    draw_clip_marks(painter, bar, colouring);
    painter.setClipRect(bar);
    draw_cells(painter, picture, {static_cast<double>(length) / kSteps, bar.topLeft()});
  });
  if (is_narrow)
    put_below(drawing, paragraph(QObject::tr("%1 to %2").arg(lo, hi), width, figure_font(), theme().text,
                                 Qt::AlignHCenter));
  return drawing;
}

Drawing legend(const Legend& entries, int width) {
  constexpr int kSwatch = 14;
  const QFontMetrics metrics(figure_font());
  Drawing all{{width, 0}};
  Drawing row{{0, 0}};
  for (const LegendEntry& entry : entries) {
    const QString text = metrics.elidedText(entry.text.simplified(), Qt::ElideRight, width - kSwatch);
    const Drawing item = Drawing::record({kSwatch + metrics.horizontalAdvance(text) + 1, kTextLine},
                                         figure_font(), [&](QPainter& painter) {
                                           painter.setPen(QPen(theme().muted, 0.6));
                                           painter.setBrush(entry.colour);
                                           painter.drawRect(QRectF(0.5, 4, 9, 9));
                                           painter.setPen(theme().text);
                                           painter.drawText(QPointF(kSwatch, 13), text);
                                         });
    if (row.size.width() > 0 && row.size.width() + kSwatch + item.size.width() > width)
      put_below(all, std::exchange(row, Drawing{{0, 0}}));
    put_beside(row, item, kSwatch);
  }
  put_below(all, row);
  return all;
}

void put_below(Drawing& column, const Drawing& part, int left) {
  column.add(part, QPoint(left, column.size.height()));
  column.size = {std::max(column.size.width(), left + part.size.width()),
                 column.size.height() + part.size.height()};
}

void put_beside(Drawing& row, const Drawing& part, int gap) {
  const int left = row.size.width() > 0 ? row.size.width() + gap : 0;
  row.add(part, QPoint(left, 0));
  row.size = {left + part.size.width(), std::max(row.size.height(), part.size.height())};
}

}  // namespace fovea::ui
