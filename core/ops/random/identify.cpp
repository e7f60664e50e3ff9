#include <atomic>
#include <mutex>
#include <set>

#include <cmath>
#include "core/ops/random/descriptors.h"
#include "core/ops/random/draws.h"
#include "core/ops/random/generator_params.h"
#include "core/ops/random/generators_simd.h"
#include "core/tensor/precision.h"
#include "core/tensor/values.h"

namespace fovea {
namespace {

constexpr Index kSeedsEachWay = 1024;
constexpr Index kSeedsAChunk = 4096;
constexpr Index kValuesCompared = 48;

// Replays one seed's column of `leading_twister_words`. Past its end come words that every generator accepts.
struct ReplayedTwister {
  const std::uint32_t* words;
  Index position = 0;

  std::uint32_t operator()() {
    return position < simd::kLeadingWords ? words[position++ * simd::kSeedsAtOnce] : 0x70000000;
  }
  void discard(Index count) { position += count; }
};

template <class Real>
struct TensorFlowDraws {
  Distribution distribution;
  Stream stream;
  bool is_half = false;
  Index held = -1;
  std::array<Real, kPerBlock<Real>> group{};

  double at(Index element, Lines* /*notes*/) {
    if (std::exchange(held, element / kPerBlock<Real>) != element / kPerBlock<Real>)
      draw_group(distribution, stream, held, is_half, group.data());
    return group[element % kPerBlock<Real>];
  }
};

struct Drawn {
  double value;  ///< Of a candidate.
  double seen;
};

// Whether a candidate's values are the observed ones, under any scale and shift if there are enough to tell.
class LeadingValues {
 public:
  LeadingValues(Distribution distribution, const Clues& clues)
      : seen_(read_operands(clues.observed, {0, std::min(clues.observed.size(), kValuesCompared)})),
        unit_(std::max(rounding_unit(clues.precision), 0x1p-24)),
        own_error_(distribution == Distribution::uniform ? 0x1p-23 : 1e-5) {
    for (const double value : seen_)
      largest_ = std::isfinite(value) ? std::max(largest_, std::abs(value)) : INFINITY;
  }

  // Among millions of candidates, fewer values would match one by chance.
  bool can_tell() const {
    return seen_.size() >= (unit_ > 1e-4 ? 6U : 3U) && std::isfinite(largest_) &&
           std::ranges::max(seen_) - std::ranges::min(seen_) > 40 * unit_ * largest_;
  }
  bool allows_scaling() const { return seen_.size() >= 12; }

  template <class Draws>
  bool start(Draws& draws) const {
    if (!allows_scaling()) return equals(draws.at(0, nullptr), 0) && equals(draws.at(1, nullptr), 1);
    const Drawn a{draws.at(0, nullptr), seen_[0]};
    const Drawn b{draws.at(1, nullptr), seen_[1]};
    return in_line(a, b, {draws.at(2, nullptr), seen_[2]}) && in_line(a, b, {draws.at(3, nullptr), seen_[3]});
  }

  /// The two values that lie farthest apart, if all agree.
  template <class Draws>
  std::optional<std::array<Drawn, 2>> anchors(Draws draws) const {
    std::vector<Drawn> all;
    for (Index i = 0; i < std::ssize(seen_); ++i) {
      all.push_back({draws.at(i, nullptr), seen_[i]});
      if (!allows_scaling() && !equals(all.back().value, i)) return std::nullopt;
    }
    const auto ends = std::ranges::minmax(all, {}, &Drawn::value);
    const bool agree =
        std::ranges::all_of(all, [&](Drawn each) { return in_line(ends.min, ends.max, each); });
    return agree ? std::optional(std::array{ends.min, ends.max}) : std::nullopt;
  }

  bool in_line(Drawn a, Drawn b, Drawn c) const {
    const auto spread = [](double x, double y, double z) {
      return std::max({x, y, z}) - std::min({x, y, z});
    };
    const double error = 4 * unit_ * std::max(largest_, std::abs(c.seen));
    return std::abs((c.value - a.value) * (b.seen - a.seen) - (b.value - a.value) * (c.seen - a.seen)) <=
           2 * (error * spread(a.value, b.value, c.value) + own_error_ * spread(a.seen, b.seen, c.seen));
  }

 private:
  bool equals(double value, Index i) const {
    return std::abs(value - seen_[i]) <= own_error_ + 2 * unit_ * std::abs(value);
  }

