#include "ui/sidebar/entry_list.h"

#include <QLineEdit>
#include <QListView>
#include <QToolButton>

#include "ui/sidebar/node_list.h"
#include "ui/widgets/controls.h"

namespace fovea::ui {

class EntryList::Model : public QAbstractListModel {
 public:
  using QAbstractListModel::QAbstractListModel;

  const Catalogue& catalogue() const { return catalogue_; }
  const std::string& name_at(const QModelIndex& index) const { return catalogue_.names[shown_[index.row()]]; }

  void take(const Catalogue& catalogue) {
    beginResetModel();
    catalogue_ = catalogue;
    shown_.clear();
    endResetModel();
  }

  /// Keeps the entries whose name or detail holds every word.
  void filter(const QStringList& words) {
    beginResetModel();
    shown_.clear();
    for (std::size_t i = 0; i < catalogue_.names.size(); ++i) {
      const QString text = qs(catalogue_.names[i] + " " + catalogue_.details[i]);
      if (std::ranges::all_of(words,
                              [&](const QString& word) { return text.contains(word, Qt::CaseInsensitive); }))
        shown_.push_back(i);
    }
    endResetModel();
  }

  int rowCount(const QModelIndex& parent) const override {
    return parent.isValid() ? 0 : static_cast<int>(shown_.size());
  }

  QVariant data(const QModelIndex& index, int role) const override {
    const QString detail = qs(catalogue_.details[shown_[index.row()]]);
    if (role == Qt::ToolTipRole) return NodeList::tip_of(qs(name_at(index)), detail);
    if (role == NodeList::kDetail) return detail;
    return role == Qt::DisplayRole ? qs(name_at(index)) : QVariant();
  }

 private:
  Catalogue catalogue_;
  std::vector<std::size_t> shown_;
};

EntryList::EntryList()
    : heading_(new ElidedLabel), search_(new QLineEdit), model_(new Model(this)), list_(new QListView) {
  heading_->setProperty("role", "heading");
  describe(search_, tr("Search the file"),
           tr("Words from a tensor's name, type or shape. Enter loads the first that is found."));
  describe(list_, tr("Tensors of the file"));
  search_->setClearButtonEnabled(true);
  list_->setModel(model_);
  list_->setItemDelegate(NodeList::make_delegate(false, list_));
  list_->setUniformItemSizes(true);
  list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  QToolButton* close = make_close_button(tr("Close the list"));
  auto* top = make_layout<QGridLayout>(nullptr, {14, 4, 6, 4}, 4);
  top->addWidget(heading_, 0, 0);
  top->addWidget(close, 0, 1);
  top->addWidget(search_, 1, 0, 1, 2);
  auto* column = make_layout<QVBoxLayout>(this);
  column->addLayout(top);
  column->addWidget(list_, 1);

  const auto pick = [this](const QModelIndex& index) {
    if (index.isValid()) emit picked(model_->catalogue().path, model_->name_at(index));
  };
  connect(list_, &QListView::clicked, this, pick);
  connect(list_, &QListView::activated, this, pick);
  connect(search_, &QLineEdit::returnPressed, this, [=, this] { pick(model_->index(0)); });
  connect(search_, &QLineEdit::textChanged, this, &EntryList::search);
  connect(close, &QToolButton::clicked, this, &QWidget::hide);
  hide();
}

void EntryList::search() { model_->filter(search_->text().split(' ', Qt::SkipEmptyParts)); }

void EntryList::show_catalogue(const Catalogue& catalogue) {
  model_->take(catalogue);
  heading_->setText(qs(std::filesystem::path(catalogue.path).filename()));
  search_->setPlaceholderText(tr("Search %1 tensors").arg(catalogue.names.size()));
  search_->clear();
  search();
  show();
  search_->setFocus();
}

}  // namespace fovea::ui
