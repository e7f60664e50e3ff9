#include "ui/files/reloader.h"

#include "core/io/tensor_file.h"
#include "core/tensor/mapped_file.h"
#include "ui/document/locating.h"
#include "ui/widgets/controls.h"

namespace fovea::ui {
namespace {

constexpr int kPollMilliseconds = 250;
// A writer may pause, so a file that cannot be read is reported only once it has stayed so for two seconds.
constexpr int kPollsBeforeReporting = 8;

bool is_intact(const Tensor& tensor) {
  try {
    require_intact(tensor, "");
    return true;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

Reloader::Reloader(Session& session) : session_(session) {
  connect(&timer_, &QTimer::timeout, this, [this] {
    if (job_.busy()) return;
    job_.start(std::bind_front(&Reloader::poll, session_.document.workspace().tensors, sightings_),
               [this](const Poll& done) {
                 sightings_ = done.sightings;
                 if (!done.fresh.empty()) refresh_tensors(session_, done.fresh);
                 for (const LoadedTensor& loaded : done.fresh) emit reloaded(qs(loaded.name));
                 for (const std::string& failure : done.failures) emit failed(qs(failure));
               });
  });
  connect(&session.document, &Document::replaced, this, [this] {
    job_.cancel();
    sightings_.clear();
  });
  timer_.start(kPollMilliseconds);
}

Reloader::Poll Reloader::poll(const std::vector<LoadedTensor>& tensors,
                              const std::map<NodeId, Sighting>& earlier, const Context& context) {
  Poll done;
  for (LoadedTensor loaded : tensors) {
    const std::optional<FileStamp> stamp = loaded.origin ? loaded.origin.stamp() : std::nullopt;
    if (!stamp || stamp == loaded.stamp) continue;
    const auto seen = earlier.find(loaded.id);
    const int polls = seen != earlier.end() && seen->second.stamp == stamp ? seen->second.polls + 1 : 0;
    done.sightings[loaded.id] = {stamp, polls};
    if (polls != 1 && polls != kPollsBeforeReporting) continue;
    const Tensor old = loaded.tensor;
    try {
      loaded.tensor = loaded.origin.load(context);
      loaded.stamp = stamp;
      loaded.missing.reset();
      if (loaded.origin.stamp() == stamp) done.fresh.push_back(loaded);
    } catch (const Error& error) {
      const bool kept = is_intact(old);
      if (polls == kPollsBeforeReporting && !loaded.missing)
        done.failures.push_back(error.what() +
                                std::string(kept ? ". The values from before are kept." : "."));
      // What is left of a mapped file must not be shown as if it were the tensor.
      loaded.tensor = TensorBuilder({old.dtype(), Shape({0})}, "").finish();
      if (!kept) done.fresh.push_back(loaded);
    }
  }
  return done;
}

}  // namespace fovea::ui
