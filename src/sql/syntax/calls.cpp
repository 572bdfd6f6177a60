// Calls of functions, and their windows.

#include "sql/routine.h"
#include "sql/syntax/grammar.h"
#include "sql/tree.h"

namespace glossa::sql {

ExprPtr Grammar::function_call(std::string function, std::size_t start) {
  Expr call{.kind = Expr::Kind::Call, .function = std::move(function)};
  in_.expect("(");
  if (!in_.at(")")) arguments(call);
  const bool treated = null_treatment(call);
  if (!in_.accept(")")) throw in_.unexpected("',' or ')'");
  if (in_.peek().kind != Token::Kind::Word) return finish(std::move(call), start);

  if (in_.accept("WITHIN GROUP")) {
    in_.expect("( ORDER BY");
    call.within_group = order_keys();
    in_.expect(")");
  }
  if (in_.at("FILTER ( WHERE")) {
    throw unsupported("FILTER (WHERE ...)", in_.span()).hint("aggregate IFF(condition, value, NULL), or use COUNT_IF");
  }
  if (!treated) null_treatment(call);
  if (in_.accept("OVER")) call.window = share(window());
  return finish(std::move(call), start);
}

void Grammar::arguments(Expr& call) {
  if (call.function == "EXTRACT") {
    call.function = "DATE_PART";
    call.args.push_back(date_unit());
    if (!in_.accept(",")) in_.expect("FROM");
    call.args.push_back(expression());
    return;
  }
  call.distinct = !in_.accept("ALL") && in_.accept("DISTINCT");
  const std::optional<std::size_t> unit = unit_argument(call.function);
  const bool position = call.function == "POSITION";
  do {
    const std::size_t start = in_.position();
    if (unit == call.args.size()) {
      call.args.push_back(date_unit());
    } else if (in_.accept("*")) {
      call.args.push_back(finish({.kind = Expr::Kind::Star}, start));
    } else if (in_.peek(1).kind == Token::Kind::Symbol && in_.peek(1).text == kNamedArgument) {
      const ExprPtr parameter = literal(in_.identifier());
      const std::string arrow = in_.next().text;
      call.args.push_back(
          finish({.kind = Expr::Kind::Call, .function = arrow, .args = {parameter, expression()}}, start));
    } else if (at_query_start()) {
      call.args.push_back(subquery(nullptr, start));
    } else {
      call.args.push_back(expression(position ? Precedence::Sum : Precedence::Or));
    }
  } while (in_.accept(",") || (position && in_.accept("IN")));
}

// Under its first name, if it is a unit at all: the binder refuses anything else.
ExprPtr Grammar::date_unit() {
  ExprPtr written = expression();
  const auto* text = std::get_if<std::string>(&written->value);
  if (written->kind == Expr::Kind::Column && written->name.parts.size() == 1) text = &written->name.last();
  if (text == nullptr) return written;
  const DateUnit* unit = find_date_unit(*text);
  return share(Expr{.span = written->span, .value = unit != nullptr ? std::string(unit->name) : *text});
}

bool Grammar::null_treatment(Expr& call) {
  call.ignore_nulls = in_.accept("IGNORE NULLS");
  return call.ignore_nulls || in_.accept("RESPECT NULLS");
}

Window Grammar::window() {
  Window window;
  in_.expect("(");
  if (in_.accept("PARTITION")) {
    in_.expect("BY");
    window.excluding = in_.accept("EXCLUDING");
    window.partition = expressions();
  }
  if (in_.accept("ORDER")) {
    in_.expect("BY");
    window.order = order_keys();
  }
  if (in_.at("ROWS") || in_.at("RANGE")) {
    Frame frame{.range = in_.next().text == "RANGE"};
    const bool between = in_.accept("BETWEEN");
    frame.start = frame_bound();
    if (between) {
      in_.expect("AND");
      frame.end = frame_bound();
    }
    window.frame = std::move(frame);
  }
  if (!in_.accept(")")) throw in_.unexpected("')'", {"PARTITION", "ORDER", "ROWS", "RANGE"});
  return window;
}

FrameBound Grammar::frame_bound() {
  using enum FrameBound::Kind;
  if (in_.accept("CURRENT ROW")) return {CurrentRow};
  ExprPtr offset = in_.accept("UNBOUNDED") ? nullptr : expression(Precedence::Sum);
  if (in_.accept("PRECEDING")) return {offset ? Preceding : UnboundedPreceding, offset};
  if (in_.accept("FOLLOWING")) return {offset ? Following : UnboundedFollowing, offset};
  throw in_.unexpected("PRECEDING or FOLLOWING", {"PRECEDING", "FOLLOWING"});
}

}  // namespace glossa::sql
