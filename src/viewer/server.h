#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

namespace lambent::viewer {

struct Request {
  bool is_post;
  std::string name;  // What follows the token in the path.
  std::map<std::string, std::string> query;
  std::string body;
};

struct Reply {
  std::string type, body;
};

// HTTP on the loopback interface. Before the handler sees a request, its path must start with a random token,
// its Host must be a loopback name, which defeats DNS rebinding, and any Origin must be that host.
class Server {
 public:
  // Runs on several threads. Nothing is "not found"; an exception's text goes to the page.
  using Handler = std::function<std::optional<Reply>(const Request&)>;

  // Port 0 is any free one. Throws Error.
  Server(uint16_t port, Handler handler);
  ~Server();
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;

  // With the token.
  std::string address() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace lambent::viewer
