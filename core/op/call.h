#pragma once

#include <any>
#include <optional>
#include <vector>

#include "core/op/param.h"
#include "core/tensor/tensor.h"

namespace fovea {

struct Op;

/// One entry for each of an op's inputs; nothing for an optional one that is left out.
using Specs = std::vector<std::optional<Spec>>;

/// An op with parameters and input shapes that its rule has accepted.
struct Signature {
  const Op* op = nullptr;
  Specs specs;
  std::any parsed_options;  ///< The op's options struct, with every default filled in.
  Spec output;

  template <class Options>
  const Options& options() const {
    return std::any_cast<const Options&>(parsed_options);
  }
  template <class Options>
  Options& options() {
    return std::any_cast<Options&>(parsed_options);
  }
  const Spec& spec(int input) const { return specs[input].value(); }

  /// Every parameter that has a value, defaults included.
  Arguments arguments() const;
};

/// A run that differed only in its places. A kernel may copy from it what they leave as it was.
struct EarlierRun {
  Tensor places;
  Tensor output;
  std::shared_ptr<const std::vector<bool>> blank;
};

/// A signature with the values to run it on. A left-out optional input is a null tensor.
struct Call : Signature {
  std::vector<Tensor> inputs;
  /// If set, the output is so many equal blocks, and those that are marked are zeros.
  std::shared_ptr<const std::vector<bool>> blank;

  std::shared_ptr<const EarlierRun> earlier;

  bool is_blank(Index block) const { return blank && (*blank)[block]; }
};

}  // namespace fovea
