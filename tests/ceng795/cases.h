#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "image/image.h"

// The rows of the course corpus's cases.tsv, and how a render is scored. `./run bench course` shares it.
namespace lambent::testing {

struct CourseCase {
  std::filesystem::path scene;
  std::string image_name;
  std::filesystem::path expected;  // Empty if there is none.
  std::string reference;           // "instructor", "student" or "none".
  bool deterministic = true;
  std::string title;  // "xml2020/cube_waves.png".

  double target() const { return deterministic ? 40 : 35; }
};

// None if the corpus is absent.
std::vector<CourseCase> course_cases(const std::filesystem::path& folder);

// Renders into `folder`, with at most `most_samples` and at 1 / `shrink` of the size. Gives the file of the
// expected image's kind, as it reads back.
Image render_case(const CourseCase& row, const std::filesystem::path& folder, uint32_t most_samples,
                  uint32_t shrink = 1);

// Decibels on 8-bit values, after a 4x4 box reduction for a sampled scene. EXR images both go through one
// fixed curve first, which the expected one's mean sets.
double course_psnr(const CourseCase& row, Image image);

}  // namespace lambent::testing
