#include "session/clearance.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <atomic>
#include <ranges>
#include <utility>

#include "base/json.h"
#include "session/broken_key.h"
#include "session/lending.h"
#include "session/protection.h"
#include "session/tables.h"
#include "sql/exposure.h"
#include "sql/tree.h"

namespace glossa::session {
namespace {

using catalog::Kind;
using catalog::Object;
using Texts = std::map<std::string, std::string>;

// What a bound query gets through policies.
struct Exposure {
  struct Masked {
    Restriction::Mask mask;
    sql::Use use = sql::Use::None;
  };
  using Place = std::pair<catalog::Id, std::string>;  // a table or view, and its column

  std::set<catalog::Id> filtered;
  std::map<Place, Masked> masked;

  bool empty() const { return filtered.empty() && masked.empty(); }
};

Exposure exposure_of(Context& context, const sql::Query& bound) {
  Exposure exposure;
  const auto& restrictions = context.policies().restrictions;
  if (restrictions.empty()) return exposure;
  sql::trace_uses(bound, [&](const sql::Query& query, std::span<const sql::Use> uses) {
    const auto found = restrictions.find(&query);
    if (found == restrictions.end()) return;
    const Restriction& restriction = found->second;
    if (restriction.filters) exposure.filtered.insert(restriction.relation);
    for (const Restriction::Mask& mask : restriction.masks) {
      if (uses[mask.column] == sql::Use::None) continue;
      Exposure::Masked& known = exposure.masked[{restriction.relation, query.bound_columns->at(mask.column).name}];
      known = {mask, std::max(known.use, uses[mask.column])};
    }
  });
  return exposure;
}

// It may lie inside another role's view, where the caller does not see it.
std::string relation_words(const Context& context, catalog::Id id) {
  const Object& relation = context.snapshot().at(id);
  return context.access().sees(relation) ? show_identifier(relation.name) : "a table that this reads";
}

std::string column_words(const Context& context, const Exposure::Place& place) {
  const Object& relation = context.snapshot().at(place.first);
  if (!context.access().sees(relation)) return "a column that this reads";
  return "the column " + Name{{relation.name, place.second}}.show();
}

Error masked_figure(const Context& context, const Exposure::Place& place, std::string_view harm) {
  return invalid(fmt::format("{} is masked for role {}, so {}", column_words(context, place),
                             show_identifier(context.caller().role), harm))
      .hint("ask with a role that sees its values")
      .code(kBrokenKeyCode);
}

// Tells which of the columns that a plan joins and counts by are masked.
class MaskedKeys {
 public:
  MaskedKeys(Context& context, Scope& scope, const semantic::View& view, Exposure plan)
      : context_(context), scope_(scope), view_(view), plan_(std::move(plan)) {}

  void check(const semantic::KeyRef& key) {
    for (const std::string& column : key.columns) {
      const auto masks = masks_of(key.table, column);
      if (!masks.empty() && !tells_rows_apart(key, column)) {
        throw masked_figure(context_, masks.begin()->first, "its rows cannot be told apart");
      }
    }
    for (const semantic::Relationship& relationship : view_.relationships) {
      if (relationship.to != key.table) continue;
      for (const semantic::Relationship::Pair& pair : relationship.columns) {
        if (std::ranges::contains(key.columns, pair.to)) check_join(relationship, pair);
      }
    }
  }

 private:
  using Masks = std::map<Exposure::Place, Exposure::Masked>;

  sql::Query select_from(semantic::TableId id, sql::ExprPtr item) const {
    const semantic::Table& table = view_.tables[id];
    return {.items = {{std::move(item), "V"}},
            .from = table.definition ? sql::derived_table(table.definition, "T") : sql::named_table(table.base)};
  }

  // The masks that a column of one of the view's tables goes through.
  Masks all_masks_of(semantic::TableId table, const std::string& column) {
    return exposure_of(context_, *scope_.bind(sql::share(select_from(table, sql::column(column)))).query).masked;
  }

  // Those of them that the plan reads.
  Masks masks_of(semantic::TableId table, const std::string& column) {
    Masks masks = all_masks_of(table, column);
    std::erase_if(masks, [&](const auto& entry) { return !plan_.masked.contains(entry.first); });
    return masks;
  }

  bool tells_rows_apart(const semantic::KeyRef& key, const std::string& column) {
    sql::Query blanks = select_from(key.table, sql::call("COUNT", {sql::star()}));
    blanks.where = sql::operation(sql::Op::IsNull, {sql::column(column)});
    const auto is_zero = [&](const sql::QueryPtr& count) {
      return context_.remembered(scope_.bind(count)).at(0) == "0";
    };
    return is_zero(sql::share(std::move(blanks))) && is_zero(semantic::count_repeated(view_, key));
  }

