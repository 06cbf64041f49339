//! Keys that are lost in a flattened `Option`.
//!
//! ```text
//! struct Purge { table: String, #[serde(flatten)] window: Option<Window> }
//! struct Window { from: u32, to: u32 }
//! ```
//!
//! serde turns any error in `Window` into `None`. That is right if none of its keys was sent, and a
//! loss if one was. The schema shows only two more optional fields. So each optional key is given a
//! second time, with a value that nothing takes, to see who objects:
//!
//! | The decoding | The key |
//! |---|---|
//! | Fails | Is in no such `Option` |
//! | Succeeds, with no new complaint | Is lost: its `Option` had given up by then |
//! | Succeeds, and the new complaint takes the place of another | Is lost: its `Option` gave up later |
//! | Succeeds, with one more complaint | Is in an `Option` that is `Some` |

use std::collections::{BTreeMap, HashMap, HashSet};

use super::edits::{Edits, Key, Position};
use super::error::{Complaint, Complaints};
use super::subject::{Object, Outcome, Subject, TooMuchWork};
use crate::schema::{Checker, Id, Types};

/// Why a flattened `Option` is `None` though one of its keys was sent.
pub(super) enum Reason {
    /// This other field of it was not sent.
    MissingField(&'static str),
    /// Its fields were refused together, as by a `try_from`.
    RefusedAsAWhole,
    RefusedValue,
}

/// The complaints with which a flattened `Option` of one argument may give up. The others are only
/// an untagged enum moving on to its next variant.
#[derive(Debug)]
pub(super) struct Signs {
    /// serde misses an optional field, or an optional enum's tag, only in a flattened `Option`.
    optional_keys: HashSet<String>,
    /// serde cannot read an integer key from its copy, and complains of the shape.
    has_key_pattern: bool,
}

impl Signs {
    pub(super) fn of(checker: &Checker, parts: &[Id]) -> Self {
        let mut signs = Self {
            optional_keys: HashSet::new(),
            has_key_pattern: false,
        };
        for object in parts.iter().flat_map(|id| &checker[*id].object) {
            signs.has_key_pattern |= !object.patterns.is_empty();
            for property in object.declared() {
                if !property.required || checker[property.node].is_constant() {
                    signs.optional_keys.insert(property.name.clone());
                }
            }
        }
        signs
    }

    pub(super) fn are_among(&self, complaints: &Complaints) -> bool {
        complaints.iter().any(|complaint| match complaint {
            Complaint::MissingField(name) => self.optional_keys.contains(name),
            _ => self.is_refusal(complaint),
        })
    }

    fn is_refusal(&self, complaint: Complaint) -> bool {
        match complaint {
            Complaint::Custom(_) | Complaint::OutOfRange(_) => true,
            Complaint::OtherShape => self.has_key_pattern,
            _ => false,
        }
    }
}

/// The objects in an argument that have one schema, and so one Rust type.
struct Kind<'a> {
    nodes: Vec<Id>,
    /// The declared keys that may be in a flattened `Option`.
    optional: Vec<&'a str>,
    /// The keys that are an enum's tag.
    tags: Vec<&'a str>,
    /// The key that names the variant of an externally tagged enum in such an `Option`.
    variant_key: Option<&'a str>,
    /// The fields of a flattened `Option` that serde has missed, here or in another such object.
    missed: Vec<&'static str>,
    /// Where each optional key was sent. `None` has one key of each flattened map.
    sent: BTreeMap<Option<&'a str>, Vec<Key<'a>>>,
}

