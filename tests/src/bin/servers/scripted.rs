//! A server that behaves, or misbehaves, as the JSON in its one argument says.
//!
//! | Key | Meaning |
//! |---|---|
//! | `tools` | the list, which is sent one tool to a page |
//! | `answers` | by method or by tool: a response, `"hang"` or `"die"` |
//! | `by_arguments` | responses to calls, by their arguments as compact JSON; these come before `answers` |
//! | `pages` | results of `tools/list`, by cursor, in place of `tools`; the first is under `start` |
//! | `rewrite` | a text, and what to write for it in the JSON of each response |
//! | `stdout`, `stderr` | a line to print at the start |
//! | `journal` | a file that gets lines for each call, and for each process: its id, its folder and `SCRIPTED_SETTING` |
//! | `stubborn` | start a child, and outlive the end of input |

use std::fs::OpenOptions;
use std::io::{Write, stdin};
use std::process::{self, Command};
use std::time::Duration;
use std::{env, thread};

use serde_json::{Value, json};

/// Long enough to look like for ever, and still ends if a test fails.
fn hang() -> ! {
    thread::sleep(Duration::from_secs(2 * 60));
    process::exit(0)
}

fn usual_answer(script: &Value, request: &Value) -> Value {
    let error = |code: i32, message: &str| json!({ "error": { "code": code, "message": message } });
    match request["method"].as_str() {
        Some("initialize") => json!({ "result": {
            "protocolVersion": "2025-06-18",
            "capabilities": { "tools": {} },
            "serverInfo": { "name": "scripted", "version": "1" },
        } }),
        Some("tools/list") if script["pages"].is_object() => {
            let cursor = request["params"]["cursor"].as_str().unwrap_or("start");
            match script["pages"].get(cursor) {
                Some(page) => json!({ "result": page }),
                None => error(-32602, "Invalid cursor"),
            }
        }
        Some("tools/list") => {
            let at: usize = request["params"]["cursor"]
                .as_str()
                .and_then(|it| it.parse().ok())
                .unwrap_or(0);
            let next = script["tools"].get(at + 1).map(|_| (at + 1).to_string());
            json!({ "result": { "tools": Vec::from_iter(script["tools"].get(at)), "nextCursor": next } })
        }
        Some("tools/call") => error(-32602, "Unknown tool"),
        _ => error(-32601, "Method not found"),
    }
}

pub fn serve(script: Option<String>) -> anyhow::Result<()> {
    let Some(script) = script else { hang() };
    let script: Value = serde_json::from_str(&script)?;
    let record = |line: String| match script["journal"].as_str() {
        Some(path) => OpenOptions::new()
            .create(true)
            .append(true)
            .open(path)?
            .write_all((line + "\n").as_bytes()),
        None => Ok(()),
    };
    record(format!("pid {}", process::id()))?;
    record(format!("folder {}", env::current_dir()?.display()))?;
    record(format!(
        "setting {}",
        env::var("SCRIPTED_SETTING").unwrap_or_default()
    ))?;
    if script["stubborn"] == true {
        record(format!(
            "pid {}",
            Command::new(env::current_exe()?)
                .arg("scripted")
                .spawn()?
                .id()
        ))?;
    }
    script["stdout"].as_str().inspect(|line| println!("{line}"));
    script["stderr"]
        .as_str()
        .inspect(|line| eprintln!("{line}"));

    for line in stdin().lines() {
        let request: Value = serde_json::from_str(&line?)?;
        let (Some(id), Some(method)) = (request.get("id"), request["method"].as_str()) else {
            continue;
        };
        let name = request["params"]["name"].as_str();
        let arguments = request["params"]["arguments"].to_string();
        if method == "tools/call" {
            record(format!("call {}", name.unwrap_or_default()))?;
            record(format!("sent {} {arguments}", name.unwrap_or_default()))?;
        }
        let scripted = script["by_arguments"]
            .get(&arguments)
            .or(name.and_then(|name| script["answers"].get(name)))
            .or(script["answers"].get(method));
        let mut response = match scripted {
            Some(answer) if answer == "hang" => hang(),
            Some(answer) if answer == "die" => process::exit(3),
            Some(answer) => answer.clone(),
            None => usual_answer(&script, &request),
        };
        (response["jsonrpc"], response["id"]) = ("2.0".into(), id.clone());
        let mut response = response.to_string();
        if let (Some(text), Some(raw)) =
            (script["rewrite"][0].as_str(), script["rewrite"][1].as_str())
        {
            response = response.replace(text, raw);
        }
        println!("{response}");
    }
    if script["stubborn"] == true {
        hang()
    } else {
        Ok(())
    }
}
