//! Finding the `_meta` of each of rmcp's results. Under 2026-07-28 it names the server.

use rmcp::model::*;

pub(super) trait ResultMeta {
    /// `None` if the result has no place for one.
    fn meta(&mut self) -> Option<&mut JsonObject>;
}

macro_rules! in_a_field {
    ($($result:ty),* $(,)?) => {$(
        impl ResultMeta for $result {
            fn meta(&mut self) -> Option<&mut JsonObject> {
                Some(&mut self.meta.get_or_insert_default().0)
            }
        }
    )*};
}

in_a_field! {
    CallToolResult, CompleteResult, CreateTaskResult, GetPromptResult, GetSkillResult,
    GetTaskResult, InputRequiredResult, ListPromptsResult, ListResourceTemplatesResult,
    ListResourcesResult, ListSkillsResult, ListToolsResult,
    ReadResourceResult,
}

macro_rules! in_a_variant {
    ($($response:ident: $($variant:ident)|*;)*) => {$(
        impl ResultMeta for $response {
            fn meta(&mut self) -> Option<&mut JsonObject> {
                match self {
                    $(Self::$variant(result) => result.meta(),)*
                    _ => None,
                }
            }
        }
    )*};
}

in_a_variant! {
    CallToolResponse: Complete | InputRequired | Task;
    GetPromptResponse: Complete | InputRequired;
    ReadResourceResponse: Complete | InputRequired;
}

impl ResultMeta for CustomResult {
    fn meta(&mut self) -> Option<&mut JsonObject> {
        let meta = self.0.as_object_mut()?.entry("_meta");
        meta.or_insert(JsonObject::new().into()).as_object_mut()
    }
}

/// rmcp writes such a result itself.
impl ResultMeta for () {
    fn meta(&mut self) -> Option<&mut JsonObject> {
        None
    }
}
