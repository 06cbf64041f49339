//! The differences between the failures of two catalogues.
//!
//! Many tools share an error type, so one edit shows in each of them. It gets one line, which names
//! those tools.

use std::collections::BTreeSet;

use super::change::Verb::{Added, Changed, MovedChannel, Removed, Reworded};
use super::change::{Change, Changes, Origin};
use super::renames::{names_in_braces, with_new_field_names};
use crate::catalog::record::{FailureRecord, FieldRecord, Records, SharedFailure, Words};
use crate::text::words::{first_few, series, ticked};

/// Stands in a line for the tools that have the failure, until they are all known.
const OWNERS: &str = "<owners>";
const OWNERS_LISTED: usize = 4;

/// Compares the author's failures, or the library's.
struct Comparison {
    /// Who writes their messages and fixes.
    words: Origin,
    /// Who settles the parts that are fitted to each tool.
    fitting: Origin,
    /// A file of toolfix 0.1.0 does not have a failure's fields, wait and separate fixes.
    has_details: bool,
}

/// `tools` are those that both catalogues have.
pub(super) fn add(changes: &mut Changes, tools: &[&str], old: &Records, new: &Records) {
    let has_details = old.settings.is_some() && new.settings.is_some();
    let authors = Comparison {
        words: Origin::Author,
        fitting: Origin::Both,
        has_details,
    };
    let librarys = Comparison {
        words: Origin::Library,
        fitting: Origin::Library,
        has_details,
    };
    authors.add(changes, tools, &old.failures, &new.failures);
    let (old, new) = (&old.toolfix, &new.toolfix);
    librarys.add(changes, tools, &old.failures, &new.failures);
    for change in librarys.lists(&old.errors, &new.errors) {
        push_with_owners(changes, change, "the server");
    }
}

fn push_with_owners(changes: &mut Changes, mut change: Change, owners: &str) {
    change.detail = change.detail.replacen(OWNERS, owners, 1);
    changes.0.push(change);
}

fn subject(failure: &Words) -> String {
    format!("failure `{}` of {OWNERS}", failure.code)
}

impl Comparison {
    fn add(
        &self,
        changes: &mut Changes,
        tools: &[&str],
        old: &[SharedFailure],
        new: &[SharedFailure],
    ) {
        let mut found: Vec<(Change, BTreeSet<&str>)> = Vec::new();
        for &tool in tools {
            for change in self.lists(&self.of_tool(old, tool), &self.of_tool(new, tool)) {
                if let Some((_, owners)) = found.iter_mut().find(|(known, _)| *known == change) {
                    owners.insert(tool);
                } else {
                    found.push((change, BTreeSet::from([tool])));
                }
            }
        }
        for (change, owners) in found {
            let names = owners.iter().map(ticked);
            let owners = if owners.len() > OWNERS_LISTED {
                first_few(names, OWNERS_LISTED)
            } else {
                series(names, "and")
            };
            push_with_owners(changes, change, &owners);
        }
    }

    /// A tool's failures, with only the parts that both catalogues record.
    fn of_tool(&self, failures: &[SharedFailure], tool: &str) -> Vec<FailureRecord> {
        let mut records = BTreeSet::new();
        for mut record in failures.iter().flat_map(|failure| failure.of_tool(tool)) {
            if !self.has_details {
                record.words.fields.clear();
                record.words.retry_after_ms = None;
                record.words.alternatives.clear();
            }
            records.insert(record);
        }
        records.into_iter().collect()
    }

    /// Two error types may use one code. So the failures that are unchanged are set aside, and
    /// each of the others is compared with the one of its code that is most like it.
    fn lists(&self, old: &[FailureRecord], new: &[FailureRecord]) -> Vec<Change> {
        let is_unchanged = |old: &FailureRecord, new: &FailureRecord| {
            old.words.code == new.words.code && self.differences(old, new).is_empty()
        };
        let mut lost: Vec<_> = old.iter().collect();
        lost.retain(|old| !new.iter().any(|new| is_unchanged(old, new)));
        let mut gained: Vec<_> = new.iter().collect();
        gained.retain(|new| !old.iter().any(|old| is_unchanged(old, new)));

        let mut changes = Changes::default();
        for failure in lost {
            let successor = (0..gained.len())
                .filter(|at| gained[*at].words.code == failure.words.code)
                .min_by_key(|at| self.differences(failure, gained[*at]).len());
            if let Some(at) = successor {
                let successor = gained.remove(at);
                changes.0.extend(self.differences(failure, successor));
            } else {
                let origin = self.origin_of_absence(failure, new);
                changes
                    .about(origin, subject(&failure.words))
                    .say(Removed, "");
            }
        }
        for failure in gained {
            let origin = self.origin_of_absence(failure, old);
            changes
                .about(origin, subject(&failure.words))
                .say(Added, "");
        }
        changes.0
    }