  std::vector<double> seen_;
  double unit_;
  double own_error_;
  double largest_ = 0;
};

// The kurtosis tells the three apart under any scale, given enough values.
bool may_follow(Distribution distribution, const Tensor& observed) {
  const std::vector<double> values = read_operands(observed, {0, std::min<Index>(observed.size(), 1 << 16)});
  const auto count = static_cast<double>(values.size());
  const double mean = std::reduce(values.begin(), values.end()) / count;
  double second = 0;
  double fourth = 0;
  for (const double value : values) {
    second += std::pow(value - mean, 2) / count;
    fourth += std::pow(value - mean, 4) / count;
  }
  constexpr std::array kKurtoses = {1.8, 3.0, 2.3655};
  constexpr std::array kErrors = {1.2, 4.9, 1.9};
  const auto kind = static_cast<std::size_t>(distribution);
  return count < 200 || !(std::abs(fourth / (second * second) - kKurtoses[kind]) >
                          10 * kErrors[kind] / std::sqrt(count) + 0.05);
}

// One of the streams that a seed can stand for.
struct SeedUse {
  Generator generator;
  DType dtype;
  bool has_pairs = false;  ///< For tf: both numbers below 1024, and otherwise 0 as the second.
};

class SeedSearch {
 public:
  SeedSearch(Distribution distribution, const Clues& clues)
      : distribution_(distribution), clues_(clues), leading_(distribution, clues) {
    for (std::size_t i = 0;
         i < (distribution == Distribution::truncated_normal ? 1 : generator_names().size()); ++i) {
      for (const DType dtype : {DType::float32, DType::float64, DType::float16})
        add_variants(static_cast<Generator>(i), dtype);
    }
  }

  std::vector<Candidate> run() {
    if (clues_.fixed.contains("seed")) {
      for (const SeedUse& variant : variants_) propose(variant, arguments_of(variant));
    } else if (leading_.can_tell() && may_follow(distribution_, clues_.observed)) {
      clues_.context.for_chunks(clues_.seeds.size(), kSeedsAChunk, [this](Range chunk) {
        search({clues_.seeds.start + chunk.start, clues_.seeds.start + chunk.stop});
      });
    }
    std::ranges::sort(found_, {}, &Candidate::arguments);
    return found_;
  }

 private:
  void add_variants(Generator generator, DType dtype) {
    // The others are roundings of these, which `propose` adds.
    const bool is_own =
        dtype == DType::float16
            ? generator == Generator::tf && distribution_ == Distribution::uniform &&
                  size_of(clues_.precision) == 2
            : generator != (dtype == DType::float64 ? Generator::torch_cuda : Generator::numpy_legacy);
    if (!is_own || !clues_.allows("generator", name_of(generator))) return;
    variants_.push_back({generator, dtype});
    if (generator == Generator::tf && clues_.seeds.start == 0 && !clues_.fixed.contains("seed"))
      variants_.push_back({generator, dtype, true});
  }

  Arguments arguments_of(const SeedUse& variant) const {
    Arguments arguments = {{"shape", Param{}.integers_text(clues_.observed.dims())},
                           {"dtype", name_of(variant.dtype)}};
    if (variant.generator != Generator::tf) arguments["generator"] = name_of(variant.generator);
    return arguments;
  }

  void propose(const SeedUse& variant, Arguments arguments, const std::string& remark = {}) {
    const std::scoped_lock lock(mutex_);
    found_.push_back({.arguments = arguments, .remark = remark});
    const bool rounds_itself = variant.generator == Generator::numpy_legacy ||
                               (variant.generator == Generator::tf && variant.dtype == DType::float32 &&
                                distribution_ != Distribution::uniform);
    arguments["dtype"] = variant.generator == Generator::tf ? "float16" : "float32";
    if (rounds_itself) found_.push_back({arguments});
  }

  DrawPlan plan_of(const SeedUse& variant, Index seed) const {
    return {variant.generator,
            distribution_ == Distribution::normal,
            variant.dtype == DType::float64,
            static_cast<std::uint64_t>(seed),
            clues_.observed.size(),
            Index{1} << 30};
  }

  template <class Real>
  void try_tensorflow(const SeedUse& variant, Index number) {
    const Seed seed =
        variant.has_pairs ? Seed{number / kSeedsEachWay, number % kSeedsEachWay} : Seed{number, 0};
    if (variant.has_pairs && (seed[0] >= kSeedsEachWay || seed[1] == 0)) return;
    TensorFlowDraws<Real> draws{distribution_, make_stream(seed[0], seed[1]),
                                variant.dtype == DType::float16};
    if (!leading_.start(draws) || !leading_.anchors(draws)) return;
    Arguments arguments = arguments_of(variant);
    arguments["seed"] = fmt::format("{},{}", seed[0], seed[1]);
    propose(variant, arguments);
    note_hit(number);
  }

