#include "ui/figure/figure_file.h"

#include "core/io/numbered_files.h"
#include "ui/figure/gif.h"
#include "ui/figure/playback.h"
#include "ui/figure/svg.h"
#include "ui/imaging/qt_images.h"

namespace fovea::ui {
namespace {

void write_drawing(const Drawing& drawing, const FigureOptions& options, Rasteriser& rasteriser,
                   AtomicFile& file, const Context& context) {
  constexpr double kUnitsAMetre = 96 / 0.0254;
  const std::string extension = extension_of(file.name());
  QByteArray bytes;
  if (extension == ".png") {
    QImage image = rasteriser.image_of(drawing, context);
    image.setDotsPerMeterX(qRound(kUnitsAMetre * options.scale));
    image.setDotsPerMeterY(image.dotsPerMeterX());
    if (drawing.background.alpha() == 255) image.reinterpretAsFormat(QImage::Format_RGB32);
    bytes = png_of(image);
  } else {
    bytes = (extension == ".svg" ? svg_of : pdf_of)(drawing, options.title, options.scale, context);
  }
  context.check();
  file.write(bytes.constData(), bytes.size());
}

}  // namespace

void require_figure_format(const FigureTarget& target) {
  const std::string extension = extension_of(target.path);
  if (std::ranges::count(Lines{".png", ".svg", ".pdf", ".gif"}, extension) == 0)
    refuse(target.path.string(), "the name of a figure must end in .png, .svg, .pdf or .gif");
  if (target.numbered && extension == ".gif")
    refuse("numbered", "frames are .png, .svg or .pdf; a GIF holds them all");
}

void require_sound(const FigureOptions& options) {
  if (!(options.scale >= 0.1 && options.scale <= 100))
    refuse("scale", "got {}; it takes a number from 0.1 to 100", options.scale);
  // Browsers slow a faster GIF down.
  if (!(options.frames_per_second >= 0.1 && options.frames_per_second <= 50))
    refuse("fps", "got {}; it takes a number from 0.1 to 50", options.frames_per_second);
  if (options.sweep && (options.sweep->frames < 2 || options.sweep->frames > FigureMaker::kMostFrames))
    refuse("frames", "got {}; a sweep has from 2 to {}", options.sweep->frames, FigureMaker::kMostFrames);
}

void write_figure(FigureMaker& maker, const FigureOptions& options, const FigureTarget& target,
                  const Context& context) {
  require_figure_format(target);
  require_sound(options);
  const Context within_frame = context.unreported();
  Rasteriser rasteriser(options.scale);
  if (target.numbered) {
    return write_numbered(target.path, maker.frame_count(options, context), target.replaces, context,
                          [&](Index frame, AtomicFile& file) {
                            write_drawing(maker.draw(options, frame, within_frame), options, rasteriser, file,
                                          within_frame);
                          });
  }
  AtomicFile file(target.path, context);
  if (extension_of(target.path) == ".gif") {
    GifWriter gif(file, options.frames_per_second, options.background == Background::transparent);
    context.in_order().for_chunks(maker.frame_count(options, context), 1, [&](Range frame) {
      gif.add(rasteriser.image_of(maker.draw(options, frame.start, within_frame), within_frame));
    });
    gif.finish();
  } else {
    write_drawing(maker.draw(options, std::nullopt, context), options, rasteriser, file, context);
  }
  file.commit();
}

}  // namespace fovea::ui
