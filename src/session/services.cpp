#include "session/services.h"

#include <filesystem>

#include "engines/remote_pool.h"
#include "turns/store.h"

namespace glossa::session {

Services::Services(const std::string& home)
    : folder(home),
      catalog(home),
      memo(home),
      engine(home + "/tables"),
      remotes(std::make_shared<engines::RemotePool>()) {
  // A newer release's log is refused now, and not once something else in its home has been changed.
  if (std::filesystem::exists(home + "/turns.db")) turns::Store(home).connect();
}

void Services::sweep() {
  catalog.when_settled([&](const catalog::Snapshot& latest) {
    std::set<std::string> needed;
    for (const catalog::Object* table : latest.all(catalog::Kind::Table)) needed.insert(table->file);
    for (const std::string& file : engine.remove_except(needed)) memo.forget(file);
  });
}

}  // namespace glossa::session
