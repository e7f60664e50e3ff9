#include "core/identify/name_pairs.h"

#include <algorithm>
#include <cctype>
#include <map>
#include <set>

namespace fovea {
namespace {

// Runs of letters, and of digits.
Lines words_of_name(const std::string& name) {
  Lines words;
  int last_kind = 0;
  for (const char c : lower_case(name)) {
    const auto byte = static_cast<unsigned char>(c);
    const int kind = std::isdigit(byte) != 0 ? 1 : (std::isalpha(byte) != 0 || byte >= 128 ? 2 : 0);
    if (kind != 0 && kind != last_kind) words.emplace_back();
    if (kind != 0) words.back() += c;
    last_kind = kind;
  }
  return words;
}

using NameIndex = std::map<std::string, Index>;

// The commonest start or ending of each length, and none.
std::vector<Lines> common_affixes(const std::vector<Lines>& names, bool at_end) {
  constexpr std::ptrdiff_t kMostWords = 5;
  std::vector<Lines> affixes(1);
  for (std::ptrdiff_t length = 1; length <= (at_end ? 2 : kMostWords); ++length) {
    std::map<Lines, std::size_t> counts;
    for (const Lines& words : names) {
      if (std::ssize(words) > length)
        ++counts[at_end ? Lines(words.end() - length, words.end())
                        : Lines(words.begin(), words.begin() + length)];
    }
    const auto commonest =
        std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; });
    if (commonest != counts.end() && 2 * commonest->second > names.size())
      affixes.push_back(commonest->first);
  }
  return affixes;
}

// One for each way to trim the names. A name that two of them share stands for neither.
std::vector<NameIndex> trimmed_names(const Lines& names) {
  std::vector<Lines> all;
  for (const std::string& name : names) all.push_back(words_of_name(name));
  std::vector<NameIndex> ways;
  for (const Lines& start : common_affixes(all, false)) {
    for (const Lines& ending : common_affixes(all, true)) {
      NameIndex& way = ways.emplace_back();
      for (Index i = 0; Lines words : all) {
        if (words.size() > start.size() && std::equal(start.begin(), start.end(), words.begin()))
          words.erase(words.begin(), words.begin() + std::ssize(start));
        if (words.size() > ending.size() && std::equal(ending.rbegin(), ending.rend(), words.rbegin()))
          words.resize(words.size() - ending.size());
        if (const auto [held, is_new] = way.try_emplace(join(words, " "), i++); !is_new) held->second = -1;
      }
    }
  }
  return ways;
}

}  // namespace

Dims pair_names(const Lines& a, const Lines& b) {
  NameIndex exact;
  for (Index i = 0; i < std::ssize(a); ++i) exact[a[i]] = i;
  Dims same;
  for (const std::string& name : b) same.push_back(exact.contains(name) ? exact[name] : -1);
  const std::set<Index> taken(same.begin(), same.end());
  Dims best = same;
  const std::vector<NameIndex> ways_of_b = trimmed_names(b);
  for (const NameIndex& from : trimmed_names(a)) {
    for (const NameIndex& to : ways_of_b) {
      Dims partners = same;
      for (const auto& [name, position] : to) {
        const auto found = from.find(name);
        if (position >= 0 && partners[position] < 0 && found != from.end() && !taken.contains(found->second))
          partners[position] = found->second;
      }
      if (std::ranges::count(partners, -1) < std::ranges::count(best, -1)) best = partners;
    }
  }
  return best;
}

}  // namespace fovea
