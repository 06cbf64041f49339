//! The requests of the tasks extension.

use rmcp::model::{CancelTaskParams, GetTaskParams, GetTaskResult, UpdateTaskParams};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer};

use super::{Context, Mount, wire};
use crate::{Caller, ProtocolError};

impl Mount {
    /// Answers `tasks/get`.
    ///
    /// # Errors
    ///
    /// If the task is unknown, expired or another caller's, which all look the same, or if its
    /// store is down.
    pub async fn get_task(
        &self,
        request: GetTaskParams,
        context: RequestContext<RoleServer>,
    ) -> Result<GetTaskResult, ErrorData> {
        let caller = self.caller_of_task(&context)?;
        let task = self.toolset().get_task(&caller, &request.task_id).await;
        wire::convert(&task.map_err(wire::error)?.to_result()).map_err(wire::unsendable)
    }

    /// Answers `tasks/update`. A response to a question that is not open is ignored.
    ///
    /// # Errors
    ///
    /// As for [`get_task`](Self::get_task).
    pub async fn update_task(
        &self,
        request: UpdateTaskParams,
        context: RequestContext<RoleServer>,
    ) -> Result<(), ErrorData> {
        let caller = self.caller_of_task(&context)?;
        let responses = request.input_responses.into_iter().collect();
        let toolset = self.toolset();
        let updated = toolset
            .update_task(&caller, &request.task_id, &responses)
            .await;
        updated.map_err(wire::error)
    }

    /// Answers `tasks/cancel`. A task that has ended stays as it is.
    ///
    /// # Errors
    ///
    /// As for [`get_task`](Self::get_task).
    pub async fn cancel_task(
        &self,
        request: CancelTaskParams,
        context: RequestContext<RoleServer>,
    ) -> Result<(), ErrorData> {
        let caller = self.caller_of_task(&context)?;
        let cancelled = self.toolset().cancel_task(&caller, &request.task_id).await;
        cancelled.map_err(wire::error)
    }

    /// rmcp lets an older client through if it names the extension, which its revision does not
    /// have.
    fn caller_of_task(&self, context: &Context) -> Result<Caller, ErrorData> {
        let version = context.protocol_version();
        if version.is_none_or(|version| version.has_initialize()) {
            return Err(wire::error(ProtocolError::needs_tasks()));
        }
        self.identify(context).map_err(wire::error)
    }
}
