//! An argument that is inside another, as the markup in which the model wrote its call.
//!
//! A model that closes a value with the wrong tag runs on, and its client takes the next arguments
//! for more of that value. The call is valid, and would store the markup and lose those arguments.

use crate::json::Json;
use crate::schema::{Checker, Property};

/// The most bytes of a tag that are read.
const LONGEST_TAG: usize = 160;

pub(super) struct Swallowed<'a> {
    /// The key of the text that has the markup.
    pub(super) holder: &'a str,
    pub(super) absent: &'a Property,
}

/// Spares nearly every call the search.
pub(super) fn may_be_in(arguments: &Json) -> bool {
    let values = arguments.as_object().into_iter().flatten();
    let mut texts = values.filter_map(|(_, value)| value.as_str());
    texts.any(|text| text.contains('<'))
}

/// Each declared argument that was not sent, and that the markup in another names.
pub(super) fn swallowed<'a>(checker: &'a Checker, arguments: &'a Json) -> Vec<Swallowed<'a>> {
    let is_sent = |name: &String| arguments.get(name).is_some();
    let mut absent: Vec<&Property> = Vec::new();
    for id in checker.with_branches(&[checker.root]) {
        absent.extend(checker[id].object.iter().flat_map(|it| it.declared()));
    }
    absent.retain(|it| !is_sent(&it.name) && !it.aliases.iter().any(is_sent));

    let mut found = Vec::new();
    for (holder, value) in arguments.as_object().into_iter().flatten() {
        let Some(text) = value.as_str().filter(|_| !absent.is_empty()) else {
            continue;
        };
        each_named_argument(holder, text, |name| {
            let is_named =
                |it: &&Property| it.name == name || it.aliases.iter().any(|alias| alias == name);
            if let Some(property) = absent.iter().copied().find(is_named) {
                found.push(Swallowed {
                    holder,
                    absent: property,
                });
                absent.retain(|it| !is_named(it));
            }
        });
    }
    found
}

fn each_named_argument(holder: &str, text: &str, mut visit: impl FnMut(&str)) {
    // An HTML page has `</body>` too, but only after a `<body>`.
    let (mut has_opened_itself, mut has_ended) = (false, false);
    for piece in text.split('<').skip(1) {
        let first_word = piece.split(|c: char| c.is_whitespace() || c == '>').next();
        has_opened_itself |= first_word == Some(holder);
        let Some(end) = piece
            .bytes()
            .take(LONGEST_TAG)
            .position(|byte| byte == b'>')
        else {
            continue;
        };
        let (tag, after) = (&piece[..end], &piece[end + 1..]);
        // No call is written with an empty element, but settings in XML are.
        if tag.ends_with('/') {
            continue;
        }
        if let Some(closed) = tag.strip_prefix('/') {
            has_ended |= (closed == holder || is_parameter(closed)) && !has_opened_itself;
            continue;
        }
        let (word, rest) = tag.split_at(tag.find([' ', '=']).unwrap_or(tag.len()));
        if is_parameter(word) {
            // `<parameter name="tags">`, or `<parameter=tags>`
            let rest = rest.trim_start();
            if let Some(value) = rest.strip_prefix("name").unwrap_or(rest).strip_prefix('=') {
                let mut words = value.split(['"', '\'', '\\', ' ']);
                visit(words.find(|word| !word.is_empty()).unwrap_or_default());
            }
        } else if tag == "arg_key" {
            visit(after.trim());
        } else if has_ended {
            // `</body><tags>`
            visit(tag);
        }
        has_opened_itself |= is_parameter(word);
    }
}

/// Some models put a prefix before the word.
fn is_parameter(word: &str) -> bool {
    word.strip_suffix("parameter")
        .is_some_and(|prefix| !prefix.ends_with(|c: char| c.is_alphanumeric() || "_-".contains(c)))
}
