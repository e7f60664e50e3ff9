#include "ui/figure/layout.h"

#include <QRegularExpression>

#include "ui/widgets/controls.h"
#include "ui/widgets/theme.h"

namespace fovea::ui {
namespace {

constexpr int kWidestRow = 1500;
constexpr int kNarrowestLabelled = 230;

// A drawing, and where its rows and columns of pictures lie.
struct Placed {
  Drawing drawing{{0, 0}};
  std::vector<QRectF> rows;
  std::vector<QRectF> columns;

  void add(const Placed& part, QPoint at) {
    drawing.add(part.drawing, at);
    drawing.size = drawing.size.expandedTo(part.drawing.size + QSize(at.x(), at.y()));
    for (const QRectF& row : at.x() == 0 ? part.rows : std::vector<QRectF>())
      rows.push_back(row.translated(at));
    for (const QRectF& column : at.y() == 0 ? part.columns : std::vector<QRectF>())
      columns.push_back(column.translated(at));
  }
};

bool is_same_bar(const Colouring& a, const Colouring& b) {
  return a.map == b.map &&
         (a.tiles || b.tiles ? a.tiles && b.tiles : a.lo == b.lo && a.hi == b.hi && a.knee == b.knee);
}

QString lettered(Index number, const QString& text) {
  QString letters;
  for (++number; number > 0; number = (number - 1) / 26)
    letters.prepend(QChar('a' + static_cast<int>((number - 1) % 26)));
  return QString("(%1) %2").arg(letters, text).trimmed();
}

class PageLayout {
 public:
  PageLayout(const std::vector<Block>& blocks, const FigureOptions& options, const PagePlan& plan)
      : blocks_(blocks), options_(options), page_(options.page), plan_(plan) {
    for (const Block& block : blocks) {
      for (const Panel& panel : block.panels) panels_.push_back(&panel);
    }
  }

  Drawing page(const QString& caption) const {
    const Drawing body = with_captions(blocks_in_rows());
    const bool has_caption = options_.caption && !caption.isEmpty();
    const int width = plan_.width > 0
                          ? plan_.width
                          : std::max(body.size.width(), has_caption || !options_.title.isEmpty() ? 320 : 0);
    Drawing all{{width, 0}};
    const auto add = [&all](const Drawing& part, int left = 0) {
      if (all.size.height() > 0 && part.size.height() > 0) all.size.rheight() += 4;
      put_below(all, part, left);
    };
    add(paragraph(options_.title, width, bold_figure_font(plan_.width > 0 ? 14 : 17), theme().text));
    add(body, std::max(0, width - body.size.width()) / 2);
    const std::vector<const Panel*> shared = shared_bars();
    for (const Panel* panel : shared)
      add(colour_bar(panel->colour_bar.value_or(Colouring()), width, shared.size() > 1 ? panel->name : ""));
    add(legend(legend_entries(), width));
    if (has_caption) add(paragraph(caption, width, figure_font(), theme().muted));
    // A page of a given width goes into a column, which has its own margins.
    const int margin = plan_.width > 0 ? 0 : 14;
    Drawing page{{width + 2 * margin, all.size.height() + 2 * margin},
                 theme().canvas,
                 {},
                 plan_.unit,
                 plan_.width > 0};
    page.add(all, QPoint(margin, margin));
    return page;
  }

 private:
  bool has_several() const { return blocks_.size() > 1; }

  Index sharers_of(const Panel& panel) const {
    return std::ranges::count_if(panels_, [&](const Panel* other) {
      return panel.colour_bar && other->colour_bar && is_same_bar(*panel.colour_bar, *other->colour_bar);
    });
  }

  // How many panels from this one on share its bar, if they are side by side and no other does; otherwise 0.
  Index run_from(const Block& block, Index first) const {
    const Index count = sharers_of(block.panels[first]);
    if (count > 1 && (has_several() || block.is_stacked || first + count > std::ssize(block.panels)))
      return 0;
    const auto shares = [&](const Panel& other) {
      return other.colour_bar &&
             is_same_bar(*other.colour_bar, block.panels[first].colour_bar.value_or(Colouring()));
    };
    return std::all_of(block.panels.begin() + first, block.panels.begin() + first + count, shares) ? count
                                                                                                   : 0;
  }

