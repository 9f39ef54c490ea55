#pragma once

#include <deque>
#include <filesystem>
#include <unordered_map>

#include "formats/mitsuba/plugin.h"

namespace lambent::mitsuba {

// A scene file and all that it includes, with parameters replaced and references joined. The plug-ins
// form a graph with no cycle and of limited depth, so it is safe to walk by recursion.
class Document {
 public:
  // Throws Error.
  Document(const std::filesystem::path& file, Warnings& warnings);
  Document(const Document&) = delete;
  Document& operator=(const Document&) = delete;

  const Plugin& root() const { return plugins_.front(); }
  const std::deque<Plugin>& plugins() const { return plugins_; }
  const std::vector<std::filesystem::path>& sources() const { return sources_; }
  bool has_id(const std::string& id) const { return ids_.contains(id); }

  // The file that the `filename` of a plug-in means, whether or not it exists. Throws Error.
  std::filesystem::path file_of(const Plugin& plugin) const;

 private:
  class Parser;

  std::filesystem::path resolve(const std::string& name, const Location& cited_at) const;

  std::deque<Plugin> plugins_;
  std::unordered_map<std::string, Plugin*> ids_;
  std::vector<std::filesystem::path> folders_;  // Searched in order.
  std::vector<std::filesystem::path> sources_;
};

}  // namespace lambent::mitsuba
