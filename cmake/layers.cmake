# glossa_layer(NAME [link items...]) makes a library of src/NAME on top of the layers declared before it.
# Each layer is included through a folder that holds only a link to it, so a header of a later layer is not found.
function(glossa_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/${name}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  set(headers ${PROJECT_BINARY_DIR}/layers/${name})
  file(MAKE_DIRECTORY ${headers})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/src/${name} ${headers}/${name} SYMBOLIC)

  add_library(glossa_${name} STATIC ${sources})
  glossa_precompile(glossa_${name})
  target_include_directories(glossa_${name} PUBLIC ${headers})
  target_link_libraries(glossa_${name} PUBLIC ${GLOSSA_LAYERS} ${ARGN})
  set(GLOSSA_LAYERS glossa_${name} ${GLOSSA_LAYERS} PARENT_SCOPE)
endfunction()
