#include "turns/intake.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include <algorithm>
#include <future>
#include <utility>

#include "base/json.h"
#include "base/text.h"
#include "turns/store.h"

namespace glossa::turns {
namespace {

using catalog::Sqlite;

// A batch keeps the log's other writers waiting, for a fifth of a second at this size.
constexpr std::size_t kBatchRows = 20'000;
constexpr std::size_t kBatchBytes = std::size_t{16} << 20;
constexpr std::size_t kBlockBytes = std::size_t{1} << 20;

// A sync holds a lock on the byte whose offset is its agent's id. The kernel lifts it when the process dies.
struct flock agents_byte(catalog::Id agent) {
  return {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = agent, .l_len = 1};
}

std::array<std::string_view, 19> texts_of(const Entry& e) {
  const Origin& o = e.origin;
  return {o.user_id,   o.user,     o.email,        o.role_name, o.surface,    o.model,         o.view,
          e.question,  e.answer,   e.conversation, e.session,   e.error_type, e.error_message, e.statements,
          e.reasoning, e.messages, e.tool_calls,   e.extra,     e.key};
}

std::int64_t digest_of(const Entry& entry) {
  const std::array numbers = {entry.asked.micros, entry.updated.micros, entry.position};
  const Figures figures = Figures::of(entry);
  XXH64_hash_t digest = XXH3_64bits_withSeed(numbers.data(), sizeof(numbers), XXH3_64bits(&figures, sizeof(figures)));
  for (const std::string_view text : texts_of(entry)) digest = XXH3_64bits_withSeed(text.data(), text.size(), digest);
  return static_cast<std::int64_t>(digest);
}

std::string skips_json(const std::vector<Sync::Skip>& skips) {
  Json list = Json::array();
  for (const Sync::Skip& skip : skips) list.push_back({skip.reason, skip.rows, skip.example});
  return dump(list);
}

// Cuts blocks of a file into lines, in bounded memory.
class LineTaker {
 public:
  explicit LineTaker(Intake& intake) : intake_(intake) { restart(); }

  Bookmark bookmark() const { return {bytes_, static_cast<std::int64_t>(XXH3_64bits_digest(hash_.get()))}; }

  void restart() {
    XXH3_64bits_reset(hash_.get());
    bytes_ = lines_ = 0;
  }

  // Whole lines that an earlier sync has taken.
  void pass(std::string_view block) {
    XXH3_64bits_update(hash_.get(), block.data(), block.size());
    bytes_ += std::ssize(block);
    lines_ += std::ranges::count(block, '\n');
  }

  void take(std::string_view block) {
    while (!block.empty()) {
      const std::string_view piece = block.substr(0, std::min(block.find('\n'), block.size() - 1) + 1);
      block.remove_prefix(piece.size());
      XXH3_64bits_update(hash_.get(), piece.data(), piece.size());
      bytes_ += std::ssize(piece);
      if (line_.size() <= kMaxRowBytes) line_ += piece;
      if (!piece.ends_with('\n')) return;
      end_line();
      intake_.advance(bookmark());
    }
  }

  // A last line without an end may still be being written, so no bookmark passes it.
  void end_line() {
    std::string_view line = trim(line_);
    if (++lines_ == 1 && line.starts_with("\xEF\xBB\xBF")) line.remove_prefix(3);
    const auto place = [&] { return fmt::format("line {}", lines_); };
    if (line_.size() > kMaxRowBytes) {
      intake_.take(std::unexpected(fmt::format("the line is longer than {} MiB", kMaxRowBytes >> 20)), place);
    } else if (!line.empty()) {
      intake_.take(reader_.read(line), place);
    }
    line_.clear();
  }

