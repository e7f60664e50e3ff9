#pragma once

#include <QAbstractTableModel>
#include <QWidget>

#include "ui/document/glimpse_editor.h"

namespace fovea::ui {

/// The offsets of one image's glimpses, in the order that the convention stores them.
class GlimpseModel : public QAbstractTableModel {
  Q_OBJECT

 public:
  enum Column { kNumber, kFirst, kSecond, kInside, kColumnCount };

  GlimpseModel(GlimpseEditor& editor, QObject* parent);

  int rowCount(const QModelIndex& parent) const override { return parent.isValid() ? 0 : rows_; }
  int columnCount(const QModelIndex& parent) const override { return parent.isValid() ? 0 : kColumnCount; }
  QVariant data(const QModelIndex& index, int role) const override;
  QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
  Qt::ItemFlags flags(const QModelIndex& index) const override;
  bool setData(const QModelIndex& index, const QVariant& value, int role) override;

 signals:
  void refused(const QString& message);

 private:
  bool is_y(int column) const { return column - kFirst == editor_.geometry().coordinates.y_slot(); }
  void refresh();

  GlimpseEditor& editor_;
  int rows_ = 0;
};

/// The editable table of glimpses, with the switch that keeps windows in place.
class GlimpseTable : public QWidget {
  Q_OBJECT

 public:
  GlimpseTable(Document& document, GlimpseEditor& editor);
};

}  // namespace fovea::ui
