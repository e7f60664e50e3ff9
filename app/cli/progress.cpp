#include "app/cli/progress.h"

#include <unistd.h>

#include <condition_variable>
#include <csignal>
#include <cstdio>
#include <mutex>

#include "app/cli/stop_signals.h"

namespace fovea::cli {
namespace {

volatile std::sig_atomic_t received_signal = SIGINT;

// A closing terminal sends SIGHUP twice, so only a second Ctrl+C ends the program without tidying up.
void cancel_on_signal(int signal) {
  received_signal = signal;
  TerminalProgress::control().cancel();
  if (signal == SIGINT) std::signal(signal, SIG_DFL);
}

void paint_progress(const std::stop_token& stop) {
  constexpr std::chrono::milliseconds kInterval{250};
  std::mutex mutex;
  std::condition_variable_any wake;
  std::unique_lock lock(mutex);
  while (!wake.wait_for(lock, stop, kInterval, [&] { return stop.stop_requested(); })) {
    // The cursor goes back to the start, so that real output overwrites the figure. Not through fmt, which
    // throws once the terminal has closed.
    std::fprintf(stderr, "%3.0f%%\r", 100 * TerminalProgress::control().progress());
  }
  std::fputs("\033[K", stderr);
}

}  // namespace

JobControl& TerminalProgress::control() {
  static JobControl control;
  return control;
}

TerminalProgress::TerminalProgress() {
  control();
  handle_stop_signals(cancel_on_signal);
  if (isatty(STDERR_FILENO) != 0) painter_ = std::jthread(paint_progress);
}

TerminalProgress::~TerminalProgress() { handle_stop_signals(SIG_DFL); }

void TerminalProgress::exit_as_interrupted() { exit_by_signal(received_signal); }

}  // namespace fovea::cli
