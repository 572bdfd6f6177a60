cmake_minimum_required(VERSION 3.29)
project(glossa VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)
# The optimizer raises these inside std::variant and std::string, where nothing is wrong.
add_compile_options("$<$<CONFIG:Release>:-Wno-maybe-uninitialized;-Wno-free-nonheap-object>")

find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(CLI11 REQUIRED)
find_package(OpenSSL REQUIRED)
foreach(library curl duckdb edit expat iconv pq simdjson sodium sqlite3 utf8proc xxhash zip)
  find_library(${library}_LIBRARY ${library} REQUIRED)
endforeach()
find_path(onnxruntime_HEADERS onnxruntime_cxx_api.h PATH_SUFFIXES onnxruntime/core/session REQUIRED)

include(cmake/layers.cmake)
include(cmake/embed.cmake)

# In order: a layer sees the headers of those before it, and of no other.
glossa_layer(base PUBLIC fmt::fmt nlohmann_json::nlohmann_json PRIVATE yaml-cpp::yaml-cpp ${curl_LIBRARY} ${iconv_LIBRARY} ${sodium_LIBRARY} ${utf8proc_LIBRARY})
glossa_layer(sql)
glossa_layer(semantic)
glossa_layer(search)
glossa_layer(reader)
glossa_layer(catalog PRIVATE ${sqlite3_LIBRARY})
glossa_layer(ontology)
glossa_layer(engines PRIVATE ${duckdb_LIBRARY} ${expat_LIBRARY} ${pq_LIBRARY} ${zip_LIBRARY})
glossa_layer(graph PRIVATE ${curl_LIBRARY})
glossa_layer(models PRIVATE ${sodium_LIBRARY} ${utf8proc_LIBRARY})
glossa_layer(turns PRIVATE ${simdjson_LIBRARY} ${xxhash_LIBRARY})
glossa_layer(session PRIVATE ${sodium_LIBRARY} OpenSSL::Crypto)
glossa_layer(analyst)
glossa_layer(agent)
glossa_layer(monitor)
glossa_layer(project PRIVATE ${xxhash_LIBRARY})
glossa_layer(evals)
glossa_layer(app)
glossa_layer(server PRIVATE OpenSSL::SSL)
glossa_layer(cli PRIVATE CLI11::CLI11 ${edit_LIBRARY})

glossa_embed(reader src/reader/english english_files)

glossa_embed(agent src/agent/english english_files)
glossa_embed_web(server web_archive)
glossa_embed(project src/project/english english_files)
glossa_embed(cli examples/sales example_files)

# ONNX Runtime is not linked: it is loaded on first use.
target_include_directories(glossa_models SYSTEM PRIVATE ${onnxruntime_HEADERS})
set_source_files_properties(src/base/mcp.cpp src/session/parameters.cpp
  PROPERTIES COMPILE_DEFINITIONS GLOSSA_VERSION="${PROJECT_VERSION}")
target_compile_definitions(glossa_server PUBLIC GLOSSA_VERSION="${PROJECT_VERSION}")
add_executable(glossa src/cli/main.cpp)
target_link_libraries(glossa PRIVATE glossa_cli)

add_subdirectory(tests EXCLUDE_FROM_ALL)
add_subdirectory(bench EXCLUDE_FROM_ALL)
