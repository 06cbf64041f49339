//! Keywords that providers refuse are advertised in words, and still enforced.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;
use toolfix::prelude::*;

use crate::common::{assert_has, is_success};
use crate::{argument_types, lines, unlimited};

argument_types! {
    struct Link(#[schemars(url)] String);
}

/// Save.
#[mcp_tool]
async fn save(
    #[doc = "Which."] _ids: Option<BTreeSet<u8>>,
    _links: Option<Vec<Link>>,
    _names: Option<BTreeMap<u32, String>>,
) {
}

/// Save.
#[mcp_tool(name = "save")]
async fn save_any(
    #[doc = "Which."] _ids: Option<Vec<u8>>,
    _links: Option<Vec<Link>>,
    _names: Option<BTreeMap<u32, String>>,
) {
}

#[tokio::test]
async fn they_move_into_the_description_and_stay_enforced() {
    let toolset = unlimited(tools![save]).build().unwrap();
    let caller = Caller::local();
    let schema = toolset.list(&caller).next().unwrap().input_schema();
    for keyword in ["uniqueItems", "format", "patternProperties"] {
        assert!(!schema.to_string().contains(keyword), "{schema}");
    }
    let properties = &schema["properties"];
    assert_eq!(
        properties["ids"]["description"],
        "Which.\nNo two items may be equal."
    );
    assert_eq!(properties["links"]["items"]["description"], "Format: uri");
    assert_eq!(
        properties["names"],
        json!({
            "type": "object",
            "additionalProperties": { "type": "string" },
            "description": r"Each key matches the pattern ^\d+$",
        })
    );

    let good = json!({ "ids": [1, 2], "links": ["https://example.com"], "names": { "1": "a" } });
    assert!(jsonschema::is_valid(schema, &good));
    assert!(is_success(&toolset.call("save", good).await));
    let bad = json!({ "ids": [1, 1], "links": ["example"], "names": { "a": "a" } });
    assert_eq!(lines(&toolset, "save", bad).await.len(), 3);
}

#[test]
fn the_catalogue_still_sees_a_rule() {
    let catalog = |tools| unlimited(tools).build().unwrap().catalog();
    let changes = catalog(tools![save]).changes_since(&catalog(tools![save_any]));
    assert_eq!(changes.len(), 1);
    assert_has(&changes[0].to_string().to_lowercase(), "stricter");
}
