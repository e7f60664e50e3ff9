#include <QCheckBox>
#include <QImageReader>
#include <QXmlStreamReader>

#include "core/fovea.h"
#include "core/tensor/values.h"
#include "tests/app/program.h"
#include "tests/ui/driver.h"
#include "ui/figure/figure_file.h"

namespace fovea::test {
namespace {

QImage picture_in(const QString& name) {
  return QImage(QString::fromStdString(scratch_path("")) + name).convertToFormat(QImage::Format_ARGB32);
}

// `example` is its number or its whole name.
QString rendering(const QString& example, const QString& words) {
  return "fovea render \"$SOURCE\"/resources/examples/" + example.section('-', 0, 0) + "-*.fovea " + words;
}

// Of two pictures reduced to one size, from 0 to 255. Renderers differ at edges, which that averages away.
double mean_difference(const QImage& a, const QImage& b) {
  const QSize size = a.size() / 12;
  const QImage first = a.scaled(size, Qt::IgnoreAspectRatio, Qt::SmoothTransformation);
  const QImage second = b.scaled(size, Qt::IgnoreAspectRatio, Qt::SmoothTransformation);
  double sum = 0;
  for (qsizetype i = 0; i < first.sizeInBytes(); ++i)
    sum += std::abs(first.constBits()[i] - second.constBits()[i]);
  return sum / (3.0 * size.width() * size.height());
}

struct SvgContents {
  QString text;
  std::vector<QImage> images;
  QSet<QString> elements;

  explicit SvgContents(const std::string& name) {
    QXmlStreamReader xml(QByteArray::fromStdString(read_whole_file(scratch_path(name))));
    while (!xml.atEnd()) {
      if (xml.readNext() != QXmlStreamReader::StartElement) continue;
      elements << xml.name().toString();
      if (xml.name() == u"image")
        images.push_back(QImage::fromData(
            QByteArray::fromBase64(xml.attributes().value("xlink:href").toLatin1().split(',').last())));
      if (xml.name() == u"text") text += xml.readElementText() + "\n";
    }
    if (xml.hasError()) throw std::runtime_error(xml.errorString().toStdString());
  }
};

std::vector<QImage> gif_frames(const std::string& name) {
  QImageReader reader(QString::fromStdString(scratch_path(name)));
  std::vector<QImage> frames;
  for (QImage frame; reader.read(&frame);) frames.push_back(frame.convertToFormat(QImage::Format_ARGB32));
  return frames;
}

}  // namespace

class FiguresTest : public QObject {
  Q_OBJECT

 private slots:
  void a_contact_sheet_holds_every_image_and_each_path_stays_on_its_own() {
    constexpr Index kImages = 45;
    std::vector<std::uint8_t> pixels;
    for (Index i = 0; i < kImages * 16 * 16; ++i)
      pixels.insert(pixels.end(), {static_cast<std::uint8_t>(i / 256), 90, 0});
    save_tensor(Tensor::from({kImages, 16, 16, 3}, pixels), scratch_path("plain.npy"));
    const auto sheet_with = [](float reach) {
      std::vector<float> paths(kImages * 4);
      paths[4 * 12 + 3] = reach;
      save_tensor(Tensor::from({kImages, 2, 2}, paths), scratch_path("paths.npy"));
      write_file(scratch_path("sheet.fovea"),
                 R"({"fovea_workspace": 2, "view": {"steps": [{"id": 3, "input": "batch"}]},
          "tensors": [{"id": 1, "name": "x", "path": "plain.npy"}, {"id": 2, "name": "g", "path": "paths.npy"}],
          "steps": [{"id": 3, "op": "extract_glimpse", "inputs": {"input": {"from": 1}, "offsets": {"from": 2}},
                     "parameters": {"size": "4,4"}}]})");
      shell("fovea render sheet.fovea --views=Input -o sheet.png");
      return picture_in("sheet.png");
    };
    const QImage near = sheet_with(0);
    const QImage far = sheet_with(5);
    std::vector<QRect> tiles(kImages);
    QRect changed;
    for (int i = 0; i < near.width() * near.height(); ++i) {
      const QRect pixel(i % near.width(), i / near.width(), 1, 1);
      const QRgb colour = near.pixel(pixel.topLeft());
      if (qGreen(colour) == 90 && qBlue(colour) == 0 && qRed(colour) < kImages) tiles[qRed(colour)] |= pixel;
      if (far.pixel(pixel.topLeft()) != colour) changed |= pixel;
    }
    QVERIFY(std::ranges::all_of(tiles, [](const QRect& tile) { return tile.width() >= 100; }));
    QVERIFY(!changed.isEmpty() && tiles[12].contains(changed));
  }

