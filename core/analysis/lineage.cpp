#include "core/analysis/lineage.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace fovea {
namespace {

// An explanation takes about as long as it has sources.
constexpr Index kMostFollowed = 100000;
constexpr Index kMostSourcesVisited = Index{1} << 25;

Dims extents_of(const Box& box) {
  Dims extents = box.stop;
  for (std::size_t axis = 0; axis < extents.size(); ++axis) extents[axis] -= box.start[axis];
  return extents;
}

Index element_count_of(const std::vector<Box>& boxes) {
  Index count = 0;
  for (const Box& box : boxes) count += element_count(extents_of(box));
  return count;
}

// Stops when `visit` gives false, and then gives false too.
bool for_each_element(const std::vector<Box>& boxes, const std::function<bool(const Dims&)>& visit) {
  for (const Box& box : boxes) {
    const Dims extents = extents_of(box);
    for (Index flat = 0; flat < element_count(extents); ++flat) {
      Dims at = unflatten(extents, flat);
      for (std::size_t axis = 0; axis < at.size(); ++axis) at[axis] += box.start[axis];
      if (!visit(at)) return false;
    }
  }
  return true;
}

// Joins the boxes that differ along one axis alone, and touch there.
std::vector<Box> joined_along(const std::vector<Box>& boxes, std::size_t axis) {
  std::map<std::pair<Dims, Dims>, std::vector<std::pair<Index, Index>>> lines;
  for (Box box : boxes) {
    const std::pair range(std::exchange(box.start[axis], 0), std::exchange(box.stop[axis], 0));
    lines[{box.start, box.stop}].push_back(range);
  }
  std::vector<Box> joined;
  for (auto& [rest, ranges] : lines) {
    std::ranges::sort(ranges);
    for (std::size_t i = 0; i < ranges.size(); ++i) {
      if (i == 0 || ranges[i].first > joined.back().stop[axis]) {
        joined.push_back({rest.first, rest.second});
        joined.back().start[axis] = ranges[i].first;
      }
      joined.back().stop[axis] = std::max(joined.back().stop[axis], ranges[i].second);
    }
  }
  return joined;
}

std::vector<Box> joined(std::vector<Box> boxes) {
  if (boxes.empty()) return boxes;
  if (boxes[0].start.empty()) return {boxes[0]};
  for (std::size_t axis = boxes[0].start.size(); axis-- > 0;) boxes = joined_along(boxes, axis);
  return boxes;
}

// By input. Nothing if there are too many to follow.
std::optional<std::map<int, std::vector<Box>>> sources_of(const Call& call, const std::vector<Box>& outputs,
                                                          const Context& context) {
  if (element_count_of(outputs) > kMostFollowed) return std::nullopt;
  std::map<int, std::vector<Box>> sources;
  Index visited = 0;
  const bool is_whole = for_each_element(outputs, [&](const Dims& at) {
    context.check();
    if (visited > kMostSourcesVisited) return false;
    for (const Source& source : call.op->explain(call, at, context).sources) {
      sources[source.input].push_back(source.box);
      visited += element_count(extents_of(source.box));
    }
    return true;
  });
  for (auto& [input, boxes] : sources) boxes = joined(boxes);
  return is_whole ? std::optional(sources) : std::nullopt;
}

std::vector<LinkSource> sources_in_chain(const std::vector<StepResult>& links, const Dims& at,
                                         const Context& context) {
  std::vector<LinkSource> found;
  std::vector<Box> followed = {Box::of_element(at)};
  for (std::size_t link = links.size(); link-- > 0 && !followed.empty();) {
    auto sources = sources_of(links[link].call, followed, context);
    if (!sources) {
      for (const Box& box : followed) found.push_back({link + 1, 0, box});
      break;
    }
    followed = link > 0 ? std::exchange((*sources)[0], {}) : std::vector<Box>();
    for (const auto& [input, boxes] : *sources) {
      for (const Box& box : boxes) found.push_back({link, input, box});
    }
  }
  return found;
}

Lines steps_back(const std::vector<StepResult>& links, Dims at, const Context& context) {
  Lines steps;
  std::string remark;
  for (std::size_t link = links.size(); link-- > 0;) {
    const Explanation explanation = explain(links[link].call, links[link].output, at, context);
    steps.push_back(fmt::format("Step {}, {}{}", link + 1, links[link].call.op->name, remark));
    steps.insert(steps.end(), explanation.steps.begin(), explanation.steps.end());
    steps.emplace_back();
    std::vector<Box> read;
    for (const Source& source : explanation.sources) {
      if (source.input == 0) read.push_back(source.box);
    }
    const Index count = element_count_of(read);
    if (count == 0) break;
    remark =
        count == 1 ? "" : fmt::format(", for one of the {} elements that step {} reads", count, link + 1);
    at = element_to_follow(read, at);
  }
  return steps;
}

Lines listed(const std::string& heading, Lines entries) {
  constexpr std::size_t kMostListed = 12;
  if (const std::size_t count = entries.size(); count > kMostListed) {
    entries.resize(kMostListed);
    entries.push_back(fmt::format("and {} more", count - kMostListed));
  }
  for (std::string& entry : entries) entry.insert(0, "  ");
  entries.insert(entries.begin(), heading);
  return entries;
}

}  // namespace