  // Equal values stay equal only if both sides go through the same masks, of that one column.
  void check_join(const semantic::Relationship& relationship, const semantic::Relationship::Pair& pair) {
    const auto policies = [](const Masks& masks) {
      std::multiset<catalog::Id> ids;
      for (const auto& [place, masked] : masks) ids.insert(masked.mask.policy);
      return ids;
    };
    const Masks from = all_masks_of(relationship.from, pair.from);
    Masks both = all_masks_of(relationship.to, pair.to);
    const bool alike = policies(from) == policies(both) && pair.match == semantic::Relationship::Match::Equal;
    both.insert(from.begin(), from.end());
    for (const auto& [place, masked] : both) {
      const auto read = plan_.masked.find(place);
      if (read == plan_.masked.end() || read->second.use != sql::Use::Computed) continue;
      if (alike && !masked.mask.conditional) continue;
      throw masked_figure(context_, place, "its rows cannot be joined to those that they belong with");
    }
  }

  Context& context_;
  Scope& scope_;
  const semantic::View& view_;
  Exposure plan_;
};

// What the policies of a table or view do to the caller now. Nothing if that cannot be told.
std::optional<std::string> current_mark(Context& context, const Object& relation) {
  if (context.snapshot().children(relation.id).empty()) return "";
  try {
    Protection::assess(context, relation);
    return context.policies().marks.at(relation.id);
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::Limit) throw;
    return std::nullopt;
  }
}

bool marks_hold(Context& context, const Json& tables) {
  return std::ranges::all_of(tables, [&](const Json& one) {
    const Object* relation = lookup(context.snapshot(), Kind::Table, {one[0].get<std::vector<std::string>>()});
    if (relation == nullptr) return true;
    const std::optional<std::string> mark = current_mark(context, *relation);
    return mark && (mark->empty() || *mark == one[1].get<std::string>());
  });
}

// Outside a run, a caller could set the attributes and variables that they have not.
Caller with_values_of(const Json& then, Caller caller) {
  if (caller.through_agent) return caller;
  caller.attributes.merge(then.at("attributes").get<Texts>());
  caller.variables.merge(then.at("variables").get<Texts>());
  return caller;
}

bool policies_allow(Context& context, const Json& then) {
  const Caller now = context.caller();
  Caller caller = with_values_of(then, now);
  // A view can keep tenants apart too, without a policy.
  if (!std::ranges::includes(caller.attributes, then.at("attributes").get<Texts>())) return false;
  if (!has_policies(context)) return true;

  caller.through_agent = then.at("agent");
  PolicyFindings earlier;
  if (const auto micros = then.at("now").get<std::int64_t>(); micros != 0) earlier.now = Timestamp{micros};
  PolicyFindings own = std::exchange(context.policies(), std::move(earlier));
  context.become(std::move(caller));
  const auto restore = [&] {
    context.policies() = std::move(own);
    context.become(now);
  };
  try {
    const bool hold = marks_hold(context, then.at("tables"));
    restore();
    return hold;
  } catch (const Error&) {
    restore();
    throw;
  }
}

// The marks of the tables and views that are not open to the caller, by name.
using Marks = std::map<std::vector<std::string>, std::optional<std::string>>;

Marks restrictive_marks(const Context& reader) {
  Marks marks;
  if (!has_policies(reader)) return marks;
  Context context(reader.services(), reader.caller(), Context::Mode::Read);  // the reader's has not read these
  std::set<catalog::Id> assessed;
  for (const Object* reference : context.snapshot().all(Kind::PolicyReference)) {
    if (!assessed.insert(reference->parent).second) continue;
    const Object& relation = context.snapshot().at(reference->parent);
    std::optional<std::string> mark = current_mark(context, relation);
    if (mark != "") marks.emplace(context.snapshot().name_of(relation).parts, std::move(mark));
  }
  return marks;
}

}  // namespace

void warn_of_policies(Context& context, const Bound& bound) {
  if (!bound.query) return;
  const Exposure exposure = exposure_of(context, *bound.query);
  for (const catalog::Id relation : exposure.filtered) {
    context.warn("rows_filtered",
                 fmt::format("A row access policy applies to {}: this covers only the rows that you may see.",
                             relation_words(context, relation)));
  }
  for (const auto& [place, masked] : exposure.masked) {
    context.warn(
        "values_masked",
        fmt::format("A masking policy applies to {}: its values, and what is computed from them, {} the real ones.",
                    column_words(context, place), masked.mask.blank ? "are not" : "may not be"));
  }
}

void refuse_blank_figures(Context& context, const Bound& bound) {
  for (const auto& [place, masked] : exposure_of(context, *bound.query).masked) {
    if (!masked.mask.blank || masked.use != sql::Use::Computed) continue;
    throw masked_figure(context, place, "the result would come from the mask and not from the data");
  }
}

void refuse_masked_keys(Context& context, const Scope& scope, const semantic::View& view, const semantic::Plan& plan) {
  if (plan.keys.empty() || !has_policies(context)) return;
  Scope probe = scope;  // binding empties a scope of what it has gathered
  Exposure exposure = exposure_of(context, *probe.bind(plan.query).query);
  if (exposure.masked.empty()) return;
  MaskedKeys keys(context, probe, view, std::move(exposure));
  for (const semantic::Plan::KeyUse& use : plan.keys) keys.check(use.key);
}

bool is_restricted(Context& context, const Object& relation) { return current_mark(context, relation) != ""; }

