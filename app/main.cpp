#include <csignal>
#include <cstdio>

#include "app/cli/command.h"
#include "app/cli/program.h"
#include "app/cli/progress.h"
#include "core/base/error.h"

int main(int argc, char** argv) {
  // A file size limit then shows as a failed write, which is reported and cleaned up.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    return fovea::cli::run_program({argv + 1, argv + argc});
  } catch (const fovea::Cancelled&) {
    fovea::cli::TerminalProgress::exit_as_interrupted();
  } catch (const std::bad_alloc&) {
    std::fputs("fovea: the system has no memory left\n", stderr);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "fovea: %s\n", error.what());
  }
  return fovea::cli::kBadInput;
}
