#pragma once

// Stages hold semantic models as text files. The files live in the catalog, so they change with its snapshots.

#include "session/context.h"

namespace glossa::session {

inline constexpr std::size_t kMaxStageFileBytes = std::size_t{2} << 20;

// @stage/path
struct StagePath {
  Name stage;
  std::string path;  // without a slash in front; may be ""

  std::string show() const { return "@" + stage.show() + "/" + path; }
};

StagePath parse_stage_path(std::string_view text);

// Takes READ or WRITE on the stage.
Source read_stage_file(const Context& context, const StagePath& file);
// Takes WRITE, and replaces a file of that path.
void write_stage_file(Context& context, const StagePath& file, std::string_view text);

// CREATE, SHOW, LIST, REMOVE and SYSTEM$PUT_STAGE_FILE.
void add_stages(Registry& registry);

}  // namespace glossa::session
