//! What users already have: a client's file, variables, a folder, and examples in files.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use toolfix_tests::assert_has;
use toolfix_tests::script::{GOOD_TEXT, answering, result};

use crate::programs::{Journal, Run, SERVERS, audit, command, scratch};

/// A scripted server, and the entry that starts it.
fn entry() -> (Journal, Value) {
    let mut script = json!({ "tools": [] });
    let journal = Journal::of(&mut script);
    (
        journal,
        json!({ "command": SERVERS, "args": ["scripted", script.to_string()] }),
    )
}

fn file(content: impl AsRef<[u8]>) -> String {
    let path = scratch();
    fs::write(&path, content).unwrap();
    path.to_str().unwrap().to_owned()
}

fn folder() -> PathBuf {
    let path = scratch();
    fs::create_dir_all(&path).unwrap();
    path.canonicalize().unwrap()
}

fn run_config(content: impl AsRef<[u8]>, options: &[&str]) -> Run {
    Run::of(
        command(&["--config", &file(content)])
            .args(options)
            .env("FROM_OUTSIDE", "outer"),
    )
}

fn run_entry(entry: &Value, options: &[&str]) -> Run {
    run_config(
        json!({ "mcpServers": { "air": entry } }).to_string(),
        options,
    )
}

#[track_caller]
fn assert_ran_in(journal: &Journal, folder: &Path) {
    assert_eq!(
        Path::new(&journal.entries("folder")[0])
            .canonicalize()
            .unwrap(),
        folder
    );
}

#[test]
fn each_clients_layout_is_read() {
    let (journal, entry) = entry();
    let table = json!({ "air": entry, "other": { "command": "no-such-program" } });
    let layouts = [
        json!({ "mcpServers": table }),
        json!({ "servers": table, "inputs": [] }),
        json!({ "mcp": { "servers": table } }),
        json!({ "context_servers": table }),
        table,
    ];
    for layout in &layouts {
        assert_eq!(
            run_config(layout.to_string(), &["--server=air"]).code,
            Some(0),
            "{layout}"
        );
    }
    assert_eq!(journal.entries("pid").len(), layouts.len());
}

#[test]
fn a_file_is_read_as_editors_save_it() {
    let (journal, mut entry) = entry();
    entry["env"] = json!({ "SCRIPTED_SETTING": "é // kept" });
    let text =
        format!("\u{FEFF}// Mine\r\n{{ \"servers\": {{ \"air\": {entry}, /* no more */ }}, }}\r\n");
    run_config(&text, &[]);
    run_config(
        Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes)),
        &[],
    );
    assert_eq!(journal.entries("setting"), ["é // kept"; 2]);
    run_config(b"{\"servers\": \"\xE9\"}", &[]).assert_stopped("is not in UTF-8");
    run_config("{\n\"servers\": {", &[]).assert_stopped("line 2");
}

#[test]
fn variables_are_filled_in_and_can_be_replaced() {
    let setting = |value: Value, options: &[&str]| {
        let (journal, mut entry) = entry();
        entry["env"] = json!({ "SCRIPTED_SETTING": value });
        let run = run_entry(&entry, options);
        assert_eq!(run.code, Some(0), "{run:#?}");
        journal.entries("setting").remove(0)
    };
    assert_eq!(setting(json!(8080), &[]), "8080");
    assert_eq!(
        setting(
            json!("${FROM_OUTSIDE}/${env:FROM_OUTSIDE}/${NOT_SET:-usual}"),
            &[]
        ),
        "outer/outer/usual"
    );
    assert_eq!(
        setting(json!("${input:token}"), &["--env=token=a=b"]),
        "a=b"
    );
    assert_eq!(
        setting(json!("${input:token}"), &["--env=SCRIPTED_SETTING=mine"]),
        "mine"
    );
}

#[test]
fn a_server_starts_in_its_folder() {
    let workspace = folder();
    let config = workspace.join(".vscode/mcp.json");
    fs::create_dir_all(config.parent().unwrap()).unwrap();
    let (journal, mut entry) = entry();
    entry["cwd"] = "${workspaceFolder}".into();
    fs::write(&config, json!({ "servers": { "air": entry } }).to_string()).unwrap();
    Run::of(command(&["--config"]).arg(&config));
    assert_ran_in(&journal, &workspace);
}

