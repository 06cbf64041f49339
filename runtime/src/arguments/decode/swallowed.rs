//! Keys that are lost in a flattened `Option`.
//!
//! ```text
//! struct Purge { table: String, #[serde(flatten)] window: Option<Window> }
//! struct Window { from: u32, to: u32 }
//! ```
//!
//! serde turns any error in `Window` into `None`. That is right if none of its keys was sent, and a
//! loss if one was. The schema shows only two more optional fields. So each optional key is given a
//! second time, *spoilt*: with a value that nothing takes. Where it is put asks a question.
//!
//! | Put | If | Then the key |
//! |---|---|---|
//! | First | The decoding fails | Is in no such `Option` |
//! | Just after the key | Nothing complains of it | Is lost: its `Option` had given up by then |
//! | Last | An earlier complaint goes away | Is lost: its `Option` gave up at the end |
//!
//! The last also happens if the `Option` has a flattened part that complains harmlessly. Nothing
//! tells the two apart, so such a call is refused.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::edits::{Edits, Key, Position};
use super::error::{Complaint, Complaints};
use super::subject::{Object, Outcome, Subject, TooMuchWork};
use crate::schema::{Checker, Id, Property, Types};

/// Why a flattened `Option` is `None` though one of its keys was sent.
pub(super) enum Reason {
    /// This other field of it was not sent.
    MissingField(&'static str),
    /// Its fields were refused together, as by a `try_from`.
    RefusedAsAWhole,
    RefusedValue,
}

/// Tells the complaints with which a flattened `Option` may have given up from those of an untagged
/// enum that moved on to its next variant. Only the first call for a search.
#[derive(Debug)]
pub(super) struct Triggers {
    /// serde misses an optional field, or an optional enum's tag, only in a flattened `Option`.
    optional_keys: HashSet<String>,
    pub(super) has_untagged_enum: bool,
    /// serde cannot read an integer key from its copy, and complains of the shape.
    has_key_pattern: bool,
}

impl Triggers {
    pub(super) fn of(checker: &Checker, parts: &[Id]) -> Self {
        let mut triggers = Self {
            optional_keys: HashSet::new(),
            has_untagged_enum: parts.iter().any(|id| checker[*id].variant_name.is_some()),
            has_key_pattern: false,
        };
        for object in parts.iter().flat_map(|id| &checker[*id].object) {
            triggers.has_key_pattern |= !object.patterns.is_empty();
            for property in object.declared() {
                if may_be_missed(checker, property) {
                    triggers.optional_keys.insert(property.name.clone());
                }
            }
        }
        triggers
    }

    pub(super) fn are_among(&self, complaints: &Complaints) -> bool {
        complaints.iter().any(|complaint| match complaint {
            Complaint::MissingField(name) => self.optional_keys.contains(name),
            _ => self.is_refusal(complaint),
        })
    }

    fn is_refusal(&self, complaint: Complaint) -> bool {
        match complaint {
            Complaint::MissingField(_) => false,
            Complaint::OtherShape => self.has_key_pattern || !self.has_untagged_enum,
            _ => true,
        }
    }
}

fn may_be_missed(checker: &Checker, property: &Property) -> bool {
    !property.required || checker[property.node].is_constant()
}

/// The objects in an argument that have one schema, and so one Rust type.
struct Group<'a> {
    nodes: Vec<Id>,
    /// The declared keys that may be in a flattened `Option`.
    optional: Vec<&'a str>,
    /// Those of them that a variant requires, in such an `Option` of an enum.
    of_variant: Vec<&'a str>,
    tags: Vec<&'a str>,
    /// The fields of a flattened `Option` that serde has missed, here or in another such object.
    missed: Vec<&'static str>,
    /// Where each optional key was sent. The entry `None` has one key of each flattened map.
    sent: BTreeMap<Option<&'a str>, Vec<Key<'a>>>,
}

