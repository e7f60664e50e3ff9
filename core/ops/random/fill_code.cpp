#include "core/ops/random/fill_code.h"

#include "core/ops/random/generator_params.h"

namespace fovea {
namespace {

std::string shape_tuple(const Dims& shape) {
  return fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
}

PythonCode tensorflow_fill(Distribution distribution, const RandomOptions& options) {
  constexpr std::array kRawOps = {"StatelessRandomUniform", "StatelessRandomNormal",
                                  "StatelessTruncatedNormal"};
  return {
      .lines = {
          fmt::format("output = tf.raw_ops.{}(", kRawOps[static_cast<std::size_t>(distribution)]),
          fmt::format("    shape=tf.constant({}, tf.int64), seed=tf.constant([{}, {}], tf.int64), dtype={})",
                      index_text(options.shape), options.seed[0], options.seed[1],
                      python_dtype(Framework::tensorflow, options.dtype))}};
}

PythonCode torch_fill(bool is_normal, const RandomOptions& options) {
  PythonCode code{.lines = {fmt::format("torch.manual_seed({})", seed_text(options))}};
  if (const std::optional<Index> threads = options.card_threads;
      threads && element_count(options.shape) > 0) {
    const std::string cards = cards_with(*threads);
    code.lines.push_back(fmt::format("# From element {} on, this needs a card with just so many threads{}.",
                                     *threads, cards.empty() ? "" : ": " + cards));
  }
  code.lines.push_back(fmt::format("output = torch.{}({}, dtype={}{}", is_normal ? "randn" : "rand",
                                   shape_tuple(options.shape),
                                   python_dtype(Framework::pytorch, options.dtype),
                                   options.card_threads ? R"(, device="cuda").cpu())" : ")"));
  return code;
}

PythonCode array_fill(bool is_normal, const RandomOptions& options) {
  const std::string shape = shape_tuple(options.shape);
  const std::string dtype = "np." + name_of(options.dtype);
  switch (options.generator) {
    case Generator::numpy:
      return {.lines = {fmt::format("output = np.random.default_rng({}).{}({}, dtype={})", seed_text(options),
                                    is_normal ? "standard_normal" : "random", shape, dtype)}};
    case Generator::numpy_legacy:
      return {.lines = {fmt::format("np.random.seed({})", seed_text(options)),
                        fmt::format("output = np.random.{}({}).astype({})",
                                    is_normal ? "standard_normal" : "random_sample", shape, dtype)}};
    case Generator::jax: {
      // Without its 64-bit mode, JAX keeps only the low half of a seed.
      PythonCode code{.lines = {fmt::format("output = np.array(jax.random.{}(jax.random.key({}), {}, {}))",
                                            is_normal ? "normal" : "uniform", options.seed[0], shape, dtype)},
                      .setup = {"import jax"}};
      if (options.dtype == DType::float64 || options.seed[0] >> 31 != 0)
        code.setup.emplace_back(R"(jax.config.update("jax_enable_x64", True))");
      return code;
    }
    default: return {};
  }
}

}  // namespace

PythonOffer fill_code(Distribution distribution) {
  const bool is_normal = distribution == Distribution::normal;
  return {
      [=](const Signature& signature, Framework framework) {
        const auto& options = signature.options<RandomOptions>();
        const bool is_torch =
            options.generator == Generator::torch || options.generator == Generator::torch_cuda;
        if (framework == Framework::pytorch)
          return is_torch ? torch_fill(is_normal, options)
                          : PythonCode{.missing = "PyTorch's generators give other numbers for any seed."};
        return options.generator == Generator::tf
                   ? tensorflow_fill(distribution, options)
                   : PythonCode{.missing = "TensorFlow's generator gives other numbers for any seed."};
      },
      [=](const Signature& signature) { return array_fill(is_normal, signature.options<RandomOptions>()); }};
}

}  // namespace fovea
