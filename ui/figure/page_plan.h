#pragma once

#include <QMarginsF>
#include <QSizeF>

#include "ui/document/view_state.h"

// How a page's width is shared out, in units of a twelfth of the text's size.
namespace fovea::ui {

inline constexpr int kTextLine = 16;
inline constexpr int kPanelGap = 6;

struct PagePlan {
  PagePlan(const PageOptions& options, Index block_count);

  double unit = 1;  ///< In 96ths of an inch.
  int width = 0;    ///< 0 where the page is as wide as it comes.
  int inset = 0;    ///< Left of the panels, for the captions of rows.
  Index blocks = 1;
  Index across = 0;     ///< The blocks in a row; 0 if the layout decides.
  int block_width = 0;  ///< 0 where a block is as wide as it comes.

  int block_gap() const { return block_width > 0 ? kPanelGap : 22; }
};

/// A picture that can be scaled, within margins that cannot.
struct PanelShape {
  QSizeF picture;
  QMarginsF room;
};

/// Widths that add up to `width`, with the gaps, and make the pictures equally tall.
std::vector<int> justified_widths(const std::vector<PanelShape>& shapes, int width);

/// As many columns as fit, or a few less if that fills the last row better.
Index balanced_columns(Index count, Index most);

}  // namespace fovea::ui
