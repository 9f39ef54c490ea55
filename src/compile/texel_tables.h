#pragma once

#include <set>

#include "base/memo.h"
#include "compile/row_pool.h"
#include "kernel/types/scene.h"

namespace lambent::compiler {

// An image in the float texels if that is its kind, and otherwise in the byte texels.
struct StoredImage {
  kernel::Texture format{};  // See compile/texel_formats.h.
  Rows rows{kUnplaced, 0};

  bool is_stored() const { return rows.first != kUnplaced; }
};

// Gives images their rows, and knows those that an earlier scene has stored.
class TexelTables {
 public:
  // `previous` is null, or the scene whose round `memo` follows.
  TexelTables(kernel::FlatScene& flat, Memo& memo, kernel::FlatScene* previous)
      : flat_(flat), memo_(memo), previous_(previous) {}

  // The next image. Unless it is stored, the caller then describes it.
  void add(Memo::Key key);
  StoredImage& operator[](size_t index) { return images_[index]; }
  // Keeps an image if it is stored. Call it after every `add`.
  void retain(Memo::Key key);

  // Returns the images that the caller has yet to write.
  std::vector<size_t> place();

 private:
  kernel::FlatScene& flat_;
  Memo& memo_;
  kernel::FlatScene* previous_;
  std::vector<Memo::Key> keys_;
  std::vector<StoredImage> images_;
  std::set<const StoredImage*> found_;
};

}  // namespace lambent::compiler
