#pragma once

#include <QDir>
#include <QTest>
#include <filesystem>
#include <functional>
#include <numeric>
#include <string>

#include "core/base/text.h"
#include "core/fovea.h"
#include "core/io/streams.h"

/// Lets the test program run a class as the test that is named after its file.
#define FOVEA_TEST(Class)             \
  static const bool k##Class##Added = \
      fovea::test::add_test(__FILE__, [] { return std::make_unique<Class>(); });

/// Checks that an expression throws fovea::Error with a message that holds `words`.
#define FOVEA_REFUSES(expression, words)                                          \
  do {                                                                            \
    const QString refusal = fovea::test::refusal_of([&] { (void)(expression); }); \
    QVERIFY2(refusal.contains(words), qPrintable(refusal));                       \
  } while (false)

/// Checks that two tensors have the same type, shape and values.
#define FOVEA_SAME(got, want) QCOMPARE(fovea::test::differences(got, want), QString())

namespace fovea::test {

bool add_test(std::string_view file, std::function<std::unique_ptr<QObject>()> make);

/// Runs the test that the first argument names; the rest go to Qt Test.
int run_named_test(const QStringList& arguments);

QString refusal_of(const std::function<void()>& work);
QString differences(const Tensor& got, const Tensor& want);

std::filesystem::path source_path(const std::string& relative);
/// In a folder that is removed when the test ends.
std::string scratch_path(const std::string& name);

Tensor ramp(const Dims& dims, DType dtype = DType::float32);
std::vector<double> values_of(const Tensor& tensor);

/// Lowers the memory limit for as long as it lives.
class MemoryLimit {
 public:
  explicit MemoryLimit(Index bytes) { set_memory_limit(bytes); }
  ~MemoryLimit() { set_memory_limit(before_); }

 private:
  Index before_ = memory_limit();
};

}  // namespace fovea::test
