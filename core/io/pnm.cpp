#include "core/base/error.h"
#include "core/io/format.h"
#include "core/io/stored_array.h"
#include "core/tensor/values.h"

// Not through Qt, whose reader rescales the samples and cuts 16 bits to 8.
namespace fovea {
namespace {

bool is_pnm_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

// Also takes the one character that ends the number.
Index next_pnm_number(ByteSource& source, Index most) {
  auto c = source.read_value<char>();
  for (bool in_comment = false; in_comment || c == '#' || is_pnm_space(c); c = source.read_value<char>())
    in_comment = (in_comment || c == '#') && c != '\n' && c != '\r';
  Index value = 0;
  for (; !is_pnm_space(c); c = source.remaining() > 0 ? source.read_value<char>() : ' ') {
    value = value * 10 + (c - '0');
    if (c < '0' || c > '9' || value > most) fail("it is damaged: a number from 0 to {} is missing", most);
  }
  return value;
}

Tensor read_pnm(const std::filesystem::path& path, const Context& context) {
  constexpr Index kLongestSide = std::numeric_limits<std::int32_t>::max();
  FileSource source(path);
  const char kind = source.read_text(2)[1];
  const Index width = next_pnm_number(source, kLongestSide);
  const Index height = next_pnm_number(source, kLongestSide);
  const Index white = next_pnm_number(source, 65535);
  const StoredArray array{.dtype = white > 255 ? DType::uint16 : DType::uint8,
                          .dims = {1, height, width, kind == '3' || kind == '6' ? 3 : 1},
                          .big_endian = true,
                          .axes = ImageAxes::image_file};
  if (kind >= '5') return read_stored_array(source, array, context);
  if (array.bytes() > static_cast<double>(size_of(array.dtype) * source.remaining()))
    fail("the file is cut short");
  TensorBuilder image(array.spec(), "its size");
  context.in_order().for_chunks(image.size(), kChunkElements, [&](Range chunk) {
    for (Index i = chunk.start; i < chunk.stop; ++i)
      write_value(image, i, static_cast<double>(next_pnm_number(source, white)));
  });
  return image.finish();
}

}  // namespace

Format pnm_format() {
  const auto recognises = [](std::string_view head) {
    // A table's header may start with a name such as P2 too, but no number follows that.
    const std::size_t next = head.find_first_not_of(" \t\r\n", 2);
    return head.size() > 2 && head[0] == 'P' &&
           std::string_view("2356").find(head[1]) != std::string_view::npos && is_pnm_space(head[2]) &&
           next < head.size() && (head[next] == '#' || (head[next] >= '0' && head[next] <= '9'));
  };
  return {.name = "PPM",
          .recognises = recognises,
          .open = single_entry(read_pnm),
          .is_image = true,
          .is_easily_mistaken = true};
}

}  // namespace fovea
