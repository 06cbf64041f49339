//! [`Cursor`]: a place in a long list, and its spelling.

use std::borrow::Cow;
use std::fmt;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::schema::EXPECTED;

/// It also marks a cursor in a schema.
pub(crate) const PATTERN: &str = "^c[0-9]{1,10}[a-z]{4}$";
const CHECK_LETTERS: usize = 4;
/// The most rows that a page takes from a database.
pub(super) const MOST_ROWS: u32 = 1000;

/// Where a [`Page`](crate::Page) starts. Take it as the argument `cursor: Option<Cursor>`.
///
/// It is an offset, with check letters that a model cannot make up. It never expires. Its default
/// is the start of the list. It is not tied to the other arguments, and one that is past the end of
/// the list gets a note that says so.
///
/// The manual has more under [Files, commands and long lists](crate::manual::local_work).
///
/// ```
/// use toolfix::{Cursor, Page};
///
/// let first = Page::new(0..100_000, None);
/// let cursor: Cursor = first.next_cursor().unwrap();
/// assert_eq!(cursor.offset() as usize, first.items().len());
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cursor {
    offset: u32,
}

impl Cursor {
    /// How many items come before the page. This is a query's `OFFSET`.
    pub fn offset(self) -> u32 {
        self.offset
    }

    /// How many rows to fetch for [`Page::from_offset`](crate::Page::from_offset). This is a
    /// query's `LIMIT`. It is one more than a page takes, which shows whether the page is the last.
    pub fn limit(self) -> u32 {
        MOST_ROWS + 1
    }

    pub(super) fn after(self, items: usize) -> Self {
        let items = u32::try_from(items).unwrap_or(u32::MAX);
        Self {
            offset: self.offset.saturating_add(items),
        }
    }

    pub(super) fn parse(text: &str) -> Option<Self> {
        let digits = text.get(1..text.len().checked_sub(CHECK_LETTERS)?)?;
        let cursor = Self {
            offset: digits.parse().ok()?,
        };
        (cursor.to_string() == text).then_some(cursor)
    }
}

/// As it is sent. Conversations hold cursors for a long time, so this must not change.
impl fmt::Display for Cursor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "c{}", self.offset)?;
        // The letters need only show no pattern from one offset to the next. They guard no secret.
        let mut mixed = u64::from(self.offset) + 1;
        for _ in 0..CHECK_LETTERS {
            mixed = (mixed ^ (mixed >> 29)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
            write!(f, "{}", char::from(b'a' + ((mixed >> 32) % 26) as u8))?;
        }
        Ok(())
    }
}

impl Serialize for Cursor {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Cursor {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        Self::parse(&text).ok_or_else(|| D::Error::custom("no page gave this cursor"))
    }
}

impl JsonSchema for Cursor {
    fn schema_name() -> Cow<'static, str> {
        "Cursor".into()
    }

    fn inline_schema() -> bool {
        true
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "type": "string",
            "description": "The `next_cursor` of the page before. Leave it out for the first page.",
            "pattern": PATTERN,
            EXPECTED: "left out for the first page, or else an exact copy of a `next_cursor`",
        })
    }
}
