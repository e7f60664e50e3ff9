#include "ui/widgets/form_dialog.h"

#include <QCheckBox>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QPainter>
#include <QPushButton>
#include <QScrollArea>

#include "ui/widgets/controls.h"
#include "ui/widgets/theme.h"

namespace fovea::ui {

// Shows an image as large as fits, over a chequerboard where it is transparent.
class FormDialog::Preview : public QWidget {
 public:
  Preview() {
    describe(this, tr("Preview"));
    setMinimumSize(600, 400);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
  }

  void show_image(const QImage& image) {
    image_ = image;
    update();
  }

 protected:
  void paintEvent(QPaintEvent* /*event*/) override {
    QPainter painter(this);
    painter.fillRect(rect(), theme().canvas);
    if (image_.isNull()) return;
    QRect target({}, image_.size().scaled(size() - QSize(16, 16), Qt::KeepAspectRatio).expandedTo({1, 1}));
    target.moveCenter(rect().center());
    QImage squares(16, 16, QImage::Format_RGB32);
    for (int i = 0; i < 256; ++i)
      squares.setPixel(i % 16, i / 16, (i / 8 + i / 128) % 2 == 0 ? 0xffffffff : 0xffdddddd);
    painter.fillRect(target, QBrush(squares));
    painter.setRenderHint(QPainter::SmoothPixmapTransform,
                          target.width() * devicePixelRatioF() < image_.width());
    painter.drawImage(target, image_);
  }

 private:
  QImage image_;
};

FormDialog::FormDialog(QWidget* parent, const QString& title, const QString& accept_text, bool has_preview)
    : QDialog(parent),
      form_(new QFormLayout),
      preview_(new Preview),
      note_(make_note("muted")),
      error_(make_note("error")) {
  setWindowTitle(title);
  setAttribute(Qt::WA_DeleteOnClose);
  describe(note_, tr("Dialog note"));
  describe(error_, tr("Dialog error"));
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
  accept_ = buttons->addButton(accept_text, QDialogButtonBox::AcceptRole);
  accept_->setEnabled(false);
  accept_->setDefault(true);
  buttons->button(QDialogButtonBox::Cancel)->setAutoDefault(false);
  describe(accept_, tr("Accept"));
  describe(buttons->button(QDialogButtonBox::Cancel), tr("Reject"));
  buttons->button(QDialogButtonBox::Cancel)->setIcon({});
  connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
  connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);

  auto* side = new QWidget;
  side->setFixedWidth(330);
  auto* column = make_layout<QVBoxLayout>(side, {}, 8);
  // A long form scrolls on a small screen.
  auto* rows = new QWidget;
  rows->setLayout(form_);
  form_->setContentsMargins(0, 0, 4, 0);
  form_->setVerticalSpacing(4);
  auto* scroller = new QScrollArea;
  scroller->setWidget(rows);
  scroller->setWidgetResizable(true);
  scroller->setFocusPolicy(Qt::NoFocus);
  scroller->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  column->addWidget(scroller, 1);
  column->addWidget(note_);
  column->addWidget(error_);

  column->addWidget(buttons);
  auto* row = make_layout<QHBoxLayout>(this, {14, 14, 14, 14}, 14);
  row->addWidget(preview_, 1);
  row->addWidget(side);
  preview_->setVisible(has_preview);
}

void FormDialog::add_row(const QString& label, QWidget* field, const QString& tip) {
  describe(field, label, tip);
  form_->addRow(make_label(qobject_cast<QCheckBox*>(field) ? "" : label, "muted"), field);
  if (form_->rowCount() == 1) field->setFocus();
}

QComboBox* FormDialog::add_choice(const QString& label, const QStringList& options, const QString& tip) {
  auto* box = new QComboBox;
  box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  box->addItems(options);
  add_row(label, box, tip);
  connect(box, &QComboBox::activated, this, &FormDialog::refresh, Qt::QueuedConnection);
  return box;
}

ValueEdit* FormDialog::add_text(const QString& label, const QString& text, const QString& tip,
                                ValueEdit::Stepping stepping) {
  auto* edit = new ValueEdit(stepping);
  edit->setText(text);
  add_row(label, edit, tip);
  connect(edit, &ValueEdit::textChanged, this, &FormDialog::refresh, Qt::QueuedConnection);
  return edit;
}

QCheckBox* FormDialog::add_switch(const QString& label, bool on) {
  auto* box = new QCheckBox(label);
  box->setChecked(on);
  add_row(label, box);
  connect(box, &QCheckBox::clicked, this, &FormDialog::refresh);
  return box;
}

void FormDialog::add_preview(QWidget* preview) {
  static_cast<QBoxLayout*>(layout())->insertWidget(0, preview, 1);
}

void FormDialog::await_preview() { accept_->setEnabled(false); }

void FormDialog::show_row(QWidget* field, bool shown) { form_->setRowVisible(field, shown); }

void FormDialog::show_preview(const QImage& image, const QString& note) {
  preview_->show_image(image);
  set_note(note_, note);
  set_note(error_, {});
  accept_->setEnabled(true);
}

void FormDialog::show_error(const QString& message) {
  show_preview({}, {});
  set_note(error_, message);
  accept_->setEnabled(false);
}

QSize FormDialog::preview_size() const {
  return (preview_->size().expandedTo(preview_->minimumSize()) - QSize(16, 16)) * devicePixelRatioF();
}

}  // namespace fovea::ui
