//! Which branch of a union the caller aimed at, when the value passes none.
//!
//! "It matches no branch" gives a model nothing to mend, and gives repair no declared type to go
//! by. So one branch is chosen, and the value is repaired or explained against it alone. These
//! tests are tried in order, and the first that leaves one candidate decides:
//!
//! 1. The JSON type. For a list, then the type of its first item.
//! 2. For an object, a tag: a required property with an `enum` or a `const`, on which the
//!    candidates differ.
//! 3. For an object, the best [`Score`] for its keys.
//!
//! Take `null | {kind: "circle", radius} | {kind: "square", side}`, and the value
//! `{"kind": "Circle", "radius": []}`. The type rules out `null`. `kind` is a tag, and `"Circle"`
//! names the circle but for its case, so the model is told about `radius`. With `"kind": "oval"`,
//! the tag itself is the problem. If the branches had no tag, the circle would win on its score,
//! since only it declares `radius`. A tie chooses nothing, because the model would follow a guess.

use std::borrow::Cow;
use std::cmp::Reverse;

use crate::json::{Fields, Json};
use crate::schema::{Checker, Id, Object, Property, Types, equal};
use crate::text::near::{only, same_but_for_case, same_but_for_style};

/// What a sent key adds to the score of a candidate that declares it.
const DECLARED_KEY_POINTS: usize = 3;
/// What it adds besides, if its value has the declared type.
const RIGHT_TYPE_POINTS: usize = 1;

/// Why no branch of a union was chosen.
pub(super) enum Undecided<'v> {
    /// The key that tells the branches apart is missing, or has a value that none of these schemas
    /// allows.
    Tag { key: &'v str, tags: Vec<Id> },
    /// Nothing in the value points to one branch.
    NoBranch,
    /// The value passes more than one branch of a `oneOf`.
    SeveralBranches,
}

/// Whether this is what clients send for an optional argument that they mean to leave out.
pub(super) fn is_blank(value: &Json) -> bool {
    value.is_null() || matches!(value.as_str(), Some("" | "null"))
}

/// Whether this is one of the ways in which models write "none", when they could have sent `null`.
pub(super) fn may_stand_for_none(value: &Json) -> bool {
    const WORDS: [&str; 6] = ["", "null", "none", "nil", "undefined", "n/a"];
    match value {
        Json::String(text) => WORDS
            .iter()
            .any(|word| text.trim().eq_ignore_ascii_case(word)),
        Json::Array(items) => items.is_empty(),
        Json::Object(fields) => fields.is_empty(),
        Json::Number(number) => number.as_f64() == Some(0.0),
        Json::Bool(is_true) => !is_true,
        Json::Null => false,
    }
}

/// Whether every string that these schemas allow is listed, as the unit variants of an enum are.
pub(super) fn takes_only_members(checker: &Checker, ids: &[Id]) -> bool {
    checker.with_conjuncts(ids).into_iter().any(|id| {
        let node = &checker[id];
        !node.allowed_types.has_any(Types::STRING)
            || node.members.is_some()
            || node.unions().iter().any(|union| {
                union
                    .branches
                    .iter()
                    .all(|branch| takes_only_members(checker, &[*branch]))
            })
    })
}

/// Adds the branches that allow this type. A branch that is nothing but a union stands for its own
/// branches.
pub(super) fn add_candidates(
    checker: &Checker,
    branches: &[Id],
    types: Types,
    candidates: &mut Vec<Id>,
) {
    for &id in branches {
        let node = &checker[id];
        if !node.allowed_types.has_any(types) {
            continue;
        }
        let has_no_rules =
            node.object.is_none() && node.list.is_none() && node.conjuncts().next().is_none();
        if has_no_rules && let [inner] = node.unions() {
            add_candidates(checker, &inner.branches, types, candidates);
        } else if !candidates.contains(&id) {
            candidates.push(id);
        }
    }
}

