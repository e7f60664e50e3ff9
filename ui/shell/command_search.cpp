#include "ui/shell/command_search.h"

#include <QDialog>
#include <QKeyEvent>
#include <QLineEdit>
#include <QListWidget>
#include <QPointer>
#include <QVBoxLayout>

#include "ui/sidebar/node_list.h"
#include "ui/widgets/controls.h"

namespace fovea::ui {
namespace {

class CommandSearch final : public QDialog {
 public:
  explicit CommandSearch(QMenuBar& menus)
      : QDialog(menus.window()), words_(new QLineEdit), list_(new QListWidget) {
    setWindowTitle(tr("Search ops and commands"));
    setAttribute(Qt::WA_DeleteOnClose);
    describe(words_, tr("Search commands"));
    describe(list_, tr("Commands"));
    words_->setPlaceholderText(tr("An op or a command, or what it does"));
    list_->setItemDelegate(NodeList::make_delegate(false, list_));
    list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    list_->setFocusPolicy(Qt::NoFocus);
    auto* column = make_layout<QVBoxLayout>(this, {10, 10, 10, 10}, 6);
    column->addWidget(words_);
    column->addWidget(list_);
    resize(620, 460);
    gather(menus.actions(), {});
    connect(words_, &QLineEdit::textChanged, this, &CommandSearch::filter);
    connect(words_, &QLineEdit::returnPressed, this, &CommandSearch::run);
    connect(list_, &QListWidget::itemClicked, this, &CommandSearch::run);
    filter();
  }

 protected:
  void keyPressEvent(QKeyEvent* event) override {
    if (event->key() != Qt::Key_Up && event->key() != Qt::Key_Down) return QDialog::keyPressEvent(event);
    list_->setCurrentRow(std::clamp(list_->currentRow() + (event->key() == Qt::Key_Up ? -1 : 1), 0,
                                    std::max(0, list_->count() - 1)));
  }

 private:
  struct Found {
    QPointer<QAction> action;
    QString name;
    QString detail;
  };

  static QString plain(QString text) { return text.replace(QRegularExpression("&(.)"), "\\1"); }

  void gather(const QList<QAction*>& actions, const QStringList& path) {
    for (QAction* action : actions) {
      const QString name = plain(action->text());
      if (QMenu* menu = action->menu()) {
        // Some menus are filled as they open.
        emit menu->aboutToShow();
        gather(menu->actions(), path + QStringList{name});
      } else if (action->isEnabled() && !name.isEmpty()) {
        QStringList detail = {path.join(" ▸ "), action->shortcut().toString(),
                              action->toolTip() == action->iconText() ? "" : action->toolTip().simplified()};
        detail.removeAll("");
        all_.push_back({action, name, detail.join("  ·  ")});
      }
    }
  }

  // Those whose name fits come before those that only mention the words.
  void filter() {
    const QString typed = words_->text().simplified();
    const QStringList words = typed.split(' ', Qt::SkipEmptyParts);
    const auto holds_all = [&](const QString& text) {
      return std::ranges::all_of(
          words, [&](const QString& word) { return text.contains(word, Qt::CaseInsensitive); });
    };
    shown_.clear();
    std::ranges::copy_if(all_, std::back_inserter(shown_),
                         [&](const Found& each) { return holds_all(each.name + " " + each.detail); });
    std::ranges::stable_sort(shown_, {}, [&](const Found& each) {
      return std::tuple(each.name.compare(typed, Qt::CaseInsensitive) != 0,
                        !each.name.startsWith(typed, Qt::CaseInsensitive), !holds_all(each.name));
    });
    list_->clear();
    for (const Found& each : shown_)
      (new QListWidgetItem(each.name, list_))->setData(NodeList::kDetail, each.detail);
    list_->setCurrentRow(0);
  }

  void run() {
    if (list_->currentRow() < 0) return;
    const QPointer<QAction> action = shown_[list_->currentRow()].action;
    accept();
    if (action) action->trigger();
  }

  QLineEdit* words_;
  QListWidget* list_;
  std::vector<Found> all_;
  std::vector<Found> shown_;
};

}  // namespace

void search_commands(QMenuBar& menus) { (new CommandSearch(menus))->open(); }

}  // namespace fovea::ui
