#pragma once

#include <QFloat16>
#include <QProcess>
#include <nlohmann/json.hpp>

#include "tests/support/testing.h"

namespace fovea::test {

struct Outcome {
  int status;
  QString out;
  QString error;

  nlohmann::json json() const { return nlohmann::json::parse(out.toStdString()); }
  /// Whether it is a refusal, of one line, that holds `words`.
  bool refuses(const QString& words) const {
    return status == 2 && out.isEmpty() && error.startsWith("fovea: ") && error.count('\n') == 1 &&
           error.contains(words);
  }
};

/// Runs a shell command in the scratch folder, with the built program first on the path and no display.
inline Outcome shell(const QString& command) {
  QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
  environment.insert("PATH", QCoreApplication::applicationDirPath() + ":" + environment.value("PATH"));
  environment.insert("SOURCE", FOVEA_SOURCE_DIR);
  for (const char* name : {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"}) environment.remove(name);
  QProcess process;
  process.setProcessEnvironment(environment);
  process.setWorkingDirectory(QString::fromStdString(scratch_path("")));
  process.start("sh", {"-ec", command});
  process.waitForFinished(-1);
  return {process.exitStatus() == QProcess::NormalExit ? process.exitCode() : -1,
          process.readAllStandardOutput(), process.readAllStandardError()};
}

}  // namespace fovea::test

#define FOVEA_COMMAND_REFUSES(command, words)                         \
  do {                                                                \
    const fovea::test::Outcome refused = fovea::test::shell(command); \
    QVERIFY2(refused.refuses(words), qPrintable(refused.error));      \
  } while (false)