 private:
  Intake& intake_;
  RowReader reader_;
  std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> hash_{XXH3_createState(), XXH3_freeState};
  std::string line_;
  std::int64_t bytes_ = 0;
  std::int64_t lines_ = 0;
};

}  // namespace

class Intake::Work {
 public:
  Work(const Log& log, Job given)
      : job(std::move(given)), writer(log.store().new_writer()), lock_(log.store().open_lock()) {
    struct flock range = agents_byte(job.agent);
    if (::fcntl(lock_.descriptor(), F_OFD_SETLK, &range) != 0) {
      throw invalid(fmt::format("{} is being synced already", job.agent_name)).hint("wait for that sync to end");
    }
    writer.database().execute("PRAGMA cache_size = -49152");
    writer.database().execute("PRAGMA wal_autocheckpoint = 32000");
    sync.started = Timestamp::now();
    writer.atomically([&] {
      Sqlite::Rows& last = writer.select(
          "SELECT place, digest FROM syncs WHERE target = ? AND source = ? ORDER BY id DESC", {job.agent, job.source});
      if (!job.full && last.next()) bookmark = {last.integer(0), last.integer(1)};
      writer.execute("INSERT INTO syncs (target, source, started_at, place, digest) VALUES (?, ?, ?, ?, ?)",
                     {job.agent, job.source, sync.started.micros, bookmark.place, bookmark.digest});
      sync.id = writer.database().last_id();
    });
  }

  void add(Entry entry) {
    if (batch_.size() == kBatchRows || batch_bytes_ > kBatchBytes) flush();
    entry.origin.target = job.agent;
    entry.origin.target_name = job.agent_name;
    for (const std::string_view text : texts_of(entry)) batch_bytes_ += text.size();
    batch_.push_back(std::move(entry));
  }

  void flush() {
    wait();
    std::swap(batch_, storing_);
    batch_.clear();
    batch_bytes_ = 0;
    stored_ = std::async(std::launch::async, [this, read = sync.read, skips = skips_json(sync.skips), mark = bookmark] {
      Counts counts = counts_;
      writer.atomically([&] {
        for (Entry& entry : storing_) ++store(entry, counts);
        writer.execute(
            "UPDATE syncs SET read = ?, added = ?, updated = ?, unchanged = ?, skips = ?, place = ?, digest = ? "
            "WHERE id = ?",
            {read, counts.added, counts.updated, counts.unchanged, skips, mark.place, mark.digest, sync.id});
      });
      counts_ = counts;
    });
  }

  // Once a batch is lost no later one is stored, since its bookmark would pass the lost rows.
  void wait() {
    if (stored_.valid()) stored_.get();
    sync.added = counts_.added;
    sync.updated = counts_.updated;
    sync.unchanged = counts_.unchanged;
  }

  Job job;
  Writer writer;
  Sync sync;
  Bookmark bookmark;

 private:
  struct Counts {
    std::int64_t added = 0;
    std::int64_t updated = 0;
    std::int64_t unchanged = 0;
  };

  // Gives the count that the entry belongs in.
  std::int64_t& store(Entry& entry, Counts& counts) {
    const std::int64_t digest = digest_of(entry);
    Sqlite::Rows& old = writer.select(
        "SELECT t.id, digest, updated_at FROM turns t CROSS JOIN origins o ON o.id = origin "
        "WHERE key_hash = ? AND key_hash != 0 AND key = ? AND target = ?",
        {key_hash(job.agent, entry.key), entry.key, job.agent});
    if (old.next()) {
      if (old.integer(1) == digest || old.integer(2) > entry.updated.micros) return counts.unchanged;
      entry.id = old.integer(0);
      old.reset();
    }
    writer.put(entry, digest);
    return entry.id == 0 ? counts.added : counts.updated;
  }

