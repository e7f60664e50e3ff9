#include "ui/storage/field.h"

#include <cmath>

#include "core/op/param.h"

namespace fovea::ui {

void Field::reject(const std::string& wanted) const {
  if (!value_) fail("it is damaged: {} is missing", place_);
  fail("it is damaged: {} should be {}", place_.empty() ? "the whole" : place_, wanted);
}

Field Field::operator[](const std::string& key) const {
  if (value_ && !value_->is_object()) reject("an object");
  return Field(value_ && value_->contains(key) ? &value_->at(key) : nullptr,
               place_.empty() ? key : place_ + "." + key);
}

std::vector<Field> Field::items() const {
  if (value_ && !value_->is_array()) reject("a list");
  std::vector<Field> items;
  for (std::size_t i = 0; value_ && i < value_->size(); ++i)
    items.emplace_back(&value_->at(i), fmt::format("{}[{}]", place_, i));
  return items;
}

std::vector<std::pair<std::string, Field>> Field::members() const {
  std::vector<std::pair<std::string, Field>> members;
  if (!value_) return members;
  if (!value_->is_object()) reject("an object");
  for (const auto& item : value_->items()) members.emplace_back(item.key(), (*this)[item.key()]);
  return members;
}

std::string Field::text(std::optional<std::string> fallback) const {
  if (!value_ && fallback) return *fallback;
  if (!value_ || !value_->is_string()) reject("text");
  return value_->get<std::string>();
}

nlohmann::ordered_json bytes_json(const std::string& bytes) {
  const QByteArray raw = QByteArray::fromStdString(bytes);
  if (raw.isValidUtf8()) return bytes;
  return {{"base64", raw.toBase64().toStdString()}};
}

std::string Field::bytes(std::optional<std::string> fallback) const {
  if (!value_ || !value_->is_object()) return text(std::move(fallback));
  return QByteArray::fromBase64(QByteArray::fromStdString((*this)["base64"].text())).toStdString();
}

bool Field::flag(bool fallback) const {
  if (value_ && !value_->is_boolean()) reject("true or false");
  return value_ ? value_->get<bool>() : fallback;
}

Index Field::integer(Index least, Index most, std::optional<Index> fallback) const {
  if (!value_ && fallback) return *fallback;
  const double number = value_ && value_->is_number_float() ? value_->get<double>() : 0.5;
  const bool fits = (number == std::trunc(number) && std::abs(number) < 0x1p53) ||
                    (value_ && value_->is_number_integer() &&
                     !(value_->is_number_unsigned() && value_->get<std::uint64_t>() > kMaxIndex));
  if (!fits || value_->get<Index>() < least || value_->get<Index>() > most)
    reject(fmt::format("an integer from {} to {}", least, most));
  return value_->get<Index>();
}

double Field::number(double least, double most, std::optional<double> fallback) const {
  if (!value_ && fallback) return *fallback;
  if (!value_ || !value_->is_number() || value_->get<double>() < least || value_->get<double>() > most)
    reject(fmt::format("a number from {:g} to {:g}", least, most));
  return value_->get<double>();
}

Dims Field::dims() const {
  return Param{.name = "it is damaged: " + place_, .kind = ParamKind::dims, .min = 0}.parse_integers(
      text(), Unknowns::refused);
}

}  // namespace fovea::ui
