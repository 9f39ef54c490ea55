// course_table CORPUS FOLDER [MOST_SAMPLES [TEXT]]: renders into FOLDER each case whose title holds TEXT, and
// prints its PSNR as a row of Markdown.
#include <fmt/format.h>

#include <cstdio>

#include "ceng795/cases.h"

int main(int argc, char** argv) try {
  using namespace lambent::testing;
  if (argc < 3) throw std::runtime_error("usage: course_table CORPUS FOLDER [MOST_SAMPLES [TEXT]]");
  const uint32_t most_samples = argc > 3 ? std::stoul(argv[3]) : UINT32_MAX;
  fmt::print("| Image | Made by | PSNR, dB | Target |\n|---|---|---|---|\n");
  for (const CourseCase& row : course_cases(argv[1])) {
    if (row.expected.empty() || (argc > 4 && row.title.find(argv[4]) == std::string::npos)) continue;
    const double psnr = course_psnr(row, render_case(row, argv[2], most_samples));
    fmt::print("| {} | {} | {:.1f} | {}{} |\n", row.title, row.reference, psnr, row.target(),
               psnr < row.target() ? ", missed" : "");
    std::fflush(stdout);
  }
  return 0;
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
