#include "tests/support/testing.h"

int main(int argc, char** argv) {
  const QCoreApplication application(argc, argv);
  return fovea::test::run_named_test(QCoreApplication::arguments());
}
