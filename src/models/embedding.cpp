#include "models/embedding.h"

#define ORT_API_MANUAL_INIT
#include <dlfcn.h>
#include <fmt/format.h>
#include <onnxruntime_cxx_api.h>

#include <cmath>
#include <numeric>

#include "base/error.h"
#include "base/file.h"
#include "models/embedding_tokens.h"

namespace glossa::models {
namespace {

constexpr std::size_t kMostPieces = 256;  // as sentence-transformers has it for this model

Ort::Env start_runtime() {
  void* library = ::dlopen("libonnxruntime.so.1", RTLD_NOW);
  if (library == nullptr) throw Error(ErrorKind::Failed, fmt::format("cannot load ONNX Runtime: {}", ::dlerror()));
  const auto entry = reinterpret_cast<decltype(&OrtGetApiBase)>(::dlsym(library, "OrtGetApiBase"));
  const OrtApi* api = entry()->GetApi(ORT_API_VERSION);
  if (api == nullptr) throw Error(ErrorKind::Failed, "ONNX Runtime is older than the one that Glossa was built with");
  Ort::InitApi(api);
  Ort::Env runtime(ORT_LOGGING_LEVEL_FATAL, "glossa");
  runtime.DisableTelemetryEvents();
  return runtime;
}

template <class Work>
auto reporting_failure(const Work& work) {
  try {
    return work();
  } catch (const Ort::Exception& error) {
    throw Error(ErrorKind::Failed, fmt::format("the embedding model failed: {}", error.what()));
  }
}

// Each text runs on the thread that asks, so that texts can run side by side.
Ort::Session open_session(const Ort::Env& runtime, const std::string& path) {
  Ort::SessionOptions options;
  options.SetIntraOpNumThreads(1);
  return {runtime, path.c_str(), options};
}

}  // namespace

struct EmbeddingModel::Parts {
  explicit Parts(const std::string& folder)
      : pieces(read_source(folder + "/vocab.txt").text()),
        session(open_session(runtime, folder + "/onnx/model.onnx")) {}

  WordPieces pieces;
  Ort::Env runtime = start_runtime();
  Ort::Session session;
};

EmbeddingModel::EmbeddingModel(const std::string& folder)
    : parts_(reporting_failure([&] { return std::make_unique<Parts>(folder); })) {}

EmbeddingModel::~EmbeddingModel() = default;

std::vector<float> EmbeddingModel::embed(std::string_view text) const {
  std::vector<std::int64_t> ids = parts_->pieces.encode(text, kMostPieces);
  std::vector<std::int64_t> attended(ids.size(), 1);
  std::vector<std::int64_t> segments(ids.size(), 0);
  const std::array<std::int64_t, 2> shape = {1, std::ssize(ids)};
  const Ort::MemoryInfo memory = Ort::MemoryInfo::CreateCpu(OrtArenaAllocator, OrtMemTypeDefault);
  const auto tensor = [&](std::vector<std::int64_t>& cells) {
    return Ort::Value::CreateTensor(memory, cells.data(), cells.size(), shape.data(), shape.size());
  };
  constexpr std::array kInputs = {"input_ids", "attention_mask", "token_type_ids"};
  constexpr const char* kOutput = "last_hidden_state";
  const std::array inputs = {tensor(ids), tensor(attended), tensor(segments)};
  const std::vector<Ort::Value> outputs = reporting_failure([&] {
    return parts_->session.Run(Ort::RunOptions(nullptr), kInputs.data(), inputs.data(), inputs.size(), &kOutput, 1);
  });
  const std::size_t cells = outputs[0].GetTensorTypeAndShapeInfo().GetElementCount();
  if (cells != ids.size() * kEmbeddingSize) throw invalid("the embedding model's files are not all-MiniLM-L6-v2");

  // The mean of the pieces' vectors, scaled to length 1.
  const auto* states = outputs[0].GetTensorData<float>();
  std::vector<float> vector(kEmbeddingSize);
  for (std::size_t i = 0; i < cells; ++i) vector[i % kEmbeddingSize] += states[i];
  const float length = std::sqrt(std::inner_product(vector.begin(), vector.end(), vector.begin(), 0.0F));
  for (float& coordinate : vector) coordinate /= length;
  return vector;
}

}  // namespace glossa::models
