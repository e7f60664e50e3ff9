#pragma once

#include <QDialog>

#include "core/base/error.h"
#include "ui/widgets/value_edit.h"

class QCheckBox;
class QComboBox;
class QFormLayout;
class QLabel;
class QPushButton;

namespace fovea::ui {

/// A form, with a preview beside it if it has one. It reacts to every change, and deletes itself when closed.
class FormDialog : public QDialog {
  Q_OBJECT

 protected:
  FormDialog(QWidget* parent, const QString& title, const QString& accept_text, bool has_preview);

  virtual void refresh() = 0;

  /// Each field's label is its accessible name too.
  void add_row(const QString& label, QWidget* field, const QString& tip = {});
  QComboBox* add_choice(const QString& label, const QStringList& options, const QString& tip = {});
  ValueEdit* add_text(const QString& label, const QString& text, const QString& tip = {},
                      ValueEdit::Stepping stepping = ValueEdit::Stepping::none);
  QCheckBox* add_switch(const QString& label, bool on);
  /// For a preview that is no picture.
  void add_preview(QWidget* preview);
  /// Takes the form's acceptance away until the next preview.
  void await_preview();
  void show_row(QWidget* field, bool shown);

  /// A preview comes with the form's acceptance, and an error takes that away.
  void show_preview(const QImage& image, const QString& note);
  void show_error(const QString& message);
  /// In the screen's own pixels.
  QSize preview_size() const;

  static std::string text_of(const QLineEdit* field) { return field->text().trimmed().toStdString(); }

 private:
  class Preview;

  QFormLayout* form_;
  Preview* preview_;
  QLabel* note_;
  QLabel* error_;
  QPushButton* accept_;
};

}  // namespace fovea::ui
