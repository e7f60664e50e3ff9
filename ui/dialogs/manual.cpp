#include "ui/dialogs/manual.h"

#include <QDesktopServices>
#include <QDialog>
#include <QPushButton>
#include <QRegularExpression>
#include <QScrollBar>
#include <QTextBlock>
#include <QTextTable>

#include "core/io/resources.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/theme.h"

namespace fovea::ui {
namespace {

constexpr int kManualImageWidth = 780;

QUrl manual_start() { return QUrl::fromLocalFile(qs(shipped_path("manual/README.md"))); }

}  // namespace

void Manual::show_over(QWidget* window) {
  if (const auto* open = window->findChild<Manual*>()) {
    open->window()->raise();
    return open->window()->activateWindow();
  }
  auto* dialog = new QDialog(window, Qt::Window);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setWindowTitle(tr("Fovea manual"));
  auto* manual = new Manual(dialog);
  auto* back = new QPushButton(tr("Back"));
  auto* contents = new QPushButton(tr("Contents"));
  auto* row = make_layout<QHBoxLayout>(nullptr, {10, 8, 10, 4}, 6);
  for (QPushButton* button : {back, contents}) {
    button->setAutoDefault(false);
    describe(button, button->text());
    row->addWidget(button);
  }
  row->addStretch();
  back->setEnabled(false);
  connect(manual, &Manual::backwardAvailable, back, &QWidget::setEnabled);
  connect(back, &QPushButton::clicked, manual, &Manual::backward);
  connect(contents, &QPushButton::clicked, manual,
          [manual] { manual->follow(manual_start().resolved(QUrl("#manual"))); });
  auto* column = make_layout<QVBoxLayout>(dialog);
  column->addLayout(row);
  column->addWidget(manual);
  dialog->resize(kManualImageWidth + 80, 680);
  dialog->show();
}

Manual::Manual(QWidget* parent) : QTextBrowser(parent) {
  describe(this, tr("Manual"));
  setFrameShape(NoFrame);
  setOpenLinks(false);
  connect(this, &QTextBrowser::anchorClicked, this, &Manual::follow);
  connect(this, &QTextBrowser::sourceChanged, this, &Manual::polish_page);
  setSource(manual_start());
}

void Manual::follow(const QUrl& link) {
  const QUrl url = source().resolved(link);
  if (!url.isLocalFile()) return void(QDesktopServices::openUrl(url));
  setSource(url);
  scrollToAnchor(url.fragment());
}

// Qt's Markdown gives headings no anchors, and leaves tables and code cramped.
void Manual::polish_page() {
  document()->setDocumentMargin(24);
  for (QTextBlock block = document()->begin(); block.isValid(); block = block.next()) {
    QTextCursor cursor(block);
    QTextBlockFormat format = block.blockFormat();
    if (format.hasProperty(QTextFormat::BlockCodeFence)) format.setBackground(theme().canvas);
    format.setNonBreakableLines(false);
    if (format.headingLevel() > 1) format.setTopMargin(20);
    if (format.headingLevel() > 0) format.setBottomMargin(8);
    cursor.setBlockFormat(format);
    if (format.headingLevel() == 0) continue;
    QTextCharFormat anchor;
    anchor.setAnchor(true);
    anchor.setAnchorNames(
        {block.text().toLower().remove(QRegularExpression(R"([^\w -])")).replace(' ', '-')});
    cursor.movePosition(QTextCursor::NextCharacter, QTextCursor::KeepAnchor);
    cursor.mergeCharFormat(anchor);
  }
  for (QTextFrame* frame : document()->rootFrame()->childFrames()) {
    auto* table = qobject_cast<QTextTable*>(frame);
    if (!table) continue;
    QTextTableFormat format = table->format();
    format.setBorderCollapse(true);
    format.setBorder(1);
    format.setBorderBrush(theme().border);
    format.setCellPadding(5);
    table->setFormat(format);
  }
}

QVariant Manual::loadResource(int type, const QUrl& name) {
  if (type != QTextDocument::ImageResource) return QTextBrowser::loadResource(type, name);
  QImage image(document()->baseUrl().resolved(name).toLocalFile());
  if (image.isNull()) return {};
  const double ratio = devicePixelRatioF();
  image = image.scaledToWidth(qRound(std::min(image.width(), kManualImageWidth) * ratio),
                              Qt::SmoothTransformation);
  image.setDevicePixelRatio(ratio);
  return image;
}

}  // namespace fovea::ui
