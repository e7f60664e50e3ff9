#include "ui/dialogs/raw_dialog.h"

#include <QCheckBox>
#include <QComboBox>

#include <cmath>
#include "ui/imaging/qt_images.h"
#include "ui/widgets/controls.h"

namespace fovea::ui {
namespace {

// Grey or colour squares, or else a plain vector.
QString likely_shape(Index values) {
  for (const Index channels : {1, 3}) {
    const auto side = static_cast<Index>(std::llround(std::sqrt(values / channels)));
    if (side * side * channels == values) return QString(channels == 1 ? "%1,%1" : "%1,%1,3").arg(side);
  }
  return "-1";
}

}  // namespace

RawDialog::RawDialog(const std::filesystem::path& path, Index file_bytes, QWidget* window)
    : FormDialog(window, tr("%1 has no header").arg(qs(path.filename())), tr("Open"), true),
      path_(path),
      file_bytes_(file_bytes) {
  QStringList names;
  for (const DType dtype : kAllDTypes) names << qs(name_of(dtype));
  const DType likely = file_bytes % 4 == 0 ? DType::float32 : DType::uint8;
  dtype_ = add_choice(tr("type"), names);
  dtype_->setCurrentIndex(static_cast<int>(likely));
  shape_ = add_text(tr("shape"), likely_shape(file_bytes / size_of(likely)),
                    tr("Such as 1,28,28,3. One axis may be -1, for as many as there are."));
  offset_ = add_text(tr("bytes to skip"), "0", {}, ValueEdit::Stepping::integer);
  big_endian_ = add_switch(tr("big-endian"), false);
  shape_->setFocus();
  shape_->selectAll();
  connect(&job_, &Job::failed, this, &RawDialog::show_error);
  refresh();
}

RawLayout RawDialog::description() const {
  return RawLayout::parse(dtype_->currentText().toStdString(), text_of(shape_), text_of(offset_),
                          big_endian_->isChecked());
}

void RawDialog::refresh() {
  try {
    const RawLayout layout = description();
    if (!layout.dims_in(file_bytes_)) {
      const double values =
          static_cast<double>(std::max<Index>(0, file_bytes_ - layout.offset)) / size_of(layout.dtype);
      fail("The file's {} bytes hold {} values of {}, which do not make shape {}.", file_bytes_, values,
           name_of(layout.dtype), index_text(layout.dims));
    }
    job_.start(
        [path = path_, layout, room = preview_size()](const Context& context) {
          const Tensor tensor = read_raw(path, layout, context);
          Lines first;
          for (Index i = 0; i < std::min<Index>(tensor.size(), 6); ++i)
            first.push_back(tensor.flat_at(i).text());
          return std::pair(render_thumbnail(tensor, room, context),
                           qs(spec_text(tensor.spec()) + ", starting " + join(first, ", ")));
        },
        [this](const std::pair<QImage, QString>& sample) { show_preview(sample.first, sample.second); });
  } catch (const Error& error) {
    job_.cancel();
    show_error(QString::fromUtf8(error.what()));
  }
}

}  // namespace fovea::ui
