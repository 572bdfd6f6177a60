#include "server/connection.h"

#include <fmt/format.h>

#include <boost/asio/as_tuple.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>

#include "base/text.h"
#include "base/uuid.h"

namespace glossa::server {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::awaitable;
using asio::ip::tcp;
using boost::system::error_code;
using Clock = std::chrono::steady_clock;
using Parser = http::request_parser<http::string_body>;
using namespace std::chrono_literals;

constexpr std::size_t kMaxConnections = 10'000;
constexpr std::size_t kMaxHeaderBytes = 32 << 10;
constexpr std::size_t kMaxBufferedBytes = std::size_t{256} << 20;
constexpr std::size_t kPieceBytes = 64 << 10;
constexpr auto kRequestTime = 5s;  // and a second more for each piece of its body
constexpr auto kPieceTime = 15s;   // for a client to take a piece of a response
constexpr auto kFirstIdleTime = 15s;
constexpr auto kIdleTime = 75s;
constexpr auto kLastWordsTime = 1s;
constexpr auto kLingerTime = 2s;
constexpr auto kKeepAliveTime = 15s;

// A request that is answered with this status, after which its connection cannot be used.
struct Refusal {
  int status;
  std::string message;
};

// One request, as the connection and a worker share it.
struct Exchange {
  Request request;
  std::optional<Response> response;  // only the sockets' thread touches it
  std::optional<std::stop_callback<std::function<void()>>> on_stopping;
};

std::string length_of(const Response& response) {
  return response.status == 204 ? "" : fmt::format("Content-Length: {}\r\n", response.body.size());
}

std::string head_of(const Response& response, const std::string& id, std::string_view framing, bool keep_open) {
  std::string head = fmt::format(
      "HTTP/1.1 {} {}\r\nX-Snowflake-Request-ID: {}\r\nX-Content-Type-Options: nosniff\r\n"
      "Connection: {}\r\n{}",
      response.status, std::string_view(http::obsolete_reason(http::int_to_status(response.status))), id,
      keep_open ? "keep-alive" : "close", framing);
  for (const auto& [name, value] : response.headers) head += name + ": " + printable(value) + "\r\n";
  const bool may_be_kept = std::ranges::contains(response.headers, "Cache-Control", &Headers::value_type::first);
  return head + (may_be_kept ? "\r\n" : "Cache-Control: no-store\r\n\r\n");
}

// Reading goes on while a request is served, so that a client's hanging up is noticed. Whatever happens, on the socket
// or on a worker, wakes the one coroutine, which then looks at what it was waiting for.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(Site& site, tcp::socket socket) : site_(site), socket_(std::move(socket)), timer_(socket_.get_executor()) {
    ++site_.connections;
  }

  ~Connection() {
    hold(0);
    --site_.connections;
  }

  awaitable<void> run() {
    socket_.set_option(tcp::no_delay(true));
    peer_ = socket_.remote_endpoint().address().to_string();
    const std::stop_callback on_draining(site_.draining.get_token(), waker());
    if (site_.tls) co_await shake_hands();
    const auto is_over = [&] { return hung_up_ || site_.draining.stop_requested(); };
    for (Clock::duration patience = kFirstIdleTime;; patience = kIdleTime) {
      co_await until(Clock::now() + patience, [&] { return !inbox_.empty() || is_over(); });
      if (inbox_.empty() || !co_await serve_one()) break;
    }
  }

  void close() {
    error_code ignored;
    ignored = socket_.close(ignored);
  }

 private:
  template <class Use>
  void on_wire(const Use& use) {
    tls_ ? use(*tls_) : use(socket_);
  }

  // For any thread.
  std::function<void()> waker() {
    return [executor = socket_.get_executor(), weak = weak_from_this()] {
      asio::post(executor, [weak] {
        if (const auto self = weak.lock()) self->timer_.cancel();
      });
    };
  }

  void read_more() {
    if (reading_ || hung_up_ || inbox_.size() > kPieceBytes) return;
    reading_ = true;
    on_wire([&](auto& wire) {
      wire.async_read_some(asio::buffer(arriving_), [self = shared_from_this()](error_code fault, std::size_t size) {
        self->inbox_.append(self->arriving_.data(), size);
        self->end_reading(fault);
      });
    });
  }

  void end_reading(error_code fault) {
    reading_ = false;
    hung_up_ = fault.failed();
    timer_.cancel();
  }

  // False if the deadline came first.
  awaitable<bool> until(Clock::time_point deadline, std::function<bool()> is_done) {
    while (!is_done()) {
      if (Clock::now() >= deadline) co_return false;
      read_more();
      timer_.expires_at(deadline);
      co_await timer_.async_wait(asio::as_tuple);
    }
    co_return true;
  }

  awaitable<void> shake_hands() {
    reading_ = true;
    tls_.emplace(socket_, *site_.tls)
        .async_handshake(asio::ssl::stream_base::server,
                         [self = shared_from_this()](error_code fault) { self->end_reading(fault); });
    if (!co_await until(Clock::now() + kRequestTime, [&] { return !reading_; })) hung_up_ = true;
  }

  // False if the client is gone, or too slow.
  awaitable<bool> send(std::string text) {
    outbox_ = std::move(text);
    for (std::size_t at = 0; at < outbox_.size(); at += kPieceBytes) {
      written_.reset();
      on_wire([&](auto& wire) {
        asio::async_write(wire, asio::buffer(asio::buffer(outbox_) + at, kPieceBytes),
                          [self = shared_from_this()](error_code fault, std::size_t) {
                            self->written_ = !fault;
                            self->timer_.cancel();
                          });
      });
      co_await until(Clock::now() + kPieceTime, [&] { return written_.has_value(); });
      if (written_ != true) co_return false;
    }
    std::string().swap(outbox_);
    co_return true;
  }

  // Counts this much against the memory that all connections share, and tells whether there is room for it.
  bool hold(std::size_t bytes) {
    if (bytes <= kSmallBodyBytes) bytes = 0;
    site_.buffered = site_.buffered - std::exchange(held_, bytes) + bytes;
    return bytes == 0 || site_.buffered <= kMaxBufferedBytes;
  }

  // Feeds the parser until `is_enough`. Throws a Refusal.
  awaitable<void> parse(Parser& parser, Clock::time_point start, std::function<bool()> is_enough) {
    while (!is_enough()) {
      error_code fault = http::error::need_more;
      if (!inbox_.empty()) inbox_.erase(0, parser.put(asio::buffer(inbox_), fault));
      const std::size_t size = parser.get().body().size();
      if (!hold(size)) throw Refusal{429, "the server is taking in too many large requests"};
      if (!fault) continue;
      if (fault == http::error::header_limit) throw Refusal{431, "the request's headers are too large"};
      if (fault == http::error::body_limit) throw Refusal{413, too_large(kMaxBodyBytes).message()};
      if (fault != http::error::need_more) throw Refusal{400, "the request is malformed: " + fault.message()};
      const std::size_t had = inbox_.size();
      if (hung_up_ || had > kPieceBytes) throw Refusal{400, "the request is cut short"};
      const auto deadline = std::min(start + 1s * static_cast<int>(size / kPieceBytes), Clock::now()) + kRequestTime;
      if (!co_await until(deadline, [&] { return inbox_.size() > had || hung_up_; })) {
        throw Refusal{408, "the request took too long to arrive"};
      }
    }
  }

  void read_head(const Parser& parser, Request& request) const {
    const auto& message = parser.get();
    if (message.contains(http::field::transfer_encoding) && !parser.chunked()) {
      throw Refusal{400, "the only Transfer-Encoding that is supported is chunked"};
    }
    request.method = message.method_string();
    request.path = message.target();
    request.peer = peer_;
    for (const auto& field : message) {
      const std::string& value = request.headers.emplace_back(field.name_string(), field.value()).second;
      if (site_.behind_proxy && equals_ignoring_case(field.name_string(), "X-Forwarded-For")) {
        request.peer = trim(std::string_view(value).substr(value.rfind(',') + 1));  // the rest is the client's word
      }
    }
    const bool secure = tls_ || (site_.behind_proxy && request.header("X-Forwarded-Proto") != "http");
    request.origin = fmt::format("{}://{}", secure ? "https" : "http", request.header("Host"));
  }

  std::shared_ptr<Exchange> new_exchange(Request request) {
    auto exchange = std::make_shared<Exchange>(std::move(request));
    exchange->request.cancel = {};
    exchange->on_stopping.emplace(site_.workers.stopping(),
                                  [cancel = exchange->request.cancel] mutable { cancel.request_stop(); });
    exchange->request.reply_early = [executor = socket_.get_executor(), connection = weak_from_this(),
                                     weak = std::weak_ptr(exchange)](Response response) {
      asio::post(executor, [connection, weak, response = std::move(response)] mutable {
        if (const auto waiting = weak.lock(); waiting && !waiting->response) waiting->response = std::move(response);
        if (const auto self = connection.lock()) self->timer_.cancel();
      });
    };
    return exchange;
  }

  // What a worker makes of the request, by one of the dispatcher's functions.
  awaitable<Response> consult(std::shared_ptr<Exchange> exchange, Response (Dispatcher::*step)(Request&)) {
    const std::string id = exchange->request.id;
    try {
      site_.workers.submit([exchange, step, &dispatcher = site_.dispatcher] {
        Response response = (dispatcher.*step)(exchange->request);
        const std::function<void()> then = std::exchange(response.then, nullptr);
        exchange->request.reply_early(std::move(response));
        if (then) then();
      });
    } catch (const Error& error) {
      co_return error_response(error, id);
    }
    co_await until(Clock::time_point::max(), [&] {
      if (hung_up_) exchange->request.cancel.request_stop();
      return exchange->response.has_value();
    });
    co_return std::move(*exchange->response);
  }

  // Reads a request whole. Gives a response if it is refused, or was not let in far enough to send a large body.
  awaitable<std::optional<Response>> receive(Parser& parser, Request& request) {
    const Clock::time_point start = Clock::now();
    parser.header_limit(kMaxHeaderBytes);
    parser.body_limit(kMaxBodyBytes);
    try {
      co_await parse(parser, start, [&] { return parser.is_header_done(); });
      read_head(parser, request);
      if (site_.connections > kMaxConnections) throw Refusal{429, "the server has too many connections"};
      if (!parser.is_done() && equals_ignoring_case(request.header("Expect"), "100-continue")) {
        if (!co_await send("HTTP/1.1 100 Continue\r\n\r\n")) throw Refusal{400, "the request is cut short"};
      }
      co_await parse(parser, start, [&] { return parser.is_done() || parser.get().body().size() > kSmallBodyBytes; });
      if (!parser.is_done()) {
        Response verdict = co_await consult(new_exchange(request), &Dispatcher::admit);
        if (verdict.status != 100) co_return verdict;
        co_await parse(parser, Clock::now(), [&] { return parser.is_done(); });
      }
    } catch (const Refusal& refusal) {
      const Error error = refusal.status == 429 ? overloaded(refusal.message) : invalid(refusal.message);
      co_return error_response(error, request.id, refusal.status);
    }
    request.body = std::move(parser.get().body());
    co_return std::nullopt;
  }

  // Closing a socket with unread input would reset it, and the client might never see the response.
  awaitable<void> refuse(Response response, std::string id) {
    if (!co_await send(head_of(response, id, length_of(response), false) + response.body)) co_return;
    socket_.shutdown(tcp::socket::shutdown_send);
    co_await until(Clock::now() + kLingerTime, [&] {
      inbox_.clear();
      return hung_up_;
    });
  }

  // Whether the stream reached its end.
  awaitable<bool> send_events(const Response& response, const Request& request, std::string text, bool chunked) {
    EventStream& events = *response.events;
    events.watch(this, waker());
    const std::shared_ptr<void> unwatch(nullptr, [&](void*) { events.unwatch(this); });
    const std::stop_callback on_cancel(request.cancel.get_token(), waker());
    std::size_t offset = std::string::npos;
    EventStream::Part part;
    Clock::time_point cutoff = Clock::time_point::max();  // once cancelled, the sender has a moment for its last words
    const auto has_news = [&] {
      if (offset == std::string::npos) offset = events.offset_of(response.first_event);
      part = offset == std::string::npos ? EventStream::Part{} : events.read(offset);
      offset += part.text.size();
      const bool is_cancelled_now = cutoff == Clock::time_point::max() && request.cancel.stop_requested();
      if (is_cancelled_now) cutoff = Clock::now() + kLastWordsTime;
      return !part.text.empty() || part.last || hung_up_ || is_cancelled_now;
    };
    for (has_news(); !hung_up_ && hold(part.left);) {
      if (!part.text.empty()) text += chunked ? fmt::format("{:x}\r\n{}\r\n", part.text.size(), part.text) : part.text;
      if (part.last && chunked) text += "0\r\n\r\n";
      if (!co_await send(std::exchange(text, ""))) break;
      if (part.last) co_return true;
      if (co_await until(std::min(Clock::now() + kKeepAliveTime, cutoff), has_news)) continue;
      part = Clock::now() < cutoff ? EventStream::Part{": keep-alive\n\n"} : cancelled_part(request.id);
    }
    co_return false;
  }

  // Whether the connection can take another request.
  awaitable<bool> serve_one() {
    Parser parser;
    const auto exchange = new_exchange({.id = new_uuid()});
    Request& request = exchange->request;
    if (std::optional<Response> refusal = co_await receive(parser, request)) {
      hold(0);
      co_await refuse(std::move(*refusal), request.id);
      co_return false;
    }
    const bool is_head = request.method == "HEAD";
    const bool chunked = parser.get().version() > 10;
    Response response;
    if (site_.dispatcher.is_immediate(request)) {
      response = site_.dispatcher.answer(request);
    } else {
      response = co_await consult(exchange, &Dispatcher::answer);
    }
    if (!hold(response.body.size())) {
      response = error_response(overloaded("the server is sending too many large responses"), request.id);
    }

    const bool keep_open = parser.keep_alive() && !site_.draining.stop_requested() && (chunked || !response.events);
    bool sent = false;
    if (response.events) {
      std::string head = head_of(response, request.id, chunked ? "Transfer-Encoding: chunked\r\n" : "", keep_open);
      sent = co_await send_events(response, request, std::move(head), chunked);
    } else {
      const std::string framing = length_of(response);
      if (is_head) response.body.clear();
      response.body.insert(0, head_of(response, request.id, framing, keep_open));
      sent = co_await send(std::move(response.body));
    }
    if (!sent) request.cancel.request_stop();
    hold(0);
    co_return sent&& keep_open;
  }

  Site& site_;
  tcp::socket socket_;
  std::optional<asio::ssl::stream<tcp::socket&>> tls_;
  asio::steady_timer timer_;
  std::string peer_;
  std::array<char, 8192> arriving_{};
  std::string inbox_;
  bool reading_ = false;
  bool hung_up_ = false;
  std::string outbox_;
  std::optional<bool> written_;  // whether the last write went well, once it has ended
  std::size_t held_ = 0;
};

}  // namespace

awaitable<void> converse(Site& site, tcp::socket socket) {
  const auto connection = std::make_shared<Connection>(site, std::move(socket));
  const std::shared_ptr<void> closing(nullptr, [&](void*) { connection->close(); });
  co_await connection->run();
}

}  // namespace glossa::server
