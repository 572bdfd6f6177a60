#pragma once

#include <boost/asio/awaitable.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl/context.hpp>

#include "server/dispatcher.h"
#include "server/workers.h"

namespace glossa::server {

// What all connections share. Only the sockets' thread touches it.
struct Site {
  Dispatcher& dispatcher;
  Workers& workers;
  bool behind_proxy = false;
  std::optional<boost::asio::ssl::context> tls;
  std::stop_source draining;  // once signalled, no new request is read
  std::size_t connections = 0;
  std::size_t buffered = 0;  // bytes of large bodies, on their way in or out
};

// Answers one client's requests, one after another, until either side is done.
boost::asio::awaitable<void> converse(Site& site, boost::asio::ip::tcp::socket socket);

}  // namespace glossa::server
