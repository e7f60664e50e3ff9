#pragma once

#include <QImage>

#include "core/io/streams.h"

struct GifFileType;

namespace fovea::ui {

/// Writes an animation that loops, a frame at a time. The frames have one size.
class GifWriter {
 public:
  GifWriter(AtomicFile& file, double frames_per_second, bool transparent);

  void add(const QImage& frame);
  void finish();

 private:
  void start(QSize size);
  void flush(bool succeeded);

  AtomicFile& file_;
  int hundredths_;
  bool transparent_;
  QImage last_;
  std::string encoded_;
  std::unique_ptr<GifFileType, void (*)(GifFileType*)> gif_;
};

}  // namespace fovea::ui
