#include <QBuffer>
#include <QClipboard>
#include <QDirIterator>
#include <QImage>
#include <QPushButton>
#include <QScrollBar>
#include <QTextBrowser>

#include <QTreeWidget>
#include "core/io/resources.h"
#include "core/io/streams.h"
#include "core/io/tensor_writer.h"
#include "tests/app/program.h"
#include "tests/support/testing.h"
#include "tests/ui/driver.h"

namespace fovea::test {

// Here rather than with the core's tests, since some formats need Qt.
class FilesTest : public QObject {
  Q_OBJECT

 private slots:
  void a_file_of_many_tensors_is_searched_and_loaded_on_demand() {
    Driver driver;
    driver.open(source_path("tests/files/more/types.pt"));
    auto& list = driver.find<QTreeWidget>("Tensors of the file");
    QCOMPARE(list.model()->rowCount(), 14);
    QVERIFY(driver.session.document.workspace().tensors.empty());
    driver.type("Search the file", "sparse");
    QVERIFY(driver.text("Message").contains("only dense tensors"));
    driver.type("Search the file", "UINT 16");
    QCOMPARE(list.model()->rowCount(), 1);
    FOVEA_SAME(driver.output(), load_tensor(source_path("tests/files/more/types.pt:uint16")));
    driver.click(*list.viewport(), {40, 20});
    QCOMPARE(driver.session.document.workspace().tensors.size(), 1);
  }

  void a_checkpoint_is_a_tree_whose_rows_fill_in() {
    Driver driver;
    driver.open(ramp({2}));
    QCOMPARE(
        shell(FOVEA_PYTHON " -c \"import numpy as np; np.savez('deep.npz', **{f'net.block{i // 3}.w{i % 3}': "
                           "np.arange(4.) + i for i in range(6)})\"")
            .error,
        "");
    driver.open(scratch_path("deep.npz"));
    const QTreeWidgetItem* top = driver.find<QTreeWidget>("Tensors of the file").topLevelItem(0);
    QCOMPARE(top->text(0), "net");
    QCOMPARE(top->child(1)->text(0), "block1");
    const QTreeWidgetItem* leaf = top->child(1)->child(2);
    QTRY_VERIFY(leaf->toolTip(0).contains("5…8"));
    QVERIFY(leaf->toolTip(0).contains("net.block1.w2") && leaf->toolTip(0).contains("float64"));
  }

  void a_table_with_two_readings_is_asked_about_with_a_preview() {
    write_file(scratch_path("doubt.csv"), "0,1\n5,6\n,\n7,8\n");
    Driver driver;
    driver.open(scratch_path("doubt.csv"));
    QVERIFY(driver.text("Dialog note").contains("line 1") && driver.text("Dialog note").contains("line 3"));
    QVERIFY(driver.text("Lines of the file").contains("▶    3  ,"));
    QCOMPARE(driver.text("Values as read").simplified(), "[0] 5 6 [1] nan nan [2] 7 8");
    driver.pick_option("empty rows", "skip");
    QCOMPARE(driver.text("Values as read").simplified(), "[0] 5 6 [1] 7 8");
    driver.press("Accept");
    FOVEA_SAME(driver.output(), Tensor::from<double>({2, 2}, {5, 6, 7, 8}));
    QCOMPARE(driver.text("Prompt: set aside"),
             "Set aside in doubt.csv: line 1 (header), line 3 (empty cells).");

    QGuiApplication::clipboard()->setText("0\t1\n2\t3\n");
    driver.choose("Paste");
    driver.pick_option("first row", "values");
    driver.press("Accept");
    FOVEA_SAME(driver.output(), ramp({2, 2}, DType::float64));
  }

