#include "ui/views/placement/locations_panel.h"

#include <QComboBox>
#include <QPushButton>

#include "ui/views/placement/generate_dialog.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/segments.h"

namespace fovea::ui {

LocationsPanel::LocationsPanel(Session& session)
    : session_(session),
      reading_(new QWidget),
      axes_(new QComboBox),
      order_(new Segments({"y, x", "x, y"})),
      error_(make_note("error")) {
  auto* buttons = make_layout<QHBoxLayout>(nullptr, {}, 5);
  const auto add_button = [&](const QString& text, const QString& name, const QString& tip, const auto& act) {
    auto* button = new QPushButton(text);
    button->setStyleSheet("padding: 4px 6px");
    describe(button, name, tip);
    connect(button, &QPushButton::clicked, this, act);
    buttons->addWidget(button);
  };
  add_button(tr("Load…"), tr("Load locations"), tr("Take the locations from a tensor or table."),
             [this] { emit session_.glimpses.load_asked(); });
  add_button(tr("Generate…"), tr("Generate locations"),
             tr("A grid, a gaussian cloud or draws from a saliency map."),
             [this] { GenerateDialog::open_on(session_, window()); });
  add_button(tr("Save…"), tr("Save locations"),
             tr("Write the locations as .npy or CSV, laid out as they were read."),
             [this] { emit session_.glimpses.save_asked(); });

  describe(axes_, tr("Location axes"), tr("How the locations are laid out: N counts images, and T steps."));
  describe(order_, tr("Pair order"),
           tr("Which number of a pair comes first. The step's convention says what they mean."));
  axes_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  auto* row = make_layout<QHBoxLayout>(reading_, {}, 6);
  row->addWidget(make_label(tr("read as"), "muted"));
  row->addWidget(axes_, 1);
  row->addWidget(order_);
  auto* column = make_layout<QVBoxLayout>(this, {14, 12, 14, 0}, 6);
  column->addWidget(make_heading(tr("Locations")));
  column->addLayout(buttons);
  auto* formats = new QPushButton(tr("Try other formats"));
  describe(formats, formats->text(), tr("Shows the boxes under each format that puts them on the image."));
  connect(formats, &QPushButton::clicked, this,
          [this] { session_.glimpses.set_asks_convention(!session_.glimpses.asks_convention()); });
  column->addWidget(formats_ = formats);
  column->addWidget(reading_);
  column->addWidget(error_);

  connect(axes_, &QComboBox::activated, this, &LocationsPanel::change_reading);
  connect(order_, &Segments::chosen, this, &LocationsPanel::change_reading);
  connect(&session.document, &Document::changed, this, &LocationsPanel::refresh);
  QLabel* padding = make_note("muted");
  describe(padding, tr("Padding"));
  column->addWidget(padding);
  session.on_change(this, [=, this] {
    const StepResult* result = session_.results.current();
    set_note(padding, result && result->call.blank
                          ? tr("%1 locations are NaN after the end of their path, and give zeros. The op "
                               "alone, as in Code, refuses them.")
                                .arg(std::ranges::count(*result->call.blank, true))
                          : "");
  });
  hide();
}

void LocationsPanel::refresh() {
  const Document& document = session_.document;
  const Step* step = document.current_step();
  setVisible(step && step->op->offer<Placement>());
  formats_->setVisible(step && step->op->offer<Placement>() &&
                       !step->op->offer<Placement>()->conventions.empty());
  set_note(error_, {});
  const Signature* signature = document.current_signature();
  const bool shown =
      signature && step->op->offer<Placement>() &&
      (step->reading != Reading() || std::holds_alternative<NodeId>(step->inputs[places_input(*step->op)]));
  reading_->setVisible(shown);
  if (!shown) return;
  const Placing placing = placing_of(*signature);
  const Spec& stored = document.plans().at(step->id).locations.value();
  const Reading reading = step->reading.settled_by(stored);
  readings_ = possible_axes(stored, placing);
  if (std::ranges::count(readings_, reading.axes) == 0) readings_.push_back(reading.axes);
  QStringList texts;
  for (const PathAxes axes : readings_) texts << qs(axes_text(axes, stored, placing));
  set_options(axes_, texts);
  axes_->setCurrentIndex(static_cast<int>(std::ranges::find(readings_, reading.axes) - readings_.begin()));
  order_->setVisible(placing.is_pair());
  reading_->setVisible(placing.is_pair() || readings_.size() > 1);
  order_->set_current(reading.is_x_first(placing) ? 1 : 0);
}

void LocationsPanel::change_reading() {
  Step step = *session_.document.current_step();
  step.reading = {readings_[axes_->currentIndex()],
                  order_->isHidden() ? std::nullopt : std::optional(order_->current() == 1),
                  step.reading.ignores_names};
  const std::optional<Error> error = session_.document.replace_step(tr("Change reading"), step);
  refresh();
  if (error) set_note(error_, QString::fromUtf8(error->what()));
}

}  // namespace fovea::ui