    /// If the list has the failure's words, it lacks only this way of fitting them to the tool.
    fn origin_of_absence(&self, failure: &FailureRecord, list: &[FailureRecord]) -> Origin {
        if list.iter().any(|other| other.words == failure.words) {
            self.fitting
        } else {
            self.words
        }
    }

    fn differences(&self, old: &FailureRecord, new: &FailureRecord) -> Vec<Change> {
        let mut changes = Changes::default();
        let subject = subject(&new.words);
        let (from, to) = (old.words.channel_in_words(), new.words.channel_in_words());
        if from != to {
            let mut failure = changes.about(self.words, subject);
            failure.say(MovedChannel, &format!(", from {from} to {to}"));
            return changes.0;
        }

        let old = &with_new_field_names(old, new);
        self.compare_words(&mut changes, &old.words, &new.words);

        let origin_of_step = self.origin_of_step(old, new);
        let (old, new) = (&old.fitting, &new.fitting);
        let mut fitting = changes.about(self.fitting, &subject);
        fitting.compare(Changed, "`param`", &old.param, &new.param);
        fitting.compare(Changed, "`then`", &old.then, &new.then);
        fitting.compare(Changed, "links", &old.links, &new.links);
        let mut step = changes.about(origin_of_step, subject);
        let (from, to) = (&old.closing_step, &new.closing_step);
        step.compare(Reworded, "closing step", from, to);
        changes.0
    }

    /// The words of a closing step are the library's, but it fills them with the author's wait and
    /// `check_with`. If those and the step are the same, only the library can have changed it.
    fn origin_of_step(&self, old: &FailureRecord, new: &FailureRecord) -> Origin {
        let has_same_wait =
            self.has_details && old.words.retry_after_ms == new.words.retry_after_ms;
        let (old, new) = (&old.fitting, &new.fitting);
        let has_same_fields =
            names_in_braces(&old.closing_step) == names_in_braces(&new.closing_step);
        if has_same_wait && has_same_fields && old.then == new.then && old.links == new.links {
            Origin::Library
        } else {
            self.fitting
        }
    }

    fn compare_words(&self, changes: &mut Changes, old: &Words, new: &Words) {
        let subject = subject(new);
        let mut words = changes.about(self.words, &subject);
        words.compare(Reworded, "message", &old.message, &new.message);
        words.compare(Reworded, "fix", &old.fix, &new.fix);
        // The same words as one fix or as two are left out at different times.
        if old.fix == new.fix {
            words.compare(Changed, "fixes", &old.alternatives, &new.alternatives);
        }
        words.compare(Changed, "kind", &old.kind, &new.kind);
        words.compare(Changed, "conditions", conditions(old), conditions(new));
        let (from, to) = (old.retry_after_ms, new.retry_after_ms);
        words.compare(Changed, "wait in milliseconds", from, to);

        let all = old.fields.iter().chain(&new.fields);
        let names: BTreeSet<_> = all.map(|field| &field.name).collect();
        for name in names {
            let (old, new) = (field(old, name), field(new, name));
            let mut failure = changes.about(self.words, &subject);
            failure.presence(&format!("detail `{name}`"), old.detail, new.detail);
            let mut field = changes.about(self.words, format!("`{{{name}}}` in {subject}"));
            field.compare(Changed, "format", old.formats, new.formats);
            field.compare(Changed, "`verbatim`", old.verbatim, new.verbatim);
        }
    }
}

/// A field that the failure lacks reads like one that never reaches the model.
fn field(failure: &Words, name: &str) -> FieldRecord {
    let found = failure.fields.iter().find(|field| field.name == name);
    found.cloned().unwrap_or_default()
}

/// Without their spaces, since rustc's versions space the same source differently.
fn conditions(failure: &Words) -> Vec<String> {
    let all = failure.conditions.iter();
    all.map(|when| when.split_whitespace().collect()).collect()
}