  void closing_during_an_export_waits_for_it() {
    Driver driver;
    driver.open(ramp({3, 4}));
    driver.choose("Output as .npy");
    // Nothing settles in between, so the export is still under way.
    auto* name = driver.window.findChild<QFileDialog*>()->findChild<QLineEdit*>("fileNameEdit");
    name->setText(QString::fromStdString(scratch_path("late.npy")));
    QTest::keyClick(name, Qt::Key_Return);
    QCoreApplication::sendPostedEvents(&driver.window, QEvent::MetaCall);
    QVERIFY(driver.window.exporter().is_writing());
    QVERIFY(!driver.window.close());
    Driver::settle();
    QVERIFY(!driver.window.isVisible());
    FOVEA_SAME(load_tensor(scratch_path("late.npy")), ramp({3, 4}));
  }

  void an_export_or_a_save_never_replaces_a_source() {
    Driver driver;
    driver.open(ramp({3, 4}), "source.npy");
    driver.choose("softsign");
    for (const char* entry : {"Output as .npy", "Save as"}) {
      driver.choose(entry);
      driver.window.findChild<QFileDialog*>()->setOption(QFileDialog::DontConfirmOverwrite);
      driver.answer_dialog(scratch_path("source.npy"));
      QVERIFY(driver.text("Message").contains("would be lost"));
      driver.press("Dismiss");
    }
    FOVEA_SAME(load_tensor(scratch_path("source.npy")), ramp({3, 4}));
  }

  void every_example_opens_and_renders_data() {
    QTest::addColumn<QString>("words");
    const std::map<QString, QString> expected = {{"1", "normalized=false"},
                                                 {"2", "convention=tf2"},
                                                 {"3", "noise=gaussian"},
                                                 {"4", "of the image"},
                                                 {"5", "order=crd"},
                                                 {"6", "6 dropped"},
                                                 {"7", "9216 draws"},
                                                 {"8", "convention=torch"},
                                                 {"9", "axes=0,3,1,2"},
                                                 {"10", "7 different results"},
                                                 {"11", "layout=tokens"},
                                                 {"12", "of the class token"},
                                                 {"13", "3 of 100 with a score"},
                                                 {"14", "elements differ"}};
    for (const QString& name :
         QDir(QString::fromStdString(source_path("resources/examples"))).entryList(QDir::Files))
      QTest::newRow(qPrintable(name.chopped(6))) << expected.at(name.section('-', 0, 0));
  }

  void every_example_opens_and_renders() {
    QFETCH(QString, words);
    const QString example = QTest::currentDataTag();
    const auto json = nlohmann::json::parse(
        read_whole_file(source_path("resources/examples/" + example.toStdString() + ".fovea")));
    const QString title = QString::fromStdString(json["figure"]["title"]);
    Driver driver;
    driver.choose(title);
    QCOMPARE(driver.text("Prompt: caption").count('\n'), 1);
    QVERIFY(!driver.shows("Message") && !driver.shows("Prompt: changed sources") &&
            driver.window.saver().path().empty());
    for (const Step& step : driver.session.document.workspace().steps)
      QVERIFY(driver.session.results.tensor_of(step.id));

    for (const QString suffix : {"png", "svg", "pdf"})
      QCOMPARE(shell(rendering(example, "-o figure." + suffix)).error, "");
    QCOMPARE(
        shell(
            "rsvg-convert --zoom 2 figure.svg -o svg.png && pdftoppm -r 192 -png -singlefile figure.pdf pdf")
            .error,
        "");
    const QImage png = picture_in("figure.png");
    QImage blank = png;
    blank.fill(Qt::white);
    QVERIFY(mean_difference(png, blank) > 9);
    QCOMPARE(picture_in("svg.png").size(), png.size());
    for (const char* other : {"svg.png", "pdf.png"})
      QVERIFY2(mean_difference(png, picture_in(other)) < 3, other);
    for (const QString& text :
         {SvgContents("figure.svg").text, shell("pdftotext -layout figure.pdf -").out.simplified()})
      QVERIFY2(text.contains(title) && text.contains(words), qPrintable(text));
  }

