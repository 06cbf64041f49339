//! The types that `build()` refuses because serde could misread them, and those that it must take.

use std::collections::{BTreeMap, BTreeSet};

use chrono::NaiveDate;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use serde_json::{Value, json};
use toolfix::prelude::*;

use crate::common::assert_has;
use crate::{argument_types, problems, showing, shown, unlimited};

macro_rules! untagged {
    ($($item:item)*) => { argument_types! { $(#[serde(untagged)] $item)* } };
}

argument_types! {
    struct Filter { status: String }
    struct Loose { status: Option<String> }
    struct Money(u32);
    struct Nothing {}
    #[schemars(inline)]
    struct Inline { status: String }
    #[serde(try_from = "String")]
    pub struct Even(String);
    enum Colour { Red, Green }
    #[serde(tag = "by")]
    enum Lookup { Id { id: u8 }, Name { name: String } }
    enum Choice { One(#[schemars(range(max = 9))] u8), Two(u8) }
    struct Holder { targets: BTreeMap<String, Vec<Option<Target>>> }
    struct Scoped { force: bool, #[serde(flatten)] target: Target }
    struct Tree { kids: Vec<Tree>, size: Size }
    #[serde(tag = "op")]
    enum Partly { Add { #[schemars(range(max = 9))] by: u8 }, #[serde(untagged)] Other(Value) }

    #[serde(deny_unknown_fields)]
    struct Closed { limit: u8, #[serde(flatten)] lookup: Lookup }
    struct Chosen { #[serde(flatten)] choice: Choice, #[serde(flatten)] rest: BTreeMap<String, u8> }
    struct SharedWithEnum { id: u8, #[serde(flatten)] lookup: Lookup }
    struct SharedWithStruct { status: String, #[serde(flatten)] filter: Filter }

    #[serde(tag = "op", deny_unknown_fields)]
    enum UnitFirst { Stop, #[serde(untagged)] Other { op: String, note: String } }
    #[serde(tag = "kind")]
    enum ByKind { Id { id: u8 } }
    struct TwoEnums { #[serde(flatten)] lookup: Lookup, #[serde(flatten)] by_kind: ByKind }
    struct Counted { #[serde(flatten)] lookup: Lookup, #[serde(flatten)] rest: BTreeMap<String, u8> }
    struct Node { name: String, children: Option<Nodes> }

    struct Flat { limit: u8, #[serde(flatten)] filter: Filter, #[serde(flatten)] lookup: Lookup }
    struct Open { limit: u8, #[serde(flatten)] rest: BTreeMap<String, String> }
    struct FlatUntagged { limit: u8, #[serde(flatten)] who: Who }
    struct MaybeWho { limit: u8, #[serde(flatten)] who: Option<Who> }
    #[serde(tag = "op")]
    enum Logic { And { kid: Box<Logic> }, Or { kid: Box<Logic> }, #[serde(untagged)] Word(String) }
}

impl TryFrom<String> for Even {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let is_even = text.len().is_multiple_of(2);
        is_even.then_some(Self(text)).ok_or("odd")
    }
}

untagged! {
    enum Payment {
        Automatic { #[schemars(range(max = 100))] amount: u32 },
        NeedsReview { #[schemars(range(min = 101))] amount: u32 },
    }
    // schemars writes a rule on a named type only where that type is written out in place.
    enum NamedPayment {
        Automatic { #[schemars(range(max = 100))] amount: Money },
        Any { amount: Money },
    }
    enum Number { Float(f64), Id(i64) }
    enum Numbers { Floats(Vec<f64>), Ids(Vec<u64>) }
    enum EvensOrFilter { Evens(Vec<Even>), Filter(Filter) }
    enum FilterOrNames { Filter(Filter), Names(Vec<String>) }
    enum InlineOrNames { Inline(Inline), Names(Vec<String>) }
    enum LooseOrMany { One(Loose), Many(Vec<Loose>) }
    enum Target { Matching { status: Option<String> }, One { id: u32 } }
    enum Longer { Zoned { at: NaiveDate, zone: String }, Plain { at: String } }
    enum EmptyFirst { All(Nothing), One { id: u32 } }
    enum Size { Digit(#[schemars(range(max = 9))] u8), Large(u32) }
    enum Code { Digits(#[schemars(pattern("^[0-9]+$"))] String), Text(String) }
    enum Mail { Address(#[schemars(email)] String), Name(String) }
    enum Set { Distinct(BTreeSet<u8>), Any(Vec<u8>) }
    enum Few { Few(#[schemars(length(max = 2))] Vec<u8>), Any(Vec<u8>) }
    enum TextFirst { Text(String), Day(NaiveDate) }
    enum WideFirst { Wide(u32), Narrow(u8) }
    enum Twins { User { id: u32 }, Team { id: u32 } }
    enum ColourOrAnything { Colour(Colour), Other(Value) }
    enum TagOrNumber { Lookup(Lookup), Code { by: u8, id: u8 } }
    enum Huge { Whole(u128), Float(f64) }
    enum Twice { A { kid: Box<Twice>, x: u32 }, B { kid: Box<Twice>, y: u32 }, Leaf(u32) }

    enum OneOrMany { One(String), Many(Vec<String>) }
    enum FilterOrFilters { One(Filter), Many(Vec<Filter>) }
    enum Nodes { Many(Vec<Node>), One(Box<Node>) }
    enum MomentFirst { Moment(jiff::Timestamp), Day(jiff::civil::Date) }
    enum IdOrName { Id(u64), Name(String) }
    enum IntegerFirst { Id(i64), Float(f64) }
    enum NarrowFirst { Narrow(u8), Wide(u32) }
    enum ColourOrText { Colour(Colour), Other(String) }
    enum ColourOrHex { Colour(Colour), Hex(#[schemars(pattern("^#[0-9a-f]{6}$"))] String) }
    enum DayOrText { Day(NaiveDate), Text(String) }
    enum EvenOrText { Even(Even), Text(String) }
    enum Who { Id { id: u8 }, Name { name: String, exact: Option<bool> } }
    enum EvensOrFields { Evens(Vec<Even>), Filter { status: String } }
    #[serde(deny_unknown_fields)]
    enum Denying { Plain { at: String }, Zoned { at: String, zone: String } }
    enum Json { Null, Bool(bool), Number(f64), Text(String), List(Vec<Json>), Map(BTreeMap<String, Json>) }
    enum Query { All { all: Vec<Query> }, Any { any: Vec<Query> }, Word(String) }
}

/// Its schema would be refused as an enum's, but its own `Deserialize` reads it.
#[derive(Debug, Deserialize)]
struct ByHand(#[expect(dead_code, reason = "it is read through `Debug`")] Value);

impl JsonSchema for ByHand {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "ByHand".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "anyOf": [{ "type": "number", "maximum": 9 }, { "type": "integer" }] })
    }
}

/// Declares a test for each type, in which `build()` must refuse it once, with these words.
macro_rules! refused {
    ($($name:ident: $ty:ty => $words:expr;)*) => {$(
        #[test]
        fn $name() {
            showing! { tool: $ty; }
            let error = unlimited(tools![tool]).build().unwrap_err();
            assert_eq!(error.problems().len(), 1, "{error}");
            assert_has(&error.problems()[0], $words);
        }
    )*};
}

refused! {
    a_rule_on_a_named_type: NamedPayment => "take `amount` though it breaks its own `maximum`";
    a_float_before_an_integer: Number => "`Float` could round the value, if it is a large integer";
    floats_before_integers: Numbers => "`Floats` could round the value";
    a_struct_after_a_list_that_may_refuse: EvensOrFilter =>
        "serde tries `Filter` next if `Evens` refuses a value, and `Filter` could read the value, a list, as the fields";
    a_struct_before_a_list: FilterOrNames => "`Filter` could read the value, a list, as the fields";
    an_inline_struct_before_a_list: InlineOrNames => "`Inline` could read the value, a list,";
    a_struct_that_may_take_the_empty_list: LooseOrMany => "`One` could read the value, a list,";
    a_variant_that_drops_a_key: Target => "`Matching` could drop `id`";
    a_later_variant_that_drops_a_key: Longer => "if `Zoned` refuses a value, and `Plain` could drop `zone`";
    an_empty_struct_first: EmptyFirst => "`All` could drop `id`";
    an_enum_deep_inside: Option<Holder> => "in `Target`, serde tries `Matching` before `One`";
    a_flattened_enum: Scoped => "in `Scoped`, serde tries `Matching` before `One`";
    an_enum_in_a_recursive_type: Tree => "in `Size`, serde tries `Digit` before `Large`";
    a_tagged_variant_before_an_untagged_one: Partly => "serde tries a tagged variant before `Other`";
    a_pattern: Code => "breaks its own `pattern`";
    a_format_that_nothing_parses: Mail => "breaks its own `format`";
    a_set: Set => "breaks its own `uniqueItems`";
    a_length: Few => "breaks its own `maxItems`";
    a_string_first: TextFirst => "`Day` can never be reached";
    a_wider_integer_first: WideFirst => "`Narrow` can never be reached";
    two_variants_of_one_shape: Twins => "`Team` can never be reached";
    a_unit_variant_from_an_object: ColourOrAnything => "an object, as the name of a unit variant";
    a_unit_variant_that_cannot_deny: UnitFirst => "could drop `note`: remove `#[serde(untagged)]`";
    a_number_for_a_tag: TagOrNumber => "take `by` though it breaks its own `const`";
    an_integer_of_128_bits: Huge => "cannot read the 128-bit integer of the untagged `Whole`";
    a_key_shared_by_two_flattened_enums: TwoEnums => "`id` is the name of two fields";
    a_map_that_refuses_the_tag_beside_it: Counted => "also given the flattened enum's tag";
    two_variants_that_recurse: Twice => "`A` and `B` both hold the enum itself in the same place";
    denying_the_keys_of_a_flattened_enum: Vec<Closed> => "in `Closed`, `deny_unknown_fields` makes serde refuse";
    a_map_beside_an_externally_tagged_enum: Chosen => "may name a variant of the flattened enum";
    a_key_shared_with_a_flattened_enum: SharedWithEnum => "`id` is the name of two fields";
    a_key_shared_with_a_flattened_struct: SharedWithStruct => "`status` is the name of two fields";
}

#[test]
fn a_refusal_names_the_argument_the_type_the_loss_and_the_cure() {
    /// Pay.
    #[mcp_tool]
    async fn pay(_payment: Payment) {}

    assert_eq!(
        unlimited(tools![pay]).build().unwrap_err().problems(),
        [concat!(
            "`pay`: argument `payment`: in `Payment`, serde tries `Automatic` before `NeedsReview`, ",
            "and `Automatic` could take `amount` though it breaks its own `maximum`: give the enum a ",
            "tag, as with `#[serde(tag = \"type\")]`, or move that rule from the schema into a type ",
            "with `#[serde(try_from)]`. If the type is not yours to change, `#[arg(trust_serde)]` ",
            "waives this check"
        )]
    );
}

#[test]
fn a_flattened_enum_cannot_go_with_a_flattened_map() {
    /// Do nothing.
    #[mcp_tool]
    async fn find(#[arg(flatten)] _by: Lookup, #[arg(flatten)] _rest: BTreeMap<String, u8>) {}

    let error = unlimited(tools![find]).build().unwrap_err();
    assert_has(
        &error.to_string(),
        "argument `by`: a key of one of its variants could pass as a key of the flattened map `rest`",
    );
}

#[tokio::test]
async fn trust_serde_waives_the_rule_for_its_own_argument_only() {
    /// Show what was received.
    #[mcp_tool]
    async fn trusting(
        #[arg(trust_serde)] v: Size,
        #[arg(flatten, trust_serde)] target: Target,
    ) -> String {
        format!("{v:?} {target:?}")
    }

    /// Do nothing.
    #[mcp_tool]
    async fn partly(#[arg(trust_serde)] _first: Size, _second: Size) {}

    let toolset = unlimited(tools![trusting]).build().unwrap();
    let received = shown(&toolset, "trusting", json!({ "v": 300, "status": "a" })).await;
    assert_eq!(received, r#"Large(300) Matching { status: Some("a") }"#);
    let reply = toolset.call("trusting", json!({ "v": -1 })).await;
    assert_eq!(problems(reply), [json!({ "path": "v" })]);

    let error = unlimited(tools![partly]).build().unwrap_err();
    assert_eq!(error.problems().len(), 1, "{error}");
    assert_has(&error.problems()[0], "argument `second`");
}

/// Declares a test for each type, in which each value must arrive as it is shown.
macro_rules! admitted {
    ($($name:ident: $ty:ty { $($sent:tt => $received:expr,)* })*) => {$(
        #[tokio::test]
        async fn $name() {
            showing! { tool: $ty; }
            let toolset = unlimited(tools![tool]).build().unwrap();
            $(assert_eq!(shown(&toolset, "tool", json!({ "v": $sent })).await, $received);)*
        }
    )*};
}

admitted! {
    a_string_or_a_list: Option<OneOrMany> { "a" => r#"Some(One("a"))"#, [] => "Some(Many([]))", }
    a_struct_or_a_list_of_them: FilterOrFilters { [] => "Many([])", }
    one_or_many_of_itself: Node { { "name": "a", "children": [] } => r#"Node { name: "a", children: Some(Many([])) }"#, }
    a_timestamp_before_a_date: MomentFirst { "2027-01-02" => "Day(2027-01-02)", }
    a_number_or_a_string: IdOrName { 1 => "Id(1)", "1" => r#"Name("1")"#, }
    an_integer_before_a_float: IntegerFirst { 9007199254740993_i64 => "Id(9007199254740993)", 0.5 => "Float(0.5)", }
    a_narrow_integer_first: NarrowFirst { 1 => "Narrow(1)", 300 => "Wide(300)", }
    an_enum_or_any_string: ColourOrText { "Red" => "Colour(Red)", "teal" => r#"Other("teal")"#, }
    an_enum_or_a_pattern: ColourOrHex { "#00ff00" => r##"Hex("#00ff00")"##, }
    a_date_or_any_string: DayOrText { "2027-01-02" => "Day(2027-01-02)", "soon" => r#"Text("soon")"#, }
    a_type_that_refuses_before_any_string: EvenOrText { "a" => r#"Text("a")"#, }
    objects_with_different_required_keys: Vec<Who> {
        [{ "id": 1 }, { "name": "a", "exact": true }] => r#"[Id { id: 1 }, Name { name: "a", exact: Some(true) }]"#,
    }
    a_struct_variant_after_a_list: EvensOrFields { ["ab"] => r#"Evens([Even("ab")])"#, }
    variants_that_deny_unknown_fields: Denying { { "at": "a", "zone": "Z" } => r#"Zoned { at: "a", zone: "Z" }"#, }
    any_json: Json { [{ "a": null }] => r#"List([Map({"a": Null})])"#, }
    recursion_under_different_keys: Query { { "any": ["a"] } => r#"Any { any: [Word("a")] }"#, }
    recursion_under_tags: Logic { { "op": "Or", "kid": "a" } => r#"Or { kid: Word("a") }"#, }
    a_flattened_struct_and_enum: Flat {
        { "limit": 1, "status": "a", "by": "Id", "id": 2 } =>
            r#"Flat { limit: 1, filter: Filter { status: "a" }, lookup: Id { id: 2 } }"#,
    }
    a_flattened_map: Open { { "limit": 1, "a": "b" } => r#"Open { limit: 1, rest: {"a": "b"} }"#, }
    a_flattened_untagged_enum: FlatUntagged {
        { "limit": 1, "name": "a", "exact": true } => r#"FlatUntagged { limit: 1, who: Name { name: "a", exact: Some(true) } }"#,
    }
    a_flattened_option_of_an_untagged_enum: MaybeWho {
        { "limit": 1 } => "MaybeWho { limit: 1, who: None }",
        { "limit": 1, "name": "a" } => r#"MaybeWho { limit: 1, who: Some(Name { name: "a", exact: None }) }"#,
    }
    a_union_that_is_written_by_hand: ByHand { 10 => "ByHand(Number(10))", }
}

#[tokio::test]
async fn a_list_that_its_variant_refuses_is_a_problem_and_no_struct() {
    showing! { tool: EvensOrFields; }
    let toolset = unlimited(tools![tool]).build().unwrap();
    let reply = toolset.call("tool", json!({ "v": ["a"] })).await;
    assert_eq!(problems(reply), [json!({ "path": "v" })]);
}
