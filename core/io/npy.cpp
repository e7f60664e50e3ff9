#include "core/io/npy.h"

#include <fmt/format.h>

#include <map>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/io/format.h"
#include "core/io/reading.h"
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
  array.dtype = numpy_dtype(descr.substr(descr.find_first_of("<>|=") == 0 ? 1 : 0));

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

// One array of a stream, or what keeps the rest of the stream from being read.
struct NpyPlace {
  Index start = 0;
  std::optional<StoredArray> array;
  std::string fault;
};

std::vector<NpyPlace> npy_places(ByteSource& source) {
  constexpr std::size_t kMostArrays = 200000;
  const Index length = source.remaining();
  std::vector<NpyPlace> places;
  do {
    if (places.size() == kMostArrays) fail("it holds more than {} arrays, which is the most", kMostArrays);
    NpyPlace& place = places.emplace_back(NpyPlace{length - source.remaining()});
    try {
      place.array = read_npy_header(source);
      // Skipping the last array of a compressed stream would unpack it for nothing.
      if (place.array->bytes() >= static_cast<double>(source.remaining())) break;
      source.skip(static_cast<Index>(place.array->bytes()));
    } catch (const Error& error) {
      place = {place.start, std::nullopt, error.what()};
      if (place.start > 0)
        place.fault = fmt::format("the last {} bytes cannot be read: {}", length - place.start, error.what());
      break;
    }
  } while (source.remaining() > 0);
  return places;
}

}  // namespace

DType numpy_dtype(std::string_view code) {
  // NumPy has no code for it, so JAX and ml_dtypes save it as two raw bytes.
  if (code == "V2") return DType::bfloat16;
  for (const DType dtype : kAllDTypes) {
    if (dtype != DType::bfloat16 && type_code(dtype) == code) return dtype;
  }
  if (code == "V1" || code == "f1")
    fail("it holds single raw bytes, as 8-bit floats are saved; save them as float16 or wider");
  const std::map<char, std::string_view> kinds = {{'O', "pickled Python values (type object)"},
                                                  {'c', "complex numbers"},
                                                  {'U', "text"},
                                                  {'S', "text"},
                                                  {'M', "dates"},
                                                  {'m', "durations"},
                                                  {'V', "raw bytes or records"},
                                                  {'f', "extended-precision floats"}};
  const auto kind = kinds.find(code.empty() ? ' ' : code[0]);
  if (kind == kinds.end()) fail("it has the unknown element type {}", excerpt(code));
  fail("it holds {}; only bools, integers and floats of up to 64 bits can be read", kind->second);
}

std::vector<Entry> npy_entries(const std::function<std::unique_ptr<ByteSource>()>& open,
                               const std::string& prefix) {
  const std::vector<NpyPlace> places = npy_places(*open());
  std::vector<Entry> entries;
  for (const NpyPlace& place : places) {
    const auto array = [place] {
      if (!place.array) fail("{}", place.fault);
      return *place.array;
    };
    const auto load = [=, is_alone = places.size() == 1](const Context& context) {
      const StoredArray stored = array();
      const bool is_plain = is_alone && !stored.big_endian && stored.dtype != DType::bfloat16;
      const std::unique_ptr<ByteSource> source = open();
      source->skip(place.start);
      return with_report(read_npy(*source, context),
                         {.python = is_plain ? PythonReader::numpy : PythonReader::none});
    };
    const std::string number =
        places.size() == 1 ? "" : (prefix.empty() ? "" : ".") + std::to_string(entries.size());
    entries.push_back({prefix + number, load, [array] { return array().spec(); }});
  }
  return entries;
}

StoredArray read_npy_header(ByteSource& source) {
  const std::string start = source.read_text(std::min(std::ssize(kNpyMagic) + 2, source.remaining()));
  if (!start.starts_with(kNpyMagic)) fail("it is not a NumPy array");
  if (start.size() < kNpyMagic.size() + 2) fail("the file is cut short");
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
          [](const std::filesystem::path& path) {
            return npy_entries([path] { return std::make_unique<FileSource>(path); }, "");
          }};
}

}  // namespace fovea
