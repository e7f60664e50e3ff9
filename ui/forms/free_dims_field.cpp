#include "ui/forms/free_dims_field.h"

#include <QPushButton>
#include <QRadioButton>

#include "core/base/update.h"
#include "core/offers/lossless.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/value_edit.h"

namespace fovea::ui {

FreeDimsField::FreeDimsField(const Op& op, const Param& param)
    : op_(op),
      param_(param),
      axes_(make_layout<QGridLayout>(nullptr, {}, 6)),
      suggestions_(make_layout<QGridLayout>(nullptr, {}, 4)) {
  auto* column = make_layout<QVBoxLayout>(this, {}, 8);
  column->addLayout(axes_);
  column->addLayout(suggestions_);
  axes_->setColumnStretch(2, 1);
}

void FreeDimsField::build_rows() {
  clear_layout(axes_);
  rows_.clear();
  for (int axis = 0; axis < data_.shape.rank(); ++axis) {
    const AxisRow row = rows_.emplace_back(
        AxisRow{new ValueEdit(ValueEdit::Stepping::integer), new QRadioButton(tr("free"))});
    describe(row.extent, qs(param_.name) + " " + QString::number(axis), qs(param_.help));
    describe(row.free, tr("Free axis %1").arg(axis), tr("Let this axis give up what the others gain."));
    row.extent->setPlaceholderText(tr("the rest"));
    connect(row.extent, &ValueEdit::entered, this, [this] {
      emit edited(text_with_free(
          static_cast<int>(std::ranges::find_if(rows_, [](const AxisRow& r) { return r.free->isChecked(); }) -
                           rows_.begin())));
    });
    connect(row.free, &QRadioButton::clicked, this, [=, this] { make_free(axis); });
    axes_->addWidget(make_label(tr("axis %1").arg(axis), "muted"), axis, 0);
    axes_->addWidget(make_label(QString("%1 →").arg(data_.shape[axis])), axis, 1, Qt::AlignRight);
    axes_->addWidget(row.extent, axis, 2);
    axes_->addWidget(row.free, axis, 3);
  }
}

QString FreeDimsField::text_with_free(int free_axis) const {
  QStringList entries;
  for (int axis = 0; axis < std::ssize(rows_); ++axis)
    entries << (axis == free_axis ? "-1" : rows_[axis].extent->text().trimmed());
  return entries.join(',');
}

// The old extents seldom suit another free axis, so the likeliest shape that does is taken.
void FreeDimsField::make_free(int axis) {
  if (!rows_[axis].extent->isEnabled()) return;
  const std::vector<Arguments> settings =
      op_.offer<LosslessOffer>()->settings(data_, {{param_.name, text_with_free(axis).toStdString()}});
  if (!settings.empty()) emit edited(qs(settings[0].at(param_.name)));
}

void FreeDimsField::show_suggestions(const QString& text) {
  constexpr int kMostSuggested = 6;
  QStringList texts;
  for (const Arguments& setting :
       op_.offer<LosslessOffer>()->settings(data_, {{param_.name, text.toStdString()}})) {
    if (texts.size() < kMostSuggested) texts << qs(setting.at(param_.name));
  }
  if (!update_changes(suggested_, texts)) return;
  clear_layout(suggestions_);
  if (!texts.isEmpty())
    suggestions_->addWidget(make_label(tr("Shapes that lose nothing"), "muted"), 0, 0, 1, 2);
  const int columns =
      std::ranges::any_of(texts, [](const QString& shape) { return shape.size() > 14; }) ? 1 : 2;
  for (int i = 0; i < texts.size(); ++i) {
    auto* button = new QPushButton(texts[i]);
    button->setStyleSheet("padding: 3px 4px");
    describe(button, tr("Use shape %1").arg(texts[i]));
    connect(button, &QPushButton::clicked, this, [this, shape = texts[i]] { emit edited(shape); });
    suggestions_->addWidget(button, 1 + i / columns, i % columns);
  }
}

void FreeDimsField::show_fault(bool at_fault, int entry) {
  const auto unreadable = std::ranges::find_if(rows_, [](const AxisRow& row) {
    return row.extent->isEnabled() &&
           parse_integer(row.extent->text().trimmed().toStdString()).value_or(0) < 1;
  });
  if (unreadable != rows_.end()) entry = static_cast<int>(unreadable - rows_.begin());
  for (int axis = 0; axis < std::ssize(rows_); ++axis)
    set_invalid(rows_[axis].extent, at_fault && (entry < 0 || entry == axis));
}

void FreeDimsField::show_value(const QString& text, const std::optional<Spec>& data) {
  if (data && std::exchange(data_, *data).shape != data->shape) build_rows();
  const QStringList entries = text.split(',');
  for (int axis = 0; axis < std::ssize(rows_); ++axis) {
    const bool free =
        entries.value(axis) == "-1" && (entries.count("-1") == 1 || rows_[axis].free->isChecked());
    rows_[axis].extent->show_value(free ? "" : entries.value(axis));
    rows_[axis].extent->setEnabled(!free);
    if (free) rows_[axis].free->setChecked(true);
  }
  if (data) show_suggestions(text);
}

}  // namespace fovea::ui