/// The one candidate that the value points to.
pub(super) fn choose<'v>(
    checker: &'v Checker,
    candidates: &[Id],
    value: &Json,
) -> Result<Id, Undecided<'v>> {
    if let [id] = candidates {
        return Ok(*id);
    }
    match value {
        Json::Object(fields) => choose_for_object(checker, candidates, fields),
        Json::Array(items) => {
            let fitting = candidates
                .iter()
                .copied()
                .filter(|id| fits_first_item(checker, *id, items));
            only(fitting).ok_or(Undecided::NoBranch)
        }
        _ => Err(Undecided::NoBranch),
    }
}

/// The properties that these nodes declare.
pub(super) fn properties(checker: &Checker, ids: Vec<Id>) -> impl Iterator<Item = &Property> {
    ids.into_iter()
        .filter_map(|id| checker[id].object.as_deref())
        .flat_map(Object::declared)
}

/// The properties that a branch has whichever way its own unions go.
pub(super) fn fixed_properties(checker: &Checker, branch: Id) -> impl Iterator<Item = &Property> {
    properties(checker, checker.with_conjuncts(&[branch]))
}

/// Adds the properties that all the candidates declare alike. They can be checked without choosing
/// a branch.
pub(super) fn add_common_properties<'v>(
    checker: &'v Checker,
    candidates: &[Id],
    common: &mut Vec<&'v Property>,
) {
    let Some((first, others)) = candidates.split_first() else {
        return;
    };
    for property in fixed_properties(checker, *first) {
        if others
            .iter()
            .all(|other| declares_alike(checker, *other, property))
        {
            common.push(property);
        }
    }
}

fn declares_alike(checker: &Checker, branch: Id, property: &Property) -> bool {
    fixed_properties(checker, branch).any(|own| {
        own.name == property.name && own.node == property.node && own.required == property.required
    })
}

/// Whether the value has one of these types, or would once a client's quoting is undone.
fn has_type(allowed_types: Types, value: &Json) -> bool {
    let unquoted = match value.as_str().map(str::trim_start) {
        Some("true" | "false" | "True" | "False") => Types::BOOLEAN,
        Some(text) if text.starts_with('[') => Types::ARRAY,
        Some(text) if text.starts_with('{') => Types::OBJECT,
        Some(text) if text.starts_with(|c: char| c == '-' || c.is_ascii_digit()) => Types::NUMBER,
        _ => Types::NONE,
    };
    allowed_types.has_any(Types::of(value) | unquoted)
}

fn fits_first_item(checker: &Checker, branch: Id, items: &[Json]) -> bool {
    let Some(first) = items.first() else {
        return false;
    };
    let item_ids: Vec<Id> = checker
        .with_conjuncts(&[branch])
        .into_iter()
        .filter_map(|id| checker[id].list.as_ref()?.item(0))
        .collect();
    has_type(checker.allowed_types(&item_ids), first)
}

/// A branch that allows objects.
struct Candidate<'v> {
    id: Id,
    /// All that it may have, through its own unions too.
    properties: Vec<&'v Property>,
}

/// How well a candidate fits an object's keys. Greater is better, and the first field counts first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Score {
    /// For the sent keys that it declares.
    points: usize,
    /// How many of its required keys were not sent.
    missing: Reverse<usize>,
}

impl<'v> Candidate<'v> {
    fn new(checker: &'v Checker, id: Id) -> Self {
        let properties = properties(checker, checker.with_branches(&[id])).collect();
        Self { id, properties }
    }

    /// The schemas of this key, where it is required and has a fixed set of values.
    fn tags(&self, checker: &Checker, key: &str) -> Vec<Id> {
        let mut tags = Vec::new();
        for property in &self.properties {
            if property.name == key && property.required && checker[property.node].members.is_some()
            {
                tags.push(property.node);
            }
        }
        tags
    }

    fn score(&self, checker: &Checker, fields: &Fields) -> Score {
        let mut points = 0;
        for (key, value) in fields {
            if !is_blank(value) {
                points += self.points_for(checker, key, value);
            }
        }
        let missing = fixed_properties(checker, self.id)
            .filter(|property| property.required && fields.get(&property.name).is_none_or(is_blank))
            .count();
        Score {
            points,
            missing: Reverse(missing),
        }
    }

