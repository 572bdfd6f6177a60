#pragma once

// The sentence embedding model all-MiniLM-L6-v2, run in this process. Its files are in the folder that
// GLOSSA_EMBEDDING_MODEL names, or else in the user's cache.

#include <chrono>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

namespace glossa::models {

inline constexpr std::size_t kEmbeddingSize = 384;

// Thread-safe.
class EmbeddingModel {
 public:
  // Loads ONNX Runtime too, so that no other command pays for it.
  explicit EmbeddingModel(const std::string& folder);
  ~EmbeddingModel();

  // A vector of length 1. The model reads the first 254 word pieces.
  std::vector<float> embed(std::string_view text) const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

// Whether the files are there. Nothing is loaded or downloaded.
bool has_embedding_model();
// Downloads the files into the cache unless they are there, telling of its progress on standard error.
void fetch_embedding_model(std::chrono::steady_clock::time_point deadline, const std::stop_token& cancelled);
// The process's one model, loaded on first use. The files must be there.
const EmbeddingModel& embedding_model();

}  // namespace glossa::models
