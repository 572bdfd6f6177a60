#include "server/listener.h"

#include <fmt/format.h>

#include <boost/asio/as_tuple.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>

#include "server/connection.h"

namespace glossa::server {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

constexpr auto kGrace = 10s;
constexpr auto kLastWords = 2s;

asio::ssl::context tls_context(const Options& options) {
  asio::ssl::context context(asio::ssl::context::tls_server);
  SSL_CTX_set_min_proto_version(context.native_handle(), TLS1_2_VERSION);
  boost::system::error_code fault;
  const auto check = [&](const std::string& file, const char* role) {
    if (!fault) return;
    throw Error(ErrorKind::Invalid, fmt::format("cannot use {} as the {}: {}", file, role, fault.message()))
        .hint("both files must be readable PEM, and the key must be the certificate's");
  };
  fault = context.use_certificate_chain_file(options.certificate, fault);
  check(options.certificate, "certificate");
  fault = context.use_private_key_file(options.key, asio::ssl::context::pem, fault);
  if (!fault && SSL_CTX_check_private_key(context.native_handle()) != 1) fault = asio::error::invalid_argument;
  check(options.key, "key");
  return context;
}

}  // namespace

struct Listener::Sockets {
  Site site;
  asio::io_context io{1};
  tcp::acceptor acceptor{io};
  asio::signal_set signals{io, SIGINT, SIGTERM};
  bool hurried = false;  // by a second signal

  asio::awaitable<void> pause(Clock::duration time) {
    asio::steady_timer timer(io, time);
    co_await timer.async_wait();
  }

  asio::awaitable<void> accept() {
    while (acceptor.is_open()) {
      auto [fault, socket] = co_await acceptor.async_accept(asio::as_tuple);
      if (fault) {
        co_await pause(50ms);  // out of descriptors, most likely
      } else {
        asio::co_spawn(io, converse(site, std::move(socket)), asio::detached);
      }
    }
  }

  asio::awaitable<void> drain(Clock::duration time) {
    hurried = false;
    const Clock::time_point deadline = Clock::now() + time;
    while ((site.connections > 0 || site.workers.busy()) && !hurried && Clock::now() < deadline) co_await pause(10ms);
  }

  asio::awaitable<void> stop_on_signal() {
    co_await signals.async_wait();
    signals.async_wait([this](const boost::system::error_code&, int) { hurried = true; });
    acceptor.close();
    site.draining.request_stop();
    co_await drain(kGrace);
    site.workers.cancel();
    co_await drain(kLastWords);
    io.stop();
  }
};

Listener::Listener(const Options& options, Dispatcher& dispatcher, Workers& workers)
    : sockets_(std::make_unique<Sockets>(Site{dispatcher, workers, options.behind_proxy})) {
  if (!options.certificate.empty()) sockets_->site.tls = tls_context(options);
  try {
    const tcp::endpoint endpoint = *tcp::resolver(sockets_->io)
                                        .resolve(options.host, std::to_string(options.port), tcp::resolver::passive)
                                        .begin();
    if (!endpoint.address().is_loopback() && !sockets_->site.tls && !options.behind_proxy) {
      throw invalid("plain HTTP on " + options.host + " would send passwords and tokens over the network in the clear")
          .hint("pass --tls-cert and --tls-key, or --behind-proxy if a proxy terminates TLS");
    }
    sockets_->acceptor = tcp::acceptor(sockets_->io, endpoint);
  } catch (const boost::system::system_error& error) {
    throw Error(ErrorKind::Failed,
                fmt::format("cannot listen on {} port {}: {}", options.host, options.port, error.code().message()))
        .hint("choose another with --host or --port");
  }
}

Listener::~Listener() { sockets_->site.workers.stop(); }

std::string Listener::url() const {
  const tcp::endpoint endpoint = sockets_->acceptor.local_endpoint();
  const asio::ip::address address = endpoint.address();
  const std::string host = address.is_unspecified() ? "localhost"
                           : address.is_v6()        ? "[" + address.to_string() + "]"
                                                    : address.to_string();
  return fmt::format("{}://{}:{}", sockets_->site.tls ? "https" : "http", host, endpoint.port());
}

void Listener::run() {
  asio::co_spawn(sockets_->io, sockets_->accept(), asio::detached);
  asio::co_spawn(sockets_->io, sockets_->stop_on_signal(), asio::detached);
  sockets_->io.run();
  sockets_->site.workers.stop();
}

}  // namespace glossa::server
