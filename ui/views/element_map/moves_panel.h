#pragma once

#include <QWidget>

#include "core/offers/moves.h"
#include "ui/document/session.h"
#include "ui/views/element_map/element_maps.h"

class QHBoxLayout;
class QLabel;

namespace fovea::ui {

/// For an op that moves elements: how many are dropped, repeated and spilled, and what each way back gives.
class MovesPanel : public QWidget {
  Q_OBJECT

 public:
  MovesPanel(Session& session, const ElementMaps& maps);

 private:
  struct Trip {
    WayBack way;
    QImage picture;
    Index misplaced = 0;
  };

  void show_counts();
  void try_ways_back();
  void show_trips(const std::vector<Trip>& trips);

  Session& session_;
  const ElementMaps& maps_;
  std::vector<QLabel*> counts_;
  QLabel* verdict_;
  QLabel* ways_heading_;
  QHBoxLayout* ways_;
  Tensor tried_;
  Job job_;
};

}  // namespace fovea::ui
