#include "ui/forms/param_field.h"

#include <QCheckBox>
#include <QComboBox>
#include <QGuiApplication>
#include <QMenu>
#include <QRandomGenerator>

#include "ui/forms/free_dims_field.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/segments.h"
#include "ui/widgets/value_edit.h"

namespace fovea::ui {
namespace {

class FlagField final : public ParamField {
 public:
  explicit FlagField(const Param& param) : box_(new QCheckBox(qs(param.name))) {
    describe(box_, qs(param.name), qs(param.help));
    make_layout<QHBoxLayout>(this)->addWidget(box_);
    connect(box_, &QCheckBox::clicked, this, [this](bool on) { emit edited(on ? "true" : "false"); });
  }

  void show_value(const QString& text, const std::optional<Spec>& /*data*/) override {
    box_->setChecked(text == "true");
  }

 private:
  QCheckBox* box_;
};

class ChoiceField final : public ParamField {
 public:
  explicit ChoiceField(const Param& param) {
    constexpr int kMostLettersSideBySide = 12;
    for (const std::string& choice : param.choices) choices_ << qs(choice);
    QWidget* editor = nullptr;
    const auto choose = [this](int index) { emit edited(choices_[index]); };
    if (choices_.size() <= 3 && choices_.join("").size() <= kMostLettersSideBySide) {
      editor = segments_ = new Segments(choices_);
      connect(segments_, &Segments::chosen, this, choose);
    } else {
      editor = combo_ = new QComboBox;
      combo_->addItems(choices_);
      combo_->setPlaceholderText(tr("default"));
      connect(combo_, &QComboBox::activated, this, choose);
    }
    describe(editor, qs(param.name), qs(param.help));
    make_layout<QHBoxLayout>(this)->addWidget(editor);
  }

  void show_value(const QString& text, const std::optional<Spec>& /*data*/) override {
    const auto index = static_cast<int>(choices_.indexOf(text));
    segments_ ? segments_->set_current(index) : combo_->setCurrentIndex(index);
  }

 private:
  QStringList choices_;
  Segments* segments_ = nullptr;
  QComboBox* combo_ = nullptr;
};

// One number, a pair of them, or a whole list in one box.
class NumbersField final : public ParamField {
 public:
  NumbersField(const Param& param, const std::vector<const Backend*>& backends)
      : param_(param), backends_(backends) {
    auto* row = make_layout<QHBoxLayout>(this, {}, 5);
    const QStringList parts = param.kind == ParamKind::size
                                  ? QStringList{"h", "w"}
                                  : (param.kind == ParamKind::seed ? QStringList{"0", "1"} : QStringList{""});
    using Stepping = ValueEdit::Stepping;
    const bool is_list =
        param.kind == ParamKind::dims || param.kind == ParamKind::reals || param.kind == ParamKind::text;
    for (const QString& part : parts) {
      auto* edit = new ValueEdit(
          param.kind == ParamKind::real ? Stepping::real : (is_list ? Stepping::none : Stepping::integer));
      describe(edit, (qs(param.name) + " " + part).trimmed(),
               qs(param.help) + (is_list ? "" : tr(" Up and Down step it.")));
      if (param.kind == ParamKind::size) edit->set_prefix(part);
      connect(edit, &ValueEdit::entered, this, &NumbersField::send);
      row->addWidget(edits_.emplace_back(edit));
    }
    if (!param.named_values.empty()) {
      row->addWidget(names_ = make_menu_button({}, new QMenu(this)));
      describe(names_, tr("%1 by name").arg(qs(param.name)));
      connect(names_->menu(), &QMenu::aboutToShow, this, &NumbersField::list_names);
    }
    if (param.kind != ParamKind::seed) return;
    auto* die = new QToolButton;
    die->setIcon(QIcon(":/icons/die.svg"));
    die->setStyleSheet("padding: 2px");
    describe(die, tr("Roll seed"), tr("Roll new seeds. With Shift they use all 64 bits."));
    connect(die, &QToolButton::clicked, this, &NumbersField::roll);
    row->addWidget(die);
  }

  void show_value(const QString& text, const std::optional<Spec>& /*data*/) override {
    const bool is_seed = param_.kind == ParamKind::seed;
    if (is_seed) edits_[1]->setHidden(param_.may_be_single && !text.contains(','));
    if (names_) {
      const auto named = std::ranges::find(param_.named_values, text.toLongLong(), &NamedValue::value);
      names_->setText(named == param_.named_values.end() ? "" : qs(named->name));
    }
    // Long seeds need a line each.
    const bool stacked = is_seed && std::max(text.section(',', 0, 0).size(), text.section(',', 1).size()) > 8;
    static_cast<QBoxLayout*>(layout())->setDirection(stacked ? QBoxLayout::TopToBottom
                                                             : QBoxLayout::LeftToRight);
    for (int i = 0; i < std::ssize(edits_); ++i)
      edits_[i]->show_value(edits_.size() == 1 ? text : text.section(',', i, i == 0 ? 0 : -1));
  }

 private:
  void send() {
    QStringList parts;
    for (const ValueEdit* edit : edits_) {
      if (!edit->isHidden()) parts << edit->text().trimmed();
    }
    emit edited(parts.join(','));
  }

  // Only now, since asking a backend may wake its driver.
  void list_names() {
    QMenu& menu = *names_->menu();
    const auto add = [&](const QString& name, Index value) {
      menu.addAction(name, this, [=, this] { emit edited(QString::number(value)); });
    };
    menu.clear();
    for (const Backend* backend : backends_) {
      if (const std::optional<NamedValue> own = backend->own_value(param_.name))
        add(tr("This machine: %1").arg(qs(own->name)), own->value);
    }
    for (const NamedValue& named : param_.named_values) add(qs(named.name), named.value);
  }

  void roll() {
    QRandomGenerator& random = *QRandomGenerator::global();
    const bool wide = QGuiApplication::keyboardModifiers().testFlag(Qt::ShiftModifier);
    const auto seed = [&] {
      return wide ? static_cast<qint64>(random.generate64()) : random.bounded(100000);
    };
    emit edited(edits_[1]->isHidden() ? QString::number(static_cast<quint64>(seed()))
                                      : QString("%1,%2").arg(seed()).arg(seed()));
  }

  const Param& param_;
  const std::vector<const Backend*>& backends_;
  QToolButton* names_ = nullptr;
  std::vector<ValueEdit*> edits_;
};

}  // namespace

ParamField* ParamField::make(const Op& op, const Param& param, const std::vector<const Backend*>& backends) {
  switch (param.kind) {
    case ParamKind::flag: return new FlagField(param);
    case ParamKind::choice: return new ChoiceField(param);
    case ParamKind::free_dims: return new FreeDimsField(op, param);
    default: return new NumbersField(param, backends);
  }
}

}  // namespace fovea::ui
