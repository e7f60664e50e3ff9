#include <sys/eventfd.h>

#include <QApplication>
#include <QSocketNotifier>
#include <cstdlib>

#include "app/cli/command.h"
#include "app/cli/qt_application.h"
#include "app/cli/stop_signals.h"
#include "app/common/backend_list.h"
#include "core/io/literal.h"
#include "core/io/resources.h"
#include "core/io/tensor_file.h"
#include "ui/imaging/qt_images.h"
#include "ui/shell/main_window.h"
#include "ui/shell/menus.h"

namespace fovea::cli {
namespace {

// An export or a save that is cancelled takes its unfinished file away. The copy for recovery stays.
void stop_all_work() {
  for (ui::Job* job : std::vector(ui::Job::all())) job->abandon();
}

void stop_work_before_exiting(QObject* owner) {
  static const int kWakeUp = eventfd(0, EFD_CLOEXEC);
  static volatile std::sig_atomic_t received = 0;
  handle_stop_signals([](int signal) {
    received = signal;
    eventfd_write(kWakeUp, 1);
    if (signal == SIGINT) std::signal(signal, SIG_DFL);
  });
  QObject::connect(new QSocketNotifier(kWakeUp, QSocketNotifier::Read, owner), &QSocketNotifier::activated,
                   [] {
                     stop_all_work();
                     exit_by_signal(received);
                   });
  // Qt calls exit when the display goes away.
  std::atexit(stop_all_work);
}

int open_window(const Invocation& invocation) {
  const Lines& references = invocation.words;
  for (const std::string& word : references) {
    if (!names_file(word) && !looks_like_literal(word) && !parse_pattern(word))
      fail("{}: no such file or command (see fovea --help)", word);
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
  if (!references.empty()) window.importer().open(references, reading_of(invocation.context));
  if (references.empty() && !invocation.has("empty")) {
    window.importer().open_samples();
    window.welcome();
  }
  window.recovery().offer();
  window.listen();
  stop_work_before_exiting(&window);
  window.show();
  return QApplication::exec();
}

// A wheel brings its own Qt, which the plugins of another, such as OpenCV's or conda's, would crash.
void use_bundled_plugins_and_fonts() {
  if (!std::filesystem::exists(shipped_path("plugins"))) return;
  for (const char* name :
       {"QT_PLUGIN_PATH", "QT_QPA_PLATFORM_PLUGIN_PATH", "QT_QPA_PLATFORMTHEME", "QT_STYLE_OVERRIDE"})
    qunsetenv(name);
  QCoreApplication::setLibraryPaths({QFile::decodeName(shipped_path("plugins").c_str())});
  qputenv("FONTCONFIG_FILE", shipped_path("fonts/fonts.conf").c_str());
}

}  // namespace

void add_program_formats() {
  use_bundled_plugins_and_fonts();
  ui::add_qt_image_formats();
}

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
