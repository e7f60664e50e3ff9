#include "ui/canvas/index_field.h"

#include <QGridLayout>
#include <QLineEdit>
#include <QPushButton>

#include "core/base/error.h"
#include "core/base/update.h"
#include "core/tensor/basic_index.h"
#include "ui/widgets/controls.h"

namespace fovea::ui {

IndexField::IndexField() : edit_(new QLineEdit), error_(make_note("error")) {
  auto* keep = new QPushButton(tr("Keep as step"));
  describe(edit_, tr("Index"), tr("As in NumPy, such as [0, :, 3] or [..., 10:20]. Enter goes there."));
  describe(keep, keep->text(), tr("Adds a slice step with this index."));
  describe(error_, tr("Index error"));
  edit_->setMaximumWidth(260);
  auto* grid = make_layout<QGridLayout>(this, {14, 2, 10, 2}, 6);
  grid->addWidget(make_label(tr("index"), "muted"), 0, 0);
  grid->addWidget(edit_, 0, 1);
  grid->addWidget(keep, 0, 2);
  grid->addWidget(error_, 1, 0, 1, 4);
  grid->setColumnStretch(1, 100);
  grid->setColumnStretch(3, 1);
  connect(edit_, &QLineEdit::returnPressed, this, &IndexField::enter);
  connect(keep, &QPushButton::clicked, this, [this] {
    if (const QString index = edit_->text(); enter()) emit kept(index);
  });
}

void IndexField::show_plane(const Plane& plane) {
  QStringList entries;
  for (std::size_t axis = 0; axis < plane.dims().size(); ++axis)
    entries << (plane.arrangement().roles[axis] == AxisRole::slider
                    ? QString::number(plane.arrangement().position[axis])
                    : ":");
  const bool is_other_shape = update_changes(dims_, plane.dims());
  if (!update_changes(slice_, "[" + entries.join(", ") + "]") && !is_other_shape) return;
  edit_->setText(slice_);
  set_invalid(edit_, false);
  set_note(error_, {});
}

void IndexField::start_typing() {
  show();
  edit_->setFocus();
  edit_->selectAll();
}

bool IndexField::enter() {
  const QString typed = edit_->text();
  Box box;
  std::vector<bool> is_single;
  QString failure;
  try {
    for (const IndexEntry& entry : spelled_out(parse_basic_index(typed.toStdString()), Shape(dims_))) {
      if (entry.kind == IndexEntry::Kind::new_axis) continue;
      const auto axis = static_cast<int>(is_single.size());
      const Picked picked = picked_by(entry, dims_[axis], axis);
      if (picked.count == 0) refuse("index", "picks nothing on axis {}", axis);
      const Index last = picked.first + (picked.count - 1) * picked.step;
      box.start.push_back(std::min(picked.first, last));
      box.stop.push_back(std::max(picked.first, last) + 1);
      is_single.push_back(entry.kind == IndexEntry::Kind::integer);
    }
    emit entered(box, is_single);
  } catch (const Error& error) {
    failure = QString::fromUtf8(error.what());
  }
  edit_->setText(typed);
  set_invalid(edit_, !failure.isEmpty());
  set_note(error_, failure);
  return failure.isEmpty();
}

}  // namespace fovea::ui
