find_package(GTest REQUIRED)
enable_testing()
add_custom_target(tests)

# One program per folder of src/, made of the sources in the folder of the same name here.
foreach(library IN LISTS GLOSSA_LAYERS)
  string(REPLACE "glossa_" "" layer ${library})
  file(GLOB sources CONFIGURE_DEPENDS ${layer}/*.cpp)
  if(sources)
    add_executable(${layer}_test ${sources})
    target_include_directories(${layer}_test PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
    target_link_libraries(${layer}_test PRIVATE ${library} GTest::gtest_main)
    add_test(NAME ${layer} COMMAND ${layer}_test --gtest_brief=1 WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    add_dependencies(tests ${layer}_test)
  endif()
endforeach()

# These run the real program.
add_dependencies(cli_test glossa)
target_compile_definitions(cli_test PRIVATE GLOSSA_PROGRAM="$<TARGET_FILE:glossa>")

# The fuzzers link only in the preset of that name. Their inputs are replayed in every run of the tests.
add_library(fuzz_properties OBJECT fuzz/properties.cpp)
target_include_directories(fuzz_properties PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(fuzz_properties PUBLIC glossa_semantic)
target_link_libraries(semantic_test PRIVATE fuzz_properties)
foreach(subject query view)
  add_executable(${subject}_fuzzer fuzz/target.cpp)
  target_compile_definitions(${subject}_fuzzer PRIVATE GLOSSA_PROPERTY=check_${subject})
  target_link_libraries(${subject}_fuzzer PRIVATE fuzz_properties -fsanitize=fuzzer)
endforeach()

# These name their sources, as the layer would bring all those before it into a fuzzer's build.
set(graph_parsers guard.cpp packstream.cpp temporal.cpp tokens.cpp)
list(TRANSFORM graph_parsers PREPEND ${PROJECT_SOURCE_DIR}/src/graph/)
add_library(graph_parsers OBJECT ${graph_parsers} fuzz/graph_properties.cpp)
target_include_directories(graph_parsers PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/layers/graph)
target_link_libraries(graph_parsers PUBLIC glossa_base)
target_sources(graph_test PRIVATE fuzz/graph_properties.cpp)
foreach(subject cypher packstream)
  add_executable(${subject}_fuzzer fuzz/graph_target.cpp)
  target_compile_definitions(${subject}_fuzzer PRIVATE GLOSSA_PROPERTY=check_${subject})
  target_link_libraries(${subject}_fuzzer PRIVATE graph_parsers -fsanitize=fuzzer)
endforeach()