pub(super) fn lost_key<'a>(
    subject: &Subject<'a>,
    as_sent: &Complaints,
) -> Result<Option<(Key<'a>, Reason)>, TooMuchWork> {
    let checker = subject.checker;
    let has_refusal = as_sent
        .iter()
        .any(|it| subject.decoder.signs.is_refusal(it));
    // For each type inside a flattened `Option`, the keys of that `Option` which lead to it.
    let mut outer_keys: HashMap<Id, Vec<Key>> = HashMap::new();
    let kinds = kinds(subject, as_sent);
    for (index, kind) in kinds.iter().enumerate() {
        // An outer kind is asked too, to learn whether the inner ones are in an `Option` of its
        // own.
        if !has_refusal && kinds[index..].iter().all(|kind| kind.missed.is_empty()) {
            break;
        }
        let sentinels = outer_keys.remove(&kind.nodes[0]).unwrap_or_default();
        let inquiry = Inquiry::new(subject, as_sent, kind, has_refusal, sentinels)?;
        for (&name, keys) in &kind.sent {
            if inquiry.is_ordinary(keys[0])? {
                continue;
            }
            if let Some(found) = subject.search(keys, &|keys| inquiry.reason(keys))? {
                return Ok(Some(found));
            }
            for object in kind.nodes.iter().flat_map(|id| &checker[*id].object) {
                let property = name.and_then(|name| object.property(name));
                let values = property.map(|it| it.node).or(object.additional);
                for id in values.into_iter().flat_map(|id| checker.with_parts_of(id)) {
                    outer_keys.entry(id).or_default().extend(keys);
                }
            }
        }
    }
    Ok(None)
}

/// Outer kinds come before those inside them.
fn kinds<'a>(subject: &Subject<'a>, as_sent: &Complaints) -> Vec<Kind<'a>> {
    let checker = subject.checker;
    let mut kinds = Vec::new();
    let mut indices = HashMap::new();
    subject.for_each_object(&mut |object| {
        let index = indices.entry(object.resolved.nodes.clone());
        let index = *index.or_insert_with(|| {
            kinds.push(Kind::of(checker, &object, as_sent));
            kinds.len() - 1
        });
        let kind = &mut kinds[index];
        for key in object.keys() {
            // Clients send `null` for what they leave out.
            let clears = |id: &Id| checker[*id].null_clears;
            if kind.optional.contains(&key.name)
                && (!key.value().is_null()
                    || object.resolved.field(key.name).ids.iter().any(clears))
            {
                kind.sent.entry(Some(key.name)).or_default().push(key);
            }
        }
        if let Some(key) = object.keys_of_flattened_map(checker).pop() {
            kind.sent.entry(None).or_default().push(key);
        }
    });
    kinds
}

impl<'a> Kind<'a> {
    fn of(checker: &'a Checker, object: &Object<'_, 'a>, as_sent: &Complaints) -> Self {
        let resolved = object.resolved;
        // A flattened `Option` of an enum is a union whose last branch has only the other fields.
        let unions = resolved.nodes.iter().flat_map(|id| checker[*id].unions());
        let mut without_enum: Vec<Id> = Vec::new();
        for union in unions.filter(|union| !union.exclusive) {
            without_enum.extend(union.branches.last().filter(|last| {
                let last = &checker[**last];
                last.variant_name.is_none() && last.allowed_types.has_any(Types::OBJECT)
            }));
        }
        let is_of_enum = |name: &str| {
            let mut branches = without_enum.iter();
            branches.any(|branch| checker.property(*branch, name).is_none())
        };
        let mut optional = resolved.names();
        optional.retain(|name| !resolved.requires(name) || is_of_enum(name));

        let tags = resolved
            .declared()
            .filter(|it| checker[it.node].is_constant());
        let tags: Vec<&str> = tags.map(|property| property.name.as_str()).collect();
        let is_untagged = resolved
            .nodes
            .iter()
            .any(|id| checker[*id].variant_name.is_some());
        let variant_key = optional
            .iter()
            .copied()
            .find(|name| resolved.requires(name));

        let mut missed = Vec::new();
        for complaint in as_sent.iter() {
            if let Complaint::MissingField(name) = complaint {
                let mut properties = resolved.declared().chain(resolved.declared_in_branches());
                let is_optional = properties
                    .any(|it| it.name == name && (!it.required || checker[it.node].is_constant()));
                missed.extend(is_optional.then_some(name));
            }
        }
        Self {
            nodes: resolved.nodes.clone(),
            variant_key: variant_key.filter(|_| tags.is_empty() && !is_untagged),
            optional,
            tags,
            missed,
            sent: BTreeMap::new(),
        }
    }
}

