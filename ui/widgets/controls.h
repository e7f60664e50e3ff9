#pragma once

#include <QBoxLayout>
#include <QComboBox>
#include <QFrame>
#include <QLabel>
#include <QPlainTextEdit>
#include <QToolButton>
#include <string>

// Small pieces that the panels are built from.
namespace fovea::ui {

inline QString qs(const std::string& text) { return QString::fromStdString(text); }

/// Always plain text, so that a file's name is never read as markup. `role` picks a look from the style
/// sheet.
QLabel* make_label(const QString& text = {}, const char* role = "");
QLabel* make_heading(const QString& text);
/// Wraps, can be selected, and takes no room while it is empty.
QLabel* make_note(const char* role);
void set_note(QLabel* note, const QString& text);

QFrame* make_rule();
/// A field with its name before it.
QLayout* make_labelled_row(const QString& label, QWidget* field);
QToolButton* make_menu_button(const QString& text, QMenu* menu);
QToolButton* make_close_button(const QString& name);
/// Changes only the options that differ, so that an open list stays open.
void set_options(QComboBox* box, const QStringList& options);
QPlainTextEdit* make_text_pane(const QString& name);

/// Gives a widget its accessible name, by which tests find it too, and its tooltip.
void describe(QWidget* widget, const QString& name, const QString& tip = {});

/// Marks a field, or each field within a widget, as holding a bad value.
void set_invalid(QWidget* widget, bool invalid);

/// Fades a panel whose contents are out of date.
void set_dimmed(QWidget* widget, bool dimmed);

/// Deletes the layout's widgets once control is back in the event loop.
void clear_layout(QLayout* layout);

template <class Layout>
Layout* make_layout(QWidget* owner, QMargins margins = {}, int spacing = 0) {
  auto* layout = new Layout(owner);
  layout->setContentsMargins(margins);
  layout->setSpacing(spacing);
  return layout;
}

/// A label that shortens its text rather than widen its panel.
class ElidedLabel : public QLabel {
 public:
  ElidedLabel();

 protected:
  void paintEvent(QPaintEvent* event) override;
};

}  // namespace fovea::ui
