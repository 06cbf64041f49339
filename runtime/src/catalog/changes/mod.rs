//! The differences between two catalogues, as lines for a changelog.

mod change;
mod failures;
mod renames;
mod schemas;
mod settings;

use std::collections::BTreeSet;

use self::change::Verb::{Added, Changed, Removed, Reworded};
pub use self::change::{Change, Origin};
use self::change::{Changes, Subject, Verb};
use self::schemas::Side;
use super::record::{Records, ToolRecord};
use crate::text::words::ticked;

pub(super) fn between(old: &Records, new: &Records) -> Vec<Change> {
    let mut changes = Changes::default();
    for tool in old.tools.iter().chain(&new.tools) {
        let mut subject = changes.about(origin_of(tool), format!("tool `{}`", tool.name));
        if new.tool(&tool.name).is_none() {
            subject.say(Removed, "");
        } else if old.tool(&tool.name).is_none() {
            subject.say(Added, "");
        }
    }
    let mut kept = Vec::new();
    for old_tool in &old.tools {
        if let Some(new_tool) = new.tool(&old_tool.name) {
            of_tool(&mut changes, old_tool, new_tool);
            kept.push(new_tool.name.as_str());
        }
    }
    if let (Some(old), Some(new)) = (&old.settings, &new.settings) {
        settings::of_server(&mut changes, old, new);
    }
    failures::add(&mut changes, &kept, old, new);

    let mut changes = changes.0;
    changes.sort_by_key(|change| change.verb);
    changes.dedup();
    changes
}

fn origin_of(tool: &ToolRecord) -> Origin {
    if tool.by_toolfix {
        Origin::Library
    } else {
        Origin::Author
    }
}

fn of_tool(changes: &mut Changes, old: &ToolRecord, new: &ToolRecord) {
    let name = &new.name;
    let mut tool = changes.about(origin_of(new), ticked(name));
    tool.compare(Reworded, "title", &old.title, &new.title);
    tool.compare(Reworded, "description", &old.description, &new.description);
    tool.compare(Changed, "hints", &old.annotations, &new.annotations);
    tool.compare(Changed, "`check_with`", &old.check_with, &new.check_with);
    scopes(&mut tool, old.scope.as_deref(), new.scope.as_deref());
    let (had, has) = (old.has_unlisted_failures, new.has_unlisted_failures);
    tool.presence("run-time failures", had, has);

    let (old_input, new_input) = (&old.input_schema, &new.input_schema);
    schemas::add(changes, name, Side::Arguments, old_input, new_input);
    match (&old.output_schema, &new.output_schema) {
        (Some(old), Some(new)) => schemas::add(changes, name, Side::Result, old, new),
        (old, new) => {
            let mut tool = changes.about(Origin::Both, ticked(name));
            tool.presence("output schema", old.is_some(), new.is_some());
        }
    }
    settings::of_tool(changes, old, new);
}

/// A caller needs every scope, so each one more is stricter. Their order makes no difference.
fn scopes(tool: &mut Subject, old: Option<&str>, new: Option<&str>) {
    let old_set: BTreeSet<_> = old.unwrap_or_default().split_whitespace().collect();
    let new_set: BTreeSet<_> = new.unwrap_or_default().split_whitespace().collect();
    if old_set != new_set {
        let verb = Verb::of_inclusion(new_set.is_superset(&old_set), new_set.is_subset(&old_set));
        tool.compare(verb, "scope", old, new);
    }
}
