//! The strings that the audit makes up to fill a call, such as the `x` in `{"path": "x"}`.
//!
//! They keep the schema, and may yet break a rule that it does not show. The answer is then about
//! the filler, and says nothing of what the call was meant to try.

use serde_json::Value;

use crate::audit::prose::Prose;

/// A text may have these words without meaning an argument of that name.
const COMMON_WORDS: &[&str] = &[
    "type", "value", "input", "string", "text", "name", "data", "error", "message", "format",
];
/// After these, a value is part of the call as Python prints it: `{'path': 'x'}`, or `['x', 'x']`.
const INSIDE_THE_CALL: &[&str] = &["': '", "['", "', '"];

#[derive(Clone, Debug)]
struct Filler {
    /// The last key on the way to it.
    key: String,
    text: String,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Fillers(Vec<Filler>);

impl Fillers {
    /// Those of a made-up call. A value that the schema offers, such as a default, is none.
    pub(super) fn of(call: &Value, schema: &Value) -> Self {
        let mut fillers = Self::default();
        fillers.collect("", call);
        let schema = schema.to_string();
        fillers
            .0
            .retain(|it| !schema.contains(&Value::from(it.text.as_str()).to_string()));
        fillers
    }

    fn collect(&mut self, key: &str, value: &Value) {
        match value {
            Value::String(text) if !text.is_empty() => self.0.push(Filler {
                key: key.to_owned(),
                text: text.clone(),
            }),
            Value::Array(items) => {
                for item in items {
                    self.collect(key, item);
                }
            }
            Value::Object(fields) => {
                for (key, field) in fields {
                    self.collect(key, field);
                }
            }
            _ => {}
        }
    }

    /// Those that are left when the value at this key is broken.
    pub(super) fn apart_from(&self, key: &str) -> Self {
        Self(self.0.iter().filter(|it| it.key != key).cloned().collect())
    }

    /// Whether the text quotes one of them, or names its argument.
    pub(in crate::audit) fn are_topic_of(&self, text: &str) -> bool {
        let prose = Prose::new(text);
        // JSON names its keys, whatever it is about. And "query failed" tells of the work, not of
        // the argument `query`.
        let is_about_work = |key: &str| {
            let ends = ["failed", "timed out"];
            prose.has("internal error") || ends.iter().any(|end| prose.has(&format!("{key} {end}")))
        };
        let is_named = |key| {
            !text.contains('{')
                && !COMMON_WORDS.contains(&key)
                && prose.names(key)
                && !is_about_work(key)
        };
        self.0
            .iter()
            .any(|it| quotes(text, &it.text) || is_named(it.key.as_str()))
    }
}

fn quotes(text: &str, filler: &str) -> bool {
    let is_in_word = |c: char| c.is_alphanumeric() || "_-".contains(c);
    text.match_indices(filler).any(|(at, _)| {
        let (before, after) = (&text[..at], &text[at + filler.len()..]);
        !before.ends_with(is_in_word)
            && !after.starts_with(is_in_word)
            && !INSIDE_THE_CALL.iter().any(|it| before.ends_with(it))
    })
}
