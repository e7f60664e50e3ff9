#pragma once

namespace fovea {

/// How a value is taken from between the pixels.
enum class SampleMethod { linear, nearest, cubic };

}  // namespace fovea
