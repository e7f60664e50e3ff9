#pragma once

#include <pybind11/pybind11.h>
#include <optional>
#include <thread>
#include "core/base/context.h"
#include "core/base/error.h"
#include "core/base/job_control.h"

namespace fovea::binding {

/// Lets Python handle its signals and show progress now and then, while the calling thread works.
class SignalWatch {
 public:
  SignalWatch() : control_([this] { poll(); }) {}
  SignalWatch(const SignalWatch&) = delete;
  SignalWatch& operator=(const SignalWatch&) = delete;

  JobControl& control() { return control_; }
  /// With the GIL. Clears the progress, and throws what a signal's handler raised.
  void finish();

 private:
  void poll();

  JobControl control_;
  std::thread::id caller_ = std::this_thread::get_id();
  JobControl::Clock::time_point start_ = JobControl::Clock::now();
  JobControl::Clock::time_point polled_ = start_;
  bool shows_progress_ = false;
  std::exception_ptr raised_;
};

/// Runs `work(context)` with the GIL released. Ctrl+C stops it.
template <class Work>
auto without_gil(Context context, const Work& work) {
  SignalWatch watch;
  context.control = &watch.control();
  std::optional<decltype(work(context))> result;
  std::exception_ptr failure;
  {
    const pybind11::gil_scoped_release released;
    try {
      result.emplace(work(context));
    } catch (const std::exception&) {
      failure = std::current_exception();
    }
  }
  watch.finish();
  if (!result) std::rethrow_exception(failure);
  return std::move(*result);
}

}  // namespace fovea::binding
