#include "app/cli/progress.h"

#include <fmt/core.h>
#include <unistd.h>

#include <condition_variable>
#include <csignal>
#include <mutex>

namespace fovea::cli {
namespace {

volatile std::sig_atomic_t received_signal = SIGINT;

void cancel_on_signal(int signal) {
  received_signal = signal;
  TerminalProgress::control().cancel();
  std::signal(signal, SIG_DFL);
}

void paint_progress(const std::stop_token& stop) {
  constexpr std::chrono::milliseconds kInterval{250};
  std::mutex mutex;
  std::condition_variable_any wake;
  std::unique_lock lock(mutex);
  while (!wake.wait_for(lock, stop, kInterval, [&] { return stop.stop_requested(); })) {
    // The cursor goes back to the start, so that real output overwrites the figure.
    fmt::print(stderr, "{:3.0f}%\r", 100 * TerminalProgress::control().progress());
  }
  fmt::print(stderr, "\033[K");
}

}  // namespace

JobControl& TerminalProgress::control() {
  static JobControl control;
  return control;
}

TerminalProgress::TerminalProgress() {
  control();
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, cancel_on_signal);
  if (isatty(STDERR_FILENO) != 0) painter_ = std::jthread(paint_progress);
}

TerminalProgress::~TerminalProgress() {
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, SIG_DFL);
}

void TerminalProgress::exit_as_interrupted() {
  std::raise(received_signal);
  std::_Exit(128 + received_signal);
}

}  // namespace fovea::cli
