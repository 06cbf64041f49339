//! Tools that run-time text names in backticks. Such text was written without knowing who would
//! read it, and perhaps by a server whose tools we offer under other names.

use std::collections::{BTreeSet, HashMap};

use super::{CallSite, NamedTool};
use crate::grammar::is_tool_name;

/// What a failure calls a tool that its reader does not have.
pub(super) const HIDDEN_TOOL: &str = "another tool";

/// The part of a failure that some text is in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    Message,
    Fix,
    Detail,
}

/// Fits the texts of one failure to its reader.
pub(super) struct Names<'a> {
    site: &'a dyn CallSite,
    /// The words that another server says are tools.
    links: &'a BTreeSet<String>,
    /// A long report may have the same word many times.
    known: HashMap<String, NamedTool<'a>>,
    /// The tools that the message and the fix link to.
    pub(super) tools: Vec<String>,
    /// How many names have been taken out.
    pub(super) hidden: usize,
}

impl<'a> Names<'a> {
    pub(super) fn new(site: &'a dyn CallSite, links: &'a BTreeSet<String>) -> Self {
        Self {
            site,
            links,
            known: HashMap::new(),
            tools: Vec::new(),
            hidden: 0,
        }
    }

    /// The text with no tool that the reader lacks, and with each other one under its name here.
    pub(super) fn fit(&mut self, text: &str, place: Place) -> String {
        let mut fitted = String::with_capacity(text.len());
        let mut rest = text;
        while let Some((before, after)) = rest.split_once('`') {
            fitted += before;
            let span = after.split_once('`').map_or(after, |(span, _)| span);
            let word = name_in_backticks(span);
            match self.tool_to_show(word, place) {
                NamedTool::None => {
                    fitted.push('`');
                    rest = after;
                }
                NamedTool::Visible(name) => {
                    fitted.extend(["`", name]);
                    rest = &after[word.len()..];
                    add_tool(&mut self.tools, name);
                }
                NamedTool::Hidden => {
                    fitted += HIDDEN_TOOL;
                    rest = past_backtick(&after[word.len()..]);
                    self.hidden += 1;
                }
            }
        }
        fitted + rest
    }

    /// Whether a field that the author has put in backticks must be taken out. It is never renamed,
    /// since it may as well be a value to send.
    pub(super) fn hides(&mut self, field: &str) -> bool {
        let named = self.tool_to_show(name_in_backticks(field), Place::Detail);
        let is_hidden = matches!(named, NamedTool::Hidden);
        self.hidden += usize::from(is_hidden);
        is_hidden
    }

    fn tool_to_show(&mut self, word: &str, place: Place) -> NamedTool<'a> {
        if !is_tool_name(word) {
            return NamedTool::None;
        }
        let is_link = self.links.contains(word);
        let known = self.known.entry(word.to_owned());
        match *known.or_insert_with(|| self.site.named_tool(word, is_link)) {
            // Outside a fix, the word may as well be a column or a function that shares the name.
            NamedTool::Visible(_) if place == Place::Detail => NamedTool::None,
            NamedTool::Visible(_) if place == Place::Message && !is_link => NamedTool::None,
            named => named,
        }
    }
}

/// What may be a tool's name in the text between two backticks: all of it, or the start of a call,
/// as in `purge(all)`, `purge {}` or `purge_all now`. In `delete from users` it is only a word.
pub(crate) fn name_in_backticks(span: &str) -> &str {
    let (start, rest) = span.split_at(span.find(['(', '{', ' ']).unwrap_or(span.len()));
    if start.contains('_') || rest.trim_start().starts_with(['(', '{']) {
        start
    } else {
        span
    }
}

/// What follows the closing backtick, or all of the text if it has none.
pub(super) fn past_backtick(text: &str) -> &str {
    text.split_once('`').map_or(text, |(_, rest)| rest)
}

pub(super) fn add_tool(tools: &mut Vec<String>, name: &str) {
    if !tools.iter().any(|known| known == name) {
        tools.push(name.to_owned());
    }
}
