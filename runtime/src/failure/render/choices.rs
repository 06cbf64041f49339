//! The values that a failure offers, beside the one that was sent.

use super::{Renderer, chars};
use crate::failure::class::{FieldText, Fix, Part, Redaction};
use crate::json::Json;
use crate::text::look_alike::LookAlike;
use crate::text::near::nearest_first;
use crate::text::words::first_few;

/// Room for ` and 1000000 more`.
const COUNT_CHARS: usize = 20;
/// How many items of a list that was sent are compared.
const MOST_SENT_ITEMS: usize = 32;

impl Renderer<'_> {
    /// The text of a list that cannot be shown whole: as many items as fit, the nearest first.
    pub(super) fn cut_list(
        &self,
        field: &FieldText,
        redaction: Redaction,
        sent: Option<&Json>,
        room: usize,
    ) -> Option<String> {
        let items = field.items.as_deref()?;
        if items.len() <= FieldText::MOST_ITEMS && chars(&field.text) <= room {
            return None;
        }
        let sent = sent.and_then(|sent| missed_by(sent, items).or_else(|| texts(sent).next()));
        // The lines of a private key are known only while they follow its first.
        let has_key = items.iter().any(|item| item.contains("PRIVATE KEY"));
        let mut first = match sent {
            Some(sent) if !has_key => nearest_first(&sent, items),
            _ => Vec::new(),
        };
        // The place of an item that is redacted would tell how near a guess at it is.
        first.retain(|at| self.can_show(&items[*at], redaction));
        let others = (0..items.len()).filter(|at| !first.contains(at));
        let order = first.iter().copied().chain(others);
        let ordered: Vec<&String> = order.map(|at| &items[at]).collect();

        let mut used = COUNT_CHARS;
        let fitting = ordered
            .iter()
            .take(FieldText::MOST_ITEMS)
            .take_while(|item| {
                used += chars(item) + ", ".len();
                used <= room
            });
        let count = fitting.count().max(1);
        Some(first_few(ordered, count))
    }

    /// Says how an offered value differs from the one that was sent, if no reader could see it.
    pub(super) fn look_alike_note(
        &self,
        message: &[Part],
        fixes: &[&Fix],
        sent: &Json,
    ) -> Option<String> {
        // A lone value in the message is most often the caller's own, and no offer.
        let lists = fields(message).filter(|field| field.items.is_some());
        for field in lists.chain(fixes.iter().flat_map(|fix| fields(&fix.parts))) {
            let lone = std::slice::from_ref(&field.text);
            let items = field.items.as_deref().unwrap_or(lone);
            let Some(sent) = missed_by(sent, items) else {
                continue;
            };
            let found = LookAlike::among(&sent, items);
            if let Some(found) = found.filter(|it| self.can_show(it.item, field.redaction)) {
                return Some(found.in_words());
            }
        }
        None
    }

    /// Whether redaction takes nothing out of it.
    fn can_show(&self, item: &str, redaction: Redaction) -> bool {
        let limit = self.limits.failure_chars;
        let shown = |redaction| self.redactor.inline(item, redaction, limit);
        self.redactor.without_secrets(item) == item
            && shown(redaction) == shown(Redaction::SecretsOnly)
    }
}

fn fields(parts: &[Part]) -> impl Iterator<Item = &FieldText> {
    parts.iter().filter_map(|part| match part {
        Part::Field(field) => Some(field),
        _ => None,
    })
}

/// What was sent, as text, unless it is among the items. Of a list, it is the first that is not.
fn missed_by(sent: &Json, items: &[String]) -> Option<String> {
    texts(sent).find(|text| !items.contains(text))
}

/// The value as an item would be written, or the first few of a list.
fn texts(sent: &Json) -> impl Iterator<Item = String> {
    let values = sent.as_array().unwrap_or(std::slice::from_ref(sent));
    values
        .iter()
        .take(MOST_SENT_ITEMS)
        .filter_map(|value| match value {
            Json::String(text) => Some(text.to_string()),
            Json::Number(number) => Some(number.to_string()),
            _ => None,
        })
}
