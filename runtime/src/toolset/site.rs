//! What the renderer asks of a toolset: which tools and arguments a failure may name.

use super::{BuiltTool, Toolset};
use crate::Caller;
use crate::failure::builtin::WAIT_FOR_RESULT;
use crate::failure::{ArgumentName, CallSite, NamedTool, first_step, name_in_backticks};
use crate::json::{Json, NULL};
use crate::text::escape_to_one_line;

/// One tool of a toolset, as one caller meets it.
pub(crate) struct Site<'a> {
    pub(crate) toolset: &'a Toolset,
    pub(crate) tool: &'a BuiltTool,
    /// The catalogue has none, and sees every tool.
    pub(crate) caller: Option<&'a Caller>,
    pub(crate) arguments: &'a Json,
}

impl<'a> Site<'a> {
    /// The tool as it is for a caller who may see everything, before any call is made.
    pub(crate) fn in_general(toolset: &'a Toolset, tool: &'a BuiltTool) -> Self {
        Self {
            toolset,
            tool,
            caller: None,
            arguments: &NULL,
        }
    }

    fn visible_tool(&self, link: &str) -> Option<&str> {
        let name = self.toolset.0.links.resolve(link, self.tool())?;
        self.is_visible(name).then_some(name)
    }

    fn is_visible(&self, name: &str) -> bool {
        self.toolset.tool(name).is_some_and(|tool| {
            self.caller
                .is_none_or(|caller| self.toolset.is_visible(&tool.info, caller))
        })
    }
}

/// Whether the word is a string or a key of the value, or is in backticks inside one.
fn holds_word(value: &Json, word: &str) -> bool {
    let is_in = |text: &str| {
        // An echo has lost its invisible characters.
        let shown = escape_to_one_line(text);
        let mut spans = shown.split('`');
        spans.any(|span| name_in_backticks(span.trim()) == word)
    };
    match value {
        Json::String(text) => is_in(text),
        Json::Array(items) => items.iter().any(|item| holds_word(item, word)),
        Json::Object(fields) => fields
            .iter()
            .any(|(key, field)| is_in(key) || holds_word(field, word)),
        _ => false,
    }
}

impl CallSite for Site<'_> {
    fn tool(&self) -> &str {
        self.tool.info.name()
    }

    fn linked_tool<'s>(&'s self, link: &'s str) -> Option<&'s str> {
        // A ticket that is relayed goes to the other server's tool, whatever that is called here.
        if link == WAIT_FOR_RESULT && self.tool.task.is_none() {
            return match self.named_tool(link, true) {
                NamedTool::Visible(name) => Some(name),
                _ => None,
            };
        }
        if self.toolset.0.links.is_foreign(link) {
            Some(link)
        } else {
            self.visible_tool(link)
        }
    }

    fn named_tool<'s>(&'s self, word: &str, is_link: bool) -> NamedTool<'s> {
        let links = &self.toolset.0.links;
        let named = match links.resolve_word(word, self.tool(), is_link) {
            Some(name) if !self.is_visible(name) => NamedTool::Hidden,
            Some(name) if name == word && !is_link => return NamedTool::None,
            Some(name) => NamedTool::Visible(name),
            None if is_link => NamedTool::Hidden,
            None => {
                let namesakes = links.namesakes(word, self.tool());
                if namesakes.iter().all(|name| self.is_visible(name)) {
                    return NamedTool::None;
                }
                NamedTool::Hidden
            }
        };
        // To change the caller's own word would tell them that there is such a tool.
        if !is_link && (self.tool.has_argument(word) || holds_word(self.arguments, word)) {
            return NamedTool::None;
        }
        named
    }

    fn check_with(&self) -> Option<&str> {
        self.visible_tool(self.tool.check_with.as_deref()?)
    }

    fn is_repeatable(&self) -> bool {
        self.tool.is_repeatable()
    }

    fn argument(&self, name: &str) -> Option<ArgumentName> {
        if self.tool.has_argument(name) {
            Some(ArgumentName::Declared)
        } else if self.tool.takes_any_key()
            && (self.arguments.get(name).is_some() || self.tool.declares_no_argument())
        {
            Some(ArgumentName::Undeclared)
        } else {
            None
        }
    }

    fn argument_holding(&self, text: &str) -> Option<String> {
        let mut found = None;
        for (name, value) in self.arguments.as_object()? {
            let Some(path) = path_to(text, value) else {
                continue;
            };
            // Nothing shows which of the two the tool used.
            if found.is_some() {
                return None;
            }
            let is_secret = self.tool.signature().secrets.iter().any(|it| it == name);
            let path = if is_secret { "" } else { &path };
            found = Some(format!("{name}{path}"));
        }
        found
    }

    fn sent_at(&self, path: &str) -> Option<&Json> {
        // A name may itself have a dot or a bracket in it, so the whole path is tried first.
        let is_name = self.arguments.get(path).is_some();
        let name = if is_name { path } else { first_step(path) };
        if self.tool.signature().secrets.iter().any(|it| it == name) {
            return None;
        }
        let mut value = self.arguments.get(name)?;
        for step in path[name.len()..].split(['.', '[']).skip(1) {
            let step = step.trim_end_matches(']');
            value = match value {
                Json::Array(items) => items.get(step.parse::<usize>().ok()?)?,
                _ => value.get(step.trim_matches('"'))?,
            };
        }
        Some(value)
    }
}

/// Where a value first has this text, such as `[1].basket`. The path stops short of a key that is
/// the text, or that is no plain word.
fn path_to(text: &str, value: &Json) -> Option<String> {
    match value {
        Json::String(sent) if sent == text => Some(String::new()),
        Json::Array(items) => items.iter().enumerate().find_map(|(index, item)| {
            let rest = path_to(text, item)?;
            Some(format!("[{index}]{rest}"))
        }),
        Json::Object(members) if members.contains_key(text) => Some(String::new()),
        Json::Object(members) => members.iter().find_map(|(key, member)| {
            let rest = path_to(text, member)?;
            if key.is_empty() || !key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
                return Some(String::new());
            }
            Some(format!(".{key}{rest}"))
        }),
        _ => None,
    }
}
