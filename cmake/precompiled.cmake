# The libraries' headers are parsed once, for the compiler and for clang-tidy. That cuts a build to less than half.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/precompiled.cpp CONTENT "")
add_library(precompiled OBJECT ${PROJECT_BINARY_DIR}/precompiled.cpp)
target_link_libraries(precompiled PRIVATE fmt::fmt nlohmann_json::nlohmann_json)
target_precompile_headers(precompiled PRIVATE
  <algorithm> <array> <atomic> <charconv> <chrono> <cmath> <condition_variable> <deque> <filesystem> <fstream>
  <functional> <future> <list> <map> <memory> <mutex> <numeric> <optional> <random> <ranges> <set> <span> <stop_token>
  <string> <thread> <unordered_map> <unordered_set> <variant> <vector>
  <fmt/format.h> <fmt/ranges.h> <nlohmann/json.hpp>)
# The result names its own folder, so ccache must not hand it to another checkout.
set_target_properties(precompiled PROPERTIES CXX_COMPILER_LAUNCHER "")

function(glossa_precompile target)
  target_precompile_headers(${target} REUSE_FROM precompiled)
endfunction()
