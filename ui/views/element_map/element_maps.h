#pragma once

#include "core/analysis/element_map.h"
#include "ui/document/document.h"
#include "ui/document/job.h"

namespace fovea::ui {

/// The element map of the selected step, if its op offers a source index.
class ElementMaps : public QObject {
  Q_OBJECT

 public:
  explicit ElementMaps(Document& document);

  /// Null until the first map of this step is made.
  const ElementMap* current() const { return map_ ? &*map_ : nullptr; }
  bool is_fresh() const { return !job_.busy(); }
  const QString& failure() const { return failure_; }

 signals:
  void changed();

 private:
  void refresh();

  Document& document_;
  std::tuple<NodeId, Arguments, Specs> requested_;
  std::optional<ElementMap> map_;
  QString failure_;
  Job job_{tr("Mapping elements")};
};

}  // namespace fovea::ui
