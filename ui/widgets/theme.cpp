#include "ui/widgets/theme.h"

#include <QApplication>
#include <QFile>
#include <QFontDatabase>
#include <QPalette>
#include <array>
#include <utility>

namespace fovea::ui {
Theme make_theme(bool dark) {
  if (dark)
    return {true,     0x1f2229, 0x15171b, 0x2a2e38, 0x3a404c, 0xe6e9ef,
            0x98a0ae, 0x56b4e9, 0x2b83b8, 0x24506b, 0xff8f7a, 0xe69f00};
  return {false,    0xf4f5f7, 0xe6e8ec, 0xffffff, 0xc9ced6, 0x1c2028,
          0x5a6372, 0x0072b2, 0x0072b2, 0xcfe6f7, 0xb3261e, 0xc46a00};
}

namespace {

Theme& current_theme() {
  static Theme current = make_theme(true);
  return current;
}

}  // namespace

const Theme& theme() { return current_theme(); }

ThemeOverride::ThemeOverride(const Theme& colours) : before_(std::exchange(current_theme(), colours)) {}

ThemeOverride::~ThemeOverride() { current_theme() = before_; }

void apply_theme(bool dark) {
  const Theme& t = current_theme() = make_theme(dark);
  if (qApp->styleSheet().isEmpty()) QApplication::setStyle("Fusion");
  QPalette palette(t.control, t.panel);
  for (const auto role :
       {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::HighlightedText}) {
    palette.setColor(role, t.text);
    palette.setColor(QPalette::Disabled, role, t.muted);
  }
  palette.setColor(QPalette::Base, t.control);
  palette.setColor(QPalette::AlternateBase, t.panel);
  palette.setColor(QPalette::Highlight, t.selection);
  palette.setColor(QPalette::PlaceholderText, t.muted);
  palette.setColor(QPalette::Link, t.accent);
  QApplication::setPalette(palette);

  QFile file(":/style.qss");
  file.open(QIODevice::ReadOnly);
  QString sheet = QString::fromUtf8(file.readAll());
  const std::map<QString, QColor> colours = {
      {"@panel", t.panel},         {"@canvas", t.canvas}, {"@control", t.control}, {"@border", t.border},
      {"@text", t.text},           {"@muted", t.muted},   {"@accent", t.accent},   {"@strong", t.strong},
      {"@selection", t.selection}, {"@error", t.error}};
  for (const auto& [name, colour] : colours) sheet.replace(name, colour.name());
  qApp->setStyleSheet(sheet);
}

QFont fixed_font() {
  QFont font = QFontDatabase::systemFont(QFontDatabase::FixedFont);
  font.setStyleHint(QFont::Monospace);
  font.setPointSizeF(QApplication::font().pointSizeF());
  return font;
}

QColor glimpse_colour(Index number) {
  constexpr std::array<QRgb, 7> kColours = {0x56b4e9, 0x009e73, 0xf0e442, 0xe69f00,
                                            0xcc79a7, 0xd55e00, 0x3d8fd1};
  return kColours[number % std::ssize(kColours)];
}

QColor with_alpha(QColor colour, int alpha) {
  colour.setAlpha(colour.alpha() * alpha / 255);
  return colour;
}

}  // namespace fovea::ui
