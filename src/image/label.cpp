#include "image/label.h"

#include <algorithm>

namespace lambent {
namespace {

constexpr size_t kColumns = 6;
constexpr size_t kRows = 8;
constexpr size_t kPerStrip = 14;
constexpr uint32_t kScale = kCharacterWidth / kColumns;

// In the order of the glyphs, whose last stands for all other characters.
constexpr std::string_view kCharacters =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-+.,: ";
constexpr std::string_view kGlyphs =
    " ###  ####   ###  ####  ##### #####  ###  #   #  ###      # #   # #     #   # #   # "
    "#   # #   # #   # #   # #     #     #   # #   #   #       # #  #  #     ## ## ##  # "
    "#   # #   # #     #   # #     #     #     #   #   #       # # #   #     # # # # # # "
    "##### ####  #     #   # ####  ####  #  ## #####   #       # ##    #     #   # #  ## "
    "#   # #   # #     #   # #     #     #   # #   #   #       # # #   #     #   # #   # "
    "#   # #   # #   # #   # #     #     #   # #   #   #   #   # #  #  #     #   # #   # "
    "#   # ####   ###  ####  ##### #      ###  #   #  ###   ###  #   # ##### #   # #   # "
    "                                                                                    "

    " ###  ####   ###  ####   #### ##### #   # #   # #   # #   # #   # #####       #     "
    "#   # #   # #   # #   # #       #   #   # #   # #   # #   # #   #     #       #     "
    "#   # #   # #   # #   # #       #   #   # #   # #   #  # #   # #     #   ###  ####  "
    "#   # ####  #   # ####   ###    #   #   # #   # #   #   #     #     #       # #   # "
    "#   # #     #   # #  #      #   #   #   #  # #  # # #  # #    #    #     #### #   # "
    "#   # #     #  #  #   #     #   #   #   #  # #  ## ## #   #   #   #     #   # #   # "
    " ###  #      ## # #   # ####    #    ###    #   #   # #   #   #   #####  #### ####  "
    "                                                                                    "

    "          #         ###       #       #      #  #      ##                           "
    "          #        #          #                 #       #                           "
    " ####  ####  ###  ####   #### ####   ##     ##  #  #    #   ####  ####   ###  ####  "
    "#     #   # #   #  #    #   # #   #   #      #  # #     #   # # # #   # #   # #   # "
    "#     #   # #####  #    #   # #   #   #      #  ###     #   # # # #   # #   # #   # "
    "#     #   # #      #     #### #   #   #      #  #  #    #   # # # #   # #   # #   # "
    " ####  ####  ####  #        # #   #  ###     #  #   #    ## # # # #   #  ###  ####  "
    "                         ###              ###                                 #     "

    "                   #                                         ###    #    ###  ####  "
    "                   #                                        #   #  ##   #   #     # "
    " #### # ###  #### ####  #   # #   # #   # #   # #   # ##### #   # # #       #     # "
    "#   # ##    #      #    #   # #   # #   #  # #  #   #    #  # # #   #      #   ###  "
    "#   # #      ###   #    #   # #   # # # #   #   #   #   #   #   #   #     #       # "
    "#   # #         #  #    #   #  # #  # # #  # #   ####  #    #   #   #    #        # "
    " #### #     ####    ###  ####   #    # #  #   #     # #####  ###  ##### ##### ####  "
    "    #                                            ###                                "

    "#  #  #####  ###  #####  ###   ###                                            ##### "
    "#  #  #     #         # #   # #   #               #                           #   # "
    "#  #  #     #        #  #   # #   #               #                 #         #   # "
    "##### ####  ####     #   ###   ####        ###  #####                         #   # "
    "   #      # #   #   #   #   #     #               #                           #   # "
    "   #      # #   #   #   #   #     #               #                 #         #   # "
    "   #  ####   ###    #    ###   ###                      #     #               ##### "
    "                                    #####                    #                      ";

bool is_inked(char character, size_t column, size_t row) {
  const size_t glyph = std::min(kCharacters.find(character), kCharacters.size());
  const size_t line = glyph / kPerStrip * kRows + row;
  return kGlyphs[(line * kPerStrip + glyph % kPerStrip) * kColumns + column] == '#';
}

}  // namespace

void draw_text(Image& image, uint32_t left, uint32_t top, std::string_view text, const Vec4f& color) {
  for (uint32_t y = 0; y < kCharacterHeight && top + y < image.height; ++y) {
    for (uint32_t x = 0; x < text.size() * kCharacterWidth && left + x < image.width; ++x) {
      if (is_inked(text[x / kCharacterWidth], x / kScale % kColumns, y / kScale))
        image.at(left + x, top + y) = color;
    }
  }
}

}  // namespace lambent