/// The questions about one kind of object.
struct Inquiry<'q, 'a> {
    subject: &'q Subject<'a>,
    kind: &'q Kind<'a>,
    has_refusal: bool,
    /// If the objects are inside another flattened `Option`, that swallows their errors too. So its
    /// keys are given again as well: it objects to them only if it has read these objects safely.
    sentinels: Vec<Key<'a>>,
    objections: Vec<Complaint>,
    /// The complaints with only the sentinels added.
    baseline: Complaints,
}

impl<'q, 'a> Inquiry<'q, 'a> {
    fn new(
        subject: &'q Subject<'a>,
        as_sent: &Complaints,
        kind: &'q Kind<'a>,
        has_refusal: bool,
        sentinels: Vec<Key<'a>>,
    ) -> Result<Self, TooMuchWork> {
        let mut baseline = as_sent.clone();
        if !sentinels.is_empty() {
            let mut edits = Edits::default();
            edits.spoil(&sentinels, Position::Last);
            baseline = subject.read(&edits)?.complaints;
        }
        Ok(Self {
            subject,
            kind,
            has_refusal,
            sentinels,
            objections: baseline.beyond(as_sent).collect(),
            baseline,
        })
    }

    /// The complaints once each key is given again, or `None` if its own object does not swallow
    /// them.
    fn ask(&self, keys: &[Key<'a>], position: Position) -> Result<Option<Complaints>, TooMuchWork> {
        let mut edits = Edits::default();
        edits.spoil(&self.sentinels, Position::Last);
        // An enum reads only the first key that names a variant.
        if Some(keys[0].name) == self.kind.variant_key {
            edits.spoil(keys, Position::First);
        } else {
            edits.spoil(keys, position);
        }
        let Outcome { result, complaints } = self.subject.read(&edits)?;
        let is_objection = |complaint| self.objections.contains(&complaint);
        let has_failed = result.is_err() || self.baseline.beyond(&complaints).any(is_objection);
        Ok((!has_failed).then_some(complaints))
    }

    /// Whether the key is outside any flattened `Option`. That depends only on the type.
    fn is_ordinary(&self, key: Key<'a>) -> Result<bool, TooMuchWork> {
        Ok(self.ask(&[key], Position::First)?.is_none())
    }

    fn reason(&self, keys: &[Key<'a>]) -> Result<Option<Reason>, TooMuchWork> {
        let is_absent = |name: &&str| keys.iter().any(|key| key.object.get(name).is_none());
        let mut missed = self.kind.missed.iter().copied().filter(is_absent);

        // The key is in an `Option`. If that has given up by now, the second value goes unread, or
        // to a flattened map.
        let next = self.ask(keys, Position::AfterKey)?;
        if next.is_none_or(|next| next.count_beyond(&self.baseline) < keys.len()) {
            return Ok(Some(match missed.next() {
                Some(name) if !self.has_refusal => Reason::MissingField(name),
                _ => Reason::RefusedValue,
            }));
        }
        // A second tag is refused before the variant is read, so it says nothing of the rest.
        if self.kind.tags.contains(&keys[0].name) {
            return Ok(None);
        }
        let Some(last) = self.ask(keys, Position::Last)? else {
            return Ok(None);
        };
        let displaced: Vec<Complaint> = self.baseline.beyond(&last).collect();
        if let Some(name) = missed.find(|name| displaced.contains(&Complaint::MissingField(name))) {
            return Ok(Some(Reason::MissingField(name)));
        }
        let is_refused = displaced
            .iter()
            .any(|it| matches!(it, Complaint::Custom(_)));
        Ok(is_refused.then_some(Reason::RefusedAsAWhole))
    }
}
