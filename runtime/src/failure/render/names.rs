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
            // A name may also start a call, as in `purge(all)`.
            let end = after.find(['`', '(']).unwrap_or(0);
            let (word, tail) = after.split_at(end);
            match self.tool_to_show(word, place) {
                NamedTool::None => {
                    fitted.push('`');
                    rest = after;
                }
                NamedTool::Visible(name) => {
                    fitted.extend(["`", name, &tail[..1]]);
                    rest = &tail[1..];
                    add_tool(&mut self.tools, name);
                }
                NamedTool::Hidden => {
                    fitted += HIDDEN_TOOL;
                    rest = tail.split_once('`').map_or(tail, |(_, rest)| rest);
                    self.hidden += 1;
                }
            }
        }
        fitted + rest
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

pub(super) fn add_tool(tools: &mut Vec<String>, name: &str) {
    if !tools.iter().any(|known| known == name) {
        tools.push(name.to_owned());
    }
}
