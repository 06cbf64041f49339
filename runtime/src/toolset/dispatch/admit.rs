//! The stage `admit`: is the request sound, and what are the function's arguments?

use std::sync::Arc;

use super::threads::Job;
use super::{Ending, OpenCall, headers, run, settle};
use crate::arguments::{
    Arguments, Flaw, Rejection, Repair, Segment, Values, read_with_half_a_pair, repeated_key,
};
use crate::failure::builtin;
use crate::json::Json;
use crate::text::words;
use crate::tool::invoke::Invocation;
use crate::toolset::{BuiltTool, Site, ToolUsage, Toolset, telemetry};
use crate::{Failure, Limits, ProtocolError, Reply, panic};

/// A call's arguments, as they come to the dispatch. When a call goes through rmcp, our transports
/// put this among its extensions, so that rmcp makes no tree of its own.
#[derive(Clone, Debug)]
#[cfg_attr(not(any(feature = "stdio", feature = "http")), allow(dead_code))]
#[doc(hidden)]
pub enum Sent {
    Parsed(Arguments),
    Unparsed(Unparsed),
}

impl From<serde_json::Value> for Sent {
    fn from(arguments: serde_json::Value) -> Self {
        Self::Parsed(arguments.into())
    }
}

/// Arguments that a transport has measured and not parsed. A tree can take a hundred times the
/// memory of its text, so none is built for a call that is refused anyway.
#[derive(Clone, Debug)]
#[cfg_attr(not(any(feature = "stdio", feature = "http")), allow(dead_code))]
#[doc(hidden)]
pub enum Unparsed {
    /// JSON that is too large to parse and check on an async thread, or that has a flaw.
    Text(Arc<[u8]>),
    TooLarge,
    TooDeep,
}

impl Unparsed {
    /// The text, or the failure of arguments that are over a limit.
    pub(crate) fn within(self, limits: &Limits) -> Result<Arc<[u8]>, Failure> {
        let limit = match self {
            Self::Text(text) => return Ok(text),
            Self::TooLarge => words::size(limits.argument_bytes),
            Self::TooDeep => format!(
                "{} of nesting",
                words::count(limits.argument_depth, "level")
            ),
        };
        Err(builtin::ARGUMENTS_TOO_LARGE.fill_with(limit))
    }
}

impl OpenCall {
    /// Repairs the call's arguments in place, checks them and decodes them.
    pub(super) async fn admit(&mut self) -> Result<Values, Ending> {
        match self.unparsed.take() {
            None => admit(&self.toolset, &self.tool, &self.usage, &mut self.invocation),
            Some(unparsed) => Box::pin(self.admit_unparsed(unparsed)).await,
        }
    }

    /// As [`admit`](Self::admit), but parses the arguments first, and does it all on another
    /// thread.
    async fn admit_unparsed(&mut self, unparsed: Unparsed) -> Result<Values, Ending> {
        let text = unparsed
            .within(self.toolset.limits())
            .map_err(Ending::failure)?;
        let toolset = self.toolset.clone();
        let tool = Arc::clone(&self.tool);
        let usage = Arc::clone(&self.usage);
        let mut invocation = self.invocation.clone();
        let check = move || {
            // Caught here, so that the arguments come back, and their secrets stay out of the log.
            let admitted = panic::catch(|| {
                let (parsed, flaw) = parse(&text)?;
                invocation.arguments = Arc::new(parsed.into());
                if invocation.arguments.json().is_object()
                    && let Some((flaw, path)) = flaw
                {
                    let (arguments, limits) = (&invocation.arguments, toolset.limits());
                    let rejection = (tool.signature()).reject_flaw(arguments, flaw, &path, limits);
                    return Err(Ending::Failure(rejection));
                }
                admit(&toolset, &tool, &usage, &mut invocation)
            });
            (invocation, admitted)
        };
        let (threads, caller) = (&self.serving.threads, self.invocation.context.caller());
        let turn = self.in_time(threads.turn(Job::Check, caller)).await?;
        let Some((invocation, admitted)) = threads.run(turn, check).await else {
            return Err(Ending::failure(run::shutting_down()));
        };
        self.invocation = invocation;
        settle(admitted)
    }
}

/// A flaw, and its path.
type Flawed = (Flaw, Vec<Segment>);

fn parse(text: &[u8]) -> Result<(Json, Option<Flawed>), Ending> {
    let error = match Json::parse(text) {
        Ok(parsed) if parsed.has_repeated_key => {
            let path = repeated_key(text).unwrap_or_default();
            return Ok((parsed.json, Some((Flaw::RepeatedKey, path))));
        }
        Ok(parsed) => return Ok((parsed.json, None)),
        Err(error) => error,
    };
    if let Some((parsed, path)) = read_with_half_a_pair(text) {
        return Ok((parsed, Some((Flaw::HalfAPair, path))));
    }
    let message = format!("The arguments of the call cannot be parsed: {error}");
    Err(Ending::malformed(
        "malformed_request",
        ProtocolError::invalid_params(message),
    ))
}

fn admit(
    toolset: &Toolset,
    tool: &BuiltTool,
    usage: &ToolUsage,
    invocation: &mut Invocation,
) -> Result<Values, Ending> {
    if !invocation.arguments.json().is_object() {
        let error = ProtocolError::invalid_params("The arguments of a call must be an object");
        return Err(Ending::malformed("malformed_request", error));
    }
    if let Err(error) = headers::check(tool, invocation) {
        return Err(Ending::malformed("header_mismatch", error));
    }

    let mut repaired = Vec::new();
    let arguments = Arc::make_mut(&mut invocation.arguments);
    let admitted = toolset.admit_arguments(tool, arguments, &mut repaired);
    if !repaired.is_empty() {
        usage.count_repairs(&repaired);
        telemetry::repair(tool.info.name(), &repaired);
    }
    let values = admitted.map_err(Ending::Failure)?;

    // Earlier answers are sealed to the repaired arguments, so this comes last.
    let elicitation = invocation.context.elicitation();
    if !tool.may_write() {
        elicitation.take_unasked_answers();
    }
    if elicitation.resume(run::identity(tool, invocation)).is_err() {
        let error = ProtocolError::invalid_params(
            "The requestState has expired, or is not from this call. Call the tool again \
             without it",
        );
        return Err(Ending::malformed("invalid_request_state", error));
    }
    Ok(values)
}

impl Toolset {
    /// `repaired` gets the repairs that were made.
    pub(crate) fn admit_arguments(
        &self,
        tool: &BuiltTool,
        arguments: &mut Arguments,
        repaired: &mut Vec<Repair>,
    ) -> Result<Values, Box<Rejection>> {
        let mut strictness = self.0.strictness;
        if tool.info.is_destructive() {
            strictness = strictness.for_a_tool_that_may_destroy();
        }
        (tool.signature()).admit(arguments, strictness, &self.0.limits, repaired)
    }

    /// What these arguments would be refused with. The tool does not run, and nothing is counted.
    pub(crate) fn dry_run(&self, tool: &BuiltTool, arguments: serde_json::Value) -> Option<Reply> {
        let mut arguments = Arguments::from(arguments);
        let admit = || self.admit_arguments(tool, &mut arguments, &mut Vec::new());
        let rejection = match panic::catch(admit) {
            Ok(Ok(_)) => return None,
            Ok(Err(rejection)) => rejection,
            Err(panic) => Rejection::of(panic),
        };
        let redactor = tool.signature().redactor(&arguments);
        let site = Site::in_general(self, tool);
        Some(
            site.reply_to(&redactor, &rejection.raised, rejection.problems)
                .reply,
        )
    }
}
