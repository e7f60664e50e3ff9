#include "ui/live/message.h"

#include "core/io/stored_array.h"
#include "core/placement/box_rows.h"
#include "ui/storage/kept_values.h"
#include "ui/storage/saved_names.h"

namespace fovea::ui {

Message read_message(ByteSource& source, const Context& context) {
  constexpr std::uint32_t kMostHeaderBytes = 1 << 24;
  constexpr Index kProtocol = 1;
  const auto header_bytes = source.read_value<std::uint32_t>();
  if (header_bytes > kMostHeaderBytes)
    fail("its header claims {} bytes; the most is {}", header_bytes, kMostHeaderBytes);
  const auto json = nlohmann::json::parse(source.read_text(header_bytes), nullptr, false);
  const Field header(&json);
  if (header["fovea"].integer(1, kMaxIndex) != kProtocol)
    fail("the Python package is newer than the window's program");

  Message message{header["view"].word<Message::View>(
                      {"tensor", "glimpses", "comparison", "boxes", "theta", "attention", "overlay"}),
                  header["first"].flag()};
  for (const auto& [name, value] : header["parameters"].members()) {
    if (name == "axes") {
      message.reading.axes = value.word<PathAxes>(saved_names::kPathAxes);
    } else if (name == "pairs") {
      message.reading.x_first = value.word<int>(saved_names::kPairOrders) == 1;
    } else {
      message.parameters[name] = value.text();
    }
  }
  const std::vector<Field> tensors = header["tensors"].items();
  if (tensors.size() != (message.view == Message::View::tensor ? 1 : 2))
    header["tensors"].reject("as many as the view takes");
  for (const Field& tensor : tensors)
    message.tensors.emplace_back(
        tensor["name"].text(),
        read_stored_array(source, {read_dtype(tensor["dtype"]), tensor["shape"].dims()}, context));
  Tensor& last = message.tensors.back().second;
  if (const auto notes = read_box_notes(header["boxes"], last.dims())) last = with_notes(last, *notes);
  if (message.view == Message::View::boxes) last = with_scores_set_apart(last);
  message.reading.arguments = message.parameters;
  return message;
}

}  // namespace fovea::ui
