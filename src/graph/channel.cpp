// libcurl resolves the name, connects and checks the certificate, and then only carries bytes.

#include "graph/channel.h"

#include <curl/curl.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

namespace glossa::graph {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::size_t kBufferBytes = std::size_t{1} << 17;  // holds any one chunk of Bolt

Error lost() { return {ErrorKind::Failed, "the connection was lost"}; }

void configure(CURL* easy, const Endpoint& endpoint) {
  const bool plain = endpoint.security == Endpoint::Security::None;
  const bool verified = endpoint.security == Endpoint::Security::Verified;
  curl_easy_setopt(easy, CURLOPT_URL, fmt::format("{}://{}", plain ? "http" : "https", endpoint.show()).c_str());
  curl_easy_setopt(easy, CURLOPT_CONNECT_ONLY, 1L);
  curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(easy, CURLOPT_QUICK_EXIT, 1L);
  curl_easy_setopt(easy, CURLOPT_PROXY, "");
  curl_easy_setopt(easy, CURLOPT_TCP_KEEPALIVE, 1L);
  curl_easy_setopt(easy, CURLOPT_SSL_ENABLE_ALPN, 0L);
  curl_easy_setopt(easy, CURLOPT_SSL_VERIFYPEER, verified ? 1L : 0L);
  curl_easy_setopt(easy, CURLOPT_SSL_VERIFYHOST, verified ? 2L : 0L);
  if (!endpoint.authority.empty()) {
    std::string pem = endpoint.authority;
    curl_blob blob{pem.data(), pem.size(), CURL_BLOB_COPY};
    curl_easy_setopt(easy, CURLOPT_CAINFO_BLOB, &blob);
    curl_easy_setopt(easy, CURLOPT_CAPATH, nullptr);
  } else if (const char* authorities = std::getenv("SSL_CERT_FILE")) {
    curl_easy_setopt(easy, CURLOPT_CAINFO, authorities);
  }
}

}  // namespace

void Patience::check() const {
  if (cancelled.stop_requested()) throw Error(ErrorKind::Limit, "the query was cancelled");
  if (Clock::now() >= deadline) throw Error(ErrorKind::Limit, "the query ran out of time");
}

std::string Endpoint::show() const {
  return host.contains(':') ? fmt::format("[{}]:{}", host, port) : fmt::format("{}:{}", host, port);
}

struct Channel::Handles {
  std::array<char, CURL_ERROR_SIZE> reason{};
  CURLM* multi = curl_multi_init();
  CURL* easy = curl_easy_init();
  curl_socket_t socket = CURL_SOCKET_BAD;

  ~Handles() {
    curl_multi_remove_handle(multi, easy);
    curl_easy_cleanup(easy);
    curl_multi_cleanup(multi);
  }
};

Channel::Channel(const Endpoint& endpoint, const Patience& patience) : buffer_(kBufferBytes, '\0') {
  [[maybe_unused]] static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
  handles_ = std::make_unique<Handles>();
  configure(handles_->easy, endpoint);
  curl_easy_setopt(handles_->easy, CURLOPT_ERRORBUFFER, handles_->reason.data());
  curl_multi_add_handle(handles_->multi, handles_->easy);
  int running = 0;
  while (curl_multi_perform(handles_->multi, &running) == CURLM_OK && running > 0) wait(0, patience);

  const CURLMsg* outcome = curl_multi_info_read(handles_->multi, &running);
  if (outcome == nullptr || outcome->data.result != CURLE_OK) {
    throw Error(ErrorKind::Failed, fmt::format("cannot connect to {}: {}", endpoint.show(), handles_->reason.data()));
  }
  curl_easy_getinfo(handles_->easy, CURLINFO_ACTIVESOCKET, &handles_->socket);
}

Channel::~Channel() = default;

void Channel::wait(short events, const Patience& patience) {
  const std::stop_callback waker(patience.cancelled, [this] { curl_multi_wakeup(handles_->multi); });
  patience.check();
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(patience.deadline - Clock::now());
  curl_waitfd wanted{handles_->socket, events, 0};
  curl_multi_poll(handles_->multi, &wanted, events != 0 ? 1 : 0,
                  static_cast<int>(std::clamp<std::int64_t>(left.count(), 0, 60'000)), nullptr);
}

void Channel::write(std::string_view bytes, const Patience& patience) {
  while (!bytes.empty()) {
    std::size_t sent = 0;
    const CURLcode code = curl_easy_send(handles_->easy, bytes.data(), bytes.size(), &sent);
    if (code == CURLE_AGAIN) {
      wait(CURL_WAIT_POLLOUT, patience);
    } else if (code != CURLE_OK) {
      throw lost();
    }
    bytes.remove_prefix(sent);
  }
}

std::string_view Channel::read(std::size_t count, const Patience& patience) {
  while (end_ - begin_ < count) {
    // A server that never pauses must not outlast the deadline either.
    patience.check();
    std::shift_left(buffer_.data(), buffer_.data() + end_, static_cast<std::ptrdiff_t>(begin_));
    end_ -= std::exchange(begin_, 0);
    std::size_t received = 0;
    const CURLcode code = curl_easy_recv(handles_->easy, buffer_.data() + end_, buffer_.size() - end_, &received);
    if (code == CURLE_AGAIN) {
      wait(CURL_WAIT_POLLIN, patience);
    } else if (code != CURLE_OK || received == 0) {
      throw lost();
    }
    end_ += received;
  }
  return std::string_view(buffer_).substr(std::exchange(begin_, begin_ + count), count);
}

void Channel::offer(std::string_view bytes) noexcept {
  std::size_t sent = 0;
  curl_easy_send(handles_->easy, bytes.data(), bytes.size(), &sent);
}

}  // namespace glossa::graph
