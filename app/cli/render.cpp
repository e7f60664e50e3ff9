#include <QEventLoop>
#include <future>

#include "app/cli/qt_application.h"
#include "app/cli/shared.h"
#include "app/common/backend_list.h"
#include "core/base/update.h"
#include "core/io/label_list.h"
#include "core/io/streams.h"
#include "core/io/tensor_file.h"
#include "ui/figure/figure_file.h"
#include "ui/figure/page_settings.h"
#include "ui/live/showing.h"
#include "ui/storage/saved_names.h"
#include "ui/storage/workspace_file.h"
#include "ui/widgets/controls.h"

namespace fovea::cli {
namespace {

Index flag_value(const Invocation& invocation, const Param& param, Index fallback) {
  return invocation.has(param.name)
             ? param.parse_integers(invocation.flags.at(param.name), Unknowns::refused)[0]
             : fallback;
}

ui::FigureOptions figure_options(const Invocation& invocation, ui::FigureOptions options) {
  const auto text = [&](const char* flag, const std::string& saved) {
    return invocation.has(flag) ? invocation.flags.at(flag) : saved;
  };
  for (const auto& [name, value] :
       {std::pair("every_step", &options.every_step), std::pair("labels", &options.labels),
        std::pair("colour_bar", &options.colour_bar), std::pair("caption", &options.caption)})
    *value = flag_value(invocation, {.name = name, .kind = ParamKind::flag}, *value ? 1 : 0) != 0;
  options.views = ui::view_ids_in(ui::qs(text("views", options.views.join(',').toStdString())));
  options.title = ui::qs(text("title", options.title.toStdString()));
  options.background = static_cast<ui::Background>(flag_value(
      invocation, {.name = "background", .kind = ParamKind::choice, .choices = ui::saved_names::kBackgrounds},
      static_cast<Index>(options.background)));
  options.scale = number_flag(invocation, "scale", options.scale);
  options.frames_per_second = number_flag(invocation, "fps", options.frames_per_second);

  for (const ui::PageSetting& setting : ui::page_settings()) {
    if (!invocation.has(setting.name)) continue;
    const std::string& given = invocation.flags.at(setting.name);
    const bool is_file = setting.takes_labels() && names_file(given) && !std::filesystem::is_directory(given);
    setting.read(options.page, is_file ? joined_labels(read_labels(given, invocation.context)) : given);
  }
  // A page for print gets 300 pixels an inch.
  if (invocation.has("width") && !invocation.has("scale")) options.scale = std::max(options.scale, 3.125);
  ui::Sweep sweep = options.sweep.value_or(ui::Sweep());
  if (const std::string parameter = replace_all(text("sweep", sweep.parameter), "-", "_");
      parameter != sweep.parameter)
    sweep = {parameter};
  sweep = {sweep.parameter, text("from", sweep.from), text("to", sweep.to),
           flag_value(invocation, {.name = "frames"}, sweep.frames)};
  if (sweep.parameter.empty() ? invocation.has("from") || invocation.has("to") || invocation.has("frames")
                              : sweep.from.empty() || sweep.to.empty())
    fail("a sweep needs --sweep, --from and --to");
  options.sweep = sweep.parameter.empty() ? std::nullopt : std::optional(sweep);
  ui::require_sound(options);
  return options;
}

ui::Snapshot saved_snapshot(const std::string& path, Lines& notes, const Context& context) {
  const ui::OpenedWorkspace opened = ui::read_workspace(path, all_backends(), context);
  if (!opened.unreadable.empty()) refuse(path, "a source cannot be read: {}", opened.unreadable[0]);
  for (const std::string& name : opened.changed)
    notes.push_back(fmt::format("{} has changed since {} was saved", name, path));
  for (const std::string& note : opened.old_readings.notes(opened.snapshot.workspace)) notes.push_back(note);
  return opened.snapshot;
}

ui::Snapshot shown_snapshot(const std::string& path, const Context& context) {
  ui::Session session(cpu_backend());
  for (FileSource source(path); source.remaining() > 0;)
    ui::show_message(session, ui::read_message(source, context));
  return session.snapshot();
}

ui::Snapshot snapshot_to_render(const Invocation& invocation, Lines& notes) {
  const std::string& path = invocation.words[0];
  ui::Snapshot snapshot = invocation.has("shown") ? shown_snapshot(path, invocation.context)
                                                  : saved_snapshot(path, notes, invocation.context);
  if (invocation.context.backend) snapshot.backend = invocation.context.backend;
  require_available(*snapshot.backend);
  const std::vector<Step>& steps = snapshot.workspace.steps;
  if (const Index number = flag_value(invocation, {.name = "step", .min = 1, .max = std::ssize(steps)}, 0);
      number > 0) {
    if (update_changes(snapshot.selected, steps[number - 1].id)) snapshot.comparison.reset();
    snapshot.view.figure.every_step = false;
  }
  return snapshot;
}

void render_values(const Invocation& invocation, const ui::Snapshot& snapshot) {
  Context context = invocation.context;
  context.backend = snapshot.backend;
  const Tensor values = compute_node(snapshot.workspace, snapshot.selected, context);
  if (!values) refuse(invocation.words[0], "it holds no tensor and no step");
  save_tensor(values, invocation.flags.at("output"), {.numbered = invocation.has("numbered")}, context);
}

void render_figure(const Invocation& invocation, const ui::Snapshot& snapshot,
                   const ui::FigureTarget& target) {
  ui::FigureOptions options = figure_options(invocation, snapshot.view.figure);
  if (invocation.has("sweep") && !target.numbered && extension_of(target.path) != ".gif")
    refuse("sweep", "needs a .gif, or --numbered");
  QEventLoop loop;
  const std::shared_ptr<ui::FigureMaker> maker = ui::FigureMaker::make(snapshot, &loop);
  std::future<void> written = std::async(std::launch::async, [&] {
    const auto stop =
        qScopeGuard([&] { QMetaObject::invokeMethod(&loop, &QEventLoop::quit, Qt::QueuedConnection); });
    // The saved views may be those of a step that is no longer selected.
    const QStringList available = options.views.isEmpty() || options.every_step
                                      ? options.views
                                      : ui::ids_of(maker->view_names(invocation.context).available);
    options.views.removeIf([&](const QString& name) {
      if (available.contains(name)) return false;
      if (invocation.has("views"))
        refuse("views", "there is no '{}' among {}", name.toStdString(), available.join(", ").toStdString());
      return true;
    });
    ui::write_figure(*maker, options, target, invocation.context);
  });
  loop.exec();
  written.get();
}

int render(const Invocation& invocation) {
  const ui::FigureTarget target{invocation.flags.at("output"), invocation.has("numbered")};
  const bool is_values =
      std::ranges::count(Lines{".npy", ".tif", ".tiff", ".csv"}, extension_of(target.path)) > 0;
  if (!is_values) ui::require_figure_format(target);
  qputenv("QT_QPA_PLATFORM", "offscreen");
  for (const char* name : {"QT_QPA_PLATFORMTHEME", "QT_SCALE_FACTOR", "QT_SCREEN_SCALE_FACTORS"})
    qunsetenv(name);
  // Qt remarks on the missing desktop, and standard error is for one message.
  qInstallMessageHandler([](QtMsgType type, const QMessageLogContext&, const QString& text) {
    if (type == QtFatalMsg) fmt::print(stderr, "fovea: {}\n", text.toStdString());
  });
  const QtApplication application;
  ui::Job::set_thread_count(invocation.context.threads);
  Lines notes;
  const ui::Snapshot snapshot = snapshot_to_render(invocation, notes);
  is_values ? render_values(invocation, snapshot) : render_figure(invocation, snapshot, target);
  for (const std::string& note : notes) fmt::print(stderr, "fovea: note: {}\n", note);
  return kSuccess;
}

}  // namespace

Command render_command() {
  Command command{
      .name = "render",
      .summary = "Draw a workspace's figure or animation, by default as it was saved.",
      .words = "WORKSPACE",
      .least_words = 1,
      .most_words = 1,
      .flags = {{"output", "FILE",
                 "A figure as .png, .svg or .pdf; an animation as .gif; or the selected step's values as "
                 ".npy, .tif or .csv.",
                 true},
                {"numbered", "", "Write the animation as one file a frame: out-000.png and so on."},
                {"step", "N", "The step to draw, counted from 1."},
                {"every_step", "true|false", "Draw all the steps side by side."},
                {"views", "NAMES", "Such as input,output-histogram. Empty for those of the stage."},
                {"title", "TEXT", "The title."},
                {"labels", "true|false", "Names, rulers and tile captions."},
                {"colour_bar", "true|false", "A colour bar under each view that needs one."},
                {"caption", "true|false", "The step's parameters."},
                {"background", "KIND", "Takes light, dark or transparent."},
                {"scale", "S", "1 is 96 pixels an inch."},
                {"sweep", "PARAMETER", "Animate this parameter. Empty for the path of glimpses."},
                {"from", "VALUE", "Its first value, written as for fovea run."},
                {"to", "VALUE", "Its last value."},
                {"frames", "N", "The length of the sweep."},
                {"fps", "F", "Frames a second in a GIF."},
                {"shown", "", "In place of a workspace, the file holds what Python's fovea.show sends."},
                backend_flag()},
      .reads_tensors = false,
      .run = render};
  for (const ui::PageSetting& setting : ui::page_settings())
    command.flags.push_back({setting.name, setting.takes, setting.help});
  return command;
}

}  // namespace fovea::cli
