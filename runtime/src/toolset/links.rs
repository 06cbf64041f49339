//! Which tool a link means.
//!
//! A link holds the path of a function, such as `db::Store::drop_table`. That function may be in
//! the toolset under another name, or twice, or not at all. Say that one impl block is mounted
//! twice, as `prod_*` and as `staging_*`. Then from `staging_create_table` the link must mean
//! `staging_drop_table`, and never `prod_drop_table`.

use std::collections::HashMap;

use super::renames::Renames;
use crate::Tool;
use crate::tool::Input;

/// The last step of a link, which is the name that its tool was declared with.
pub(crate) fn declared_name(link: &str) -> &str {
    link.rsplit("::").next().unwrap_or(link)
}

/// Where a tool came from.
#[derive(Clone, Copy, Debug)]
struct Origin {
    /// The path of its function. A dynamic tool has none.
    path: Option<&'static str>,
    /// The address of the value that its method is called on.
    receiver: Option<usize>,
    /// Which `.tools(…)` of the builder brought it.
    batch: usize,
}

impl Origin {
    fn of(tool: &Tool, batch: usize) -> Self {
        let path = match tool.input {
            Input::Declared(declared) => Some(declared.path),
            Input::Schema(_) => None,
        };
        let receiver = tool.receiver.as_ref().map(|receiver| receiver.address);
        Self {
            path,
            receiver,
            batch,
        }
    }

    fn shares_receiver(self, other: Self) -> bool {
        self.receiver.is_some() && self.receiver == other.receiver
    }
}

#[derive(Clone, Debug)]
struct Target {
    name: String,
    origin: Origin,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Links {
    /// The tools made of a function, by its path and also by its declared name, which is all that
    /// `Handles::new` and `Tool::check_with` are given.
    declared: HashMap<&'static str, Vec<Target>>,
    /// Every tool, by its name on the wire.
    by_name: HashMap<String, Origin>,
    renames: Renames,
}

impl Links {
    pub(super) fn add(&mut self, tool: &Tool, batch: usize) {
        let (name, origin) = (tool.info.name(), Origin::of(tool, batch));
        self.by_name.insert(name.to_owned(), origin);
        if let Some(path) = origin.path {
            for key in [path, declared_name(path)] {
                let name = name.to_owned();
                self.declared
                    .entry(key)
                    .or_default()
                    .push(Target { name, origin });
            }
        } else {
            self.renames.add(name, &tool.made_as);
        }
    }

    /// The tool that a word means in run-time text from the tool `from`. `is_link` says that it is
    /// known to name some tool.
    pub(super) fn resolve_word(&self, word: &str, from: &str, is_link: bool) -> Option<&str> {
        let renames = &self.renames;
        let here = || {
            let exact = self.by_name.get_key_value(word);
            let exact = exact.map(|(name, _)| name.as_str());
            exact.or_else(|| self.resolve(word, from))
        };
        if let Some(name) = renames.renamed_alike(word, from) {
            return Some(name);
        }
        let is_dynamic = self
            .by_name
            .get(from)
            .is_some_and(|from| from.path.is_none());
        if !is_link || !is_dynamic {
            return here().or_else(|| renames.renamed_alone(word, from));
        }
        // Another server means a tool of its own. One that has that name here may be anyone's.
        let theirs = renames.renamed_alone(word, from);
        if theirs.is_some() || renames.is_of_a_group(from) {
            return theirs;
        }
        here().or_else(|| renames.with_the_same_prefix(word, from))
    }

    /// The tools that a word might give away, though it cannot be shown to mean any.
    pub(super) fn namesakes(&self, word: &str, from: &str) -> Vec<&str> {
        let declared = self.declared.get(word).into_iter().flatten();
        let mut names: Vec<&str> = declared.map(|copy| copy.name.as_str()).collect();
        names.extend(self.renames.made_as(word));
        names.extend(self.renames.with_the_same_prefix(word, from));
        names
    }

    /// The tool that a link means in a failure of the tool `from`.
    pub(super) fn resolve(&self, link: &str, from: &str) -> Option<&str> {
        let (Some(copies), Some(&origin)) = (self.declared.get(link), self.by_name.get(from))
        else {
            return self.resolve_anywhere(link);
        };
        let closeness = |copy: &&Target| {
            (
                copy.name == from,
                copy.origin.shares_receiver(origin),
                copy.origin.batch == origin.batch,
                copy.name == declared_name(link),
            )
        };
        // Of several that are equally close, `max_by_key` takes the last, and the first is wanted.
        let closest = copies.iter().rev().max_by_key(closeness)?;
        if self.is_another_instances(closest.origin, origin) {
            return None;
        }
        Some(&closest.name)
    }

    /// The tool that a link means if it does not matter whose failure it is in: the copy that kept
    /// its name, or else the first.
    pub(super) fn resolve_anywhere(&self, link: &str) -> Option<&str> {
        let name = declared_name(link);
        if let Some(copies) = self.declared.get(link) {
            let kept_its_name = copies.iter().find(|copy| copy.name == name);
            return Some(&kept_its_name.or(copies.first())?.name);
        }
        // A name alone may be one on the wire. And a dynamic tool may stand in for the declared
        // one whose name it takes.
        let (name, origin) = self.by_name.get_key_value(name)?;
        if name == link || origin.path.is_none() {
            Some(name)
        } else {
            None
        }
    }

    /// Whether this is a name alone, as `Handles::new` is given, that no tool here has. Its tool
    /// may be one of the rmcp server that this toolset is mounted in, so the author's word is
    /// taken.
    pub(super) fn is_foreign(&self, link: &str) -> bool {
        declared_name(link) == link && self.resolve_anywhere(link).is_none()
    }

    /// Whether the target is called on another value, which has its own copy of the failing tool.
    /// If staging has no `drop_table`, prod's is no substitute.
    fn is_another_instances(&self, target: Origin, from: Origin) -> bool {
        if target.shares_receiver(from) {
            return false;
        }
        let copies = from.path.and_then(|path| self.declared.get(path));
        copies
            .into_iter()
            .flatten()
            .any(|copy| copy.origin.shares_receiver(target))
    }
}
