#include "ui/figure/svg.h"

#include <QXmlStreamWriter>

#include <cmath>
#include "core/base/update.h"
#include "ui/figure/playback.h"
#include "ui/imaging/qt_images.h"

namespace fovea::ui {
namespace {

QString svg_number(double value) { return QString::number(std::round(value * 1000) / 1000, 'g', 10); }

// XML has no way to write these, even escaped.
QString legal_xml(QString text) {
  for (QChar& c : text) {
    if (c < ' ' || c.unicode() >= 0xfffe) c = ' ';
  }
  return QString::fromUtf8(text.toUtf8());
}

QString svg_path(const QPainterPath& path) {
  QString data;
  for (int i = 0; i < path.elementCount(); ++i) {
    const QPainterPath::Element point = path.elementAt(i);
    data += point.isMoveTo() ? 'M' : (point.isLineTo() ? 'L' : (point.isCurveTo() ? 'C' : ' '));
    data += svg_number(point.x) + ' ' + svg_number(point.y);
  }
  return QPointF(path.elementAt(0)) == path.currentPosition() ? data + 'Z' : data;
}

class SvgWriter {
 public:
  explicit SvgWriter(QByteArray* out) : xml_(out) {}

  void write(const Drawing& drawing, const QString& title, double scale, const Context& context) {
    const QSizeF size = QSizeF(drawing.size) * drawing.unit;
    const auto length = [&](double pixels) {
      return drawing.has_paper_size ? svg_number(pixels * 25.4 / 96) + "mm" : svg_number(pixels);
    };
    xml_.writeStartDocument();
    start("svg", {{"xmlns", "http://www.w3.org/2000/svg"},
                  {"xmlns:xlink", "http://www.w3.org/1999/xlink"},
                  {"xml:space", "preserve"},
                  {"width", length(size.width())},
                  {"height", length(size.height())},
                  {"viewBox", QString("0 0 %1 %2").arg(drawing.size.width()).arg(drawing.size.height())}});
    if (!title.isEmpty()) xml_.writeTextElement("title", legal_xml(title));
    if (drawing.background.alpha() > 0)
      leaf("rect", place({{}, QSizeF(drawing.size)}) + paint("fill", drawing.background));
    QRectF clip;
    for (const Drawing::Mark& mark : drawing.marks) {
      context.check();
      if (update_changes(clip, mark.clip)) start_clip(clip);
      write_vectors(mark);
      if (const auto* trail = std::get_if<Drawing::Trail>(&mark.what)) {
        for (const Drawing::Mark& each : trail->marks_from(0, drawing.size).marks) write_vectors(each);
      }
      if (const auto* cells = std::get_if<Drawing::Cells>(&mark.what))
        write_image(
            embedded_image(*cells, clip, std::max(scale, kLeastEmbeddedScale) * drawing.unit, context));
    }
    xml_.writeEndDocument();
  }

 private:
  using Attributes = QList<std::pair<QString, QString>>;

  static Attributes place(const QRectF& rect) {
    return {{"x", svg_number(rect.x())},
            {"y", svg_number(rect.y())},
            {"width", svg_number(rect.width())},
            {"height", svg_number(rect.height())}};
  }

  static Attributes paint(const QString& part, const QColor& colour) {
    if (colour.alpha() == 255) return {{part, colour.name()}};
    return {{part, colour.name()}, {part + "-opacity", svg_number(colour.alphaF())}};
  }

  void start(const QString& name, const Attributes& attributes) {
    if (name != "svg") xml_.writeCharacters("\n");
    xml_.writeStartElement(name);
    for (const auto& [key, value] : attributes) xml_.writeAttribute(key, value);
  }

  void leaf(const QString& name, const Attributes& attributes) {
    start(name, attributes);
    xml_.writeEndElement();
  }

  void start_clip(const QRectF& clip) {
    if (clips_ > 0) xml_.writeEndElement();
    const QString id = QString("clip%1").arg(++clips_);
    start("clipPath", {{"id", id}});
    leaf("rect", place(clip));
    xml_.writeEndElement();
    start("g", {{"clip-path", "url(#" + id + ")"}});
  }

  void write_vectors(const Drawing::Mark& mark) {
    if (const auto* shape = std::get_if<Drawing::Shape>(&mark.what)) write_shape(*shape);
    if (const auto* text = std::get_if<Drawing::Text>(&mark.what)) write_text(*text);
  }

  void write_shape(const Drawing::Shape& shape) {
    Attributes attributes = {{"d", svg_path(shape.path)}};
    attributes += shape.brush.style() == Qt::NoBrush ? Attributes{{"fill", "none"}}
                                                     : paint("fill", shape.brush.color());
    if (shape.pen.style() != Qt::NoPen) {
      attributes +=
          paint("stroke", shape.pen.color()) +
          Attributes{{"stroke-width", svg_number(shape.pen.widthF())},
                     {"stroke-linecap", "square"},
                     {"stroke-linejoin", shape.pen.joinStyle() == Qt::MiterJoin ? "miter" : "bevel"}};
    }
    leaf("path", attributes);
  }

  void write_text(const Drawing::Text& text) {
    const QFontInfo font(text.font);
    start("text", Attributes{{"x", svg_number(text.baseline.x())},
                             {"y", svg_number(text.baseline.y())},
                             {"font-family", QString("'%1', %2")
                                                 .arg(font.family(), text.font.styleHint() == QFont::Monospace
                                                                         ? "monospace"
                                                                         : "sans-serif")},
                             {"font-size", svg_number(text.font.pixelSize())},
                             {"font-weight", text.font.bold() ? "bold" : "normal"}} +
                      paint("fill", text.colour));

    xml_.writeCharacters(legal_xml(text.text));
    xml_.writeEndElement();
  }

  void write_image(const EmbeddedImage& image) {
    if (image.pixels.isNull()) return;
    leaf("image", place(image.target) +
                      Attributes{{"preserveAspectRatio", "none"},
                                 {"image-rendering", "optimizeSpeed"},
                                 {"style", "image-rendering:pixelated"},
                                 {"xlink:href", "data:image/png;base64," + png_of(image.pixels).toBase64()}});
  }

  QXmlStreamWriter xml_;
  int clips_ = 0;
};

}  // namespace

QByteArray svg_of(const Drawing& drawing, const QString& title, double scale, const Context& context) {
  QByteArray svg;
  SvgWriter(&svg).write(drawing, title, scale, context);
  return svg;
}

}  // namespace fovea::ui
