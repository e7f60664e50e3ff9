#include "ui/views/placement/place_fields.h"

#include <QGridLayout>

#include <cmath>
#include "core/base/update.h"
#include "core/element/scalar.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/value_edit.h"

namespace fovea::ui {

PlaceFields::PlaceFields(GlimpseEditor& editor) : editor_(editor) {
  make_layout<QGridLayout>(this, {}, 4);
  connect(&editor, &GlimpseEditor::changed, this, &PlaceFields::refresh);
  hide();
}

Index PlaceFields::glimpse() const {
  if (!editor_.active() || editor_.placing().is_pair()) return -1;
  return editor_.selected() < 0 && editor_.listed().size() == 1 ? editor_.listed().start : editor_.selected();
}

void PlaceFields::refresh() {
  setVisible(glimpse() >= 0);
  if (glimpse() < 0) return;
  if (update_changes(columns_, editor_.placing().columns)) {
    clear_layout(layout());
    fields_.clear();
    const int across = columns_.size() > 4 ? 3 : 2;
    for (int column = 0; column < std::ssize(columns_); ++column) {
      auto* field = fields_.emplace_back(new ValueEdit(ValueEdit::Stepping::real));
      field->set_prefix(qs(columns_[column]));
      describe(field, tr("%1 of the selected place").arg(qs(columns_[column])));
      connect(field, &ValueEdit::entered, this, std::bind_front(&PlaceFields::enter, this, column));
      static_cast<QGridLayout*>(layout())->addWidget(field, column / across, column % across);
    }
  }
  const Place place = editor_.place(glimpse());
  for (std::size_t column = 0; column < fields_.size(); ++column) {
    if (static_cast<float>(parse_real(fields_[column]->text().toStdString()).value_or(NAN)) != place[column])
      fields_[column]->show_value(QString::number(place[column], 'g', fields_.size() > 4 ? 4 : 6));
    set_invalid(fields_[column], false);
  }
}

void PlaceFields::enter(Index column, const QString& text) {
  const double number = parse_real(text.toStdString()).value_or(NAN);
  set_invalid(fields_[column], !std::isfinite(number));
  if (glimpse() < 0 || !std::isfinite(number)) return;
  Place place = editor_.place(glimpse());
  place[column] = as_finite_float(number);
  editor_.move(glimpse(), place);
}

}  // namespace fovea::ui
