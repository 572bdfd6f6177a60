#include "fuzz/graph_properties.h"

#include <algorithm>
#include <stdexcept>

#include "base/error.h"
#include "graph/guard.h"
#include "graph/packstream.h"
#include "graph/tokens.h"

namespace glossa::fuzz {

void check_packstream(const std::string& bytes) {
  graph::Message message;
  try {
    message = graph::decode(bytes);
  } catch (const Error&) {
    return;
  }
  // The limit on depth is for records, whose structures may have become deeper maps.
  message.tag = 0;
  if (graph::decode(graph::encode(message)).fields.dump() != message.fields.dump()) {
    throw std::logic_error("a message changed on its way back");
  }
}

void check_cypher(const std::string& text) {
  const bool passes = !graph::objection(text, {});
  std::vector<graph::Token> tokens;
  try {
    tokens = graph::tokenise(text);
  } catch (const Error&) {
    if (passes) throw std::logic_error("the guard passed what has no tokens");
    return;
  }
  if (!graph::objection(text + "\nLOAD CSV", {})) throw std::logic_error("LOAD CSV was hidden");
  // An escape's digits may reach past the end of its string.
  if (text.contains("\\u")) return;

  std::string spaced;
  for (const graph::Token& token : tokens) spaced.append(token.text).append(" /*'*/ ");
  if (spaced.size() > graph::kMaxCypherBytes) return;
  if (!std::ranges::equal(graph::tokenise(spaced), tokens, {}, &graph::Token::text, &graph::Token::text)) {
    throw std::logic_error("comments changed the tokens");
  }
  if (passes == graph::objection(spaced, {}).has_value()) throw std::logic_error("comments changed the verdict");
}

}  // namespace glossa::fuzz
