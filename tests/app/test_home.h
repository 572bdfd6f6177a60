#pragma once

#include "app/home.h"
#include "project/apply.h"
#include "project/import.h"
#include "project/load.h"
#include "scratch_folder.h"

namespace glossa {

// A new home on the real engine, with one session. The clock stands at Wednesday 2026-11-18, 10:00.
class TestHome {
 public:
  TestHome() { act_as("ACCOUNTADMIN"); }

  // Starts a new session, as --role does, in the schema that the last one was in.
  void act_as(const std::string& role) {
    session::Caller caller{.role = role, .now = Timestamp::parse("2026-11-18T10:00:00")};
    if (role != "ACCOUNTADMIN") caller.ceiling = role;
    if (session_) caller.current = session_->caller().current;
    session_.emplace(home.services(), caller);
  }
  // Starts a new session as a user, who must hold the role.
  void sign_in(const std::string& user, const std::string& role) {
    session_.emplace(home.services(),
                     session::Caller{.role = role, .current = caller().current, .now = caller().now, .user = user});
  }
  const session::Caller& caller() const { return session_->caller(); }

  // The result of the last statement, and the warnings of all.
  session::Outcome sql(const std::string& script) {
    const Source source("<sql>", script);
    session::Outcome all;
    for (const sql::Parser& statement : sql::Parser::script(source)) {
      session::Outcome one = session_->execute(statement);
      all.result = std::move(one.result);
      all.warnings.append_range(one.warnings);
    }
    return all;
  }

  session::Outcome load(const std::vector<std::string>& paths, const project::LoadOptions& options) {
    return write(session::Context::Mode::Write, [&](auto& context) { return project::load(context, paths, options); });
  }

  session::Outcome apply(const std::vector<std::string>& paths, bool prune = false) {
    return write(session::Context::Mode::Apply, [&](auto& context) { return project::apply(context, paths, prune); });
  }

  session::Outcome import(const std::vector<std::string>& paths, const project::ImportOptions& options) {
    return write(session::Context::Mode::Write,
                 [&](auto& context) { return project::import_ontology(context, paths, options); });
  }

  ScratchFolder folder;
  app::Home home{folder / "home"};

 private:
  template <class Work>
  session::Outcome write(session::Context::Mode mode, Work work) {
    session::Context context(home.services(), caller(), mode);
    ResultSet result = work(context);
    context.commit();
    return {std::move(result), context.warnings()};
  }

  std::optional<session::Session> session_;
};

// A line for each row, with " | " between cells. Floats have ten significant digits.
std::string show_rows(const ResultSet& result);

}  // namespace glossa
