//! Patterns that look ahead or behind, with the feature `look-around`.

use serde_json::json;
use toolfix::Toolset;

use crate::common::{assert_has, block_on, echo, is_success, with_watchdog};
use crate::{lines, one_argument};

fn matching(pattern: &str) -> Toolset {
    echo(
        one_argument(json!({ "type": "string", "pattern": pattern })),
        true,
    )
    .unwrap()
}

#[tokio::test]
async fn look_around_is_enforced() {
    // As pydantic writes a `Decimal`, and zod an email address.
    let decimal = r"^(?!^[-+.]*$)[+-]?0*\d*\.?\d*$";
    let email = r"^(?!\.)(?!.*\.\.)([A-Za-z0-9_'+\-\.]*)[A-Za-z0-9_+-]@([A-Za-z0-9][A-Za-z0-9\-]*\.)+[A-Za-z]{2,}$";
    let long_email = format!("{}@{}com", "a".repeat(64), "example.".repeat(23));
    for (pattern, good, bad) in [
        (decimal, "-19.99", "-."),
        (decimal, &"0".repeat(4096), "١"),
        (email, "a.b@example.com", "a..b@example.com"),
        (email, &long_email, ".a@example.com"),
        (r"(?<=\$\s*)\d", "$ 5", "£ 5"),
        (r"(?=a)\b", "éa", "ba"),
    ] {
        let toolset = matching(pattern);
        assert!(
            is_success(&toolset.call("echo", json!({ "v": good })).await),
            "{good}"
        );
        let problems = lines(&toolset, "echo", json!({ "v": bad })).await;
        assert_has(&problems[0], "it must be a string that matches");
    }
}

#[test]
fn too_much_work_is_a_problem_that_says_so() {
    with_watchdog(|| {
        for (pattern, text) in [
            (r"^(?:(?=a)a|a)+(?=b)", "a".repeat(60)),
            ("(?=a)", "a".repeat(4097)),
        ] {
            let problems = block_on(lines(&matching(pattern), "echo", json!({ "v": text })));
            let expected = format!(
                "it must be shorter, since checking it against its pattern is too much work, and a string that matches `{pattern}`."
            );
            assert_has(&problems[0], &expected);
        }
    });
}

#[tokio::test]
async fn a_closed_map_may_have_it_in_its_keys() {
    let map = json!({ "patternProperties": { "^(?!x-)": {} }, "additionalProperties": false });
    let toolset = echo(one_argument(map), true).unwrap();
    for (key, passes) in [("a", true), ("x-a", false), (&"a".repeat(4097), false)] {
        let reply = toolset.call("echo", json!({ "v": { key: 1 } })).await;
        assert_eq!(is_success(&reply), passes);
    }
}
