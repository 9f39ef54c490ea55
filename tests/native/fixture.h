#pragma once

#include <gmock/gmock.h>

#include "formats/load.h"
#include "scene/names.h"
#include "support/files.h"

namespace lambent::testing {

// Scenes in a scratch folder, which already holds chair.obj (a red triangle) and tri.ply.
class NativeScene : public ::testing::Test {
 protected:
  NativeScene() {
    folder_.write("chair.obj", "mtllib chair.mtl\no seat\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl red\nf 1 2 3\n");
    folder_.write("chair.mtl", "newmtl red\nKd 1 0 0\n");
    folder_.write("tri.ply",
                  "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\n"
                  "property float z\nelement face 1\nproperty list uchar int vertex_indices\nend_header\n"
                  "0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n");
  }

  Scene read(std::string_view text) {
    Scene scene = read_scene(folder_.write("scene.toml", text), warnings_);
    validate(scene);
    return scene;
  }

  void expect_refused(std::string_view text, const std::string& message) {
    EXPECT_THAT([&] { read(text); }, ::testing::ThrowsMessage<Error>(::testing::HasSubstr(message))) << text;
  }

  ScratchFolder folder_;
  Warnings warnings_;
};

template <class Part>
const Part& called(const std::vector<Part>& parts, std::string_view name) {
  return parts[parts_called(parts, name).at(0)];
}

MATCHER_P3(is_near, x, y, z, "") {
  *result_listener << "is " << arg.x << ", " << arg.y << ", " << arg.z;
  return length(as<double>(arg) - Vec3d{double(x), double(y), double(z)}) < 1e-5;
}

}  // namespace lambent::testing
