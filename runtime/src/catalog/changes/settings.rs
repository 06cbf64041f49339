//! The differences in what callers meet and `tools/list` does not show.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::time::Duration;

use super::change::Verb::{Changed, Looser, Reworded, Stricter};
use super::change::{Changes, Origin, Subject, Verb};
use super::schemas::Side;
use crate::catalog::record::{RateRecord, ServerSettings, ToolRecord, Whole};
use crate::catalog::settings::named_limits;
use crate::schema::{Checker, Unadvertised};
use crate::text::words::{self, ticked};
use crate::{Limits, Rate};

pub(super) fn of_server(changes: &mut Changes, old: &ServerSettings, new: &ServerSettings) {
    let mut server = changes.about(Origin::Author, "the server");
    match (old.strict, new.strict) {
        (false, true) => server.say(Stricter, " no longer repairs arguments"),
        (true, false) => server.say(Looser, " now repairs arguments"),
        _ => {}
    }
    let mut implied = changes.about(Origin::Author, "what scopes imply");
    implied.compare_whole(Changed, &old.scope_implies, &new.scope_implies);
    let mut tests = changes.about(Origin::Author, "the number of `visible_when` tests");
    tests.compare_whole(Changed, old.visibility_tests, new.visibility_tests);
    for (name, default) in named_limits(&Limits::default()) {
        let old = old.limits.get(name).unwrap_or(&default);
        let new = new.limits.get(name).unwrap_or(&default);
        // The other limits only shorten a failure's text.
        let verb = if name.starts_with("argument") || name.starts_with("result") {
            Verb::of_inclusion(new < old, new > old)
        } else {
            Changed
        };
        let mut limit = changes.about(Origin::Author, format!("the limit `{name}`"));
        limit.compare_whole(verb, old, new);
    }
    // This one is recorded even when it is the library's default.
    let mut server = changes.about(Origin::Both, "the server");
    rate_limit(&mut server, Some(old.rate_limit), Some(new.rate_limit));
}

pub(super) fn of_tool(changes: &mut Changes, old_tool: &ToolRecord, new_tool: &ToolRecord) {
    let (Some(old), Some(new)) = (&old_tool.settings, &new_tool.settings) else {
        return;
    };
    let name = &new_tool.name;
    let mut tool = changes.about(Origin::Author, ticked(name));
    rate_limit(&mut tool, old.rate_limit, new.rate_limit);
    timeout(&mut tool, old.timeout_ms, new.timeout_ms);
    tool.compare(Changed, "`task_only`", old.task_only, new.task_only);
    tool.compare(Changed, "`raw_output`", old.raw_output, new.raw_output);
    tool.compare(Changed, "`cancel_safe`", old.cancel_safe, new.cancel_safe);
    tool.compare(Changed, "`asks_first`", old.asks_first, new.asks_first);
    tool.compare(Changed, "icons", &old.icons, &new.icons);
    tool.compare(Changed, "`_meta`", &old.meta, &new.meta);
    match (old.hand_off_after_ms, new.hand_off_after_ms) {
        // This one too may be the library's default.
        (Some(old), Some(new)) => {
            let mut tool = changes.about(Origin::Both, ticked(name));
            tool.compare(Changed, "`hand_off_after` in milliseconds", old, new);
        }
        (old, new) => tool.compare(Changed, "`task`", old.is_some(), new.is_some()),
    }

    let paths: BTreeSet<_> = old.arguments.keys().chain(new.arguments.keys()).collect();
    let (old_places, new_places) = (places(old_tool), places(new_tool));
    let none = Unadvertised::default();
    for path in paths {
        // An argument that came or went has a line already.
        if old_places.contains(path) == new_places.contains(path) {
            let old = old.arguments.get(path).unwrap_or(&none);
            let new = new.arguments.get(path).unwrap_or(&none);
            let place = Side::Arguments.place(name, path);
            argument(&mut changes.about(Origin::Both, place), old, new);
        }
    }
}

/// The path of every place in a tool's advertised arguments.
fn places(tool: &ToolRecord) -> BTreeSet<String> {
    match Checker::new(&tool.input_schema) {
        Ok(checker) => checker.unadvertised().into_keys().collect(),
        Err(_) => BTreeSet::new(),
    }
}

fn argument(argument: &mut Subject, old: &Unadvertised, new: &Unadvertised) {
    for alias in old.aliases.iter().chain(&new.aliases) {
        let (was, is) = (old.aliases.contains(alias), new.aliases.contains(alias));
        argument.presence(&format!("alias `{alias}`"), was, is);
    }
    // Words that come or go with their pattern have a line already.
    if !old.expected.is_empty() && !new.expected.is_empty() {
        let (old, new) = (old.expected.join("; "), new.expected.join("; "));
        argument.compare(Reworded, "`expected`", old, new);
    }
    if old.holds != new.holds && !(old.bounded && new.bounded) {
        let verb = effect_of_width(&old.holds, &new.holds);
        let (from, to) = (holds_in_words(&old.holds), holds_in_words(&new.holds));
        argument.went(verb, "range of the type", &from, &to);
    }
    argument.presence("`check`", old.checked, new.checked);
    argument.compare(Changed, "`secret`", old.secret, new.secret);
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

fn timeout(tool: &mut Subject, old: Option<Whole>, new: Option<Whole>) {
    let verb = match (old, new) {
        _ if old == new => return,
        (Some(old), Some(new)) => Verb::of_inclusion(new < old, new > old),
        _ => Verb::of_inclusion(new.is_some(), new.is_none()),
    };
    let in_words = |timeout| match timeout {
        Some(Whole(milliseconds)) => words::duration(Duration::from_millis(milliseconds)),
        None => "none".to_owned(),
    };
    tool.went(verb, "timeout", &in_words(old), &in_words(new));
}

fn rate_limit(owner: &mut Subject, old: Option<RateRecord>, new: Option<RateRecord>) {
    let verb = match (old, new) {
        _ if old == new => return,
        (Some(old), Some(new)) => {
            Verb::of_inclusion(allows_all_of(old, new), allows_all_of(new, old))
        }
        _ => Verb::of_inclusion(new.is_some(), new.is_none()),
    };
    owner.went(verb, "rate limit", &rate_in_words(old), &rate_in_words(new));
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
    Rate::new(calls, Duration::from_millis(rate.period_ms.0)).to_string()
}
