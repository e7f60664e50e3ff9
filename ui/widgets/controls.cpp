#include "ui/widgets/controls.h"

#include <QBoxLayout>
#include <QGraphicsOpacityEffect>
#include <QPainter>
#include <QStyle>

#include "ui/widgets/theme.h"

namespace fovea::ui {

QLabel* make_label(const QString& text, const char* role) {
  auto* label = new QLabel;
  label->setTextFormat(Qt::PlainText);
  label->setText(text);
  label->setProperty("role", role);
  return label;
}

QLabel* make_heading(const QString& text) { return make_label(text.toUpper(), "heading"); }

QLabel* make_note(const char* role) {
  QLabel* note = make_label({}, role);
  note->setWordWrap(true);
  note->setTextInteractionFlags(Qt::TextSelectableByMouse);
  note->setMinimumWidth(1);
  note->hide();
  return note;
}

void set_note(QLabel* note, const QString& text) {
  note->setText(text);
  note->setVisible(!text.isEmpty());
}

QLayout* make_labelled_row(const QString& label, QWidget* field) {
  auto* row = make_layout<QHBoxLayout>(nullptr, {}, 10);
  row->addWidget(make_label(label, "muted"));
  row->addWidget(field, 1);
  return row;
}

QFrame* make_rule() {
  auto* rule = new QFrame;
  rule->setProperty("role", "rule");
  rule->setFixedHeight(1);
  return rule;
}

QToolButton* make_menu_button(const QString& text, QMenu* menu) {
  auto* button = new QToolButton;
  button->setText(text);
  button->setMenu(menu);
  button->setPopupMode(QToolButton::InstantPopup);
  return button;
}

QToolButton* make_close_button(const QString& name) {
  auto* button = new QToolButton;
  button->setText("✕");
  button->setProperty("quiet", true);
  describe(button, name);
  return button;
}

void set_options(QComboBox* box, const QStringList& options) {
  while (box->count() > options.size()) box->removeItem(box->count() - 1);
  for (int i = 0; i < options.size(); ++i) {
    if (i == box->count()) box->addItem(options[i]);
    if (box->itemText(i) != options[i]) box->setItemText(i, options[i]);
  }
}

QPlainTextEdit* make_text_pane(const QString& name) {
  auto* pane = new QPlainTextEdit;
  pane->setReadOnly(true);
  pane->setFont(fixed_font());
  pane->setLineWrapMode(QPlainTextEdit::NoWrap);
  pane->setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);
  describe(pane, name);
  return pane;
}

void describe(QWidget* widget, const QString& name, const QString& tip) {
  widget->setAccessibleName(name);
  widget->setAccessibleDescription(tip);
  // As rich text, so that it wraps.
  widget->setToolTip(tip.isEmpty() ? tip : "<p>" + tip.toHtmlEscaped() + "</p>");
}

void set_invalid(QWidget* widget, bool invalid) {
  if (widget->property("invalid").toBool() == invalid) return;
  for (QWidget* part : widget->findChildren<QWidget*>() + QList{widget}) {
    part->setProperty("invalid", invalid);
    part->style()->polish(part);
    part->update();
  }
}

void set_dimmed(QWidget* widget, bool dimmed) {
  if (dimmed == (widget->graphicsEffect() != nullptr)) return;
  auto* fade = dimmed ? new QGraphicsOpacityEffect : nullptr;
  if (fade) fade->setOpacity(0.35);
  widget->setGraphicsEffect(fade);
}

void clear_layout(QLayout* layout) {
  while (QLayoutItem* item = layout->takeAt(0)) {
    if (QWidget* widget = item->widget()) {
      // Losing the focus would otherwise send one more edit.
      widget->blockSignals(true);
      widget->hide();
      widget->deleteLater();
    }
    delete item;
  }
}

ElidedLabel::ElidedLabel() {
  setTextFormat(Qt::PlainText);
  setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
}

void ElidedLabel::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  const QRect area = contentsRect();
  painter.drawText(area, static_cast<int>(alignment()),
                   fontMetrics().elidedText(text(), Qt::ElideMiddle, area.width()));
}

}  // namespace fovea::ui