  void pixels_are_exact_and_never_smoothed() {
    const Tensor photo =
        cast(stateless_multinomial(make_pattern({PatternKind::ones, {1, 256}}), {Index{20} * 30 * 3}),
             DType::uint8)
            .view({20, 30, 3});
    save_tensor(photo, scratch_path("noise.png"));
    write_file(
        scratch_path("bare.fovea"),
        R"({"fovea_workspace": 1, "tensors": [{"id": 1, "name": "noise", "path": "noise.png"}], "steps": [],
                                               "figure": {"labels": false, "background": "transparent"}})");
    QCOMPARE(shell("for f in png svg pdf; do fovea render bare.fovea --scale=3 -o bare.$f; done; pdfimages "
                   "-png bare.pdf inner")
                 .error,
             "");
    const QImage png = picture_in("bare.png");
    QCOMPARE(qAlpha(png.pixel(0, 0)), 0);
    const QImage source = picture_in("noise.png");
    constexpr int kPixelsACell = 54;
    QImage enlarged(source.size() * kPixelsACell, source.format());
    for (int y = 0; y < enlarged.height(); ++y) {
      for (int x = 0; x < enlarged.width(); ++x)
        enlarged.setPixel(x, y, source.pixel(x / kPixelsACell, y / kPixelsACell));
    }
    QRect middle = enlarged.rect();
    middle.moveCenter(png.rect().center());
    QCOMPARE(png.copy(middle), enlarged);
    QCOMPARE(SvgContents("bare.svg").images.at(0).convertToFormat(QImage::Format_ARGB32), enlarged);
    QCOMPARE(picture_in("inner-000.png"), enlarged);
  }

  void a_title_stays_text() {
    QCOMPARE(shell(rendering("6", "--title='<script>&amp; \"ü\" \1]]>' --background=dark -o text.svg")).error,
             "");
    const SvgContents svg("text.svg");
    QVERIFY2(svg.text.contains("<script>&amp; \"ü\"") && !svg.elements.contains("script"),
             qPrintable(svg.text));
    QCOMPARE(shell(rendering("6", "--title= --labels=false --caption=false --colour-bar=false -o plain.svg"))
                 .error,
             "");
    QVERIFY(!SvgContents("plain.svg").text.contains(QRegularExpression("[a-z]")));
    // The two views share one colour bar.
    QCOMPARE(SvgContents("plain.svg").images.size(), svg.images.size() - 1);
  }

  void a_gif_shows_the_numbered_frames() {
    QCOMPARE(
        shell(rendering("4", "--scale=1 -o path.gif;") + rendering("4", "--scale=1 --numbered -o frame.png"))
            .error,
        "");
    const std::vector<QImage> frames = gif_frames("path.gif");
    QCOMPARE(frames.size(), 6);
    for (int i = 0; i < 6; ++i) {
      const QImage exact = picture_in(QString("frame-00%1.png").arg(i));
      QCOMPARE(frames[i].size(), exact.size());
      QVERIFY(mean_difference(frames[i], exact) < 0.6 && mean_difference(frames[(i + 1) % 6], exact) > 1);
      QCOMPARE(frames[i].pixel(2, 2), qRgb(255, 255, 255));
    }
  }

  // Frames draw only what is new to the path, and a still draws all of it at once.
  void the_last_frame_holds_the_whole_path() {
    nlohmann::json workspace =
        nlohmann::json::parse(read_whole_file(source_path("resources/examples/4-retina-path.fovea")));
    workspace["view"]["glimpse"] = 5;
    write_file(scratch_path("last.fovea"), workspace.dump());
    QCOMPARE(
        shell("fovea render last.fovea --numbered -o grown.png; fovea render last.fovea -o still.png").error,
        "");
    QCOMPARE(picture_in("grown-005.png"), picture_in("still.png"));
  }

  void a_sweep_draws_each_value() {
    QCOMPARE(
        shell(rendering("3", "--step=2 --sweep=seed --from=7,17 --to=7,19 --frames=3 --numbered -o seed.svg"))
            .error,
        "");
    QCOMPARE(shell(rendering("3", "--step=2 -o still.svg")).error, "");
    QVERIFY(SvgContents("seed-002.svg").text.contains("seed=7,19"));
    QCOMPARE(SvgContents("seed-000.svg").images.at(0), SvgContents("still.svg").images.at(0));
    QVERIFY(SvgContents("seed-001.svg").images.at(0) != SvgContents("still.svg").images.at(0));
    FOVEA_COMMAND_REFUSES(rendering("3", "--sweep=sead --from=1 --to=2 -o x.gif"), "no parameter 'sead'");
    FOVEA_COMMAND_REFUSES(rendering("5", "--sweep=block-size --from=2 --to=3 --frames=2 -o x.gif"),
                          "block_size");
    FOVEA_COMMAND_REFUSES(rendering("3", "--views=Inptu -o x.png"), "input, output");
    FOVEA_COMMAND_REFUSES(rendering("3", "--scale=99 -o x.png"), "longest side");
    FOVEA_COMMAND_REFUSES(rendering("3", "-o x.jpg"), ".svg");
    QVERIFY(shell("ls x.*").status != 0);
  }

  void the_frames_of_a_sweep_share_their_colour_range() {
    QCOMPARE(
        shell(
            rendering(
                "8",
                "--step=1 --views=Output --sweep=alpha --from=100 --to=0 --frames=2 --numbered -o alpha.svg"))
            .error,
        "");
    // With alpha at 0 the output is the input, whose largest magnitude is 1.7.
    for (const char* frame : {"alpha-000.svg", "alpha-001.svg"})
      QVERIFY(SvgContents(frame).text.contains("-1.7\n1.7\n"));
  }

  void the_window_exports_what_render_draws() {
    Driver driver;
    driver.choose("Open samples");
    driver.choose("This step with noise = zero");
    driver.choose("Figure");
    driver.press("Include Error histogram");
    driver.type("title", "Fill against none");
    driver.type("scale", "0");
    QVERIFY(driver.text("Dialog error").startsWith("scale"));
    driver.type("scale", "1.5");
    const QString promised = driver.text("Dialog note");
    driver.press("Accept");
    driver.answer_dialog(scratch_path("window.png"));
    driver.choose("Save");
    driver.answer_dialog(scratch_path("compared.fovea"));
    QCOMPARE(
        shell("fovea render compared.fovea -o command.png; fovea render compared.fovea -o command.svg").error,
        "");
    const QImage exported = picture_in("window.png");
    QCOMPARE(promised, QString("%1 × %2 pixels").arg(exported.width()).arg(exported.height()));
    QCOMPARE(exported, picture_in("command.png"));
    for (const char* words : {"Fill against none", "with noise = zero", "Error histogram", "elements differ"})
      QVERIFY2(SvgContents("command.svg").text.contains(words), words);
  }

  void a_long_export_can_be_cancelled() {
    Driver driver;
    driver.choose("Open samples");
    const Workspace before = driver.session.document.workspace();
    driver.choose("Animation");
    driver.pick_option("animate", "seed");
    driver.type("frames", "1000");
    driver.press("Accept");
    std::filesystem::create_directory(scratch_path("long"));
    // The file dialog is answered by hand, since the driver would wait for the export to end.
    auto* name = driver.window.findChild<QLineEdit*>("fileNameEdit");
    name->setText(QString::fromStdString(scratch_path("long/sweep.gif")));
    QTest::keyClick(name, Qt::Key_Return);
    QTRY_VERIFY(driver.shows("Progress") && !std::filesystem::is_empty(scratch_path("long")));
    driver.press("Cancel");
    QTRY_VERIFY(std::filesystem::is_empty(scratch_path("long")));
    QVERIFY(driver.session.document.workspace() == before && !driver.shows("Message"));
  }

  void a_full_disk_harms_no_file() {
    for (const QString suffix : {"png", "svg", "pdf", "gif", "tif", "npy"}) {
      const QString name = "full/kept." + suffix;
      FOVEA_COMMAND_REFUSES(
          "rm -rf full; mkdir full; echo old >" + name + "; ulimit -f 8; " + rendering("4", "-o " + name),
          name + ": cannot be written: File too large");
      QCOMPARE(shell("ls -A full; cat " + name).out, "kept." + suffix + "\nold\n");
    }
  }

  void values_are_exported_one_file_a_glimpse() {
    Driver driver;
    driver.choose("Open samples");
    driver.choose("Output as PNG");
    QVERIFY(driver.text("Dialog note").contains("4 images of 64 × 64") &&
            driver.text("Dialog note").contains("unchanged"));
    driver.type("range", "10,20");
    QVERIFY(driver.text("Dialog note").contains("10 becomes 0 and 20 becomes 255"));
    driver.pick_option("format", "TIFF, exact values");
    driver.pick_option("files", "one an image");
    driver.press("Accept");
    driver.answer_dialog(scratch_path("glimpse"));
    FOVEA_SAME(load_tensor(scratch_path("glimpse-003.tif")),
               driver.output().view({1, 64, 64, 3}, Index{3} * 64 * 64 * 3));
  }
};

FOVEA_TEST(FiguresTest)

}  // namespace fovea::test

#include "figures_test.moc"
