// The vertices of a light path, in terms that every dialect maps to.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace lambent::lpe {

enum class Type {
  kCamera,
  kReflect,
  kTransmit,
  kVolume,
  kUser,  // RenderMan's user lobe: data in place of a scatter event
  kPointLight,
  kAreaLight,
  kDirectionalLight,
  kEnvironmentLight,
  kObject,      // an emissive object that is not a light
  kBackground,  // a background that is not a light
  kAlbedo,      // data in place of the emitter
};

// How an event scatters or emits. A spot is a glossy point light.
enum class Mode { kDiffuse, kGlossy, kSharp, kStraight };

struct Event {
  Type type = Type::kCamera;
  Mode mode = Mode::kDiffuse;
  int lobe = 1;
  bool holdout = false;
  std::vector<std::string> labels{};  // of the object, material, lobe and light group, in any order

  bool operator==(const Event&) const = default;
};

// From the camera outwards: the camera, any scatter events, one terminal event.
using Path = std::vector<Event>;

constexpr bool is_terminal(Type type) { return type >= Type::kPointLight; }

// The highest lobe number that RenderMan allows after the letter D, S or U.
constexpr int lobe_count(char letter) { return letter == 'D' ? 4 : letter == 'U' ? 12 : 8; }

// The notation is "C RD TS:glass RG2! La:key". Throws Error.
Event parse_event(std::string_view word);
Path parse_path(std::string_view text);
std::string to_string(const Event& event);
std::string to_string(const Path& path);

}  // namespace lambent::lpe
