//! Calls that stopped at a tool's first check, so that the rest of the tool went unseen.

use crate::audit::calls::{Row, ValidCall};
use crate::text::words::{first_few, ticked};

const TOOLS_LISTED: usize = 8;
const ASK_FOR_EXAMPLE: &str = "Give a call that works with --example NAME=JSON.";

pub(super) fn notes(rows: &[Row], valid_calls: &[ValidCall]) -> Vec<String> {
    let mut notes = Vec::new();
    let mut tools = Vec::new();
    for row in rows {
        let mut own_calls = valid_calls.iter().filter(|call| call.tool == row.tool);
        if row.results.iter().any(|it| it.is_about_filler)
            || own_calls.any(ValidCall::is_about_filler)
        {
            tools.push(ticked(&row.tool));
        }
    }
    if !tools.is_empty() {
        notes.push(format!(
            "{} answered about a value that the audit made up, so what comes after that check was \
             not seen. {ASK_FOR_EXAMPLE}",
            first_few(tools, TOOLS_LISTED)
        ));
    }
    if let Some(answer) = common_failure(valid_calls) {
        notes.push(format!(
            "All the valid calls stopped at one first check. {ASK_FOR_EXAMPLE} They got: {answer}"
        ));
    }
    notes
}

/// The answer that all the calls got, but for what it repeats of each. A tool that was sent nothing
/// has nothing to check, and so may succeed.
fn common_failure(valid_calls: &[ValidCall]) -> Option<&str> {
    let mut calls = Vec::from_iter(valid_calls);
    calls.retain(|call| {
        call.has_failed() || call.arguments.as_object().is_some_and(|it| !it.is_empty())
    });
    let [first, _, ..] = calls[..] else {
        return None;
    };
    let is_alike = |call: &&ValidCall| {
        call.response.is_failure(&call.tool, &call.arguments)
            && call.obstacle.is_none()
            && own_words(call) == own_words(first)
    };
    calls
        .iter()
        .all(is_alike)
        .then_some(first.response.text.as_str())
}

/// The answer, without the tool's name and the values that were sent.
fn own_words(call: &ValidCall) -> Vec<&str> {
    let sent = call.arguments.as_object().into_iter().flatten();
    let mut repeated = Vec::from_iter(sent.filter_map(|(_, value)| value.as_str()).map(bare));
    repeated.push(&call.tool);
    let words = call.response.text.split_whitespace().map(bare);
    words.filter(|word| !repeated.contains(word)).collect()
}

fn bare(word: &str) -> &str {
    word.trim_matches(|c: char| !c.is_alphanumeric())
}
