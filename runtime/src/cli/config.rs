//! A server's entry in the file that a client keeps: an `mcp.json`, or a desktop client's settings.
//!
//! Such files hold credentials, so an error names a key and never shows its value.

use std::env;
use std::path::{self, Path, PathBuf};

use serde_json::{Map, Value};

use super::json_file::read_object;
use super::options::ServerOptions;
use crate::audit::remote::{Endpoint, Launch, Target, Variable};
use crate::text::near::closest;
use crate::text::words::{first_few, ticked};

/// Where clients keep their servers, by name.
const TABLES: &[&str] = &[
    "/mcpServers",
    "/servers",
    "/mcp/servers",
    "/context_servers",
];
const URL_KEYS: &[&str] = &["url", "httpUrl", "serverUrl"];
/// The keys that change how a server starts. A slip in one would leave it out in silence.
const KEYS: &[&str] = &["command", "args", "env", "cwd", "url", "headers"];
const SERVERS_LISTED: usize = 12;

/// The options may name the server, and may add to its entry or replace parts of it.
pub(super) fn target(path: &Path, options: &ServerOptions) -> Result<Target, String> {
    let file = Value::Object(read_object(path)?);
    let servers = servers(&file);
    let (name, json) = choose(&servers, options.server.as_deref())
        .map_err(|why| format!("`{}` {why}", path.display()))?;
    let entry = Entry {
        json,
        file: path,
        options,
    };
    entry
        .target()
        .map_err(|why| format!("the server `{name}` in `{}`: {why}", path.display()))
}

type Server<'a> = (&'a str, &'a Value);

fn servers(file: &Value) -> Vec<Server<'_>> {
    let mut servers = Vec::new();
    for pointer in TABLES {
        if let Some(Value::Object(table)) = file.pointer(pointer) {
            servers.extend(table.iter().map(|(name, json)| (name.as_str(), json)));
        }
    }
    // A plugin's file is the table itself.
    if servers.is_empty() {
        for (name, json) in file.as_object().into_iter().flatten() {
            if json.get("command").is_some() || json.get("url").is_some() {
                servers.push((name.as_str(), json));
            }
        }
    }
    servers
}

/// The error follows the file's name.
fn choose<'a>(servers: &[Server<'a>], wanted: Option<&str>) -> Result<Server<'a>, String> {
    let names = first_few(servers.iter().map(|(name, _)| ticked(name)), SERVERS_LISTED);
    match (wanted, servers) {
        (_, []) => Err("has no server under `mcpServers` or `servers`".to_owned()),
        (None, [only]) => Ok(*only),
        (None, _) => Err(format!(
            "has several servers; choose one with --server: {names}"
        )),
        (Some(wanted), _) => match servers.iter().find(|(name, _)| *name == wanted) {
            Some(server) => Ok(*server),
            None => Err(format!("has no server `{wanted}`; it has {names}")),
        },
    }
}

struct Entry<'a> {
    json: &'a Value,
    file: &'a Path,
    options: &'a ServerOptions,
}

