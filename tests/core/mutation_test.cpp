#include "tests/support/mutation.h"

namespace fovea::test {
namespace {

// A pickle that puts an object into a list twice, that list into the next twice, and so on.
std::string doubling_pickle(int levels) {
  std::string bytes = "\x80\x02\x63m\nC\n)R";
  for (int level = 0; level < levels; ++level) bytes += "2\x86";
  return bytes + ".";
}

}  // namespace

class MutationTest : public QObject {
  Q_OBJECT

 private slots:
  void parsers_refuse_or_read_but_never_crash_data() {
    QTest::addColumn<QString>("parser");
    QTest::addColumn<QString>("file");
    const std::vector<std::pair<const char*, const char*>> seeds = {
        {"exif", "fuzz/seeds/turned.exif"},
        {"index", "fuzz/seeds/slice.index"},
        {"box_text", "fuzz/seeds/records.boxes"},
        {"box_text", "fuzz/seeds/tokens.boxes"},
        {"labels", "fuzz/seeds/names.labels"},
        {"png", "files/corpus/palette.png"},
        {"gzip", "files/more/array.npy.gz"},
        {"idx", "files/more/floats.idx"},
        {"npy", "files/corpus/fortran.npy"},
        {"pickle", "files/more/index.pkl"},
        {"pickle", "files/mixed/protocol-0.pkl"},
        {"pickle", "files/mixed/protocol-2.pkl"},
        {"pickle", "files/mixed/protocol-5.pkl"},
        {"pickle", "files/mixed/python-2.pkl"},
        {"npy", "files/mixed/three.npy"},
        {"apng", "files/mixed/disposal-2.png"},
        {"apng", "files/mixed/blended.png"},
        {"pnm", "files/mixed/two.pgm"},
        {"pnm", "files/mixed/binary.pbm"},
        {"tiff", "files/mixed/palette-10.tif"},
        {"answered_table", "fuzz/seeds/doubts.csv"},
        {"pnm", "files/more/deep.pgm"},
        {"pnm", "files/more/plain.pgm"},
        {"safetensors", "files/corpus/model.safetensors"},
        {"table", "files/corpus/pandas-index.csv"},
        {"table", "files/corpus/windows.csv"},
        {"tiff", "files/more/tiled-planar.tif"},
        {"tiff", "files/more/palette.tif"},
        {"tiff", "files/more/turned-7.tif"},
        {"torch", "files/corpus/checkpoint.pth"},
        {"torch", "files/more/old.pth"},
        {"literal", "files/more/lists.txt"}};
    for (const auto& [parser, file] : seeds) QTest::newRow(file) << parser << file;
  }

  void parsers_refuse_or_read_but_never_crash() {
    QFETCH(QString, parser);
    QFETCH(QString, file);
    check_mutations(core_parsers().at(parser.toStdString()), "tests/" + file.toStdString());
  }

  void a_pickle_cannot_unfold_without_end() {
    const auto parse = core_parsers().at("pickle");
    FOVEA_REFUSES(parse(doubling_pickle(40)), "more than 200000 parts");
    FOVEA_REFUSES(parse(doubling_pickle(70)), "64 deep");
    FOVEA_REFUSES(parse("\x80\x04\x8d\xff\xff\xff\xff\xff\xff\xff\x7f"), "cut short");
  }
};

FOVEA_TEST(MutationTest)

}  // namespace fovea::test

#include "mutation_test.moc"
