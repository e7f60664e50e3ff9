#include "ui/panels/code_panel.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QPushButton>

#include "core/code/snippets.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/segments.h"

namespace fovea::ui {

CodePanel::CodePanel(Document& document)
    : document_(document), languages_(new Segments), text_(make_text_pane(tr("Code"))) {
  QStringList names;
  for (const Language language : kAllLanguages) names << qs(name_of(language));
  languages_->set_labels(names);
  auto* copy = new QPushButton(tr("Copy"));
  describe(copy, tr("Copy code"));
  text_->setPlaceholderText(tr("Select a step that works to see its code."));
  auto* row = make_layout<QHBoxLayout>(nullptr, {4, 0, 0, 0});
  row->addWidget(languages_);
  row->addStretch();
  row->addWidget(copy);
  auto* column = make_layout<QVBoxLayout>(this, {10, 6, 10, 0}, 4);
  column->addLayout(row);
  column->addWidget(text_);
  connect(copy, &QPushButton::clicked, this,
          [this] { QGuiApplication::clipboard()->setText(text_->toPlainText()); });
  connect(languages_, &Segments::chosen, this, &CodePanel::refresh);
  connect(&document, &Document::changed, this, &CodePanel::refresh);
}

void CodePanel::show_language(Language language) {
  languages_->set_current(static_cast<int>(language));
  refresh();
}

void CodePanel::showEvent(QShowEvent* /*event*/) { refresh(); }

void CodePanel::refresh() {
  if (!isVisible()) return;
  const Language language = kAllLanguages[languages_->current()];
  text_->setPlainText(
      document_.current_signature() ? qs(snippet(document_.workspace(), document_.current(), language)) : "");
}

}  // namespace fovea::ui
