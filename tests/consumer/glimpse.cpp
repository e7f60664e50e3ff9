#include <core/fovea.h>

// NOLINTNEXTLINE(bugprone-exception-escape): an uncaught fovea::Error prints its message
int main(int argc, char** argv) {
  const fovea::Tensor photo = fovea::load_tensor(argc > 1 ? argv[1] : "photo.png");
  const fovea::Tensor offsets = fovea::Tensor::from<float>({1, 2}, {0.1F, -0.2F});
  fovea::save_tensor(fovea::extract_glimpse(photo, offsets, {.size = {64, 64}}), "glimpse.png");
}
