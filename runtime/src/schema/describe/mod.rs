//! The values that a schema allows, in words.
//!
//! `{"type": "array", "maxItems": 3, "items": {"type": "integer", "minimum":
//! 1}}` reads "a list of at most 3 items, each item an integer of at least 1". Members say the
//! most, so they are tried first, then a union's branches, then the rules for each type.

mod collections;
mod scalars;
mod unions;

use std::ops::RangeInclusive;

use super::{Checker, Id, Node, Number, Types, distinct, equal};
use crate::json::Json;
use crate::text::near::nearest_first;
use crate::text::words::{count, first_few};
use crate::text::{escape_to_one_line, quoted, truncate};

const OR: &str = ", or ";
const MEMBERS: usize = 30;
/// The room for one list of members or of alternatives. A problem has a little more.
const LIST_BYTES: usize = 1200;
const MEMBER_CHARS: usize = 80;
const DESCRIPTION_CHARS: usize = 200;
/// How many lists, maps and unions deep the words go.
const DEPTH: usize = 3;

/// Schemas that all apply to one value.
pub(crate) struct Description<'a> {
    checker: &'a Checker,
    ids: Vec<Id>,
    /// The number that the caller sent. A Rust type's own range is mentioned only if this is
    /// outside it.
    sent: Option<Number>,
    /// The string that the caller sent. Of many members, those nearest to it are shown.
    sent_text: Option<&'a str>,
    depth: usize,
}

fn member(value: &Json) -> String {
    match value {
        Json::String(text) => quoted(&truncate(text, MEMBER_CHARS)),
        _ => truncate(&escape_to_one_line(&value.to_string()), MEMBER_CHARS).into_owned(),
    }
}

/// `1 to 9 items`, or nothing if any number will do.
fn extent(ranges: impl Iterator<Item = RangeInclusive<usize>>, noun: &str) -> Option<String> {
    let (min, max) = ranges.fold((0, usize::MAX), |(min, max), range| {
        (min.max(*range.start()), max.min(*range.end()))
    });
    match (min, max) {
        (0, usize::MAX) => None,
        (_, usize::MAX) => Some(format!("at least {}", count(min, noun))),
        _ if min == max => Some(format!("exactly {}", count(max, noun))),
        (0, _) => Some(format!("at most {}", count(max, noun))),
        _ => Some(format!("{min} to {}", count(max, noun))),
    }
}

/// Whether `sent` may be a number outside the range of a Rust type that the node applies.
fn may_exceed_width(node: &Node, sent: Option<&Json>) -> bool {
    let Some(sent) = sent.and_then(Number::of_json) else {
        return false;
    };
    let width = node.number.as_ref().and_then(|rules| rules.width);
    node.logic.is_some() || width.is_some_and(|width| !width.holds(sent))
}

fn may_have_many_members(node: &Node) -> bool {
    // Fewer than this always fit.
    const FEW: usize = LIST_BYTES / (MEMBER_CHARS + 4);
    node.logic.is_some() || node.members.as_ref().is_some_and(|it| it.len() > FEW)
}

/// How many of these fit in one list. It is at least one.
fn fitting(items: impl Iterator<Item = impl AsRef<str>>, separator: &str) -> usize {
    let mut bytes = 0;
    let fitting = items.take_while(|item| {
        bytes += item.as_ref().len() + separator.len();
        bytes <= LIST_BYTES
    });
    fitting.count().max(1)
}

/// Whether a pattern that may apply gives up on the text.
fn is_too_much_work(checker: &Checker, ids: &[Id], text: &str) -> bool {
    checker
        .with_branches(ids)
        .into_iter()
        .filter_map(|id| checker[id].text.as_ref()?.pattern.as_ref())
        .any(|pattern| pattern.matcher.gives_up_on(text))
}

impl<'a> Description<'a> {
    pub(crate) fn of(checker: &'a Checker, ids: &[Id], sent: Option<&'a Json>) -> Self {
        Self {
            checker,
            ids: checker.with_conjuncts(ids),
            sent: sent.and_then(Number::of_json),
            sent_text: sent.and_then(Json::as_str),
            depth: 0,
        }
    }

    /// The same as `of(..).words()`, but cached in the node where the words do not depend on
    /// `sent`. Callers tend to repeat a mistake.
    pub(crate) fn words_for(checker: &'a Checker, ids: &[Id], sent: Option<&'a Json>) -> String {
        if checker.has_look_around
            && let Some(Json::String(text)) = sent
            && is_too_much_work(checker, ids, text)
        {
            let words = Self::of(checker, ids, None).words();
            return format!(
                "shorter, since checking it against its pattern is too much work, and {words}"
            );
        }
        if let &[id] = ids
            && !may_exceed_width(&checker[id], sent)
            && !(sent.is_some_and(Json::is_string) && may_have_many_members(&checker[id]))
        {
            let words = checker[id]
                .words
                .get_or_init(|| Self::of(checker, ids, None).words());
            return words.clone();
        }
        Self::of(checker, ids, sent).words()
    }