#[test]
fn a_command_takes_variables_and_a_folder() {
    let folder = folder();
    let mut script = json!({ "tools": [] });
    let journal = Journal::of(&mut script);
    audit(
        &[
            "--env=SCRIPTED_SETTING=1",
            "--cwd",
            folder.to_str().unwrap(),
        ],
        &script,
    );
    assert_eq!(journal.entries("setting"), ["1"]);
    assert_ran_in(&journal, &folder);
    audit(&["--cwd=no-such-folder"], &script).assert_stopped("there is no folder `no-such-folder`");
    audit(&["--env=BARE"], &script).assert_stopped("the variable's name, `=`, and its value");
}

#[test]
fn a_program_is_found_on_the_servers_own_path() {
    let (journal, mut entry) = entry();
    let program = Path::new(SERVERS);
    // With no extension, as `npx` is written on Windows.
    entry["command"] = program.file_stem().unwrap().to_str().into();
    entry["env"] = json!({ "PATH": program.parent() });
    assert_eq!(run_entry(&entry, &[]).code, Some(0));
    assert_eq!(journal.entries("pid").len(), 1);
}

#[test]
fn an_entry_may_be_a_url() {
    let run = run_entry(&json!({ "url": "${FROM_OUTSIDE}" }), &[]);
    run.assert_stopped("starts with http://");
    let entry = json!({ "url": "http://127.0.0.1:0/", "headers": { "Authorization": "Bearer ${input:token}" } });
    run_entry(&entry, &[]).assert_stopped("in `headers.Authorization`, `token` has no value");
}

#[test]
fn a_mistake_in_the_file_is_named() {
    let two = json!({ "mcpServers": { "air": {}, "sea": {} } }).to_string();
    run_config(&two, &[]).assert_stopped("choose one with --server: `air`, `sea`");
    run_config(&two, &["--server=road"])
        .assert_stopped("has no server `road`; it has `air`, `sea`");
    run_config("{}", &[]).assert_stopped("has no server under `mcpServers`");
    for (entry, reason) in [
        (json!({}), "neither a `command` nor a `url`"),
        (
            json!({ "command": "a", "args": "b c" }),
            "`args` must be a list",
        ),
        (
            json!({ "command": "a", "args": [3.10] }),
            "`args[0]` must be a string",
        ),
        (json!({ "command": "a", "Env": {} }), "did you mean `env`?"),
        (
            json!({ "command": "a", "envFile": ".env" }),
            "its `envFile` is not read",
        ),
        (
            json!({ "command": "a", "args": ["${NOT_SET}"] }),
            "give it with --env NOT_SET=VALUE",
        ),
        (
            json!({ "type": "sse", "url": "http://127.0.0.1:0/" }),
            "only stdio and Streamable HTTP",
        ),
    ] {
        run_entry(&entry, &[]).assert_stopped(reason);
    }
    let run = run_entry(&json!({ "command": "a", "env": "KEY=hunter2" }), &[]);
    assert_has(&run.stderr, "`env` must be an object");
    assert!(!run.stderr.contains("hunter2"));
}

