//! Hints to the client on how to use a block of a result.

use serde::Serialize;
use serde_json::{Value, json};

use super::content::{Block, Content};

/// Who a block of [`Content`] is meant for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Audience {
    /// The person who uses the client.
    User,
    /// The model.
    Assistant,
}

impl Content {
    /// Says who the block is meant for. A client may ignore this, so it cannot hide a block from the model.
    ///
    /// ```
    /// use toolfix::{Audience, Content};
    ///
    /// let chart = Content::image(b"<svg/>", "image/svg+xml").audience([Audience::User]).priority(0.9);
    /// ```
    #[must_use]
    pub fn audience(self, audience: impl IntoIterator<Item = Audience>) -> Self {
        self.annotated("audience", json!(Vec::from_iter(audience)))
    }

    /// Says how much the block matters, from 0 for not at all to 1 for most. Other numbers count as the nearer of
    /// the two, and NaN says nothing.
    #[must_use]
    pub fn priority(self, priority: f64) -> Self {
        if priority.is_nan() {
            return self;
        }
        self.annotated("priority", priority.clamp(0.0, 1.0).into())
    }

    /// Says when what the block shows was last changed, as in `2026-03-05T09:30:00Z`.
    #[must_use]
    pub fn last_modified(self, time: impl Into<String>) -> Self {
        self.annotated("lastModified", time.into().into())
    }

    fn annotated(self, key: &str, value: Value) -> Self {
        let mut block = match self.0 {
            Block::Foreign(block) => block,
            plain => json!(plain),
        };
        // Another server's block may be any JSON at all.
        if block.is_object() {
            if !block["annotations"].is_object() {
                block["annotations"] = json!({});
            }
            block["annotations"][key] = value;
        }
        Self(Block::Foreign(block))
    }
}
