#include "app/cli/program.h"

#include <cstdio>

#include "app/cli/parse.h"
#include "app/cli/progress.h"
#include "core/base/error.h"
#include "core/io/files_read.h"

namespace fovea::cli {
namespace {

std::string command_list(const std::vector<Command>& commands) {
  std::string text = "Commands (each takes --help):";
  for (const Command& command : commands) text += fmt::format("\n  {:<11}{}", command.name, command.summary);
  return text;
}

}  // namespace

int run_program(Lines words) {
  if (words == Lines{"--version"}) {
    fmt::print("fovea {}\n", FOVEA_VERSION);
    return kSuccess;
  }
  add_program_formats();
  const std::vector<Command> commands = {
      run_command(),  shape_command(),    explain_command(), code_command(),  bench_command(),
      diff_command(), identify_command(), test_command(),    cases_command(), gradcheck_command(),
      info_command(), convert_command(),  render_command(),  ops_command(),   backends_command()};
  const auto first =
      std::ranges::find_if(words, [](const std::string& word) { return !word.starts_with('-'); });
  const auto command = std::ranges::find(commands, first == words.end() ? "" : *first, &Command::name);
  if (command == commands.end()) {
    const Command window = window_command();
    const std::optional<Invocation> invocation = parse(window, words, command_list(commands));
    return invocation ? window.run(*invocation) : kSuccess;
  }
  words.erase(first);
  std::optional<Invocation> invocation = parse(*command, words, "");
  if (!invocation) return kSuccess;
  const TerminalProgress progress;
  invocation->context.control = &TerminalProgress::control();
  FilesRead files_read;
  invocation->context.files_read = &files_read;
  const int status = command->run(*invocation);
  if (std::fflush(stdout) != 0) fail("standard output cannot be written");
  return status;
}

}  // namespace fovea::cli
