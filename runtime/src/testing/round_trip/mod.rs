//! Finding what a schema hides, by sending a type every shape that its schema allows.

mod samples;
mod shared_keys;

use std::any::{Any, type_name};
use std::collections::HashSet;

use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use self::samples::{ANY_KEY, Replaced, Samples, with_one_text_replaced};
use self::shared_keys::Unambiguous;
use crate::Limits;
use crate::arguments::decode::{Allowance, Complaint, Complaints, Outcome, Undecodable};
use crate::arguments::{ArgumentType, Decoder, Segment};
use crate::schema::derived::{Deriver, Direction};
use crate::schema::{Checker, Id, NULL_CLEARS, View};

/// Asserts that an argument of this type receives all that its schema lets a caller send.
///
/// `build()` refuses a type whose schema shows that serde could misread it. This finds what a
/// schema hides: a `schemars` attribute that disagrees with serde, a key that a struct shares with
/// one that it flattens, and an alias, a skipped variant or `#[serde(other)]` in an untagged enum.
///
/// It makes up a value for each variant and each field, decodes it as a call would, and serialises
/// the result, which must have all that was sent. So the type's `Serialize` must write what its
/// `Deserialize` reads. A value that a type refuses by its own rules, as with `try_from`, shows
/// nothing and is passed over: give such a type a `#[schemars(example = …)]`.
///
/// ```should_panic
/// #[derive(serde::Deserialize, serde::Serialize, schemars::JsonSchema)]
/// struct Search {
///     // Callers are told `max`, and serde reads `limit`.
///     #[schemars(rename = "max")]
///     limit: Option<u32>,
/// }
///
/// toolfix::testing::assert_round_trips::<Search>();
/// ```
///
/// # Panics
///
/// If a value is lost or changed, or if the type takes none of the values.
///
#[doc = include_str!("../../docs/serde_types.md")]
#[track_caller]
pub fn assert_round_trips<T>()
where
    T: Serialize + DeserializeOwned + JsonSchema + Send + 'static,
{
    let serialise: Serialise = |value| serde_json::to_string(&value.downcast_ref::<T>());
    if let Err(finding) = check(ArgumentType::of::<T>(), serialise) {
        panic!("`{}` does not round-trip: {finding}", type_name::<T>());
    }
}

type Serialise = fn(&dyn Any) -> serde_json::Result<String>;

fn check(ty: ArgumentType, serialise: Serialise) -> Result<(), String> {
    let mut deriver = Deriver::new(Direction::Input);
    let raw = deriver.labelled(ty.derive);
    let schema = deriver.document(raw);
    let checker = Checker::new(&schema).map_err(|why| format!("its schema is refused: {why}"))?;
    let schema = View::of(&schema);
    let trip = Trip {
        decoder: Decoder::new(&checker, checker.root, ty.decode),
        checker: &checker,
        ty,
        serialise,
        unwritten: properties_with("writeOnly", schema),
        clearable: properties_with(NULL_CLEARS, schema),
    };
    let mut has_made_a_trip = false;
    for mut sent in Samples::new(schema).of(schema, 0) {
        // As in a call, whether or not serde_json keeps the order of keys.
        sent.sort_all_objects();
        if checker.accepts(&sent) {
            has_made_a_trip |= trip
                .make(&sent)
                .map_err(|finding| format!("when it is sent {sent}, {finding}"))?;
        }
    }
    if has_made_a_trip {
        Ok(())
    } else {
        Err(
            "it took none of the values that were made up for it: give each field that has \
             rules of its own a `#[schemars(example = …)]`"
                .to_owned(),
        )
    }
}

/// The names of the properties that have this keyword, at any depth.
fn properties_with<'a>(keyword: &str, schema: View<'a>) -> HashSet<&'a str> {
    let mut names = HashSet::new();
    for child in schema.children() {
        names.extend(child.name.filter(|_| child.schema.has(keyword)));
        names.extend(properties_with(keyword, child.schema));
    }
    names
}

/// The schema of a map does not say which keys it takes, if they are booleans or documented
/// variants.
fn is_about_a_made_up_key(error: &Undecodable) -> bool {
    let Undecodable::Problem(problem) = error else {
        return false;
    };
    matches!(problem.path.last(), Some(Segment::Key(key)) if key == ANY_KEY)
}

struct Trip<'a> {
    checker: &'a Checker,
    decoder: Decoder,
    ty: ArgumentType,
    serialise: Serialise,
    /// The fields with `#[serde(skip_serializing)]`, which cannot come back.
    unwritten: HashSet<&'a str>,
    /// The fields for which a `null` means something, and must come back.
    clearable: HashSet<&'a str>,
}

