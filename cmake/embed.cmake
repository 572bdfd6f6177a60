# glossa_embed(LAYER FOLDER FUNCTION) builds the files under FOLDER into a layer, as
# `std::span<const EmbeddedFile> glossa::LAYER::FUNCTION()`.
function(glossa_embed layer folder function)
  set(root ${PROJECT_SOURCE_DIR}/${folder})
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${root} ${root}/*)
  glossa_embed_files(${layer} ${root} ${function} ${files})
endfunction()

# The same for the web app, which is first bundled into one file.
function(glossa_embed_web layer function)
  set(web ${PROJECT_SOURCE_DIR}/web)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${web}/src/*)
  add_custom_command(OUTPUT ${PROJECT_BINARY_DIR}/web.bundle
    COMMAND ${web}/tools bundle ${PROJECT_BINARY_DIR}/web.bundle
    DEPENDS ${sources} ${web}/index.html ${web}/package-lock.json ${web}/vite.config.js
    COMMENT "Bundling the web app" VERBATIM DEPENDS_EXPLICIT_ONLY)
  glossa_embed_files(${layer} ${PROJECT_BINARY_DIR} ${function} web.bundle)
endfunction()

function(glossa_embed_files layer root function)
  foreach(file IN LISTS ARGN)
    string(MAKE_C_IDENTIFIER "file_${file}" id)
    string(APPEND arrays "static const unsigned char ${id}[] = {\n#embed \"${root}/${file}\" suffix(,)\n0};\n")
    string(APPEND entries "{\"${file}\", {reinterpret_cast<const char*>(${id}), sizeof(${id}) - 1}},\n")
    list(APPEND paths ${root}/${file})
  endforeach()
  set(source ${PROJECT_BINARY_DIR}/embedded/${layer}_${function}.cpp)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
#include <vector>
#include "base/embedded.h"
@arrays@
namespace glossa::@layer@ {
std::span<const EmbeddedFile> @function@() {
  static const std::vector<EmbeddedFile> files{@entries@};
  return files;
}
}
]])
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS "${paths}")
  target_sources(glossa_${layer} PRIVATE ${source})
endfunction()
