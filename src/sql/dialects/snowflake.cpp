// SQL as users read and write it.

#include <algorithm>
#include <array>
#include <cmath>

#include "base/error.h"
#include "base/overloaded.h"
#include "base/text.h"
#include "sql/dialects/writer.h"
#include "sql/routine.h"

namespace glossa::sql {
namespace {

using Kind = Expr::Kind;

std::string quote(std::string_view text) {
  constexpr std::string_view kEscaped("\\\n\r\t\0", 5);
  std::string quoted = "'";
  for (const char c : text) {
    const std::size_t escape = kEscaped.find(c);
    if (escape != std::string_view::npos) {
      quoted += std::array{"\\\\", "\\n", "\\r", "\\t", "\\x00"}.at(escape);
    } else {
      quoted.append(c == '\'' ? 2 : 1, c);
    }
  }
  return quoted + "'";
}

std::string type_name(Type type) {
  if (type.kind == Type::Kind::Unknown) return "VARCHAR";
  if (type.kind == Type::Kind::Integer) return "INTEGER";
  return type == Type{Type::Kind::Decimal, 38, 0} ? "DECIMAL(38,0)" : type.show();
}

bool is_bare_call(const Expr& expr) {
  return expr.kind == Kind::Call && !expr.distinct && !expr.ignore_nulls && !expr.window && expr.within_group.empty();
}

// Whether it is written as `value:key` or `value[index]`.
bool is_path(const Expr& expr) {
  if (!is_bare_call(expr) || expr.function != "GET" || expr.args.size() != 2) return false;
  return expr.args[0]->kind != Kind::Star && expr.args[1]->kind != Kind::Star;
}

class SnowflakeWriter : public Writer {
  void identifier(std::string_view name) override {
    const bool folds = is_plain_identifier(name) && std::ranges::none_of(name, [](char c) { return c >= 'a'; });
    put(folds && !is_keyword(name) ? lower(name) : quote_identifier(name));
  }

  void literal(const Expr& expr) override {
    put(std::visit(
        Overloaded{
            [](bool truth) { return std::string(truth ? "TRUE" : "FALSE"); },
            [](double real) { return std::isfinite(real) ? to_text(real) : quote(to_text(real)) + "::FLOAT"; },
            [](const std::string& text) { return quote(text); },
            [](Date date) { return "DATE " + quote(date.iso()); },
            [](Timestamp moment) {
              std::string text = moment.iso();
              std::ranges::replace(text, 'T', ' ');
              return "TIMESTAMP " + quote(text);
            },
            [](const JsonText& json) { return "PARSE_JSON(" + quote(json.text) + ")"; },
            [&](const auto&) { return to_text(expr.value); },
        },
        expr.value));
  }

  void cast(const Expr& expr) override {
    const bool postfix = !expr.or_null && is_path(*expr.args[0]);
    if (!postfix) put(expr.or_null ? "TRY_CAST(" : "CAST(");
    expression(*expr.args[0]);
    put(postfix ? "::" + type_name(expr.type) : " AS " + type_name(expr.type) + ")");
  }

  void interval(const Expr& expr) override {
    const auto* count = std::get_if<std::int64_t>(&expr.args[0]->value);
    if (count == nullptr) throw unsupported("an interval that is not a whole number", expr.span).hint("use DATEADD");
    put("INTERVAL '" + std::to_string(*count) + " " + lower(expr.function) + (*count == 1 ? "'" : "s'"));
  }

  void call(const Expr& expr) override {
    if (is_path(expr)) return path(*expr.args[0], *expr.args[1]);
    if (expr.function == kNamedArgument) {
      identifier(std::get<std::string>(expr.args[0]->value));
      put(" => ");
      return expression(*expr.args[1]);
    }
    expr.name.parts.empty() ? put(expr.function) : name(expr.name);
    if (is_bare_call(expr) && expr.args.empty() && expr.function == "CURRENT_DATE") return;
    put(expr.distinct ? "(DISTINCT " : "(");
    const std::optional<std::size_t> unit = unit_argument(expr.function);
    std::size_t position = 0;
    separated(expr.args, ", ", [&](const ExprPtr& arg) {
      const auto* text = std::get_if<std::string>(&arg->value);
      if (unit == position++ && text != nullptr && find_date_unit(*text) != nullptr) return put(quote(lower(*text)));
      expression(*arg, expr.function == "POSITION" ? Precedence::Sum : Precedence::Or);
    });
    put(")");
    if (!expr.within_group.empty()) {
      put(" WITHIN GROUP (");
      order_by(expr.within_group);
      put(")");
    }
    if (expr.ignore_nulls) put(" IGNORE NULLS");
    if (expr.window) over(*expr.window);
  }