  void try_seed(const SeedUse& variant, Index seed, const std::uint32_t* words) {
    if (variant.generator == Generator::tf)
      return variant.dtype == DType::float64 ? try_tensorflow<double>(variant, seed)
                                             : try_tensorflow<float>(variant, seed);
    const DrawPlan plan = plan_of(variant, seed);
    if (!visit_draws(
            plan, [&] { return ReplayedTwister{words}; }, [&](auto draws) { return leading_.start(draws); }))
      return;
    const auto anchors = visit_draws(plan, [&](const auto& draws) { return leading_.anchors(draws); });
    if (!anchors) return;
    Arguments arguments = arguments_of(variant);
    arguments["seed"] = std::to_string(seed);
    const std::string remark =
        variant.generator == Generator::torch_cuda ? find_card(plan, *anchors, arguments) : "";
    propose(variant, arguments, remark);
    note_hit(seed);
  }

  // The values part from those of an endless card at the first element that has no thread of its own.
  std::string find_card(const DrawPlan& endless, const std::array<Drawn, 2>& anchors,
                        Arguments& arguments) const {
    const CardDraws draws{endless};
    for (Index threads = kThreadsABlock; threads < endless.count; threads += kThreadsABlock) {
      for (Index i = threads; i < std::min(threads + 4, endless.count); ++i) {
        if (leading_.in_line(anchors[0], anchors[1], {draws.at(i, nullptr), operand(clues_.observed, i)}))
          continue;
        arguments["card_threads"] = std::to_string(threads);
        return fmt::format("on a card with {} threads{}", threads,
                           cards_with(threads).empty() ? "" : " (" + cards_with(threads) + ")");
      }
    }
    arguments["card_threads"] = std::to_string(std::max(kUsualCardThreads, endless.threads()));
    return fmt::format("on any card with {} threads or more", endless.threads());
  }

  void note_hit(Index seed) {
    const std::scoped_lock lock(mutex_);
    first_hit_ = std::min(first_hit_.load(), seed);
  }

  void search(Range seeds) {
    if (seeds.start > first_hit_) return;
    std::array<std::uint32_t, simd::kLeadingWords * simd::kSeedsAtOnce> words;
    for (Index first = seeds.start; first < seeds.stop; first += simd::kSeedsAtOnce) {
      simd::leading_twister_words(low_word(first), words.data());
      for (const SeedUse& variant : variants_) {
        for (Index seed = first; seed < std::min(seeds.stop, first + simd::kSeedsAtOnce); ++seed)
          try_seed(variant, seed, &words[seed - first]);
      }
    }
  }

  Distribution distribution_;
  const Clues& clues_;
  LeadingValues leading_;
  std::vector<SeedUse> variants_;
  std::mutex mutex_;
  std::atomic<Index> first_hit_ = kMaxIndex;
  std::vector<Candidate> found_;
};

Lines note_what_was_searched(const Clues& clues) {
  if (clues.fixed.contains("seed")) return {};
  const LeadingValues leading(Distribution::normal, clues);
  if (!leading.can_tell())
    return {"Its first values are too few, too alike or not finite, so no seed was searched."};
  const Lines generators =
      clues.fixed.contains("generator") ? Lines{clues.fixed.at("generator")} : generator_names();
  const bool has_pairs = clues.allows("generator", "tf") && clues.seeds.start == 0;
  return {
      fmt::format("Searched: the first uniform or normal draw{} after the seeds from {} to {}, in {}{}. "
                  "Later draws from a seed are not searched; --seeds=LO,HI takes other seeds.",
                  leading.allows_scaling() ? ", under any scale and shift," : "", clues.seeds.start,
                  clues.seeds.stop - 1, join(generators, ", "),
                  has_pairs ? "; for tf also truncated normals, and pairs of seeds below 1024" : "")};
}

std::string fill_summary(const Call& call) {
  const auto& options = call.options<RandomOptions>();
  const std::string start = call.op->name + " in " + name_of(options.dtype);
  if (options.generator == Generator::tf)
    return fmt::format("{} with seed ({}, {})", start, options.seed[0], options.seed[1]);
  return fmt::format("{} with seed {}, as {} draws it (generator {})", start, seed_text(options),
                     framework_of(options.generator), name_of(options.generator));
}

}  // namespace

Identification identify_fill(Distribution distribution) {
  return {.candidates = [distribution](const Clues& clues) { return SeedSearch(distribution, clues).run(); },
          .summary = fill_summary,
          .telling_input =
              "a longer draw, since the normal and the truncated normal agree until a value passes ±2",
          .notes = note_what_was_searched};
}

}  // namespace fovea
