#include "core/ops/random/generator_params.h"

#include "core/base/error.h"
#include "core/ops/random/draw_plan.h"

namespace fovea {
namespace {

// Multiprocessors, times the threads that each holds.
std::vector<NamedValue> known_cards() {
  return {{"T4", Index{40} * 1024},        {"RTX 3060", Index{28} * 1536},  {"L4", Index{58} * 1536},
          {"RTX 3080", Index{68} * 1536},  {"A10G", Index{80} * 1536},      {"RTX 3090", Index{82} * 1536},
          {"V100", Index{80} * 2048},      {"RTX 4090", Index{128} * 1536}, {"L40", Index{142} * 1536},
          {"L40S", Index{142} * 1536},     {"A100", Index{108} * 2048},     {"H100 PCIe", Index{114} * 2048},
          {"H100 SXM", Index{132} * 2048}, {"H200", Index{132} * 2048}};
}

void check_seed(const RandomOptions& options) {
  const std::string text = seed_text(options);
  const std::string& generator = name_of(options.generator);
  if (text.find(',') == std::string::npos && options.generator == Generator::tf)
    refuse("seed", "got {}; the tf generator takes two signed 64-bit integers, and the others take one",
           text);
  if (text.find(',') != std::string::npos && options.generator != Generator::tf)
    refuse("seed", "got {}; the {} generator takes one integer", text, generator);
  if (options.generator == Generator::numpy && text.starts_with('-'))
    refuse("seed", "got {}; the numpy generator takes an integer from 0 to 2^64 - 1", text);
  if (options.generator == Generator::numpy_legacy && options.seed[0] >> 32 != 0)
    refuse("seed", "got {}; the numpy_legacy generator takes an integer from 0 to 2^32 - 1", text);
}

void check_card(const RandomOptions& options, Index threads) {
  // PyTorch splits a tensor whose bytes pass 32-bit offsets over several launches.
  constexpr double kMostInOneLaunch = 0x1p29;
  if (threads % kThreadsABlock != 0)
    refuse("card_threads", "got {}; a card's threads are a multiple of {}", threads, kThreadsABlock);
  double count = 1;
  for (const Index extent : options.shape) count *= static_cast<double>(std::max<Index>(0, extent));
  if (count > kMostInOneLaunch)
    refuse("shape",
           "has {:.0f} elements; torch_cuda follows PyTorch up to 2^29, which it draws in one launch", count);
}

}  // namespace

const Lines& generator_names() {
  static const Lines kNames = {"tf", "torch", "torch_cuda", "numpy", "numpy_legacy", "jax"};
  return kNames;
}

std::string framework_of(Generator generator) {
  constexpr std::array kNames = {"TensorFlow",          "PyTorch on a CPU",         "PyTorch on a GPU",
                                 "NumPy's default_rng", "NumPy's legacy generator", "JAX"};
  return kNames[static_cast<std::size_t>(generator)];
}

std::string cards_with(Index threads) {
  Lines names;
  for (const NamedValue& card : known_cards()) {
    if (card.value == threads) names.push_back(card.name);
  }
  return join(names, ", ");
}

std::string seed_text(const RandomOptions& options) {
  if (!options.written_seed.empty()) return options.written_seed;
  if (options.generator == Generator::tf || options.seed[1] != 0)
    return fmt::format("{},{}", options.seed[0], options.seed[1]);
  return options.generator == Generator::numpy ? std::to_string(static_cast<std::uint64_t>(options.seed[0]))
                                               : std::to_string(options.seed[0]);
}

Param fill_seed_param(bool has_generators) {
  Param param{.name = "seed",
              .kind = ParamKind::seed,
              .help = "The same seed always gives the same numbers.",
              .may_be_single = has_generators};
  if (has_generators) param.help += " It is two integers for tf, and one for the other generators.";
  param.read = [param](std::string_view text, Unknowns unknowns, std::any& any) {
    auto& options = std::any_cast<RandomOptions&>(any);
    const Dims numbers = param.parse_integers(text, unknowns);
    options.seed = {numbers[0], numbers.size() > 1 ? numbers[1] : 0};
    const bool is_unsigned = numbers.size() == 1 && text.find('-') == std::string_view::npos;
    options.written_seed =
        is_unsigned ? std::to_string(static_cast<std::uint64_t>(numbers[0])) : param.integers_text(numbers);
  };
  param.write = [](const std::any& options) {
    return seed_text(std::any_cast<const RandomOptions&>(options));
  };
  return param;
}

std::vector<Param> generator_params() {
  return {bind_param(&RandomOptions::generator,
                     {.name = "generator",
                      .kind = ParamKind::choice,
                      .help = "Whose numbers: the first tensor that this framework draws after seeding.",
                      .choices = generator_names(),
                      .enum_name = "Generator"}),
          bind_param(&RandomOptions::card_threads,
                     {.name = "card_threads",
                      .help = "For torch_cuda: the card's multiprocessors times the threads of each, or its "
                              "name, such as T4. Elements from this position on differ between cards.",
                      .default_note = std::to_string(kUsualCardThreads),
                      .min = kThreadsABlock,
                      .max = Index{1} << 30,
                      .named_values = known_cards(),
                      .applies = [](const std::any& options) {
                        return std::any_cast<const RandomOptions&>(options).generator ==
                               Generator::torch_cuda;
                      }})};
}

void settle_generator(RandomOptions& options) {
  check_seed(options);
  const bool is_card = options.generator == Generator::torch_cuda;
  if (options.generator != Generator::tf &&
      (options.dtype == DType::float16 || (is_card && options.dtype != DType::float32)))
    refuse("dtype", "got {}; the {} generator takes {}, which a cast can then round", name_of(options.dtype),
           name_of(options.generator), is_card ? "float32" : "float32 or float64");
  if (!is_card && options.card_threads) refuse("card_threads", "applies only to the torch_cuda generator");
  if (is_card)
    check_card(options, options.card_threads.emplace(options.card_threads.value_or(kUsualCardThreads)));
}

void follow_generator(const Signature& before, const std::string& changed, Arguments& arguments) {
  const auto named = changed == "generator"
                         ? std::ranges::find(generator_names(), lower_case(arguments[changed]))
                         : generator_names().end();
  if (named == generator_names().end()) return;
  const auto& old = before.options<RandomOptions>();
  RandomOptions options{.seed = {old.seed[0], 0},
                        .generator = static_cast<Generator>(named - generator_names().begin())};
  if (options.generator == old.generator) return;
  if (options.generator == Generator::numpy_legacy) options.seed[0] &= 0xffffffff;
  if (arguments.contains("seed")) arguments["seed"] = seed_text(options);
  arguments.erase("card_threads");
  if (options.generator == Generator::torch_cuda || old.dtype == DType::float16) arguments.erase("dtype");
}

}  // namespace fovea
