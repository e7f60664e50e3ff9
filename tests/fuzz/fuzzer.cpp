#include "core/base/memory.h"
#include "tests/fuzz/parsers.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const auto kParse = fovea::test::all_parsers().at(FOVEA_PARSER);
  fovea::set_memory_limit(fovea::Index{16} << 20);
  try {
    kParse({reinterpret_cast<const char*>(data), size});
  } catch (const fovea::Error&) {
    // A refusal is a right answer.
  }
  return 0;
}
