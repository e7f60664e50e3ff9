#include <cmath>
#include "core/io/streams.h"
#include "core/io/tensor_writer.h"
#include "core/render/sheet.h"
#include "core/tensor/values.h"
#include "tests/support/properties.h"

namespace fovea::test {

namespace {

Tensor sheet_of(const Tensor& tensor, std::optional<std::pair<double, double>> range) {
  return make_sheet(image_stack(tensor), pixel_mapping(tensor, range, 0));
}

}  // namespace

class IoTest : public QObject {
  Q_OBJECT

  static std::string npy_with(const std::string& header, const std::string& data) {
    write_file(scratch_path("made.npy"),
               std::string("\x93NUMPY\1\0", 8) + static_cast<char>(header.size()) + '\0' + header + data);
    return scratch_path("made.npy");
  }

 private slots:
  void npy_round_trips() {
    FOVEA_PROPERTY(60, [] {
      const Tensor tensor = any_tensor(any_dims(0, 8, 500), any_of(kAllDTypes), 100);
      save_tensor(tensor, scratch_path("a:b.NPY"));
      RC_ASSERT(differences(load_tensor(scratch_path("a:b.NPY")),
                            tensor.dtype() == DType::bfloat16 ? cast(tensor, DType::float32) : tensor)
                    .isEmpty());
    });
  }

  void npy_headers_as_other_writers_spell_them() {
    FOVEA_SAME(load_tensor(npy_with(R"({"shape":(2L,),"fortran_order":False,"descr":">u2"})",
                                    std::string("\1\0\0\2", 4))),
               Tensor::from<std::uint16_t>({2}, {256, 2}));
    QCOMPARE(values_of(load_tensor(npy_with("{'descr': '|b1', 'fortran_order': True, 'shape': (2, 2)}",
                                            std::string("\0\xff\0\0", 4)))),
             (std::vector{0.0, 0.0, 1.0, 0.0}));
    FOVEA_REFUSES(
        load_tensor(npy_with("{'descr': [('a', '<f4')], 'fortran_order': False, 'shape': ()}", "1234")),
        "named fields");
    FOVEA_REFUSES(load_tensor(npy_with("{'descr': '<f4', 'fortran_order': False, 'shape': (-1,)}", "1234")),
                  "damaged at 'shape'");
  }

  void png_keeps_samples_and_channels() {
    for (const DType dtype : {DType::uint8, DType::uint16}) {
      for (const Index channels : {1, 3, 4}) {
        const Tensor image =
            cast(stateless_multinomial(ramp({1, 60000}, DType::boolean), {.num_samples = 90 * channels}),
                 dtype)
                .view({1, 9, 10, channels});
        save_tensor(image, scratch_path("image.png"));
        FOVEA_SAME(load_tensor(scratch_path("image.png")), image);
      }
    }
  }

  void a_float_result_of_an_image_with_alpha_is_written_in_colour() {
    const Tensor photo = load_tensor(source_path("tests/files/corpus/rgba.png"));
    save_tensor(softsign(retina(photo, ramp({1, 2}), {.size = {4, 5}, .scales = 1})),
                scratch_path("float.png"));
    QCOMPARE(load_tensor(scratch_path("float.png")).dims(), (Dims{1, 4, 5, 4}));
    // Four feature maps are no colours.
    QCOMPARE(image_stack(softsign(ramp({1, 6, 6, 4}))).dims(), (Dims{4, 6, 6, 1}));
  }

  void sheets_map_values_to_pixels() {
    const Tensor values = Tensor::from<float>({1, 5}, {-1, 0, 3, NAN, INFINITY});
    QCOMPARE(values_of(sheet_of(values, {})), (std::vector<double>{0, 64, 255, 0, 255}));
    QCOMPARE(values_of(sheet_of(values, {{0, 6}})), (std::vector<double>{0, 0, 128, 0, 255}));
    const Tensor batch = ramp({3, 3, 2, 5}, DType::uint8);
    const Tensor sheet = sheet_of(batch, {});
    QCOMPARE(sheet.dims(), (Dims{2 * 2 + kSheetGap, 2 * 5 + kSheetGap, 3}));
    QCOMPARE(sheet.at({2 + kSheetGap + 1, 4, 2}), batch.at({2, 2, 1, 4}));
  }

  void the_depth_of_a_png_is_chosen_and_whole_samples_pass_unchanged() {
    const Tensor floats = Tensor::from<float>({1, 3}, {-1, 0, 3});
    save_tensor(floats, scratch_path("deep.png"), {.bits = 16});
    FOVEA_SAME(load_tensor(scratch_path("deep.png")),
               Tensor::from<std::uint16_t>({1, 1, 3, 1}, {0, 16384, 65535}));
    save_tensor(ramp({2, 3}, DType::uint8), scratch_path("deep.png"), {.bits = 16});
    FOVEA_SAME(load_tensor(scratch_path("deep.png")), ramp({1, 2, 3, 1}, DType::uint16));
    QVERIFY(pixel_mapping(floats, {}, 8).text().starts_with("-1 becomes 0 and 3 becomes 255"));
    FOVEA_REFUSES(save_tensor(floats, scratch_path("deep.tif"), {.bits = 16}), "only to PNG");
  }

