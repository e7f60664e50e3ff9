#include "ui/canvas/drawing.h"

#include <QPaintEngine>

namespace fovea::ui {
namespace {

class RecordingEngine final : public QPaintEngine {
 public:
  explicit RecordingEngine(Drawing& drawing) : QPaintEngine(AllFeatures), drawing_(drawing) {}

  void add(decltype(Drawing::Mark::what) what) {
    QRectF clip({}, QSizeF(drawing_.size));
    if (painter()->hasClipping()) clip &= painter()->clipBoundingRect();
    if (!clip.isEmpty()) drawing_.marks.push_back({std::move(what), clip});
  }

  bool begin(QPaintDevice* /*device*/) override { return true; }
  bool end() override { return true; }
  Type type() const override { return User; }
  void updateState(const QPaintEngineState& /*state*/) override {}
  void drawPixmap(const QRectF& /*target*/, const QPixmap& /*pixmap*/, const QRectF& /*source*/) override {
    qFatal("a figure takes its pixels through draw_cells");
  }

  void drawPath(const QPainterPath& path) override { add_shape(path, painter()->brush()); }

  using QPaintEngine::drawPolygon;
  void drawPolygon(const QPointF* points, int count, PolygonDrawMode mode) override {
    QPainterPath path;
    path.addPolygon(QList<QPointF>(points, points + count));
    if (mode != PolylineMode) path.closeSubpath();
    add_shape(path, mode == PolylineMode ? QBrush() : painter()->brush());
  }

  void drawTextItem(const QPointF& baseline, const QTextItem& item) override {
    QFont font = item.font();
    font.setPixelSize(QFontInfo(font).pixelSize());
    font.setHintingPreference(QFont::PreferNoHinting);
    if (is_in_view(
            {baseline - QPointF(0, item.ascent()), QSizeF(item.width(), item.ascent() + item.descent())}))
      add(Drawing::Text{baseline, item.text(), font, painter()->pen().color()});
  }

 private:
  bool is_in_view(const QRectF& bounds) const {
    return bounds.adjusted(-4, -4, 4, 4).intersects({{}, QSizeF(drawing_.size)});
  }

  void add_shape(const QPainterPath& path, const QBrush& brush) {
    const bool shows =
        painter()->pen().style() != Qt::NoPen || (brush.style() != Qt::NoBrush && brush.color().alpha() > 0);
    if (shows && !path.isEmpty() && is_in_view(path.controlPointRect()))
      add(Drawing::Shape{path, painter()->pen(), brush});
  }

  Drawing& drawing_;
};

class RecordingDevice final : public QPaintDevice {
 public:
  explicit RecordingDevice(Drawing& drawing) : size_(drawing.size), engine_(drawing) {}
  QPaintEngine* paintEngine() const override { return &engine_; }

 protected:
  int metric(PaintDeviceMetric metric) const override {
    switch (metric) {
      case PdmWidth: return size_.width();
      case PdmHeight: return size_.height();
      case PdmDepth: return 32;
      case PdmDevicePixelRatio: return 1;
      case PdmDevicePixelRatioScaled: return static_cast<int>(devicePixelRatioFScale());
      default: return 96;
    }
  }

 private:
  QSize size_;
  mutable RecordingEngine engine_;
};

}  // namespace

Drawing Drawing::record(QSize size, const QFont& font, const std::function<void(QPainter&)>& paint) {
  Drawing drawing{size};
  RecordingDevice device(drawing);
  QPainter painter(&device);
  painter.setFont(font);
  paint(painter);
  return drawing;
}

void Drawing::add(const Drawing& other, QPointF at, double from_x) {
  for (Mark mark : other.marks) {
    mark.clip.setLeft(std::max(mark.clip.left(), from_x));
    if (mark.clip.isEmpty()) continue;
    mark.clip.translate(at);
    if (auto* shape = std::get_if<Shape>(&mark.what)) shape->path.translate(at);
    if (auto* text = std::get_if<Text>(&mark.what)) text->baseline += at;
    if (auto* cells = std::get_if<Cells>(&mark.what)) cells->camera.origin += at;
    if (auto* trail = std::get_if<Trail>(&mark.what)) trail->points.translate(at);
    marks.push_back(std::move(mark));
  }
}

Drawing Drawing::Trail::marks_from(Index first, QSize size) const {
  return record(size, {}, [&](QPainter& painter) {
    for (Index which = first; which < count; ++which) paint(painter, points, which);
  });
}

void draw_trail(QPainter& painter, const Drawing::Trail& trail) {
  dynamic_cast<RecordingEngine&>(*painter.paintEngine()).add(trail);
}

void draw_cells(QPainter& painter, const Picture& picture, const Camera& camera) {
  dynamic_cast<RecordingEngine&>(*painter.paintEngine()).add(Drawing::Cells{picture, camera});
}

}  // namespace fovea::ui
