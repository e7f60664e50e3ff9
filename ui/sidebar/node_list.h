#pragma once

#include <QListWidget>

#include "ui/document/session.h"

namespace fovea::ui {

/// The loaded tensors, with thumbnails, or the steps.
class NodeList : public QListWidget {
  Q_OBJECT

 public:
  enum class Kind { tensors, steps };
  enum Role { kId = Qt::UserRole, kDetail, kFailed };

  NodeList(Session& session, Kind kind);
  /// Draws a row as a title over its `kDetail`.
  static QAbstractItemDelegate* make_delegate(bool has_thumbnails, QObject* parent);
  static QString tip_of(const QString& title, const QString& detail);

  QSize sizeHint() const override;
  QSize minimumSizeHint() const override { return {120, 50}; }

 private:
  void refresh();
  QListWidgetItem* show_row(int row, NodeId id, const std::string& title, const std::string& detail);
  void make_thumbnails();

  Session& session_;
  Kind kind_;
  bool refreshing_ = false;
  std::map<std::uint64_t, QPixmap> thumbnails_;
  Job job_;
};

}  // namespace fovea::ui
