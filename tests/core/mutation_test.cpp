#include <random>

#include "tests/fuzz/parsers.h"
#include "tests/support/testing.h"

namespace fovea::test {
namespace {

void mutate(std::string& bytes, std::mt19937& random) {
  const std::size_t at = random() % bytes.size();
  switch (random() % 5) {
    case 0: bytes.resize(at + 1); break;
    case 1: bytes.insert(at, bytes.substr(random() % bytes.size(), random() % 16)); break;
    case 2: bytes.replace(at, 4, "\xff\xff\xff\x7f"); break;
    case 3: bytes[at] = static_cast<char>(random() % 10); break;
    default: bytes[at] = static_cast<char>(random());
  }
}

// A pickle that puts one list into the next twice, again and again.
std::string doubling_pickle(int levels) {
  std::string bytes = "\x80\x02K\x01\x85";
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
        {"gzip", "more/array.npy.gz"},
        {"idx", "more/floats.idx"},
        {"npy", "corpus/fortran.npy"},
        {"pickle", "more/index.pkl"},
        {"pnm", "more/deep.pgm"},
        {"pnm", "more/plain.pgm"},
        {"safetensors", "corpus/model.safetensors"},
        {"table", "corpus/pandas-index.csv"},
        {"table", "corpus/windows.csv"},
        {"tiff", "more/tiled-planar.tif"},
        {"tiff", "more/palette.tif"},
        {"tiff", "more/turned-7.tif"},
        {"torch", "corpus/checkpoint.pth"},
        {"torch", "more/old.pth"},
        {"literal", "more/lists.txt"}};
    for (const auto& [parser, file] : seeds) QTest::newRow(file) << parser << file;
  }

  void parsers_refuse_or_read_but_never_crash() {
    QFETCH(QString, parser);
    QFETCH(QString, file);
    const MemoryLimit limit(1 << 24);
    const auto parse = all_parsers().at(parser.toStdString());
    const std::string sound = read_whole_file(source_path("tests/files/" + file.toStdString()));
    QCOMPARE(refusal_of([&] { parse(sound); }), "(accepted)");
    std::mt19937 random(1);
    for (int round = 0; round < 1500; ++round) {
      std::string bytes = sound;
      for (auto changes = random() % 3 + 1; changes > 0; --changes) mutate(bytes, random);
      QVERIFY(!refusal_of([&] { parse(bytes); }).contains('\n'));
    }
  }

  void a_pickle_cannot_unfold_without_end() {
    const auto parse = all_parsers().at("pickle");
    FOVEA_REFUSES(parse(doubling_pickle(40)), "too many values");
    FOVEA_REFUSES(parse(doubling_pickle(70)), "64 deep");
    FOVEA_REFUSES(parse("\x80\x04\x8d\xff\xff\xff\xff\xff\xff\xff\x7f"), "which is the most");
  }
};

FOVEA_TEST(MutationTest)

}  // namespace fovea::test

#include "mutation_test.moc"
