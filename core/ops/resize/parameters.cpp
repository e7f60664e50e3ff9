#include "core/ops/resize/parameters.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/op/layout_param.h"

namespace fovea {
namespace {

struct Library {
  std::string name;
  Lines methods;
  std::optional<bool> antialias;  ///< Its default, if it has the parameter.
  Lines coordinates;              ///< The default first.
};

// In the order of the enumeration.
const std::vector<Library>& libraries() {
  static const std::vector<Library> kLibraries = {
      {"pillow", {"nearest", "linear", "cubic", "area", "lanczos"}},
      {"opencv", {"nearest", "linear", "cubic", "area", "lanczos"}},
      {"torch",
       {"nearest", "nearest_exact", "linear", "cubic", "area"},
       false,
       {"half_pixel", "align_corners"}},
      {"tf2", {"nearest", "linear", "cubic", "area", "lanczos"}, false},
      {"tf1",
       {"nearest", "linear", "cubic", "area"},
       std::nullopt,
       {"asymmetric", "align_corners", "half_pixel"}},
      {"jax", {"nearest", "linear", "cubic", "lanczos"}, true},
      {"onnx",
       {"nearest", "linear", "cubic"},
       false,
       {"half_pixel", "pytorch_half_pixel", "align_corners", "asymmetric"}}};
  return kLibraries;
}

const Lines& method_names() {
  static const Lines kNames = {"nearest", "nearest_exact", "linear", "cubic", "area", "lanczos"};
  return kNames;
}

const Lines& coordinate_names() { return libraries().back().coordinates; }

bool lists(const Lines& names, const std::string& name) { return std::ranges::count(names, name) > 0; }

const Library& library_of(const ResizeOptions& options) {
  return libraries()[static_cast<std::size_t>(options.convention)];
}

bool is_onnx(const Library& library) { return library.name == "onnx"; }

bool has_filter(const ResizeOptions& options) {
  return options.method == ResizeMethod::linear || options.method == ResizeMethod::cubic ||
         options.method == ResizeMethod::lanczos;
}

bool uses_antialias(const ResizeOptions& options) {
  return library_of(options).antialias.has_value() && has_filter(options);
}

bool uses_coordinates(const ResizeOptions& options) {
  const bool is_fixed = options.method == ResizeMethod::area ||
                        (options.convention == ResizeConvention::torch && !has_filter(options));
  return !library_of(options).coordinates.empty() && !is_fixed;
}

bool uses_rounding(const ResizeOptions& options) {
  return is_onnx(library_of(options)) && !has_filter(options);
}
bool uses_cubic_a(const ResizeOptions& options) {
  return is_onnx(library_of(options)) && options.method == ResizeMethod::cubic;
}
bool uses_exclusion(const ResizeOptions& options) {
  return is_onnx(library_of(options)) && has_filter(options);
}
bool uses_grid(const ResizeOptions& options) { return options.layout == Layout::tokens; }

std::function<bool(const std::any&)> where(bool (*is_used)(const ResizeOptions&)) {
  return [is_used](const std::any& options) { return is_used(std::any_cast<const ResizeOptions&>(options)); };
}

void require_in(const Library& library, const std::string& parameter, const std::string& what,
                const std::function<bool(const Library&)>& has) {
  if (has(library)) return;
  Lines others;
  for (const Library& other : libraries()) {
    if (has(other)) others.push_back(other.name);
  }
  refuse(parameter, "the {} convention has no {}; choose {} for that", library.name, what, one_of(others));
}

void require_known_to_library(const ResizeOptions& options) {
  const Library& library = library_of(options);
  const std::string& method = method_names()[static_cast<std::size_t>(options.method)];
  require_in(library, "method", method, [&](const Library& each) { return lists(each.methods, method); });
  if (options.antialias)
    require_in(library, "antialias", "such parameter",
               [](const Library& each) { return each.antialias.has_value(); });
  if (options.coordinates) {
    const std::string& name = coordinate_names()[static_cast<std::size_t>(*options.coordinates)];
    require_in(library, "coordinates", name + " to choose",
               [&](const Library& each) { return lists(each.coordinates, name); });
  }
  if (options.rounding) require_in(library, "rounding", "such parameter", is_onnx);
  if (options.cubic_a) require_in(library, "cubic_a", "such parameter", is_onnx);
  if (options.exclude_outside) require_in(library, "exclude_outside", "such parameter", is_onnx);
}

std::string nearest_method(const Library& library, const std::string& method) {
  if (lists(library.methods, method)) return method;
  return method == "lanczos" ? "cubic" : (method == "area" ? "linear" : "nearest");
}

}  // namespace

std::vector<Param> resize_params() {
  using Options = ResizeOptions;
  constexpr Index kLongestSide = std::numeric_limits<std::int32_t>::max();
  Lines conventions;
  for (const Library& library : libraries()) conventions.push_back(library.name);
  Param layout = layout_param();
  layout.choices = layout_names();
  layout.help += " tokens is a position embedding, [N,T,C] or [T,C].";
  return {
      bind_param(&Options::size, {.name = "size",
                                  .kind = ParamKind::size,
                                  .help = "The output's height and width.",
                                  .required = true,
                                  .may_be_unknown = true,
                                  .min = 1,
                                  .max = kLongestSide}),
      bind_param(&Options::convention,
                 {.name = "convention",
                  .kind = ParamKind::choice,
                  .help = "Whose resize: Image.resize, cv2.resize, F.interpolate, tf.image.resize, "
                          "TensorFlow 1's ResizeBilinear and kin, jax.image.resize, or ONNX's Resize.",
                  .choices = conventions,
                  .enum_name = "ResizeConvention"}),
      bind_param(
          &Options::method,
          {.name = "method",
           .kind = ParamKind::choice,
           .help = "Only torch has nearest_exact. jax and onnx lack area; torch, tf1 and onnx lack lanczos.",
           .choices = method_names(),
           .enum_name = "ResizeMethod"}),
      bind_param(&Options::antialias, {.name = "antialias",
                                       .kind = ParamKind::flag,
                                       .help = "Under torch, tf2, jax and onnx: widens the kernel when "
                                               "shrinking. Pillow always does, and OpenCV and tf1 never.",
                                       .default_note = "false; true under jax",
                                       .applies = where(uses_antialias)}),
      bind_param(&Options::coordinates,
                 {.name = "coordinates",
                  .kind = ParamKind::choice,
                  .help = "Under torch, tf1 and onnx: where each output pixel lies in the input.",
                  .default_note = "half_pixel; asymmetric under tf1",
                  .choices = coordinate_names(),
                  .enum_name = "ResizeCoordinates",
                  .applies = where(uses_coordinates)}),
      bind_param(&Options::rounding, {.name = "rounding",
                                      .kind = ParamKind::choice,
                                      .help = "Under onnx: which pixel is the nearest.",
                                      .default_note = "round_prefer_floor",
                                      .choices = {"round_prefer_floor", "round_prefer_ceil", "floor", "ceil"},
                                      .enum_name = "NearestRounding",
                                      .applies = where(uses_rounding)}),
      bind_param(&Options::cubic_a, {.name = "cubic_a",
                                     .kind = ParamKind::real,
                                     .help = "Under onnx: the cubic's coefficient, from -3 to 0.",
                                     .default_note = "-0.75",
                                     .applies = where(uses_cubic_a)}),
      bind_param(&Options::exclude_outside,
                 {.name = "exclude_outside",
                  .kind = ParamKind::flag,
                  .help = "Under onnx: drops the taps past the edge, which otherwise repeat it.",
                  .default_note = "false",
                  .applies = where(uses_exclusion)}),
      bind_param(&Options::layout, layout),
      bind_param(
          &Options::grid,
          {.name = "grid",
           .kind = ParamKind::size,
           .help = "For tokens: the rows and columns that the last of them fill. Those before pass through.",
           .default_note = "the largest square",
           .min = 1,
           .max = kLongestSide,
           .applies = where(uses_grid)}),
  };
}

void settle_convention(ResizeOptions& options) {
  require_known_to_library(options);
  const Library& library = library_of(options);
  const bool aligns = options.coordinates == ResizeCoordinates::align_corners;
  const bool is_torch = options.convention == ResizeConvention::torch;
  if (is_torch && options.antialias == true && !has_filter(options))
    refuse("antialias", "torch has it only for linear and cubic; tf2 takes it with any method");
  if (aligns && !uses_coordinates(options))
    refuse("coordinates", "{} has no align_corners for this method; onnx has it for all of its own",
           library.name);
  if (aligns && is_torch && options.antialias == true)
    refuse("coordinates", "the torch convention takes align_corners or antialias; onnx takes both");
  // Farther out, the weights at an edge can sum to 0.
  if (options.cubic_a && (*options.cubic_a < -3 || *options.cubic_a > 0))
    refuse("cubic_a", "got {}; it takes a number from -3 to 0", *options.cubic_a);

  if (uses_antialias(options) && !options.antialias) options.antialias = library.antialias;
  if (uses_coordinates(options) && !options.coordinates)
    options.coordinates = options.convention == ResizeConvention::tf1 ? ResizeCoordinates::asymmetric
                                                                      : ResizeCoordinates::half_pixel;
  if (uses_rounding(options))
    options.rounding = options.rounding.value_or(NearestRounding::round_prefer_floor);
  if (uses_cubic_a(options)) options.cubic_a = options.cubic_a.value_or(-0.75);
  if (uses_exclusion(options)) options.exclude_outside = options.exclude_outside.value_or(false);
}

void follow_resize_change(const Signature& before, const std::string& changed, Arguments& arguments) {
  const auto value_of = [&](const std::string& name) {
    return arguments.contains(name) ? arguments.at(name) : before.arguments()[name];
  };
  const auto library = std::ranges::find(libraries(), value_of("convention"), &Library::name);
  if (library == libraries().end()) return;
  if (changed == "convention") arguments["method"] = nearest_method(*library, value_of("method"));
  const auto method = std::ranges::find(method_names(), value_of("method"));
  const ResizeOptions now{.convention = static_cast<ResizeConvention>(library - libraries().begin()),
                          .method = static_cast<ResizeMethod>(method - method_names().begin())};
  const auto drop_unless = [&](const std::string& name, bool stays) {
    if (!stays && name != changed) arguments.erase(name);
  };
  drop_unless("antialias", uses_antialias(now));
  drop_unless("coordinates", uses_coordinates(now) && lists(library->coordinates, value_of("coordinates")));
  drop_unless("rounding", uses_rounding(now));
  drop_unless("cubic_a", uses_cubic_a(now));
  drop_unless("exclude_outside", uses_exclusion(now));
  drop_unless("grid", value_of("layout") == "tokens");
  if (library->name == "torch" && value_of("antialias") == "true" &&
      value_of("coordinates") == "align_corners")
    arguments.erase(changed == "antialias" ? "coordinates" : "antialias");
}

std::vector<Arguments> every_resize_setting() {
  std::vector<Arguments> settings;
  for (std::size_t convention = 0; convention < libraries().size(); ++convention) {
    const Library& library = libraries()[convention];
    for (const std::string& method : library.methods) {
      const ResizeOptions options{.convention = static_cast<ResizeConvention>(convention),
                                  .method = static_cast<ResizeMethod>(
                                      std::ranges::find(method_names(), method) - method_names().begin())};
      const Arguments plain = {{"convention", library.name}, {"method", method}};
      settings.push_back(plain);
      if (uses_antialias(options))
        settings.emplace_back(plain)["antialias"] = library.antialias == true ? "false" : "true";
      for (std::size_t i = 1; uses_coordinates(options) && i < library.coordinates.size(); ++i)
        settings.emplace_back(plain)["coordinates"] = library.coordinates[i];
      if (uses_rounding(options)) settings.emplace_back(plain)["rounding"] = "floor";
      if (uses_cubic_a(options))
        settings.emplace_back(plain).insert({{"cubic_a", "-0.5"}, {"exclude_outside", "true"}});
    }
  }
  return settings;
}

}  // namespace fovea
