// Where the embedding model is, and how it gets there.

#include <fcntl.h>
#include <fmt/ranges.h>
#include <sodium.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <thread>

#include "base/error.h"
#include "base/file.h"
#include "base/http_client.h"
#include "models/embedding.h"

namespace glossa::models {
namespace {

namespace fs = std::filesystem;

constexpr const char* kFolderVariable = "GLOSSA_EMBEDDING_MODEL";
constexpr std::string_view kRepository = "Xenova/all-MiniLM-L6-v2";

struct ModelFile {
  std::string_view path;
  std::size_t bytes;
  std::string_view sha256;
};

constexpr auto kFiles = std::to_array<ModelFile>({
    {"vocab.txt", 231'508, "07eced375cec144d27c900241f3e339478dec958f92fddbc551f295c992038a3"},
    {"onnx/model.onnx", 90'387'606, "759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e"},
});

std::string variable(const char* name, const std::string& otherwise = "") {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : otherwise;
}

fs::path model_folder() {
  const fs::path cache = variable("XDG_CACHE_HOME", variable("HOME", ".") + "/.cache");
  return variable(kFolderVariable, cache / "glossa/all-MiniLM-L6-v2");
}

bool is_there(const ModelFile& file) {
  std::error_code unreadable;
  return fs::is_regular_file(model_folder() / file.path, unreadable);
}

// On a terminal only.
class ProgressBar {
 public:
  explicit ProgressBar(const ModelFile& file) : file_(file) {}
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() {
    if (percent_ > 0) std::fputc('\n', stderr);
  }

  void advance(std::size_t bytes) {
    done_ += bytes;
    const std::size_t percent = 100 * done_ / file_.bytes;
    if (percent == percent_ || ::isatty(STDERR_FILENO) == 0) return;
    percent_ = percent;
    fmt::print(stderr, "\r{:<16}[{:<25}] {:3}%", file_.path, std::string(percent / 4, '#'), percent);
  }

 private:
  const ModelFile& file_;
  std::size_t done_ = 0;
  std::size_t percent_ = 0;
};

// The file gets its name only once it is whole and has the pinned hash.
void download(const ModelFile& file, http::Deadline deadline, const std::stop_token& cancelled) {
  const fs::path target = model_folder() / file.path;
  const std::string partial = target.string() + ".partial";
  const File out(partial, O_WRONLY | O_CREAT | O_TRUNC);
  crypto_hash_sha256_state hash;
  crypto_hash_sha256_init(&hash);
  ProgressBar bar(file);
  const auto keep = [&](const http::Response&, std::string_view piece) {
    crypto_hash_sha256_update(&hash, reinterpret_cast<const unsigned char*>(piece.data()), piece.size());
    bar.advance(piece.size());
    for (ssize_t written = 0; !piece.empty(); piece.remove_prefix(written)) {
      written = ::write(out.descriptor(), piece.data(), piece.size());
      out.check(written, "write");
    }
    return true;
  };
  const std::string hub = variable("HF_ENDPOINT", "https://huggingface.co");
  const http::Response response = http::send({.url = fmt::format("{}/{}/resolve/main/{}", hub, kRepository, file.path),
                                              .deadline = deadline,
                                              .max_bytes = file.bytes,
                                              .cancelled = cancelled,
                                              .follow_redirects = true,
                                              .on_body = keep});
  if (!response.ok())
    throw Error(ErrorKind::Failed, fmt::format("the server answered {} for {}", response.status, file.path));
  std::array<unsigned char, crypto_hash_sha256_BYTES> digest{};
  crypto_hash_sha256_final(&hash, digest.data());
  if (fmt::format("{:02x}", fmt::join(digest, "")) != file.sha256) {
    throw Error(ErrorKind::Failed, fmt::format("{} does not have the expected SHA-256", file.path));
  }
  out.sync();
  fs::rename(partial, target);
}

void download_all(http::Deadline deadline, const std::stop_token& cancelled) {
  fs::create_directories(model_folder() / "onnx");
  const File lock(model_folder(), O_RDONLY);
  while (::flock(lock.descriptor(), LOCK_EX | LOCK_NB) != 0) {
    if (cancelled.stop_requested() || std::chrono::steady_clock::now() >= deadline) {
      throw Error(ErrorKind::Limit, "another download of it has not ended");
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
  if (has_embedding_model()) return;
  fmt::println(stderr, "Downloading {} (90 MB) to {}", kRepository, model_folder().string());
  for (const ModelFile& file : kFiles) {
    if (!is_there(file)) download(file, deadline, cancelled);
  }
}

}  // namespace

bool has_embedding_model() { return std::ranges::all_of(kFiles, is_there); }

void fetch_embedding_model(http::Deadline deadline, const std::stop_token& cancelled) {
  if (has_embedding_model()) return;
  const std::string remedy =
      fmt::format("set {} to a folder that holds vocab.txt and onnx/model.onnx of {}", kFolderVariable, kRepository);
  if (!variable(kFolderVariable).empty()) {
    throw Error(ErrorKind::Failed, "the embedding model is not in " + model_folder().string()).hint(remedy);
  }
  try {
    download_all(deadline, cancelled);
  } catch (const std::exception& error) {
    throw Error(ErrorKind::Failed, fmt::format("cannot download the embedding model: {}", error.what()))
        .hint("try again, or " + remedy);
  }
}

const EmbeddingModel& embedding_model() {
  static const EmbeddingModel model(model_folder());
  return model;
}

}  // namespace glossa::models
