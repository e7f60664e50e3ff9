#pragma once

#include <QMainWindow>

#include "ui/document/session.h"
#include "ui/files/exporter.h"
#include "ui/files/importer.h"
#include "ui/files/recovery.h"
#include "ui/files/relinker.h"
#include "ui/files/reloader.h"
#include "ui/files/rereader.h"
#include "ui/live/listener.h"

class QSplitter;

namespace fovea::ui {

class Banner;
class CompareStage;
class Stage;

class MainWindow : public QMainWindow {
  Q_OBJECT

 public:
  MainWindow(const std::vector<const Backend*>& backends, const Backend& backend);
  ~MainWindow() override;

  Session& session() { return session_; }
  Importer& importer() { return importer_; }
  Exporter& exporter() { return exporter_; }
  WorkspaceSaver& saver() { return saver_; }
  Relinker& relinker() { return relinker_; }
  Rereader& rereader() { return rereader_; }
  Recovery& recovery() { return recovery_; }
  /// Offers what people come for, to one who has opened nothing yet.
  void welcome();
  /// From now on, shows what `fovea.show` sends.
  void listen();
  /// The canvas that was last used, in the stage or in a comparison.
  Canvas& active_canvas() const;
  Canvas& canvas_for_zoom() const;

  void reset_layout();
  /// Asks for two dumps of a model, and shows them layer by layer.
  void compare_dumps();

 protected:
  void closeEvent(QCloseEvent* event) override;
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;

 private:
  void connect_reports();
  void restore_layout();
  QWidget* make_left();
  QWidget* make_tabs(const std::vector<const Backend*>& backends);
  QWidget* make_centre(QWidget* tabs);
  QWidget* make_right();
  std::map<QString, QSplitter*> splitters() const;

  Session session_;
  Importer importer_;
  Exporter exporter_;
  WorkspaceSaver saver_;
  Relinker relinker_{session_, this};
  Rereader rereader_{session_, importer_, this};
  Recovery recovery_{session_, saver_};
  Reloader reloader_{session_};
  std::optional<Listener> listener_;
  bool may_close_ = false;
  Banner* banner_;
  Stage* stage_;
  CompareStage* compare_stage_;
  QSplitter* columns_;
  QSplitter* rows_;
};

}  // namespace fovea::ui
