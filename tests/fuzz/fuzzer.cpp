#include <cerrno>

#include "core/base/memory.h"
#include "tests/fuzz/window_parsers.h"
#include "ui/imaging/qt_images.h"

namespace {

fovea::test::Parser own_parser() {
  fovea::ui::add_qt_image_formats();
  fovea::set_memory_limit(fovea::Index{16} << 20);
  auto parsers = fovea::test::core_parsers();
  parsers.merge(fovea::test::window_parsers());
  return parsers.at(std::string(program_invocation_short_name).substr(std::string_view("fuzz_").size()));
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const auto kParse = own_parser();
  try {
    kParse({reinterpret_cast<const char*>(data), size});
  } catch (const fovea::Error&) {
    // A refusal is a right answer.
  }
  return 0;
}
