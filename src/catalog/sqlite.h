#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

struct sqlite3;
struct sqlite3_stmt;

namespace glossa::catalog {

// A connection to one of a home's SQLite files, for one thread at a time. Failures are Errors.
class Sqlite {
 public:
  using Parameter = std::variant<std::int64_t, std::string_view>;

  struct Format {
    // Statements that lead from each format version to the next, from an empty file on. Only ever appended to.
    std::vector<const char*> migrations;
    bool durable = false;  // whether a commit survives a power cut, and not only a crash
  };

  class Rows {
   public:
    bool next();
    std::int64_t integer(int column) const;
    std::string text(int column) const;
    // Valid until the next row.
    std::string_view bytes(int column) const;
    // Makes the statement ready to run again, with these parameters.
    void reset(const std::vector<Parameter>& parameters = {});

   private:
    friend class Sqlite;
    explicit Rows(sqlite3_stmt* statement);
    std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_;
  };

  // Creates or migrates the file. One of a newer format is refused untouched.
  Sqlite(const std::string& path, const Format& format);

  Rows select(std::string_view sql, const std::vector<Parameter>& parameters = {});
  void execute(std::string_view sql, const std::vector<Parameter>& parameters = {});
  // The first cell of a query that always has one.
  std::int64_t integer(std::string_view sql, const std::vector<Parameter>& parameters = {});
  // Starts a write transaction unless another connection has one.
  bool try_begin();
  // Undoes the open transaction, if a failure has not ended it already.
  void roll_back();
  // Of the row that was inserted last.
  std::int64_t last_id() const;

 private:
  void script(const std::string& sql);
  void migrate(const std::string& path, const Format& format);

  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
};

}  // namespace glossa::catalog