  void a_tiff_keeps_every_value() {
    FOVEA_PROPERTY(60, [] {
      const DType dtype = any_of(std::array{DType::uint8, DType::int16, DType::uint16, DType::int64,
                                            DType::float32, DType::float64});
      const Tensor images = any_tensor(
          {any_between(1, 3), any_of(Dims{5, 200}), any_of(Dims{7, 190}), any_of(Dims{1, 3})}, dtype);
      save_tensor(images, scratch_path("pages.tif"));
      RC_ASSERT(differences(load_tensor(scratch_path("pages.tif")), images).isEmpty());
    });
  }

  void any_tensor_comes_back_from_a_tiff() {
    FOVEA_PROPERTY(200, [] {
      const Tensor tensor = any_tensor(any_dims(0, 6, 600), any_of(std::array{DType::uint8, DType::float32}));
      if (tensor.size() == 0) return;
      save_tensor(tensor, scratch_path("any.tif"));
      const Tensor back = load_tensor(scratch_path("any.tif"));
      RC_ASSERT(without_unit_axes(back.dims()) == without_unit_axes(tensor.dims()));
      RC_ASSERT(differences(back.view(tensor.dims()), tensor).isEmpty());
    });
  }

  void numbered_files_appear_together_or_not_at_all() {
    const Tensor glimpses = ramp({2, 3, 5, 6, 1});
    std::filesystem::create_directory(scratch_path("each"));
    const auto files = [] {
      return std::distance(std::filesystem::directory_iterator(scratch_path("each")), {});
    };
    std::filesystem::create_directory(scratch_path("each/g-004.npy"));
    FOVEA_REFUSES(save_tensor(glimpses, scratch_path("each/g.npy"), {.numbered = true}), "g-004.npy");
    QCOMPARE(files(), 1);
    std::filesystem::remove(scratch_path("each/g-004.npy"));
    save_tensor(glimpses, scratch_path("each/g.npy"), {.numbered = true});
    QCOMPARE(files(), 6);
    FOVEA_SAME(load_tensor(scratch_path("each/g-004.npy")), glimpses.view({5, 6, 1}, 4 * 30));
    FOVEA_REFUSES(save_tensor(glimpses, scratch_path("each/g.npy"), {.numbered = true, .replaces = false}),
                  "exists already");
  }

  void a_failed_write_harms_nothing() {
    const std::filesystem::path path = scratch_path("kept/old.png");
    create_directory(path.parent_path());
    write_file(path, "old");
    FOVEA_REFUSES(save_tensor(ramp({0, 3}), path), "empty");
    AtomicFile(path, {}).write("never committed");
    QCOMPARE(read_whole_file(path), "old");
    QCOMPARE(std::distance(std::filesystem::directory_iterator(path.parent_path()), {}), 1);
    FOVEA_REFUSES(save_tensor(ramp({2}), scratch_path("no/folder.npy")), "No such file");
    FOVEA_REFUSES(load_tensor(path.parent_path()), "old.png");
  }

  void damaged_files_are_refused_or_read_but_never_crash() {
    const MemoryLimit limit(1 << 24);
    FOVEA_PROPERTY(600, [] {
      const std::string name =
          any_of(Lines{"fortran.npy", "version-3.npy", "several.npz", "palette.png", "grey16.png"});
      std::string bytes = read_whole_file(source_path("tests/files/corpus/" + name));
      const bool cut = any_between(0, 3) == 0;
      if (cut) bytes.resize(any_between(0, std::ssize(bytes) - 1));
      for (Index i = any_between(1, 3); !cut && i > 0; --i)
        bytes[any_between(0, std::ssize(bytes) - 1)] = static_cast<char>(any_between(0, 255));
      QFile file(QString::fromStdString(scratch_path("damaged")));
      RC_ASSERT(file.open(QIODevice::WriteOnly));
      RC_ASSERT(file.write(bytes.data(), std::ssize(bytes)) == std::ssize(bytes));
      RC_ASSERT(file.flush());
      const QString refusal = refusal_of([] {
        for (const Entry& entry : open_tensor_file(scratch_path("damaged")).entries) entry.load({});
      });
      RC_ASSERT(refusal.startsWith(file.fileName()) || (!cut && refusal == "(accepted)"));
    });
  }
};

FOVEA_TEST(IoTest)

}  // namespace fovea::test

#include "io_test.moc"