  void path(const Expr& value, const Expr& key) {
    expression(value, Precedence::Primary);
    const auto* text = std::get_if<std::string>(&key.value);
    if (text != nullptr && is_plain_identifier(*text)) return put((is_path(value) ? "." : ":") + *text);
    put("[");
    expression(key);
    put("]");
  }

  void table(const TableRef& table) override {
    if (table.kind == TableRef::Kind::Semantic) {
      semantic_clause(*table.semantic);
    } else if (table.kind == TableRef::Kind::Function) {
      table_function(table);
    } else if (table.kind == TableRef::Kind::Pivot) {
      join_operand(*table.left);
      pivot(*table.pivot);
    } else {
      return Writer::table(table);
    }
    alias(table.alias);
    identifiers(table.column_aliases);
  }

  void join(const TableRef& join) override {
    constexpr std::array kWords = {"JOIN ", "LEFT JOIN ", "RIGHT JOIN ", "FULL JOIN ", "CROSS JOIN ", "ASOF JOIN "};
    table(*join.left);
    if (join.comma) {
      put(", ");
    } else {
      line();
      if (join.natural) put("NATURAL ");
      put(kWords.at(static_cast<std::size_t>(join.join)));
    }
    join_operand(*join.right);
    if (join.match) {
      put(" MATCH_CONDITION (");
      expression(*join.match);
      put(")");
    }
    if (join.on) {
      put(" ON ");
      expression(*join.on);
    }
    if (!join.using_columns.empty()) put(" USING");
    identifiers(join.using_columns);
  }

  void named_argument(const SelectItem& argument) {
    if (!argument.alias.empty()) {
      argument.alias == "RECURSIVE" ? put("recursive") : identifier(argument.alias);
      put(" => ");
    }
    expression(*argument.expr);
  }

  void table_function(const TableRef& function) {
    put("TABLE(");
    name(function.name);
    put("(");
    separated(function.arguments, ", ", [&](const SelectItem& argument) { named_argument(argument); });
    put("))");
  }

  void pivot(const Pivot& pivot) {
    put(pivot.aggregate ? " PIVOT (" : pivot.include_nulls ? " UNPIVOT INCLUDE NULLS (" : " UNPIVOT (");
    pivot.aggregate ? expression(*pivot.aggregate) : identifier(pivot.value);
    put(" FOR ");
    name(pivot.key);
    put(" IN (");
    separated(pivot.items, ", ", [&](const SelectItem& item) {
      expression(*item.expr);
      alias(item.alias);
    });
    put("))");
  }

  void semantic_clause(const SemanticClause& clause) {
    constexpr std::array kLists = {"METRICS ", "FACTS ", "DIMENSIONS "};
    put("SEMANTIC_VIEW(");
    ++indent_;
    line("");
    name(clause.view);
    std::optional<SemanticClause::List> open;
    for (const SemanticClause::Item& item : clause.items) {
      if (item.list != open) line();
      put(item.list == open ? ", " : kLists.at(static_cast<std::size_t>(item.list)));
      open = item.list;
      expression(*item.expr);
      alias(item.alias);
    }
    condition("WHERE ", clause.where);
    if (!clause.variables.empty()) {
      line();
      put("VARIABLES ");
      separated(clause.variables, ", ", [&](const SelectItem& variable) { named_argument(variable); });
    }
    --indent_;
    line("");
    put(")");
  }
};

}  // namespace

const DialectRules kSnowflakeRules = {
    .query = [](const Query& query) { return SnowflakeWriter().text(query); },
    .expression = [](const Expr& expr) { return SnowflakeWriter().text(expr); },
    .type = type_name,
    .string = quote,
};

}  // namespace glossa::sql
