#include "ui/panels/tests_panel.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QLineEdit>
#include <QListWidget>
#include <QMenu>
#include <QProgressBar>
#include <QPushButton>

#include "core/io/tensor_file.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/file_dialog.h"

namespace fovea::ui {

TestsPanel::TestsPanel(Comparison& comparison, std::vector<const Backend*> backends)
    : backends_(std::move(backends)),
      backend_(new QComboBox),
      filter_(new QLineEdit),
      report_(new QPushButton(tr("JUnit…"))),
      progress_(new QProgressBar),
      tally_(make_note("")),
      list_(new QListWidget) {
  auto* go = new QPushButton(tr("Run"));
  describe(go, tr("Run"));
  describe(backend_, tr("Backend to test"));
  describe(filter_, tr("Filter"), tr("Runs only the cases with this in their name or op."));
  describe(report_, tr("JUnit"), tr("Save the results as JUnit XML."));
  describe(progress_, tr("Test progress"));
  describe(tally_, tr("Tally"));
  describe(list_, tr("Failures"));
  backend_->addItem(tr("all backends"));
  for (const Backend* backend : backends_) backend_->addItem(qs(backend->name()));
  filter_->setPlaceholderText(tr("Filter by name or op"));
  report_->setEnabled(false);
  progress_->setTextVisible(false);
  list_->setWordWrap(true);

  auto* row = make_layout<QHBoxLayout>(nullptr, {}, 6);
  row->addWidget(make_menu_button(tr("Suites"), make_suites_menu()));
  row->addWidget(backend_);
  row->addWidget(filter_, 1);
  row->addWidget(go);
  row->addWidget(report_);
  auto* column = make_layout<QVBoxLayout>(this, {14, 8, 14, 0}, 6);
  column->addLayout(row);
  column->addWidget(progress_);
  column->addWidget(tally_);
  column->addWidget(list_, 1);
  set_note(tally_, tr("Run the suites recorded from TensorFlow and PyTorch, or open your own."));

  connect(go, &QPushButton::clicked, this, &TestsPanel::start);
  connect(filter_, &QLineEdit::returnPressed, this, &TestsPanel::start);
  connect(report_, &QPushButton::clicked, this,
          [this] { emit report_asked(junit_report(outcomes_), files_read_); });
  connect(&job_, &Job::failed, this,
          [this](const QString& message) { set_note(tally_, tr("Error: %1").arg(message)); });
  connect(&job_, &Job::cancelled, this, [this] { show_tally(tr(", stopped")); });
  const auto open_failure = [this, &comparison] {
    if (list_->currentRow() >= 0) comparison.open_case(failures_[list_->currentRow()]);
  };
  connect(list_, &QListWidget::itemClicked, this, open_failure);
  connect(list_, &QListWidget::itemActivated, this, open_failure);
}

QMenu* TestsPanel::make_suites_menu() {
  auto* menu = new QMenu(this);
  const auto ask = [this](const QString& title, QFileDialog::FileMode mode,
                          const std::function<void(const Lines&)>& take) {
    ask_for_files(this, title, mode, mode == QFileDialog::Directory ? QString() : tr("Suites (*.json)"),
                  [=, this](const Lines& paths) {
                    take(paths);
                    start();
                  });
  };
  menu->addAction(tr("Recorded suites"), this, [this] {
    request_ = {};
    start();
  });
  menu->addAction(tr("Suite files…"), this, [=, this] {
    ask(tr("Open suites"), QFileDialog::ExistingFiles, [this](const Lines& paths) { request_ = {paths}; });
  });
  menu->addAction(tr("Judge a folder of outputs…"), this, [=, this] {
    ask(tr("The folder with your kernel's outputs"), QFileDialog::Directory,
        [this](const Lines& paths) { request_.outputs = paths.at(0); });
  });
  return menu;
}

void TestsPanel::start() {
  job_.cancel();
  list_->clear();
  outcomes_.clear();
  failures_.clear();
  report_->setEnabled(false);
  progress_->reset();
  request_.filter = filter_->text().trimmed().toStdString();
  request_.backends =
      backend_->currentIndex() == 0 ? backends_ : std::vector{backends_[backend_->currentIndex() - 1]};
  files_read_ = std::make_shared<FilesRead>();
  job_.stream([this, request = request_, files_read = files_read_](Context context, const Job::Post& post) {
    OpenFiles open_files;
    context.open_files = &open_files;
    context.files_read = files_read.get();
    if (request.backends.size() == 1) require_available(*request.backends[0]);
    const std::vector<PlannedCase> planned = plan_cases(request, context);
    post([this, count = static_cast<int>(planned.size())] { progress_->setMaximum(count); });
    context.in_order().for_chunks(std::ssize(planned), 1, [&](Range one) {
      post([this, test = planned[one.start], outcome = run_case(planned[one.start], context)] {
        record(test, outcome);
      });
    });
    post([this] { report_->setEnabled(true); });
  });
}

void TestsPanel::record(const PlannedCase& planned, const CaseOutcome& outcome) {
  outcomes_.push_back(outcome);
  if (!outcome.fault.empty()) {
    failures_.push_back(planned);
    list_->addItem(qs(planned.title() + ": " + outcome.fault));
  }
  progress_->setValue(static_cast<int>(outcomes_.size()));
  show_tally(progress_->value() < progress_->maximum() ? "…" : "");
}

void TestsPanel::show_tally(const QString& ending) {
  QStringList names;
  for (const std::string& path : request_.suites) names << QFileInfo(qs(path)).fileName();
  QString subject = names.isEmpty() ? tr("Recorded suites") : names.join(", ");
  if (!request_.outputs.empty()) subject += tr(", outputs in %1").arg(qs(request_.outputs.filename()));
  set_note(tally_,
           subject + ": " +
               tr("%1 passed, %2 failed").arg(outcomes_.size() - failures_.size()).arg(failures_.size()) +
               ending);
}

}  // namespace fovea::ui
