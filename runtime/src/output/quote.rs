//! Text that cannot be sent as it is goes as a JSON string literal, which can be undone.
//!
//! That is text which could drive a terminal or reverse what a person reads, and empty text, which
//! providers refuse. `_meta` lists the blocks that are literals, and a note tells the model.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::{Map, Value};

use super::Content;
use crate::text::{drives_the_display, json_literal};

pub(super) const QUOTED_KEY: &str = "toolfix/quoted";

const QUOTED_NOTE: &str = "Text in this result has control characters, so it is written as a JSON \
                           string literal. The outer quotes and the escapes are not part of the \
                           text.";
const EMPTY_NOTE: &str = "\"\" stands for empty text.";
const NO_BLOCKS_NOTE: &str = "The result is empty.";

/// Quotes the blocks that need it, or only the empty ones if `raw`.
pub(super) fn quote(content: &mut Vec<Content>, meta: &mut Map<String, Value>, raw: bool) {
    let mut note = EMPTY_NOTE;
    if content.is_empty() {
        content.push(Content::text(""));
        note = NO_BLOCKS_NOTE;
    }
    let mut quoted = Vec::new();
    for (index, block) in content.iter_mut().enumerate() {
        let is_empty = block.as_text() == Some("");
        let Some(text) = block.body_mut() else {
            continue;
        };
        if !raw && drives_the_display(text) {
            note = QUOTED_NOTE;
        } else if !is_empty {
            continue;
        }
        *text = json_literal(text);
        quoted.push(index);
    }
    if !quoted.is_empty() {
        content.push(Content::text(note));
        meta.insert(QUOTED_KEY.to_owned(), quoted.into());
    }
}

/// The blocks as they were before [`quote`]. It is `None` if they have no mark, or one that does
/// not fit them.
pub(super) fn unquote(content: &[Content], meta: &Map<String, Value>) -> Option<Vec<Content>> {
    let quoted = BTreeSet::<usize>::deserialize(meta.get(QUOTED_KEY)?).ok()?;
    let mut content = content.to_vec();
    for &index in &quoted {
        let text = content.get_mut(index)?.body_mut()?;
        *text = serde_json::from_str(text).ok()?;
    }
    // The tool's own text may read like the note, but it comes before it.
    let is_the_note = |block: &Content| {
        matches!(
            block.as_text(),
            Some(QUOTED_NOTE | EMPTY_NOTE | NO_BLOCKS_NOTE)
        )
    };
    let last_quoted = *quoted.last()?;
    if let Some(at) = content.iter().rposition(is_the_note)
        && at > last_quoted
    {
        let note = content.remove(at);
        if note.as_text() == Some(NO_BLOCKS_NOTE) && content[0].as_text() == Some("") {
            content.remove(0);
        }
    }
    Some(content)
}
