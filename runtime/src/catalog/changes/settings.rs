//! The differences in what callers meet and `tools/list` does not show.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::time::Duration;

use serde_json::json;

use super::{Changes, Verb};
use crate::catalog::record::{RateRecord, ServerSettings, ToolRecord, Whole};
use crate::catalog::settings::named_limits;
use crate::schema::{Checker, Unadvertised};
use crate::text::words;
use crate::{Limits, Rate};

pub(super) fn of_server(changes: &mut Changes, old: &ServerSettings, new: &ServerSettings) {
    if old.strict != new.strict {
        if new.strict {
            changes.push(Verb::Stricter, "the server no longer repairs arguments");
        } else {
            changes.push(Verb::Looser, "the server now repairs arguments");
        }
    }
    rate_limit(
        changes,
        "the server",
        Some(old.rate_limit),
        Some(new.rate_limit),
    );
    for (name, default) in named_limits(&Limits::default()) {
        let old = old.limits.get(name).unwrap_or(&default);
        let new = new.limits.get(name).unwrap_or(&default);
        // The other limits only shorten a failure's text.
        let verb = if name.starts_with("argument") || name.starts_with("result") {
            Verb::of_inclusion(new < old, new > old)
        } else {
            Verb::Changed
        };
        changes.compare(
            verb,
            format_args!("the limit `{name}`"),
            &json!(old),
            &json!(new),
        );
    }
    changes.compare(
        Verb::Changed,
        "what scopes imply",
        &json!(old.scope_implies),
        &json!(new.scope_implies),
    );
    let (old, new) = (json!(old.visibility_tests), json!(new.visibility_tests));
    changes.compare(
        Verb::Changed,
        "the number of `visible_when` tests",
        &old,
        &new,
    );
}

pub(super) fn of_tool(changes: &mut Changes, old_tool: &ToolRecord, new_tool: &ToolRecord) {
    let (Some(old), Some(new)) = (&old_tool.settings, &new_tool.settings) else {
        return;
    };
    let tool = format!("`{}`", new_tool.name);
    rate_limit(changes, &tool, old.rate_limit, new.rate_limit);
    // A timeout that comes or goes has a line already, for the failure `timed_out`.
    if let (Some(old), Some(new)) = (old.timeout_ms, new.timeout_ms)
        && old != new
    {
        let (from, to) = (
            words::duration(duration(old)),
            words::duration(duration(new)),
        );
        let verb = Verb::of_inclusion(new < old, new > old);
        changes.push(
            verb,
            format_args!("the timeout of {tool}, from {from} to {to}"),
        );
    }
    // So has a `task`, for `still_running`.
    if let (Some(old), Some(new)) = (old.hand_off_after_ms, new.hand_off_after_ms) {
        changes.compare(
            Verb::Changed,
            format_args!("the `hand_off_after` of {tool}, in milliseconds"),
            &json!(old),
            &json!(new),
        );
    }
    for (part, old, new) in [
        ("`task_only`", &json!(old.task_only), &json!(new.task_only)),
        (
            "`raw_output`",
            &json!(old.raw_output),
            &json!(new.raw_output),
        ),
        ("icons", &old.icons, &new.icons),
        ("`_meta`", &old.meta, &new.meta),
    ] {
        changes.compare(
            Verb::Changed,
            format_args!("the {part} of {tool}"),
            old,
            new,
        );
    }

    let paths: BTreeSet<_> = old.arguments.keys().chain(new.arguments.keys()).collect();
    let (old_places, new_places) = (places(old_tool), places(new_tool));
    let none = Unadvertised::default();
    for path in paths {
        // An argument that came or went has a line already.
        if old_places.contains(path) != new_places.contains(path) {
            continue;
        }
        let subject = match path.as_str() {
            "" => format!("the arguments of {tool}"),
            path => format!("argument `{path}` of {tool}"),
        };
        let old = old.arguments.get(path).unwrap_or(&none);
        argument(
            changes,
            &subject,
            old,
            new.arguments.get(path).unwrap_or(&none),
        );
    }
}