pub(super) fn lost_key<'a>(
    subject: &Subject<'a>,
    as_sent: &Complaints,
) -> Result<Option<(Key<'a>, Reason)>, TooMuchWork> {
    let checker = subject.checker;
    let has_refusal = as_sent
        .iter()
        .any(|it| subject.decoder.triggers.is_refusal(it));
    // For each type inside a flattened `Option`, the keys of that `Option` which lead to it.
    let mut outer_keys: HashMap<Id, Vec<Key>> = HashMap::new();
    let groups = groups(subject, as_sent);
    for (index, group) in groups.iter().enumerate() {
        // An outer group is asked too, to learn whether the inner ones are in an `Option` of its
        // own.
        if !has_refusal && groups[index..].iter().all(|group| group.missed.is_empty()) {
            break;
        }
        let enclosing_keys = outer_keys.remove(&group.nodes[0]).unwrap_or_default();
        let inquiry = Inquiry::new(subject, as_sent, group, has_refusal, enclosing_keys)?;
        for (&name, keys) in &group.sent {
            if inquiry.is_outside_option(keys[0])? {
                continue;
            }
            if let Some(found) = inquiry.find_lost(keys)? {
                return Ok(Some(found));
            }
            for object in group.nodes.iter().flat_map(|id| &checker[*id].object) {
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

/// Outer groups come before those inside them.
fn groups<'a>(subject: &Subject<'a>, as_sent: &Complaints) -> Vec<Group<'a>> {
    let checker = subject.checker;
    let mut groups = Vec::new();
    let mut indices = HashMap::new();
    subject.for_each_object(&mut |object| {
        let index = indices.entry(object.resolved.nodes.clone());
        let index = *index.or_insert_with(|| {
            groups.push(Group::of(checker, &object, as_sent));
            groups.len() - 1
        });
        let group = &mut groups[index];
        for key in object.keys() {
            // Clients send `null` for what they leave out.
            let clears = |id: &Id| checker[*id].null_clears;
            if group.optional.contains(&key.name)
                && (!key.value().is_null()
                    || object.resolved.field(key.name).ids.iter().any(clears))
            {
                group.sent.entry(Some(key.name)).or_default().push(key);
            }
        }
        if let Some(key) = object.keys_of_flattened_map(checker).pop() {
            group.sent.entry(None).or_default().push(key);
        }
    });
    groups
}

impl<'a> Group<'a> {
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
        let mut of_variant = optional.clone();
        of_variant.retain(|name| resolved.requires(name));

        let mut missed = Vec::new();
        for complaint in as_sent.iter() {
            if let Complaint::MissingField(name) = complaint {
                let mut properties = resolved.declared().chain(resolved.declared_in_branches());
                let is_optional =
                    properties.any(|it| it.name == name && may_be_missed(checker, it));
                missed.extend(is_optional.then_some(name));
            }
        }
        Self {
            nodes: resolved.nodes.clone(),
            of_variant,
            optional,
            tags,
            missed,
            sent: BTreeMap::new(),
        }
    }
}

/// The questions about one group.
struct Inquiry<'q, 'a> {
    subject: &'q Subject<'a>,
    group: &'q Group<'a>,
    has_refusal: bool,
    /// If the objects are inside another flattened `Option`, that swallows their errors too. So its
    /// keys are given again as well: it objects to them only if it has read these objects safely.
    enclosing_keys: Vec<Key<'a>>,
    /// The complaints that those keys bring.
    enclosing_complaints: Vec<Complaint>,
    /// The complaints with only the enclosing keys added.
    baseline: Complaints,
}

impl<'q, 'a> Inquiry<'q, 'a> {
    fn new(
        subject: &'q Subject<'a>,
        as_sent: &Complaints,
        group: &'q Group<'a>,
        has_refusal: bool,
        enclosing_keys: Vec<Key<'a>>,
    ) -> Result<Self, TooMuchWork> {
        let mut baseline = as_sent.clone();
        if !enclosing_keys.is_empty() {
            let mut edits = Edits::default();
            edits.spoil(&enclosing_keys, Position::Last);
            baseline = subject.read(&edits)?.complaints;
        }
        Ok(Self {
            subject,
            group,
            has_refusal,
            enclosing_keys,
            enclosing_complaints: baseline.beyond(as_sent).collect(),
            baseline,
        })
    }

    /// The complaints once each key is given again, or `None` if its own object does not swallow
    /// them.
    fn ask(&self, keys: &[Key<'a>], position: Position) -> Result<Option<Complaints>, TooMuchWork> {
        let mut edits = Edits::default();
        edits.spoil(&self.enclosing_keys, Position::Last);
        edits.spoil(keys, position);
        let Outcome { result, complaints } = self.subject.read(&edits)?;
        let is_objection = |complaint| self.enclosing_complaints.contains(&complaint);
        let has_failed = result.is_err() || self.baseline.beyond(&complaints).any(is_objection);
        Ok((!has_failed).then_some(complaints))
    }

    /// How many complaints the spoilt keys bring. There are none if they go to a flattened map, as
    /// they do once their `Option` has given up.
    fn count_objections(&self, keys: &[Key<'a>], position: Position) -> Result<usize, TooMuchWork> {
        let complaints = self.ask(keys, position)?;
        Ok(complaints.map_or(0, |it| it.count_beyond(&self.baseline)))
    }

    /// That depends on the type, so one object answers for all.
    fn is_outside_option(&self, key: Key<'a>) -> Result<bool, TooMuchWork> {
        Ok(self.ask(&[key], Position::First)?.is_none())
    }

    /// `keys` are one key of an `Option`, in each object where it was sent.
    fn find_lost(&self, keys: &[Key<'a>]) -> Result<Option<(Key<'a>, Reason)>, TooMuchWork> {
        let (mut near, mut far) = (Position::AfterKey, Position::Last);
        // Under an untagged enum, one key brings several complaints.
        let mut each = self.count_objections(&keys[..1], near)?;
        // An externally tagged enum reads only the first key that names a variant.
        if each == 0 && self.group.of_variant.contains(&keys[0].name) {
            (near, far) = (Position::First, Position::First);
            each = self.count_objections(&keys[..1], near)?;
        }
        self.subject.search(keys, &|keys| {
            let is_absent = |name: &&str| keys.iter().any(|key| key.object.get(name).is_none());
            let mut missed = self.group.missed.iter().copied().filter(is_absent);

            let is_unread = |objections: usize| {
                objections == 0 || (keys.len() > 1 && objections != each * keys.len())
            };
            if is_unread(self.count_objections(keys, near)?) {
                return Ok(Some(match missed.next() {
                    Some(name) if !self.has_refusal => Reason::MissingField(name),
                    _ => Reason::RefusedValue,
                }));
            }
            // A second tag is refused before the variant is read, so it says nothing of the rest.
            if self.group.tags.contains(&keys[0].name) {
                return Ok(None);
            }
            let Some(complaints) = self.ask(keys, far)? else {
                return Ok(None);
            };
            let gone: Vec<Complaint> = self.baseline.beyond(&complaints).collect();
            if let Some(name) = missed.find(|name| gone.contains(&Complaint::MissingField(name))) {
                return Ok(Some(Reason::MissingField(name)));
            }
            // The content of an adjacently tagged variant may be read only once its tag has come.
            let is_of_variant = self.group.of_variant.contains(&keys[0].name);
            if is_of_variant && is_unread(complaints.count_beyond(&self.baseline)) {
                return Ok(Some(Reason::RefusedAsAWhole));
            }
            let is_refused = gone.iter().any(|it| matches!(it, Complaint::Custom(_)));
            Ok(is_refused.then_some(Reason::RefusedAsAWhole))
        })
    }
}
