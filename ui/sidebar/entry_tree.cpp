#include "ui/sidebar/entry_tree.h"

#include <QGridLayout>
#include <QLineEdit>
#include <QPainter>
#include <QStyledItemDelegate>
#include <QTreeWidget>

#include <cmath>
#include "ui/sidebar/node_list.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/theme.h"

namespace fovea::ui {
namespace {

constexpr int kEntryRole = Qt::UserRole;
constexpr int kSummaryBins = 24;

// -1 for a group.
Index entry_of(const QVariant& data) { return data.isValid() ? data.toLongLong() : -1; }

// Where each part of a name ends, with its dot or slash.
std::vector<qsizetype> group_ends(const QString& name) {
  std::vector<qsizetype> ends;
  for (qsizetype i = 1; i + 1 < name.size(); ++i) {
    if (name[i] == '.' || name[i] == '/') ends.push_back(i + 1);
  }
  return ends;
}

void paint_small_histogram(QPainter& painter, const QRectF& area, const Dims& counts) {
  const double width = area.width() / static_cast<double>(counts.size());
  for (double left = area.left(); const Index count : counts) {
    // Roots, so that the tails show.
    const double height =
        count == 0 ? 0
                   : std::max(1.0, area.height() * std::sqrt(static_cast<double>(count) /
                                                             static_cast<double>(std::ranges::max(counts))));
    painter.fillRect(QRectF(left, area.bottom() - height, width, height), theme().accent);
    left += width;
  }
}

}  // namespace

class EntryTree::Delegate final : public QStyledItemDelegate {
 public:
  explicit Delegate(EntryTree& tree) : QStyledItemDelegate(&tree), tree_(tree) {}

  QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override {
    return {100, option.fontMetrics.height() * (entry_of(index.data(kEntryRole)) < 0 ? 1 : 2) + 7};
  }

  void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
    const Index entry = entry_of(index.data(kEntryRole));
    const auto found = tree_.summaries_.find(entry);
    const Summary summary = found == tree_.summaries_.end() ? Summary() : found->second;
    if (entry >= 0 && found == tree_.summaries_.end()) QTimer::singleShot(0, &tree_, &EntryTree::summarise);
    const QRect row = option.rect.adjusted(4, 3, -8, -4);
    QFont small = option.font;
    small.setPointSizeF(small.pointSizeF() * 0.88);
    const auto write = [&](const QString& text, const QFont& font, const QColor& colour, Qt::Alignment where,
                           int room) {
      painter->setFont(font);
      painter->setPen(colour);
      painter->drawText(row, static_cast<int>(where),
                        QFontMetrics(font).elidedText(text, Qt::ElideMiddle, room));
    };
    painter->save();
    if (option.state.testFlag(QStyle::State_Selected)) painter->fillRect(option.rect, theme().selection);
    const QString name = index.data().toString();
    const int histogram_width = summary.counts.empty() ? 0 : 2 * kSummaryBins;
    write(name, option.font, theme().text, Qt::AlignTop, row.width() - histogram_width - 4);
    if (entry >= 0) {
      const QString detail = qs(tree_.catalogue_.details[entry]);
      write(detail, small, theme().muted, Qt::AlignBottom, row.width());
      if (QFontMetrics(small).horizontalAdvance(detail + " " + summary.range) <= row.width())
        write(summary.range, small, theme().muted, Qt::AlignBottom | Qt::AlignRight, row.width());
      paint_small_histogram(*painter,
                            QRectF(row.right() - histogram_width, row.top() + 1, histogram_width,
                                   option.fontMetrics.height() - 3),
                            summary.counts);
    }
    painter->restore();
  }

 private:
  EntryTree& tree_;
};

EntryTree::EntryTree() : heading_(new ElidedLabel), search_(new QLineEdit), tree_(new QTreeWidget) {
  heading_->setProperty("role", "heading");
  describe(search_, tr("Search the file"),
           tr("Words from a tensor's name, type or shape. Enter loads the first that is found."));
  describe(tree_, tr("Tensors of the file"));
  search_->setClearButtonEnabled(true);
  tree_->setHeaderHidden(true);
  tree_->setIndentation(11);
  tree_->setItemDelegate(new Delegate(*this));
  tree_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  QToolButton* close = make_close_button(tr("Close the list"));
  auto* top = make_layout<QGridLayout>(nullptr, {14, 4, 6, 4}, 4);
  top->addWidget(heading_, 0, 0);
  top->addWidget(close, 0, 1);
  top->addWidget(search_, 1, 0, 1, 2);
  auto* column = make_layout<QVBoxLayout>(this);
  column->addLayout(top);
  column->addWidget(tree_, 1);
  connect(tree_, &QTreeWidget::itemClicked, this, &EntryTree::pick);
  connect(tree_, &QTreeWidget::itemActivated, this, &EntryTree::pick);
  connect(search_, &QLineEdit::returnPressed, this,
          [this] { pick(*QTreeWidgetItemIterator(tree_, QTreeWidgetItemIterator::NoChildren)); });
  connect(search_, &QLineEdit::textChanged, this, &EntryTree::fill);
  connect(close, &QToolButton::clicked, this, &QWidget::hide);
  hide();
}

