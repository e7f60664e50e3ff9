#include "core/io/table.h"

#include <QStringEncoder>

#include "core/fovea.h"
#include "core/io/literal.h"
#include "core/tensor/values.h"
#include "tests/support/properties.h"

namespace fovea::test {

class TableTest : public QObject {
  Q_OBJECT

 private slots:
  void dialects_load_alike_data() {
    QTest::addColumn<QString>("text");
    const std::vector<std::pair<const char*, const char*>> dialects = {
        {"old Mac lines", "0.5,-1\r2,1234.25\r"},
        {"aligned", "  0.5    -1\n    2    1.23425e3  \n"},
        {"spaces and decimal commas", "0,5 -1\n2 1234,25"},
        {"quoted decimal commas", "\"0,5\",\"-1\"\n\"2\",\"1234,25\"\n"},
        {"thousands", "0,5;−1\n2;1.234,25\n"},
        {"thin spaces", "0,5\t-1\n2\t1\u202f234,25\n"},
        {"stated separator", "sep=|\ny|x\n0.5|-1\n2|1234.25\n"},
        {"comments", "% made by run 7\n// y, x\n0.5,-1 # first\n\n# later\n2,1234.25\n"},
        {"padded title", "Run 7, epoch 3;;\n;;\n;y;x\n;0.5;-1\n;2;1234.25\n;;\n"},
        {"settings above", "epoch,3\nseed,7\ny,x\n0.5,-1\n2,1234.25\n"},
        {"units below the header", "y,x\npx,px\n0.5,-1\n2,1234.25\n"},
        {"trailing separators", "y,x,\n0.5,-1,\n2,1234.25\n"},
        {"index without names", ",0,1\n0,0.5,-1\n1,2,1234.25\n"},
        {"index under a title", "Run seven\n,0,1\n0,0.5,-1\n1,2,1234.25\n"},
        {"index saved twice", ",Unnamed: 0,y,x\n0,0,0.5,-1\n1,1,2,1234.25\n"},
        {"index of names", ",y,x\ncat.png,0.5,-1\ndog.png,2,1234.25\n"},
        {"index from R", "\"y\" \"x\"\n\"1\" 0.5 -1\n\"2\" 2 1234.25\n"},
        {"filtered index from R", "\"y\",\"x\"\n\"5\",0.5,-1\n\"9\",2,1234.25\n"},
        {"index under numbered names", ",3,7\n0,0.5,-1\n1,2,1234.25\n"},
        {"printed by pandas", "     0        1\n0  0.5    -1.00\n1  2.0  1234.25\n"},
        {"a hash in a name", "run #1,run #2\n0.5,-1\n2,1234.25\n"},

        {"printed tuples", "[(0.5, -1), (np.int64(2), np.float64(1234.25))]"},
        {"printed by TensorFlow",
         "<tf.Tensor: shape=(2, 2), dtype=float32, numpy=\narray([[0.5, -1.],\n [2., 1234.25]], "
         "dtype=float32)>"},
        {"joined files", "y,x\n0.5,-1\ny,x\n2,1234.25\n"},
        {"printed by NumPy", "[[ 0.5 -1. ]\n [ 2.  1234.25]]"},
        {"printed by PyTorch", "tensor([[0.5000, -1.0],\n [2.0, 1234.25]], device='cuda:0')"}};
    for (const auto& [name, text] : dialects) QTest::newRow(name) << QString(text);
  }

  void dialects_load_alike() {
    QFETCH(QString, text);
    FOVEA_SAME(parse_pasted_text(text.toStdString()), Tensor::from<double>({2, 2}, {0.5, -1, 2, 1234.25}));
  }

  void missing_values_are_nan() {
    FOVEA_SAME(parse_table("a,b,c\n1,,NA\n#N/A,inf,\n"),
               Tensor::from<double>({2, 3}, {1, NAN, NAN, NAN, INFINITY, NAN}));
    FOVEA_SAME(parse_table("loss\nNone\n1.5\n\"\"\n2.5\n"),
               Tensor::from<double>({4, 1}, {NAN, 1.5, NAN, 2.5}));
  }

