#include "core/op/layout_param.h"

namespace fovea {

Param layout_param() {
  return {
      .name = "layout",
      .kind = ParamKind::choice,
      .help =
          "The order of the input's axes. Rank 3 needs hwc, chw or nhw; the output gains the missing axes.",
      .default_note = "nhwc",
      .choices = {layout_names().begin(), layout_names().begin() + static_cast<int>(Layout::tokens)},
      .enum_name = "Layout"};
}

Arguments starting_layout(const Spec& data) {
  const Layout layout = guess_layout(data).value_or(Layout::nhwc);
  if (layout == Layout::nhwc || layout == Layout::hw) return {};
  return {{"layout", name_of(layout)}};
}

}  // namespace fovea
