#include "ui/widgets/value_edit.h"

#include <fmt/core.h>

#include <QKeyEvent>
#include <QPainter>
#include <cmath>

#include "core/base/text.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/theme.h"

namespace fovea::ui {

ValueEdit::ValueEdit(Stepping stepping) : stepping_(stepping) {
  // Long enough that the first digits of a number do not start work of their own.
  constexpr int kPauseMilliseconds = 450;
  pause_.setSingleShot(true);
  pause_.setInterval(kPauseMilliseconds);
  setMinimumWidth(36);
  connect(this, &QLineEdit::textEdited, &pause_, qOverload<>(&QTimer::start));
  connect(&pause_, &QTimer::timeout, this, &ValueEdit::send);
  connect(this, &QLineEdit::editingFinished, this, [this] {
    if (pause_.isActive()) send();
  });
}

QSize ValueEdit::sizeHint() const { return {64, QLineEdit::sizeHint().height()}; }

void ValueEdit::show_value(const QString& text) {
  if (pause_.isActive() || text == this->text()) return;
  setText(text);
  if (!hasFocus()) setCursorPosition(0);
}

void ValueEdit::set_prefix(const QString& prefix) {
  prefix_ = prefix;
  setTextMargins(fontMetrics().horizontalAdvance(prefix + " "), 0, 0, 0);
}

void ValueEdit::send() {
  pause_.stop();
  emit entered(text().trimmed());
}

void ValueEdit::step(int steps) {
  const std::string current = text().toStdString();
  if (stepping_ == Stepping::integer) {
    const std::optional<Index> value = parse_integer(current);
    Index next = 0;
    if (!value || __builtin_add_overflow(*value, Index{steps}, &next)) return;
    setText(QString::number(next));
  } else {
    const double value = parse_real(current).value_or(NAN);
    if (!std::isfinite(value)) return;
    // The second significant digit, so that 0.0001 and 100 both move usefully.
    const double unit = value == 0 ? 0.1 : std::pow(10, std::floor(std::log10(std::abs(value)) + 1e-9) - 1);
    setText(qs(fmt::format("{:.12g}", value + steps * unit)));
  }
  send();
}

bool ValueEdit::event(QEvent* event) {
  // Once a value is entered, undo belongs to the workspace.
  if (event->type() == QEvent::ShortcutOverride && !pause_.isActive()) {
    const auto* key = static_cast<QKeyEvent*>(event);
    if (key->matches(QKeySequence::Undo) || key->matches(QKeySequence::Redo)) return false;
  }
  return QLineEdit::event(event);
}

void ValueEdit::keyPressEvent(QKeyEvent* event) {
  const bool vertical = event->key() == Qt::Key_Up || event->key() == Qt::Key_Down;
  if (!vertical || stepping_ == Stepping::none) return QLineEdit::keyPressEvent(event);
  step((event->key() == Qt::Key_Up ? 1 : -1) * (event->modifiers().testFlag(Qt::ShiftModifier) ? 10 : 1));
}

void ValueEdit::wheelEvent(QWheelEvent* event) {
  if (stepping_ == Stepping::none || !hasFocus() || event->angleDelta().y() == 0) return event->ignore();
  step(event->angleDelta().y() > 0 ? 1 : -1);
}

void ValueEdit::paintEvent(QPaintEvent* event) {
  QLineEdit::paintEvent(event);
  QPainter painter(this);
  painter.setPen(theme().muted);
  painter.drawText(rect().adjusted(9, 0, 0, 0), Qt::AlignVCenter, prefix_);
}

}  // namespace fovea::ui
