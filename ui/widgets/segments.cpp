#include "ui/widgets/segments.h"

#include <QPushButton>

#include "ui/widgets/controls.h"

namespace fovea::ui {

Segments::Segments(const QStringList& labels) {
  make_layout<QHBoxLayout>(this);
  connect(&group_, &QButtonGroup::idClicked, this, &Segments::chosen);
  set_labels(labels);
}

void Segments::set_labels(const QStringList& labels) {
  if (labels == labels_) return;
  labels_ = labels;
  for (QAbstractButton* old : group_.buttons()) group_.removeButton(old);
  clear_layout(layout());
  for (int i = 0; i < labels.size(); ++i) {
    auto* segment = new QPushButton(labels[i]);
    segment->setCheckable(true);
    segment->setChecked(i == 0);
    segment->setAccessibleName(labels[i]);
    segment->setProperty("segment", i == 0 ? "first" : (i + 1 == labels.size() ? "last" : "middle"));
    group_.addButton(segment, i);
    layout()->addWidget(segment);
  }
}

void Segments::set_current(int index) {
  if (QAbstractButton* segment = button(index)) segment->setChecked(true);
}

}  // namespace fovea::ui
