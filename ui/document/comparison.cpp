#include "ui/document/comparison.h"

#include "core/base/update.h"
#include "core/identify/axis_orders.h"
#include "core/op/run.h"
#include "ui/widgets/controls.h"

namespace fovea::ui {
namespace {

constexpr Index kMostRinged = 64;

Contrast contrast_of(Pair pair, Metric metric, const Context& context) {
  const Aligned aligned = pair.a.tensor.dims() == pair.b.tensor.dims() && pair.a.call
                              ? Aligned()
                              : aligned_with(pair.a.tensor, pair.b.tensor, context);
  // Its explanations go by its own indices.
  if (aligned.tensor && aligned.tensor != pair.a.tensor) pair.a = {pair.a.label, aligned.tensor};
  const Tensor& a = pair.a.tensor;
  const Tensor& b = pair.b.tensor;
  Contrast contrast{.pair = pair, .values = statistics_of(a, context)};
  contrast.values.merge(statistics_of(b, context));
  if (a.dims() != b.dims()) {
    contrast.summary = {aligned.remark};
    return contrast;
  }
  contrast.difference = compare(a, b, pair.tolerance, context);
  contrast.summary = {difference_text(contrast.difference, pair.checked.value_or(a.size()))};
  if (!aligned.remark.empty()) contrast.summary.push_back(aligned.remark);
  if (pair.checked.value_or(a.size()) < a.size())
    contrast.summary.emplace_back("The others were not checked, and show as 0.");
  contrast.errors = error_map(a, b, metric, context);
  contrast.histogram = histogram_of(contrast.errors, statistics_of(contrast.errors, context), context);
  if (contrast.difference.mismatches > 0)
    contrast.first_mismatches = find_mismatches(a, b, pair.tolerance, 0, kMostRinged, context);
  return contrast;
}

Lines explain_element(const Pair& pair, Index flat, const Context& context) {
  const Dims at = unflatten(pair.a.tensor.dims(), flat);
  Lines lines = {fmt::format("At {}, A is {} and B is {}.", index_text(at),
                             pair.a.tensor.flat_at(flat).text(), pair.b.tensor.flat_at(flat).text())};
  for (const Operand* side : {&pair.a, &pair.b}) {
    if (!side->call || side->call->output.shape != side->tensor.spec().shape) continue;
    lines.insert(lines.end(),
                 {"", fmt::format("{}: {}", side == &pair.a ? "A" : "B", side->label.toStdString())});
    // Values from elsewhere are explained by what the reference makes of the same call.
    Context made = context;
    made.backend = side->backend ? side->backend : &reference_backend();
    const Tensor values = side->backend ? side->tensor : run(*side->call, made);
    for (const std::string& line : explain(*side->call, values, at, made).steps) lines.push_back(line);
  }
  return lines;
}

}  // namespace

Comparison::Comparison(Document& document, Results& results) : document_(document), results_(results) {
  connect(&document, &Document::changed, this, &Comparison::follow_nodes);
  connect(&results, &Results::changed, this, &Comparison::follow_nodes);
  connect(&job_, &Job::failed, this, &Comparison::give_up);
  connect(&job_, &Job::settled, this, &Comparison::changed);
  connect(&job_, &Job::cancelled, this, [this] {
    if (!is_open() || !failure_.isEmpty()) return;
    contrast_.reset();
    failure_ = tr("The comparison was stopped.");
  });
}

Operand Comparison::operand(NodeId id) const {
  const StepResult* result = results_.of(id);
  return {qs(document_.workspace().label(id)), results_.tensor_of(id),
          result ? std::optional(result->call) : std::nullopt, &results_.backend()};
}

void Comparison::open_with_node(NodeId other) { open({.other = other}); }

void Comparison::open_with_variant(const Variant& variant) {
  open({.kind = ComparisonRequest::Kind::variant, .variant = variant});
}

void Comparison::open_gradient_check(NodeId supplied) { open({ComparisonRequest::Kind::gradient, supplied}); }

void Comparison::open_case(const PlannedCase& planned) {
  open({.kind = ComparisonRequest::Kind::test_case, .planned = planned});
}

PairSource Comparison::make_source() const {
  switch (request_.kind) {
    case ComparisonRequest::Kind::node: return plain_pair(operand(selected_), operand(request_.other));
    case ComparisonRequest::Kind::variant: return variant_pair(operand(selected_), request_.variant);
    case ComparisonRequest::Kind::gradient:
      return gradient_pair(results_.of(selected_)->call, results_.backend(),
                           request_.other ? operand(request_.other) : Operand());
    case ComparisonRequest::Kind::test_case: break;
  }
  return case_pair(request_.planned);
}

void Comparison::open(ComparisonRequest request) {
  request.metric = request_.metric;
  resume(request);
  emit opened();
}

void Comparison::resume(const ComparisonRequest& request) {
  forget();
  open_ = true;
  request_ = request;
  selected_ = document_.current();
  nodes_.clear();
  if (request.kind != ComparisonRequest::Kind::test_case) nodes_.push_back(selected_);
  if (request.other != 0) nodes_.push_back(request.other);
  results_.hold(this, {nodes_.begin(), nodes_.end()});
  follow_nodes();
}

void Comparison::close() {
  forget();
  emit changed();
}

void Comparison::forget() {
  open_ = false;
  results_.hold(this, {});
  source_ = {};
  job_.cancel();
  node_tensors_.reset();

  contrast_.reset();
  failure_.clear();
  set_focus(-1);
}

void Comparison::give_up(const QString& reason) {
  failure_ = reason;
  contrast_.reset();
  set_focus(-1);
  emit changed();
}

void Comparison::follow_nodes() {
  if (!is_open()) return;
  const Workspace& workspace = document_.workspace();
  const auto is_gone = [&](NodeId id) { return !workspace.step(id) && !workspace.tensor(id); };
  if (document_.current() != selected_ || std::ranges::any_of(nodes_, is_gone)) return close();
  waiting_ =
      std::ranges::any_of(nodes_, [&](NodeId id) { return workspace.step(id) && !results_.is_fresh(id); });
  if (waiting_) return emit changed();
  std::vector<Tensor> tensors;
  for (const NodeId id : nodes_) {
    tensors.push_back(results_.tensor_of(id));
    if (tensors.back()) continue;
    node_tensors_.reset();
    source_ = {};
    give_up(tr("%1 has no result.").arg(qs(workspace.label(id))));
    return job_.cancel();
  }
  if (!update_changes(node_tensors_, tensors)) return emit changed();
  source_ = make_source();
  measure();
}

void Comparison::measure() {
  if (!source_) return;
  failure_.clear();
  // The pair is kept unless its source has changed, so a new tolerance computes no op again.
  job_.start(
      [source = source_, tolerance = request_.tolerance, metric = request_.metric](const Context& context) {
        Pair pair = source(context);
        pair.tolerance = tolerance.value_or(pair.tolerance);
        return contrast_of(pair, metric, context);
      },
      [this, tensors = node_tensors_](const Contrast& contrast) {
        if (tensors == node_tensors_)
          source_ = [pair = contrast.pair](const Context& /*context*/) { return pair; };
        const bool keeps_focus = focus_ >= 0 && contrast_ && contrast.errors &&
                                 contrast_->pair.a.tensor.dims() == contrast.errors.dims();
        contrast_ = contrast;
        failure_.clear();
        emit changed();
        set_focus(keeps_focus ? focus_ : contrast.difference.worst);
      });
  emit changed();
}

void Comparison::set_metric(Metric metric) {
  request_.metric = metric;
  measure();
}

void Comparison::set_tolerance(Tolerance tolerance) {
  request_.tolerance = tolerance;
  measure();
}

void Comparison::set_focus(Index flat) {
  search_job_.cancel();
  focus_ = contrast_ && contrast_->errors && flat < contrast_->errors.size() ? flat : -1;
  if (contrast_ && focus_ >= 0) {
    focus_job_.start([pair = contrast_->pair,
                      flat](const Context& context) { return explain_element(pair, flat, context); },
                     [this](const Lines& text) {
                       focus_text_ = text;
                       emit focus_changed();
                     });
  } else {
    focus_job_.cancel();
    focus_text_.clear();
  }
  emit focus_changed();
}

void Comparison::jump_to_worst() {
  if (!contrast_) return;
  set_focus(contrast_->difference.worst);
  emit jumped();
}

void Comparison::jump_to_next() {
  if (!contrast_ || contrast_->first_mismatches.empty()) return;
  search_job_.start(
      [pair = contrast_->pair, first = contrast_->first_mismatches[0],
       after = focus_ + 1](const Context& context) {
        const Dims found = find_mismatches(pair.a.tensor, pair.b.tensor, pair.tolerance, after, 1, context);
        return found.empty() ? first : found[0];
      },
      [this](Index flat) {
        set_focus(flat);
        emit jumped();
      });
}

}  // namespace fovea::ui