    /// If they are too many to list, those nearest to `sent` come first.
    pub(crate) fn of_members(mut members: Vec<&Json>, sent: Option<&str>) -> String {
        if let [only] = members[..] {
            return member(only);
        }
        let room =
            |members: &[&Json]| fitting(members.iter().take(MEMBERS).map(|it| member(it)), ", ");
        if let Some(sent) = sent.filter(|_| room(&members) < members.len()) {
            let texts = members.iter().map(|it| it.as_str().unwrap_or_default());
            let nearest = nearest_first(sent, &Vec::from_iter(texts));
            let others = (0..members.len()).filter(|at| !nearest.contains(at));
            members = nearest
                .iter()
                .copied()
                .chain(others)
                .map(|at| members[at])
                .collect();
        }
        let listed = first_few(members.iter().map(|it| member(it)), room(&members));
        format!("one of {listed}")
    }

    /// Whether a string's length may be why it failed.
    pub(crate) fn limits_length(checker: &Checker, ids: &[Id]) -> bool {
        checker
            .with_branches(ids)
            .iter()
            .filter_map(|id| checker[*id].text.as_ref())
            .any(|rules| rules.length != (0..=usize::MAX))
    }

    fn inner(&self, ids: &[Id]) -> Self {
        Self {
            ids: self.checker.with_conjuncts(ids),
            depth: self.depth + 1,
            ..*self
        }
    }

    fn nodes(&self) -> impl Iterator<Item = &'a Node> + Clone {
        self.ids.iter().map(|id| &self.checker[*id])
    }

    /// What the author wrote about the value.
    pub(crate) fn authored(&self) -> Option<String> {
        let description = self.nodes().find_map(|node| node.description.as_deref())?;
        Some(truncate(description.trim_end_matches('.'), DESCRIPTION_CHARS).into_owned())
    }

    /// Words that complete "it must be".
    pub(crate) fn words(&self) -> String {
        let allowed_types = self.checker.allowed_types(&self.ids);
        // `null` is seldom what a caller wants to be told to send.
        let allowed_types = if allowed_types == Types::NULL {
            allowed_types
        } else {
            allowed_types.without(Types::NULL)
        };
        let mut words = match self
            .members(allowed_types)
            .or_else(|| self.alternatives(allowed_types))
        {
            Some(words) => words,
            None => self.by_type(allowed_types),
        };
        if self.depth < DEPTH {
            for not in self.nodes().filter_map(|node| node.logic.as_ref()?.not) {
                words += &format!(", but not {}", self.inner(&[not]).words());
            }
        }
        words
    }

    /// The members that every `enum` here has, if there are any.
    fn members(&self, allowed_types: Types) -> Option<String> {
        let mut lists = self.nodes().filter_map(|node| node.members.as_ref());
        let mut members: Vec<_> = lists
            .next()?
            .iter()
            .filter(|value| allowed_types.has_any(Types::of(value)))
            .collect();
        for list in lists {
            members.retain(|value| list.iter().any(|member| equal(member, value)));
        }
        if members.is_empty() {
            return None;
        }
        Some(Self::of_members(members, self.sent_text))
    }

    /// The branches of the first union, if there is one.
    fn alternatives(&self, allowed_types: Types) -> Option<String> {
        if self.depth >= DEPTH {
            return None;
        }
        let union = self.nodes().flat_map(Node::unions).next()?;
        let mut alternatives: Vec<String> = Vec::new();
        for &branch in &union.branches {
            let branch_types = allowed_types & self.checker[branch].allowed_types;
            if branch_types == Types::NONE {
                continue;
            }
            let alone = self.inner(&[branch]);
            let words = if alone.nodes().any(|node| !node.unions().is_empty()) {
                alone.words()
            } else {
                // The rules beside the union apply to each branch too.
                let combined = self.inner(&[&[branch], self.ids.as_slice()].concat());
                combined
                    .members(allowed_types)
                    .unwrap_or_else(|| combined.by_type(branch_types))
            };
            alternatives.push(words);
        }
        if alternatives.is_empty() {
            return None;
        }
        let alternatives = distinct(alternatives);
        if fitting(alternatives.iter(), OR) < alternatives.len() {
            return Some(self.long_union(&union.branches, &alternatives));
        }
        Some(alternatives.join(OR))
    }

    /// The types that some rule here is about.
    fn types_with_rules(&self) -> Types {
        let mut types = Types::NONE;
        for node in self.nodes() {
            if node.text.is_some() {
                types = types | Types::STRING;
            }
            if node.number.is_some() {
                types = types | Types::NUMBER;
            }
            if node.list.is_some() {
                types = types | Types::ARRAY;
            }
            if node.object.is_some() {
                types = types | Types::OBJECT;
            }
        }
        types
    }

    fn by_type(&self, allowed_types: Types) -> String {
        // A schema that names no type still shows, by its rules, which one it is about.
        let is_untyped = allowed_types == Types::ANY.without(Types::NULL);
        let types = if is_untyped {
            self.types_with_rules()
        } else {
            allowed_types
        };
        let mut phrases = Vec::new();
        if types.has_any(Types::STRING) {
            phrases.push(self.text());
        }
        if types.has_any(Types::NUMBER) {
            phrases.push(self.number(types));
        }
        if types.has_any(Types::BOOLEAN) {
            phrases.push("true or false".to_owned());
        }
        if types.has_any(Types::ARRAY) {
            phrases.push(self.list());
        }
        if types.has_any(Types::OBJECT) {
            phrases.push(self.object());
        }
        if !phrases.is_empty() {
            phrases.join(", or ")
        } else if is_untyped {
            "any value".to_owned()
        } else if allowed_types == Types::NULL {
            "null".to_owned()
        } else {
            "left out".to_owned()
        }
    }
}
