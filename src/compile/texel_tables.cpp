#include "compile/texel_tables.h"

namespace lambent::compiler {

void TexelTables::add(Memo::Key key) {
  const auto known = previous_ != nullptr ? memo_.find<StoredImage>(key) : nullptr;
  found_.insert(known.get());
  images_.push_back(known ? *known : StoredImage{});
  keys_.push_back(std::move(key));
}

void TexelTables::retain(Memo::Key key) {
  const auto known = memo_.find<StoredImage>(key);
  if (known && !found_.contains(known.get())) add(std::move(key));
}

std::vector<size_t> TexelTables::place() {
  std::vector<size_t> unwritten;
  for (size_t i = 0; i < images_.size(); ++i) {
    if (!images_[i].is_stored()) unwritten.push_back(i);
  }
  const auto place_in = [&](auto table, bool floats) {
    std::vector<Rows*> runs;
    for (StoredImage& image : images_) {
      if ((image.format.kind == kernel::TextureKind::kFloats) == floats) runs.push_back(&image.rows);
    }
    const Memo::Key key("texels in use", floats);
    const auto taken = memo_.find<std::vector<Rows>>(key);
    place_runs(runs, flat_.*table, previous_ != nullptr ? &(previous_->*table) : nullptr,
               taken ? *taken : std::vector<Rows>());
    std::vector<Rows> in_use(runs.size());
    std::ranges::transform(runs, in_use.begin(), [](const Rows* rows) { return *rows; });
    memo_.keep(key, std::move(in_use));
  };
  place_in(&kernel::FlatScene::byte_texels, false);
  place_in(&kernel::FlatScene::float_texels, true);
  for (size_t i = 0; i < images_.size(); ++i) memo_.keep(std::move(keys_[i]), images_[i]);
  return unwritten;
}

}  // namespace lambent::compiler
