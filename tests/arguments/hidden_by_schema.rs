//! `assert_round_trips` finds what `build()` cannot see in a schema.

use std::collections::{BTreeMap, BTreeSet};

use toolfix::testing::assert_round_trips;

use crate::argument_types;
use crate::clearing::present;
use crate::common::{assert_has, panic_message};
use crate::unsound_types::Even;

argument_types! {
    struct Page { limit: Option<u32> }
    struct SharedKey { #[schemars(range(max = 9))] limit: u32, #[serde(flatten)] page: Page }
    struct QuietPage { #[serde(skip_serializing_if = "Option::is_none")] limit: Option<u32> }
    struct QuietlyShared { #[schemars(range(max = 9))] limit: u32, #[serde(flatten)] page: QuietPage }

    struct Renamed { #[schemars(rename = "max")] limit: Option<u8> }
    #[serde(tag = "op")]
    enum RenamedInCopy { Stop, Find { #[serde(default)] #[schemars(rename = "all")] every: bool } }
    enum RenamedVariant { Open, #[schemars(rename = "Done")] Closed }
    #[serde(tag = "op")]
    enum IntegerKeysInCopy { Stop, Count { by_id: BTreeMap<u8, u8> } }
    struct CannotClear {
        #[serde(skip_serializing_if = "Option::is_none")]
        #[schemars(extend("x-null-clears" = true))]
        due: Option<Option<u8>>,
    }

    enum Role { #[serde(alias = "Member")] Guest, #[schemars(skip)] Root }
    #[serde(untagged)]
    enum RoleOrText { Role(Role), Text(String) }
    enum Level { Warn, #[serde(other)] Unknown }
    #[serde(untagged)]
    enum LevelOrText { Level(Level), Text(String) }
    #[serde(untagged)]
    enum AliasShadows { Name { #[serde(alias = "id")] name: String }, Id { id: String } }

    #[serde(untagged)]
    enum LinkOrPath { Link(#[schemars(url)] String), Path(String) }

    #[derive(PartialEq, Eq, PartialOrd, Ord)]
    enum Documented { /** Yes. */ On, /** No. */ Off }
    #[serde(tag = "by")]
    enum Lookup { Id { id: u8 }, All }
    struct Labelled { #[serde(flatten)] lookup: Lookup, #[serde(flatten)] rest: BTreeMap<String, serde_json::Value> }
    #[serde(untagged)]
    enum DayFirst { Day(jiff::civil::Date), Moment(jiff::Timestamp) }
    #[serde(untagged)]
    enum DayOrMoment { Day(chrono::NaiveDate), Moment(chrono::DateTime<chrono::Utc>) }
    enum Status { #[serde(alias = "New")] Open, Closed }
    #[serde(untagged)]
    enum StatusOrText { Status(Status), Text(String) }
    #[serde(tag = "op", content = "with")]
    enum Step { Add(u8, f32), Stop }
    struct Window { from: u32, to: u32 }
    struct Sound {
        labelled: Option<Labelled>,
        #[serde(default, skip_serializing_if = "BTreeMap::is_empty")] switches: BTreeMap<Documented, bool>,
        when: DayOrMoment,
        role: Role,
        level: Level,
        status: StatusOrText,
        steps: Vec<Step>,
        day: chrono::NaiveDate,
        at: Option<chrono::DateTime<chrono::Utc>>,
        link: Option<url::Url>,
        even: Option<Even>,
        by_id: BTreeMap<u8, BTreeSet<String>>,
        kids: Option<Vec<Sound>>,
        #[schemars(pattern("^[A-Z]{3}$"))] code: String,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")] force: bool,
        #[serde(default, skip_serializing, rename = "token")] _token: String,
        #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
        #[schemars(extend("x-null-clears" = true))]
        due: Option<Option<u8>>,
        #[serde(flatten)] window: Option<Window>,
    }
    struct NeverEven { #[schemars(length(equal = 3))] name: Even }
}

#[test]
fn each_disagreement_is_found_and_named() {
    let cases: [(fn(), &str); 13] = [
        (
            assert_round_trips::<SharedKey>,
            "two fields share the key `limit`",
        ),
        (
            assert_round_trips::<QuietlyShared>,
            r#"sent {"limit":null}, serde refuses"#,
        ),
        (
            assert_round_trips::<Vec<Renamed>>,
            r#"sent [{"max":1}], serde skips a key"#,
        ),
        (
            assert_round_trips::<RenamedInCopy>,
            r#"sent {"all":true,"op":"Find"}, it holds"#,
        ),
        (
            assert_round_trips::<RenamedVariant>,
            r#"sent "Done", serde refuses"#,
        ),
        (
            assert_round_trips::<IntegerKeysInCopy>,
            "serde refuses what the schema allows",
        ),
        (
            assert_round_trips::<CannotClear>,
            r#"sent {"due":null}, it holds {}"#,
        ),
        (
            assert_round_trips::<Vec<RoleOrText>>,
            r#""Root" in place of its text gives a variant"#,
        ),
        (
            assert_round_trips::<LevelOrText>,
            r#"takes "Warn" takes "any text" too"#,
        ),
        (
            assert_round_trips::<AliasShadows>,
            r#"sent {"id":"x"}, it holds {"name":"x"}"#,
        ),
        (
            assert_round_trips::<NeverEven>,
            "it took none of the values",
        ),
        (
            assert_round_trips::<LinkOrPath>,
            r#"takes "any text" too, though its schema does not"#,
        ),
        (
            assert_round_trips::<DayFirst>,
            r#"takes "2099-01-15" takes "2099-01-15T12:00:00+02:00" too"#,
        ),
    ];
    for (assertion, words) in cases {
        assert_has(&panic_message(assertion), words);
    }
}

#[test]
fn a_type_that_its_schema_describes_passes() {
    assert_round_trips::<Sound>();
    assert_round_trips::<crate::derived::Everything>();
    assert_round_trips::<Even>();
}
