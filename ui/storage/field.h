#pragma once

#include <QString>
#include <nlohmann/json.hpp>
#include <optional>

#include "core/base/error.h"
#include "core/base/text.h"

namespace fovea::ui {

/// The text, or `{"base64": …}` if it is not UTF-8, as the name of a file need not be.
nlohmann::ordered_json bytes_json(const std::string& bytes);

/// A value in a JSON document, or the lack of one. Each reading refuses a value of another kind, naming its
/// place.
class Field {
 public:
  explicit Field(const nlohmann::json* value, std::string place = {})
      : value_(value), place_(std::move(place)) {}

  explicit operator bool() const { return value_ != nullptr; }
  Field operator[](const std::string& key) const;
  /// Both are empty for a value that is not there.
  std::vector<Field> items() const;
  std::vector<std::pair<std::string, Field>> members() const;

  // With a fallback, the value may be left out.
  std::string text(std::optional<std::string> fallback = {}) const;
  /// Text, or what `bytes_json` makes of a name that is not UTF-8.
  std::string bytes(std::optional<std::string> fallback = {}) const;
  QString qtext(const QString& fallback = {}) const {
    return QString::fromStdString(text(fallback.toStdString()));
  }
  bool flag(bool fallback = false) const;
  Index integer(Index least, Index most, std::optional<Index> fallback = {}) const;
  double number(double least, double most, std::optional<double> fallback = {}) const;
  /// Text such as "1,28,28".
  Dims dims() const;
  template <class Enum>
  Enum word(const Lines& words, std::optional<Enum> fallback = {}) const {
    if (!value_ && fallback) return *fallback;
    const auto found = std::ranges::find(words, text());
    if (found == words.end()) reject(one_of(words));
    return static_cast<Enum>(found - words.begin());
  }

  [[noreturn]] void reject(const std::string& wanted) const;

 private:
  const nlohmann::json* value_;
  std::string place_;
};

}  // namespace fovea::ui
