// Printing loses nothing, for a view with every feature and for the public corpus.

#include "semantic/definitions.h"
#include "semantic/ossie.h"
#include "semantic/print.h"

namespace glossa::semantic::definitions {
namespace {

constexpr const char* kEverything = R"sql(create or replace semantic view DB.S."Every thing"
	tables (
		SALE as DB.S.SALES primary key (ID) unique (A, B) with synonyms=('orders', 'it''s') comment='One row: a sale' with tag (DB.S.PII='no'),
		"ORDER" as (SELECT id, -- why
 town FROM shop) primary key (ID),
		RATE constraint SPAN distinct range between SINCE and TILL exclusive,
		"lower" as S.PRICE
	)
	relationships (
		AT as SALE(SHOP_ID) references "ORDER"(ID),
		SALE(K, D) references RATE(K, between SINCE and TILL exclusive),
		PRICED as SALE(D) references "lower"(asof SINCE)
	)
	variables (
		FLOOR NUMBER(9,2) default 1.5 comment 'The least',
		PLACE VARCHAR default 'Ayr',
		WHO VARCHAR default CURRENT_ROLE(),
		CUTOFF DATE
	)
	facts (
		private SALE.AMOUNT as amt with tag (T='') sample_values ('1', 'null', ''),
		SALE.BIG labels=(filter) as amount > floor
	)
	dimensions (
		SALE.DAY as d::date,
		"ORDER"."Town 名" as town with synonyms=('true') comment='# not a comment' sample_values ('- a', 'b: c') is_enum with cortex search service DB.S.TOWNS using TOWN
	)
	metrics (
		SALE.TOTAL using (AT) as SUM(amount),
		private SALE.LAST non additive by (SALE.DAY desc nulls last, "ORDER"."Town 名") as SUM(amount),
		SALE.SO_FAR as SUM(total) OVER (PARTITION BY EXCLUDING day ORDER BY day),
		NET as total - last comment='Net'
	)
	comment='All of it'
	max_staleness=300
	execute as caller
	ai_sql_generation 'Round.'
	ai_question_categorization 'Ask.'
	ai_verified_queries (
		"all sales" as (question 'How much?' verified_at 1700000000 onboarding_question true verified_by '(steward = x)' sql 'SELECT ''a'' FROM __sale')
	)
	with tag (OWNER='finance');)sql";

// Without data only YAML can state a column's type.
View without_types(View view) {
  for (Member& one : view.members) {
    if (one.is_row_level()) one.type = {};
  }
  return view;
}

void check_round_trips(const View& view) {
  const std::string yaml = print_yaml(view);
  EXPECT_EQ(print_yaml(load(yaml)), yaml);
  EXPECT_EQ(print_yaml(load(yaml_from_ossie(parse_yaml({"ossie", print_ossie(view)})))), yaml);
  const View untyped = without_types(view);
  EXPECT_EQ(print_yaml(without_types(load(print_ddl(untyped, view.name)))), print_yaml(untyped));
}

TEST(DefinitionPrint, DdlIsPrintedAsItWasRead) {
  const View view = load(kEverything);
  EXPECT_EQ(print_ddl(view, view.name), kEverything);
  EXPECT_EQ(print_ddl(load(print_yaml(view)), view.name), kEverything) << print_yaml(view);
}

TEST(DefinitionPrint, WhatOnlyYamlSaysSurvivesDdl) {
  const View view = load(R"(name: v
tables:
  - name: sale
    base_table: {table: sale}
    dimensions: [{name: id, expr: id, unique: true}]
    time_dimensions: [{name: month, expr: "ym -- as text", data_type: text}]
    measures: [{name: amount, expr: amt, default_aggregation: median}]
    filters:
      - {name: big one, expr: "amount > 5 AND note <> 'a\\b'", synonyms: [large], description: Big.}
      - {name: busy, expr: COUNT(*) > 5}
)");
  const View again = load(print_ddl(view, view.name));
  EXPECT_TRUE(member(again, "sale.id").is_unique);
  EXPECT_TRUE(member(again, "sale.month").is_time);
  EXPECT_EQ(member(again, "sale.amount").default_aggregation, Aggregation::Median);
  EXPECT_EQ(member(again, "sale.\"big one\"").text, "amount > 5 AND note <> 'a\\b'");
  EXPECT_EQ(again.unusable_filters.at(0).text, "COUNT(*) > 5");
  check_round_trips(view);
}

TEST(DefinitionPrint, AnyTextSurvives) {
  View view = load("CREATE SEMANTIC VIEW v TABLES (t) DIMENSIONS (t.x AS x)");
  for (const char* text :
       {"~",    " lead",  "trail ", "a\n",    "a\n\n",   "\n a\n", "a\n  b\n \n", "a\r\nb", "\t", "\\n",
        "'",    "\"",     "$$",     "--",     "a #b",    "? x",    "<<",          "*a",     "%",  "\x01",
        "\x7f", "\u0085", "\u2028", "\u00a0", "\ufeffx", "😀",     "---",         "a:"}) {
    SCOPED_TRACE(text);
    view.description = view.members[0].description = text;
    for (const std::string& printed : {print_yaml(view), print_ddl(view, view.name)}) {
      const View again = load(printed);
      EXPECT_EQ(again.description, text) << printed;
      EXPECT_EQ(again.members[0].description, text) << printed;
    }
  }
}

TEST(DefinitionPrint, TheCorpusRoundTrips) { for_each_corpus_view(check_round_trips); }

}  // namespace
}  // namespace glossa::semantic::definitions
