#include "core/io/csv_writer.h"

#include <cmath>

#include <utility>
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/io/table_cells.h"

namespace fovea {
namespace {

// Bare digits there could pass for a header, or `0,5` for one number. Readers of integers take the sign.
std::string first_row_cell(const Tensor& table, Index column, Index width) {
  std::string text = csv_cell(table.flat_at(column));
  if (!is_written_whole(text)) return text;
  if (is_floating(table.dtype())) return text + ".0";
  const bool is_doubtful =
      column + 1 == width && table.flat_at(0).to_double() == 0 && table.size() > width &&
      (text == std::to_string(column) || (width == 2 && table.flat_at(1).to_double() > 0));
  return is_doubtful ? "+" + text : text;
}

}  // namespace

std::string csv_cell(const Scalar& value) {
  return is_floating(value.dtype()) ? Scalar::rounded(DType::float64, value.to_double()).text()
                                    : value.text();
}

std::string csv_text_cell(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char c) { return c < ' '; }, ' ');
  const bool is_formula = trim(text).find_first_of("=+-@") == 0;
  return (is_formula ? "\"'" : "\"") + replace_all(text, "\"", "\"\"") + '"';
}

void write_csv(const Tensor& table, AtomicFile& file, const Context& context) {
  if (table.rank() > 2 || table.size() == 0)
    refuse(file.name(), "a table needs a value and at most two axes, and this is {}",
           spec_text(table.spec()));
  const Index width = table.rank() == 2 ? table.dims()[1] : 1;
  // The threads turn a few pieces into text, which are then written in order.
  constexpr Index kPiece = 8192;
  Lines texts(4 * static_cast<std::size_t>(context.thread_count()));
  context.in_order().for_chunks(table.size(), kPiece * std::ssize(texts), [&](Range batch) {
    context.unreported().for_chunks(batch.size(), kPiece, [&](Range piece) {
      std::string text;
      for (Index i = batch.start + piece.start; i < batch.start + piece.stop; ++i) {
        text += i < width ? first_row_cell(table, i, width) : csv_cell(table.flat_at(i));
        text += (i + 1) % width == 0 ? '\n' : ',';
      }
      texts[piece.start / kPiece] = std::move(text);
    });
    for (std::string& text : texts) file.write(std::exchange(text, {}));
  });
}

}  // namespace fovea
