//! Keys that are lost in a flattened `Option`.
//!
//! ```text
//! struct Purge { table: String, #[serde(flatten)] window: Option<Window> }
//! struct Window { from: u32, to: u32 }
//! ```
//!
//! serde turns any error in `Window` into `None`. That is right if none of its keys was sent, and a
//! loss if one was. The schema shows only two more optional fields, so when a decoding has swallowed
//! an error, serde is asked about each optional key that was sent.

use std::collections::BTreeMap;

use super::edits::{Edit, Edits, Entry, Key};
use super::error::{Complaint, Complaints};
use super::subject::{Object, Subject, TooMuchWork};
use crate::schema::{Checker, Id, Property, Types};

/// Why a flattened `Option` is `None` though one of its keys was sent.
pub(super) enum Loss {
    /// This other field of it was not sent.
    MissingField(&'static str),
    /// Its fields were refused together, as by a `try_from`.
    RefusedAsAWhole,
    RefusedValue,
}

/// What is known of the objects that have one schema.
#[derive(Default)]
struct Kind<'a> {
    /// The declared keys that may belong to a flattened `Option`.
    optional: Vec<&'a str>,
    /// The places where each of those was sent.
    sent: BTreeMap<&'a str, Vec<Key<'a>>>,
}

pub(super) fn lost_key<'a>(
    subject: &Subject<'a>,
    as_sent: &Complaints,
) -> Result<Option<(Key<'a>, Loss)>, TooMuchWork> {
    let mut kinds: BTreeMap<Vec<Id>, Kind> = BTreeMap::new();
    subject.for_each_object(&mut |object| {
        let kind = kinds.entry(object.resolved.nodes.clone());
        let kind = kind.or_insert_with(|| Kind {
            optional: optional_keys(subject.checker, &object),
            ..Kind::default()
        });
        for key in object.keys() {
            if kind.optional.contains(&key.name) {
                kind.sent.entry(key.name).or_default().push(key);
            }
        }
    });
    for (nodes, kind) in &kinds {
        for (name, keys) in &kind.sent {
            let question = Question {
                subject,
                as_sent,
                optional: &kind.optional,
                may_be_a_map: nodes.iter().any(|id| may_be_a_map(subject.checker, *id)),
                may_move_on: has_untagged_enum(subject.checker, nodes, name),
            };
            if let Some(found) = subject.search(keys, &|keys| question.loss(keys))? {
                return Ok(Some(found));
            }
        }
    }
    Ok(None)
}

fn optional_keys<'a>(checker: &'a Checker, object: &Object<'_, 'a>) -> Vec<&'a str> {
    let resolved = object.resolved;
    // A flattened `Option` of an enum is a union whose last branch has only the other fields.
    let mut without_enum = Vec::new();
    for union in resolved.nodes.iter().flat_map(|id| checker[*id].unions()) {
        if let Some(&last) = union.branches.last()
            && !union.exclusive
            && checker[last].variant_name.is_none()
            && checker[last].allowed_types.has_any(Types::OBJECT)
        {
            without_enum.push(last);
        }
    }
    let mut keys = Vec::new();
    for property in resolved.declared() {
        let name = property.name.as_str();
        let is_tag = checker[property.node].is_constant();
        let is_of_enum = |branch: &Id| checker.property(*branch, name).is_none();
        if !resolved.requires(name) || (!is_tag && without_enum.iter().any(is_of_enum)) {
            keys.push(name);
        }
    }
    keys
}

/// A map whose keys are an enum's variants has the schema of a struct whose fields are all alike.
fn may_be_a_map(checker: &Checker, id: Id) -> bool {
    let Some(object) = &checker[id].object else {
        return false;
    };
    let first = object.declared().next().map(|property| property.node);
    let is_alike = |property: &Property| !property.required && Some(property.node) == first;
    !object.serde_ignores_keys && !object.is_open(checker) && object.declared().all(is_alike)
}

fn has_untagged_enum(checker: &Checker, objects: &[Id], key: &str) -> bool {
    let properties = objects.iter().filter_map(|id| checker.property(*id, key));
    properties
        .flat_map(|property| checker.with_parts_of(property.node))
        .any(|id| checker[id].variant_name.is_some())
}

/// The question about one key of one kind of object.
struct Question<'q, 'a> {
    subject: &'q Subject<'a>,
    as_sent: &'q Complaints,
    optional: &'q [&'a str],
    may_be_a_map: bool,
    /// The key's value has an untagged enum in it, which complains as it moves on to its variant.
    may_move_on: bool,
}

impl<'a> Question<'_, 'a> {
    fn loss(&self, keys: &[Key<'a>]) -> Result<Option<Loss>, TooMuchWork> {
        let repeated = self.subject.read(Some(&Edits::repeating(keys)))?;
        // Nothing swallows the errors of an ordinary field.
        if repeated.result.is_err() {
            return Ok(None);
        }
        // The repeat comes last, so it takes the place of a complaint about the struct as a whole.
        // If there are fewer complaints, an `Option` further out gave up, and left its rest unread.
        let is_replacement = repeated.complaints.total() >= self.as_sent.total();
        for complaint in self.as_sent.beyond(&repeated.complaints) {
            match complaint {
                Complaint::MissingField(name) if self.optional.contains(&name) => {
                    return Ok(Some(Loss::MissingField(name)));
                }
                Complaint::Custom(_) if is_replacement => return Ok(Some(Loss::RefusedAsAWhole)),
                _ => {}
            }
        }
        let is_refused = !self.may_be_a_map && self.is_refused(keys)?;
        Ok(is_refused.then_some(Loss::RefusedValue))
    }

    /// A field that refuses its first value never objects to the second. The other optional keys
    /// are left out, since serde would stop at the first that it refuses.
    fn is_refused(&self, keys: &[Key<'a>]) -> Result<bool, TooMuchWork> {
        let (mut without, mut twice) = (Edits::default(), Edits::default());
        for key in keys {
            let mut entries = Entry::all(key.object, |name| self.optional.contains(&name));
            without.insert(key.object, Edit::Entries(entries.clone()));
            entries.extend([key.entry(), key.entry().repeated()]);
            twice.insert(key.object, Edit::Entries(entries));
        }
        let twice = self.subject.read(Some(&twice))?;
        if twice.result.is_err() || twice.complaints.duplicates() >= keys.len() {
            return Ok(false);
        }
        // A hand-written `Deserialize` may not object either, so the key must bring a complaint.
        let without = self.subject.read(Some(&without))?;
        let mut brought = twice.complaints.beyond(&without.complaints);
        Ok(brought.any(|complaint| match complaint {
            Complaint::Custom(_) => true,
            Complaint::MissingField(_) | Complaint::DuplicateField(_) => false,
            _ => !self.may_move_on,
        }))
    }
}
