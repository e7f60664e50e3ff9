#include <QApplication>

#include "app/backends.h"
#include "app/cli/command.h"
#include "app/cli/qt_application.h"
#include "core/io/literal.h"
#include "core/io/tensor_file.h"
#include "ui/imaging/qt_images.h"
#include "ui/shell/main_window.h"
#include "ui/shell/menus.h"

namespace fovea::cli {
namespace {

int open_window(const Invocation& invocation) {
  QStringList references;
  for (const std::string& word : invocation.words) {
    if (!names_file(word) && !looks_like_literal(word) && !parse_pattern(word))
      fail("{}: no such file or command (see fovea --help)", word);
    references << QString::fromStdString(word);
  }
  // Qt would abort.
  if (std::ranges::all_of(std::array{"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"},
                          qEnvironmentVariableIsEmpty)) {
    fail("there is no display to open the window on; the commands in fovea --help need none");
  }
  const QtApplication application;
  ui::apply_saved_theme();
  ui::Job::set_thread_count(invocation.context.threads);
  ui::MainWindow window(all_backends(), backend_of(invocation.context));
  if (!references.isEmpty()) window.importer().open(references, invocation.context.raw);
  if (references.isEmpty() && !invocation.has("empty")) window.importer().open_samples();
  window.recovery().offer();
  window.listen();
  window.show();
  return QApplication::exec();
}

}  // namespace

void add_program_formats() { ui::add_qt_image_formats(); }

Command window_command() {
  return {.summary =
              "See and test what tensor ops really do. With no command, opens the files, or a sample, in the "
              "window.",
          .words = "[FILE...]",
          .most_words = std::numeric_limits<int>::max(),
          .flags = {backend_flag(), {"empty", "", "Start without the sample."}},
          .run = open_window};
}

}  // namespace fovea::cli
