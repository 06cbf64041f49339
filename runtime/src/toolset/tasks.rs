//! `tasks/get`, `tasks/update` and `tasks/cancel`.

use serde_json::{Map, Value};

use super::{Toolset, telemetry};
use crate::redact::Redactor;
use crate::reply::Method;
use crate::work::{Outage, State, Tracker};
use crate::{Caller, ProtocolError, Task};

impl Toolset {
    pub(crate) async fn get_task(&self, caller: &Caller, id: &str) -> Result<Task, ProtocolError> {
        let (_, state) = self.find_task(caller, id).await?;
        Ok(state.into_task(id, self.limits().tasks.result_lifetime, Method::GetTask))
    }

    pub(crate) async fn update_task(
        &self,
        caller: &Caller,
        id: &str,
        responses: &Map<String, Value>,
    ) -> Result<(), ProtocolError> {
        let (task, _) = self.find_task(caller, id).await?;
        task.answer(responses).await.map_err(fault)
    }

    pub(crate) async fn cancel_task(&self, caller: &Caller, id: &str) -> Result<(), ProtocolError> {
        let (task, _) = self.find_task(caller, id).await?;
        task.cancel().await.map_err(fault)
    }

    /// One error serves for a task that never was, has expired, is another's, or needs a scope that
    /// is gone.
    async fn find_task(
        &self,
        caller: &Caller,
        id: &str,
    ) -> Result<(Box<dyn Tracker>, State), ProtocolError> {
        if let Some(task) = self.work_store().find(id, caller.owner())
            && let Some(state) = task.read().await.map_err(fault)?
            && self.has_scopes(caller, &state.scopes)
        {
            return Ok((task, state));
        }
        Err(ProtocolError::invalid_params(
            "The task is unknown or has expired",
        ))
    }
}

/// These requests are the client's and not the model's, so there is nobody to give a fix to.
fn fault(outage: Outage) -> ProtocolError {
    telemetry::fault(telemetry::NO_TOOL, &outage.into(), &Redactor::empty())
}
