#pragma once

#include <QAbstractTableModel>
#include <QWidget>

#include "core/render/plane.h"
#include "ui/document/picker.h"

class QLabel;
class QTableView;

namespace fovea::ui {

/// A two-dimensional slice of a tensor, or as much of it as a table can hold around one element.
class SliceModel : public QAbstractTableModel {
 public:
  using QAbstractTableModel::QAbstractTableModel;

  /// Gives the element's cell. An axis of -1 means a single row or column.
  QModelIndex show_around(const Tensor& tensor, const Dims& index, int row_axis, int column_axis);
  Dims element(const QModelIndex& cell) const;
  /// "[0, 10:40, 0:64, 2]".
  QString slice_text() const { return QString::fromStdString(box_.text()); }

  int rowCount(const QModelIndex& parent) const override { return parent.isValid() ? 0 : extent(row_axis_); }
  int columnCount(const QModelIndex& parent) const override {
    return parent.isValid() ? 0 : extent(column_axis_);
  }
  QVariant data(const QModelIndex& cell, int role) const override;
  QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

 private:
  int extent(int axis) const;

  Tensor tensor_;
  Box box_;
  int row_axis_ = -1;
  int column_axis_ = -1;
};

/// The exact values around the picked element.
class ValuesPanel : public QWidget {
  Q_OBJECT

 public:
  /// `plane_of` gives the plane that a side is shown on, or null.
  ValuesPanel(Picker& picker, Document& document, std::function<const Plane*(int side)> plane_of);

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  void refresh();
  void copy() const;

  Picker& picker_;
  Document& document_;
  std::function<const Plane*(int)> plane_of_;
  int side_ = kOutput;
  bool following_ = false;
  QLabel* caption_;
  SliceModel* model_;
  QTableView* table_;
};

}  // namespace fovea::ui
