//! Taking a call from its bytes to the dispatch, and its reply to bytes, with no rmcp between.
//!
//! This is only for a [plain call](PlainCall) that rmcp would have nothing to say
//! about. If anything is amiss or unusual, the call goes to rmcp, which knows the right error.

use std::sync::Arc;

use rmcp::model::{ProtocolVersion, RequestMetaObject};
use rmcp::{Peer, RoleServer, ServerHandler};
use serde_json::Value;

use super::Handler;
use super::intake::PlainCall;
use crate::Caller;
use crate::arguments::Arguments;
use crate::context::Extensions;
use crate::grammar::is_tool_name;
use crate::reply::Outgoing;
use crate::rmcp3::{Asked, Mount, VERSION_KEY};
use crate::toolset::Sent;

/// What a transport needs for that.
pub(super) struct Direct {
    mount: Mount,
    pub(super) has_handler_beside: bool,
    speaks_latest: bool,
    pub(super) server_info: Arc<Value>,
}

pub(super) const LATEST: ProtocolVersion = ProtocolVersion::V_2026_07_28;

impl Direct {
    pub(super) fn of(handler: &Handler) -> Self {
        Self {
            mount: handler.mount.clone(),
            has_handler_beside: handler.beside.is_some(),
            speaks_latest: handler.supported_protocol_versions().contains(&LATEST),
            server_info: Arc::new(handler.server_info()),
        }
    }

    pub(super) fn may_be_anothers(&self, call: &PlainCall) -> bool {
        self.has_handler_beside && !self.mount.holds(&call.name)
    }

    /// The revision that the call is under, if it can go this way. `session` is the one that the
    /// client has agreed on with `initialize`.
    pub(super) fn revision_of(
        &self,
        call: &PlainCall,
        session: Option<ProtocolVersion>,
    ) -> Option<ProtocolVersion> {
        // rmcp writes the stream for progress, and holds back reports after a cancellation.
        if call.meta.contains_key("progressToken") {
            return None;
        }
        if !is_tool_name(&call.name) || self.may_be_anothers(call) {
            return None;
        }
        let Some(named) = call.meta.get(VERSION_KEY) else {
            // Results for the earliest revisions need fitting.
            return session
                .filter(|it| it.has_initialize() && *it >= ProtocolVersion::V_2025_06_18);
        };
        let is_sound =
            self.speaks_latest && named == LATEST.as_str() && has_capabilities(&call.meta);
        is_sound.then_some(LATEST)
    }

    /// With no `peer`, the call must be one that has no session.
    pub(super) fn answer(
        &self,
        call: PlainCall,
        revision: ProtocolVersion,
        caller: Caller,
        extensions: Extensions,
        peer: Option<&Peer<RoleServer>>,
    ) -> impl Future<Output = Outgoing> + Send + use<> {
        self.mount.dispatch(Asked {
            id: &call.id,
            name: &call.name,
            arguments: Sent::Parsed(call.arguments.map_or_else(Arguments::none, Arguments::from)),
            meta: call.meta,
            extensions,
            caller,
            revision: Some(revision),
            peer,
            round: None,
        })
    }
}

fn has_capabilities(meta: &RequestMetaObject) -> bool {
    meta.client_capabilities().is_some()
}
