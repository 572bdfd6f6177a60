#include "base/http_client.h"

#include <curl/curl.h>
#include <fmt/format.h>

#include <cstdlib>
#include <memory>
#include <mutex>

#include "base/error.h"
#include "base/text.h"

namespace glossa::http {
namespace {

template <auto Free>
struct Calls {
  void operator()(auto* handle) const { Free(handle); }
};

using Multi = std::unique_ptr<CURLM, Calls<curl_multi_cleanup>>;

// A multi handle owns its open connections and serves one thread at a time, so idle ones wait here.
class Pool {
 public:
  Pool() { curl_global_init(CURL_GLOBAL_DEFAULT); }

  Multi take() {
    const std::lock_guard lock(mutex_);
    if (idle_.empty()) return Multi(curl_multi_init());
    Multi multi = std::move(idle_.back());
    idle_.pop_back();
    return multi;
  }

  void give(Multi multi) {
    constexpr std::size_t kMostIdle = 16;
    const std::lock_guard lock(mutex_);
    if (idle_.size() < kMostIdle) idle_.push_back(std::move(multi));
  }

 private:
  std::mutex mutex_;
  std::vector<Multi> idle_;
};

Pool& pool() {
  static Pool instance;
  return instance;
}

std::string host_of(const std::string& url) {
  const std::unique_ptr<CURLU, Calls<curl_url_cleanup>> parsed(curl_url());
  char* host = nullptr;
  if (!(url.starts_with("http://") || url.starts_with("https://")) || url.contains('\0') ||
      curl_url_set(parsed.get(), CURLUPART_URL, url.c_str(), 0) != CURLUE_OK ||
      curl_url_get(parsed.get(), CURLUPART_HOST, &host, 0) != CURLUE_OK) {
    throw invalid("the address is not an http:// or https:// URL");
  }
  return std::unique_ptr<char, Calls<curl_free>>(host).get();
}

class Transfer {
 public:
  explicit Transfer(const Request& request) : request_(request), host_(host_of(request.url)) {
    if (request.follow_redirects && !(request.headers.empty() && request.body.empty())) {
      throw invalid("a request with headers or a body cannot follow redirects");
    }
    for (const auto& [name, value] : request.headers) add_header(name, value);
    add_header("Expect", "");
    set_options();
    curl_multi_add_handle(multi_.get(), easy_.get());
  }
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;

  ~Transfer() {
    curl_multi_remove_handle(multi_.get(), easy_.get());
    pool().give(std::move(multi_));
  }

  Response run() {
    const CURLcode code = wait();
    if (thrown_) std::rethrow_exception(thrown_);
    if (code != CURLE_OK && !satisfied_) {
      throw Error(ErrorKind::Failed, fmt::format("the request to {} failed: {}", host_, curl_easy_strerror(code)));
    }
    read_head();
    return std::move(response_);
  }

 private:
  void add_header(const std::string& name, const std::string& value) {
    const std::string line = name + ": " + value;
    if (line.find_first_of(std::string_view("\r\n\0", 3)) != std::string::npos) {
      throw invalid(fmt::format("the header {} holds a line break", printable(name)));
    }
    headers_.reset(curl_slist_append(headers_.release(), line.c_str()));
  }

