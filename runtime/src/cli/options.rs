//! The command line.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{ArgGroup, Args, Parser, ValueEnum};
use reqwest::Url;
use serde_json::Value;

use super::json_file::read_object;
use crate::audit::Selector;
use crate::audit::remote::{Example, Selection, Variable};

const LONGEST_TIMEOUT: Duration = Duration::from_secs(24 * 60 * 60);
const USAGE: &str = "\
toolfix audit [OPTIONS] -- <COMMAND>...
       toolfix audit [OPTIONS] --url <URL>
       toolfix audit [OPTIONS] --config <FILE> [--server <NAME>]";
const AFTER_HELP: &str = "\
A server that does not validate its arguments will really run each broken call. So no tool is called unless you name
it with --tool, pass --trust-hints, or pass --run with an --example for it.

Exit status: 0 if the server is clean, 1 if there are findings, 2 if the audit could not run or could judge none of
the calls that you asked for. Advice counts only with --deny.";
const EVAL_USAGE: &str = "\
toolfix eval [OPTIONS] --model-url <URL> --model <NAME> <CASES> -- <COMMAND>...
       toolfix eval [OPTIONS] --model-url <URL> --model <NAME> <CASES> --url <URL>
       toolfix eval [OPTIONS] --model-url <URL> --model <NAME> <CASES> --config <FILE>";
const EVAL_AFTER_HELP: &str = "\
Each case's call is really made. A call that the model chooses never is. The model's key, if it needs one, is read
from TOOLFIX_MODEL_KEY.

Exit status: 0 if the threshold is reached, 1 if it is not, 2 if any case could not be judged.";
/// The members of a request that make it the case's conversation, with one whole answer.
const OWN_PARAMETERS: [&str; 4] = ["model", "messages", "tools", "stream"];

/// Tools for the authors of MCP servers.
#[derive(Parser)]
#[command(name = "toolfix", version)]
pub(super) enum Command {
    /// Send an MCP server broken calls, and read its answers as a model would
    #[command(override_usage = USAGE, after_help = AFTER_HELP)]
    Audit(AuditOptions),
    /// Show a model an MCP server's failures, and judge the step that it takes next
    #[command(override_usage = EVAL_USAGE, after_help = EVAL_AFTER_HELP)]
    Eval(EvalOptions),
}

#[derive(Args)]
pub(super) struct EvalOptions {
    /// The file of cases, in JSON
    pub(super) cases: PathBuf,
    /// The base of an OpenAI-compatible chat API, such as http://127.0.0.1:11434/v1
    #[arg(long, value_name = "URL", value_parser = web_address)]
    pub(super) model_url: Url,
    /// The model's name at that API
    #[arg(long, value_name = "NAME")]
    pub(super) model: String,
    /// A member for each request to the model, such as max_tokens=500; null takes one out
    /// (repeatable)
    #[arg(long = "param", value_name = "NAME=JSON", value_parser = parameter)]
    pub(super) parameters: Vec<(String, Value)>,
    /// How long to wait for each of the model's answers
    #[arg(long, value_name = "SECONDS", default_value = "300", value_parser = seconds)]
    pub(super) model_timeout: Duration,
    /// Also try each case with only the first line of the server's answer
    #[arg(long)]
    pub(super) bare: bool,
    /// The share of cases that must be right with the whole answer
    #[arg(long, value_name = "PERCENT", default_value_t = 100)]
    #[arg(value_parser = clap::value_parser!(u8).range(0..=100))]
    pub(super) threshold: u8,
    /// The form of the report
    #[arg(long, value_enum, default_value_t = ReportFormat::Text)]
    pub(super) format: ReportFormat,
    #[command(flatten)]
    pub(super) server: ServerOptions,
}

