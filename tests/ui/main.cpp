#include <QApplication>
#include <QSettings>

#include "tests/support/testing.h"
#include "ui/imaging/qt_images.h"
#include "ui/shell/menus.h"

int main(int argc, char** argv) {
  qputenv("QT_QPA_PLATFORM",
          qgetenv("FOVEA_TEST_PLATFORM").isEmpty() ? "offscreen" : qgetenv("FOVEA_TEST_PLATFORM"));
  const QApplication application(argc, argv);
  QApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
  QApplication::setOrganizationName("fovea");
  QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope,
                     QString::fromStdString(fovea::test::scratch_path("settings")));
  fovea::ui::apply_saved_theme();
  fovea::ui::add_qt_image_formats();
  return fovea::test::run_named_test(QApplication::arguments());
}
