#pragma once

#include <QWidget>

#include "core/io/files_read.h"
#include "core/suites/suite_run.h"
#include "ui/document/comparison.h"

class QComboBox;
class QLabel;
class QLineEdit;
class QListWidget;
class QMenu;
class QProgressBar;
class QPushButton;

namespace fovea::ui {

/// Runs suites, and opens a failure in the comparison.
class TestsPanel : public QWidget {
  Q_OBJECT

 public:
  TestsPanel(Comparison& comparison, std::vector<const Backend*> backends);

 signals:
  void report_asked(const std::string& junit, const std::shared_ptr<FilesRead>& suites);

 private:
  QMenu* make_suites_menu();
  void start();
  void record(const PlannedCase& planned, const CaseOutcome& outcome);
  void show_tally(const QString& ending);

  std::vector<const Backend*> backends_;
  SuiteRun request_;
  std::shared_ptr<FilesRead> files_read_;
  std::vector<CaseOutcome> outcomes_;
  std::vector<PlannedCase> failures_;
  QComboBox* backend_;
  QLineEdit* filter_;
  QPushButton* report_;
  QProgressBar* progress_;
  QLabel* tally_;
  QListWidget* list_;
  Job job_{tr("Testing")};
};

}  // namespace fovea::ui
