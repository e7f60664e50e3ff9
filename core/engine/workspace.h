#pragma once

#include <map>
#include <optional>
#include <set>
#include <variant>
#include <vector>

#include "core/base/error.h"
#include "core/engine/source.h"
#include "core/op/op.h"
#include "core/placement/locations.h"

namespace fovea {

/// Names a loaded tensor or a step for as long as the workspace lives. 0 is neither.
using NodeId = int;

/// A pattern that takes the shape of a gradient op's forward output.
struct GradientPattern {
  PatternKind kind = PatternKind::ones;

  bool operator==(const GradientPattern&) const = default;
};

/// Where an input comes from: nowhere, a loaded tensor or earlier step, values kept in the step, or a
/// pattern.
using Binding = std::variant<std::monostate, NodeId, Tensor, Pattern, GradientPattern>;

struct LoadedTensor {
  NodeId id = 0;
  std::string name;
  FileOrigin origin;
  Tensor tensor;
  std::optional<FileStamp> stamp;  ///< The origin's, when it was read.
  /// Set while a saved workspace's source cannot be read: the fingerprint that it had. The tensor is empty.
  std::optional<std::string> missing;

  bool operator==(const LoadedTensor&) const = default;
};

struct Step {
  NodeId id = 0;
  const Op* op = nullptr;
  Arguments arguments;
  std::vector<Binding> inputs;
  Reading reading;     ///< Of the places, for an op that offers a placement.
  NodeId follows = 0;  ///< For a gradient step, the forward step whose inputs and parameters it keeps to.

  bool operator==(const Step&) const = default;
};

/// A plain value: a copy is a snapshot, and shares the tensors.
struct Workspace {
  std::vector<LoadedTensor> tensors;
  std::vector<Step> steps;
  NodeId last_id = 0;

  const LoadedTensor* tensor(NodeId id) const;
  const Step* step(NodeId id) const;
  Step* step(NodeId id);

  /// The tensors, then the steps.
  std::vector<NodeId> nodes() const;

  NodeId add(LoadedTensor tensor);
  NodeId add(Step step);
  /// Also removes the steps that depend on it.
  void remove(NodeId id);

  /// The node itself and all that it is computed from.
  std::set<NodeId> needed_for(NodeId id) const;

  /// Counted from 1.
  int step_number(NodeId id) const;
  /// "chelsea.png", "step 2", "ramp 3×4".
  std::string label(const Binding& binding) const;

  bool operator==(const Workspace&) const = default;
};

/// What the shape rules say of a step, without computing anything.
struct StepPlan {
  std::optional<Signature> signature;
  std::optional<Error> error;
  Specs specs;                    ///< As far as they could be worked out.
  std::optional<Spec> locations;  ///< The places as they are stored, before the step's reading.
};

using Plans = std::map<NodeId, StepPlan>;

Plans plan_workspace(const Workspace& workspace);

/// Plans a step, which need not be in the workspace yet, given the plans of those before it.
StepPlan plan_step(const Workspace& workspace, const Plans& earlier, const Step& step);

std::optional<Spec> spec_of(const Workspace& workspace, const Plans& plans, NodeId id);

/// The pattern that an input stands for, if it is one.
std::optional<Pattern> pattern_of(const Step& step, const Signature& signature, int input);

}  // namespace fovea
