#pragma once

#pragma once

#include "core/op/backend.h"
#include "tests/fuzz/parsers.h"
#include "ui/live/message.h"
#include "ui/storage/workspace_file.h"

namespace fovea::test {

/// As `core_parsers`, for those that need Qt. `add_qt_image_formats` must have been called.
inline std::map<std::string, Parser> window_parsers() {
  return {
      {"photo",
       [](std::string_view bytes) {
         const Format* format = format_of(MemoryFile(bytes).path());
         if (format && std::ranges::count(Lines{"JPEG", "BMP", "WebP", "GIF"}, format->name) > 0)
           read_every_entry(*format, bytes);
       }},
      {"message",
       [](std::string_view bytes) {
         const MemoryFile file(bytes);
         FileSource source(file.path());
         ui::read_message(source, {.threads = 1});
       }},
      {"workspace", [](std::string_view bytes) {
         const MemoryFile file(bytes);
         plan_workspace(ui::read_workspace(file.path(), {&cpu_backend()}, {.threads = 1}).snapshot.workspace);
       }}};
}

}  // namespace fovea::test