#[test]
fn an_example_may_be_in_a_file() {
    let mut script = answering(result("Booked.", false));
    let journal = Journal::of(&mut script);
    let run = |path: &str| audit(&["--run", &format!("--example=book=@{path}")], &script);
    assert_eq!(
        run(&file("\u{FEFF}{\r\n  \"seats\": 3\r\n}\r\n")).code,
        Some(0)
    );
    assert_eq!(journal.entries("sent"), [r#"book {"seats":3}"#]);
    run(&file("[3]")).assert_stopped("does not hold a JSON object");
    run("no-such-file").assert_stopped("cannot read `no-such-file`");
}

#[test]
fn a_credential_that_the_server_repeats_stays_out_of_the_report() {
    let mut script = answering(json!("die"));
    script["stderr"] = "Bad key: opensesame1, in region northwest".into();
    for format in ["--format=text", "--format=json", "--format=markdown"] {
        let options = [
            "--tool=book",
            "--env=API_KEY=opensesame1",
            "--env=REGION=northwest",
            format,
        ];
        let run = audit(&options, &script);
        assert_has(&run.stdout, "Bad key: [secret], in region northwest");
        assert!(!run.stdout.contains("opensesame1"), "{}", run.stdout);
    }
}

#[test]
fn a_credential_stays_out_of_the_report_however_the_format_escapes_it() {
    let key = r#"open_se*sa"me1"#;
    let mut script = answering(result(GOOD_TEXT, true));
    script["answers"]["toolfix_audit_no_such_tool"] = result(&format!("Bad key: {key}."), true);
    for format in ["--format=text", "--format=json", "--format=markdown"] {
        let options = ["--tool=book", &format!("--env=API_KEY={key}"), format];
        let run = audit(&options, &script);
        assert_has(&run.stdout, "Bad key: [secret].");
        if format == "--format=json" {
            assert_eq!(run.rules(), ["unknown-tool"]);
        }
    }
}

#[test]
fn a_credential_stays_out_of_the_report_when_its_line_is_cut() {
    let key = "open_sesame1".repeat(60);
    let mut script = answering(result(&format!("Bad `seats` for the key {key}."), true));
    script["answers"]["toolfix_audit_no_such_tool"] = result(&format!("Bad key: {key}."), true);
    for format in ["--format=text", "--format=json", "--format=markdown"] {
        let options = ["--tool=book", &format!("--env=API_KEY={key}"), format];
        let run = audit(&options, &script);
        assert!(!run.stdout.contains("sesame"), "{}", run.stdout);
        assert_has(&run.stdout, "Bad key: [secret]");
        if format == "--format=json" {
            assert!(run.rules().iter().any(|rule| rule == "unknown-tool"));
        }
    }
}

#[test]
fn a_credential_of_several_lines_stays_out_of_the_report() {
    let key = "opensesame1\nopensesame2\nopensesame3";
    let mut script = answering(json!("die"));
    script["stderr"] = format!("Bad key: {key}").into();
    let run = audit(&["--tool=book", &format!("--env=API_KEY={key}")], &script);
    assert!(!run.stdout.contains("sesame"), "{}", run.stdout);
    assert_has(&run.stdout, "Bad key: [secret]");
}

#[test]
fn a_crash_is_not_taken_for_a_rate_limit_that_stderr_mentions() {
    let mut script = answering(json!("die"));
    script["stderr"] = "Started, with a rate limit of 10 a second".into();
    assert_has(&audit(&["--tool=book"], &script).stdout, "no-answer");
}

/// Saves a file at this place in a new folder, and audits it. It returns that folder.
fn run_in_workspace(place: &str, content: &Value) -> PathBuf {
    let workspace = folder();
    let config = workspace.join(place);
    fs::create_dir_all(config.parent().unwrap()).unwrap();
    fs::create_dir_all(workspace.join("inner")).unwrap();
    fs::write(&config, content.to_string()).unwrap();
    let run = Run::of(command(&["--config"]).arg(&config));
    assert_eq!(run.code, Some(0), "{run:#?}");
    workspace
}

#[test]
fn a_workspaces_file_starts_its_server_there() {
    for place in [".vscode/mcp.json", ".cursor/mcp.json", ".mcp.json"] {
        let (journal, entry) = entry();
        let workspace = run_in_workspace(place, &json!({ "servers": { "air": entry } }));
        assert_ran_in(&journal, &workspace);
    }
    let (journal, mut relative) = entry();
    relative["cwd"] = "inner".into();
    let workspace = run_in_workspace(".mcp.json", &json!({ "air": relative }));
    assert_ran_in(&journal, &workspace.join("inner"));
}

#[test]
fn a_file_for_every_workspace_starts_its_server_where_the_user_is() {
    let (home, here) = (folder(), folder());
    fs::create_dir_all(home.join(".cursor")).unwrap();
    for place in [".cursor/mcp.json", "desktop.json"] {
        let (journal, entry) = entry();
        fs::write(home.join(place), json!({ "air": entry }).to_string()).unwrap();
        let mut command = command(&["--config"]);
        command.arg(home.join(place)).current_dir(&here);
        Run::of(command.env("HOME", &home).env("USERPROFILE", &home));
        assert_ran_in(&journal, &here);
    }
}

#[test]
fn an_editors_own_names_are_filled_in() {
    let (journal, mut entry) = entry();
    entry["env"] =
        json!({ "SCRIPTED_SETTING": "${workspaceFolderBasename}${/}a${pathSeparator}b" });
    let workspace = run_in_workspace(
        ".vscode/settings.json",
        &json!({ "mcp.servers": { "air": entry } }),
    );
    let expected = Path::new(workspace.file_name().unwrap())
        .join("a")
        .join("b");
    assert_eq!(journal.entries("setting"), [expected.to_str().unwrap()]);
}

#[test]
fn an_inputs_default_counts() {
    let (journal, mut entry) = entry();
    entry["env"] = json!({ "SCRIPTED_SETTING": "${input:region}" });
    let inputs =
        json!([{ "id": "other", "default": "no" }, { "id": "region", "default": "north" }]);
    let file = json!({ "inputs": inputs, "servers": { "air": entry } });
    run_config(file.to_string(), &[]);
    run_config(json!({ "mcp": file }).to_string(), &[]);
    run_config(file.to_string(), &["--env=region=south"]);
    assert_eq!(journal.entries("setting"), ["north", "north", "south"]);
}

#[test]
fn a_projects_server_runs_in_that_project() {
    let (one, other) = (folder(), folder());
    let (one_name, other_name) = (one.to_str().unwrap(), other.to_str().unwrap());
    let (journal, entry) = entry();
    let mut file = json!({ "projects": { one_name: { "mcpServers": { "air": entry } } } });
    run_config(file.to_string(), &[]);
    assert_ran_in(&journal, &one);

    let absent = json!({ "air": { "command": "no-such-program" } });
    file["projects"][other_name] = json!({ "mcpServers": absent });
    run_config(file.to_string(), &[])
        .assert_stopped("`air` in several projects; choose one with --cwd");
    file["mcpServers"] = absent;
    assert_eq!(
        run_config(file.to_string(), &["--cwd", one_name]).code,
        Some(0)
    );
    let saved = self::file(file.to_string());
    assert_eq!(
        Run::of(command(&["--config", &saved]).current_dir(&one)).code,
        Some(0)
    );
    run_config(file.to_string(), &[]).assert_stopped("cannot start `no-such-program`");

    file["projects"][one_name]["disabledMcpServers"] = json!(["air"]);
    run_config(file.to_string(), &["--cwd", one_name]).assert_stopped("only disabled servers");
}

#[test]
fn a_disabled_server_is_no_choice() {
    let (_, entry) = entry();
    let mut table = json!({
        "air": entry,
        "sea": { "command": "a", "disabled": true },
        "road": { "command": "a", "enabled": false },
    });
    assert_eq!(run_config(table.to_string(), &[]).code, Some(0));
    run_config(table.to_string(), &["--server=sea"]).assert_stopped("`sea` disabled; enable it");
    table["rail"] = json!({ "command": "a", "disabled": false });
    run_config(table.to_string(), &[]).assert_stopped("--server: `air`, `rail`\n");
}

#[test]
fn single_backslashes_get_a_fix() {
    for entry in [
        r#""command": "C:\Users\ada\air.exe""#,
        r#""command": "C:\users\air.exe""#,
        r#""command": "node", "args": ["D:\"]"#,
        // These are valid JSON.
        r#""command": "bin\run""#,
        r#""command": "node", "args": ["C:\\Users\temp"]"#,
        r#""command": "node", "args": ["%APPDATA%\npm"]"#,
        r#""command": "node", "args": ["venv\bin"]"#,
        r#""command": "node", "args": ["a;C:\tools"]"#,
        r#""command": "node", "args": ["C:\tools\new"]"#,
        r#""command": "node", "args": ["dist\test.js"]"#,
        r#""command": "node", "args": ["--root=.\build"]"#,
        r#""command": "node", "env": { "ROOT": "${workspaceFolder}\files" }"#,
    ] {
        run_config(format!(r#"{{"air": {{ {entry} }} }}"#), &[])
            .assert_stopped("write each backslash twice");
    }
    for meant in ["if x:\n\tprint(x.y)", "AAAA\nBBBB\n", r"C:\tools"] {
        let (_, mut entry) = entry();
        entry["env"] = json!({ "OTHER": meant });
        assert_eq!(run_entry(&entry, &[]).code, Some(0), "{meant}");
    }
}

#[test]
fn an_inputs_default_is_read_like_any_value() {
    let (journal, mut entry) = entry();
    entry["env"] = json!({ "SCRIPTED_SETTING": "${input:data}" });
    let run = |default: &str| {
        let inputs = json!([{ "id": "data", "default": default }]);
        let file = json!({ "inputs": inputs, "servers": { "air": entry } });
        run_config(file.to_string(), &["--env=PLACE=north"])
    };
    run("${env:PLACE}/data");
    assert_eq!(journal.entries("setting"), ["north/data"]);
    run("C:\tools").assert_stopped("write each backslash twice");
    run("${input:data}").assert_stopped("`data` has no value");
}

#[test]
fn the_workspace_of_a_file_for_every_workspace_is_not_the_home_folder() {
    let (home, here) = (folder(), folder());
    let (journal, mut entry) = entry();
    entry["env"] = json!({ "SCRIPTED_SETTING": "${workspaceFolderBasename}" });
    let config = home.join(".mcp.json");
    fs::write(&config, json!({ "air": entry }).to_string()).unwrap();
    let mut command = command(&["--config"]);
    command.arg(config).current_dir(&here);
    Run::of(command.env("HOME", &home).env("USERPROFILE", &home));
    let name = here.file_name().unwrap().to_str().unwrap();
    assert_eq!(journal.entries("setting"), [name]);
}
