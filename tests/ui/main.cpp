#include <QApplication>

#include "tests/ui/driver.h"

int main(int argc, char** argv) {
  qputenv("QT_QPA_PLATFORM", "offscreen");
  const QApplication application(argc, argv);
  fovea::test::prepare_application();
  return fovea::test::run_named_test(QApplication::arguments());
}