#[derive(Args)]
pub(super) struct AuditOptions {
    /// Call this tool with broken input (repeatable)
    #[arg(long = "tool", value_name = "NAME")]
    tools: Vec<String>,
    /// Also call every tool that says it only reads
    #[arg(long)]
    trust_hints: bool,
    /// Also send valid calls, which do run the tool: each example, and with --trust-hints a made-up
    /// call to each tool that only reads
    #[arg(long)]
    run: bool,
    /// Valid arguments for a tool, as JSON or in a file (repeatable)
    #[arg(long = "example", value_name = "NAME=JSON|NAME=@FILE", value_parser = example)]
    examples: Vec<Example>,
    /// Drop a rule's findings, for every tool or for one (repeatable)
    #[arg(long, value_name = "RULE[:TOOL]")]
    pub(super) allow: Vec<Selector>,
    /// Fail on a rule's advice, for every tool or for one (repeatable)
    #[arg(long, value_name = "RULE[:TOOL]")]
    pub(super) deny: Vec<Selector>,
    /// The form of the report
    #[arg(long, value_enum, default_value_t = ReportFormat::Text)]
    pub(super) format: ReportFormat,
    #[command(flatten)]
    pub(super) server: ServerOptions,
}

// How to reach the MCP server. clap would show a doc comment here as the command's own.
#[derive(Args)]
#[command(group = ArgGroup::new("target").required(true).args(["url", "config", "command"]))]
pub(super) struct ServerOptions {
    /// How long to wait for the server to start, and for each answer
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = seconds)]
    pub(super) timeout: Duration,
    /// The endpoint of a server on Streamable HTTP
    #[arg(long)]
    pub(super) url: Option<String>,
    /// A header to send with each request (repeatable)
    #[arg(
        long = "header",
        value_name = "NAME: VALUE",
        conflicts_with = "command"
    )]
    pub(super) headers: Vec<String>,
    /// A client's file that says how to reach the server, such as an mcp.json
    #[arg(long, value_name = "FILE")]
    pub(super) config: Option<PathBuf>,
    /// Which server of that file, if it has several
    #[arg(long, value_name = "NAME", conflicts_with_all = ["url", "command"])]
    pub(super) server: Option<String>,
    /// An environment variable for the server, and for `${NAME}` in the file (repeatable)
    #[arg(long = "env", value_name = "NAME=VALUE", value_parser = variable, conflicts_with = "url")]
    pub(super) variables: Vec<Variable>,
    /// The folder to start the server in
    #[arg(long = "cwd", value_name = "FOLDER", conflicts_with = "url")]
    pub(super) folder: Option<PathBuf>,
    /// The command that starts a server on stdio
    #[arg(last = true)]
    pub(super) command: Vec<OsString>,
}

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum ReportFormat {
    Text,
    Json,
    Markdown,
}

impl AuditOptions {
    pub(super) fn selection(&self) -> Selection<'_> {
        Selection {
            tools: &self.tools,
            trust_hints: self.trust_hints,
            examples: &self.examples,
            run: self.run,
        }
    }
}

fn example(text: &str) -> Result<Example, String> {
    let (name, json) = text
        .split_once('=')
        .ok_or("write the tool's name, `=`, and its arguments")?;
    let arguments = match json.strip_prefix('@') {
        Some(file) => read_object(Path::new(file))?,
        None => serde_json::from_str(json)
            .map_err(|error| format!("the arguments are not a JSON object: {error}"))?,
    };
    Ok(Example {
        tool: name.to_owned(),
        arguments: Value::Object(arguments),
    })
}

fn web_address(text: &str) -> Result<Url, &'static str> {
    match Url::parse(text) {
        Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(url),
        _ => Err("it must be a whole URL that starts with http:// or https://"),
    }
}

fn parameter(text: &str) -> Result<(String, Value), String> {
    let (name, json) = text
        .split_once('=')
        .ok_or("write the member's name, `=`, and its value")?;
    if OWN_PARAMETERS.contains(&name) {
        return Err(format!("`{name}` is for the command to set"));
    }
    let value = serde_json::from_str(json)
        .map_err(|_| "the value must be JSON, with a string in double quotes")?;
    Ok((name.to_owned(), value))
}

fn variable(text: &str) -> Result<Variable, &'static str> {
    match text.split_once('=') {
        Some((name, value)) if !name.is_empty() => Ok(Variable {
            name: name.to_owned(),
            value: value.to_owned(),
        }),
        _ => Err("write the variable's name, `=`, and its value"),
    }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    if let Ok(seconds) = text.parse()
        && let Ok(duration) = Duration::try_from_secs_f64(seconds)
        && !duration.is_zero()
        && duration <= LONGEST_TIMEOUT
    {
        return Ok(duration);
    }
    Err("it must be a number of seconds, above 0 and up to a day")
}
