#include "image/movie.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <utility>

#include "base/files.h"
#include "base/process.h"
#include "image/write.h"

namespace lambent {
namespace {

namespace fs = std::filesystem;

// OpenH264 encodes from one macroblock up to level 5.2's 36864 of them.
constexpr uint32_t kBlockSide = 16;
constexpr uint64_t kMostBlocks = 36864;
// Generous, since what noise a render has compresses badly.
constexpr double kBitsPerPixel = 1, kLeastBitRate = 2e6, kMostBitRate = 2e8;

std::string reason(int code) { return std::generic_category().message(code); }

std::string path_of(FILE* stream) { return fmt::format("/proc/self/fd/{}", fileno(stream)); }

std::vector<std::string> encoder_arguments(const std::array<uint32_t, 2>& size, double fps,
                                           const std::string& output) {
  const auto [width, height] = size;
  // Colour is stored for each 2x2 pixels.
  const auto padded = [](uint32_t side) { return std::max(side + side % 2, kBlockSide); };
  const std::string filters = fmt::format(
      "pad={}:{},scale=out_color_matrix=bt709:out_range=tv:flags=accurate_rnd+full_chroma_int,format=yuv420p,"
      "setparams=colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1",
      padded(width), padded(height));
  const double bit_rate = std::clamp(kBitsPerPixel * width * height * fps, kLeastBitRate, kMostBitRate);
  std::error_code missing;
  std::vector<std::string> arguments{fs::exists(LAMBENT_FFMPEG, missing) ? LAMBENT_FFMPEG : "ffmpeg", "-y"};
  const auto option = [&](const char* name, const auto& value) {
    arguments.insert(arguments.end(), {name, fmt::format("{}", value)});
  };
  option("-loglevel", "error");
  option("-f", "rawvideo");
  option("-pixel_format", "rgb24");
  option("-video_size", fmt::format("{}x{}", width, height));
  option("-framerate", fps);
  option("-i", "pipe:0");
  option("-vf", filters);
  option("-c:v", "libopenh264");
  option("-b:v", std::lround(bit_rate));
  option("-qmin", 1);
  option("-qmax", 24);
  // OpenH264 leaves specks of a moving shape behind on what it takes for background, unless each frame stands
  // alone.
  option("-g", 1);
  option("-profile:v", "high");
  option("-coder", "cabac");
  option("-threads", 1);
  option("-movflags", "+faststart");
  option("-f", "mp4");
  arguments.push_back(output);
  return arguments;
}

}  // namespace

bool is_movie(const fs::path& file) { return lower_extension(file) == ".mp4"; }

Movie::Movie(fs::path file, const std::array<uint32_t, 2>& size, double fps)
    : file_(std::move(file)), encoded_(std::tmpfile(), std::fclose), messages_(std::tmpfile(), std::fclose) {
  const auto blocks = [](uint64_t side) { return (side + kBlockSide - 1) / kBlockSide; };
  if (blocks(size[0]) * blocks(size[1]) > kMostBlocks) {
    throw Error("cannot write '{}': {}x{} is more than the limit of 4096x2304 pixels; write numbered images",
                file_.string(), size[0], size[1]);
  }
  // A socket and not a pipe, so that writing to an encoder that has ended raises no signal.
  std::array<int, 2> ends{};
  if (!encoded_ || !messages_ || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw Error("cannot write '{}': {}", file_.string(), reason(errno));
  const int messages = fileno(messages_.get());
  const int failure = spawn(encoder_, encoder_arguments(size, fps, path_of(encoded_.get())),
                            {{STDIN_FILENO, ends[1]}, {STDOUT_FILENO, messages}, {STDERR_FILENO, messages}});
  close(ends[1]);
  if (failure != 0) {
    close(ends[0]);
    throw Error("cannot write '{}': ffmpeg does not start ({}); run './run build'", file_.string(),
                reason(failure));
  }
  input_ = ends[0];
}

Movie::~Movie() { close_encoder(); }

bool Movie::close_encoder() {
  if (input_ < 0) return false;
  close(std::exchange(input_, -1));
  int status = -1;
  while (waitpid(encoder_, &status, 0) < 0 && errno == EINTR) continue;
  return status == 0;
}

void Movie::fail_as_encoder() {
  close_encoder();
  const std::string said = read_file(path_of(messages_.get()));
  throw Error("cannot write '{}': ffmpeg failed: {}", file_.string(), said.substr(0, said.find('\n')));
}

void Movie::add(const Image& frame, const ViewSettings& view) {
  const std::vector<uint8_t> bytes = display_bytes(frame, view);
  for (std::span<const uint8_t> left = bytes; !left.empty();) {
    const ssize_t sent = send(input_, left.data(), left.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) fail_as_encoder();
    left = left.subspan(std::max<ssize_t>(sent, 0));
  }
  ++frames_;
}

void Movie::finish() {
  if (!close_encoder()) fail_as_encoder();
  write_atomically(file_, [&](const fs::path& temporary) {
    std::ifstream from(path_of(encoded_.get()), std::ios::binary);
    std::ofstream to(temporary, std::ios::binary);
    to << from.rdbuf();
    const bool whole = from.peek() == std::ifstream::traits_type::eof();
    to.close();
    if (!to || !whole) throw Error("cannot write '{}': {}", file_.string(), reason(errno));
  });
}

}  // namespace lambent
