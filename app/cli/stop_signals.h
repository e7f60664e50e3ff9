#pragma once

#include <csignal>
#include <cstdlib>

namespace fovea::cli {

/// For Ctrl+C, `kill` and a closing terminal. Under `nohup` the last stays ignored.
inline void handle_stop_signals(void (*handler)(int)) {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    if (std::signal(signal, handler) == SIG_IGN && signal == SIGHUP) std::signal(signal, SIG_IGN);
  }
}

/// So that the shell sees what ended the program.
[[noreturn]] inline void exit_by_signal(int signal) {
  std::signal(signal, SIG_DFL);
  std::raise(signal);
  std::_Exit(128 + signal);
}

}  // namespace fovea::cli
