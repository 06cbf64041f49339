//! The settings that callers meet and `tools/list` does not show, as records.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;

use super::record::{RateRecord, ServerSettings, ToolSettings, Whole};
use crate::arguments::{Strictness, Take};
use crate::schema::Unadvertised;
use crate::toolset::BuiltTool;
use crate::{Limits, Rate, Toolset};

/// Those of the limits that change what a call gets, by the names of their setters.
pub(super) fn named_limits(limits: &Limits) -> [(&'static str, Whole); 7] {
    [
        ("argument_bytes", limits.argument_bytes),
        ("argument_depth", limits.argument_depth),
        ("result_bytes", limits.result_bytes),
        ("problems", limits.problems),
        ("echo_chars", limits.echo_chars),
        ("failure_chars", limits.failure_chars),
        ("detail_chars", limits.detail_chars),
    ]
    .map(|(name, limit)| (name, Whole(limit as u64)))
}

pub(super) fn of_server(toolset: &Toolset) -> ServerSettings {
    let defaults = named_limits(&Limits::default());
    let mut limits = BTreeMap::new();
    for (name, limit) in named_limits(toolset.limits()) {
        if !defaults.contains(&(name, limit)) {
            limits.insert(name.to_owned(), limit);
        }
    }
    let mut scope_implies = BTreeMap::<_, BTreeSet<_>>::new();
    for implication in toolset.implications() {
        let implied = scope_implies
            .entry(implication.broader.clone())
            .or_default();
        implied.insert(implication.narrower.clone());
    }
    ServerSettings {
        scope_implies,
        strict: toolset.strictness() == Strictness::Strict,
        rate_limit: rate(toolset.rate()),
        limits,
        visibility_tests: Whole(toolset.visibility_tests() as u64),
    }
}

pub(super) fn of_tool(tool: &BuiltTool) -> ToolSettings {
    let signature = tool.signature();
    let mut arguments = signature.checker.unadvertised();
    for slot in signature.slots.iter().filter(|slot| slot.check.is_some()) {
        // The check of a flattened struct is one of the arguments as a whole.
        let path = if let Take::One(name) = slot.take {
            name
        } else {
            ""
        };
        arguments.entry(path.to_owned()).or_default().checked = true;
    }
    arguments.retain(|_, rules| *rules != Unadvertised::default());

    let mut listed = json!(tool.info);
    listed.sort_all_objects();
    ToolSettings {
        rate_limit: tool.quota.map(|quota| rate(quota.rate)),
        timeout_ms: tool.timeout.map(Whole::milliseconds),
        hand_off_after_ms: tool
            .task
            .map(|task| Whole::milliseconds(task.hand_off_after)),
        task_only: tool.task.is_some_and(|task| task.is_task_only),
        raw_output: tool.raw_output,
        cancel_safe: tool.is_cancel_safe && !tool.info.is_read_only(),
        asks_first: tool.asks_first,
        icons: listed["icons"].take(),
        meta: listed["_meta"].take(),
        arguments,
    }
}

fn rate(rate: Rate) -> RateRecord {
    RateRecord {
        calls: Whole(rate.calls.into()),
        period_ms: Whole::milliseconds(rate.period),
    }
}