  std::vector<const Panel*> shared_bars() const {
    std::vector<const Panel*> firsts;
    for (const Panel* panel : options_.colour_bar ? panels_ : std::vector<const Panel*>()) {
      const auto is_same = [&](const Panel* first) {
        return is_same_bar(first->colour_bar.value_or(Colouring()), panel->colour_bar.value_or(Colouring()));
      };
      if (sharers_of(*panel) > 1 && std::ranges::none_of(firsts, is_same)) firsts.push_back(panel);
    }
    if (!has_several())
      std::erase_if(firsts, [&](const Panel* first) {
        return run_from(blocks_[0], first - blocks_[0].panels.data()) > 0;
      });
    return firsts;
  }

  Legend legend_entries() const {
    Legend entries;
    for (const Panel* panel :
         page_.has_legend.value_or(options_.labels) ? panels_ : std::vector<const Panel*>()) {
      for (const LegendEntry& entry : panel->legend) {
        if (std::ranges::count(entries, entry.text, &LegendEntry::text) == 0) entries.push_back(entry);
      }
    }
    return entries;
  }

  Drawing heading_of(const Block& block, Index number, int width) const {
    const Panel& panel = block.panels[number];
    // Captions take the place of the views' own names, and a lone view in a paper needs none.
    const bool is_named = options_.labels && (page_.images.empty() || !has_several()) &&
                          (block.is_stacked ? page_.row_captions : page_.column_captions).empty() &&
                          (plan_.width == 0 || block.panels.size() > 1);
    QString name = is_named ? panel.name : "";
    if (page_.has_letters == true && !has_several()) name = lettered(number, name);
    Drawing heading = paragraph(name, width, bold_figure_font(), theme().text);
    // Files, types and shapes are for the author, and not for the reader.
    const QString detail = plan_.width > 0
                               ? panel.detail.section("   ", 0, 0)
                                     .remove(QRegularExpression(R"(.*(\d×\d|\.\w{2,11}$|^step \d+$).*)"))
                               : panel.detail;
    if (is_named) put_below(heading, paragraph(detail.simplified(), width, figure_font(), theme().muted));
    return heading;
  }

  Placed panels_of(const Block& block) const {
    std::vector<Drawing> headings;
    int heading_height = 0;
    int height = 0;
    for (Index i = 0; i < std::ssize(block.panels); ++i) {
      const Panel& panel = block.panels[i];
      const bool needs_room =
          plan_.block_width == 0 && (options_.labels || (options_.colour_bar && panel.colour_bar));
      headings.push_back(heading_of(block, i,
                                    std::max({panel.content.size.width(), needs_room ? kNarrowestLabelled : 0,
                                              block.is_stacked ? plan_.block_width : 0})));
      heading_height = std::max(heading_height, headings.back().size.height());
      height = std::max(height, panel.content.size.height());
    }
    Placed all;
    std::vector<int> lefts;
    for (Index i = 0; i < std::ssize(block.panels); ++i) {
      lefts.push_back(i == 0 ? 0 : all.drawing.size.width() + kPanelGap);
      const Panel& panel = block.panels[i];
      Placed column{headings[i]};
      if (!block.is_stacked)
        column.drawing.size.setHeight(
            heading_height + (plan_.block_width > 0 ? 0 : (height - panel.content.size.height()) / 2));
      const QPoint at((column.drawing.size.width() - panel.content.size.width()) / 2,
                      column.drawing.size.height());
      put_below(column.drawing, panel.content, at.x());
      const bool counts_tiles = panels_.size() == 1 && !panel.tile_rows.empty();
      const std::vector whole = {QRectF({}, QSizeF(panel.content.size))};
      for (const QRectF& row : counts_tiles ? panel.tile_rows : whole)
        column.rows.push_back(row.translated(at));
      for (const QRectF& tile : counts_tiles ? panel.tile_columns : whole)
        column.columns.push_back(tile.translated(at));
      if (!block.is_stacked) column.drawing.size.setHeight(heading_height + height);
      if (options_.colour_bar && panel.colour_bar && sharers_of(panel) == 1)
        put_below(column.drawing, colour_bar(*panel.colour_bar, column.drawing.size.width()));
      const QSize so_far = all.drawing.size;
      all.add(column, i == 0
                          ? QPoint()
                          : (block.is_stacked ? QPoint(0, so_far.height() + (has_several() ? 1 : kPanelGap))
                                              : QPoint(lefts.back(), 0)));
    }
    lefts.push_back(all.drawing.size.width() + kPanelGap);
    for (Index i = 0; options_.colour_bar && i < std::ssize(block.panels); ++i) {
      if (const Index count = run_from(block, i); count > 1)
        all.add({colour_bar(block.panels[i].colour_bar.value_or(Colouring()),
                            lefts[i + count] - lefts[i] - kPanelGap)},
                {lefts[i], heading_height + height});
    }
    return all;
  }

