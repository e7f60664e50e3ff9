#pragma once

#include <array>

namespace fovea {

/// A well-known way to normalise a photo's colours, which run from 0 to 1 before it.
struct Normalisation {
  const char* name;
  std::array<double, 3> mean;
  std::array<double, 3> deviation;
};

inline constexpr std::array<Normalisation, 3> kNormalisations = {
    {{"±1", {0.5, 0.5, 0.5}, {0.5, 0.5, 0.5}},
     {"ImageNet", {0.485, 0.456, 0.406}, {0.229, 0.224, 0.225}},
     {"CLIP", {0.48145466, 0.4578275, 0.40821073}, {0.26862954, 0.26130258, 0.27577711}}}};

}  // namespace fovea
