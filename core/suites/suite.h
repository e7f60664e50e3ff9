#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "core/op/op.h"

namespace fovea {

/// One case of a suite. It has `inputs` or `shapes`, and one of the three expectations.
struct SuiteCase {
  std::string name;
  const Op* op = nullptr;
  Arguments params;
  std::map<std::string, std::string> inputs;  ///< References that `load_tensor` takes.
  std::map<std::string, std::string> shapes;
  bool infers_shape = false;
  std::string expect;
  Tolerance tolerance;
  std::string expect_shape;
  std::string refuse;  ///< A word that the refusal must name.

  bool matches(std::string_view filter) const {
    return (name + "\n" + op->name).find(filter) != std::string::npos;
  }
};

/// The suites recorded from TensorFlow and PyTorch, which ship with the program.
Lines shipped_suites();

/// Refuses a suite with no cases, an unknown key or op, or a missing file.
std::vector<SuiteCase> read_suite(const std::filesystem::path& path, const Context& context = {});

Call call_of(const SuiteCase& test, const Context& context = {});

/// What is wrong with the case's result; empty when it passes. Throws when the case's own files cannot be
/// read.
std::string judge(const SuiteCase& test, const Context& context = {});

/// The same for a result from someone else's kernel, with what Identify makes of a wrong one. For a case that
/// has `expect`.
std::string judge_output(const SuiteCase& test, const std::filesystem::path& output,
                         const Context& context = {});

/// How `got` falls short of `want` in shape, type or values; empty when it does not.
std::string shortfall(const Tensor& got, const Tensor& want, Tolerance tolerance,
                      const Context& context = {});

}  // namespace fovea