    fn points_for(&self, checker: &Checker, key: &str, value: &Json) -> usize {
        let mut points = 0;
        for property in &self.properties {
            if same_but_for_style(&property.name, key)
                || property.aliases.iter().any(|it| it == key)
            {
                if has_type(checker[property.node].allowed_types, value) {
                    return DECLARED_KEY_POINTS + RIGHT_TYPE_POINTS;
                }
                points = DECLARED_KEY_POINTS;
            }
        }
        points
    }
}

fn choose_for_object<'v>(
    checker: &'v Checker,
    ids: &[Id],
    fields: &Fields,
) -> Result<Id, Undecided<'v>> {
    let mut candidates: Vec<_> = ids.iter().map(|id| Candidate::new(checker, *id)).collect();
    let Some(first) = candidates.first() else {
        return Err(Undecided::NoBranch);
    };
    // Any property of the first candidate may be a tag.
    for property in first.properties.clone() {
        let key = property.name.as_str();
        narrow_by_tag(checker, &mut candidates, key, fields.get(key))?;
    }
    if let [candidate] = candidates.as_slice() {
        return Ok(candidate.id);
    }
    best_scoring(checker, &candidates, fields).ok_or(Undecided::NoBranch)
}

/// If `key` is a tag, keeps only the candidates that its value names.
fn narrow_by_tag<'v>(
    checker: &Checker,
    candidates: &mut Vec<Candidate<'v>>,
    key: &'v str,
    sent: Option<&Json>,
) -> Result<(), Undecided<'v>> {
    let tags: Vec<Vec<Id>> = candidates
        .iter()
        .map(|candidate| candidate.tags(checker, key))
        .collect();
    if !tells_apart(&tags, sent) {
        return Ok(());
    }
    if let Some(sent) = sent {
        let has_exact_match = tags.iter().any(|own| has_member(checker, own, sent, equal));
        let is_same = if has_exact_match { equal } else { is_same_text };
        candidates
            .retain(|candidate| has_member(checker, &candidate.tags(checker, key), sent, is_same));
        if !candidates.is_empty() {
            return Ok(());
        }
    }
    Err(Undecided::Tag {
        key,
        tags: tags.concat(),
    })
}

/// Whether a key serves as a tag. `tags` has its schemas in each candidate.
fn tells_apart(tags: &[Vec<Id>], sent: Option<&Json>) -> bool {
    if tags.iter().all(|own| *own == tags[0]) {
        return false;
    }
    let tagged = tags.iter().filter(|own| !own.is_empty()).count();
    if tagged == tags.len() {
        return true;
    }
    // A flattened `Option` of an enum adds a branch with no tag, which may be meant if no tag was
    // sent.
    tagged > 1 && sent.is_some_and(|sent| !is_blank(sent))
}

fn has_member(
    checker: &Checker,
    tags: &[Id],
    sent: &Json,
    is_same: fn(&Json, &Json) -> bool,
) -> bool {
    tags.iter()
        .filter_map(|id| checker[*id].members.as_ref())
        .flatten()
        .any(|member| is_same(member, sent))
}

/// Whether the two are the same but for case and quotes, as `"Circle"` and `"circle"` are, or `"2"`
/// and `2`.
fn is_same_text(member: &Json, sent: &Json) -> bool {
    !sent.is_array() && !sent.is_object() && same_but_for_case(&as_text(member), &as_text(sent))
}

fn as_text(value: &Json) -> Cow<'_, str> {
    match value {
        Json::String(text) => Cow::Borrowed(text),
        other => Cow::Owned(other.to_string()),
    }
}

/// The candidate with the highest score, unless there is a tie or it declares none of the keys.
fn best_scoring(checker: &Checker, candidates: &[Candidate], fields: &Fields) -> Option<Id> {
    let scores: Vec<Score> = candidates
        .iter()
        .map(|candidate| candidate.score(checker, fields))
        .collect();
    let best = *scores.iter().max()?;
    if best.points == 0 {
        return None;
    }
    let winner = only((0..scores.len()).filter(|at| scores[*at] == best))?;
    Some(candidates[winner].id)
}