impl Entry<'_> {
    fn target(&self) -> Result<Target, String> {
        self.refuse_slips()?;
        if let Some(program) = self.text("command")? {
            return self.launch(program).map(Target::Stdio);
        }
        for key in URL_KEYS {
            if let Some(url) = self.text(key)? {
                return self.endpoint(&url).map(Target::Http);
            }
        }
        Err("it has neither a `command` nor a `url`".to_owned())
    }

    /// Clients have many keys of their own, so an unknown one is refused only if it is nearly one
    /// that we read.
    fn refuse_slips(&self) -> Result<(), String> {
        for key in self.json.as_object().into_iter().flat_map(Map::keys) {
            let is_known = KEYS.contains(&key.as_str())
                || URL_KEYS.contains(&key.as_str())
                || key == "envFile";
            if !is_known
                && let Some(near) = closest(key.trim(), KEYS.iter().copied())
                && self.json.get(near).is_none()
            {
                return Err(format!("it has the key `{key}`; did you mean `{near}`?"));
            }
        }
        Ok(())
    }

    fn launch(&self, program: String) -> Result<Launch, String> {
        if !self.options.headers.is_empty() {
            return Err("it has a `command`, so --header does not apply".to_owned());
        }
        if !self.json["envFile"].is_null() && self.options.variables.is_empty() {
            return Err(
                "its `envFile` is not read; give those variables with --env NAME=VALUE".to_owned(),
            );
        }
        let mut arguments = Vec::new();
        match &self.json["args"] {
            Value::Null => {}
            Value::Array(items) => {
                for (index, item) in items.iter().enumerate() {
                    arguments.push(self.scalar(&format!("args[{index}]"), item)?.into());
                }
            }
            _ => return Err("`args` must be a list, with one argument in each item".to_owned()),
        }
        let mut variables = Vec::new();
        for (name, value) in self.table("env")? {
            if self.given(name).is_none() {
                let value = self.scalar(&format!("env.{name}"), value)?;
                variables.push(Variable {
                    name: name.to_owned(),
                    value,
                });
            }
        }
        variables.extend_from_slice(&self.options.variables);
        let folder = match &self.options.folder {
            Some(folder) => Some(folder.to_owned()),
            None => self.text("cwd")?.map(PathBuf::from),
        };
        Ok(Launch {
            program: program.into(),
            arguments,
            variables,
            folder,
        })
    }

    fn endpoint(&self, url: &str) -> Result<Endpoint, String> {
        if self.options.folder.is_some() {
            return Err("it has a `url`, so --cwd does not apply".to_owned());
        }
        if self.json["type"] == "sse" {
            return Err(
                "its type is `sse`, and the audit speaks only stdio and Streamable HTTP".to_owned(),
            );
        }
        let mut headers = self.options.headers.to_vec();
        for (name, value) in self.table("headers")? {
            let replaces_it = |line: &String| {
                line.split_once(':')
                    .is_some_and(|(given, _)| given.trim().eq_ignore_ascii_case(name))
            };
            if !self.options.headers.iter().any(replaces_it) {
                headers.push(format!(
                    "{name}: {}",
                    self.scalar(&format!("headers.{name}"), value)?
                ));
            }
        }
        Endpoint::new(url, &headers)
    }

    /// An empty string is how an editor's template leaves a key unset.
    fn text(&self, key: &str) -> Result<Option<String>, String> {
        match &self.json[key] {
            Value::Null => Ok(None),
            Value::String(text) if text.is_empty() => Ok(None),
            value => self.scalar(key, value).map(Some),
        }
    }

    /// The entries that are not `null`.
    fn table(&self, key: &str) -> Result<Vec<(&String, &Value)>, String> {
        match &self.json[key] {
            Value::Null => Ok(Vec::new()),
            Value::Object(table) => {
                Ok(table.iter().filter(|(_, value)| !value.is_null()).collect())
            }
            _ => Err(format!("`{key}` must be an object of names and values")),
        }
    }

    /// A port or a flag may lack its quotes. A fraction may not, since `3.10` would be read as
    /// `3.1`.
    fn scalar(&self, key: &str, value: &Value) -> Result<String, String> {
        match value {
            Value::String(text) => self
                .expand(text)
                .map_err(|why| format!("in `{key}`, {why}")),
            Value::Bool(flag) => Ok(flag.to_string()),
            Value::Number(number) if !number.is_f64() => Ok(number.to_string()),
            _ => Err(format!("`{key}` must be a string")),
        }
    }

    /// Fills in each `${…}`.
    fn expand(&self, mut text: &str) -> Result<String, String> {
        let mut expanded = String::new();
        while let Some((before, rest)) = text.split_once("${")
            && let Some((reference, after)) = rest.split_once('}')
        {
            expanded += before;
            expanded += &self.look_up(reference)?;
            text = after;
        }
        Ok(expanded + text)
    }

    /// `reference` is `NAME`, `NAME:-default`, `env:NAME`, `input:NAME`, `workspaceFolder` or
    /// `userHome`.
    fn look_up(&self, reference: &str) -> Result<String, String> {
        let (name, default) = match reference.split_once(":-") {
            Some((name, default)) => (name, Some(default.to_owned())),
            None => (reference, None),
        };
        let name = name.trim_start_matches("env:").trim_start_matches("input:");
        let value = match (self.given(name), name) {
            (Some(value), _) => Some(value.to_owned()),
            (None, "workspaceFolder") => {
                workspace_of(self.file).map(|folder| folder.display().to_string())
            }
            (None, "userHome") => env::home_dir().map(|folder| folder.display().to_string()),
            (None, _) => env::var(name).ok(),
        };
        value
            .or(default)
            .ok_or_else(|| format!("`{name}` has no value; give it with --env {name}=VALUE"))
    }

    fn given(&self, name: &str) -> Option<&str> {
        let variable = self
            .options
            .variables
            .iter()
            .rfind(|variable| variable.name == name)?;
        Some(&variable.value)
    }
}

/// The folder that holds the file, or the one that holds its `.vscode` or `.cursor`.
fn workspace_of(file: &Path) -> Option<PathBuf> {
    let file = path::absolute(file).ok()?;
    let mut folder = file.parent()?;
    if folder.ends_with(".vscode") || folder.ends_with(".cursor") {
        folder = folder.parent()?;
    }
    Some(folder.to_owned())
}
