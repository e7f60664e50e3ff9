#include "ui/figure/captions.h"

#include "ui/widgets/controls.h"

namespace fovea::ui {
namespace {

// The op's name, then each parameter in the order of its form.
QStringList settings_of(const Document& document, NodeId id) {
  const auto plan = document.plans().find(id);
  if (plan == document.plans().end() || !plan->second.signature) return {};
  const Signature& signature = *plan->second.signature;
  QStringList settings = {qs(signature.op->name)};
  for (const Param& param : signature.op->params) {
    if (const auto text = param.write(signature.parsed_options)) settings << qs(param.name + "=" + *text);
  }
  return settings;
}

}  // namespace

Captions captions_for(const Session& session, const std::vector<NodeId>& nodes, const std::string& swept,
                      const QStringList& remarks) {
  std::vector<QStringList> all;
  all.reserve(nodes.size());
  for (const NodeId id : nodes) all.push_back(settings_of(session.document, id));
  QStringList shared = all[0];
  shared.removeIf([&](const QString& setting) {
    return setting.startsWith(qs(swept + "=")) ||
           std::ranges::any_of(all, [&](const QStringList& other) { return !other.contains(setting); });
  });

  const QString between = ",  ";
  Captions captions;
  for (QStringList& own : all) {
    own.removeIf([&](const QString& setting) { return shared.contains(setting); });
    if (session.attention.input_mode() != InputMode::windows && session.glimpses.selected() >= 0 &&
        !session.comparison.is_open())
      own << QString("t = %1").arg(session.attention.steps_taken() - 1);
    captions.headings << own.join(between);
  }
  if (const std::optional<Contrast>& contrast = session.comparison.contrast(); contrast && contrast->errors) {
    const QStringList metrics = {"absolute", "relative", "ULP"};
    shared << "error=" + metrics[static_cast<int>(session.comparison.metric())]
           << qs(fmt::format("rtol={},  atol={}.  {}", contrast->pair.tolerance.rtol,
                             contrast->pair.tolerance.atol, contrast->summary[0]));
  }
  if (nodes.size() == 1) shared << remarks;
  captions.shared = shared.join(between);
  return captions;
}

}  // namespace fovea::ui
