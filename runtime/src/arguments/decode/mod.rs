//! Decoding an argument that has passed its schema, so that no part of it is lost on the way.
//!
//! `reader` is our `Deserializer`, and a plain type needs nothing more. Under `flatten`, serde can
//! lose a key where neither the schema nor the reader shows it. `swallowed` and `undeclared` find
//! such a key by decoding the argument again with `edits`, and comparing what serde complains of.

mod edits;
mod error;
mod reader;
mod subject;
mod swallowed;
mod undeclared;
mod word;

pub(super) use self::edits::{Edit, Edits, Entry};
pub use self::error::Error;
pub(crate) use self::error::{Cause, Complaint, Complaints, Identity};
pub(crate) use self::reader::Allowance;
pub use self::reader::Reader;
pub(super) use self::subject::has_fields_beside_map;
pub(crate) use self::subject::{Decode, Decoded, Outcome};
use self::subject::{Subject, TooMuchWork};
use self::swallowed::{Reason, Triggers};
pub(super) use self::word::Word;
use super::place::{Address, Segment};
use super::size;
use super::vet::Branching;
use crate::Limits;
use crate::json::Json;
use crate::schema::{Checker, Id};

/// How one parameter is decoded.
#[derive(Debug)]
pub(crate) struct Decoder {
    pub(super) decode: Decode,
    node: Id,
    pub(super) branching: Branching,
    /// Whether the type has fields or variants, which alone can have an alias.
    pub(super) has_names: bool,
    pub(super) has_fields_beside_map: bool,
    has_bare_object: bool,
    triggers: Triggers,
}

/// Why an argument that passed its schema cannot go to the function.
#[derive(Debug)]
pub(crate) enum Undecodable {
    /// The caller can put this right.
    Problem(Problem),
    /// serde passed over a value that the schema declares. Only the type's author can put that
    /// right.
    Skipped {
        key: Option<String>,
    },
    TooMuchWork,
}

#[derive(Debug)]
pub(crate) struct Problem {
    pub(crate) path: Vec<Segment>,
    pub(super) kind: ProblemKind,
}

#[derive(Debug)]
pub(super) enum ProblemKind {
    /// The type refuses the value at the path, or its key. The reason is for the log.
    Refused { reason: String },
    /// The object at the path has `sent`, and lacks `missing`, which belongs with it.
    Incomplete { sent: String, missing: &'static str },
    /// The object at the path has keys, and its type has no fields.
    HasKeys,
}

impl From<TooMuchWork> for Box<Undecodable> {
    fn from(_: TooMuchWork) -> Self {
        Box::new(Undecodable::TooMuchWork)
    }
}

impl Decoder {
    pub(crate) fn new(checker: &Checker, node: Id, decode: Decode) -> Self {
        let parts = checker.with_parts_of(node);
        Self {
            decode,
            node,
            branching: Branching::of(checker, node),
            has_names: (parts.iter().map(|id| &checker[*id]))
                .any(|part| part.members.is_some() || part.object.is_some()),
            has_fields_beside_map: parts.iter().any(|id| has_fields_beside_map(checker, *id)),
            has_bare_object: parts.iter().any(|id| checker[*id].is_bare_object()),
            triggers: Triggers::of(checker, &parts),
        }
    }

    fn allowance(&self, limits: &Limits) -> Allowance {
        Allowance::new(size::work_allowed(limits), self.branching.of_checked)
    }

    #[inline]
    pub(crate) fn decode(
        &self,
        checker: &Checker,
        value: &Json,
        limits: &Limits,
    ) -> Result<Decoded, Box<Undecodable>> {
        // A panic may have left some behind.
        Complaints::take();
        let result = (self.decode)(Reader::new(value, None, &self.allowance(limits)));
        match (result, Complaints::take()) {
            (Ok(decoded), None) if !self.has_fields_beside_map && !self.has_bare_object => {
                Ok(decoded)
            }
            (result, complaints) => {
                let subject = Subject {
                    decoder: self,
                    checker,
                    value,
                    limits,
                    tries: 0.into(),
                };
                self.examine(&subject, result, complaints.unwrap_or_default())
            }
        }
    }

    /// Keeps the result only if it has all that was sent.
    #[inline(never)]
    fn examine(
        &self,
        subject: &Subject,
        result: Result<Decoded, Error>,
        complaints: Complaints,
    ) -> Result<Decoded, Box<Undecodable>> {
        let decoded = result.map_err(|error| undecodable(subject, &error))?;
        match self.lost_key(subject, &complaints)? {
            Some(problem) => Err(problem),
            None => Ok(decoded),
        }
    }

    fn lost_key(
        &self,
        subject: &Subject,
        as_sent: &Complaints,
    ) -> Result<Option<Box<Undecodable>>, TooMuchWork> {
        let refused = |value, reason: &str| {
            let reason = reason.to_owned();
            problem(subject, Address::of(value), ProblemKind::Refused { reason })
        };
        if self.has_fields_beside_map
            && let Some(key) = undeclared::taken_by_a_field(subject, as_sent)?
        {
            let reason = "a key of a flattened map names a field that the schema does not show";
            return Ok(Some(refused(key.value(), reason)));
        }
        if self.has_bare_object
            && let Some(object) = undeclared::given_to_an_empty_struct(subject, as_sent)?
        {
            let at = Address::of(object);
            return Ok(Some(problem(subject, at, ProblemKind::HasKeys)));
        }
        if !self.triggers.are_among(as_sent) {
            return Ok(None);
        }
        let reason = "a flattened `Option` refused its fields, and would have been `None`";
        let lost = swallowed::lost_key(subject, as_sent)?;
        Ok(lost.map(|(key, why)| match why {
            Reason::MissingField(missing) => {
                let sent = key.name.to_owned();
                let kind = ProblemKind::Incomplete { sent, missing };
                problem(subject, Address::of(key.object), kind)
            }
            Reason::RefusedAsAWhole => refused(key.object, reason),
            Reason::RefusedValue => refused(key.value(), reason),
        }))
    }
}

fn problem(subject: &Subject, at: Address, kind: ProblemKind) -> Box<Undecodable> {
    let path = at.path_from(subject.value);
    Box::new(Undecodable::Problem(Problem { path, kind }))
}

#[cold]
fn undecodable(subject: &Subject, error: &Error) -> Box<Undecodable> {
    let at = error.at.unwrap_or(Address::of(subject.value));
    let refused = || {
        let reason = error.to_string();
        problem(subject, at, ProblemKind::Refused { reason })
    };
    match *error.cause {
        Cause::Skipped => {}
        Cause::TooMuchWork => return Box::new(Undecodable::TooMuchWork),
        Cause::Refused(_) | Cause::Identified(_) => return refused(),
    }
    // Whose mistake a skipped value is depends on whether the schema declares its key.
    let mut found = Box::new(Undecodable::Skipped { key: None });
    subject.for_each_object(&mut |object| {
        let Some(key) = object.keys().find(|key| Address::of(key.value()) == at) else {
            return;
        };
        found = if object.resolved.field(key.name).property.is_some() {
            let key = Some(key.name.to_owned());
            Box::new(Undecodable::Skipped { key })
        } else if object.is_bare(subject.checker) {
            problem(subject, Address::of(key.object), ProblemKind::HasKeys)
        } else {
            refused()
        };
    });
    found
}