Dims element_to_follow(const std::vector<Box>& sources, const Dims& at) {
  const auto holds_namesake = [&](const Box& box) {
    return box.start.size() == at.size() && box.contains(at);
  };
  if (std::ranges::any_of(sources, holds_namesake)) return at;
  const Box& box = sources[sources.size() / 2];
  Dims middle = box.start;
  for (std::size_t axis = 0; axis < middle.size(); ++axis)
    middle[axis] += (box.stop[axis] - box.start[axis]) / 2;
  return middle;
}

Lineage explain_chain(const std::vector<StepResult>& links, const Dims& at, const Context& context) {
  if (links.size() == 1) {
    const Explanation explanation = explain(links[0].call, links[0].output, at, context);
    Lineage lineage{explanation.value, explanation.steps};
    for (const Source& source : explanation.sources) lineage.sources.push_back({0, source.input, source.box});
    return lineage;
  }
  Lines steps = steps_back(links, at, context);
  Lineage lineage{links.back().output.at(at), std::move(steps), sources_in_chain(links, at, context)};
  Lines names;
  for (const auto& [link, input, box] : lineage.sources) {
    names.push_back(fmt::format("{}{} of step {}{}", links[link].call.op->inputs[input].name, box.text(),
                                link + 1,
                                link > 0 && input == 0 ? ", which are too many to follow further" : ""));
  }
  std::ranges::move(
      listed(names.empty() ? "It depends on no input element." : "In all, it depends on", names),
      std::back_inserter(lineage.steps));
  return lineage;
}

Influence trace_chain_forward(const std::vector<StepResult>& links, std::size_t link, int input,
                              const Dims& at, const Context& context) {
  Influence influence = trace_forward(links[link].call, input, at);
  while (++link < links.size() && !influence.outputs.empty()) {
    const Call& call = links[link].call;
    if (const Index count = element_count_of(influence.outputs); count > 10 * kMostFollowed)
      refuse("from", "it feeds {} elements of step {}; at most {} can be followed", count, link,
             10 * kMostFollowed);
    std::vector<Box> fed;
    for_each_element(influence.outputs, [&](const Dims& element) {
      context.check();
      for (const Box& box :
           links[link].output.size() > 0 ? call.op->feeds(call, 0, element) : std::vector<Box>()) {
        if (fed.empty() || fed.back() != box) fed.push_back(box);
      }
      return true;
    });
    influence.outputs = joined(fed);
    Lines names;
    for (const Box& box : influence.outputs) names.push_back("output" + box.text());
    std::ranges::move(listed(fmt::format("and through step {}, {},{}", link + 1, call.op->name,
                                         fed.empty() ? " nothing." : ""),
                             names),
                      std::back_inserter(influence.steps));
  }
  return influence;
}

}  // namespace fovea