/// The path of every place in a tool's advertised arguments.
fn places(tool: &ToolRecord) -> BTreeSet<String> {
    match Checker::new(&tool.input_schema) {
        Ok(checker) => checker.unadvertised().into_keys().collect(),
        Err(_) => BTreeSet::new(),
    }
}

fn argument(changes: &mut Changes, subject: &str, old: &Unadvertised, new: &Unadvertised) {
    for alias in old
        .aliases
        .iter()
        .filter(|alias| !new.aliases.contains(alias))
    {
        changes.push(
            Verb::Removed,
            format_args!("the alias `{alias}` of {subject}"),
        );
    }
    for alias in new
        .aliases
        .iter()
        .filter(|alias| !old.aliases.contains(alias))
    {
        changes.push(
            Verb::Added,
            format_args!("the alias `{alias}` of {subject}"),
        );
    }
    // Words that come or go with their pattern have a line already.
    if !old.expected.is_empty() && !new.expected.is_empty() {
        let (old, new) = (
            json!(old.expected.join("; ")),
            json!(new.expected.join("; ")),
        );
        changes.compare(
            Verb::Reworded,
            format_args!("the `expected` of {subject}"),
            &old,
            &new,
        );
    }
    if old.holds != new.holds && !(old.bounded && new.bounded) {
        let (from, to) = (holds_in_words(&old.holds), holds_in_words(&new.holds));
        let verb = effect_of_width(&old.holds, &new.holds);
        changes.push(
            verb,
            format_args!("what the type of {subject} can hold, from {from} to {to}"),
        );
    }
    changes.of_presence(
        format_args!("the `check` of {subject}"),
        old.checked,
        new.checked,
    );
    let (old, new) = (json!(old.secret), json!(new.secret));
    changes.compare(
        Verb::Changed,
        format_args!("the `secret` of {subject}"),
        &old,
        &new,
    );
}

fn holds_in_words(holds: &[String]) -> String {
    if holds.is_empty() {
        "no limit".to_owned()
    } else {
        holds.join(" or ")
    }
}

fn effect_of_width(old: &[String], new: &[String]) -> Verb {
    let range = |holds: &[String]| -> Option<RangeInclusive<i128>> {
        let [only] = holds else { return None };
        let (min, max) = only.split_once("..=")?;
        Some(min.parse().ok()?..=max.parse().ok()?)
    };
    let (Some(old), Some(new)) = (range(old), range(new)) else {
        return Verb::Changed;
    };
    let is_within = |inner: &RangeInclusive<i128>, outer: &RangeInclusive<i128>| {
        outer.contains(inner.start()) && outer.contains(inner.end())
    };
    Verb::of_inclusion(is_within(&new, &old), is_within(&old, &new))
}

fn rate_limit(
    changes: &mut Changes,
    owner: &str,
    old: Option<RateRecord>,
    new: Option<RateRecord>,
) {
    if old == new {
        return;
    }
    let verb = match (old, new) {
        (Some(old), Some(new)) => {
            Verb::of_inclusion(allows_all_of(old, new), allows_all_of(new, old))
        }
        (_, new) => Verb::of_inclusion(new.is_some(), new.is_none()),
    };
    let (from, to) = (rate_in_words(old), rate_in_words(new));
    changes.push(
        verb,
        format_args!("the rate limit of {owner}, from {from} to {to}"),
    );
}

/// Whether one limit allows as large a burst as another, and as many calls over time.
fn allows_all_of(wide: RateRecord, narrow: RateRecord) -> bool {
    let product = |calls: Whole, period: Whole| u128::from(calls.0) * u128::from(period.0);
    wide.calls >= narrow.calls
        && product(wide.calls, narrow.period_ms) >= product(narrow.calls, wide.period_ms)
}

fn rate_in_words(rate: Option<RateRecord>) -> String {
    let Some(rate) = rate else {
        return "none".to_owned();
    };
    let calls = u32::try_from(rate.calls.0).unwrap_or(u32::MAX);
    Rate::new(calls, duration(rate.period_ms)).to_string()
}

fn duration(milliseconds: Whole) -> Duration {
    Duration::from_millis(milliseconds.0)
}