impl Trip<'_> {
    /// Says whether the type took the value. The error is what went wrong.
    fn make(&self, sent: &Value) -> Result<bool, String> {
        let Some(back) = self.there_and_back(sent)? else {
            return Ok(false);
        };
        if !self.is_kept(sent, &back) {
            return Err(format!("it holds {back}"));
        }
        // An enum that refused a word, and let a later variant have it, has listed its own names.
        for complaint in self.read(sent).1.iter() {
            if let Complaint::UnknownVariant(names) = complaint {
                for name in names {
                    self.look_for_skipped_variant(sent, name, complaint)?;
                }
            }
        }
        // jiff's `Date` takes a timestamp, and keeps only its day.
        for text in ["any text", "2099-01-15T12:00:00+02:00"] {
            self.look_for_unenforced_text(sent, text)?;
        }
        Ok(true)
    }

    /// What the function would get, serialised. It is `None` if the type refuses by its own rules.
    fn there_and_back(&self, sent: &Value) -> Result<Option<Value>, String> {
        let decoded = match self
            .decoder
            .decode(self.checker, &sent.into(), &Limits::default())
        {
            Ok(decoded) => decoded,
            Err(error) if matches!(*error, Undecodable::Skipped { .. }) => {
                return Err("serde skips a key that the schema declares".to_owned());
            }
            Err(error) if is_about_a_made_up_key(&error) => return Ok(None),
            Err(_) => {
                // The schema has vouched for the value's shape, so only its content may be refused.
                let (result, complaints) = self.read(sent);
                let is_own = |it| matches!(it, Complaint::Custom(_) | Complaint::OutOfRange(_));
                return match result {
                    Err(reason) if !complaints.iter().any(is_own) => {
                        Err(format!("serde refuses what the schema allows: {reason}"))
                    }
                    _ => Ok(None),
                };
            }
        };
        let text = (self.serialise)(&*decoded)
            .map_err(|error| format!("it cannot be serialised: {error}"))?;
        serde_json::from_str::<Unambiguous>(&text)
            .and_then(|_| serde_json::from_str(&text))
            .map_err(|error| format!("it holds {text}, in which {error}"))
    }

    fn read(&self, sent: &Value) -> (Result<(), String>, Complaints) {
        let sent = sent.into();
        let outcome = Outcome::of(self.ty.decode, &sent, None, &Allowance::new(usize::MAX, 0));
        let result = outcome.result.map(drop).map_err(|error| error.to_string());
        (result, outcome.complaints)
    }

    /// Puts a variant's name in place of each free text. If the schema lists no such name, the enum
    /// must not take it as one.
    fn look_for_skipped_variant(
        &self,
        sent: &Value,
        name: &str,
        refusal: Complaint,
    ) -> Result<(), String> {
        let checker = self.checker;
        let parts = checker.with_parts_of(checker.root);
        if checker.string_members(&parts, |it| it == name).len() == 1 {
            return Ok(());
        }
        let times_refused = self.read(sent).1.times(refusal);
        for Replaced { copy: named, .. } in with_one_text_replaced(sent, name) {
            let is_taken =
                checker.accepts(&named) && self.read(&named).1.times(refusal) < times_refused;
            // An alias comes back under its variant's own name.
            if is_taken
                && (self.there_and_back(&named)?).is_some_and(|it| self.is_kept(&named, &it))
            {
                return Err(format!(
                    "{name:?} in place of its text gives a variant that the schema does not show"
                ));
            }
        }
        Ok(())
    }

    /// Puts other text in place of each date, name and so on. If the schema still passes it, a
    /// later variant is to have it, so the type that the schema showed there must refuse it.
    fn look_for_unenforced_text(&self, sent: &Value, text: &str) -> Result<(), String> {
        let checker = self.checker;
        let mut parts = checker.with_parts_of(checker.root);
        if parts.iter().all(|id| checker[*id].variant_name.is_none()) {
            return Ok(());
        }
        parts.retain(|id| {
            let node = &checker[*id];
            node.members.is_some() || node.text.as_ref().is_some_and(|it| it.format.is_some())
        });
        let complaints = self.read(sent).1.total();
        for Replaced { copy, original } in with_one_text_replaced(sent, text) {
            let is_only_for = |id: &Id| {
                checker.passes(&[*id], &original.into()) && !checker.passes(&[*id], &text.into())
            };
            if parts.iter().any(is_only_for)
                && checker.accepts(&copy)
                && self.read(&copy).1.total() == complaints
            {
                return Err(format!(
                    "the variant that takes {original} takes {text:?} too, though its schema does not"
                ));
            }
        }
        Ok(())
    }

    fn is_kept(&self, sent: &Value, back: &Value) -> bool {
        match (sent, back) {
            (Value::Object(sent), Value::Object(back)) => {
                sent.iter().all(|(key, value)| match back.get(key) {
                    Some(back) => self.is_kept(value, back),
                    None if self.unwritten.contains(key.as_str()) => true,
                    None if value.is_null() => !self.clearable.contains(key.as_str()),
                    // It may be left out by `skip_serializing_if`.
                    None => [json!(false), json!([]), json!({})].contains(value),
                })
            }
            (Value::Array(sent), Value::Array(back)) => {
                // A set has an order of its own.
                let is_back = |sent| back.iter().any(|back| self.is_kept(sent, back));
                sent.len() == back.len() && sent.iter().all(is_back)
            }
            (Value::Number(sent), Value::Number(back)) => sent.as_f64() == back.as_f64(),
            // A decimal type reads a number and writes its digits.
            (Value::Number(sent), Value::String(back)) => back.parse().ok() == sent.as_f64(),
            _ => sent == back,
        }
    }
}
