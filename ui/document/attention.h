#pragma once

#include "core/analysis/attention.h"
#include "ui/document/glimpse_editor.h"
#include "ui/document/view_state.h"

namespace fovea::ui {

/// A picture worked out from a step's glimpses.
struct AttentionPicture {
  OutputMode mode = OutputMode::seen;
  Tensor tensor;
  Seen seen;      ///< Empty for a heat map.
  Tensor output;  ///< That it was worked out from.
  QString summary;
};

/// The glimpses of the selected step as a path in time. The selected glimpse is the present.
class Attention : public QObject {
  Q_OBJECT

 public:
  Attention(Document& document, Results& results, GlimpseEditor& glimpses, ViewState& view);

  bool active() const;
  /// The plain ones unless it is active.
  InputMode input_mode() const;
  OutputMode output_mode() const;
  void set_modes(InputMode input, OutputMode output);

  /// How many of each image's glimpses have been taken by now.
  Index steps_taken() const;

  /// For the output mode; null until the first is made. It may be out of date.
  const AttentionPicture* picture() const {
    return picture_ && picture_->mode == output_mode() ? &*picture_ : nullptr;
  }
  bool is_fresh() const { return !job_.busy(); }
  const QString& failure() const { return failure_; }

 signals:
  void changed();

 private:
  void refresh();

  Document& document_;
  Results& results_;
  GlimpseEditor& glimpses_;
  ViewState& view_;
  std::tuple<NodeId, OutputMode, Tensor, Index, Index, std::optional<double>> requested_;
  std::optional<AttentionPicture> picture_;
  QString failure_;
  Job job_{tr("Following the glimpses")};
};

}  // namespace fovea::ui