  void utf16_is_read_by_its_mark() {
    write_file(scratch_path("wide.txt"),
               QByteArray(QStringEncoder(QStringEncoder::Utf16,
                                         QStringEncoder::Flag::WriteBom)(u"höhe\tb\r\n0\t1\r\n"))
                   .toStdString());
    FOVEA_SAME(load_tensor(scratch_path("wide.txt")), ramp({1, 2}, DType::float64));
  }

  void doubt_and_damage_are_refused_with_the_line() {
    FOVEA_REFUSES(parse_table("1,2\n\n3,4,5\n"), "line 3 has 3 values");
    FOVEA_REFUSES(parse_table("y,x\n1,2\n3,4o\n"), "line 3: '4o'");
    FOVEA_REFUSES(parse_table("1,2o\n3,4\n"), "line 1: '2o'");
    FOVEA_REFUSES(parse_table("y,x\n1,2o\n3,4\n"), "line 2: '2o'");
    FOVEA_REFUSES(parse_table("1,2\n#DIV/0!,4\n"), "line 2");
    FOVEA_REFUSES(parse_table("file,y\ncat.png,1\n"), "line 2: 'cat.png'");
    FOVEA_REFUSES(parse_table("file,x,y\ncat.png,1,2o\ndog.png,3,4\n"), "line 2: '2o'");
    FOVEA_REFUSES(parse_table("1,234\t5\n"), "decimals or thousands");
    FOVEA_REFUSES(parse_table("1.234;0,5\n"), "different decimal marks");
    FOVEA_REFUSES(parse_table("y\n1,5\n2,5\n"), "decimal comma");
    FOVEA_REFUSES(parse_table("0,1\n0.5,0.25\n0.1,0.2\n"), "column numbers");
    FOVEA_REFUSES(parse_table("0,1\n0.5,\n1.5,2\n"), "column numbers");
    FOVEA_REFUSES(parse_table(",0.1,0.01\n16,5,6\n"), "header over an index");
    FOVEA_REFUSES(parse_table("train loss\n0,5\n0,25\n0,75\n"), "decimal comma");
    FOVEA_REFUSES(parse_table(",a\ncat,1\n% err,2\n"), "line 3");
    for (const char* lost : {"v\n#DIV/0!\n1", "a,b\n-,-\n1,2", "a,b\n1,?\n?,?\n3,4", "1.5x\n2.5",
                             "1,2,x\n\n3,4,5", "a,b\n5%,6%", "n,a\ncat,1\nTotal\n,4"})
      FOVEA_REFUSES(parse_table(lost), "is not a number");
    FOVEA_SAME(parse_table(",Results,\n0,1,2\n3,4,5\n"), ramp({2, 3}, DType::float64));
    FOVEA_REFUSES(parse_table("y,x\n"), "no row of numbers");
    FOVEA_REFUSES(parse_pasted_text("[0 1 ... 9]"), "left out");
    const MemoryLimit limit(100);
    FOVEA_REFUSES(parse_table("1 2 3 4 5 6 7\n1 2 3 4 5 6 7\n"), "memory limit");
  }

  void a_written_table_reads_back_exactly() {
    FOVEA_PROPERTY(100, [] {
      const Tensor table = cast(
          any_tensor({any_between(1, 6), any_between(1, 4)}, any_of(std::array{DType::float64, DType::int8})),
          DType::float64);
      save_tensor(table, scratch_path("table.csv"));
      RC_ASSERT(differences(load_tensor(scratch_path("table.csv")), table).isEmpty());
    });
  }

