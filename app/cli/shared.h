#pragma once

#include "app/cli/command.h"
#include "app/common/report.h"
#include "core/io/tensor_file.h"
#include "core/io/tensor_writer.h"

// What several commands do alike.
namespace fovea::cli {

void print_json(const Json& json);
void print_lines(const Lines& lines);
/// As JSON with `--json`.
void print_report(const Invocation& invocation, const Report& report);

/// Its errors name the flag.
Tensor load_flag(const std::string& flag, const std::string& argument, const Context& context);

/// Checks `-o` and `--range`, so that a bad one fails before the work is done.
SaveOptions save_options(const Invocation& invocation);

/// A finite number that is not negative.
double number_flag(const Invocation& invocation, const std::string& flag, double fallback);

Dims parse_index(const std::string& flag, std::string_view text);

}  // namespace fovea::cli
