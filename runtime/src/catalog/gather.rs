//! From a toolset's constant tables to records.

use serde_json::{Value, json};

use super::record::{
    Channel, FailureRecord, FieldRecord, Fitting, Records, ToolRecord, Whole, Words,
};
use super::settings;
use crate::failure::spec::{FailureSpec, FieldSpec, FixTemplate, Source};
use crate::failure::{CallSite, Class, Renderer, builtin};
use crate::redact::{Redaction, Redactor};
use crate::schema::view::keywords::is_annotation;
use crate::toolset::{BuiltTool, Site, Tickets};
use crate::{Limits, ProtocolError, Then, Toolset};

pub(super) fn records(toolset: &Toolset) -> Records {
    let mut records = Records {
        settings: Some(settings::of_server(toolset)),
        ..Records::default()
    };
    let mut tools: Vec<_> = toolset.tools().collect();
    tools.sort_by_key(|tool| tool.info.name());
    for tool in tools {
        let name = tool.info.name();
        records.tools.push(record_of(toolset, tool));
        for (spec, failure) in specs_and_records(toolset, tool) {
            if builtin::find(spec).is_some() {
                records.add_library_failure(name, failure);
            } else {
                records.add_authors_failure(name, failure);
            }
        }
        if is_task_only(tool) {
            let refusal = on_protocol("needs_tasks", &ProtocolError::needs_tasks());
            records.add_library_failure(name, refusal);
        }
    }
    records.toolfix.errors = vec![
        on_protocol("internal_error", &ProtocolError::internal("")),
        on_protocol("needs_elicitation", &ProtocolError::needs_elicitation()),
        on_protocol("unknown_tool", &ProtocolError::unknown_tool("{name}", None)),
    ];
    records
}

fn record_of(toolset: &Toolset, tool: &BuiltTool) -> ToolRecord {
    let info = &tool.info;
    ToolRecord {
        name: info.name.clone(),
        title: info.title.clone(),
        description: info.description.clone(),
        scope: (!info.scopes.is_empty()).then(|| info.scopes.join(" ")),
        annotations: sorted(serde_json::to_value(info.hints).unwrap_or_default()),
        input_schema: sorted(info.input_schema.clone()),
        output_schema: info.output_schema.clone().map(sorted),
        check_with: Site::in_general(toolset, tool)
            .check_with()
            .map(str::to_owned),
        has_unlisted_failures: tool.has_unlisted_failures(),
        by_toolfix: tool.tickets == Some(Tickets::OnlyOurs),
        settings: Some(settings::of_tool(tool)),
    }
}

/// Any crate in the build can turn on serde_json's `preserve_order`.
fn sorted(mut value: Value) -> Value {
    value.sort_all_objects();
    value
}

/// Every failure that a tool can give, in order of code.
pub(crate) fn failures_of(toolset: &Toolset, tool: &BuiltTool) -> Vec<FailureRecord> {
    let all = specs_and_records(toolset, tool).into_iter();
    let mut records: Vec<_> = all.map(|(_, record)| record).collect();
    records.sort();
    records.dedup();
    records
}

fn specs_and_records(
    toolset: &Toolset,
    tool: &BuiltTool,
) -> Vec<(&'static FailureSpec, FailureRecord)> {
    let mut own = tool.failures.clone();
    for builtin in builtin::ALL {
        if toolset.can_give(tool, builtin.given_by) && !is_ruled_out(tool, builtin.spec) {
            own.push(builtin.spec);
        }
    }
    let site = Site::in_general(toolset, tool);
    let mut records = Vec::new();
    for &spec in &own.specs {
        records.push((spec, failure_record(&site, spec)));
    }
    for &spec in &tool.check_failures.specs {
        if !own.contains(spec) {
            records.push((spec, check_record(&site, spec)));
        }
    }
    records
}

/// Whether this tool never meets a built-in failure that others of its sort do.
fn is_ruled_out(tool: &BuiltTool, spec: &FailureSpec) -> bool {
    if spec.code == builtin::INVALID_ARGUMENTS.code {
        takes_any_arguments(tool)
    } else if spec.code == builtin::STILL_RUNNING.code {
        // Each of its calls is answered at once, with a task.
        is_task_only(tool)
    } else {
        false
    }
}