  void named_columns_are_honoured_as_offsets() {
    const Tensor image = ramp({1, 20, 30, 1});
    const Tensor want = extract_glimpse(image, parse_literal("[[-0.4,0.2]]"), {.size = {4, 4}});
    for (const char* text : {"x,y\n0.2,-0.4", "Y;X\n-0,4;0,2", "score,x,t,y\n9,0.2,0,-0.4", "# x y\n0.2 -0.4",
                             "label,x,y\ncat,0.2,-0.4"}) {
      for (const Convention convention : {Convention::tf1, Convention::ram})
        FOVEA_SAME(extract_glimpse(image, parse_table(text), {.size = {4, 4}, .convention = convention}),
                   want);
    }
    const Tensor batch = ramp({2, 20, 30, 1});
    const Tensor paths =
        extract_glimpse(batch, parse_literal("[[[0,0.1],[0,0.2]],[[0,0.3],[0,0.4]]]"), {.size = {4, 4}});
    for (const char* text : {"image,x,y\n0,.1,0\n0,.2,0\n1,.3,0\n1,.4,0",
                             "file,x,y\nb.png,.1,0\nb.png,.2,0\na.png,.3,0\na.png,.4,0",
                             "t,image,x,y\n0,4,.1,0\n0,7,.3,0\n1,4,.2,0\n1,7,.4,0"})
      FOVEA_SAME(extract_glimpse(batch, parse_table(text), {.size = {4, 4}}), paths);
    for (const char* text : {"image,x,y\n0,0,0\n0,0,0\n1,0,0", "image,x,y\n1,0,0\n0,0,0",
                             "image,t,x,y\n0,1,0,0\n0,0,0,0\n1,0,0,0\n1,1,0,0"})
      FOVEA_REFUSES(extract_glimpse(batch, parse_table(text), {.size = {4, 4}}), "must go in order");
  }

  void one_pair_of_other_names_counts_as_x_and_y() {
    for (const char* header : {"loc_x,loc_y", "cx,cy", "X (px),Y (px)", "col,row", "x0,y0"}) {
      const TableColumns columns = parse_table(header + std::string("\n0.2,-0.4")).spec().table;
      QVERIFY2(columns.x == 0 && columns.y == 1, header);
    }
    QVERIFY(!parse_table("x0,y0,x1,y1\n1,2,3,4").spec().table);
  }

  void named_rows_go_to_the_files_of_a_batch() {
    const std::string folder = scratch_path("pets");
    std::filesystem::create_directories(folder);
    const Tensor batch = ramp({3, 8, 8, 1}, DType::uint8);
    for (const Index i : {0, 1, 2})
      save_tensor(batch.view({1, 8, 8, 1}, 64 * i), fmt::format("{}/{:c}.png", folder, 'a' + i));
    const auto glimpses = [&](const char* table) {
      return extract_glimpse(load_tensor(folder), parse_table(table), {.size = {2, 2}});
    };
    for (const char* table :
         {"file,x,y\nc.png,.5,0\na.png,-.5,0\nb.png,0,0", "image,x,y\nb,0,0\nc,.5,0\na,-.5,0",
          ",x,y\nC:\\val\\c.jpg,.5,0\nval/b.png,0,0\na.png,-.5,0"})
      FOVEA_SAME(glimpses(table),
                 extract_glimpse(batch, parse_literal("[[0,-0.5],[0,0],[0,0.5]]"), {.size = {2, 2}}));
    for (const char* table : {"file,x,y\nc,.5,0\nc,.5,.5\na,-.5,0\na,-.5,.5\nb,0,0\nb,0,.5",
                              "file,x,y\nc,.5,0\na,-.5,0\nb,0,0\nc,.5,.5\na,-.5,.5\nb,0,.5"})
      FOVEA_SAME(
          glimpses(table),
          extract_glimpse(batch, parse_literal("[[[0,-0.5],[0.5,-0.5]],[[0,0],[0.5,0]],[[0,0.5],[0.5,0.5]]]"),
                          {.size = {2, 2}}));
    FOVEA_REFUSES(glimpses("file,x,y\na,0,0\nb,0,0\nd.png,0,0"), "names 'd.png'");
    FOVEA_REFUSES(glimpses("file,x,y\nval/a,0,0\ntest/a,0,0\nb,0,0"), "does not tell one image");
  }

  void a_dump_that_starts_like_text_is_no_table() {
    for (const std::string& bytes :
         {std::string(600, '7') + std::string(600, '\0'), "7" + std::string(5000, '\xc8')}) {
      write_file(scratch_path("pixels.dat"), bytes);
      FOVEA_REFUSES(load_tensor(scratch_path("pixels.dat")), "--raw-dtype");
    }
  }
};

FOVEA_TEST(TableTest)

}  // namespace fovea::test

#include "table_test.moc"
