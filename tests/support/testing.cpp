#include "tests/support/testing.h"

#include <QTemporaryDir>
#include <map>

#include "core/io/streams.h"
#include "core/suites/suite.h"
#include "core/tensor/values.h"

namespace fovea::test {
namespace {

auto& test_makers() {
  static std::map<std::string, std::function<std::unique_ptr<QObject>()>> makers;
  return makers;
}

}  // namespace

bool add_test(std::string_view file, std::function<std::unique_ptr<QObject>()> make) {
  const std::string name = std::filesystem::path(file).lexically_relative(source_path("tests"));
  return test_makers().emplace(replace_all(name, "_test.cpp", ""), std::move(make)).second;
}

int run_named_test(const QStringList& arguments) {
  const auto maker = test_makers().find(arguments.value(1).toStdString());
  if (maker != test_makers().end()) return QTest::qExec(maker->second().get(), arguments.mid(1));
  fmt::print("Name one of these tests:\n");
  for (const auto& entry : test_makers()) fmt::print("  {}\n", entry.first);
  return 2;
}

QString refusal_of(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    return error.what();
  }
  return "(accepted)";
}

QString differences(const Tensor& got, const Tensor& want) {
  return !got || !want ? "a tensor is missing" : QString::fromStdString(shortfall(got, want, {}));
}

std::filesystem::path source_path(const std::string& relative) {
  return std::filesystem::path(FOVEA_SOURCE_DIR) / relative;
}

std::string scratch_path(const std::string& name) {
  static const QTemporaryDir kFolder;
  return kFolder.path().toStdString() + "/" + name;
}

Tensor ramp(const Dims& dims, DType dtype) { return cast(make_pattern({PatternKind::ramp, dims}), dtype); }

std::vector<double> values_of(const Tensor& tensor) {
  std::vector<double> values(tensor.size());
  read_values(tensor, {0, tensor.size()}, values.data());
  return values;
}

}  // namespace fovea::test
