#include "core/io/pickle_contents.h"

#include <unordered_map>
#include <unordered_set>

#include "core/base/error.h"
#include "core/io/pickled_array.h"
#include "core/io/torch_index.h"

namespace fovea {
namespace {

constexpr std::size_t kDeepestNesting = 64;
constexpr std::size_t kLongestPartName = 1024;

bool is_made_value(const Pickled& value) {
  return value.kind == Pickled::Kind::call || value.kind == Pickled::Kind::object ||
         value.kind == Pickled::Kind::reference;
}

void require_shallow_nesting(std::size_t depth) {
  if (depth == kDeepestNesting) fail("its dicts and lists are nested more than {} deep", kDeepestNesting);
}

class PickleWalk {
 public:
  std::vector<PickledPart> found;

  void visit(const Pickled& value, const std::string& name) {
    count_visit();
    if (std::ranges::find(path_, &value) != path_.end()) return;
    if (is_torch_tensor(value)) return add({name, PickledPart::Kind::tensor, &value});
    if (is_pickled_array(value)) return add({name, PickledPart::Kind::array, &value});
    if (is_plain(value, path_.size())) return add({name, PickledPart::Kind::plain, &value});
    // A masked array or the like keeps its values as plain bytes.
    if (value.kind == Pickled::Kind::call && value.maker().starts_with("numpy.ma."))
      return add({name, PickledPart::Kind::holder, &value});
    require_shallow_nesting(path_.size());
    const std::size_t before = found.size();
    path_.push_back(&value);
    visit_children(value, name);
    path_.pop_back();
    if (!is_made_value(value) && !value.state) return;
    if (hides_tensor(value)) return add({name, PickledPart::Kind::holder, &value});
    if (found.size() == before) add({name, PickledPart::Kind::object, &value});
  }

 private:
  // Shared values can make a small pickle unfold into a huge tree.
  void count_visit() {
    if (++visits_ > 4 * Pickle::kMostValues) fail("its dicts and lists unfold into too many values");
  }

  void add(PickledPart part) {
    if (found.size() == kMostPickledParts)
      fail("it holds more than {} parts, which is the most", kMostPickledParts);
    if (part.kind == PickledPart::Kind::tensor || part.kind == PickledPart::Kind::array)
      searched_.insert(part.value);
    found.push_back(std::move(part));
  }

  bool is_plain(const Pickled& value, std::size_t depth) {
    if (is_made_value(value) || value.state) return false;
    if (value.items.empty() && value.entries.empty()) return true;
    // One that holds itself counts as not plain, and is then walked.
    if (const auto [known, is_new] = plain_.emplace(&value, false); !is_new) return known->second;
    require_shallow_nesting(depth);
    const bool plain =
        std::ranges::all_of(value.items, [&](const Pickled* item) { return is_plain(*item, depth + 1); }) &&
        std::ranges::all_of(value.entries,
                            [&](const auto& entry) { return is_plain(*entry.second, depth + 1); });
    return plain_[&value] = plain;
  }

  // Whether a tensor that has not been listed can be reached from an object.
  bool hides_tensor(const Pickled& object) {
    bool hides = false;
    for (std::vector<const Pickled*> waiting = {&object}; !waiting.empty();) {
      const Pickled* value = waiting.back();
      waiting.pop_back();
      if (!value || !searched_.insert(value).second) continue;
      if (is_torch_tensor(*value) || is_pickled_array(*value) || value->kind == Pickled::Kind::reference) {
        hides = true;
        continue;
      }
      waiting.insert(waiting.end(), value->items.begin(), value->items.end());
      for (const auto& entry : value->entries) waiting.push_back(entry.second);
      waiting.push_back(value->state);
    }
    return hides;
  }

  void visit_children(const Pickled& value, const std::string& name) {
    for (std::size_t i = 0; value.kind == Pickled::Kind::list && i < value.items.size(); ++i)
      visit_part(*value.items[i], name, {Pickled::Kind::integer, static_cast<Index>(i)}, i);
    for (std::size_t i = 0; i < value.entries.size(); ++i)
      visit_part(*value.entries[i].second, name, *value.entries[i].first, i);
    if (value.kind != Pickled::Kind::call || value.items[1]->items.empty()) return;
    const Pickled& argument = *value.items[1]->items[0];
    if (value.maker().starts_with("torch.return_types.")) visit(argument, name);
    if (value.maker() != "collections.OrderedDict") return;
    // Python 2 gave it its entries as an argument.
    for (const Pickled* pair : argument.items) {
      count_visit();
      if (pair->items.size() == 2) visit_part(*pair->items[1], name, *pair->items[0], 0);
    }
  }

  void visit_part(const Pickled& part, const std::string& parent, const Pickled& key, std::size_t position) {
    std::string own = fmt::format("item{}", position);
    if (key.kind == Pickled::Kind::integer) own = std::to_string(key.integer);
    if (key.kind == Pickled::Kind::text) own = key.text.substr(0, kLongestPartName + 1);
    if (parent.size() + own.size() > kLongestPartName && !is_plain(part, path_.size()))
      fail("a name in it is longer than {} bytes", kLongestPartName);
    visit(part, parent.empty() ? own : parent + "." + own);
  }

  std::vector<const Pickled*> path_;
  std::unordered_map<const Pickled*, bool> plain_;
  std::unordered_set<const Pickled*> searched_;
  Index visits_ = 0;
};

}  // namespace

std::vector<PickledPart> pickle_contents(const Pickled& root, const std::string& name) {
  PickleWalk walk;
  walk.visit(root, name);
  return std::move(walk.found);
}

}  // namespace fovea