  Placed blocks_in_rows() const {
    std::vector<Placed> parts;
    int widest = std::max(1, plan_.block_width);
    for (const Block& block : blocks_)
      widest = std::max(widest, parts.emplace_back(panels_of(block)).drawing.size.width());
    const int gap = plan_.block_gap();
    const Index count = std::ssize(parts);
    const Index across =
        plan_.across > 0 ? plan_.across : balanced_columns(count, (kWidestRow + gap) / (widest + gap));
    Placed body;
    for (Index first = 0; first < count; first += across) {
      // The headings of a row are equally tall, so that the panels under them line up.
      std::vector<Drawing> headings;
      int tallest = 0;
      for (Index i = first; i < std::min(first + across, count); ++i) {
        const int width = across < count || plan_.block_width > 0 ? widest : parts[i].drawing.size.width();
        const QString text =
            page_.has_letters == true && has_several() ? lettered(i, blocks_[i].heading) : blocks_[i].heading;
        headings.push_back(
            page_.images.empty()
                ? paragraph(text, width, bold_figure_font(), plan_.width > 0 ? theme().text : theme().accent)
                : paragraph(text, width, figure_font(), theme().text, Qt::AlignHCenter));
        tallest = std::max(tallest, headings.back().size.height());
      }
      Placed row;
      for (Index i = 0; i < std::ssize(headings); ++i) {
        Placed part{headings[i]};
        part.add(parts[first + i], {0, tallest});
        for (const QRectF& column : tallest > 0 ? parts[first + i].columns : std::vector<QRectF>())
          part.columns.push_back(column);
        row.add(part, {i == 0 ? 0 : row.drawing.size.width() + gap, 0});
      }
      body.add(row, {0, first == 0 ? 0 : body.drawing.size.height() + gap});
    }
    return body;
  }

  Drawing with_captions(const Placed& body) const {
    Drawing all{{plan_.inset + body.drawing.size.width(), 0}};
    for (std::size_t i = 0; i < std::min(body.columns.size(), page_.column_captions.size()); ++i) {
      const Drawing caption = paragraph(qs(page_.column_captions[i]), qRound(body.columns[i].width()),
                                        figure_font(), theme().text, Qt::AlignHCenter);
      all.add(caption, {plan_.inset + body.columns[i].left(), 0});
      all.size.setHeight(std::max(all.size.height(), caption.size.height()));
    }
    // Fewer captions than rows are those of each block's views, and repeat.
    const std::size_t views = blocks_[0].is_stacked ? blocks_[0].panels.size() : 0;
    const bool repeats = views > 1 && page_.row_captions.size() == views;
    for (std::size_t i = 0; i < body.rows.size() && (repeats || i < page_.row_captions.size()); ++i) {
      const Drawing caption =
          paragraph(qs(page_.row_captions[i % page_.row_captions.size()]), plan_.inset - kPanelGap / 2,
                    figure_font(), theme().text, Qt::AlignRight);
      all.add(caption, {0, all.size.height() + body.rows[i].center().y() - caption.size.height() / 2.0});
    }
    put_below(all, body.drawing, plan_.inset);
    return all;
  }

  const std::vector<Block>& blocks_;
  const FigureOptions& options_;
  const PageOptions& page_;
  const PagePlan& plan_;
  std::vector<const Panel*> panels_;
};

}  // namespace

Drawing lay_out_figure(const std::vector<Block>& blocks, const QString& caption, const FigureOptions& options,
                       const PagePlan& plan, std::optional<QSize> size) {
  Drawing page = PageLayout(blocks, options, plan).page(caption);
  page.size = size.value_or(page.size);
  return page;
}

}  // namespace fovea::ui
