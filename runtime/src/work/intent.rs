//! What makes two calls equal.

use std::collections::BTreeSet;
use std::time::SystemTime;

use serde::Serialize;
use serde_json::Value;

use crate::ToolContext;
use crate::arguments::Arguments;
use crate::json::Json;

/// A caller whom the server can tell from every other. An address does not do that: a proxy has one
/// for all its clients.
#[derive(Hash, Serialize)]
pub(crate) enum KnownCaller<'a> {
    Local,
    Id(&'a str),
    Session(&'a str),
}

impl<'a> KnownCaller<'a> {
    pub(crate) fn of(context: &'a ToolContext) -> Option<Self> {
        let caller = context.caller();
        if caller.is_anonymous() {
            return context.session().map(Self::Session);
        }
        Some(caller.id().map_or(Self::Local, Self::Id))
    }
}

/// Who wants what done. Calls with equal intents are equal calls.
pub(crate) struct Intent<'a> {
    pub(super) compared: Compared<'a>,
    #[cfg(feature = "redis")]
    pub(super) context: &'a ToolContext,
    #[cfg(feature = "redis")]
    pub(super) arguments: &'a Arguments,
    #[cfg_attr(not(feature = "redis"), expect(dead_code))]
    pub(super) has_secrets: bool,
}

#[derive(Hash, Serialize)]
pub(super) struct Compared<'a> {
    caller: KnownCaller<'a>,
    /// A result may depend on any of them. `None` is every scope.
    scopes: Option<BTreeSet<&'a String>>,
    pub(super) tool: &'a str,
    arguments: &'a Json,
    answers: Json,
    /// For a tool that only reads, the latest write that its result must show.
    after: Option<SystemTime>,
}

impl<'a> Intent<'a> {
    /// `None` if the caller is not known.
    pub(crate) fn of(
        context: &'a ToolContext,
        tool: &'a str,
        arguments: &'a Arguments,
        has_secrets: bool,
    ) -> Option<Self> {
        let compared = Compared {
            caller: KnownCaller::of(context)?,
            scopes: context.caller().held_scopes().map(BTreeSet::from_iter),
            tool,
            arguments: arguments.json(),
            answers: Json::from(&Value::Object(context.elicitation().earlier_answers())),
            after: None,
        };
        Some(Self {
            compared,
            #[cfg(feature = "redis")]
            context,
            #[cfg(feature = "redis")]
            arguments,
            has_secrets,
        })
    }

    /// A read does not equal one that began before its caller's latest write.
    pub(crate) fn reading_after(
        mut self,
        latest: impl FnOnce(&KnownCaller) -> Option<SystemTime>,
    ) -> Self {
        self.compared.after = latest(&self.compared.caller);
        self
    }
}

/// Stands for an [`Intent`], which may hold secrets and may be large. Each store makes its own.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct CallDigest(pub(super) u128);
