#include "program.h"

#include <fcntl.h>
#include <pty.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "base/files.h"
#include "support/caps.h"

namespace lambent::testing {
namespace {

std::vector<char*> pointers_to(Arguments& words) {
  std::vector<char*> pointers(words.size() + 1, nullptr);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  return pointers;
}

}  // namespace

Process::Process(const std::filesystem::path& folder, Arguments arguments, Arguments environment,
                 Messages messages) {
  std::array<int, 2> ends{};
  if ((messages == kToTerminal ? openpty(&ends[0], &ends[1], nullptr, nullptr, nullptr)
                               : pipe(ends.data())) != 0) {
    throw Error("cannot open a channel for messages");
  }
  messages_ = ends[0];
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, (logs_ / "out").c_str(), O_WRONLY | O_CREAT,
                                   0600);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
  arguments.insert(arguments.begin(), LAMBENT_PROGRAM);
  const int failure = posix_spawn(&pid_, LAMBENT_PROGRAM, &actions, nullptr, pointers_to(arguments).data(),
                                  pointers_to(environment).data());
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  if (failure != 0) throw Error("cannot start {}", LAMBENT_PROGRAM);
}

Process::~Process() {
  if (pid_ != 0) {
    send(SIGKILL);
    waitpid(pid_, nullptr, 0);
  }
  close(messages_);
}

bool Process::read_more() {
  std::array<char, 4096> buffer{};
  const ssize_t size = read(messages_, buffer.data(), buffer.size());
  if (size > 0) err_.append(buffer.data(), size);
  return size > 0;
}

bool Process::wait_for(std::string_view words) {
  while (err_.find(words) == std::string::npos) {
    if (!read_more()) return false;
  }
  return true;
}

void Process::send(int signal) const { kill(pid_, signal); }

void Process::cap() const {
  cap_memory(pid_);
  constexpr rlimit kSeconds{kMostProcessorSeconds, kMostProcessorSeconds};
  prlimit(pid_, RLIMIT_CPU, &kSeconds, nullptr);
}

Outcome Process::finish() {
  while (read_more()) {
  }
  int status = 0;
  waitpid(std::exchange(pid_, 0), &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), read_file(logs_ / "out"), err_};
}

Program::Program() {
  folder.write("sky.toml", R"(
render.spp = 2
film.resolution = [16, 8]
camera.position = [0, 0, 5]
lights.sky = { type = "environment", color = [0.25, 0.5, 1] }
)");
}

std::string Program::expect(int status, const Arguments& arguments) const {
  const Outcome outcome = run(arguments);
  EXPECT_EQ(outcome.status, status) << ::testing::PrintToString(arguments) << '\n' << outcome.err;
  return outcome.err;
}

std::vector<std::string> Program::files() const {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(folder.path())) {
    names.push_back(entry.path().filename());
  }
  std::ranges::sort(names);
  return names;
}

}  // namespace lambent::testing
