#include "ui/canvas/sheet_scroller.h"

#include <cmath>
#include "ui/widgets/controls.h"

namespace fovea::ui {

SheetScroller::SheetScroller(Canvas& canvas) : canvas_(canvas) {
  describe(this, tr("Scroll the sheet"));
  setFocusPolicy(Qt::TabFocus);
  connect(&canvas, &Canvas::view_changed, this, &SheetScroller::follow_canvas);
  connect(this, &QScrollBar::valueChanged, this,
          [this](int position) { canvas_.scroll_to((position - 1) * unit()); });
  hide();
}

double SheetScroller::unit() const {
  const PlaneSide& down = canvas_.plane().down();
  return std::max(static_cast<double>(down.pitch()) / 8, static_cast<double>(down.length()) / 1e9);
}

void SheetScroller::follow_canvas() {
  setVisible(canvas_.is_sheet());
  if (!canvas_.is_sheet()) return;
  const QSignalBlocker silent(this);
  const double all = static_cast<double>(canvas_.plane().down().length()) / unit();
  const double page = std::min(all + 4, canvas_.height() / canvas_.camera().scale / unit());
  setMaximum(static_cast<int>(all + 4 - page));
  setPageStep(std::max(1, static_cast<int>(page)));
  setSingleStep(4);
  setValue(static_cast<int>(
      std::lround(std::clamp(canvas_.camera().to_plane({}).y() / unit() + 1, 0.0, all + 4))));
}

}  // namespace fovea::ui
