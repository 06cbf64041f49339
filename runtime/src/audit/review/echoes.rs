//! Tells what a server says from what it only repeats.

use serde_json::Value;

use crate::audit::prose::{Prose, without};
use crate::schema::View;

/// A tool with such an argument works on files, so a path in its answer is no secret.
const PATH_ARGUMENTS: &[&str] = &[
    "path",
    "paths",
    "file",
    "files",
    "filename",
    "filepath",
    "dir",
    "directory",
    "folder",
    "cwd",
];
/// A shorter word that was sent is more likely part of another than an echo, unless it is quoted.
const SHORTEST_ECHO: usize = 4;

/// The words of a call, which its answer may repeat without meaning anything by them. "`website` is
/// required" sends nobody to a website, and "no file at /tmp/a" leaks nothing to the caller who
/// sent that path.
#[derive(Default)]
pub(super) struct Echoes<'a> {
    tool: &'a str,
    /// Those of the arguments.
    pub(super) names: Vec<&'a str>,
    /// The strings that were sent.
    pub(super) values: Vec<&'a str>,
    /// From [`words_of_schema`].
    declared: Vec<&'a str>,
}

impl<'a> Echoes<'a> {
    pub(super) fn of(tool: &'a str, schema: &'a Value, arguments: &'a Value) -> Self {
        let mut echoes = Self {
            tool,
            declared: words_of_schema(View::of(schema)),
            ..Self::default()
        };
        echoes.collect(arguments);
        echoes
    }

    fn collect(&mut self, value: &'a Value) {
        match value {
            Value::String(text) => self.values.push(text),
            Value::Array(items) => {
                for item in items {
                    self.collect(item);
                }
            }
            Value::Object(fields) => {
                for (name, field) in fields {
                    self.names.push(name);
                    self.collect(field);
                }
            }
            _ => {}
        }
    }

    pub(super) fn all(&self) -> Vec<&'a str> {
        [&[self.tool][..], &self.names, &self.values, &self.declared].concat()
    }

    /// Whether the phrase may be no more than one of these words. "In the terminal" is, to a tool
    /// that takes a `terminal`.
    pub(super) fn has(&self, phrase: &str) -> bool {
        let phrase = phrase.strip_prefix("in the ").unwrap_or(phrase);
        self.all().iter().any(|word| Prose::new(word).has(phrase))
    }

    pub(super) fn has_path_argument(&self) -> bool {
        Prose::new(&self.names.join(" "))
            .first_of(PATH_ARGUMENTS)
            .is_some()
    }
}

/// The names that a schema declares, and the members of its enums.
pub(super) fn words_of_schema(schema: View<'_>) -> Vec<&str> {
    let members = schema.members().unwrap_or_default();
    let mut words = Vec::from_iter(members.iter().filter_map(Value::as_str));
    for child in schema.children() {
        words.extend(child.name.filter(|_| child.keyword == "properties"));
        words.extend(words_of_schema(child.schema));
    }
    words
}

/// A fault counts only if the text has it both with and without the echoes, since taking words out
/// can also make one.
pub(super) fn unless_echoed<T>(
    find: fn(&str) -> Option<T>,
    text: &str,
    echoes: &[&str],
) -> Option<T> {
    find(text)?;
    let mut parts = Vec::new();
    for echo in echoes {
        if echo.len() >= SHORTEST_ECHO {
            parts.push((*echo).to_owned());
        } else {
            parts.extend([format!("'{echo}'"), format!("\"{echo}\"")]);
        }
    }
    find(&without(
        text,
        &Vec::from_iter(parts.iter().map(String::as_str)),
    ))
}
