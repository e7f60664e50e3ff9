#include "app/binding/released.h"

namespace fovea::binding {

namespace {

constexpr std::chrono::milliseconds kPollInterval{50};
constexpr std::chrono::seconds kQuietTime{1};

pybind11::object progress_module() { return pybind11::module_::import("fovea._progress"); }

}  // namespace

void SignalWatch::poll() {
  if (std::this_thread::get_id() != caller_ || raised_) return;
  const auto now = JobControl::Clock::now();
  if (now - polled_ < kPollInterval) return;
  polled_ = now;
  const pybind11::gil_scoped_acquire held;
  try {
    if (PyErr_CheckSignals() != 0) throw pybind11::error_already_set();
    shows_progress_ = now - start_ > kQuietTime;
    if (shows_progress_) progress_module().attr("show")(control_.progress());
  } catch (const pybind11::error_already_set&) {
    raised_ = std::current_exception();
    control_.cancel();
  }
}

void SignalWatch::finish() {
  if (shows_progress_) progress_module().attr("clear")();
  if (raised_) std::rethrow_exception(raised_);
}

}  // namespace fovea::binding
