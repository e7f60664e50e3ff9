#include "ui/dialogs/reading_dialog.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QPlainTextEdit>

#include "core/io/table.h"
#include "core/io/table_cells.h"
#include "ui/widgets/controls.h"

namespace fovea::ui {
namespace {

constexpr Index kPreviewedRows = 200;

// The lines around the first that a question names, which is marked.
Lines numbered_lines(std::string_view text, const std::vector<Doubt>& doubts) {
  constexpr std::size_t kLongestShown = 400;
  const auto is_asked_about = [&](Index line) {
    return std::ranges::any_of(doubts, [line](const Doubt& doubt) { return doubt.line() == line; });
  };
  const Index first = doubts.empty() || doubts[0].line() < 8 ? 1 : doubts[0].line() - 4;
  Lines shown;
  TableLines lines(text);
  for (auto line = lines.next(); line && line->number < first + kPreviewedRows; line = lines.next()) {
    if (line->number >= first)
      shown.push_back(fmt::format("{} {:>4}  {}", is_asked_about(line->number) ? "▶" : " ", line->number,
                                  line->whole.substr(0, kLongestShown)));
  }
  return shown;
}

Lines rows_from(const Tensor& table, Index first) {
  constexpr Index kMostColumns = 40;
  std::vector<Lines> rows;
  for (Index row = first; row < std::min(table.dims()[0], first + kPreviewedRows); ++row) {
    rows.push_back({fmt::format("[{}]", row)});
    for (Index column = 0; column < std::min(table.dims()[1], kMostColumns); ++column)
      rows.back().push_back(table.at({row, column}).text());
  }
  return table_lines(rows);
}

}  // namespace

struct ReadingDialog::Attempt {
  std::vector<Doubt> doubts;
  Choices choices;
  Lines lines;
  Lines rows;
  Lines notes;
  std::string failure;
};

ReadingDialog::ReadingDialog(Doubtful subject, QWidget* window)
    : FormDialog(window, tr("How is %1 to be read?").arg(qs(subject.name)), tr("Open"), false),
      subject_(std::move(subject)),
      lines_(make_text_pane(tr("Lines of the file"))),
      values_(make_text_pane(tr("Values as read"))) {
  auto* preview = new QWidget;
  preview->setMinimumSize(520, 400);
  auto* column = make_layout<QVBoxLayout>(preview, {}, 6);
  for (QPlainTextEdit* pane : {lines_, values_}) {
    column->addWidget(make_heading(pane->accessibleName()));
    column->addWidget(pane, 1);
  }
  add_preview(preview);
  for (const ReadingChoice& choice : reading_choices()) {
    answers_[choice.name] = add_choice(qs(replace_all(choice.name, "_", " ")), {}, qs(choice.help));
    show_row(answers_[choice.name], false);
  }
  connect(&job_, &Job::failed, this, &ReadingDialog::show_error);
  refresh();
}

// One answer can raise the next question, or take it away, so each attempt starts with no doubt settled.
ReadingDialog::Attempt ReadingDialog::attempt(const Doubtful& subject, const Choices& preferred,
                                              const Context& context) {
  Attempt result;
  for (const ReadingChoice& choice : reading_choices()) {
    if (choice.has_default && preferred.contains(choice.name))
      result.choices[choice.name] = preferred.at(choice.name);
  }
  FileOrigin origin = subject.origin;
  Tensor tensor;
  while (!tensor && result.failure.empty()) {
    origin.reading.choices = result.choices;
    try {
      tensor = origin ? origin.load(context)
                      : parse_pasted_text(subject.pasted, with_reading(context, origin.reading));
    } catch (const Doubt& doubt) {
      const auto liked = preferred.find(doubt.choice);
      const bool suits = liked != preferred.end() && std::ranges::count(doubt.answers, liked->second) > 0;
      const bool is_asked_again = std::ranges::count(result.doubts, doubt.choice, &Doubt::choice) > 0;
      if (is_asked_again) result.failure = doubt.question;
      if (is_asked_again) break;
      result.choices[doubt.choice] = suits ? liked->second : doubt.answers[0];
      result.doubts.push_back(doubt);
      result.notes.push_back(doubt.question + ".");
    } catch (const Error& error) {
      result.failure = error.what();
    }
  }
  const std::string text = origin ? text_of_table(origin.paths[0]) : subject.pasted;
  result.lines = numbered_lines(text, result.doubts);
  if (!tensor) return result;
  const Index line = result.doubts.empty() ? 0 : result.doubts[0].line();
  result.rows = tensor.rank() == 2
                    ? rows_from(tensor, std::max<Index>(0, std::min(line, tensor.dims()[0]) - 8))
                    : Lines{spec_text(tensor.spec())};
  result.notes.push_back(fmt::format("This gives {}.", spec_text(tensor.spec())));
  if (const Lines& aside = report_of(tensor).set_aside; !aside.empty())
    result.notes.push_back("Set aside: " + first_few(aside) + ".");
  return result;
}

void ReadingDialog::refresh() {
  Choices preferred = subject_.origin.reading.choices;
  for (const auto& [name, box] : answers_) {
    if (box->count() > 0) preferred[name] = box->currentText().toStdString();
  }
  await_preview();
  job_.start(std::bind_front(&ReadingDialog::attempt, subject_, preferred),
             [this](const Attempt& result) { present(result); });
}

void ReadingDialog::present(const Attempt& attempt) {
  choices_ = attempt.choices;
  for (const ReadingChoice& choice : reading_choices()) {
    QComboBox* box = answers_.at(choice.name);
    show_row(box, choices_.contains(choice.name));
    if (!choices_.contains(choice.name)) continue;
    const auto doubt = std::ranges::find(attempt.doubts, choice.name, &Doubt::choice);
    QStringList options;
    for (const std::string& answer : doubt == attempt.doubts.end() ? choice.answers : doubt->answers)
      options << qs(answer);
    set_options(box, options);
    box->setCurrentText(qs(choices_.at(choice.name)));
    // Until there was a question, only Cancel could take the keys.
    if (lines_->toPlainText().isEmpty()) box->setFocus();
  }
  lines_->setPlainText(qs(join(attempt.lines, "\n")));
  values_->setPlainText(qs(join(attempt.rows, "\n")));
  attempt.failure.empty() ? show_preview({}, qs(join(attempt.notes, "\n\n")))
                          : show_error(qs(attempt.failure));
}

}  // namespace fovea::ui
