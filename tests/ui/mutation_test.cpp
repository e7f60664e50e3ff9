#include "tests/support/mutation.h"

#include "tests/fuzz/window_parsers.h"

namespace fovea::test {

class WindowMutationTest : public QObject {
  Q_OBJECT

 private slots:
  void parsers_refuse_or_read_but_never_crash_data() {
    QTest::addColumn<QString>("parser");
    QTest::addColumn<QString>("file");
    const std::vector<std::pair<const char*, const char*>> seeds = {
        {"message", "tests/fuzz/seeds/glimpses.message"},
        {"photo", "tests/files/corpus/phone-portrait.JPG"},
        {"photo", "tests/files/corpus/rgb.bmp"},
        {"photo", "tests/files/more/turned.webp"},
        {"photo", "tests/files/mixed/clear.webp"},
        {"photo", "tests/files/mixed/restoring.gif"},
        {"workspace", "resources/examples/7-one-seed.fovea"}};
    for (const auto& [parser, file] : seeds) QTest::newRow(file) << parser << file;
  }

  void parsers_refuse_or_read_but_never_crash() {
    QFETCH(QString, parser);
    QFETCH(QString, file);
    check_mutations(window_parsers().at(parser.toStdString()), file.toStdString());
  }
};

FOVEA_TEST(WindowMutationTest)

}  // namespace fovea::test

#include "mutation_test.moc"
