#include "core/io/table_notes.h"

namespace fovea {

void TableNotes::add(std::string_view unit, Index number, std::string_view kind) {
  const auto group = std::ranges::find_if(
      groups_, [&](const Group& each) { return each.unit == unit && each.kind == kind; });
  if (group == groups_.end()) return groups_.push_back({unit, kind, {{number, number + 1}}});
  if (group->runs.back().stop != number) group->runs.push_back({number, number});
  ++group->runs.back().stop;
}

void TableNotes::add_to(ReadLog& log) const {
  for (const auto& [unit, kind, runs] : groups_) {
    Lines numbers;
    for (const Range run : runs)
      numbers.push_back(run.size() == 1 ? std::to_string(run.start)
                                        : fmt::format("{}–{}", run.start, run.stop - 1));
    const bool several = runs.size() > 1 || runs[0].size() > 1;
    log.set_aside(fmt::format("{}{} {} ({})", unit, several ? "s" : "", first_few(numbers), kind));
  }
}

}  // namespace fovea
