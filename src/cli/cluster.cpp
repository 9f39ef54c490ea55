#include "cli/cluster.h"

#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>

#include "base/process.h"
#include "cli/frames.h"
#include "cli/python.h"
#include "formats/bundle.h"
#include "scene/names.h"

namespace lambent::cli {
namespace {

namespace fs = std::filesystem;

constexpr int kDriversChannel = 3;
constexpr const char* kResults = "########.part";

std::string reason(int code) { return std::generic_category().message(code); }

}  // namespace

ClusterRun::ClusterRun(Scene scene, const std::string& address, const std::string& frames, Paths outputs,
                       bool keeps_results, Warnings& warnings) {
  std::vector<std::string> command = python_command("lambent.cluster._driver", "--cluster");
  write_bundle(std::move(scene), folder_.path, warnings);
  if (keeps_results) outputs.push_back(folder_.path / kResults);
  command.insert(command.end(), {address, folder_.path, frames});
  command.insert(command.end(), outputs.begin(), outputs.end());

  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw Error("cannot start Python for --cluster: {}", reason(errno));
  const int failure = spawn(driver_, command, {{kDriversChannel, ends[1]}});
  close(ends[1]);
  if (failure != 0) {
    close(ends[0]);
    throw Error("cannot start '{}' for --cluster: {}; set LAMBENT_PYTHON to a Python that has Lambent",
                command.front(), reason(failure));
  }
  channel_ = ends[0];
}

ClusterRun::~ClusterRun() {
  close(channel_);
  waitpid(driver_, nullptr, 0);
}

std::optional<uint32_t> ClusterRun::next(const std::atomic<bool>& stop,
                                         const std::function<void(double)>& on_progress) {
  for (;;) {
    // A line is the share that is done, after a %, or the number of a frame.
    for (size_t end = heard_.find('\n'); end != std::string::npos; end = heard_.find('\n')) {
      const std::string line = heard_.substr(0, end);
      heard_.erase(0, end + 1);
      if (!line.starts_with('%')) return parse_number<uint32_t>(line);
      on_progress(parse_number<double>(line.substr(1)).value_or(0));
    }
    if (stop) shutdown(channel_, SHUT_WR);
    constexpr int kMillisecondsBetweenLooks = 100;
    pollfd waiting{channel_, POLLIN, 0};
    if (poll(&waiting, 1, kMillisecondsBetweenLooks) <= 0) continue;
    std::array<char, 256> bytes{};
    const ssize_t count = read(channel_, bytes.data(), bytes.size());
    if (count <= 0) return {};
    heard_.append(bytes.data(), count);
  }
}

fs::path ClusterRun::result_file(uint32_t frame) const { return numbered(folder_.path / kResults, frame); }

}  // namespace lambent::cli
