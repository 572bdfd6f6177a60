#pragma once

namespace glossa::session {

// The code of the Error that refuses a query because the data breaks a declared key. It is Glossa's own.
inline constexpr const char* kBrokenKeyCode = "900001";

}  // namespace glossa::session
