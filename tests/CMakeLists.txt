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
