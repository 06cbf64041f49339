//! A failure as it goes over the wire, and as a client reads it back.

use std::fmt;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value, json};

use super::problem::insert_some;
use super::spec::Template;
use super::{Kind, Problem, Then};

pub(super) const META_KEY: &str = "toolfix/failure";
pub(super) const FIX_PREFIX: &str = "Fix: ";

/// A failure as the caller gets it: a result with `isError: true`.
///
/// The facts beside the text come from `_meta["toolfix/failure"]`, so other servers' failures lack them.
#[derive(Clone, PartialEq)]
pub struct Report {
    pub(super) text: String,
    pub(super) facts: Box<Facts>,
    pub(crate) provenance: Provenance,
}

/// Where a report's words came from, for the drill. It does not go over the wire, so it makes no
/// difference to whether two reports are equal.
#[derive(Clone, Default)]
pub(crate) struct Provenance {
    /// That of the failure itself, unless it was made at run time.
    pub(crate) template: Option<&'static Template>,
    /// Those of the `check`s that failed.
    pub(crate) check_templates: Vec<&'static Template>,
    /// Whether a fix shows `None` or an empty list, for want of any other.
    pub(crate) shows_empty_value: bool,
}

impl PartialEq for Provenance {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl fmt::Debug for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Report")
            .field("text", &self.text)
            .field("facts", &self.facts)
            .finish()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Facts {
    #[serde(deserialize_with = "or_default")]
    pub(super) code: Option<String>,
    #[serde(deserialize_with = "or_default")]
    pub(super) kind: Option<Kind>,
    #[serde(deserialize_with = "or_default")]
    pub(super) message: Option<String>,
    #[serde(deserialize_with = "or_default")]
    pub(super) fix: Option<String>,
    #[serde(deserialize_with = "or_default")]
    pub(super) then: Option<Then>,
    #[serde(deserialize_with = "or_default")]
    pub(super) param: Option<String>,
    #[serde(deserialize_with = "or_default")]
    pub(super) retry_after_ms: Option<u64>,
    #[serde(deserialize_with = "or_default")]
    pub(super) tools: Vec<String>,
    #[serde(deserialize_with = "or_default")]
    pub(super) problems: Vec<Problem>,
}

impl Facts {
    /// The strings are moved into the tree, where `Serialize` would copy each.
    fn into_json(self) -> Value {
        let mut facts = Map::new();
        insert_some(&mut facts, "code", self.code);
        insert_some(&mut facts, "kind", self.kind.map(|kind| json!(kind)));
        insert_some(&mut facts, "message", self.message);
        insert_some(&mut facts, "fix", self.fix);
        insert_some(&mut facts, "then", self.then.map(|then| json!(then)));
        insert_some(&mut facts, "param", self.param);
        insert_some(&mut facts, "retryAfterMs", self.retry_after_ms);
        if !self.tools.is_empty() {
            facts.insert("tools".to_owned(), self.tools.into());
        }
        if !self.problems.is_empty() {
            let problems = self.problems.into_iter().map(Problem::into_json);
            facts.insert("problems".to_owned(), problems.collect());
        }
        Value::Object(facts)
    }
}

/// A later release may send kinds and steps that this one does not know. The other facts still hold.
fn or_default<'de, D: Deserializer<'de>, T: DeserializeOwned + Default>(
    deserializer: D,
) -> Result<T, D::Error> {
    Ok(T::deserialize(Value::deserialize(deserializer)?).unwrap_or_default())
}

impl Report {
    pub(crate) fn read(text: String, meta: Option<&Value>) -> Self {
        let facts = meta
            .and_then(|meta| meta.get(META_KEY))
            .filter(|facts| facts.is_object());
        let mut facts: Facts = facts
            .and_then(|facts| Facts::deserialize(facts).ok())
            .unwrap_or_default();
        if facts.fix.is_none() {
            facts.fix = text
                .lines()
                .next_back()
                .and_then(|last| last.strip_prefix(FIX_PREFIX))
                .map(str::to_owned);
        }
        Self {
            text,
            facts: Box::new(facts),
            provenance: Provenance::default(),
        }
    }

    /// The text, and the `_meta` of the result.
    pub(crate) fn into_wire(self) -> (String, Map<String, Value>) {
        let mut meta = Map::new();
        meta.insert(META_KEY.to_owned(), self.facts.into_json());
        (self.text, meta)
    }

    /// What the model reads.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The failure's stable identifier, such as `invalid_arguments`.
    pub fn code(&self) -> Option<&str> {
        self.facts.code.as_deref()
    }

    /// What sort of thing went wrong, if this release knows the sort.
    pub fn kind(&self) -> Option<Kind> {
        self.facts.kind
    }

    /// The first line of the text.
    pub fn message(&self) -> Option<&str> {
        self.facts.message.as_deref()
    }

    /// The fix, without its closing step. Where there is no `_meta`, it is what follows `Fix: ` on the last line.
    pub fn fix(&self) -> Option<&str> {
        self.facts.fix.as_deref()
    }

    /// The closing step, if this release knows it.
    pub fn then(&self) -> Option<Then> {
        self.facts.then
    }

    /// The argument at fault.
    pub fn param(&self) -> Option<&str> {
        self.facts.param.as_deref()
    }

    /// How long to wait before calling again.
    pub fn retry_after(&self) -> Option<Duration> {
        self.facts.retry_after_ms.map(Duration::from_millis)
    }

    /// The tools that the text links to.
    pub fn tools(&self) -> &[String] {
        &self.facts.tools
    }

    /// The mistakes in the arguments that the text lists.
    pub fn problems(&self) -> &[Problem] {
        &self.facts.problems
    }
}
