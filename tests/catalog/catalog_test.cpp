#include "catalog/catalog.h"

#include <gtest/gtest.h>

#include "base/error.h"
#include "scratch_folder.h"

namespace glossa::catalog {
namespace {

Id add_role(Catalog& catalog, const std::string& name) {
  Transaction transaction = catalog.write();
  const Id id = transaction.put(Object{.kind = Kind::Role, .name = name}).id;
  transaction.commit();
  return id;
}

bool has_role(const Lease& lease, const std::string& name) {
  return lease.snapshot->find(kAccount, Kind::Role, name) != nullptr;
}

TEST(Catalog, ASnapshotNeverChangesAndTheNextOneSeesEveryCommit) {
  const ScratchFolder home;
  Catalog one(home.path());
  Catalog other(home.path());
  const Lease before = one.read();
  add_role(other, "KEPT");
  other.write().put(Object{.kind = Kind::Role, .name = "ABANDONED"});

  EXPECT_FALSE(has_role(before, "KEPT"));
  EXPECT_TRUE(has_role(one.read(), "KEPT"));
  EXPECT_FALSE(has_role(one.read(), "ABANDONED"));
  EXPECT_FALSE(has_role(other.read(), "ABANDONED"));
}

TEST(Catalog, NeverReusesAnId) {
  const ScratchFolder home;
  Catalog catalog(home.path());
  const Id first = add_role(catalog, "A");
  Transaction transaction = catalog.write();
  transaction.remove(first);
  transaction.commit();
  EXPECT_GT(add_role(catalog, "A"), first);
}

TEST(Catalog, IsSettledOnlyWithoutAWriterOrAnOlderLease) {
  const ScratchFolder home;
  Catalog catalog(home.path());
  const auto settled = [&] {
    bool swept = false;
    Catalog(home.path()).when_settled([&](const Snapshot&) { swept = true; });
    return swept;
  };
  {
    const Lease lease = catalog.read();
    EXPECT_TRUE(settled());
    add_role(catalog, "A");
    EXPECT_FALSE(settled());
  }
  EXPECT_TRUE(settled());
  const Transaction writer = catalog.write();
  EXPECT_FALSE(settled());
}

TEST(Sqlite, MigratesOlderFormatsAndRefusesNewerOnes) {
  const ScratchFolder home;
  const char* first = "CREATE TABLE t (a); INSERT INTO t VALUES (7)";
  Sqlite(home / "f.db", {{first}}).execute("INSERT INTO t VALUES (1)");
  EXPECT_EQ(Sqlite(home / "f.db", {{first, "ALTER TABLE t RENAME a TO b"}}).integer("SELECT sum(b) FROM t"), 8);
  EXPECT_THROW(Sqlite(home / "f.db", {{first}}), Error);
}

}  // namespace
}  // namespace glossa::catalog
