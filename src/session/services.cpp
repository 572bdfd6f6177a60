#include "session/services.h"

#include "engines/remote_pool.h"

namespace glossa::session {

Services::Services(const std::string& home) : folder(home), catalog(home), memo(home), engine(home + "/tables"), remotes(std::make_shared<engines::RemotePool>()) {}

void Services::sweep() {
  catalog.when_settled([&](const catalog::Snapshot& latest) {
    std::set<std::string> needed;
    for (const catalog::Object* table : latest.all(catalog::Kind::Table)) needed.insert(table->file);
    for (const std::string& file : engine.remove_except(needed)) memo.forget(file);
  });
}

}  // namespace glossa::session
