//! Finding work by its id, and `tasks/get`, `tasks/update` and `tasks/cancel`.
#![cfg_attr(
    not(feature = "rmcp3"),
    allow(dead_code, reason = "only a transport asks after a task")
)]

use serde_json::{Map, Value};

use super::{Toolset, telemetry};
use crate::redact::Redactor;
use crate::reply::Method;
use crate::work::{Outage, State, Status, Store, Tracker};
use crate::{Caller, ProtocolError, Task};

impl Toolset {
    pub(crate) async fn get_task(&self, caller: &Caller, id: &str) -> Result<Task, ProtocolError> {
        let (task, state) = self.find_task(caller, id).await?;
        if !matches!(state.status, Status::Working) {
            task.claim().await;
        }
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

    /// Work that never was, has expired, is another's or needs a scope that is gone: all are `None`.
    pub(super) async fn find_work(
        &self,
        caller: &Caller,
        id: &str,
    ) -> Result<Option<(Box<dyn Tracker>, State)>, Outage> {
        let in_memory = self.memory_store().find(id, caller.owner());
        if let Some(work) = in_memory.or_else(|| self.work_store().find(id, caller.owner()))
            && let Some(state) = work.read().await?
            && self.has_scopes(caller, &state.scopes)
        {
            return Ok(Some((work, state)));
        }
        Ok(None)
    }

    async fn find_task(
        &self,
        caller: &Caller,
        id: &str,
    ) -> Result<(Box<dyn Tracker>, State), ProtocolError> {
        let found = self.find_work(caller, id).await.map_err(fault)?;
        found.ok_or_else(|| ProtocolError::invalid_params("The task is unknown or has expired"))
    }
}

/// These requests are the client's and not the model's, so there is nobody to give a fix to.
fn fault(outage: Outage) -> ProtocolError {
    telemetry::fault(telemetry::NO_TOOL, &outage.into(), &Redactor::empty())
}
