//! A server's entry in the file that a client keeps: an `mcp.json`, or a desktop client's settings.
//!
//! Such files hold credentials, so an error names a key and never shows its value.

use std::env;
use std::path::{self, Path, PathBuf};

use serde_json::{Map, Value};

use super::config_servers::{choose, workspace_of};
use super::json_file::{BACKSLASH_FIX, read_object};
use super::options::ServerOptions;
use crate::audit::remote::{Endpoint, Launch, Target, Variable};
use crate::text::near::closest;

const URL_KEYS: &[&str] = &["url", "httpUrl", "serverUrl"];
/// The keys that change how a server starts. A slip in one would leave it out in silence.
const KEYS: &[&str] = &["command", "args", "env", "cwd", "url", "headers"];
/// Where VS Code declares the values that it asks the user for.
const INPUTS: &[&str] = &["/inputs", "/mcp/inputs", "/mcp.inputs"];

/// The options may name the server, and may add to its entry or replace parts of it.
pub(super) fn target(path: &Path, options: &ServerOptions) -> Result<Target, String> {
    let file = Value::Object(read_object(path)?);
    let here = options.folder.as_deref().unwrap_or(Path::new("."));
    let server = choose(&file, options.server.as_deref(), here)
        .map_err(|why| format!("`{}` {why}", path.display()))?;
    let mut workspace = workspace_of(path);
    // A file in the home folder is for every workspace, and so for the one that the user is in.
    let real = |folder: Option<PathBuf>| folder?.canonicalize().ok();
    if workspace.is_some() && real(workspace.clone()) == real(env::home_dir()) {
        workspace = path::absolute(here).ok();
    }
    let entry = Entry {
        json: server.json,
        file: &file,
        path,
        workspace: server.project.map(PathBuf::from).or(workspace),
        options,
    };
    let name = server.name;
    entry
        .target()
        .map_err(|why| format!("the server `{name}` in `{}`: {why}", path.display()))
}

struct Entry<'a> {
    json: &'a Value,
    /// The whole of the file.
    file: &'a Value,
    path: &'a Path,
    workspace: Option<PathBuf>,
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
        Ok(Launch {
            program: program.into(),
            arguments,
            variables,
            folder: self.folder()?,
        })
    }

    /// A client starts a workspace's server in that workspace.
    fn folder(&self) -> Result<Option<PathBuf>, String> {
        if let Some(folder) = &self.options.folder {
            return Ok(Some(folder.to_owned()));
        }
        let workspace = self.workspace.clone();
        Ok(match self.text("cwd")? {
            Some(folder) => Some(workspace.unwrap_or_default().join(folder)),
            None => workspace,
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
            Value::String(text) if is_path_with_escapes(key, text) => Err(format!(
                "`{key}` is a path in which a backslash and a letter, such as `\\t`, became a \
                 control character; {BACKSLASH_FIX}"
            )),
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

    /// `reference` is `NAME`, `NAME:-default`, `env:NAME`, `input:NAME`, or one of an editor's own
    /// names.
    fn look_up(&self, reference: &str) -> Result<String, String> {
        let (name, default) = match reference.split_once(":-") {
            Some((name, default)) => (name, Some(default.to_owned())),
            None => (reference, None),
        };
        let input = name.strip_prefix("input:");
        let name = name.trim_start_matches("env:").trim_start_matches("input:");
        let shown = |path: &Path| path.display().to_string();
        let value = match (self.given(name), name) {
            (Some(value), _) => Some(value.to_owned()),
            (None, "workspaceFolder") => self.workspace_folder().as_deref().map(shown),
            (None, "workspaceFolderBasename") => self.workspace_folder().and_then(|folder| {
                Some(
                    folder
                        .canonicalize()
                        .ok()?
                        .file_name()?
                        .display()
                        .to_string(),
                )
            }),
            (None, "userHome") => env::home_dir().as_deref().map(shown),
            (None, "pathSeparator" | "/") => Some(path::MAIN_SEPARATOR.to_string()),
            (None, _) => env::var(name).ok(),
        };
        if let Some(value) = value.or(default) {
            return Ok(value);
        }
        match input.and_then(|id| self.default_of_input(id)) {
            Some(default) => self.scalar(&format!("inputs.{name}.default"), default),
            None => Err(format!(
                "`{name}` has no value; give it with --env {name}=VALUE"
            )),
        }
    }

    fn default_of_input(&self, id: &str) -> Option<&Value> {
        let lists = INPUTS
            .iter()
            .filter_map(|it| self.file.pointer(it)?.as_array());
        let default = &lists.flatten().find(|input| input["id"] == id)?["default"];
        // One that needs an input might need itself.
        let needs_input = default.as_str().is_some_and(|it| it.contains("${input:"));
        (!default.is_null() && !needs_input).then_some(default)
    }

    /// For a file of no workspace, the folder that holds it.
    fn workspace_folder(&self) -> Option<PathBuf> {
        let beside_file = || Some(path::absolute(self.path).ok()?.parent()?.to_owned());
        self.workspace.clone().or_else(beside_file)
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

/// `"C:\tools\new"` is valid JSON, for a text with a tab and a line break in it. A script or a key
/// may rightly have those, so this looks for the signs of a path.
fn is_path_with_escapes(key: &str, text: &str) -> bool {
    let Some((before, after)) = text.split_once(['\t', '\n', '\r', '\u{8}', '\u{C}']) else {
        return false;
    };
    // What follows `--root=`, a quote, or another path of a list.
    let start = before.rsplit(['=', '"', ';']).next().unwrap_or_default();
    let has_drive = matches!(
        start.as_bytes(),
        [b'A'..=b'Z' | b'a'..=b'z', b':'] | [b'A'..=b'Z' | b'a'..=b'z', b':', b'/' | b'\\', ..]
    );
    let is_variable = (start.starts_with("${") && start.ends_with('}'))
        || (start.starts_with('%') && start.ends_with('%'));
    let starts_as_path =
        has_drive || matches!(start, "." | ".." | "~") || (is_variable && !after.is_empty());
    // Nobody means a backspace or a form feed, as in `venv\bin`.
    let is_never_meant = text.contains(['\u{8}', '\u{C}']);
    let ends_as_path = !text.contains(' ')
        && after.rsplit_once('.').is_some_and(|(_, extension)| {
            (1..=4).contains(&extension.len()) && extension.chars().all(char::is_alphabetic)
        });
    matches!(key, "command" | "cwd") || starts_as_path || ends_as_path || is_never_meant
}
