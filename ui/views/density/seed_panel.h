#pragma once

#include <QWidget>

#include "core/offers/density.h"
#include "ui/document/session.h"
#include "ui/widgets/plot.h"

class QLabel;
class QToolButton;

namespace fovea::ui {

/// For an op that offers a density: the draws' histogram under it, their moments, and the neighbouring seeds.
class SeedPanel : public QWidget {
  Q_OBJECT

 public:
  explicit SeedPanel(Session& session);

 private:
  struct Neighbour {
    QString seed;
    QImage picture;
  };

  struct Study {
    Density density;
    Statistics statistics;
    Histogram histogram;
    std::vector<Neighbour> neighbours;
  };

  static Study study(const StepResult& result, QSize thumbnail, const Context& context);
  void refresh();
  void present(const Study& study);

  Session& session_;
  Tensor studied_;
  Plot* plot_;
  QLabel* moments_;
  std::vector<QToolButton*> strip_;
  Job job_;
};

}  // namespace fovea::ui
