#pragma once

// Names from the Model Context Protocol, which Glossa speaks both as a server and as a client.

#include <array>
#include <string>
#include <string_view>

namespace glossa::mcp {

// From this revision on, each request says who sends it, and there is no handshake.
inline constexpr std::string_view kStatelessVersion = "2026-07-28";
// Newest first.
inline constexpr std::array<std::string_view, 4> kHandshakeVersions = {"2025-11-25", "2025-06-18", "2025-03-26",
                                                                       "2024-11-05"};

// Keys of `_meta`.
inline constexpr const char* kVersionKey = "io.modelcontextprotocol/protocolVersion";
inline constexpr const char* kCapabilitiesKey = "io.modelcontextprotocol/clientCapabilities";
inline constexpr const char* kClientKey = "io.modelcontextprotocol/clientInfo";
inline constexpr const char* kServerKey = "io.modelcontextprotocol/serverInfo";

enum Fault {
  ParseError = -32700,
  InvalidRequest = -32600,
  UnknownMethod = -32601,
  InvalidParams = -32602,
  InternalError = -32603,
  HeaderMismatch = -32020,
  MissingCapability = -32021,
  UnknownVersion = -32022,
};

// Glossa's own version, as it introduces itself.
std::string_view own_version();

// A header holds only printable ASCII without padding, so other text travels as =?base64?...?=.
std::string encode_header(std::string_view text);

}  // namespace glossa::mcp
