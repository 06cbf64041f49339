//! An MCP server for local work: a folder of files, a search through them, and a SQLite database.

pub mod database;
pub mod files;
pub mod resources;

use std::fs;
use std::path::Path;

use toolfix::prelude::*;

use self::database::{Database, Tables};
use self::files::Files;
use self::resources::Resources;

/// Opens the workbench in this folder, and makes whatever is missing.
pub fn open(home: &Path) -> anyhow::Result<(Toolset, Resources)> {
    // The database is outside the folder that is served, where `write_file` cannot damage it.
    let files = home.join("files");
    fs::create_dir_all(&files)?;
    let database = Database::open(home.join("data.sqlite"))?;
    let toolset = Toolset::builder()
        .tools(Files::open(files)?.into_tools())
        .tools(Tables::new(database.clone()).into_tools())
        .build()?;
    Ok((toolset, Resources::new(database)))
}
