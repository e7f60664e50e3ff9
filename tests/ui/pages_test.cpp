#include <QRegularExpression>
#include <QXmlStreamReader>
#include "tests/app/program.h"
#include "tests/ui/driver.h"

namespace fovea::test {

namespace {

struct PrintedWord {
  QString text;
  QRectF box;
};

// As Poppler finds them, in points.
struct PrintedPage {
  QRectF box;
  std::vector<PrintedWord> words;

  explicit PrintedPage(const QString& file) {
    QXmlStreamReader xml(shell("pdftotext -bbox " + file + " -").out);
    const auto number = [&](const char* name) { return xml.attributes().value(name).toDouble(); };
    while (!xml.atEnd()) {
      if (xml.readNext() != QXmlStreamReader::StartElement) continue;
      if (xml.name() == u"page") box = QRectF(0, 0, number("width"), number("height"));
      if (xml.name() != u"word") continue;
      const QRectF place(QPointF(number("xMin"), number("yMin")), QPointF(number("xMax"), number("yMax")));
      words.push_back({xml.readElementText(), place});
    }
  }

  QRectF place_of(const QString& text) const {
    const auto found = std::ranges::find(words, text, &PrintedWord::text);
    if (found == words.end()) throw std::runtime_error("the page lacks " + text.toStdString());
    return found->box;
  }
};

QString example_page(int example, const QString& flags) {
  return QString("fovea render \"$SOURCE\"/resources/examples/%1-*.fovea -o page.pdf ").arg(example) + flags;
}

// Twelve images, each of one colour that tells its position.
void write_batch_workspace() {
  std::vector<std::uint8_t> pixels;
  for (Index i = 0; i < Index{12} * 16 * 16; ++i)
    pixels.insert(pixels.end(), {static_cast<std::uint8_t>(i / 256), 90, 0});
  save_tensor(Tensor::from({12, 16, 16, 3}, pixels), scratch_path("batch.npy"));
  save_tensor(stateless_random_uniform({{12, 3, 2}}), scratch_path("paths.npy"));
  write_file(scratch_path("batch.fovea"), R"({"fovea_workspace": 2,
      "tensors": [{"id": 1, "name": "x", "path": "batch.npy"}, {"id": 2, "name": "g", "path": "paths.npy"}],
      "steps": [{"id": 3, "op": "extract_glimpse", "inputs": {"input": {"from": 1}, "offsets": {"from": 2}},
                 "parameters": {"size": "4,4"}}]})");
}

}  // namespace

class PagesTest : public QObject {
  Q_OBJECT

 private slots:
  void a_page_has_the_width_asked_for_and_text_keeps_its_size() {
    std::optional<QSizeF> title;
    for (const auto& [width, points] :
         {std::pair("85mm", 85 / 25.4 * 72), {"7in", 504}, {"column", 85 / 25.4 * 72}}) {
      QCOMPARE(shell(example_page(12, QString("--text-size=8 --width=") + width)).error, "");
      const PrintedPage page("page.pdf");
      QVERIFY2(std::abs(page.box.width() - points) < 0.01, qPrintable(QString::number(page.box.width())));
      const QSizeF size = page.place_of("attends").size();
      QVERIFY(std::abs(size.width() / title.value_or(size).width() - 1) < 0.01);
      title = size;
    }
    FOVEA_COMMAND_REFUSES(example_page(12, "--width=85"), "with its unit");
  }

  void no_text_overlaps_or_leaves_the_page_data() {
    QTest::addColumn<int>("example");
    QTest::addColumn<QString>("width");
    for (int example = 1; example <= 14; ++example) {
      for (const char* width : {"column", "two-columns"})
        QTest::addRow("%d %s", example, width) << example << width;
    }
  }

  void no_text_overlaps_or_leaves_the_page() {
    QFETCH(int, example);
    QFETCH(QString, width);
    QCOMPARE(shell(example_page(example, "--letters=true --width=" + width)).error, "");
    const PrintedPage page("page.pdf");
    QVERIFY(page.words.size() > 4);
    for (const PrintedWord& word : page.words) {
      // A word's box includes the font's room above and below its ink.
      const double room = 0.2 * std::min(word.box.height(), word.box.width());
      const QRectF ink = word.box.marginsRemoved({room / 2, room, room / 2, room});
      QVERIFY2(page.box.contains(ink), qPrintable(word.text));
      for (const PrintedWord& other : page.words)
        QVERIFY2(&other == &word || !ink.intersects(other.box), qPrintable(word.text + " on " + other.text));
    }
  }

  void the_chosen_images_lie_in_their_columns_with_their_captions() {
    write_batch_workspace();
    write_file(scratch_path("names.txt"), "a0\na1\na2\na3\na4\na5\na6\na7\na8\na9\na10\na11\n");
    QCOMPARE(shell("for f in png pdf; do fovea render batch.fovea --width=85mm --images=9,2,4-5 --columns=2 "
                   "--tile-captions=names.txt -o chosen.$f; done")
                 .error,
             "");
    const QImage picture(QString::fromStdString(scratch_path("chosen.png")));
    std::map<int, int> areas;
    Dims order;
    for (int i = 0; i < picture.width() * picture.height(); ++i) {
      const QRgb colour = picture.pixel(i % picture.width(), i / picture.width());
      if (qGreen(colour) == 90 && qBlue(colour) == 0 && ++areas[qRed(colour)] == 2000)
        order.push_back(qRed(colour));
    }
    QCOMPARE(order, (Dims{9, 2, 4, 5}));
    const PrintedPage page("chosen.pdf");
    QCOMPARE(page.place_of("a9").top(), page.place_of("a2").top());
    QVERIFY(page.place_of("a4").top() > page.place_of("a9").bottom());
    FOVEA_COMMAND_REFUSES("fovea render batch.fovea --images=12 -o x.png", "images");
  }

  void the_workspace_keeps_the_page_that_the_dialog_set() {
    write_batch_workspace();
    Driver driver;
    driver.open(scratch_path("batch.fovea"));
    driver.choose("Figure");
    driver.type("images", "3,1");
    driver.type("width", "60 mm");
    driver.type("tile captions", "\"three, <b>\",one");
    driver.press("Accept");
    driver.answer_dialog(scratch_path("dialog.png"));
    driver.choose("Save");
    QCOMPARE(shell("fovea render batch.fovea -o kept.png && cmp kept.png dialog.png").status, 0);
    QCOMPARE(shell("fovea render batch.fovea -o kept.pdf").error, "");
    QVERIFY(PrintedPage("kept.pdf").place_of("<b>").right() < 60 / 25.4 * 72 / 2);
  }
};

FOVEA_TEST(PagesTest)

}  // namespace fovea::test

#include "pages_test.moc"
