#pragma once

#include <filesystem>

#include "ui/figure/figure_maker.h"

namespace fovea::ui {

struct FigureTarget {
  std::filesystem::path path;  ///< Its extension picks the format. A GIF is always the animation.
  bool numbered = false;       ///< The animation, as one file a frame.
  bool replaces = true;        ///< Whether numbered files may replace existing ones.
};

void require_figure_format(const FigureTarget& target);
/// Refuses a scale, speed or number of frames out of range.
void require_sound(const FigureOptions& options);

/// For a worker. A failure or a cancellation leaves existing files as they were.
void write_figure(FigureMaker& maker, const FigureOptions& options, const FigureTarget& target,
                  const Context& context);

}  // namespace fovea::ui