std::optional<std::int64_t> known_rows(Context& context, const Object& table) {
  const auto references = references_on(context.snapshot(), table);
  if (!std::ranges::all_of(references, &PolicyReference::masks) && is_restricted(context, table)) return std::nullopt;
  return table_file(table).rows;
}

std::shared_ptr<const semantic::View> without_hidden_samples(Context& context, Scope& scope,
                                                             std::shared_ptr<const semantic::View> view) {
  if (!has_policies(context)) return view;
  const auto is_open = [&](semantic::MemberId id) {
    try {
      const semantic::Request values{.outputs = {{.name = "V", .expr = sql::slot(id)}}};
      return exposure_of(context, *scope.bind(semantic::plan(*view, values).query).query).empty();
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::Limit) throw;
      return false;
    }
  };
  std::shared_ptr<semantic::View> cut;
  for (semantic::MemberId id = 0; id < std::ssize(view->members); ++id) {
    if (view->members[id].sample_values.empty() || is_open(id)) continue;
    if (!cut) cut = std::make_shared<semantic::View>(*view);
    cut->members[id].sample_values.clear();
    cut->members[id].is_enum = false;
    cut->extension.clear();
  }
  return cut ? cut : view;
}

std::string cache_mark(Context& context) {
  static std::atomic<std::uint64_t> never_again = 0;
  if (context.policies().unsettled) return std::to_string(++never_again);
  std::string text;
  for (const auto& [id, mark] : context.policies().marks) {
    if (!mark.empty()) text += fmt::format("{}:{},", id, mark);
  }
  return text;
}

std::set<catalog::Id> relations_read(Context& context) {
  return {std::from_range, context.policies().marks | std::views::keys};
}

void count_as_read(Context& context, const std::set<catalog::Id>& relations) {
  for (const catalog::Id id : relations) {
    if (context.policies().marks.try_emplace(id).second) current_mark(context, context.snapshot().at(id));
  }
}

void count_protected_as_read(Context& context) {
  if (!has_policies(context)) return;
  const std::vector<const Object*> references = context.snapshot().all(Kind::PolicyReference);
  count_as_read(context, {std::from_range, references | std::views::transform(&Object::parent)});
}

std::string clearance_of(Context& context) {
  const PolicyFindings& findings = context.policies();
  Json tables = Json::array();
  for (const auto& [id, mark] : findings.marks) {
    const Object* relation = context.snapshot().find(id);
    if (relation != nullptr) tables.push_back(Json::array({context.snapshot().name_of(*relation).parts, mark}));
  }
  const Caller& caller = context.caller();
  Json clearance = {{"tables", tables},
                    {"now", findings.now.value_or(Timestamp()).micros},
                    {"attributes", caller.attributes},
                    {"variables", caller.variables},
                    {"agent", caller.through_agent}};
  if (Json loans = loans_of(context); !loans.empty()) clearance["loans"] = std::move(loans);
  if (!findings.quoted.empty()) clearance["quoted"] = findings.quoted;
  return dump(clearance);
}

void rest_on(Context& context, const std::string& clearance) {
  if (!clearance.empty()) context.policies().quoted.insert(clearance);
}

bool still_cleared(Context& context, const std::string& clearance) {
  if (clearance.empty()) return true;
  const Json then = Json::parse(clearance);
  const auto is_cleared = [&](const Json& other) { return still_cleared(context, other.get<std::string>()); };
  const bool cleared = loans_stand(context.snapshot(), then.value("loans", Json::array())) &&
                       policies_allow(context, then) &&
                       std::ranges::all_of(then.value("quoted", Json::array()), is_cleared);
  if (cleared && !context.caller().through_agent) rest_on(context, clearance);
  return cleared;
}

bool of_same_tenant(const Context& context, const std::string& clearance) {
  if (clearance.empty()) return true;
  const Json then = Json::parse(clearance);
  const Caller caller = with_values_of(then, context.caller());
  return std::ranges::includes(caller.attributes, then.at("attributes").get<Texts>()) &&
         std::ranges::includes(caller.variables, then.at("variables").get<Texts>());
}

ClearanceTest clearance_test(const Context& context) {
  const Caller& caller = context.caller();
  // One user may stand for many tenants. A session without attributes could set those of any, unless it is a run's.
  const bool of_one_tenant = caller.through_agent || !caller.attributes.empty();
  Marks marks = restrictive_marks(context);
  if (marks.empty() && !of_one_tenant) return {};
  return
      [marks = std::move(marks), attributes = caller.attributes, of_one_tenant](std::string_view clearance, bool own) {
        if (own && !of_one_tenant) return true;
        if (clearance.empty()) return false;
        const Json then = Json::parse(clearance);
        if (of_one_tenant && !std::ranges::includes(attributes, then.at("attributes").get<Texts>())) return false;
        return own || std::ranges::all_of(then.at("tables"), [&](const Json& one) {
                 const auto found = marks.find(one[0].get<std::vector<std::string>>());
                 return found == marks.end() || found->second == one[1].get<std::string>();
               });
      };
}

}  // namespace glossa::session