void EntryTree::pick(const QTreeWidgetItem* item) {
  if (const Index entry = item ? entry_of(item->data(0, kEntryRole)) : -1; entry >= 0)
    emit picked(catalogue_.path, catalogue_.entries[entry].name);
}

void EntryTree::show_catalogue(const Catalogue& catalogue) {
  job_.cancel();
  catalogue_ = catalogue;
  summaries_.clear();
  heading_->setText(qs(std::filesystem::path(catalogue.path).filename()));
  search_->setPlaceholderText(tr("Search %1 tensors").arg(catalogue.entries.size()));
  search_->clear();
  fill();
  show();
  search_->setFocus();
}

// A start of names becomes a group where they part, so that no group holds only one thing.
void EntryTree::fill() {
  constexpr std::size_t kMostExpanded = 5000;
  const QStringList words = search_->text().split(' ', Qt::SkipEmptyParts);
  Dims found;
  QHash<QString, Index> members;
  for (Index i = 0; i < std::ssize(catalogue_.entries); ++i) {
    const QString name = qs(catalogue_.entries[i].name);
    const QString text = name + " " + qs(catalogue_.details[i]);
    if (!std::ranges::all_of(words,
                             [&](const QString& word) { return text.contains(word, Qt::CaseInsensitive); }))
      continue;
    found.push_back(i);
    for (const qsizetype end : group_ends(name)) ++members[name.left(end)];
  }
  QTreeWidgetItem root;
  QHash<QString, QTreeWidgetItem*> groups;
  for (const Index entry : found) {
    const QString name = qs(catalogue_.entries[entry].name);
    const std::vector<qsizetype> ends = group_ends(name);
    QTreeWidgetItem* parent = &root;
    qsizetype start = 0;
    for (std::size_t i = 0; i < ends.size(); ++i) {
      if (members[name.left(ends[i])] == (i + 1 < ends.size() ? members[name.left(ends[i + 1])] : 1))
        continue;
      QTreeWidgetItem*& group = groups[name.left(ends[i])];
      if (!group) group = new QTreeWidgetItem(parent, {name.mid(start, ends[i] - 1 - start)});
      parent = group;
      start = ends[i];
    }
    auto* item = new QTreeWidgetItem(parent, {name.mid(start)});
    item->setData(0, kEntryRole, qlonglong{entry});
    item->setToolTip(0,
                     NodeList::tip_of(name, qs(catalogue_.details[entry]) + "  " +
                                                (summaries_.contains(entry) ? summaries_[entry].range : "")));
  }
  tree_->clear();
  tree_->addTopLevelItems(root.takeChildren());
  if (found.size() <= kMostExpanded) tree_->expandAll();
}

void EntryTree::summarise() {
  if (job_.busy() || !isVisible()) return;
  const auto is_due = [this](const QTreeWidgetItem* item) {
    const Index entry = entry_of(item->data(0, kEntryRole));
    return entry >= 0 && !summaries_.contains(entry);
  };
  const auto is_in_view = [this](const QTreeWidgetItem* item) {
    return item && tree_->visualItemRect(item).top() < tree_->viewport()->height();
  };
  const QTreeWidgetItem* item = tree_->itemAt(tree_->viewport()->width() / 2, 1);
  while (is_in_view(item) && !is_due(item)) item = tree_->itemBelow(item);
  if (!is_in_view(item)) return;
  const Index entry = entry_of(item->data(0, kEntryRole));
  job_.start(
      [load = catalogue_.entries[entry].load](Context context) {
        context.cache = nullptr;
        try {
          const Tensor tensor = load(context);
          const Statistics all = statistics_of(tensor, context);
          const QString ends = all.lo == all.hi
                                   ? QString::number(all.lo, 'g', 6)
                                   : QString("%1…%2").arg(all.lo, 0, 'g', 3).arg(all.hi, 0, 'g', 3);
          return Summary{
              (all.finite > 0 ? ends : "") + (all.nans > 0 ? " NaN" : "") +
                  (all.infinities > 0 ? " inf" : ""),
              all.lo < all.hi ? histogram_of(tensor, all.lo, all.hi, kSummaryBins, context).counts : Dims()};
        } catch (const Error&) {
          // A click on the row gives the cause.
          return Summary();
        }
      },
      [=, this, row = QPersistentModelIndex(tree_->indexFromItem(item))](const Summary& summary) {
        summaries_[entry] = summary;
        if (QTreeWidgetItem* shown = tree_->itemFromIndex(row))
          shown->setToolTip(0, NodeList::tip_of(qs(catalogue_.entries[entry].name),
                                                qs(catalogue_.details[entry]) + "  " + summary.range));
        QTimer::singleShot(0, this, &EntryTree::summarise);
      });
}

}  // namespace fovea::ui
