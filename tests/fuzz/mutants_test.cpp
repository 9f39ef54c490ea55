#include <sys/time.h>
#include <tbb/global_control.h>

#include <algorithm>
#include <cstdlib>

#include "base/diagnostics.h"
#include "base/files.h"
#include "fuzz/mutate.h"
#include "fuzz/parsers.h"
#include "image/read.h"
#include "math/transform.h"
#include "support/caps.h"

namespace lambent::testing {
namespace {

// Past the first cap, memory is refused; past the second, a signal ends the process.
void cap_memory_and_time() {
  cap_memory(0);
  constexpr itimerval kProcessorTime{{0, 0}, {kMostProcessorSeconds, 0}};
  setitimer(ITIMER_PROF, &kProcessorTime, nullptr);
}

// Whether it is refused, or else gives a finite picture.
bool is_handled(const Trial& trial, const std::string& input) {
  cap_memory_and_time();
  try {
    const std::optional<Image> image = trial.render(input);
    return !image || std::ranges::all_of(image->pixels, [](const Vec4f& p) { return is_finite(p.xyz()); });
  } catch (const Error&) {
    return true;
  }
}

// The last file or seed that it prints is the one at fault.
int try_mutants(const std::string& parser) {
  const tbb::global_control one_thread(tbb::global_control::max_allowed_parallelism, 1);
  limit_image_threads(1);
  const Trial trial(parser);
  trial.render(trial.sample());
  std::error_code has_none;
  for (const auto& found :
       std::filesystem::directory_iterator(source_folder() / "tests/fuzz/findings" / parser, has_none)) {
    fmt::print(stderr, "{} ", found.path().filename().string());
    if (!is_handled(trial, read_file(found.path()))) return EXIT_FAILURE;
  }
  const char* count = std::getenv("LAMBENT_MUTANTS");
  const auto seeds = static_cast<uint32_t>(count != nullptr ? std::stoul(count) : 60);
  for (uint32_t seed = 0; seed < seeds; ++seed) {
    fmt::print(stderr, "{} ", seed);
    if (!is_handled(trial, mutated(trial.sample(), seed))) return EXIT_FAILURE;
  }
  return EXIT_SUCCESS;
}

class Mutants : public ::testing::TestWithParam<std::string> {};

TEST_P(Mutants, AreRefusedOrGiveAFinitePictureWithinTheCaps) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(std::exit(try_mutants(GetParam())), ::testing::ExitedWithCode(EXIT_SUCCESS), "");
}

INSTANTIATE_TEST_SUITE_P(Each, Mutants, ::testing::ValuesIn(parser_names()),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace lambent::testing
