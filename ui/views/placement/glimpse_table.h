#pragma once

#include <QAbstractTableModel>
#include <QWidget>

#include <map>
#include "ui/document/glimpse_editor.h"

namespace fovea::ui {

/// The places of one image's glimpses: a number, the place's own columns, and the share inside the image.
class GlimpseModel : public QAbstractTableModel {
  Q_OBJECT

 public:
  enum Column { kNumber, kFirst };

  GlimpseModel(GlimpseEditor& editor, QObject* parent);

  int rowCount(const QModelIndex& parent) const override { return parent.isValid() ? 0 : rows_; }
  int columnCount(const QModelIndex& parent) const override {
    return parent.isValid() ? 0 : inside_column() + 1;
  }
  /// Labels and scores come before it.
  int first_column() const { return kFirst + static_cast<int>(noted_.size()); }
  int inside_column() const { return first_column() + static_cast<int>(columns_.size()); }
  /// -1 if there is none.
  Index glimpse_in(int row) const {
    return row < rows_ && editor_.listed().contains(glimpses_[row]) ? glimpses_[row] : -1;
  }
  int row_of(Index glimpse) const {
    return static_cast<int>(std::ranges::lower_bound(glimpses_, glimpse) - glimpses_.begin());
  }
  QVariant data(const QModelIndex& index, int role) const override;
  QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
  Qt::ItemFlags flags(const QModelIndex& index) const override;
  bool setData(const QModelIndex& index, const QVariant& value, int role) override;

 signals:
  void refused(const QString& message);

 private:
  void refresh();
  QVariant entry(const QModelIndex& index, int role) const;
  QVariantList looks_of(int row) const;
  void announce_changed_rows();

  GlimpseEditor& editor_;
  int rows_ = 0;
  Dims glimpses_;
  Lines noted_;
  Lines columns_;
  mutable std::map<int, QVariantList> told_;  ///< How the rows that a view has asked for looked then.
};

/// The editable table of glimpses, with the switch that keeps windows in place.
class GlimpseTable : public QWidget {
  Q_OBJECT

 public:
  GlimpseTable(Document& document, GlimpseEditor& editor);
};

}  // namespace fovea::ui
