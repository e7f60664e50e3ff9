#include <QBuffer>
#include <QImage>
#include <nlohmann/json.hpp>

#include "core/analysis/suite.h"
#include "core/io/streams.h"
#include "tests/support/testing.h"

namespace fovea::test {

// Here rather than with the core's tests, since some formats need Qt.
class FilesTest : public QObject {
  Q_OBJECT

 private slots:
  void files_load_as_their_writers_stored_them() {
    const std::filesystem::path corpus = source_path("tests/files/corpus/");
    const QRegularExpression readable(R"(\.(np[yz]|png|jpe?g|bmp|webp)(:|$))",
                                      QRegularExpression::CaseInsensitiveOption);
    int checked = 0;
    for (const auto& entry : nlohmann::json::parse(read_whole_file(corpus / "index.json"))) {
      const std::string file = entry["file"];
      if (!readable.match(QString::fromStdString(file)).hasMatch()) continue;
      ++checked;
      if (entry.contains("refuse")) {
        FOVEA_REFUSES(load_tensor(corpus / file), QString::fromStdString(entry["refuse"]));
      } else {
        const Tensor want = load_tensor(corpus / ("expected.npz:" + entry["expect"].get<std::string>()));
        QCOMPARE(file + shortfall(load_tensor(corpus / file), want, {0, entry["atol"]}), file);
      }
    }
    QVERIFY(checked > 40);
  }

  void an_image_that_is_cut_short_is_never_loaded_in_part() {
    for (const char* name :
         {"photo.jpg", "progressive.jpeg", "phone-portrait.JPG", "rgb.bmp", "lossless.webp"}) {
      const std::string bytes = read_whole_file(source_path("tests/files/corpus/") / name);
      for (std::size_t length = 20; length + 1 < bytes.size(); length += 7) {
        write_file(scratch_path(name), bytes.substr(0, length));
        FOVEA_REFUSES(load_tensor(scratch_path(name)), name);
      }
    }
  }

  void a_jpeg_with_lost_data_is_refused() {
    QBuffer encoded;
    QImage(QString::fromStdString(source_path("resources/samples/coffee.png"))).save(&encoded, "jpeg");
    write_file(scratch_path("hole.jpg"), QByteArray(encoded.data()).remove(5000, 9000).toStdString());
    FOVEA_REFUSES(load_tensor(scratch_path("hole.jpg")), "damaged");
    write_file(scratch_path("trailer.jpg"), encoded.data().toStdString() + "a phone's video \xff\xda");
    QCOMPARE(load_tensor(scratch_path("trailer.jpg")).dims(), (Dims{1, 400, 600, 3}));
    const MemoryLimit limit(100000);
    FOVEA_REFUSES(load_tensor(scratch_path("trailer.jpg")), "memory limit");
  }
};

FOVEA_TEST(FilesTest)

}  // namespace fovea::test

#include "files_test.moc"
