#include "ui/figure/page_settings.h"

#include "core/io/label_list.h"
#include "core/op/param.h"

namespace fovea::ui {
namespace {

constexpr Index kMostImages = 400;

double parse_millimetres(const std::string& text) {
  const std::string lower = lower_case(trim(text));
  if (lower == "column" || lower == "two-columns") return lower == "column" ? 85 : 178;
  for (const auto& [unit, size] : {std::pair("mm", 1.0), {"cm", 10}, {"in", 25.4}, {"pt", 25.4 / 72}}) {
    const double length =
        lower.ends_with(unit) ? size * parse_real(trim(lower.substr(0, lower.size() - 2))).value_or(0) : 0;
    if (length >= 20 && length <= 2000) return length;
  }
  refuse("width",
         "got {}; it takes from 20 to 2000 mm with its unit, such as 85mm or 3.5in, or column or two-columns",
         excerpt(text));
}

// "1,4,17", with ranges such as "0-7".
Dims parse_images(const std::string& text) {
  Dims images;
  for (const std::string_view entry : list_entries(text)) {
    const std::size_t dash = entry.find('-');
    const Index first = parse_integer(trim(entry.substr(0, dash))).value_or(-1);
    const Index last =
        dash == std::string_view::npos ? first : parse_integer(trim(entry.substr(dash + 1))).value_or(-1);
    if (first < 0 || last < first)
      refuse("images", "got {}; it takes positions from 0, such as 1,4,17 or 0-7", excerpt(text));
    if (last - first >= kMostImages - std::ssize(images))
      refuse("images", "a figure takes up to {}", kMostImages);
    for (Index i = 0; i <= last - first; ++i) images.push_back(first + i);
  }
  return images;
}

template <class Value>
PageSetting page_setting(const char* name, const char* takes, const char* help, Value PageOptions::*field,
                         const auto& write, const auto& parse) {
  return {
      name, takes, help,
      [=](const PageOptions& page) { return page.*field == Value() ? std::string() : write(page.*field); },
      [=](PageOptions& page, const std::string& text) {
        page.*field = trim(text).empty() ? Value() : Value(parse(text));
      }};
}

PageSetting flag_setting(const char* name, const char* help, std::optional<bool> PageOptions::*field) {
  return page_setting(
      name, "true|false", help, field,
      [](std::optional<bool> on) { return std::string(on == true ? "true" : "false"); },
      [=](const std::string& text) {
        return Param{.name = name, .kind = ParamKind::flag}.parse_integers(text, Unknowns::refused)[0] != 0;
      });
}

double parse_points(const std::string& text) {
  const double size = parse_real(trim(replace_all(text, "pt", ""))).value_or(0);
  if (!(size >= 3 && size <= 72)) refuse("text_size", "got {}; it takes from 3 to 72 points", excerpt(text));
  return size;
}

}  // namespace

const std::vector<PageSetting>& page_settings() {
  static const std::vector<PageSetting> kAll = {
      page_setting(
          "width", "LENGTH",
          "The page's width, such as 85mm or 3.5in; column is 85mm, and two-columns 178mm.",
          &PageOptions::millimetres, [](double length) { return fmt::format("{:.10g}mm", length); },
          parse_millimetres),
      page_setting(
          "text_size", "POINTS", "7 with a width, and otherwise 9.", &PageOptions::text_points,
          [](double size) { return fmt::format("{}", size); }, parse_points),
      page_setting(
          "images", "LIST", "Those of the batch to draw, counted from 0, such as 1,4,17 or 0-7.",
          &PageOptions::images, [](const Dims& images) { return Param{}.integers_text(images); },
          parse_images),
      page_setting(
          "columns", "N", "How many images, steps or tiles lie side by side.", &PageOptions::columns,
          [](Index count) { return std::to_string(count); },
          [](const std::string& text) {
            return Param{.name = "columns", .min = 1, .max = 1000}.parse_integers(text, Unknowns::refused)[0];
          }),
      page_setting("tile_captions", "LABELS",
                   "For each image, step or tile: a list with commas, or a tensor or table of labels.",
                   &PageOptions::tile_captions, joined_labels, split_labels),
      page_setting("row_captions", "LABELS", "Beside each row.", &PageOptions::row_captions, joined_labels,
                   split_labels),
      page_setting("column_captions", "LABELS", "Above each column.", &PageOptions::column_captions,
                   joined_labels, split_labels),
      flag_setting("stack",
                   "Whether the views lie one above another. By default they do for chosen images, and for "
                   "tiles on a narrow page.",
                   &PageOptions::stacks),
      flag_setting("letters", "(a), (b) and so on before the panels.", &PageOptions::has_letters),
      flag_setting("legend", "Names the colours that carry meaning. By default it is there with the labels.",
                   &PageOptions::has_legend),
      flag_setting("rulers", "By default they are there unless a width or images are given.",
                   &PageOptions::has_rulers)};
  return kAll;
}

}  // namespace fovea::ui
