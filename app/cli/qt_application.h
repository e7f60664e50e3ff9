#pragma once

#include <QApplication>

namespace fovea::cli {

/// Qt's application object, with none of the command line's words.
class QtApplication {
 public:
  QtApplication() {
    QApplication::setOrganizationName("fovea");
    QApplication::setApplicationVersion(FOVEA_VERSION);
    QApplication::setDesktopFileName("fovea");
  }

 private:
  int count_ = 1;
  std::string name_ = "fovea";
  std::array<char*, 2> words_ = {name_.data(), nullptr};
  QApplication application_{count_, words_.data()};
};

}  // namespace fovea::cli
