#include "formats/ceng795/ceng795.h"

#include "formats/ceng795/context.h"

namespace lambent {

Scene read_ceng795(const std::filesystem::path& file, Warnings& warnings, const ReadOptions& options) {
  const std::string name = file.string();
  const ceng795::Node root = ceng795::read_document(name);
  ceng795::Context context(root, options, warnings);
  ceng795::read_cameras(context);
  ceng795::read_lights(context);
  ceng795::read_objects(context);
  root.ignore({"IntersectionTestEpsilon"});
  root.warn_of_unread(warnings);
  return std::move(context.scene);
}

}  // namespace lambent