fn is_task_only(tool: &BuiltTool) -> bool {
    tool.task.is_some_and(|task| task.is_task_only)
}

/// Whether nothing is decoded, and the schema asks only for an object.
fn takes_any_arguments(tool: &BuiltTool) -> bool {
    let refuses_nothing = |(keyword, value): (&String, &Value)| match keyword.as_str() {
        "type" | "$schema" => true,
        "properties" => *value == json!({}),
        "required" => *value == json!([]),
        "additionalProperties" => *value == true || *value == json!({}),
        other => is_annotation(other),
    };
    let schema = tool.info.input_schema().as_object();
    tool.signature().slots.is_empty() && schema.is_some_and(|it| it.iter().all(refuses_nothing))
}

fn on_protocol(code: &str, error: &ProtocolError) -> FailureRecord {
    let words = Words {
        code: code.to_owned(),
        channel: Channel::ProtocolError,
        json_rpc_code: Some(Whole(error.code())),
        message: error.message().to_owned(),
        ..Words::default()
    };
    let fitting = Fitting::default();
    FailureRecord { words, fitting }
}

fn failure_record(site: &Site, spec: &'static FailureSpec) -> FailureRecord {
    let failure = spec.with_placeholders();
    let Class::Actionable(failure) = failure.class() else {
        return on_protocol(spec.code, &ProtocolError::internal(""));
    };
    let renderer = Renderer {
        site,
        // The toolset's own limits are for a caller's values, and must not cut a placeholder.
        limits: &Limits::default(),
        redactor: &Redactor::empty(),
    };
    let mut sentences = renderer.sentences(failure);
    sentences.tools.sort();
    if sentences.alternatives.len() < 2 {
        sentences.alternatives.clear();
    }
    let template = spec.template.as_ref();
    let retry_after_ms = match template.and_then(|template| template.retry_after) {
        Some(Source::Fixed(wait)) if sentences.then == Then::CallAgain => {
            Some(Whole::milliseconds(wait))
        }
        _ => None,
    };
    let fields = template.map_or(&[][..], |template| template.fields);
    let mut conditions: Vec<_> = spec.fixes().iter().map(FixTemplate::condition).collect();
    while conditions.pop_if(|when| when.is_empty()).is_some() {}
    let words = Words {
        code: spec.code.to_owned(),
        kind: Some(failure.kind.to_string()),
        message: sentences.message,
        fix: Some(sentences.fix),
        alternatives: sentences.alternatives,
        conditions,
        retry_after_ms,
        fields: fields.iter().map(field_record).collect(),
        ..Words::default()
    };
    let fitting = Fitting {
        param: sentences.param,
        then: Some(sentences.then.to_string()),
        closing_step: Some(sentences.closing_step),
        links: sentences.tools,
    };
    FailureRecord { words, fitting }
}

fn field_record(field: &FieldSpec) -> FieldRecord {
    let mut formats = Vec::new();
    if field.formats.iter().any(|format| !format.is_empty()) {
        formats.extend(field.formats.iter().map(|format| (*format).to_owned()));
    }
    let is_shown = field.is_detail || !field.formats.is_empty();
    FieldRecord {
        name: field.name.to_owned(),
        formats,
        detail: field.is_detail,
        verbatim: is_shown && field.redaction == Redaction::SecretsOnly,
    }
}

/// A check gives only its message and its fix. The rest is that of the failure which it is a line
/// of.
fn check_record(site: &Site, spec: &'static FailureSpec) -> FailureRecord {
    let mut own = failure_record(site, spec);
    if own.words.channel == Channel::ToolError {
        let outer = failure_record(site, &builtin::INVALID_ARGUMENTS);
        own.words.within = Some(outer.words.code);
        own.words.kind = outer.words.kind;
        own.words.retry_after_ms = None;
        own.fitting = Fitting {
            links: own.fitting.links,
            ..outer.fitting
        };
    }
    own
}
