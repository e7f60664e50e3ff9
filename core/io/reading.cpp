#include "core/io/reading.h"

#include <fmt/ranges.h>

namespace fovea {
namespace {

std::string answer_flag(const std::string& choice, const std::string& answer) {
  return flag_of(choice) + "=" + answer;
}

std::string doubt_message(const std::string& question, const std::string& choice, const Lines& answers,
                          const std::string& file) {
  Lines flags;
  for (const std::string& answer : answers) flags.push_back(answer_flag(choice, answer));
  return fmt::format("{}{}; to read it, add {}", file.empty() ? "" : file + ": ", question, one_of(flags));
}

}  // namespace

const std::vector<ReadingChoice>& reading_choices() {
  static const std::vector<ReadingChoice> kChoices = {
      {"first_row", {"header", "values"}, "What a table's first row is, if it has numbers."},
      {"text_cells", {"nan", "skip"}, "Whether text among numbers is NaN, or marks a column of labels."},
      {"empty_rows", {"nan", "skip"}, "What a row of empty cells within a table is."},
      {"empty_columns", {"nan", "skip"}, "What a column of empty cells within a table is."},
      {"comment_marks", {"cell", "comment"}, "What a cell such as #NV or ##### is. As a cell it is NaN."},
      {"comma", {"decimal", "separator", "thousands"}, "What the comma in 1,234 is."},
      {"large_integers", {"exact", "round"}, "Whether float64 may round a table's integers.", true},
      {"animation", {"all", "first"}, "Which frames of an image file to load.", true},
      {"deep_palette",
       {"colours", "indices"},
       "How to load a TIFF palette of over 8 bits, or with alpha.",
       true}};
  return kChoices;
}

Lines FileReading::flags() const {
  Lines words;
  if (raw) {
    words = {"--raw-dtype=" + name_of(raw->dtype), fmt::format("--raw-shape={}", fmt::join(raw->dims, ","))};
    if (raw->offset > 0) words.push_back(fmt::format("--raw-offset={}", raw->offset));
    if (raw->big_endian) words.emplace_back("--raw-big-endian");
  }
  for (const auto& [choice, answer] : choices) words.push_back(answer_flag(choice, answer));
  return words;
}

const FileReading& reading_of(const Context& context) {
  static const FileReading kPlain;
  return context.reading ? *context.reading : kPlain;
}

Context with_reading(Context context, FileReading reading) {
  context.reading = std::make_shared<FileReading>(std::move(reading));
  return context;
}

Doubt::Doubt(std::string question, std::string choice, Lines answers, const std::string& file)
    : Error(doubt_message(question, choice, answers, file), file),
      question(std::move(question)),
      choice(std::move(choice)),
      answers(std::move(answers)) {}

Index Doubt::line() const {
  constexpr std::string_view kStart = "line ";
  if (!question.starts_with(kStart)) return 0;
  return parse_integer(question.substr(kStart.size(), question.find(':') - kStart.size())).value_or(0);
}

const ReadReport& report_of(const Tensor& tensor) {
  static const ReadReport kNone;
  return tensor.spec().report ? *tensor.spec().report : kNone;
}

Tensor with_report(const Tensor& tensor, ReadReport report) {
  Spec spec = tensor.spec();
  spec.report = std::make_shared<ReadReport>(std::move(report));
  return tensor.described_as(spec);
}

bool ReadLog::was_given(const std::string& choice, const std::string& answer) const {
  const auto found = given_.find(choice);
  return found != given_.end() && found->second == answer;
}

bool ReadLog::follows(const std::string& choice, const std::string& answer) {
  if (!was_given(choice, answer)) return false;
  report.choices[choice] = answer;
  return true;
}

std::string ReadLog::settle(const std::string& choice, const Lines& answers, const std::string& question) {
  for (const std::string& answer : answers) {
    if (follows(choice, answer)) return answer;
  }
  throw Doubt(question, choice, answers);
}

}  // namespace fovea
