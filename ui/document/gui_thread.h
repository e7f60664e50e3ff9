#pragma once

#include <QObject>
#include <future>

#include "core/base/context.h"

namespace fovea::ui {

/// For a worker: runs `work` on the thread of `receiver`, and gives its result or throws what it threw. It
/// may still run after a cancelled wait, so it must hold copies.
template <class Work>
auto on_gui_thread(QObject* receiver, const Context& context, Work work) {
  const auto task = std::make_shared<std::packaged_task<decltype(work())()>>(std::move(work));
  auto result = task->get_future();
  QMetaObject::invokeMethod(
      receiver, [task] { (*task)(); }, Qt::QueuedConnection);
  while (result.wait_for(std::chrono::milliseconds(5)) != std::future_status::ready) context.check();
  return result.get();
}

}  // namespace fovea::ui
