//! The differences between two catalogues, as lines for a changelog.

mod failures;
mod renames;
mod schemas;
mod settings;

use std::collections::BTreeSet;
use std::fmt;

use serde_json::{Value, json};

use self::schemas::Side;
use super::record::{Records, ToolRecord};
use crate::text::{escape_controls, escape_to_one_line};

/// One difference between two catalogues. It displays as a line for a changelog, such as
/// ``Removed: failure `sold_out` of `book_flight`.``
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    verb: Verb,
    detail: String,
    origin: Origin,
}

/// Who made a change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Origin {
    #[default]
    Author,
    /// It came with an upgrade of toolfix.
    Library,
}

impl Change {
    pub(crate) fn origin(&self) -> Origin {
        self.origin
    }
}

/// Those most likely to break a caller come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Verb {
    Removed,
    MovedChannel,
    Stricter,
    Changed,
    Reworded,
    Looser,
    Added,
}

impl Verb {
    /// A change that refuses some calls and lets others in is neither stricter nor looser.
    fn of_inclusion(only_refuses_more: bool, only_allows_more: bool) -> Self {
        match (only_refuses_more, only_allows_more) {
            (true, false) => Self::Stricter,
            (false, true) => Self::Looser,
            _ => Self::Changed,
        }
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verb = match self.verb {
            Verb::Removed => "Removed",
            Verb::MovedChannel => "Moved channel",
            Verb::Stricter => "Made stricter",
            Verb::Changed => "Changed",
            Verb::Reworded => "Reworded",
            Verb::Looser => "Made looser",
            Verb::Added => "Added",
        };
        write!(f, "{verb}: {}.", self.detail)
    }
}

#[derive(Default)]
struct Changes {
    found: Vec<Change>,
    /// Who made the changes that are being pushed.
    origin: Origin,
}

pub(super) fn between(old: &Records, new: &Records) -> Vec<Change> {
    let mut changes = Changes::default();
    for tool in &old.tools {
        match new.tools.iter().find(|it| it.name == tool.name) {
            Some(kept) => changes.of_tool(tool, kept),
            None => changes.push(Verb::Removed, format_args!("tool `{}`", tool.name)),
        }
    }
    for tool in new
        .tools
        .iter()
        .filter(|tool| old.tools.iter().all(|it| it.name != tool.name))
    {
        changes.push(Verb::Added, format_args!("tool `{}`", tool.name));
    }
    if let (Some(old), Some(new)) = (&old.settings, &new.settings) {
        settings::of_server(&mut changes, old, new);
    }
    failures::add(&mut changes, old, new);
    changes.found.sort_by_key(|change| change.verb);
    changes.found.dedup();
    changes.found
}

impl Changes {
    fn push(&mut self, verb: Verb, detail: impl fmt::Display) {
        self.found.push(Change {
            origin: self.origin,
            verb,
            detail: escape_to_one_line(&escape_controls(&detail.to_string())).into_owned(),
        });
    }

    /// Says nothing if the values are equal. `null` stands for none.
    fn compare(&mut self, verb: Verb, what: impl fmt::Display, old: &Value, new: &Value) {
        let shown = |value: &Value| {
            if value.is_null() {
                "none".to_owned()
            } else {
                value.to_string()
            }
        };
        if !crate::schema::equal(old, new) {
            self.push(
                verb,
                format_args!("{what}, from {} to {}", shown(old), shown(new)),
            );
        }
    }

    fn of_tool(&mut self, old: &ToolRecord, new: &ToolRecord) {
        let tool = format!("`{}`", new.name);
        for (verb, part, old, new) in [
            (Verb::Reworded, "title", json!(old.title), json!(new.title)),
            (
                Verb::Reworded,
                "description",
                json!(old.description),
                json!(new.description),
            ),
            (
                Verb::Changed,
                "hints",
                json!(old.annotations),
                json!(new.annotations),
            ),
            (
                Verb::Changed,
                "`check_with`",
                json!(old.check_with),
                json!(new.check_with),
            ),
        ] {
            self.compare(verb, format_args!("the {part} of {tool}"), &old, &new);
        }
        if let Some(verb) = effect_of_scopes(old.scope.as_deref(), new.scope.as_deref()) {
            self.compare(
                verb,
                format_args!("the scope of {tool}"),
                &json!(old.scope),
                &json!(new.scope),
            );
        }
        schemas::add(
            self,
            &tool,
            Side::Arguments,
            &old.input_schema,
            &new.input_schema,
        );
        match (&old.output_schema, &new.output_schema) {
            (Some(old), Some(new)) => schemas::add(self, &tool, Side::Result, old, new),
            (Some(old), None) if is_schema_of_rmcp_content(old) => {
                self.made_by(Origin::Library, |changes| {
                    changes.push(Verb::Removed, format_args!("the output schema of {tool}"));
                })
            }
            (old, new) => self.of_presence(
                format_args!("the output schema of {tool}"),
                old.is_some(),
                new.is_some(),
            ),
        }
        settings::of_tool(self, old, new);
        let unlisted = format!("failures of {tool} that are made at run time");
        self.of_presence(
            unlisted,
            old.has_unlisted_failures,
            new.has_unlisted_failures,
        );
    }

    fn of_presence(&mut self, what: impl fmt::Display, was_there: bool, is_there: bool) {
        if was_there != is_there {
            self.push(if is_there { Verb::Added } else { Verb::Removed }, what);
        }
    }

    /// Runs `push` with the changes that it finds put down to this origin.
    fn made_by(&mut self, origin: Origin, push: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.origin, origin);
        push(self);
        self.origin = outer;
    }
}

/// A caller needs every scope, so each one more is stricter. Their order makes no difference.
fn effect_of_scopes(old: Option<&str>, new: Option<&str>) -> Option<Verb> {
    let old: BTreeSet<_> = old.unwrap_or_default().split_whitespace().collect();
    let new: BTreeSet<_> = new.unwrap_or_default().split_whitespace().collect();
    if old == new {
        return None;
    }
    Some(Verb::of_inclusion(
        new.is_superset(&old),
        new.is_subset(&old),
    ))
}

/// The first release took rmcp's result types for data, and advertised their schema.
fn is_schema_of_rmcp_content(schema: &Value) -> bool {
    let text = schema.to_string();
    text.contains(r#""resource_link""#) && text.contains(r#""mimeType""#)
}
