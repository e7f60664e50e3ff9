#pragma once

#include <thread>

#include "core/base/job_control.h"

namespace fovea::cli {

/// While it lives, shows the progress of long work on standard error if that is a terminal, and turns a
/// signal to stop into a cancellation, so that no half-written file is left.
class TerminalProgress {
 public:
  TerminalProgress();
  TerminalProgress(const TerminalProgress&) = delete;
  TerminalProgress& operator=(const TerminalProgress&) = delete;
  ~TerminalProgress();

  static JobControl& control();

  /// Ends the program by the signal that cancelled the work.
  [[noreturn]] static void exit_as_interrupted();

 private:
  std::jthread painter_;
};

}  // namespace fovea::cli
