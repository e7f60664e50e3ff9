#include "core/io/npy.h"

#include <fmt/format.h>

#include <map>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/io/format.h"
#include "core/io/stored_array.h"
#include "core/tensor/values.h"

namespace fovea {
namespace {

constexpr std::string_view kNpyMagic = "\x93NUMPY";
constexpr Index kMostNpyHeaderBytes = Index{1} << 20;

std::string type_code(DType dtype) {
  const char kind = dtype == DType::boolean ? 'b' : name_of(dtype)[0];
  return fmt::format("{}{}", kind, size_of(dtype));
}

DType dtype_of_code(std::string_view code) {
  for (const DType dtype : kAllDTypes) {
    if (dtype != DType::bfloat16 && type_code(dtype) == code) return dtype;
  }
  const std::map<char, std::string_view> kinds = {{'O', "pickled Python values (type object)"},
                                                  {'c', "complex numbers"},
                                                  {'U', "text"},
                                                  {'S', "text"},
                                                  {'M', "dates"},
                                                  {'m', "durations"},
                                                  {'V', "raw bytes"},
                                                  {'f', "extended-precision floats"}};
  const auto kind = kinds.find(code.empty() ? ' ' : code[0]);
  if (kind == kinds.end()) fail("its header names an unknown element type");
  fail("it holds {}; only bools, integers and floats of up to 64 bits can be read", kind->second);
}

// The text after `'key':` in the header, which is a Python dict that is never evaluated.
std::string_view header_value(std::string_view header, std::string_view key) {
  for (const char quote : {'\'', '"'}) {
    const auto at = header.find(fmt::format("{0}{1}{0}", quote, key));
    if (at == std::string_view::npos) continue;
    const std::string_view rest = trim(header.substr(at + key.size() + 2));
    if (rest.starts_with(':')) return trim(rest.substr(1));
  }
  fail("its header is damaged: it lacks '{}'", key);
}

StoredArray parse_npy_header(std::string_view header) {
  StoredArray array;
  std::string_view descr = header_value(header, "descr");
  if (descr.starts_with('['))
    fail("it holds records with named fields; save each field as an array of its own");
  if (!descr.starts_with('\'') && !descr.starts_with('"')) fail("its header is damaged at 'descr'");
  descr = descr.substr(1, descr.find(descr[0], 1) - 1);
  array.big_endian = descr.starts_with('>');
  array.dtype = dtype_of_code(descr.substr(descr.find_first_of("<>|=") == 0 ? 1 : 0));

  const std::string_view order = header_value(header, "fortran_order");
  array.column_major = order.starts_with("True");
  if (!array.column_major && !order.starts_with("False")) fail("its header is damaged at 'fortran_order'");

  const std::string_view shape = header_value(header, "shape");
  if (!shape.starts_with('(') || shape.find(')') == std::string_view::npos)
    fail("its header is damaged at 'shape'");
  for (std::string_view entry : list_entries(shape.substr(0, shape.find(')') + 1))) {
    if (entry.ends_with('L')) entry.remove_suffix(1);  // Python 2's long
    array.dims.push_back(parse_integer(entry).value_or(-1));
    if (array.dims.back() < 0) fail("its header is damaged at 'shape'");
  }

  return array;
}

}  // namespace

StoredArray read_npy_header(ByteSource& source) {
  const std::string start = source.read_text(kNpyMagic.size() + 2);
  if (!start.starts_with(kNpyMagic)) fail("it is not a NumPy array");
  const int version = static_cast<unsigned char>(start[kNpyMagic.size()]);
  if (version < 1 || version > 3) fail("it has .npy format version {}; versions 1 to 3 can be read", version);
  std::uint32_t header_bytes = 0;
  source.read(&header_bytes, version == 1 ? 2 : 4);
  if (header_bytes > kMostNpyHeaderBytes)
    fail("its header claims {} bytes; the most is {}", header_bytes, kMostNpyHeaderBytes);
  return parse_npy_header(source.read_text(header_bytes));
}

Tensor read_npy(ByteSource& source, const Context& context) {
  return read_stored_array(source, read_npy_header(source), context);
}

void write_npy(const Tensor& tensor, AtomicFile& file, const Context& context) {
  const DType dtype = tensor.dtype() == DType::bfloat16 ? DType::float32 : tensor.dtype();
  std::string header = fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
                                   size_of(dtype) == 1 ? '|' : '<', type_code(dtype),
                                   fmt::join(tensor.dims(), ", "), tensor.rank() == 1 ? "," : "");
  // Spaces and a newline bring the data to a multiple of 64 bytes.
  const std::size_t before = kNpyMagic.size() + 4;
  header.resize((before + header.size()) / 64 * 64 + 63 - before, ' ');
  header += '\n';
  const auto length = static_cast<std::uint16_t>(header.size());
  file.write(kNpyMagic);
  file.write("\1\0", 2);
  file.write(&length, sizeof length);
  file.write(header);

  Scratch<float> widened;
  context.in_order().for_chunks(tensor.size(), Index{1} << 20, [&](Range chunk) {
    const void* data = tensor.bytes(chunk.start);
    if (dtype != tensor.dtype()) data = floats_of(tensor, {chunk.start, chunk.size()}, widened);
    file.write(data, chunk.size() * size_of(dtype));
  });
}

Format npy_format() {
  return {".npy", [](std::string_view head) { return head.starts_with(kNpyMagic); },
          single_entry([](const std::filesystem::path& path, const Context& context) {
            FileSource source(path);
            return read_npy(source, context);
          })};
}

}  // namespace fovea
