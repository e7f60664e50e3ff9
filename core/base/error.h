#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace fovea {

/// Bad input. The message is complete and fit to show to the user.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message, std::string culprit = {}, int entry = -1)
      : std::runtime_error(message), culprit_(std::move(culprit)), entry_(entry) {}

  /// The input, parameter or file at fault; forms mark the field of this name.
  const std::string& culprit() const { return culprit_; }
  /// Which entry of that list is at fault; -1 if it is no single one.
  int entry() const { return entry_; }

 private:
  std::string culprit_;
  int entry_;
};

/// Unwinds a job that is no longer wanted.
class Cancelled : public std::runtime_error {
 public:
  Cancelled() : std::runtime_error("cancelled") {}
};

template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw Error(fmt::format(format, std::forward<Args>(args)...));
}

template <class... Args>
[[noreturn]] void refuse(std::string_view culprit, fmt::format_string<Args...> format, Args&&... args) {
  throw Error(std::string(culprit) + ": " + fmt::format(format, std::forward<Args>(args)...),
              std::string(culprit));
}

}  // namespace fovea
