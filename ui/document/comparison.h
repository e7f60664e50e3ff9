#pragma once

#include <QObject>

#include "core/analysis/error_map.h"
#include "core/tensor/statistics.h"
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

/// What the selection is compared with, and how.
struct ComparisonRequest {
  enum class Kind { node, variant, gradient, test_case };

  Kind kind = Kind::node;
  NodeId other = 0;  ///< The other node, or a supplied gradient.
  Variant variant;
  PlannedCase planned;
  Metric metric = Metric::absolute;
  std::optional<Tolerance> tolerance;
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

  /// Opens a saved one, whose views stay as they were saved.
  void resume(const ComparisonRequest& request);

  bool is_open() const { return open_; }
  std::optional<ComparisonRequest> request() const { return open_ ? std::optional(request_) : std::nullopt; }
  bool is_stale() const { return waiting_ || job_.busy(); }
  /// Nothing before the first result, and after a failure.
  const std::optional<Contrast>& contrast() const { return contrast_; }
  const QString& failure() const { return failure_; }

  Metric metric() const { return request_.metric; }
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
  void open(ComparisonRequest request);
  PairSource make_source() const;
  void forget();
  Operand operand(NodeId id) const;
  void follow_nodes();
  void measure();
  void give_up(const QString& reason);

  Document& document_;
  Results& results_;
  bool open_ = false;
  ComparisonRequest request_;
  NodeId selected_ = 0;
  std::vector<NodeId> nodes_;
  std::optional<std::vector<Tensor>> node_tensors_;
  PairSource source_;
  bool waiting_ = false;
  std::optional<Contrast> contrast_;
  QString failure_;
  Index focus_ = -1;
  Lines focus_text_;
  Job focus_job_;
  Job search_job_{tr("Searching")};
  Job job_{tr("Comparing")};
};

}  // namespace fovea::ui
