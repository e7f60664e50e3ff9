#pragma once

#include "ui/figure/figure_maker.h"
#include "ui/widgets/form_dialog.h"

class QSlider;
class QVBoxLayout;

namespace fovea::ui {

/// Chooses what goes into a figure or an animation, and shows it as it will be written.
class FigureDialog : public FormDialog {
  Q_OBJECT

 public:
  FigureDialog(const Snapshot& snapshot, bool animated, QWidget* window);

  /// Refuses what the fields do not take.
  FigureOptions options() const;
  /// "png", "svg", "pdf" or "gif".
  QString suffix() const;
  bool is_numbered() const;

 private:
  struct Sample {
    QImage image;
    QSizeF size;  ///< In 96ths of an inch.
    Index frames = 0;
  };

  void add_page_rows();
  void load_labels(ValueEdit* field);
  void add_animation_rows();
  void list_views(const FigureMaker::ViewNames& names);
  void start_sweep();
  const Param* swept_param() const;
  bool is_animated() const { return is_numbered() || suffix() == "gif"; }
  void refresh() override;
  void present(const Sample& sample, double scale);

  const Snapshot snapshot_;
  FigureOptions given_;
  Dims previewed_images_;
  std::optional<Signature> signature_;
  bool has_views_ = false;
  QStringList stage_views_;
  QComboBox* format_;
  QWidget* views_;
  QCheckBox* every_step_;
  ValueEdit* title_;
  QCheckBox* labels_;
  QCheckBox* colour_bar_;
  QCheckBox* caption_;
  QComboBox* background_;
  ValueEdit* scale_;
  std::map<std::string, std::function<std::string()>> page_texts_;  ///< By the setting's name.
  QComboBox* subject_;
  ValueEdit* from_;
  ValueEdit* to_;
  ValueEdit* frames_;
  ValueEdit* speed_;
  QSlider* frame_;
  std::shared_ptr<FigureMaker> maker_;
  Job labels_job_{tr("Loading")};
  Job job_{tr("Drawing the preview")};
};

}  // namespace fovea::ui