  void a_headerless_file_is_described_with_a_preview() {
    Driver driver;
    driver.open(source_path("tests/files/corpus/dump.bin"));
    driver.type("shape", "2,3,5");
    QVERIFY(driver.text("Dialog error").contains("34 values"));
    QVERIFY(!driver.find<QPushButton>("Accept").isEnabled());
    const QImage blank = driver.find("Preview").grab().toImage();
    driver.type("bytes to skip", "16");
    QVERIFY(driver.text("Dialog note").startsWith("float32 2×3×5"));
    QVERIFY(driver.find("Preview").grab().toImage() != blank);
    driver.press("Accept");
    FOVEA_SAME(driver.output(), load_tensor(source_path("tests/files/corpus/version-2.npy")));
  }

  void images_of_one_size_become_a_batch() {
    const Tensor images = ramp({3, 9, 8, 3}, DType::uint8);
    save_tensor(images, scratch_path("shot.png"), {.numbered = true});
    Lines files;
    for (const char* name : {"shot-000.png", "shot-001.png", "shot-002.png"})
      files.push_back(scratch_path(name));
    Driver driver;
    const std::vector<LoadedTensor>& tensors = driver.session.document.workspace().tensors;
    driver.window.importer().open(files);
    Driver::settle();
    FOVEA_SAME(tensors.at(0).tensor, images);
    driver.press("Open them separately");
    QCOMPARE(tensors.size(), 3);
    driver.window.importer().open({files.begin() + 1, files.end()});
    Driver::settle();
    QCOMPARE(tensors.size(), 5);
    driver.press("Join them as a batch");
    QCOMPARE(tensors.size(), 4);
    FOVEA_SAME(tensors.back().tensor, images.view({2, 9, 8, 3}, 9 * 8 * 3));
  }

  void a_folder_is_loaded_again_when_it_gains_an_image() {
    std::filesystem::create_directory(scratch_path("growing"));
    save_tensor(ramp({1, 9, 8, 3}, DType::uint8), scratch_path("growing/1.png"));
    Driver driver;
    driver.window.importer().open({scratch_path("growing/")});
    Driver::settle();
    save_tensor(ramp({1, 9, 8, 3}, DType::uint8), scratch_path("growing/2.png"));
    QTRY_COMPARE(driver.session.document.workspace().tensors.at(0).tensor.dims()[0], 2);
  }

  void cells_from_a_spreadsheet_paste_as_numbers() {
    Driver driver;
    auto* data = new QMimeData;
    data->setText("y\tx\r\n0,5\t1\r\n-2\t3,25\r\n");
    data->setImageData(QImage(4, 4, QImage::Format_RGB32));
    QGuiApplication::clipboard()->setMimeData(data);
    driver.key(Qt::Key_V, Qt::ControlModifier);
    FOVEA_SAME(driver.output(), Tensor::from<double>({2, 2}, {0.5, 1, -2, 3.25}));
  }

  void help_opens_the_manual_and_its_links_lead_somewhere() {
    Driver driver;
    driver.key(Qt::Key_F1);
    auto& manual = driver.find<QTextBrowser>("Manual");
    QVERIFY(manual.toPlainText().startsWith("Fovea"));
    emit manual.anchorClicked(QUrl("docs/files.md#limits"));
    QVERIFY(manual.toPlainText().startsWith("Files and limits"));
    QVERIFY(manual.verticalScrollBar()->value() > 0);

    QDirIterator pages(QString::fromStdString(shipped_path("manual")), {"*.md"}, QDir::Files,
                       QDirIterator::Subdirectories | QDirIterator::FollowSymlinks);
    while (pages.hasNext()) {
      const QFileInfo page = pages.nextFileInfo();
      const QString text = QString::fromStdString(read_whole_file(page.filePath().toStdString()));
      for (const QRegularExpressionMatch& link :
           QRegularExpression(R"(\]\(([\w./-]+)[#)])").globalMatch(text))
        QVERIFY2(QFileInfo(page.dir().filePath(link.captured(1))).isFile(),
                 qPrintable(page.fileName() + " links to " + link.captured(1)));
    }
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
