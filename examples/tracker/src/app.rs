//! Puts the server together: its tools, hooks and scopes.

use schemars::JsonSchema;
use serde::Deserialize;
use toolfix::prelude::*;
use toolfix::{BuildError, Call, Finished, LiveToolset};

use crate::api::Api;
use crate::auth::scope;
use crate::tools::{self, admin::SET_MODE};
use crate::{AuditLog, TrackerError};

/// Whether the tracker may be changed through this server.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    ReadWrite,
    ReadOnly,
}

/// What lasts from one mode to the next. It is cheap to clone.
///
/// Its toolset holds a clone, so that a tool can switch the mode. So it lives as long as the
/// process.
#[derive(Clone, Debug)]
pub struct App {
    api: Api,
    audit_log: AuditLog,
    live: LiveToolset,
}

impl App {
    /// Starts in [`Mode::ReadWrite`].
    pub fn new(api: Api, audit_log: AuditLog) -> Result<Self, BuildError> {
        // The real toolset needs the app, so an empty one holds its place.
        let live = LiveToolset::new(Toolset::builder().build()?);
        let app = Self {
            api,
            audit_log,
            live,
        };
        app.set_mode(Mode::ReadWrite)?;
        Ok(app)
    }

    /// The toolset that a call would get now.
    pub fn toolset(&self) -> Toolset {
        self.live.current()
    }

    /// A server that follows each change of mode.
    pub fn server(&self) -> Server {
        Server::live("tracker", env!("CARGO_PKG_VERSION"), self.live.clone())
            .title("Issue tracker")
            .instructions("Search before you create an issue, since it may exist already.")
    }

    /// Calls in flight finish as they began, and clients are told that their list of tools has
    /// changed.
    pub fn set_mode(&self, mode: Mode) -> Result<(), BuildError> {
        let api = self.api.clone();
        let audit_log = self.audit_log.clone();
        let mut builder = Toolset::builder()
            .state(self.api.clone())
            .state(self.clone())
            .tools(tools::all())
            .scope_implies(scope::ADMIN, [scope::WRITE])
            .scope_implies(scope::WRITE, [scope::READ])
            .before(move |call: Call| admit_member(api.clone(), call))
            .after(move |call: Finished| audit_log.clone().record(call));
        if mode == Mode::ReadOnly {
            builder =
                builder.visible_when(|tool, _| tool.is_read_only() || tool.name() == SET_MODE);
        }
        self.live.replace(builder.build()?);
        Ok(())
    }
}

/// Lets only the tracker's members in, and hands the tool their account.
///
/// A token is not enough: the issuer signs in the whole company, and a token outlives a closed
/// account.
async fn admit_member(api: Api, call: Call) -> Result<(), TrackerError> {
    // The switch is most needed when the tracker is in trouble, so it must not depend on the
    // tracker.
    if call.info().name() == SET_MODE {
        return Ok(());
    }
    let member = match call.caller().id() {
        Some(login) => api.member(login).await,
        // Over stdio, the caller is whoever gave this process its API token.
        None if *call.caller() == Caller::local() => api.token_owner().await,
        None => return Err(TrackerError::NoAccount),
    };
    match member {
        Ok(member) => {
            call.insert(member);
            Ok(())
        }
        Err(TrackerError::NoSuchMember { .. }) => Err(TrackerError::NoAccount),
        Err(other) => Err(other),
    }
}
