#pragma once

#include <map>

#include "core/base/context.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/io/raw.h"

// What the user says of how a file is to be read, and what the reader says back.
namespace fovea {

/// A way in which a file can have two readings. Flags, the window's dialog and workspaces all walk these.
struct ReadingChoice {
  std::string name;
  Lines answers;
  std::string help;
  bool has_default = false;  ///< Whether the first answer holds unless another is given.
};

const std::vector<ReadingChoice>& reading_choices();

/// Answers by the name of their choice.
using Choices = std::map<std::string, std::string>;

struct FileReading {
  std::optional<RawLayout> raw;  ///< For a file that has no header.
  Choices choices;

  /// The flags that say the same to a command.
  Lines flags() const;
  bool operator==(const FileReading&) const = default;
};

const FileReading& reading_of(const Context& context);
Context with_reading(Context context, FileReading reading);

/// The refusal of a file that one of `answers` would let load.
class Doubt : public Error {
 public:
  Doubt(std::string question, std::string choice, Lines answers, const std::string& file = {});

  /// The line that the question starts by naming, or 0.
  Index line() const;
  Doubt in_file(const std::string& file) const { return {question, choice, answers, file}; }

  std::string question;
  std::string choice;
  Lines answers;
};

/// The Python library whose plain call gives the very same array.
enum class PythonReader { none, numpy, pillow };

/// How a tensor came out of its file.
struct ReadReport {
  Lines set_aside;  ///< What is in the file and not in the tensor: "line 1 (header)".
  Choices choices;  ///< Those that made a difference.
  PythonReader python = PythonReader::none;
  bool needs_qt = false;  ///< Whether the library alone cannot read the file.
};

/// An empty one for a tensor from no file.
const ReadReport& report_of(const Tensor& tensor);
Tensor with_report(const Tensor& tensor, ReadReport report);

/// A reader's side of both: it looks answers up, and writes the report.
class ReadLog {
 public:
  explicit ReadLog(const Context& context) : given_(reading_of(context).choices) {}

  bool was_given(const std::string& choice, const std::string& answer) const;
  /// The same, for where the answer makes a difference.
  bool follows(const std::string& choice, const std::string& answer);
  /// The one of `answers` that was given. Throws Doubt if there is none.
  std::string settle(const std::string& choice, const Lines& answers, const std::string& question);

  void set_aside(std::string what) { report.set_aside.push_back(std::move(what)); }

  ReadReport report;

 private:
  Choices given_;
};

}  // namespace fovea
