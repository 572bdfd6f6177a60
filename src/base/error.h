#pragma once

#include <exception>
#include <string>
#include <vector>

#include "base/source.h"

namespace glossa {

enum class ErrorKind {
  Invalid,      // the input is malformed or breaks a rule
  Unsupported,  // valid on Snowflake, refused here by name
  NotFound,     // absent, or hidden from the caller: the two are never told apart
  Denied,       // the caller may see the object but not do this to it
  Limit,        // past a deadline or a stated size
  Failed,       // the engine or the disk could not do it
};

// The one exception that Glossa throws. Its message speaks in the user's terms.
//
//   throw Error(ErrorKind::Invalid, "unknown function 'SUMM'").at(span).hint("did you mean SUM?");
class Error : public std::exception {
 public:
  Error(ErrorKind kind, std::string message) : kind_(kind), message_(std::move(message)) {}

  // Sets the place, unless the error has one already.
  Error&& at(Span span) &&;
  Error&& hint(std::string text) &&;
  // Snowflake's six-digit code, where it has one for this fault.
  Error&& code(std::string digits) &&;

  // Quotes the place if it lies in `source`. Whoever owns a source calls this on errors that pass by.
  void locate(const Source& source);

  ErrorKind kind() const { return kind_; }
  const std::string& message() const { return message_; }
  const std::string& hint() const { return hint_; }
  const std::string& code() const { return code_; }
  Span span() const { return span_; }
  const char* what() const noexcept override { return message_.c_str(); }

  // The message, then file, line, column and the underlined place if located, then the hint.
  std::string report() const;

 private:
  ErrorKind kind_;
  std::string message_;
  std::string hint_;
  std::string code_;
  Span span_;
  std::string excerpt_;
};

inline Error invalid(std::string message, Span span = {}) {
  return Error(ErrorKind::Invalid, std::move(message)).at(span);
}

// "<feature> is not supported".
inline Error unsupported(const std::string& feature, Span span = {}) {
  return Error(ErrorKind::Unsupported, feature + " is not supported").at(span);
}

// How HTTP answers an error, and the code that it is known by: its own, else that of its kind.
struct ErrorStatus {
  int http = 0;
  std::string code;
};

ErrorStatus status_of(const Error& error);

// Runs `work`, locating in `source` any Error that it throws.
template <class Work>
auto within(const Source& source, Work&& work) {
  try {
    return work();
  } catch (Error& error) {
    error.locate(source);
    throw;
  }
}

// Something that the user should know about a request that was served.
struct Warning {
  std::string code;  // lower_snake_case; listed in docs/
  std::string message;

  bool operator==(const Warning&) const = default;
};

using Warnings = std::vector<Warning>;

}  // namespace glossa
