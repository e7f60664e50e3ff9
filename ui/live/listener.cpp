#include "ui/live/listener.h"

#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "core/base/error.h"
#include "ui/document/gui_thread.h"
#include "ui/document/job.h"

namespace fovea::ui {
namespace {

class SocketSource final : public ByteSource {
 public:
  explicit SocketSource(int socket) : socket_(socket) { set_length(kMaxIndex); }

 private:
  void read_exactly(void* out, Index count) override {
    for (Index done = 0; done < count;) {
      const ssize_t got = recv(socket_, static_cast<char*>(out) + done, count - done, 0);
      // A sender that goes away has nothing more to show.
      if (got == 0 || (got < 0 && errno != EINTR)) throw Cancelled();
      done += std::max<ssize_t>(got, 0);
    }
  }

  int socket_;
};

void send_answer(int socket, const std::string& text) {
  const std::string line = replace_all(text, "\n", " ") + "\n";
  send(socket, line.data(), line.size(), MSG_NOSIGNAL);
}

bool is_private_folder(const std::string& path) {
  struct stat status {};
  return lstat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
         (status.st_mode & 077) == 0;
}

}  // namespace

QString Listener::folder() {
  const QString runtime = qEnvironmentVariable("XDG_RUNTIME_DIR");
  return runtime.isEmpty() ? QString("/tmp/fovea-%1").arg(geteuid()) : runtime + "/fovea";
}

Listener::Listener(std::function<void(const Message&)> take, std::function<bool()> is_ready)
    : take_(std::move(take)), is_ready_(std::move(is_ready)), lock_(folder() + "/lock") {
  lock_.setStaleLockTime(0);
  connect(&notifier_, &QSocketNotifier::activated, this, &Listener::accept_sender);
  connect(&retry_, &QTimer::timeout, this, &Listener::try_to_listen);
  retry_.start(0);
}

Listener::~Listener() {
  control_.cancel();
  for (Connection& connection : connections_) {
    shutdown(connection.socket, SHUT_RDWR);
    connection.reader.join();
    close(connection.socket);
  }
  if (!notifier_.isValid()) return;
  notifier_.setEnabled(false);
  unlink((folder() + "/socket").toStdString().c_str());
  close(static_cast<int>(notifier_.socket()));
}

void Listener::try_to_listen() {
  retry_.setInterval(200);
  const auto give_up = [this](const std::string& cause) {
    retry_.stop();
    emit failed(tr("Python cannot reach this window: %1").arg(QString::fromStdString(cause)));
  };
  const std::string place = folder().toStdString();
  const std::string path = place + "/socket";
  sockaddr_un address{.sun_family = AF_UNIX};
  mkdir(place.c_str(), 0700);
  if (!is_private_folder(place))
    return give_up(place + " must be a folder that you own and that no one else can open.");
  if (path.size() >= sizeof address.sun_path) return give_up(path + " is too long a name for a socket.");
  if (!lock_.tryLock()) return;

  retry_.stop();
  path.copy(address.sun_path, path.size());
  unlink(path.c_str());
  const int listening = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  if (bind(listening, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
      chmod(path.c_str(), 0600) != 0 || listen(listening, SOMAXCONN) != 0) {
    give_up(path + ": " + std::generic_category().message(errno));
    close(listening);
    return;
  }
  notifier_.setSocket(listening);
  notifier_.setEnabled(true);
}

void Listener::accept_sender() {
  connections_.remove_if(
      [](Connection& connection) { return connection.ended && close(connection.socket) == 0; });
  const int sender = accept4(static_cast<int>(notifier_.socket()), nullptr, nullptr, SOCK_CLOEXEC);
  if (sender < 0) return;
  ucred peer{};
  socklen_t size = sizeof peer;
  if (getsockopt(sender, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 || peer.uid != geteuid())
    return void(close(sender));
  Connection& connection = connections_.emplace_back();
  connection.socket = sender;
  connection.reader = std::jthread([this, &connection] {
    serve(connection.socket);
    shutdown(connection.socket, SHUT_RDWR);
    connection.ended = true;
  });
}

void Listener::serve(int socket) {
  // Frames come no faster than a screen shows them, and a step that never ends does not hold them up for
  // ever.
  constexpr std::chrono::milliseconds kFrame{15};
  constexpr int kMostFramesWaited = 130;
  const Context context{.control = &control_};
  SocketSource source(socket);
  try {
    while (true) {
      const Message message = read_message(source, context);
      std::string answer = "ok";
      try {
        on_gui_thread(this, context, [this, message] { take_(message); });
      } catch (const Error& error) {
        answer = error.what();
      }
      int waited = 0;
      do {
        std::this_thread::sleep_for(kFrame);
      } while (++waited < kMostFramesWaited && !on_gui_thread(this, context, is_ready_));
      send_answer(socket, answer);
    }
  } catch (const Cancelled&) {
    // The sender or the window has gone.
  } catch (const std::exception& error) {
    // Its place in the stream is lost, so the connection ends here.
    send_answer(socket, fmt::format("the window refused a tensor: {}", error.what()));
  }
}

}  // namespace fovea::ui
