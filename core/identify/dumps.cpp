#include "core/identify/dumps.h"

#include <filesystem>
#include <set>

#include <cmath>
#include "core/base/error.h"
#include "core/identify/name_pairs.h"
#include "core/io/batch.h"
#include "core/io/tensor_file.h"
#include "core/tensor/precision.h"

namespace fovea {
namespace {

// What a sound layer adds: a few roundings in 16 bits, and in wider types also long sums in another order.
double own_error_in(DType precision) {
  if (!is_floating(precision)) return 0;
  return rounding_unit(precision) * (size_of(precision) == 2 ? 4 : 500);
}

// How much a sound layer magnifies the error that reaches it.
constexpr double kMostGrowth = 6;

DType rougher(DType a, DType b) { return rounding_unit(a) > rounding_unit(b) ? a : b; }

Lines entry_names_of(const Dump& dump) {
  Lines names;
  for (const Entry& entry : dump.entries) names.push_back(entry.name);
  return names;
}

// Gives the pair's precision.
DType measure_pair(LayerPair& pair, const Entry& first, const Entry& second, Tolerance tolerance,
                   const Context& context) {
  try {
    const Tensor a = first.load(context);
    const Tensor b = second.load(context);
    pair.specs = {a.spec(), b.spec()};
    pair.agreement = agreement_of(a, b, tolerance, context);
    pair.is_equal = pair.agreement.is_equal();
    pair.is_compared = static_cast<bool>(std::exchange(pair.agreement.a.tensor, {}));
    pair.remark = pair.agreement.a.remark;
    return pair.agreement.difference.max_abs_error == 0
               ? DType::float64
               : rougher(precision_of(a, context), precision_of(b, context));
  } catch (const Error& error) {
    pair.remark = error.what();
    return DType::float64;
  }
}

}  // namespace

Dump open_dump(const std::string& reference, const Context& context) {
  std::error_code unknown;
  Dump dump;
  if (!std::filesystem::is_directory(reference, unknown)) {
    const TensorFile file = open_tensor_file(reference, context);
    dump.entries = file.entries;
    for (const Entry& entry : file.entries) dump.references.push_back(file.reference(entry));
    return dump;
  }
  dump.references = tensor_files_in(reference);
  if (dump.references.empty()) refuse(reference, "it holds no tensor files");
  for (const std::string& path : dump.references)
    dump.entries.push_back({std::filesystem::path(path).stem(), std::bind_front(load_tensor, path)});
  return dump;
}

const LayerPair* DumpComparison::first_divergence() const {
  const auto found = std::ranges::find_if(pairs, &LayerPair::diverges);
  return found == pairs.end() ? nullptr : &*found;
}

bool DumpComparison::is_equal() const {
  return only_in_a.empty() && only_in_b.empty() && std::ranges::all_of(pairs, &LayerPair::is_equal);
}

std::string DumpComparison::conclusion() const {
  if (pairs.empty()) return "No names pair up.";
  const Index skipped = std::ranges::count(pairs, false, &LayerPair::is_compared);
  const std::string caveat =
      skipped == 0 ? "" : fmt::format(" {} of the {} pairs could not be compared.", skipped, pairs.size());
  const LayerPair* first = first_divergence();
  if (first && first->agreement.not_finite > 0)
    return fmt::format("The first divergence is at {}: {} elements are NaN or infinite on one side only.{}",
                       first->name, first->agreement.not_finite, caveat);
  if (first)
    return fmt::format(
        "The first divergence is at {}: its relative error is {:.2g}, where rounding and the layers before "
        "explain {:.2g}.{}",
        first->name, first->agreement.relative_error, first->allowed, caveat);
  if (std::ranges::all_of(pairs,
                          [](const LayerPair& pair) { return pair.agreement.difference.max_abs_error == 0; }))
    return (skipped == 0 ? "Every pair has equal values." : "No pair differs.") + caveat;
  return fmt::format("No layer differs by more than rounding in {} explains.{}", name_of(precision), caveat);
}

DumpComparison compare_dumps(const Dump& a, const Dump& b, Tolerance tolerance, const Context& context) {
  const Dims partners = pair_names(entry_names_of(a), entry_names_of(b));
  DumpComparison comparison;
  double largest_before = 0;
  for (std::size_t i = 0; i < partners.size(); ++i) {
    if (partners[i] < 0) {
      comparison.only_in_b.push_back(b.entries[i].name);
      continue;
    }
    context.check();
    LayerPair& pair = comparison.pairs.emplace_back(LayerPair{
        b.entries[i].name, a.entries[partners[i]].name, {a.references[partners[i]], b.references[i]}});
    const DType precision =
        measure_pair(pair, a.entries[partners[i]], b.entries[i], tolerance, context.unreported());
    comparison.precision = rougher(comparison.precision, precision);
    pair.allowed = own_error_in(precision) + kMostGrowth * largest_before;
    if (std::isfinite(pair.agreement.relative_error))
      largest_before = std::max(largest_before, pair.agreement.relative_error);
    context.report(static_cast<double>(i + 1) / static_cast<double>(partners.size()));
  }
  const std::set<Index> paired(partners.begin(), partners.end());
  for (Index i = 0; i < std::ssize(a.entries); ++i) {
    if (!paired.contains(i)) comparison.only_in_a.push_back(a.entries[i].name);
  }
  return comparison;
}

}  // namespace fovea
