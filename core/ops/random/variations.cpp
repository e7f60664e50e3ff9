#include "core/ops/random/variations.h"

#include "core/ops/random/generator_params.h"

namespace fovea {
namespace {

Arguments with_generator(const Signature& signature, const std::string& generator) {
  Arguments arguments = signature.arguments();
  arguments["generator"] = generator;
  follow_generator(signature, "generator", arguments);
  return arguments;
}

std::vector<Variation> in_every_framework(const Signature& signature) {
  std::vector<Variation> variations;
  for (const std::string& generator : generator_names())
    variations.push_back({generator, with_generator(signature, generator)});
  return variations;
}

std::vector<Variation> likely_changes(const Signature& signature) {
  const auto& options = signature.options<RandomOptions>();
  std::vector<Variation> variations;
  const auto add = [&](const std::string& label, const std::string& name, const std::string& text) {
    variations.emplace_back(Variation{label, signature.arguments()}).arguments[name] = text;
  };
  const Dims shape = options.shape.empty() ? Dims{1} : options.shape;
  Dims doubled = shape;
  doubled.front() *= 2;
  Dims wider = shape;
  ++wider.back();
  for (const Dims& grown : {doubled, wider})
    add("shape " + Shape(grown).text(), "shape", Param{}.integers_text(grown));
  for (const DType dtype : {DType::float16, DType::float32, DType::float64}) {
    const bool is_taken =
        options.generator == Generator::tf || (dtype != DType::float16 && !options.card_threads);
    if (is_taken && dtype != options.dtype) add(name_of(dtype), "dtype", name_of(dtype));
  }
  if (options.generator == Generator::torch)
    variations.push_back({"on a GPU", with_generator(signature, "torch_cuda")});
  if (!options.card_threads) return variations;
  variations.push_back({"on a CPU", with_generator(signature, "torch")});
  for (const std::string card : {"T4", "A100", "H200"}) {
    if (cards_with(*options.card_threads).find(card) == std::string::npos)
      add("card " + card, "card_threads", card);
  }
  return variations;
}

}  // namespace

GeneratorsOffer generators_offer() { return {in_every_framework, likely_changes}; }

}  // namespace fovea
