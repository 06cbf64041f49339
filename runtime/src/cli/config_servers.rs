//! Where each client keeps its servers in its file, and which of them the user means.

use std::path::{self, Path, PathBuf};

use serde_json::Value;

use crate::text::words::{first_few, ticked};

/// Where clients keep their servers, by name.
const TABLES: &[&str] = &[
    "/mcpServers",
    "/servers",
    "/mcp/servers",
    "/mcp.servers",
    "/context_servers",
];
const SERVERS_LISTED: usize = 12;

#[derive(Clone, Copy)]
pub(super) struct Server<'a> {
    pub(super) name: &'a str,
    pub(super) json: &'a Value,
    /// The folder of its project, if it is under `projects` in Claude Code's file.
    pub(super) project: Option<&'a str>,
}

/// `here` is the folder that the user works in. The error follows the file's name.
pub(super) fn choose<'a>(
    file: &'a Value,
    wanted: Option<&str>,
    here: &Path,
) -> Result<Server<'a>, String> {
    let mut servers = servers(file);
    let own_project = project_of(file, here);
    // Within a project, its own server hides any other of that name.
    let is_own = |server: &Server<'_>| own_project.is_some() && server.project == own_project;
    let own_names = Vec::from_iter(servers.iter().filter(|it| is_own(it)).map(|it| it.name));
    servers.retain(|server| is_own(server) || !own_names.contains(&server.name));
    // Elsewhere, one that is for every project does.
    let shared = servers.iter().filter(|it| it.project.is_none());
    let shared_names = Vec::from_iter(shared.map(|it| it.name));
    servers.retain(|server| server.project.is_none() || !shared_names.contains(&server.name));

    let (disabled, mut choices): (Vec<_>, Vec<_>) = servers
        .into_iter()
        .partition(|server| is_disabled(file, server, own_project));
    let names = listed(choices.iter().map(|server| server.name));
    if let Some(wanted) = wanted {
        choices.retain(|server| server.name == wanted);
    }
    match (wanted, &choices[..]) {
        (_, [only]) => Ok(*only),
        (Some(wanted), []) if disabled.iter().any(|server| server.name == wanted) => {
            Err(format!("has the server `{wanted}` disabled; enable it"))
        }
        (_, []) if names.is_empty() && !disabled.is_empty() => Err(format!(
            "has only disabled servers; enable one of {}",
            listed(disabled.iter().map(|server| server.name))
        )),
        (Some(wanted), []) if !names.is_empty() => {
            Err(format!("has no server `{wanted}`; it has {names}"))
        }
        (_, []) => Err("has no server under `mcpServers` or `servers`".to_owned()),
        (_, [first, rest @ ..]) if rest.iter().any(|other| other.name != first.name) => Err(
            format!("has several servers; choose one with --server: {names}"),
        ),
        (_, [first, ..]) if first.project.is_none() => Err(format!(
            "has two servers called `{}`; rename one",
            first.name
        )),
        (_, [first, ..]) => Err(format!(
            "has a server `{}` in several projects; choose one with --cwd: {}",
            first.name,
            listed(choices.iter().filter_map(|server| server.project))
        )),
    }
}

fn listed<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let mut names = Vec::from_iter(names);
    names.sort_unstable();
    names.dedup();
    first_few(names.iter().map(ticked), SERVERS_LISTED)
}

fn entries(table: &Value) -> impl Iterator<Item = (&String, &Value)> {
    table.as_object().into_iter().flatten()
}

fn servers(file: &Value) -> Vec<Server<'_>> {
    let mut tables = Vec::new();
    for pointer in TABLES {
        tables.extend(file.pointer(pointer).map(|table| (table, None)));
    }
    for (folder, project) in entries(&file["projects"]) {
        tables.push((&project["mcpServers"], Some(folder.as_str())));
    }
    let mut servers = Vec::new();
    for (table, project) in tables {
        for (name, json) in entries(table) {
            servers.push(Server {
                name,
                json,
                project,
            });
        }
    }
    // A plugin's file is the table itself.
    if servers.is_empty() {
        for (name, json) in entries(file) {
            if json.get("command").is_some() || json.get("url").is_some() {
                servers.push(Server {
                    name,
                    json,
                    project: None,
                });
            }
        }
    }
    servers
}

/// The innermost of the file's projects that holds this folder.
fn project_of<'a>(file: &'a Value, folder: &Path) -> Option<&'a str> {
    let folder = folder.canonicalize().ok()?;
    let holds_it = |project: &&str| {
        let project = Path::new(project).canonicalize();
        project.is_ok_and(|project| folder.starts_with(project))
    };
    let projects = entries(&file["projects"]).map(|(project, _)| project.as_str());
    projects.filter(holds_it).max_by_key(|it| it.len())
}

fn is_disabled(file: &Value, server: &Server<'_>, own_project: Option<&str>) -> bool {
    let project = server.project.or(own_project).unwrap_or_default();
    let switched_off = file["projects"][project]["disabledMcpServers"].as_array();
    server.json["disabled"] == true
        || server.json["enabled"] == false
        || switched_off.is_some_and(|names| names.iter().any(|name| name == server.name))
}

/// The workspace that the file belongs to, by the names that clients give such a file.
pub(super) fn workspace_of(file: &Path) -> Option<PathBuf> {
    const CLIENTS_FOLDERS: &[&str] = &[".vscode", ".cursor", ".zed", ".roo", ".gemini"];

    let file = path::absolute(file).ok()?;
    let folder = file.parent()?;
    let workspace = if CLIENTS_FOLDERS.iter().any(|name| folder.ends_with(name)) {
        folder.parent()?
    } else if file.ends_with(".mcp.json") {
        folder
    } else {
        return None;
    };
    Some(workspace.to_owned())
}
