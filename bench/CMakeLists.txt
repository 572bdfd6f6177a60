# One program for each source here. It sees every layer, and the tests' fixtures.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(${name}_bench ${source})
  target_include_directories(${name}_bench PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name}_bench PRIVATE glossa_app)
endforeach()
target_link_libraries(postgres_bench PRIVATE ${pq_LIBRARY})
