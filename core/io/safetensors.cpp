#include <nlohmann/json.hpp>

#include <map>
#include <utility>
#include "core/base/error.h"
#include "core/io/format.h"
#include "core/io/stored_array.h"

namespace fovea {
namespace {

constexpr std::uint64_t kMostSafetensorsHeaderBytes = std::uint64_t{16} << 20;

Dims whole_numbers(const nlohmann::json& record, const char* key) {
  const auto list = record.find(key);
  const auto is_whole = [](const nlohmann::json& value) {
    return value.is_number_unsigned() && value.get<std::uint64_t>() <= kMaxIndex;
  };
  if (list == record.end() || !list->is_array() || !std::all_of(list->begin(), list->end(), is_whole))
    fail("its header is damaged at '{}'", key);
  return list->get<Dims>();
}

DType safetensors_dtype(const std::string& code) {
  // In the order of DType.
  constexpr std::array<std::string_view, kAllDTypes.size()> kCodes = {
      "BOOL", "I8", "U8", "I16", "U16", "I32", "U32", "I64", "U64", "F16", "BF16", "F32", "F64"};
  const auto* found = std::ranges::find(kCodes, code);
  if (found == kCodes.end())
    fail("it has type {}; only bools, integers and floats of 16 to 64 bits can be read", excerpt(code));
  return kAllDTypes[found - kCodes.begin()];
}

Entry safetensors_entry(const std::filesystem::path& path, const std::string& name,
                        const nlohmann::json& record, Range data) {
  const Dims span = whole_numbers(record, "data_offsets");
  if (span.size() != 2 || span[0] > span[1]) fail("its header is damaged at 'data_offsets'");
  if (span[1] > data.size())
    fail("the file is cut short: {} needs {} bytes of data, and there are {}", excerpt(name), span[1],
         data.size());
  if (!record.contains("dtype") || !record["dtype"].is_string()) fail("its header is damaged at 'dtype'");
  const auto array = [code = record["dtype"].get<std::string>(), dims = whole_numbers(record, "shape")] {
    return StoredArray{safetensors_dtype(code), dims};
  };
  return {name,
          [=](const Context& context) {
            if (array().bytes() != static_cast<double>(span[1] - span[0]))
              fail("its header gives {} bytes for {}", span[1] - span[0], spec_text(array().spec()));
            FileSource source(path);
            source.skip(data.start + span[0]);
            return read_stored_array(source, array(), context);
          },
          [array] { return array().spec(); }};
}

// The format's library stores each type's tensors by name. Any other order is the writer's own, as in a dump
// of layers, and is kept.
Lines safetensors_names(const nlohmann::json& header) {
  Lines by_name;
  std::vector<std::pair<std::uint64_t, std::string>> by_offset;
  std::map<std::string, std::uint64_t> last_of_type;
  bool is_own_order = false;
  const nlohmann::json::json_pointer end("/data_offsets/1");
  for (const auto& item : header.items()) {
    if (item.key() == "__metadata__") continue;
    by_name.push_back(item.key());
    const nlohmann::json& entry = item.value();
    const bool is_sound = entry.contains(end) && entry[end].is_number_unsigned() && entry.contains("dtype") &&
                          entry["dtype"].is_string();
    by_offset.emplace_back(is_sound ? entry[end].get<std::uint64_t>() : 0, item.key());
    if (is_sound)
      is_own_order |=
          by_offset.back().first < std::exchange(last_of_type[entry["dtype"]], by_offset.back().first);
  }
  if (!is_own_order) return by_name;
  std::sort(by_offset.begin(), by_offset.end());
  for (std::size_t i = 0; i < by_name.size(); ++i) by_name[i] = by_offset[i].second;
  return by_name;
}

std::vector<Entry> safetensors_entries(const std::filesystem::path& path) {
  FileSource source(path);
  const Index file_bytes = source.remaining();
  const auto header_bytes = source.read_value<std::uint64_t>();
  if (header_bytes > kMostSafetensorsHeaderBytes)
    fail("its header claims {} bytes; the most is {}", header_bytes, kMostSafetensorsHeaderBytes);
  const auto header =
      nlohmann::json::parse(source.read_text(static_cast<Index>(header_bytes)), nullptr, false);
  if (!header.is_object()) fail("its header is damaged: it is not a JSON object");
  std::vector<Entry> entries;
  entries.reserve(header.size());
  for (const std::string& name : safetensors_names(header))
    entries.push_back(
        safetensors_entry(path, name, header[name], {file_bytes - source.remaining(), file_bytes}));
  return entries;
}

}  // namespace

Format safetensors_format() {
  return {.name = "safetensors",
          .recognises =
              [](std::string_view head) {
                return head.size() > 8 && head[8] == '{' && head[7] == 0 && head[6] == 0;
              },
          .open = safetensors_entries,
          .is_easily_mistaken = true};
}

}  // namespace fovea
