#include "viewer/server.h"

#include <httplib.h>
#include <sys/random.h>

#include <thread>

#include "base/diagnostics.h"

namespace lambent::viewer {
namespace {

constexpr const char* kLoopback = "127.0.0.1";
constexpr const char* kText = "text/plain; charset=utf-8";
constexpr size_t kLongestBody = 1 << 16;
constexpr size_t kThreads = 32;  // A browser holds six connections open, and each tab waits on one.

std::string random_token() {
  std::array<uint64_t, 2> bits{};
  if (getentropy(bits.data(), sizeof bits) != 0)
    throw Error("the system gives no random numbers for a token");
  return fmt::format("{:016x}{:016x}", bits[0], bits[1]);
}

// In a time that does not tell how much of it was right.
bool starts_with_secret(std::string_view text, std::string_view secret) {
  if (text.size() < secret.size()) return false;
  int difference = 0;
  for (size_t i = 0; i < secret.size(); ++i) difference |= text[i] ^ secret[i];
  return difference == 0;
}

// On any port, since an SSH tunnel may end at another.
bool is_loopback(std::string_view host) {
  const size_t colon = std::min(host.find(':'), host.size());
  const std::string_view name = host.substr(0, colon);
  return (name == kLoopback || name == "localhost") &&
         host.find_first_not_of("0123456789", colon + 1) == host.npos;
}

// Null if the request may pass.
const char* objection_to(const httplib::Request& request, std::string_view root) {
  const std::string host = request.get_header_value("Host");
  if (!is_loopback(host)) return "The viewer answers only as 127.0.0.1 or localhost.";
  if (request.has_header("Origin") && request.get_header_value("Origin") != "http://" + host)
    return "The viewer answers only its own page.";
  if (!starts_with_secret(request.path, root)) return "Open the whole address that `lambent view` printed.";
  return nullptr;
}

void answer(const Server::Handler& handler, const Request& request, httplib::Response& response) {
  try {
    std::optional<Reply> reply = handler(request);
    response.status = reply ? httplib::OK_200 : httplib::NotFound_404;
    if (reply) response.set_content(std::move(reply->body), reply->type);
  } catch (const std::exception& failure) {
    response.status = httplib::BadRequest_400;
    response.set_content(failure.what(), kText);
  }
}

}  // namespace

struct Server::Parts {
  std::string root = fmt::format("/{}/", random_token());
  int port = 0;
  httplib::Server http;
  std::jthread listener;
};

Server::Server(uint16_t port, Handler handler) : parts_(std::make_unique<Parts>()) {
  httplib::Server& http = parts_->http;
  const std::string root = parts_->root;
  http.new_task_queue = [] { return new httplib::ThreadPool(kThreads); };
  http.set_tcp_nodelay(true).set_payload_max_length(kLongestBody).set_keep_alive_timeout(1);
  // The library's own choice, SO_REUSEPORT, would let two viewers share a port.
  http.set_socket_options([](socket_t socket) {
    const int on = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  });
  http.set_default_headers(
      {{"Content-Security-Policy",
        "default-src 'self'; img-src 'self' data:; base-uri 'none'; frame-ancestors 'none'"},
       {"Cross-Origin-Resource-Policy", "same-origin"},
       {"Referrer-Policy", "same-origin"},
       {"X-Content-Type-Options", "nosniff"},
       {"Cache-Control", "no-store"}});
  http.set_pre_routing_handler([root](const httplib::Request& request, httplib::Response& response) {
    const char* objection = objection_to(request, root);
    if (objection == nullptr) return httplib::Server::HandlerResponse::Unhandled;
    response.status = httplib::Forbidden_403;
    response.set_content(objection, kText);
    return httplib::Server::HandlerResponse::Handled;
  });
  const auto serve = [root, handler = std::move(handler)](const httplib::Request& request,
                                                          httplib::Response& response) {
    answer(handler,
           {request.method == "POST",
            request.path.substr(root.size()),
            {request.params.begin(), request.params.end()},
            request.body},
           response);
  };
  const std::string pattern = root + "[a-z.]{0,32}";
  http.Get(pattern, serve).Post(pattern, serve);

  parts_->port = port == 0                            ? http.bind_to_any_port(kLoopback)
                 : http.bind_to_port(kLoopback, port) ? port
                                                      : -1;
  if (parts_->port < 0) throw Error("cannot listen on {}:{}; choose another port", kLoopback, port);
  parts_->listener = std::jthread([&http] { http.listen_after_bind(); });
  http.wait_until_ready();
}

Server::~Server() { parts_->http.stop(); }

std::string Server::address() const {
  return fmt::format("http://{}:{}{}", kLoopback, parts_->port, parts_->root);
}

}  // namespace lambent::viewer
