#include "ui/storage/view_json.h"

#include <cfloat>

#include <cmath>
#include "ui/figure/figure_file.h"
#include "ui/figure/page_settings.h"
#include "ui/storage/nodes_json.h"
#include "ui/storage/saved_names.h"

namespace fovea::ui {
namespace {

constexpr double kFarthestCell = 1e18;

template <class Enum>
const std::string& word_of(const Lines& words, Enum value) {
  return words[static_cast<std::size_t>(value)];
}

WrittenJson choices_json(const ViewChoices& choices) {
  WrittenJson json = WrittenJson::object();
  if (choices.arrangement) {
    Lines letters;
    for (const AxisRole role : choices.arrangement->roles)
      letters.push_back(word_of(saved_names::kRoles, role));
    json["axes"] = join(letters, ",");
    if (choices.arrangement->sheet_columns > 0) json["sheet_columns"] = choices.arrangement->sheet_columns;
  }
  if (std::ranges::any_of(choices.position, [](Index position) { return position != 0; }))
    json["sliders"] = dims_text(choices.position);
  if (choices.map) json["colours"] = word_of(saved_names::kMaps, *choices.map);
  if (choices.rule != RangeRule::bulk) json["range_rule"] = word_of(saved_names::kRangeRules, choices.rule);
  if (choices.sort != TileSort::position) json["tile_order"] = word_of(saved_names::kTileSorts, choices.sort);
  if (choices.range) json["range"] = {{"lo", choices.range->first}, {"hi", choices.range->second}};
  if (const std::optional<Framing>& framing = choices.framing) {
    const QRectF& cells = framing->cells;
    json["zoom"] = {{"scale", framing->scale},
                    {"left", cells.left()},
                    {"top", cells.top()},
                    {"width", cells.width()},
                    {"height", cells.height()}};
  }
  return json;
}

Arrangement read_arrangement(const Field& field) {
  Arrangement arrangement{.sheet_columns = field["sheet_columns"].integer(0, 1000, 0)};
  const std::string letters = field["axes"].text();
  for (const std::string_view letter : list_entries(letters)) {
    const auto found = std::ranges::find(saved_names::kRoles, letter);
    const auto role = static_cast<AxisRole>(found - saved_names::kRoles.begin());
    const Index most = role == AxisRole::slider ? kMaxRank : (role == AxisRole::grid ? 2 : 1);
    if (found == saved_names::kRoles.end() || std::ranges::count(arrangement.roles, role) == most)
      field["axes"].reject("letters with at most one H, W and C, two G, and N for the rest");
    arrangement.roles.push_back(role);
  }
  arrangement.position.resize(arrangement.roles.size());
  return arrangement;
}

ViewChoices read_choices(const Field& field) {
  ViewChoices choices;
  if (field["axes"]) choices.arrangement = read_arrangement(field);
  if (field["sliders"]) choices.position = field["sliders"].dims();
  if (field["colours"]) choices.map = field["colours"].word<ColourMap>(saved_names::kMaps);
  choices.rule = field["range_rule"].word<RangeRule>(saved_names::kRangeRules, RangeRule::bulk);
  choices.sort = field["tile_order"].word<TileSort>(saved_names::kTileSorts, TileSort::position);
  if (const Field range = field["range"]) {
    const double lo = range["lo"].number(-DBL_MAX, DBL_MAX);
    choices.range = {lo, range["hi"].number(std::nextafter(lo, INFINITY), DBL_MAX)};
  }
  if (const Field zoom = field["zoom"]) {
    const auto cell = [&](const char* key, double least) { return zoom[key].number(least, kFarthestCell); };
    choices.framing = {
        zoom["scale"].number(1 / kFarthestCell, 400),
        {cell("left", -kFarthestCell), cell("top", -kFarthestCell), cell("width", 0), cell("height", 0)}};
  }
  return choices;
}

WrittenJson comparison_json(const ComparisonRequest& request, const ViewState& view) {
  WrittenJson json = {{"with", word_of(saved_names::kComparisons, request.kind)}};
  if (request.other != 0) json["id"] = request.other;
  if (const Variant& variant = request.variant; request.kind == ComparisonRequest::Kind::variant) {
    json.update({{"label", variant.label.toStdString()},
                 {"backend", variant.backend->name()},
                 {"parameters", variant.changes}});
    if (variant.precision) json["dtype"] = name_of(*variant.precision);
  }
  json.update({{"error", word_of(saved_names::kMetrics, request.metric)},
               {"mode", word_of(saved_names::kComparisonModes, view.comparison_mode)},
               {"wipe", view.wipe}});
  if (request.tolerance) json.update({{"rtol", request.tolerance->rtol}, {"atol", request.tolerance->atol}});
  return json;
}

void read_comparison(const Field& field, const std::vector<const Backend*>& backends, Snapshot& snapshot) {
  using Kind = ComparisonRequest::Kind;
  ComparisonRequest request{.kind = field["with"].word<Kind>(saved_names::kComparisons),
                            .metric = field["error"].word<Metric>(saved_names::kMetrics, Metric::absolute)};
  const Step* step = snapshot.workspace.step(snapshot.selected);
  if (request.kind != Kind::node && !step) field["with"].reject("node, since no step is selected");
  if (request.kind == Kind::node || field["id"])
    request.other = read_node_id(field["id"], snapshot.workspace);
  if (request.kind == Kind::variant) {
    request.variant = {field["label"].qtext(), &read_backend(field["backend"], backends),
                       field["dtype"] ? std::optional(read_dtype(field["dtype"])) : std::nullopt,
                       read_arguments(field["parameters"], *step->op)};
  }
  if (field["rtol"]) request.tolerance = {field["rtol"].number(0, DBL_MAX), field["atol"].number(0, DBL_MAX)};
  snapshot.comparison = request;
  snapshot.view.comparison_mode =
      field["mode"].word<ComparisonMode>(saved_names::kComparisonModes, ComparisonMode::side_by_side);
  snapshot.view.wipe = field["wipe"].number(0, 1, 0.5);
}

WrittenJson figure_json(const FigureOptions& figure) {
  WrittenJson json = {{"views", figure.views.join(',').toStdString()},
                      {"every_step", figure.every_step},
                      {"title", figure.title.toStdString()},
                      {"labels", figure.labels},
                      {"colour_bar", figure.colour_bar},
                      {"caption", figure.caption},
                      {"background", word_of(saved_names::kBackgrounds, figure.background)},
                      {"scale", figure.scale},
                      {"fps", figure.frames_per_second}};
  for (const PageSetting& setting : page_settings()) {
    if (const std::string text = setting.text(figure.page); !text.empty())
      json[setting.name] = bytes_json(text);
  }
  if (const std::optional<Sweep>& sweep = figure.sweep)
    json["sweep"] = {
        {"parameter", sweep->parameter}, {"from", sweep->from}, {"to", sweep->to}, {"frames", sweep->frames}};
  return json;
}

FigureOptions read_figure(const Field& field) {
  const FigureOptions usual;
  FigureOptions figure{view_ids_in(field["views"].qtext()),
                       field["every_step"].flag(usual.every_step),
                       field["title"].qtext(),
                       field["labels"].flag(usual.labels),
                       field["colour_bar"].flag(usual.colour_bar),
                       field["caption"].flag(usual.caption),
                       field["background"].word<Background>(saved_names::kBackgrounds, usual.background),
                       field["scale"].number(0, DBL_MAX, usual.scale),
                       std::nullopt,
                       field["fps"].number(0, DBL_MAX, usual.frames_per_second)};
  if (const Field sweep = field["sweep"])
    figure.sweep = {sweep["parameter"].text(), sweep["from"].text(), sweep["to"].text(),
                    sweep["frames"].integer(0, kMaxIndex)};
  for (const PageSetting& setting : page_settings()) setting.read(figure.page, field[setting.name].bytes(""));
  require_sound(figure);
  return figure;
}

}  // namespace

const Backend& read_backend(const Field& field, const std::vector<const Backend*>& backends) {
  Lines names;
  for (const Backend* backend : backends) names.push_back(backend->name());
  return field ? *backends[field.word<std::size_t>(names)] : cpu_backend();
}

void add_view_json(const Snapshot& snapshot, WrittenJson& root) {
  const ViewState& state = snapshot.view;
  WrittenJson view = {
      {"panel", state.panel.toStdString()}, {"image", snapshot.image}, {"glimpse", snapshot.glimpse}};
  if (snapshot.selected != 0) view["selected"] = snapshot.selected;
  if (snapshot.pinned)
    view["picked"] = {{"input", snapshot.pinned->side}, {"at", dims_text(snapshot.pinned->index)}};
  for (const auto& [id, step] : state.steps) {
    if (!snapshot.workspace.step(id)) continue;
    WrittenJson json = {{"id", id},
                        {"input", word_of(saved_names::kInputModes, step.input)},
                        {"output", word_of(saved_names::kOutputModes, step.output)}};
    if (step.special) json["special"] = *step.special;
    if (step.shows_unread) json["unread"] = true;
    if (step.shows_moves) json["moves"] = true;
    if (step.shows_changes) json["changes"] = true;
    if (step.least_score) json["least_score"] = *step.least_score;
    view["steps"].push_back(json);
  }
  const std::vector<NodeId> nodes = snapshot.workspace.nodes();
  for (const auto& [id, overlay] : state.overlays) {
    if (std::ranges::count(nodes, id) > 0 && std::ranges::count(nodes, overlay.images) > 0)
      view["overlays"].push_back({{"id", id},
                                  {"over", overlay.images},
                                  {"opacity", overlay.opacity},
                                  {"smooth", overlay.is_smooth}});
  }
  for (const auto& [key, choices] : state.choices) {
    // A key starts with its node's id. A removed node's may be given again once the file is opened.
    const NodeId id = key.section(' ', 0, 0).toInt();
    const bool is_there = id == 0 || snapshot.workspace.step(id) || snapshot.workspace.tensor(id);
    if (const WrittenJson json = choices_json(choices); is_there && !json.empty())
      view["canvases"][key.toStdString()] = json;
  }
  // A test case is no part of the workspace.
  if (snapshot.comparison && snapshot.comparison->kind != ComparisonRequest::Kind::test_case)
    view["comparison"] = comparison_json(*snapshot.comparison, state);
  root["view"] = view;
  root["figure"] = figure_json(state.figure);
}

void read_view(const Field& root, const std::vector<const Backend*>& backends, Snapshot& snapshot) {
  const Field view = root["view"];
  const std::vector<NodeId> nodes = snapshot.workspace.nodes();
  snapshot.selected = view["selected"] ? read_node_id(view["selected"], snapshot.workspace)
                                       : (nodes.empty() ? 0 : nodes.back());
  snapshot.image = view["image"].integer(0, kMaxIndex, 0);
  snapshot.glimpse = view["glimpse"].integer(-1, kMaxIndex, -1);
  if (const Field picked = view["picked"])
    snapshot.pinned = {static_cast<int>(picked["input"].integer(kOutput, 1000)), picked["at"].dims()};
  ViewState& state = snapshot.view;
  state.panel = view["panel"].qtext(state.panel);
  for (const Field& step : view["steps"].items()) {
    state.steps[read_node_id(step["id"], snapshot.workspace)] = {
        step["special"] ? std::optional(step["special"].flag()) : std::nullopt,
        step["input"].word<InputMode>(saved_names::kInputModes, InputMode::windows),
        step["output"].word<OutputMode>(saved_names::kOutputModes, OutputMode::patches),
        step["unread"].flag(),
        step["moves"].flag(),
        step["least_score"] ? std::optional(step["least_score"].number(-DBL_MAX, DBL_MAX)) : std::nullopt,
        step["changes"].flag()};
  }
  for (const Field& overlay : view["overlays"].items()) {
    state.overlays[read_node_id(overlay["id"], snapshot.workspace)] = {
        read_node_id(overlay["over"], snapshot.workspace), overlay["opacity"].number(0, 1, Overlay().opacity),
        overlay["smooth"].flag(true)};
  }
  for (const auto& [key, choices] : view["canvases"].members())
    state.choices[QString::fromStdString(key)] = read_choices(choices);
  if (view["comparison"]) read_comparison(view["comparison"], backends, snapshot);
  state.figure = read_figure(root["figure"]);
}

}  // namespace fovea::ui