  void set_options() {
    const auto set = [this](CURLoption option, auto value) { curl_easy_setopt(easy_.get(), option, value); };
    set(CURLOPT_URL, request_.url.c_str());
    set(CURLOPT_CUSTOMREQUEST, request_.method.c_str());
    set(CURLOPT_HTTPHEADER, headers_.get());
    set(CURLOPT_USERAGENT, "glossa");
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_CONNECTTIMEOUT, 10L);
    set(CURLOPT_UPLOAD_BUFFERSIZE, 16L << 10);  // the least: it is held for as long as the reply takes
    set(CURLOPT_FOLLOWLOCATION, request_.follow_redirects ? 1L : 0L);
    set(CURLOPT_MAXREDIRS, 5L);
    set(CURLOPT_REDIR_PROTOCOLS_STR, request_.url.starts_with("https:") ? "https" : "http,https");
    set(CURLOPT_WRITEFUNCTION, &Transfer::on_bytes);
    set(CURLOPT_WRITEDATA, this);
    if (const char* authorities = std::getenv("SSL_CERT_FILE")) set(CURLOPT_CAINFO, authorities);
    if (!request_.authorities.empty()) {
      curl_blob pem{const_cast<char*>(request_.authorities.data()), request_.authorities.size(), CURL_BLOB_COPY};
      set(CURLOPT_CAINFO_BLOB, &pem);
      set(CURLOPT_CAPATH, nullptr);
    }
    for (const auto& [name, value] : request_.headers) {
      if (name == "Accept-Encoding") set(CURLOPT_ACCEPT_ENCODING, value.c_str());  // which also unpacks the body
    }
    if (request_.method == "POST" || !request_.body.empty()) {
      set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request_.body.size()));
      set(CURLOPT_POSTFIELDS, request_.body.data());
    }
  }

  CURLcode wait() {
    const std::stop_callback wake(request_.cancelled, [this] { curl_multi_wakeup(multi_.get()); });
    while (true) {
      using std::chrono::milliseconds;
      const auto left = std::chrono::ceil<milliseconds>(request_.deadline - std::chrono::steady_clock::now());
      if (request_.cancelled.stop_requested()) {
        throw Error(ErrorKind::Limit, fmt::format("the request to {} was cancelled", host_));
      }
      if (left <= milliseconds(0)) throw Error(ErrorKind::Limit, fmt::format("{} did not answer in time", host_));
      int count = 0;
      if (curl_multi_perform(multi_.get(), &count) != CURLM_OK) return CURLE_FAILED_INIT;
      if (const CURLMsg* done = curl_multi_info_read(multi_.get(), &count)) return done->data.result;
      curl_multi_poll(multi_.get(), nullptr, 0, static_cast<int>(std::min(left, milliseconds(1000)).count()), nullptr);
    }
  }

  void read_head() {
    if (response_.status != 0) return;
    long status = 0;
    curl_easy_getinfo(easy_.get(), CURLINFO_RESPONSE_CODE, &status);
    response_.status = static_cast<int>(status);
    for (curl_header* header = nullptr; (header = curl_easy_nextheader(easy_.get(), CURLH_HEADER, -1, header));) {
      response_.headers.emplace_back(header->name, header->value);
    }
  }

  void take(std::string_view piece) {
    read_head();
    received_ += piece.size();
    if (received_ > request_.max_bytes) {
      throw Error(ErrorKind::Limit, fmt::format("{} sent more than {} bytes", host_, request_.max_bytes));
    }
    if (request_.on_body && response_.ok()) {
      satisfied_ = !request_.on_body(response_, piece);
    } else {
      response_.body += piece;
    }
  }

  // An exception must not pass through libcurl.
  static std::size_t on_bytes(char* bytes, std::size_t /*one*/, std::size_t count, void* self) {
    auto& transfer = *static_cast<Transfer*>(self);
    try {
      transfer.take({bytes, count});
    } catch (...) {
      transfer.thrown_ = std::current_exception();
    }
    return transfer.thrown_ || transfer.satisfied_ ? CURL_WRITEFUNC_ERROR : count;
  }

  const Request& request_;
  Multi multi_ = pool().take();
  std::string host_;
  std::unique_ptr<curl_slist, Calls<curl_slist_free_all>> headers_;
  std::unique_ptr<CURL, Calls<curl_easy_cleanup>> easy_{curl_easy_init()};
  Response response_;
  std::size_t received_ = 0;
  bool satisfied_ = false;
  std::exception_ptr thrown_;
};

}  // namespace

std::string_view Response::header(std::string_view name) const {
  for (const auto& [key, value] : headers) {
    if (equals_ignoring_case(key, name)) return value;
  }
  return {};
}

Response send(const Request& request) { return Transfer(request).run(); }

std::vector<EventStream::Event> EventStream::feed(std::string_view piece) {
  std::vector<Event> events;
  for (const char c : piece) {
    const bool second_half = std::exchange(after_return_, c == '\r') && c == '\n';
    if (second_half) continue;
    if (c == '\r' || c == '\n') {
      end_line(events);
    } else {
      line_ += c;
    }
  }
  return events;
}

void EventStream::end_line(std::vector<Event>& events) {
  const std::string line = std::exchange(line_, {});
  if (line.empty()) {
    Event event = std::exchange(event_, {});
    if (event.data.empty()) return;
    event.data.pop_back();
    events.push_back(std::move(event));
    return;
  }
  const std::string_view field = std::string_view(line).substr(0, line.find(':'));
  std::string_view value = std::string_view(line).substr(std::min(field.size() + 1, line.size()));
  if (value.starts_with(' ')) value.remove_prefix(1);
  if (field == "event") event_.name = value;
  if (field == "data") event_.data.append(value).push_back('\n');
}

}  // namespace glossa::http
