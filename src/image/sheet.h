#pragma once

#include <string>
#include <vector>

#include "image/view.h"

namespace lambent {

// Labelled thumbnails of pictures of one size, in a grid.
class Sheet {
 public:
  // Keeps only the thumbnail, as `view` shows it over black. The note stands after the title, dimmer.
  void add(const Image& picture, const View& view, std::string title, std::string note = {});

  // In linear Rec. 709, for the standard view.
  Image image() const;

 private:
  struct Tile {
    Image thumbnail;
    std::string title, note;
  };
  std::vector<Tile> tiles_;
};

}  // namespace lambent
