#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace lambent {

// Results, by all that they were made from, which one round of work leaves for the next. What a round does
// not ask for is forgotten, so memory stays flat. It is for one thread.
class Memo {
 public:
  // The name of a kind of result, which has one type, and then its inputs: plain values, strings, vectors of
  // those, and shared pointers. A pointer stands for what it points to, which must not change; it is not kept
  // alive.
  class Key {
   public:
    template <class... Inputs>
    Key(std::string_view kind, const Inputs&... inputs) : bytes_(kind) {
      bytes_ += '\0';
      add(inputs...);
    }

    template <class... Inputs>
    void add(const Inputs&... inputs) {
      (append(inputs), ...);
    }

   private:
    friend Memo;

    template <class T>
      requires std::is_trivially_copyable_v<T>
    void append(const T& value) {
      bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
    }
    template <class T>
    void append(const std::shared_ptr<T>& pointer) {
      add(reinterpret_cast<uintptr_t>(pointer.get()));
      if (pointer) anchors_.emplace_back(pointer);
    }
    template <class T>
    void append(const std::vector<T>& items) {
      add(items.size());
      for (const T& item : items) add(item);
    }
    void append(const std::string& text) {
      add(text.size());
      bytes_ += text;
    }
    void append(const std::filesystem::path& path) { add(path.string()); }

    std::string bytes_;
    std::vector<std::weak_ptr<const void>> anchors_;  // While they live, nothing else has their addresses.
  };

  // Starts a round, which may take from `earlier` and leaves that as it is. Null ends the round.
  void follow(const Memo* earlier);

  // Null if there is none.
  template <class T>
  std::shared_ptr<const T> find(const Key& key) {
    return std::static_pointer_cast<const T>(find_any(key));
  }

  template <class T>
  std::shared_ptr<const T> keep(Key key, T result) {
    auto shared = std::make_shared<const T>(std::move(result));
    entries_[std::move(key.bytes_)] = {std::move(key.anchors_), shared};
    return shared;
  }

  template <class Make, class T = std::invoke_result_t<Make>>
  std::shared_ptr<const T> get(Key key, const Make& make) {
    std::shared_ptr<const T> known = find<T>(key);
    return known ? known : keep(std::move(key), make());
  }

  // A number that no earlier call gave, in this round or one that it follows. Never 0.
  uint64_t new_serial() { return ++last_serial_; }

 private:
  struct Entry {
    std::vector<std::weak_ptr<const void>> anchors;
    std::shared_ptr<const void> result;
  };

  const Entry* entry_of(const Key& key) const;
  std::shared_ptr<const void> find_any(const Key& key);

  std::unordered_map<std::string, Entry> entries_;
  const Memo* earlier_ = nullptr;
  uint64_t last_serial_ = 0;
};

}  // namespace lambent
