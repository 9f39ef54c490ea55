#include "image/ocio.h"

#include <OpenColorIO/OpenColorIO.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <vector>

#include "base/diagnostics.h"
#include "base/text.h"

namespace lambent::ocio {
namespace {

using OCIO_NAMESPACE::Config;
using OCIO_NAMESPACE::ConstConfigRcPtr;
using OCIO_NAMESPACE::ConstProcessorRcPtr;

// Named by version, so that a newer library does not change anyone's pictures.
const ConstConfigRcPtr& built_in_config() {
  static const auto config = Config::CreateFromBuiltinConfig("studio-config-v4.0.0_aces-v2.0_ocio-v2.5");
  return config;
}

template <class NameAt>
std::vector<std::string> names(int count, const NameAt& name_at) {
  std::vector<std::string> all;
  all.reserve(count);
  for (int i = 0; i < count; ++i) all.emplace_back(name_at(i));
  return all;
}

// OpenColorIO ignores letter case in names.
std::string choose(const std::string& wanted, const std::vector<std::string>& choices, const char* setting) {
  const auto found = std::ranges::find(choices, lower_case(wanted), lower_case);
  if (found != choices.end()) return *found;
  const std::string hint = did_you_mean(wanted, choices);
  throw Error("unknown {} '{}'{} The choices are '{}'", setting, wanted, hint.empty() ? "." : hint,
              fmt::join(choices, "', '"));
}

ColorTransform on_pixels(const ConstProcessorRcPtr& processor) {
  return [cpu = processor->getDefaultCPUProcessor()](std::span<Vec4f> pixels) {
    constexpr long kChannels = 3;  // The strides step over alpha.
    cpu->apply(OCIO_NAMESPACE::PackedImageDesc(pixels.data(), static_cast<long>(pixels.size()), 1, kChannels,
                                               OCIO_NAMESPACE::BIT_DEPTH_F32, sizeof(float), sizeof(Vec4f),
                                               OCIO_NAMESPACE::AutoStride));
  };
}

View view_in(const ConstConfigRcPtr& config, const ViewSettings& settings) {
  const auto displays = names(config->getNumDisplays(), [&](int i) { return config->getDisplay(i); });
  const std::string display = choose(
      settings.display.empty() ? config->getDefaultDisplay() : settings.display, displays, "color.display");

  auto views =
      names(config->getNumViews(display.c_str()), [&](int i) { return config->getView(display.c_str(), i); });
  views.insert(views.end(), {"standard", "aces"});
  std::string view = choose(settings.view, views, "color.view");
  if (config == built_in_config() && view == "standard") view = "Un-tone-mapped";
  if (config == built_in_config() && view == "aces") view = config->getDefaultView(display.c_str());

  // A config that does not know the working space by name is reached through its interchange role.
  const char* space = settings.working_space.c_str();
  const std::string id = find_working_space(space).id;
  if (!config->getColorSpace(space)) space = id.c_str();
  constexpr auto kForward = OCIO_NAMESPACE::TRANSFORM_DIR_FORWARD;
  const ConstProcessorRcPtr processor =
      config->getColorSpace(space) ? config->getProcessor(space, display.c_str(), view.c_str(), kForward)
                                   : Config::GetProcessorFromConfigs(built_in_config(), space, config,
                                                                     display.c_str(), view.c_str(), kForward);
  const auto shown = config->getColorSpace(display.c_str());
  return {on_pixels(processor), shown ? shown->getInteropID() : ""};
}

}  // namespace

ColorSpace find_color_space(const std::string& name) {
  const ConstConfigRcPtr& config = built_in_config();
  if (const auto space = config->getColorSpace(name.c_str())) {
    return {space->getInteropID(),
            space->isData() || std::string_view(space->getEncoding()) == "scene-linear"};
  }
  std::vector<std::string> known{"srgb", "linear", "raw"};
  for (int i = 0; i < config->getNumColorSpaces(); ++i) {
    const auto space = config->getColorSpace(config->getColorSpaceNameByIndex(i));
    known.emplace_back(space->getName());
    for (size_t alias = 0; alias < space->getNumAliases(); ++alias)
      known.emplace_back(space->getAlias(alias));
  }
  const std::string hint = did_you_mean(name, known);
  throw Error("unknown colour space '{}'{}", name,
              hint.empty() ? "; use an OpenColorIO name, such as 'lin_rec709', 'ACEScg' or 'srgb'" : hint);
}

ColorTransform conversion(const std::string& from, const std::string& to) {
  try {
    return on_pixels(built_in_config()->getProcessor(from.c_str(), to.c_str()));
  } catch (const OCIO_NAMESPACE::Exception& failure) {
    throw Error("cannot convert '{}' to '{}': {}", from, to, failure.what());
  }
}

View view(const ViewSettings& settings) {
  const bool built_in = settings.config.empty() || settings.view == "standard" || settings.view == "aces";
  try {
    return view_in(built_in ? built_in_config() : Config::CreateFromFile(settings.config.c_str()), settings);
  } catch (const OCIO_NAMESPACE::Exception& failure) {
    throw Error(Location{built_in ? "" : settings.config.string()}, "cannot make the view '{}': {}",
                settings.view, failure.what());
  }
}

}  // namespace lambent::ocio
