//! The blocks that a result is made of.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// One block of a result: text, an image, audio, a link or a resource. It serialises as the
/// protocol has it.
///
/// The manual has more under [Results](crate::manual::results).
///
/// ```
/// use serde_json::json;
/// use toolfix::Reply;
/// use toolfix::prelude::*;
///
/// /// Draw the chart.
/// #[mcp_tool(read_only)]
/// fn chart() -> Vec<Content> {
///     vec![Content::text("Sales by month"), Content::link("file:///sales.png", "Chart")]
/// }
///
/// # #[tokio::main] async fn main() -> Result<(), toolfix::BuildError> {
/// let toolset = Toolset::builder().tools(tools![chart]).build()?;
/// let Reply::Success(success) = toolset.call("chart", json!({})).await else { panic!("it succeeds") };
/// assert_eq!(success.content().len(), 2);
/// assert_eq!(success.text(), "Sales by month");
/// # Ok(()) }
/// ```
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(transparent)]
pub struct Content(pub(crate) Block);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(
    tag = "type",
    rename_all = "snake_case",
    rename_all_fields = "camelCase"
)]
pub(crate) enum Block {
    Text {
        text: String,
    },
    Image {
        data: String,
        mime_type: String,
    },
    Audio {
        data: String,
        mime_type: String,
    },
    ResourceLink {
        uri: String,
        name: String,
    },
    Resource {
        resource: Embedded,
    },
    /// A block with more than the fields above, kept whole: another server's, or one with
    /// annotations.
    #[serde(untagged)]
    Foreign(Value),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
pub(crate) enum Embedded {
    Text {
        uri: String,
        mime_type: String,
        text: String,
    },
    Blob {
        uri: String,
        mime_type: String,
        blob: String,
    },
}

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
    /// Text for the model.
    pub fn text(text: impl Into<String>) -> Self {
        Self(Block::Text { text: text.into() })
    }

    /// An image, from its raw bytes. It is sent with the type that its first bytes show, since a
    /// provider refuses the wrong one, and as a resource if it is no PNG, JPEG, GIF or WebP.
    pub fn image(bytes: impl AsRef<[u8]>, mime_type: impl Into<String>) -> Self {
        Self(Block::Image {
            data: STANDARD.encode(bytes),
            mime_type: mime_type.into(),
        })
    }

    /// Audio, from its raw bytes.
    pub fn audio(bytes: impl AsRef<[u8]>, mime_type: impl Into<String>) -> Self {
        Self(Block::Audio {
            data: STANDARD.encode(bytes),
            mime_type: mime_type.into(),
        })
    }

    /// A link to a resource that the client may fetch.
    pub fn link(uri: impl Into<String>, name: impl Into<String>) -> Self {
        Self(Block::ResourceLink {
            uri: uri.into(),
            name: name.into(),
        })
    }

    /// A text resource, sent whole.
    pub fn resource(
        uri: impl Into<String>,
        text: impl Into<String>,
        mime_type: impl Into<String>,
    ) -> Self {
        Self(Block::Resource {
            resource: Embedded::Text {
                uri: uri.into(),
                mime_type: mime_type.into(),
                text: text.into(),
            },
        })
    }

    /// A binary resource, sent whole, from its raw bytes. One that has the wrong one of the four
    /// [image](Self::image) types is relabelled.
    pub fn blob(
        uri: impl Into<String>,
        bytes: impl AsRef<[u8]>,
        mime_type: impl Into<String>,
    ) -> Self {
        let blob = STANDARD.encode(bytes);
        Self(Block::Resource {
            resource: Embedded::Blob {
                uri: uri.into(),
                mime_type: mime_type.into(),
                blob,
            },
        })
    }

    /// Says who the block is meant for. A client may ignore this, so it cannot hide a block from
    /// the model.
    ///
    /// ```
    /// use toolfix::{Audience, Content};
    ///
    /// let chart = Content::link("file:///a.png", "Chart").audience([Audience::User]).priority(0.9);
    /// ```
    #[must_use]
    pub fn audience(self, audience: impl IntoIterator<Item = Audience>) -> Self {
        self.annotated("audience", json!(Vec::from_iter(audience)))
    }

    /// Says how much the block matters, from 0 for not at all to 1 for most. Other numbers count as
    /// the nearer of the two, and NaN says nothing.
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

    /// The text, if this is a text block.
    pub fn as_text(&self) -> Option<&str> {
        match &self.0 {
            Block::Text { text } => Some(text),
            Block::Foreign(block) if block["type"] == "text" => block["text"].as_str(),
            _ => None,
        }
    }

    /// Whether its audience, if it names one, has the model in it.
    pub(super) fn is_for_the_model(&self) -> bool {
        let Block::Foreign(block) = &self.0 else {
            return true;
        };
        let audience = block["annotations"]["audience"].as_array();
        audience.is_none_or(|audience| audience.contains(&json!(Audience::Assistant)))
    }

    /// The text, if this is a text resource.
    pub(crate) fn resource_text(&self) -> Option<&str> {
        match &self.0 {
            Block::Resource {
                resource: Embedded::Text { text, .. },
            } => Some(text),
            Block::Foreign(block) if block["type"] == "resource" => {
                block["resource"]["text"].as_str()
            }
            _ => None,
        }
    }

    /// The text, if this is a text block or a text resource.
    pub(super) fn body_mut(&mut self) -> Option<&mut String> {
        let place = match &mut self.0 {
            Block::Text { text }
            | Block::Resource {
                resource: Embedded::Text { text, .. },
            } => return Some(text),
            Block::Foreign(block) => match block["type"].as_str()? {
                "text" => block.get_mut("text"),
                "resource" => block.pointer_mut("/resource/text"),
                _ => None,
            },
            _ => None,
        };
        match place? {
            Value::String(text) => Some(text),
            _ => None,
        }
    }

    /// Reads another server's block. One that `Block` would not write back the same is kept whole,
    /// as `Foreign`.
    pub(crate) fn read(block: &Value) -> Self {
        if let Ok(known) = Block::deserialize(block)
            && serde_json::to_value(&known).is_ok_and(|written| written == *block)
        {
            return Self(known);
        }
        Self(Block::Foreign(block.clone()))
    }

    /// Visits every string that someone may read.
    pub(super) fn each_text(&mut self, mut visit: impl FnMut(&mut String)) {
        match &mut self.0 {
            Block::Text { text } => visit(text),
            Block::Image { mime_type, .. } | Block::Audio { mime_type, .. } => visit(mime_type),
            Block::ResourceLink { uri, name } => {
                visit(uri);
                visit(name);
            }
            Block::Resource { resource } => match resource {
                Embedded::Text {
                    uri,
                    mime_type,
                    text,
                } => {
                    visit(uri);
                    visit(mime_type);
                    visit(text);
                }
                Embedded::Blob { uri, mime_type, .. } => {
                    visit(uri);
                    visit(mime_type);
                }
            },
            Block::Foreign(block) => {
                // Base64 is not text that anyone reads, and does not count towards a result's size.
                let mut binary = Vec::new();
                for pointer in ["/data", "/resource/blob"] {
                    if let Some(Value::String(encoded)) = block.pointer_mut(pointer)
                        && !encoded.contains(|c: char| !c.is_ascii_graphic())
                    {
                        binary.push((pointer, std::mem::take(encoded)));
                    }
                }
                super::tags::each_string(block, &mut visit);
                for (pointer, encoded) in binary {
                    if let Some(place) = block.pointer_mut(pointer) {
                        *place = encoded.into();
                    }
                }
            }
        }
    }
}
