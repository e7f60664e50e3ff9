#include "app/cli/parse.h"

#include <CLI/CLI.hpp>

#include <cmath>
#include "app/common/backend_list.h"
#include "core/base/error.h"
#include "core/base/memory.h"
#include "core/code/reference_page.h"
#include "core/io/reading.h"
#include "core/ops/registry.h"

namespace fovea::cli {
namespace {

constexpr Index kMostThreads = 1024;

std::string wrapped(const std::string& text, std::size_t width) {
  std::string out = text;
  for (std::size_t start = 0; out.size() - start > width;) {
    const auto space = out.rfind(' ', start + width);
    if (space == std::string::npos || space < start) break;
    out[space] = '\n';
    start = space + 1;
  }
  return out;
}

void add_flag(CLI::App& app, const Flag& flag, const std::string& group,
              std::map<std::string, std::string>& values) {
  const std::string names = (flag.name == "output" ? "-o," : "") + flag_of(flag.name);
  const std::string help = wrapped(flag.help + (flag.required ? " [required]" : ""), 70);
  CLI::Option* option = nullptr;
  if (flag.value.empty()) {
    option = app.add_flag_callback(
        names, [&values, flag] { values[flag.name]; }, help);
  } else {
    option = app.add_option_function<std::string>(
        names, [&values, flag](const std::string& text) { values[flag.name] = text; }, help);
    option->type_name(flag.value)->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  }
  option->group(group);
}

void add_op_flags(CLI::App& app, const Command& command, Link& link) {
  const Op& op = *link.op;
  for (const Input& input : op.inputs) {
    add_flag(app, {input.name, command.op_inputs == OpInputs::shapes ? "SHAPE" : "TENSOR", input.help},
             "Inputs", link.inputs);
  }
  for (const Param& param : op.params) {
    add_flag(app,
             {param.name, "VALUE",
              fmt::format("{} Takes {}. [{}]", param.help, param.accepted_text(), default_text(op, param))},
             "Parameters", link.arguments);
  }
  app.description(op.summary);
  app.footer(fmt::format(
      "A TENSOR is FILE, FILE:NAME, a literal such as '[[0.1,-0.2]]' or a pattern such as @ramp:3,4.{}\n\n"
      "Example:\n  fovea run {} {} -o out.npy",
      command.takes_chains ? "\nAdd 'then OP ...' for another op, whose first input is the result so far."
                           : "",
      op.name, op.example));
}

// The op comes first, or after flags written as --name=value.
const Op* take_op(Lines& words) {
  const auto name =
      std::ranges::find_if(words, [](const std::string& word) { return !word.starts_with('-'); });
  if (name == words.end()) return nullptr;
  const Op& op = op_named(*name);
  words.erase(name);
  return &op;
}

// CLI11 reads `--shape=` as a flag that still lacks its value, and wants the words in reverse.
Lines for_cli11(const Lines& words) {
  Lines split;
  for (const std::string& word : words) {
    const auto equals = word.find('=');
    if (!word.starts_with("--")) {
      split.push_back(word);
    } else if (equals == std::string::npos || equals + 1 < word.size()) {
      split.push_back(replace_all(word.substr(0, equals), "_", "-") +
                      word.substr(std::min(equals, word.size())));
    } else {
      split.insert(split.end(), {replace_all(word.substr(0, equals), "_", "-"), ""});
    }
  }
  return {split.rbegin(), split.rend()};
}

Index parse_byte_size(const std::string& text) {
  const std::string lower = lower_case(text);
  const auto unit_at = std::min(lower.find_first_of("kmgtb"), lower.size());
  const std::string unit = lower.substr(unit_at);
  double bytes = parse_real(lower.substr(0, unit_at)).value_or(0);
  if (!unit.empty() && unit != "b") {
    const bool known = unit.size() == 1 || unit.substr(1) == "b" || unit.substr(1) == "ib";
    bytes *= known ? std::pow(1024, std::string_view("kmgt").find(unit[0]) + 1) : 0;
  }
  if (!(bytes >= 1 && bytes <= 0x1p60))
    refuse("max-memory", "got '{}'; it takes a size such as 500M or 8G", text);
  return static_cast<Index>(bytes);
}

void add_reading_flags(CLI::App& app, Invocation& invocation) {
  for (const Flag& flag :
       {Flag{"raw_dtype", "TYPE", "The element type, such as float32."},
        Flag{"raw_shape", "DIMS", "The shape; one axis may be -1 for as many as there are."},
        Flag{"raw_offset", "BYTES", "How much to skip at the start. [0]"},
        Flag{"raw_big_endian", "", "The most significant byte comes first."}})
    add_flag(app, flag, "Headerless files", invocation.flags);
  for (const ReadingChoice& choice : reading_choices())
    add_flag(app, {choice.name, join(choice.answers, "|"), choice.help}, "Files with two readings",
             invocation.flags);
}

FileReading reading_from_flags(const Invocation& invocation) {
  FileReading reading;
  for (const ReadingChoice& choice : reading_choices()) {
    if (!invocation.has(choice.name)) continue;
    const Param param{
        .name = flag_of(choice.name).substr(2), .kind = ParamKind::choice, .choices = choice.answers};
    reading.choices[choice.name] =
        choice.answers[param.parse_integers(invocation.flags.at(choice.name), Unknowns::refused)[0]];
  }
  if (std::ranges::none_of(invocation.flags, [](const auto& flag) { return flag.first.starts_with("raw_"); }))
    return reading;
  if (!invocation.has("raw_dtype") || !invocation.has("raw_shape"))
    fail("a headerless file needs both --raw-dtype and --raw-shape");
  reading.raw = RawLayout::parse(invocation.flags.at("raw_dtype"), invocation.flags.at("raw_shape"),
                                 invocation.has("raw_offset") ? invocation.flags.at("raw_offset") : "0",
                                 invocation.has("raw_big_endian"));
  return reading;
}

void apply_common_flags(const Command& command, Invocation& invocation) {
  if (invocation.has("max_memory")) set_memory_limit(parse_byte_size(invocation.flags["max_memory"]));
  invocation.context = with_reading(invocation.context, reading_from_flags(invocation));
  if (invocation.has("threads")) {
    const Param threads{.name = "threads", .min = 1, .max = kMostThreads};
    invocation.context.threads =
        static_cast<int>(threads.parse_integers(invocation.flags["threads"], Unknowns::refused)[0]);
  }
  if (invocation.has("backend") && !(command.takes_all_backends && invocation.flags["backend"] == "all"))
    invocation.context.backend = &usable_backend(invocation.flags["backend"]);
}

// `then` is also an ordinary value, as in `-o then`.
std::vector<Lines> split_at_then(const Command& command, const Lines& words) {
  const auto awaits_value = [&](const std::string& word) {
    if (!word.starts_with('-') || word.find('=') != std::string::npos ||
        (word != "-o" && !word.starts_with("--")))
      return false;
    const auto is_switch = [&](const Flag& flag) { return flag.value.empty() && flag_of(flag.name) == word; };
    return word != "--help" && word != "--raw-big-endian" && std::ranges::none_of(command.flags, is_switch);
  };
  std::vector<Lines> links(1);
  for (const std::string& word : words) {
    const bool is_value = !links.back().empty() && awaits_value(links.back().back());
    command.takes_chains&& word == "then" && !is_value ? void(links.emplace_back())
                                                       : links.back().push_back(word);
  }
  return links;
}

void add_command_flags(CLI::App& app, const Command& command, const Op* op, Invocation& invocation) {
  for (const Flag& flag : command.flags) {
    if (!op || (op->input_named(flag.name) < 0 && !op->param_named(flag.name)))
      add_flag(app, flag, "Options", invocation.flags);
  }
  add_flag(app, {"threads", "N", "How many threads to use; results do not depend on it. [one a core]"},
           "Options", invocation.flags);
  add_flag(app, {"max_memory", "SIZE", "Refuse any tensor larger than this, such as 8G. [half of RAM]"},
           "Options", invocation.flags);
  if (command.reads_tensors) add_reading_flags(app, invocation);
}

std::string usage_of(const Command& command, const Op* op) {
  const std::string name(trim("fovea " + command.name));
  return command.op_inputs == OpInputs::none ? name : name + " " + (op ? op->name : "OP");
}

void take_words(const Command& command, const Lines& remaining, const std::string& see_help,
                Invocation& invocation) {
  bool only_words = false;
  for (const std::string& word : remaining) {
    if (word == "--" && !std::exchange(only_words, true)) continue;
    const bool flag = !only_words && word.starts_with('-') && !parse_real(word);
    if (flag || std::ssize(invocation.words) == command.most_words)
      fail("'{}' was not expected ({})", word, see_help);
    invocation.words.push_back(word);
  }
}

// The command's own flags may stand in any link. False if it has printed the help.
bool parse_link(const Command& command, Lines words, const std::string& footer, Invocation& invocation) {
  const bool takes_op = command.op_inputs != OpInputs::none;
  Link link{takes_op ? take_op(words) : nullptr};
  const bool lacks_op = takes_op && !link.op;
  CLI::App app(command.summary,
               usage_of(command, link.op) + (command.words.empty() ? "" : " " + command.words));
  app.footer(lacks_op
                 ? "fovea ops lists the ops, and fovea " + command.name + " OP --help shows what one takes."
                 : footer);
  if (link.op) add_op_flags(app, command, link);
  add_command_flags(app, command, link.op, invocation);
  // The words are taken from what is left over, since CLI11 would split a literal such as [1,2] at its
  // commas.
  app.allow_extras();

  const std::string see_help = fmt::format("see {} --help", usage_of(command, link.op));
  try {
    app.parse(for_cli11(words));
  } catch (const CLI::CallForHelp&) {
    fmt::print("{}", app.help());
    return false;
  } catch (const CLI::ParseError& error) {
    if (!lacks_op) fail("{} ({})", error.what(), see_help);
  }
  if (lacks_op)
    fail("{} needs an op; fovea ops lists them", invocation.chain.empty() ? command.name : "then");
  take_words(command, app.remaining(), see_help, invocation);
  if (link.op) invocation.chain.push_back(link);
  return true;
}

}  // namespace

Flag json_flag() { return {"json", "", "Print one JSON object."}; }
Flag range_flag() { return {"range", "LO,HI", "The values that become black and white in a PNG."}; }
std::vector<Flag> output_flags() {
  return {{"output", "FILE", "Where to write: .npy, .tif or .csv for exact values, or .png.", true},
          range_flag(),
          {"bits", "8|16", "The depth of a PNG. [16 for uint16, otherwise 8]"},
          {"numbered", "", "Write one file an image: out-000.png, out-001.png and so on."}};
}
std::vector<Flag> operator+(std::vector<Flag> flags, const std::vector<Flag>& more) {
  flags.insert(flags.end(), more.begin(), more.end());
  return flags;
}
Flag backend_flag() { return {"backend", "NAME", "Where to compute; fovea backends lists them. [cpu]"}; }

std::optional<Invocation> parse(const Command& command, const Lines& words, const std::string& footer) {
  Invocation invocation;
  for (const Lines& link : split_at_then(command, words)) {
    if (!parse_link(command, link, footer, invocation)) return std::nullopt;
  }
  const std::string see_help = fmt::format(
      "see {} --help", usage_of(command, invocation.chain.empty() ? nullptr : invocation.chain[0].op));
  for (const Flag& flag : command.flags) {
    if (flag.required && !invocation.has(flag.name))
      fail("{} is required ({})", flag_of(flag.name), see_help);
  }
  if (std::ssize(invocation.words) < command.least_words)
    fail("{} needs {} ({})", command.name, command.words, see_help);
  apply_common_flags(command, invocation);
  return invocation;
}

}  // namespace fovea::cli
