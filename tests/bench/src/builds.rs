//! What a debug build costs: the same server, generated for toolfix and for rmcp's macros.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::measure::{cpu_seconds, finish, medians};

const SHARED: &str = r#"
#[derive(serde::Serialize, schemars::JsonSchema)]
struct Receipt { reference: String, total: u32 }

fn work(name: String, count: u8, tags: Vec<String>, urgent: bool, note: Option<String>) -> Receipt {
    Receipt { reference: name + &note.unwrap_or_default(), total: u32::from(count) + tags.len() as u32 + u32::from(urgent) }
}
"#;

fn each(tools: usize, write: impl Fn(usize) -> String) -> String {
    (0..tools).map(write).collect()
}

fn for_toolfix(tools: usize) -> String {
    let functions = each(tools, |n| {
        format!(
            "/// Tool {n}.\n#[mcp_tool]\nasync fn tool_{n}(#[arg(length = 1..=80)] name: String, #[arg(range = 1..=9)] count: u8, \
             tags: Vec<String>, urgent: bool, note: Option<String>) -> Receipt {{ work(name, count, tags, urgent, note) }}\n"
        )
    });
    let list = each(tools, |n| format!("tool_{n}, "));
    format!(
        "use toolfix::prelude::*;\n{SHARED}{functions}#[tokio::main]\nasync fn main() -> Result<(), Box<dyn std::error::Error>> {{\n\
         Ok(Server::new(\"bench\", \"0\", Toolset::builder().tools(tools![{list}]).build()?).serve_stdio().await?)\n}}\n"
    )
}

fn for_rmcp(tools: usize) -> String {
    let structs = each(tools, |n| {
        format!(
            "#[derive(serde::Deserialize, schemars::JsonSchema)]\nstruct Request{n} {{ #[schemars(length(min = 1, max = 80))] name: String, \
             #[schemars(range(min = 1, max = 9))] count: u8, tags: Vec<String>, urgent: bool, note: Option<String> }}\n"
        )
    });
    let methods = each(tools, |n| {
        format!(
            "/// Tool {n}.\n#[tool]\nasync fn tool_{n}(&self, Parameters(it): Parameters<Request{n}>) -> Json<Receipt> \
             {{ Json(work(it.name, it.count, it.tags, it.urgent, it.note)) }}\n"
        )
    });
    format!(
        "use rmcp::handler::server::wrapper::{{Json, Parameters}};\nuse rmcp::*;\n{SHARED}{structs}struct Plain;\n\
         #[tool_router]\nimpl Plain {{\n{methods}}}\n#[tool_handler]\nimpl ServerHandler for Plain {{}}\n\
         #[tokio::main]\nasync fn main() -> Result<(), Box<dyn std::error::Error>> {{\n\
         Plain.serve(transport::stdio()).await?.waiting().await?;\nOk(())\n}}\n"
    )
}

struct Project {
    folder: PathBuf,
    source: fn(usize) -> String,
}

impl Project {
    fn new(name: &str, dependency: &str, source: fn(usize) -> String) -> Result<Self> {
        let folder = std::env::current_exe()?.with_file_name("builds").join(name);
        fs::create_dir_all(folder.join("src"))?;
        let manifest = format!(
            "[package]\nname = \"server\"\nedition = \"2024\"\n[workspace]\n[dependencies]\n{dependency}\nschemars = \"1\"\n\
             serde = {{ version = \"1\", features = [\"derive\"] }}\ntokio = {{ version = \"1\", features = [\"macros\", \"rt-multi-thread\"] }}\n"
        );
        fs::write(folder.join("Cargo.toml"), manifest)?;
        fs::write(folder.join("src/main.rs"), source(1))?;
        fs::copy(
            Path::new(env!("CARGO_MANIFEST_DIR")).join("../../Cargo.lock"),
            folder.join("Cargo.lock"),
        )?;
        let project = Self { folder, source };
        finish(project.cargo(&["fetch"])).map(|()| project)
    }

    fn cargo(&self, arguments: &[&str]) -> Command {
        let mut cargo = Command::new(env!("CARGO"));
        cargo
            .args(arguments)
            .current_dir(&self.folder)
            .env("CARGO_INCREMENTAL", "0")
            .env("CARGO_TARGET_DIR", self.folder.join("target"));
        cargo
    }

    fn build(&self, tools: usize, cold: bool) -> Result<f64> {
        fs::write(self.folder.join("src/main.rs"), (self.source)(tools))?;
        if cold {
            finish(self.cargo(&["clean"]))?;
        }
        cpu_seconds(self.cargo(&["build"]))
    }

    fn crates(&self) -> Result<usize> {
        let tree = self
            .cargo(&["tree", "--prefix", "none", "--edges", "normal,build"])
            .output()?
            .stdout;
        Ok(String::from_utf8(tree)?
            .lines()
            .map(|line| line.trim_end_matches(" (*)"))
            .collect::<std::collections::HashSet<_>>()
            .len()
            - 1)
    }
}

pub fn beside_rmcp() -> Result<()> {
    let runtime = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../runtime");
    let projects = [
        Project::new(
            "rmcp",
            r#"rmcp = { version = "3", features = ["transport-io"] }"#,
            for_rmcp,
        )?,
        Project::new(
            "toolfix",
            &format!("toolfix = {{ path = {runtime:?} }}"),
            for_toolfix,
        )?,
    ];
    for (what, tools, cold) in [
        ("Cold, one tool", 1, true),
        ("The server alone, 100 tools", 100, false),
    ] {
        let [rmcp, ours] = medians(3, projects.each_ref(), |project| project.build(tools, cold))?;
        println!(
            "{what}, CPU seconds: rmcp {rmcp:.1}, toolfix {ours:.1} ({:.2})",
            ours / rmcp
        );
    }
    println!(
        "The server alone, 1,000 tools, CPU seconds: toolfix {:.1}",
        projects[1].build(1000, false)?
    );
    println!(
        "Crates: rmcp {}, toolfix {}",
        projects[0].crates()?,
        projects[1].crates()?
    );
    Ok(())
}