  File lock_;
  std::vector<Entry> batch_;
  std::size_t batch_bytes_ = 0;
  std::vector<Entry> storing_;
  Counts counts_;
  std::shared_future<void> stored_;  // last, as its end waits for the thread that uses the others
};

std::int64_t Sync::skipped() const {
  std::int64_t rows = 0;
  for (const Skip& skip : skips) rows += skip.rows;
  return rows;
}

Intake::Intake(const Log& log, Job job) : work_(std::make_unique<Work>(log, std::move(job))) {}

Intake::~Intake() = default;

Bookmark Intake::bookmark() const { return work_->bookmark; }

std::int64_t Intake::rows_read() const { return work_->sync.read; }

void Intake::take(RowReader::Reading row, const std::function<std::string()>& place) {
  if (row && row->asked < work_->job.expiry) row = std::unexpected("asked_at is before the retention period");
  if (row) {
    work_->add(*std::move(row));
  } else {
    std::vector<Sync::Skip>& skips = work_->sync.skips;
    const auto known = std::ranges::find(skips, row.error(), &Sync::Skip::reason);
    ++(known != skips.end() ? *known : skips.emplace_back(row.error(), 0, place())).rows;
  }
  ++work_->sync.read;
}

void Intake::advance(Bookmark bookmark) { work_->bookmark = bookmark; }

std::vector<std::string> Intake::drain() {
  work_->flush();
  work_->wait();
  std::vector<std::string> models;
  auto row = work_->writer.database().select(
      "SELECT DISTINCT view FROM origins WHERE target = ? AND view != '' ORDER BY view", {work_->job.agent});
  while (row.next()) models.push_back(row.text(0));
  return models;
}

Sync Intake::finish(std::vector<std::string> uncovered, std::string error) {
  try {
    drain();
  } catch (const Error& fault) {
    error = fault.message();
  }
  Sync& sync = work_->sync;
  sync.status = error.empty() ? Sync::Status::Finished : Sync::Status::Failed;
  sync.ended = Timestamp::now();
  sync.uncovered = std::move(uncovered);
  sync.error = std::move(error);
  work_->writer.atomically([&] {
    work_->writer.execute("UPDATE syncs SET ended_at = ?, uncovered = ?, error = ? WHERE id = ?",
                          {sync.ended.micros, dump(sync.uncovered), sync.error, sync.id});
  });
  return sync;
}

void take_file(Intake& intake, const std::string& path, const std::function<void(double)>& report) {
  const File file(path, O_RDONLY);
  struct stat about{};
  file.check(::fstat(file.descriptor(), &about), "read");
  LineTaker lines(intake);
  std::string buffer;

  const Bookmark known = S_ISREG(about.st_mode) ? intake.bookmark() : Bookmark();
  if (known.place > 0) {
    for (std::int64_t left = 0; (left = known.place - lines.bookmark().place) > 0;) {
      buffer.resize(std::min<std::size_t>(left, kBlockBytes));
      const std::string_view block = file.read(buffer);
      if (block.empty()) break;
      lines.pass(block);
    }
    if (lines.bookmark().digest != known.digest) {
      file.check(::lseek(file.descriptor(), 0, SEEK_SET), "read");
      lines.restart();
      intake.advance({});
    }
  }
  buffer.resize(kBlockBytes);
  for (std::string_view block; !(block = file.read(buffer)).empty();) {
    if (lines.bookmark().place == 0 && block.substr(0, 64).contains('\0')) {
      throw invalid(path + " is not JSON Lines in UTF-8").hint("unpack it, or save it as UTF-8");
    }
    lines.take(block);
    report(about.st_size > 0 ? static_cast<double>(lines.bookmark().place) / static_cast<double>(about.st_size) : 0);
  }
  lines.end_line();
}

void take_lines(Intake& intake, std::string_view text) {
  LineTaker lines(intake);
  lines.take(text);
  lines.end_line();
}

std::vector<Sync> syncs_of(const Log& log, catalog::Id agent, std::int64_t limit) {
  const File lock = log.store().open_lock();
  struct flock range = agents_byte(agent);
  lock.check(::fcntl(lock.descriptor(), F_OFD_GETLK, &range), "lock");

  Sqlite database = log.store().connect();
  auto row = database.select(
      "SELECT id, started_at, ended_at, read, added, updated, unchanged, skips, uncovered, error FROM syncs "
      "WHERE target = ? ORDER BY id DESC LIMIT ?",
      {agent, limit});
  std::vector<Sync> syncs;
  while (row.next()) {
    using enum Sync::Status;
    Sync sync{.id = row.integer(0),
              .status = syncs.empty() && range.l_type != F_UNLCK ? Running : Interrupted,
              .started = {row.integer(1)},
              .ended = {row.integer(2)},
              .read = row.integer(3),
              .added = row.integer(4),
              .updated = row.integer(5),
              .unchanged = row.integer(6),
              .uncovered = Json::parse(row.text(8)).get<std::vector<std::string>>(),
              .error = row.text(9)};
    if (sync.ended != Timestamp()) sync.status = sync.error.empty() ? Finished : Failed;
    for (const Json& skip : Json::parse(row.text(7))) {
      sync.skips.push_back({skip[0].get<std::string>(), skip[1].get<std::int64_t>(), skip[2].get<std::string>()});
    }
    syncs.push_back(std::move(sync));
  }
  return syncs;
}

}  // namespace glossa::turns
