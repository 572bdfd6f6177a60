#include "base/http_client.h"

#include <gtest/gtest.h>

#include "base/error.h"

namespace glossa::http {
namespace {

TEST(EventStream, GivesTheSameEventsWhereverItIsCut) {
  const std::string_view stream = ": ping\r\n\r\nevent: a\r\ndata: one\r\ndata:two\r\n\r\ndata: {}\n\ndata: unfinished";
  for (std::size_t size = 1; size <= stream.size(); ++size) {
    EventStream reader;
    std::string seen;
    for (std::size_t at = 0; at < stream.size(); at += size) {
      for (const auto& event : reader.feed(stream.substr(at, size))) seen += event.name + "=" + event.data + ";";
    }
    EXPECT_EQ(seen, "a=one\ntwo;={};") << size;
  }
}

std::string refusal(const Request& request) {
  try {
    send(request);
  } catch (const Error& error) {
    return error.message();
  }
  return "sent";
}

// Each is cancelled beforehand, so none is sent even if its check is lost.
TEST(HttpClient, RefusesARequestBeforeSendingIt) {
  std::stop_source stop;
  stop.request_stop();
  const std::stop_token cancelled = stop.get_token();
  const std::string url = "http://127.0.0.1/";
  EXPECT_EQ(refusal({.url = url, .cancelled = cancelled}), "the request to 127.0.0.1 was cancelled");
  EXPECT_EQ(refusal({.url = "file:///notes", .cancelled = cancelled}), "the address is not an http:// or https:// URL");
  EXPECT_EQ(refusal({.url = url, .headers = {{"Key", "a\r\nHost: b"}}, .cancelled = cancelled}),
            "the header Key holds a line break");
  EXPECT_EQ(refusal({.url = url, .headers = {{"Key", "a"}}, .cancelled = cancelled, .follow_redirects = true}),
            "a request with headers or a body cannot follow redirects");
}

}  // namespace
}  // namespace glossa::http
