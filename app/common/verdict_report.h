#pragma once

#include "app/common/report.h"
#include "core/identify/identify.h"

namespace fovea {

struct Question {
  Mystery mystery;
  /// What a command would write for each of its tensors, by id.
  std::map<std::uint64_t, std::string> arguments_by_tensor;

  /// An input by its name in some op. A first input is the mystery's too.
  void add_clue(const std::string& name, const Tensor& tensor);
};

Report verdict_report(const Question& question, const Verdict& verdict);

}  // namespace fovea
