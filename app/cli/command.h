#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/engine/chain.h"
#include "core/op/op.h"

namespace fovea::cli {

enum ExitStatus { kSuccess = 0, kComparisonFailed = 1, kBadInput = 2 };

struct Flag {
  std::string name;   ///< With underscores, as parameters have.
  std::string value;  ///< What the value is called in the help; empty for a switch.
  std::string help;
  bool required = false;
};

/// A parsed command line.
struct Invocation {
  Chain chain;                               ///< Empty for a command that takes no op.
  std::map<std::string, std::string> flags;  ///< The command's own; a switch has an empty value.
  Lines words;
  Context context;

  bool has(const std::string& flag) const { return flags.contains(flag); }
};

/// What a command's flags for an op's inputs hold.
enum class OpInputs { none, tensors, shapes };

struct Command {
  std::string name;
  std::string summary;
  OpInputs op_inputs = OpInputs::none;
  bool takes_chains = false;
  std::string words;  ///< What the positional arguments are called.
  int least_words = 0;
  int most_words = 0;
  std::vector<Flag> flags;
  bool takes_all_backends = false;  ///< Whether `--backend=all` is its own to handle.
  bool reads_tensors = true;
  std::function<int(const Invocation&)> run;
};

Flag json_flag();
/// `-o` and the flags that say how a tensor is written.
std::vector<Flag> output_flags();
std::vector<Flag> operator+(std::vector<Flag> flags, const std::vector<Flag>& more);
Flag range_flag();
Flag backend_flag();

Command run_command();
Command shape_command();
Command explain_command();
Command code_command();
Command bench_command();
Command diff_command();
Command identify_command();
Command test_command();
Command cases_command();
Command gradcheck_command();
Command ops_command();
Command backends_command();
Command info_command();
Command convert_command();

// These need Qt; with FOVEA_GUI=OFF they only say so.
Command render_command();
/// What `fovea` does with no subcommand.
Command window_command();
/// Lets the program read the image formats that need Qt, if it has Qt.
void add_program_formats();

}  // namespace fovea::cli
