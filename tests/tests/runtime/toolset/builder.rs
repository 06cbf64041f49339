//! What `build()` refuses.

use std::sync::Arc;
use std::time::Duration;

use toolfix::prelude::*;
use toolfix_tests::assert_has;
use toolfix_tests::guarded::ping;

#[test]
fn a_guard_that_cannot_be_kept_is_refused() {
    let tools = tools![ping].into_iter().map(|tool| {
        tool.name("a b")
            .timeout(Duration::ZERO)
            .rate_limit(Rate::new(1, Duration::MAX))
    });
    let builder = Toolset::builder()
        .tools(tools)
        .rate_limit(Rate::per_second(0));
    let error = builder.build().unwrap_err();
    let advice = "cannot be kept: allow one call or more, in a period of up to a year";
    let too_long = Rate::new(1, Duration::MAX);
    let expected = [
        format!("- a rate limit of 0 calls in 1 second {advice}"),
        format!("- `a b`: a rate limit of {too_long} {advice}"),
        "- `a b`: the protocol does not allow this name".to_owned(),
        "- `a b`: its timeout is zero".to_owned(),
    ];
    for problem in &expected {
        assert_has(&error.to_string(), problem);
    }
    assert_eq!(error.problems().len(), expected.len(), "{error}");
}

/// Say how many there are.
#[mcp_tool]
fn count(#[state] count: &u8) -> u8 {
    *count
}

#[test]
fn a_missing_state_is_named_with_those_that_were_given() {
    let builder = || Toolset::builder().tools(tools![count]);
    let error = builder().build().unwrap_err().to_string();
    assert!(
        error
            .trim_end()
            .ends_with("it needs the state `u8`: pass one to `.state(…)`"),
        "{error}"
    );

    let error = builder().state(Arc::new(1_u8)).state(true).build();
    assert_has(
        &error.unwrap_err().to_string(),
        "The type must match exactly, and that method was given only `alloc::sync::Arc<u8>` and `bool`",
    );
}
