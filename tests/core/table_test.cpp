#include "core/io/table.h"

#include <QStringEncoder>

#include <cmath>
#include "core/fovea.h"
#include "core/io/literal.h"
#include "core/io/reading.h"
#include "core/tensor/difference.h"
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

  // Quotes keep a row from the quick way through plain numbers.
  void plain_rows_read_as_quoted_ones_do() {
    FOVEA_PROPERTY(600, [] {
      const Lines cells = {"1", "-2",  "0.5", "1.234", " 7", "3e2", "05", "9007199254740993",
                           "",  "nan", "1,5", "x"};
      const std::string separator = any_of(std::array{";", "\t", "|"});
      std::array<std::string, 2> texts;
      texts.fill(fmt::format("a{0}b{0}c\n1{0}2{0}3\n", separator));
      for (Index cell = 0; cell < 12; ++cell) {
        const std::string& text = cells[any_between(0, any_between(0, 5) == 0 ? 11 : 5)];
        const std::string end = cell % 3 < 2 ? separator : any_of(std::array{"\n", "\r\n"});
        texts[0] += text + end;
        texts[1] += fmt::format("\"{}\"{}", text, end);
      }
      std::array<Tensor, 2> tables;
      RC_ASSERT(refusal_of([&] { tables[0] = parse_table(texts[0]); }) ==
                refusal_of([&] { tables[1] = parse_table(texts[1]); }));
      RC_ASSERT(!tables[0] || differences(tables[0], tables[1]).isEmpty());
    });
  }

  void a_stated_separator_is_never_part_of_a_number() {
    FOVEA_REFUSES(parse_table("sep=e\n1\n3e2\n3e2\n"), "line 3 has 2 values");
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
    FOVEA_REFUSES(parse_table("1,2o\n3,4\n"), "line 1: '1,2o' could be a header, or values of which '2o'");
    FOVEA_REFUSES(parse_table("y,x\n1,2o\n3,4\n"), "line 2: '1,2o'");
    FOVEA_REFUSES(parse_table("1,2\n#DIV/0!,4\n"), "line 2");
    FOVEA_REFUSES(parse_table("file,y\ncat.png,1\n"), "line 2: 'cat.png'");
    FOVEA_REFUSES(parse_table("file,x,y\ncat.png,1,2o\ndog.png,3,4\n"), "of which '2o'");
    FOVEA_REFUSES(parse_table("1,234\t5\n"), "decimals or thousands");
    FOVEA_REFUSES(parse_table("1.234;0,5\n"), "different decimal marks");
    FOVEA_REFUSES(parse_table("y\n1,5\n2,5\n"), "decimal comma");
    for (const char* lost : {"v\n#DIV/0!\n1", "a,b\n-,-\n1,2", "a,b\n1,?\n?,?\n3,4", "1.5x\n2.5",
                             "1,2,x\n\n3,4,5", "a,b\n5%,6%", "n,a\ncat,1\nTotal\n,4"})
      FOVEA_REFUSES(parse_table(lost), "is not a number");
    FOVEA_SAME(parse_table(",Results,\n0,1,2\n3,4,5\n"), ramp({2, 3}, DType::float64));
    FOVEA_SAME(parse_table("#####\n# title\n#####\n0,1,2\n"), ramp({1, 3}, DType::float64));
    FOVEA_REFUSES(parse_table("y,x\n"), "no row of numbers");
    FOVEA_REFUSES(parse_pasted_text("[0 1 ... 9]"), "left out");
    const MemoryLimit limit(100);
    FOVEA_REFUSES(parse_table("1 2 3 4 5 6 7\n1 2 3 4 5 6 7\n"), "memory limit");
  }

  void each_reading_of_a_doubtful_table_data() {
    QTest::addColumn<QString>("text");
    QTest::addColumn<QString>("line");
    QTest::addColumn<QString>("choice");
    QTest::addColumn<QString>("readings");
    const std::vector<std::array<const char*, 4>> tables = {
        {"0,1\n5,6\n7,8", "line 1", "first_row", "header [[5,6],[7,8]] values [[0,1],[5,6],[7,8]]"},
        {"0\n5\n0", "line 1", "first_row", "header [[5],[0]] values [[0],[5],[0]]"},
        {"Run seven\n\n0;1\n0,5;", "line 3", "first_row", "header [[0.5,nan]] values [[0,1],[0.5,nan]]"},
        {"2019,2020\n0.5,1e-1", "line 1", "first_row", "header [[0.5,0.1]] values [[2019,2020],[0.5,0.1]]"},
        {",0.1,0.01\n16,5,6", "line 1", "first_row", "header [[5,6]] values [[nan,0.1,0.01],[16,5,6]]"},
        {"1,-\n3,4\n-,6", "line 1", "first_row", "values [[1,nan],[3,4],[nan,6]]"},
        {"a,b\n1,x\n3,4", "line 2", "first_row", "header [[3,4]] values [[1,nan],[3,4]]"},
        {"x,2\n\n3,4", "line 1", "first_row", "header [[3,4]] values [[nan,2],[3,4]]"},
        {"x,y,score\n1,2,-\n3,4,0.5", "line 2", "text_cells", "nan [[1,2,nan],[3,4,0.5]] skip [[1,2],[3,4]]"},
        {"name,loss\ncat,1\ndog,2", "line 2", "text_cells", "nan [[nan,1],[nan,2]] skip [[1],[2]]"},
        {"a,b\n1,2\n3,?", "line 3", "text_cells", "nan [[1,2],[3,nan]]"},
        {"a,b\n1,2\n,\n3,4", "line 3", "empty_rows", "nan [[1,2],[nan,nan],[3,4]] skip [[1,2],[3,4]]"},
        {"a\tb\n\t\n3\t4", "line 2", "empty_rows", "nan [[nan,nan],[3,4]] skip [[3,4]]"},
        {"a\n1\n\n2\n\n", "line 3", "empty_rows", "nan [[1],[nan],[2]] skip [[1],[2]]"},
        {"a\n\"\"\n2", "line 2", "empty_rows", "nan [[nan],[2]] skip [[2]]"},
        {"1.5,,2.5\n3,,4", "column 2", "empty_columns",
         "nan [[1.5,nan,2.5],[3,nan,4]] skip [[1.5,2.5],[3,4]]"},
        {"a;b\n1,5;2\n#NV;4", "line 3", "comment_marks", "cell [[1.5,2],[nan,4]] comment [[1.5,2]]"},
        {"a\n#####\n2", "line 2", "comment_marks", "cell [[nan],[2]] comment [[2]]"},
        {"a b\n1 2\n3 #N/D", "line 3", "comment_marks", "cell [[1,2],[3,nan]]"},
        {"a,b\n1,2\n3,#DIV/0!", "line 3", "comment_marks", "cell [[1,2],[3,nan]]"},
        {",a\n% err,2\ncat,1", "line 2", "comment_marks", "cell [[2],[1]] comment [[1]]"},
        {"1,234\t5", "line 1", "comma", "decimal [[1.234,5]] thousands [[1234,5]]"},
        {"y\n1,5\n2,5", "line 2", "comma", "decimal [[1.5],[2.5]] separator [[1,5],[2,5]]"},
        {"train loss\n0,5\n0,25\n0,75", "line 2", "comma",
         "decimal [[0.5],[0.25],[0.75]] separator [[0,5],[0,25],[0,75]]"},
        {"a,b\n9007199254740993,0.5", "line 2", "large_integers", "round [[9007199254740992,0.5]]"}};
    for (const auto& [text, line, choice, readings] : tables)
      QTest::newRow(qPrintable(QString(text).replace('\n', '/'))) << text << line << choice << readings;
  }

  void each_reading_of_a_doubtful_table() {
    QFETCH(QString, text);
    QFETCH(QString, line);
    QFETCH(QString, choice);
    QFETCH(QString, readings);
    FOVEA_REFUSES(parse_table(text.toStdString()), line);
    for (QStringList words = readings.split(' '); !words.isEmpty(); words.remove(0, 2)) {
      const Choices given = {{choice.toStdString(), words[0].toStdString()}};
      FOVEA_REFUSES(parse_table(text.toStdString()),
                    QString::fromStdString(FileReading{{}, given}.flags()[0]));
      const Tensor table = parse_table(text.toStdString(), with_reading({}, {{}, given}));
      FOVEA_SAME(table, parse_printed_lists(words[1].toStdString()));
      QCOMPARE(report_of(table).choices, given);
    }
  }

  void what_is_set_aside_is_listed() {
    const Tensor table =
        parse_table("Run 7\n# by hand\n,label,x,y,\n0,cat,1,2,\n# a\n# b\n\n1,dog,3,4, # last\n,,,,\n");
    QCOMPARE(join(report_of(table).set_aside, "; "),
             "line 1 (text); lines 2, 5–6 (comment); line 3 (header); line 8 (a comment after the values); "
             "line 9 (empty cells); column 1 (index); column 2 (text); column 5 (empty cells)");
    QVERIFY(report_of(parse_table("1,2\n\n3,4\n\n")).set_aside.empty());
  }

  void integers_are_never_rounded() {
    QCOMPARE(parse_table("a\n9007199254740992\n1e300").dtype(), DType::float64);
    FOVEA_SAME(parse_table(",a,b\n0,-9007199254740993,7.0"),
               Tensor::from<Index>({1, 2}, {-9007199254740993, 7}));
    FOVEA_SAME(parse_pasted_text("[18446744073709551615, 1]"), Tensor::from<std::uint64_t>({2}, {~0ULL, 1}));
    FOVEA_REFUSES(parse_table("a\n18446744073709551615\n-1"), "--large-integers=round");
  }

  void a_written_table_reads_back_exactly() {
    FOVEA_PROPERTY(600, [] {
      const Dims dims = {any_between(1, 4), any_between(1, 3)};
      // Small whole numbers are what passes for a header or a decimal comma.
      std::vector<double> small(element_count(dims));
      for (double& value : small) value = any_of(std::array{0.0, 0.0, 1.0, 1.0, 2.0, 0.1, -3.0, double{NAN}});
      const DType dtype = any_of(kAllDTypes);
      const Tensor table =
          any_between(0, 3) == 0 ? any_tensor(dims, dtype, 100) : cast(Tensor::from(dims, small), dtype);
      save_tensor(table, scratch_path("table.csv"));
      RC_ASSERT(compare(load_tensor(scratch_path("table.csv")), table, {}).mismatches == 0);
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
    for (const char* text :
         {"image,x,y\n0,.1,0\n0,.2,0\n1,.3,0\n1,.4,0", "t,image,x,y\n0,4,.1,0\n0,7,.3,0\n1,4,.2,0\n1,7,.4,0"})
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
    FOVEA_REFUSES(glimpses("file,x,y\na,0,0\nc,0,0"), "no row for 'b.png'");
    // The names outlast a step.
    const Tensor table = parse_table("file,x,y\nc.png,.5,0\na.png,-.5,0\nb.png,0,0");
    FOVEA_SAME(extract_glimpse(softsign(load_tensor(folder)), table, {.size = {2, 2}}),
               softsign(extract_glimpse(load_tensor(folder), table, {.size = {2, 2}})));
  }

  void named_rows_are_never_paired_by_order() {
    std::filesystem::create_directories(scratch_path("coco"));
    for (const char* name : {"coco/000139.png", "coco/000285.png"})
      save_tensor(ramp({8, 8}, DType::uint8), scratch_path(name));
    const auto glimpses = [](const Tensor& images, const char* table) {
      return extract_glimpse(images, parse_table(table), {.size = {2, 2}}).size();
    };
    const Tensor one = load_tensor(scratch_path("coco/000139.png"));
    QCOMPARE(glimpses(one, "file,x,y\nval/000139.jpg,0,0"), 4);
    FOVEA_REFUSES(glimpses(one, "file,x,y\nb.png,0,0"), "names 'b.png'");
    FOVEA_REFUSES(glimpses(one, "file,x,y\n000139.png,0,0\nb.png,0,0"), "names 'b.png'");
    FOVEA_REFUSES(glimpses(ramp({2, 8, 8, 1}), "file,x,y\na.png,0,0\nb.png,0,0"), "no file names");
    const Tensor both = load_tensor(scratch_path("coco"));
    QCOMPARE(glimpses(both, "image_id,x,y\n139,0,0\n285,0,0"), 8);
    QCOMPARE(glimpses(both, "image,x,y\n0,0,0\n1,0,0"), 8);
    FOVEA_REFUSES(glimpses(both, "image_id,x,y\n139,0,0\n632,0,0"), "names '632'");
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
