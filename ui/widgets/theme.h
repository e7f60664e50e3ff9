#pragma once

#include <QColor>
#include <QFont>

#include "core/base/basics.h"

namespace fovea::ui {

struct Theme {
  bool dark = true;
  QColor panel;
  QColor canvas;
  QColor control;
  QColor border;
  QColor text;
  QColor muted;
  QColor accent;
  QColor strong;  ///< An accent that white reads on.
  QColor selection;
  QColor error;
  QColor second;  ///< For a plot's second series.
};

const Theme& theme();
Theme make_theme(bool dark);

/// Changes what `theme` gives for as long as it lives, and restyles nothing.
class ThemeOverride {
 public:
  explicit ThemeOverride(const Theme& colours);
  ThemeOverride(const ThemeOverride&) = delete;
  ThemeOverride& operator=(const ThemeOverride&) = delete;
  ~ThemeOverride();

 private:
  Theme before_;
};

/// Restyles the whole application.
void apply_theme(bool dark);

QFont fixed_font();

/// Okabe and Ito's colours, which colour-blind people can tell apart.
QColor glimpse_colour(Index number);

QColor with_alpha(QColor colour, int alpha);

}  // namespace fovea::ui
