#include <cstring>

#include "core/base/error.h"
#include "core/io/format.h"
#include "core/io/reading.h"
#include "core/io/stored_array.h"
#include "core/tensor/values.h"

// Not through Qt, whose reader rescales the samples and cuts 16 bits to 8.
namespace fovea {
namespace {

bool is_pnm_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

/// Netpbm's own library takes a comment for a line break. Its specification leaves nothing of one, so a
/// number or the header can go on after it.
enum class PnmComments { break_line, vanish };

class PnmText {
 public:
  PnmText(ByteSource& source, PnmComments comments) : source_(source), comments_(comments) {}

  /// Also takes the one character that ends the number.
  Index number(Index most) {
    Index value = 0;
    for (char c = first_of_word(); !is_pnm_space(c); c = next()) {
      value = value * 10 + (c - '0');
      if (c < '0' || c > '9' || value > most) fail("it is damaged: a number from 0 to {} is missing", most);
    }
    return value;
  }

  Index bit() {
    const char c = first_of_word();
    if (c != '0' && c != '1') fail("it is damaged: a 0 or 1 is missing");
    return c - '0';
  }

  /// The first character that is no space or comment; a space at the end of the file.
  char skip_spaces() {
    char c = next();
    while (is_pnm_space(c) && source_.remaining() > 0) c = next();
    return c;
  }

 private:
  char take() { return source_.remaining() > 0 ? source_.read_value<char>() : '\n'; }

  char next() {
    char c = take();
    while (c == '#') {
      while (c != '\n' && c != '\r') c = take();
      if (comments_ == PnmComments::vanish) c = take();
    }
    return c;
  }

  char first_of_word() {
    const char c = skip_spaces();
    if (is_pnm_space(c)) fail("the file is cut short");
    return c;
  }

  ByteSource& source_;
  PnmComments comments_;
};

struct PnmHeader {
  char kind = 0;
  Index width = 0;
  Index height = 0;
  Index white = 1;

  /// From after the P.
  static PnmHeader read(ByteSource& source, PnmComments comments) {
    constexpr Index kLongestSide = std::numeric_limits<std::int32_t>::max();
    PnmText text(source, comments);
    PnmHeader header{source.read_value<char>(), text.number(kLongestSide), text.number(kLongestSide)};
    if (header.kind < '1' || header.kind > '6') fail("it is damaged: an image does not start with P1 to P6");
    if (!header.is_bitmap()) header.white = text.number(65535);
    return header;
  }

  bool is_bitmap() const { return kind == '1' || kind == '4'; }
  bool is_binary() const { return kind >= '4'; }

  StoredArray array() const {
    const Index channels = kind == '3' || kind == '6' ? 3 : 1;
    return {white > 255 ? DType::uint16 : DType::uint8,
            {1, height, kind == '4' ? ceil_div(width, 8) : width, channels},
            true};
  }

  Spec spec(Index images) const {
    return {.dtype = array().dtype,
            .shape = Shape({images, height, width, array().dims[3]}),
            .axes = ImageAxes::image_file,
            .white = static_cast<int>(white)};
  }
};

// The rules part only where a comment touches a number. Then the one under which the samples fill the file
// is right.
PnmComments comment_rule_of(const std::filesystem::path& path) {
  for (const PnmComments comments : {PnmComments::break_line, PnmComments::vanish}) {
    try {
      FileSource source(path);
      source.skip(1);
      const PnmHeader header = PnmHeader::read(source, comments);
      if (!header.is_binary() || header.array().bytes() == static_cast<double>(source.remaining()))
        return comments;
    } catch (const Error&) {
      // If neither rule fits, the reading itself says why.
    }
  }
  return PnmComments::break_line;
}

Tensor read_pnm_samples(ByteSource& source, const PnmHeader& header, const Context& context) {
  const Tensor stored = header.is_binary() ? read_stored_array(source, header.array(), context) : Tensor();
  if (stored && !header.is_bitmap()) return stored.described_as(header.spec(1));
  if (!stored &&
      header.array().bytes() > static_cast<double>(size_of(header.array().dtype) * source.remaining()))
    fail("the file is cut short");
  TensorBuilder image(header.spec(1), "its size");
  PnmText text(source, PnmComments::break_line);
  const auto sample = [&](Index i) -> Index {
    if (!stored) return header.is_bitmap() ? text.bit() : text.number(header.white);
    const Index x = i % header.width;
    return stored.data<std::uint8_t>()[i / header.width * stored.dims()[2] + x / 8] >> (7 - x % 8) & 1;
  };
  context.in_order().for_chunks(image.size(), kChunkElements, [&](Range chunk) {
    for (Index i = chunk.start; i < chunk.stop; ++i) write_value(image, i, static_cast<double>(sample(i)));
  });
  return image.finish();
}

// One image may follow another.
Tensor read_pnm(const std::filesystem::path& path, const Context& context) {
  const PnmComments comments = comment_rule_of(path);
  ReadLog log(context);
  FileSource source(path);
  source.skip(1);
  const PnmHeader first = PnmHeader::read(source, comments);
  std::vector<Tensor> images = {read_pnm_samples(source, first, context)};
  while (const Index rest = source.remaining()) {
    const char next = PnmText(source, comments).skip_spaces();
    if (is_pnm_space(next)) break;
    if (next != 'P' || log.follows("animation", "first")) {
      log.set_aside(fmt::format("the last {} bytes ({})", rest,
                                next == 'P' ? "further images" : "not part of an image"));
      break;
    }
    const PnmHeader header = PnmHeader::read(source, comments);
    if (header.spec(1) != first.spec(1))
      throw Doubt(fmt::format("image {} differs from the first in size or depth", images.size()), "animation",
                  {"first"});
    require_allocatable(first.spec(std::ssize(images) + 1), "its size");
    images.push_back(read_pnm_samples(source, header, context));
  }
  if (images.size() == 1) return with_report(images[0], log.report);
  TensorBuilder all(first.spec(std::ssize(images)), "its size");
  for (Index i = 0; i < std::ssize(images); ++i)
    std::memcpy(all.bytes(i * images[i].size()), images[i].bytes(), images[i].byte_size());
  return with_report(all.finish(), log.report);
}

bool starts_like_pnm(std::string_view head) {
  if (head.size() < 3 || head[0] != 'P' || head[1] < '1' || head[1] > '6' ||
      (!is_pnm_space(head[2]) && head[2] != '#'))
    return false;
  // A table's header may start with a name such as P2 too, but no width and height follow that.
  const std::string_view rest = trim(head.substr(2));
  const bool has_number = !rest.empty() && rest[0] >= '0' && rest[0] <= '9';
  const bool has_two = rest.find_first_of(" \t#") < rest.find('\n');
  return rest.starts_with('#') || (has_number && (has_two || (head[1] != '1' && head[1] != '4')));
}

}  // namespace

Format pnm_format() {
  return {.name = "PPM",
          .recognises = starts_like_pnm,
          .open = single_entry(read_pnm),
          .is_image = true,
          .is_easily_mistaken = true};
}

}  // namespace fovea
