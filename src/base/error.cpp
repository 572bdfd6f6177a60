#include "base/error.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/text.h"

namespace glossa {
namespace {

constexpr std::size_t kContextBytes = 80;
// In lower case and without spaces.
constexpr std::array<std::string_view, 9> kSecretMarks = {"createsecret", "replacesecret", "altersecret",
                                                          "createuser",   "replaceuser",   "alteruser",
                                                          "password=",    "secret=",       "secret_string"};

bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) == 0x80; }

// Whether SQL that ends here may be giving a secret's value, however mistyped the rest of it is.
bool may_hold_secret(std::string_view sql) {
  std::string packed = lower(sql);
  std::erase_if(packed, [](char c) { return static_cast<unsigned char>(c) <= ' '; });
  return std::ranges::any_of(kSecretMarks, [&](std::string_view mark) { return packed.contains(mark); });
}

std::string excerpt(const Source& source, Span span) {
  const std::string_view text = source.text();
  const std::size_t begin = std::min<std::size_t>(span.begin, text.size());
  const std::size_t line_begin = text.substr(0, begin).rfind('\n') + 1;
  const std::size_t line_end = std::min(text.find_first_of("\r\n", begin), text.size());
  const auto line = 1 + std::ranges::count(text.substr(0, begin), '\n');
  const auto column = 1 + std::ranges::count_if(text.substr(line_begin, begin - line_begin),
                                                [](char byte) { return !continues_character(byte); });

  const std::size_t statement_begin = text.substr(0, line_begin).rfind(';') + 1;
  if (may_hold_secret(text.substr(statement_begin, line_end - statement_begin))) {
    return fmt::format(" --> {}:{}:{}", source.name(), line, column);
  }

  // A long line is cut to a window around the place.
  std::size_t from = begin - std::min(begin - line_begin, kContextBytes);
  std::size_t to = std::min(line_end, begin + kContextBytes);
  while (from < begin && continues_character(text[from])) ++from;
  while (to < line_end && continues_character(text[to])) ++to;
  const std::size_t end = std::clamp<std::size_t>(span.end, begin, to);

  const std::string before = (from > line_begin ? "..." : "") + printable(text.substr(from, begin - from));
  const std::string marked = printable(text.substr(begin, end - begin));
  const std::string after = printable(text.substr(end, to - end)) + (to < line_end ? "..." : "");
  const std::string gutter(fmt::formatted_size("{}", line), ' ');
  return fmt::format("{0}--> {1}:{2}:{3}\n{0} |\n{2} | {4}{5}{6}\n{0} | {7}{8}", gutter, source.name(), line, column,
                     before, marked, after, std::string(display_width(before), ' '),
                     std::string(std::max<std::size_t>(display_width(marked), 1), '^'));
}

}  // namespace

Error&& Error::at(Span span) && {
  if (!span_) span_ = span;
  return std::move(*this);
}

Error&& Error::hint(std::string text) && {
  if (!text.empty()) hint_ = std::move(text);
  return std::move(*this);
}

Error&& Error::code(std::string digits) && {
  code_ = std::move(digits);
  return std::move(*this);
}

void Error::locate(const Source& source) {
  if (source.owns(span_)) excerpt_ = excerpt(source, span_);
}

std::string Error::report() const {
  std::string text = code_.empty() ? message_ : fmt::format("{} [{}]", message_, code_);
  if (!excerpt_.empty()) text += "\n" + excerpt_;
  if (!hint_.empty()) text += "\nhint: " + hint_;
  return text;
}

ErrorStatus status_of(const Error& error) {
  static const std::map<ErrorKind, ErrorStatus> by_kind = {
      {ErrorKind::Invalid, {400, "390142"}},  {ErrorKind::Unsupported, {400, "000002"}},
      {ErrorKind::NotFound, {404, "002003"}}, {ErrorKind::Denied, {403, "003001"}},
      {ErrorKind::Limit, {400, "390142"}},    {ErrorKind::Failed, {500, "000603"}},
  };
  static const std::map<std::string, int> by_code = {
      {"000630", 408}, {"002002", 409}, {"390100", 401}, {"390101", 401},
      {"390111", 401}, {"390144", 401}, {"394400", 401}, {"390505", 429},
  };
  ErrorStatus status = by_kind.at(error.kind());
  if (!error.code().empty()) status.code = error.code();
  if (const auto found = by_code.find(status.code); found != by_code.end()) status.http = found->second;
  return status;
}

}  // namespace glossa
