#pragma once

#include <QObject>

#include "core/analysis/error_map.h"
#include "core/analysis/statistics.h"
#include "ui/document/pairs.h"
#include "ui/document/results.h"

namespace fovea::ui {

/// How a pair differs.
struct Contrast {
  Pair pair;
  Lines summary;
  Difference difference;
  Tensor errors;  ///< Null when the shapes differ.
  Histogram histogram;
  Statistics values;  ///< Of both tensors, so that they can share one colour range.
  Dims first_mismatches;
};

/// Two tensors under comparison. It follows edits to the selected step, and ends when the selection moves.
class Comparison : public QObject {
  Q_OBJECT

 public:
  Comparison(Document& document, Results& results);

  void open_with_node(NodeId other);
  void open_with_variant(const Variant& variant);
  /// `supplied` is 0 for Fovea's own gradient.
  void open_gradient_check(NodeId supplied);
  void open_case(const PlannedCase& planned);
  void close();

  bool is_open() const { return static_cast<bool>(recipe_); }
  /// Differs from one opening to the next.
  int serial() const { return serial_; }
  bool is_stale() const { return waiting_ || job_.busy(); }
  /// Nothing before the first result, and after a failure.
  const std::optional<Contrast>& contrast() const { return contrast_; }
  const QString& failure() const { return failure_; }

  Metric metric() const { return metric_; }
  void set_metric(Metric metric);
  void set_tolerance(Tolerance tolerance);

  /// The element that is explained, as a flat position; -1 if there is none.
  Index focus() const { return focus_; }
  const Lines& focus_text() const { return focus_text_; }
  void set_focus(Index flat);
  void jump_to_worst();
  void jump_to_next();

 signals:
  void opened();
  void changed();
  void focus_changed();
  /// For views, which should bring the focus into sight.
  void jumped();

 private:
  /// Runs on the GUI thread, and gives nothing while a result that it needs is on its way.
  using Recipe = std::function<PairSource()>;

  void open(Recipe recipe, std::vector<NodeId> nodes);
  void forget();
  Operand operand(NodeId id) const;
  void follow_nodes();
  void measure();
  void give_up(const QString& reason);

  Document& document_;
  Results& results_;
  Recipe recipe_;
  NodeId selected_ = 0;
  std::vector<NodeId> nodes_;
  std::optional<std::vector<Tensor>> node_tensors_;
  PairSource source_;
  int serial_ = 0;
  bool waiting_ = false;
  Metric metric_ = Metric::absolute;
  std::optional<Tolerance> tolerance_;
  std::optional<Contrast> contrast_;
  QString failure_;
  Index focus_ = -1;
  Lines focus_text_;
  Job focus_job_;
  Job search_job_{tr("Searching")};
  Job job_{tr("Comparing")};
};

}  // namespace fovea::ui
