//! [`Page`]: as much of a long list as a model can take at once.

use std::convert::Infallible;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::cursor::{Cursor, MOST_ROWS};

/// A result is sent as text and as structured content, and Claude Code refuses about 100 KB.
pub(super) const PAGE_BYTES: usize = 48 << 10;

/// One part of a long list. It takes items while their JSON fits in 48 KiB, and at least one.
///
/// It is sent as `{"items": […], "next_cursor": "…"}`. The last page has no `next_cursor`, and any
/// other gets a note with the call for the next. The list must be in the same order at each call.
///
/// The note says "the same arguments" if those are long or secret. Unless the tool is `read_only`
/// or `idempotent`, it also says to call again only if that does no harm. A result that is a page
/// gets at most half of `Limits::result_bytes` for its items.
///
/// The manual has more under [Files, commands and long lists](crate::manual::local_work).
///
/// ```
/// use toolfix::prelude::*;
/// use toolfix::{Cursor, Page};
///
/// /// List the squares.
/// #[mcp_tool(read_only)]
/// fn squares(cursor: Option<Cursor>) -> Page<u64> {
///     Page::new((1..=100_000).map(|n| n * n), cursor)
/// }
///
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() -> Result<(), toolfix::BuildError> {
/// let toolset = Toolset::builder().tools(tools![squares]).build()?;
/// let reply = toolset.call("squares", serde_json::json!({})).await;
/// assert!(reply.for_model().unwrap().contains("This is only part of the list."));
/// # Ok(()) }
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(description = "One page of a list.")]
#[must_use]
pub struct Page<T> {
    items: Vec<T>,
    /// The cursor of the next page. The last page has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    next_cursor: Option<Cursor>,
}

impl<T: Serialize> Page<T> {
    /// The page at the cursor. `list` is the whole list, from its start. It is read no further than
    /// one item past the page.
    pub fn new(list: impl IntoIterator<Item = T>, cursor: Option<Cursor>) -> Self {
        let Ok(page) = Self::try_new(list.into_iter().map(Ok::<T, Infallible>), cursor);
        page
    }

    /// As [`new`](Self::new), for a list that may fail while it is read.
    ///
    /// # Errors
    ///
    /// With the first error that it meets, even one before the cursor.
    pub fn try_new<E>(
        list: impl IntoIterator<Item = Result<T, E>>,
        cursor: Option<Cursor>,
    ) -> Result<Self, E> {
        let start = cursor.unwrap_or_default();
        let mut list = list.into_iter().fuse();
        for skipped in list.by_ref().take(start.offset() as usize) {
            skipped?;
        }
        Self::fill(list, start, usize::MAX)
    }

    /// The page at the cursor, of rows that a database has fetched with the cursor's
    /// [`offset`](Cursor::offset) and [`limit`](Cursor::limit). With a lower limit of your own, the
    /// page would pass for the last.
    pub fn from_offset(rows: impl IntoIterator<Item = T>, cursor: Cursor) -> Self {
        let Ok(page) = Self::try_from_offset(rows.into_iter().map(Ok::<T, Infallible>), cursor);
        page
    }

    /// As [`from_offset`](Self::from_offset), for rows that may fail while they are read.
    ///
    /// # Errors
    ///
    /// With the first error that it meets.
    pub fn try_from_offset<E>(
        rows: impl IntoIterator<Item = Result<T, E>>,
        cursor: Cursor,
    ) -> Result<Self, E> {
        Self::fill(rows.into_iter(), cursor, MOST_ROWS as usize)
    }

    fn fill<E>(
        rest: impl Iterator<Item = Result<T, E>>,
        start: Cursor,
        most_items: usize,
    ) -> Result<Self, E> {
        let mut items = Vec::new();
        let mut next_cursor = None;
        let mut room = Room::new(PAGE_BYTES);
        for item in rest {
            let item = item?;
            if items.len() == most_items || !room.takes(&item) {
                next_cursor = Some(start.after(items.len()));
                break;
            }
            items.push(item);
        }
        Ok(Self { items, next_cursor })
    }
}

impl<T> Page<T> {
    /// The items on this page.
    pub fn items(&self) -> &[T] {
        &self.items
    }

    /// As [`items`](Self::items), by value.
    pub fn into_items(self) -> Vec<T> {
        self.items
    }

    /// Where the next page starts, unless this is the last.
    pub fn next_cursor(&self) -> Option<Cursor> {
        self.next_cursor
    }
}

/// The space on one page.
pub(super) struct Room {
    most_bytes: usize,
    used: usize,
}

impl Room {
    pub(super) fn new(most_bytes: usize) -> Self {
        Self {
            most_bytes,
            used: 0,
        }
    }

    /// Whether the item goes on the page. The first always does, or paging would never end.
    pub(super) fn takes(&mut self, item: &impl Serialize) -> bool {
        let is_first = self.used == 0;
        // An item that is no JSON fails when the result is sent, where its place is known.
        let bytes = serde_json::to_vec(item).map_or(0, |json| json.len());
        self.used += bytes + ",".len();
        is_first || self.used <= self.most_bytes
    }
}
