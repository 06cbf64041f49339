use serde::Serialize;
use serde_json::{Map, Value};

/// What a tool says of itself. It serialises as its entry in `tools/list`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ToolInfo {
    pub(crate) name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) title: Option<String>,
    pub(crate) description: String,
    pub(crate) input_schema: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) output_schema: Option<Value>,
    #[serde(rename = "annotations", skip_serializing_if = "Hints::is_empty")]
    pub(crate) hints: Hints,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) icons: Vec<Icon>,
    #[serde(rename = "_meta", skip_serializing_if = "Map::is_empty")]
    pub(crate) meta: Map<String, Value>,
    #[serde(skip)]
    pub(crate) scopes: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[doc(hidden)]
pub struct Hints {
    #[serde(rename = "readOnlyHint", skip_serializing_if = "Option::is_none")]
    pub read_only: Option<bool>,
    #[serde(rename = "destructiveHint", skip_serializing_if = "Option::is_none")]
    pub destructive: Option<bool>,
    #[serde(rename = "idempotentHint", skip_serializing_if = "Option::is_none")]
    pub idempotent: Option<bool>,
    #[serde(rename = "openWorldHint", skip_serializing_if = "Option::is_none")]
    pub open_world: Option<bool>,
}

impl Hints {
    fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

impl ToolInfo {
    pub(crate) fn new(name: String, description: String) -> Self {
        let (input_schema, hints) = (Value::Null, Hints::default());
        Self {
            name,
            description,
            input_schema,
            hints,
            title: None,
            output_schema: None,
            icons: Vec::new(),
            meta: Map::new(),
            scopes: Vec::new(),
        }
    }

    /// The name on the wire.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What the model is told about the tool.
    pub fn description(&self) -> &str {
        &self.description
    }

    /// The schema of the arguments, as it is advertised.
    pub fn input_schema(&self) -> &Value {
        &self.input_schema
    }

    /// The schema of the structured result, if the tool has one.
    pub fn output_schema(&self) -> Option<&Value> {
        self.output_schema.as_ref()
    }

    /// The scopes that a caller needs, all of them.
    pub fn scopes(&self) -> &[String] {
        &self.scopes
    }

    /// Whether the tool says that it changes nothing.
    pub fn is_read_only(&self) -> bool {
        self.hints.read_only == Some(true)
    }

    /// Whether the tool may destroy or overwrite something. As in the protocol, it may unless it
    /// says otherwise.
    pub fn is_destructive(&self) -> bool {
        !self.is_read_only() && self.hints.destructive != Some(false)
    }

    /// The tool's `_meta`.
    pub fn meta(&self) -> &Map<String, Value> {
        &self.meta
    }
}

/// A picture that a client may show beside a tool or a server.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[must_use]
pub struct Icon {
    src: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    mime_type: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    sizes: Vec<String>,
}

impl Icon {
    /// An icon at an `https:` or `data:` URI.
    pub fn new(uri: impl Into<String>) -> Self {
        Self {
            src: uri.into(),
            mime_type: None,
            sizes: Vec::new(),
        }
    }

    /// Sets its type, such as `image/png`.
    pub fn mime_type(mut self, mime_type: impl Into<String>) -> Self {
        self.mime_type = Some(mime_type.into());
        self
    }

    /// Sets the sizes that it suits, such as `48x48` or `any`.
    pub fn sizes(mut self, sizes: impl IntoIterator<Item: Into<String>>) -> Self {
        self.sizes = sizes.into_iter().map(Into::into).collect();
        self
    }
}
