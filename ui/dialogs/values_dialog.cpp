#include "ui/dialogs/values_dialog.h"

#include <QComboBox>

#include "ui/imaging/qt_images.h"
#include "ui/widgets/controls.h"

namespace fovea::ui {
namespace {

enum ValuesFormat { kEightBits, kSixteenBits, kTiffValues, kNpyValues };

std::pair<QImage, QString> values_sample(const Tensor& tensor, const SaveOptions& options, QSize room,
                                         const Context& context) {
  constexpr Index kMostPreviewed = 400;
  const Tensor stack = image_stack(tensor, context);
  Dims dims = stack.dims();
  const Index images = dims[0];
  dims[0] = options.numbered ? 1
                             : std::min({images, kMostPreviewed,
                                         std::max<Index>(1, kMostShownAtOnce / (stack.size() / images))});
  const PixelMapping mapping = pixel_mapping(tensor, options.range, options.bits, context);
  const Tensor sheet = make_sheet(stack.view(dims), mapping, context);
  const Arrangement arrangement{{AxisRole::rows, AxisRole::columns, AxisRole::channels}, Dims(3, 0)};
  const Picture picture{.tensor = sheet,
                        .plane = Plane(sheet.dims(), arrangement),
                        .colouring = {ColourMap::grey, 0, mapping.dtype == DType::uint8 ? 255.0 : 65535.0}};

  QString note = QObject::tr("%1 of %2 × %3, from %4. ")
                     .arg(images == 1 ? QObject::tr("One image") : QObject::tr("%1 images").arg(images))
                     .arg(dims[2])
                     .arg(dims[1])
                     .arg(qs(spec_text(tensor.spec())));
  note += options.bits != 0 ? qs(mapping.text()) : QObject::tr("The exact values are written.");
  if (dims[0] < images) note += QObject::tr(" The preview shows the first %1.").arg(dims[0]);
  return {render_whole(picture, room, context), note};
}

}  // namespace

ValuesDialog::ValuesDialog(Tensor tensor, QWidget* window)
    : FormDialog(window, tr("Export values"), tr("Export…"), true), tensor_(std::move(tensor)) {
  format_ = add_choice(tr("format"), {tr("PNG, 8 bits"), tr("PNG, 16 bits"), tr("TIFF, exact values"),
                                      tr(".npy, exact values")});
  format_->setCurrentIndex(tensor_.dtype() == DType::uint16 ? kSixteenBits : kEightBits);
  files_ = add_choice(tr("files"), {tr("one for all"), tr("one an image")},
                      tr("Several images make a sheet in a PNG, and pages in a TIFF."));
  range_ = add_text(tr("range"), {}, tr("The values that become black and white, as LO,HI."));
  range_->setPlaceholderText(tr("automatic"));
  connect(&job_, &Job::failed, this, &ValuesDialog::show_error);
  refresh();
}

QString ValuesDialog::suffix() const {
  return QStringList{"png", "png", "tif", "npy"}[format_->currentIndex()];
}

SaveOptions ValuesDialog::options() const {
  SaveOptions options{.numbered = files_->currentIndex() == 1, .replaces = false};
  if (suffix() != "png") return options;
  options.bits = format_->currentIndex() == kEightBits ? 8 : 16;
  if (!text_of(range_).empty()) options.range = parse_range(text_of(range_));
  return options;
}

void ValuesDialog::refresh() {
  show_row(range_, suffix() == "png");
  try {
    if (tensor_.size() == 0) fail("An image needs at least one pixel, and this tensor is empty.");
    job_.start(
        std::bind_front(values_sample, tensor_, options(), preview_size()),
        [this](const std::pair<QImage, QString>& sample) { show_preview(sample.first, sample.second); });
  } catch (const Error& error) {
    job_.cancel();
    show_error(QString::fromUtf8(error.what()));
  }
}

}  // namespace fovea::ui
