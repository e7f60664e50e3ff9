#include "ui/document/job.h"

#include "core/base/cache.h"
#include "core/base/error.h"

namespace fovea::ui {
namespace {

constexpr Index kCacheBytes = Index{256} << 20;

// Anything smaller is read in a moment, and is then safe from whatever happens to its file.
constexpr Index kLeastMappedBytes = Index{256} << 20;

std::vector<Job*>& living_jobs() {
  static std::vector<Job*> jobs;
  return jobs;
}

Context& shared_context() {
  static Cache cache(kCacheBytes);
  static Context context{.cache = &cache, .least_mapped_bytes = kLeastMappedBytes};
  return context;
}

}  // namespace

Job::Job(QString activity, std::chrono::milliseconds grace) : activity_(std::move(activity)), lane_(grace) {
  living_jobs().push_back(this);
}

Job::~Job() { std::erase(living_jobs(), this); }

const std::vector<Job*>& Job::all() { return living_jobs(); }
void Job::set_thread_count(int threads) { shared_context().threads = threads; }
Context Job::base_context() { return shared_context(); }

void Job::stream(std::function<void(const Context&, const Post&)> work) {
  if (!busy()) waiting_.start();
  const quint64 request = ++requested_;
  const Post post = [this, request](std::function<void()> deliver) {
    QMetaObject::invokeMethod(
        this,
        [this, request, deliver = std::move(deliver)] {
          if (request > cancelled_) deliver();
        },
        Qt::QueuedConnection);
  };
  lane_.submit(
      [this, request, post, work = std::move(work), context = base_context()](JobControl& control) mutable {
        context.control = &control;
        try {
          work(context, post);
        } catch (const Cancelled&) {
          return;
        } catch (const std::bad_alloc&) {
          post([this] { emit failed(tr("The system has no memory left.")); });
        } catch (const std::exception& error) {
          post([this, message = QString::fromUtf8(error.what())] { emit failed(message); });
        }
        post([this, request] {
          finished_ = request;
          waiting_.start();
          if (!busy()) emit settled();
        });
      });
}

void Job::cancel() {
  const bool was_busy = busy();
  cancelled_ = finished_ = requested_;
  lane_.cancel();
  if (!was_busy) return;
  emit cancelled();
  emit settled();
}

}  // namespace fovea::ui
