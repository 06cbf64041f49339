//! The tools for files. They need no error type of their own.

use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::path::{Path, PathBuf};

use cap_std::fs::{Dir, OpenOptions};
use tokio::process::Command;
use toolfix::prelude::*;
use toolfix::process::{self, CommandFailure};
use toolfix::{Cursor, FileFailure, Page};

#[derive(Debug)]
pub struct Files {
    /// cap-std refuses any path that leads out of this, by `..`, a root or a symbolic link.
    folder: Dir,
    /// Only for a subprocess to start in. Never join a caller's path to it.
    location: PathBuf,
}

#[mcp_tools]
impl Files {
    pub fn open(location: PathBuf) -> io::Result<Self> {
        let folder = Dir::open_ambient_dir(&location, cap_std::ambient_authority())?;
        Ok(Self { folder, location })
    }

    /// List a folder of the workbench. The name of a folder ends in a slash.
    #[mcp_tool(read_only, open_world = false)]
    fn list_files(
        &self,
        /// The folder, relative to the top one.
        #[arg(default = ".")]
        path: &str,
        cursor: Option<Cursor>,
    ) -> Result<Page<String>, FileFailure> {
        let names = self.names_in(path).map_err(FileFailure::at("path"))?;
        Ok(Page::new(names, cursor))
    }

    /// Read a text file, as lines with their endings.
    #[mcp_tool(read_only, open_world = false)]
    fn read_file(
        &self,
        /// The file, relative to the top folder.
        path: &str,
        cursor: Option<Cursor>,
    ) -> Result<Page<String>, FileFailure> {
        let file = self.folder.open(path).map_err(FileFailure::at("path"))?;
        Page::try_new(lines_with_endings(file), cursor).map_err(FileFailure::at("path"))
    }

    /// Write a text file, and make any folders that it needs.
    #[mcp_tool(destructive, idempotent, open_world = false)]
    fn write_file(
        &self,
        /// The file, relative to the top folder.
        path: &str,
        /// All that the file is to hold.
        text: &str,
        /// Whether to replace a file that exists.
        #[arg(default)]
        overwrite: bool,
    ) -> Result<(), FileFailure> {
        self.write(Path::new(path), text, overwrite)
            .map_err(FileFailure::at("path"))
    }

    /// Find the lines that match a pattern, in all text files. Each is given as `path:number:line`.
    #[mcp_tool(read_only, open_world = false, timeout = "30s")]
    async fn search_files(
        &self,
        /// A POSIX extended regular expression.
        #[arg(length = 1..=1000)]
        pattern: &str,
        cursor: Option<Cursor>,
    ) -> Result<Page<String>, CommandFailure> {
        // cap-std cannot confine a subprocess, so this one gets no path of the caller's. There is
        // no shell, `-e` keeps the pattern from being read as an option, and `-r` follows no links.
        let mut grep = Command::new("grep");
        grep.args(["-r", "-n", "-I", "-E", "--null", "-e", pattern, "."])
            .current_dir(&self.location);
        let found = match process::run(grep).await {
            Ok(output) => output.stdout,
            Err(nothing_found) if nothing_found.exit_code() == Some(1) => Vec::new(),
            Err(failure) => return Err(failure),
        };
        Ok(Page::new(hits(&String::from_utf8_lossy(&found)), cursor))
    }

    fn names_in(&self, path: &str) -> io::Result<Vec<String>> {
        let mut names = Vec::new();
        for entry in self.folder.read_dir(path)? {
            let entry = entry?;
            let slash = if entry.file_type()?.is_dir() { "/" } else { "" };
            names.push(format!("{}{slash}", entry.file_name().to_string_lossy()));
        }
        names.sort();
        Ok(names)
    }

    fn write(&self, path: &Path, text: &str, overwrite: bool) -> io::Result<()> {
        let mut options = OpenOptions::new();
        options.write(true).create(true).truncate(true);
        options.create_new(!overwrite);
        let mut file = match (self.folder.open_with(path, &options), path.parent()) {
            (Err(error), Some(parent)) if error.kind() == ErrorKind::NotFound => {
                self.folder.create_dir_all(parent)?;
                self.folder.open_with(path, &options)?
            }
            (opened, _) => opened?,
        };
        file.write_all(text.as_bytes())
    }
}

/// Reads grep's output, in which a NUL ends each path, since a path may have a line break in it.
fn hits(mut output: &str) -> Vec<String> {
    let mut hits = Vec::new();
    while let Some((path, rest)) = output.split_once('\0') {
        let (line, rest) = rest.split_once('\n').unwrap_or((rest, ""));
        hits.push((path, line.strip_suffix('\r').unwrap_or(line)));
        output = rest;
    }
    // Each page must see the files in the same order.
    hits.sort_by_key(|(path, _)| *path);
    Vec::from_iter(hits.iter().map(|(path, line)| format!("{path}:{line}")))
}

/// `BufRead::lines` drops the endings, and a model could then not write the file back as it was.
fn lines_with_endings(file: impl io::Read) -> impl Iterator<Item = io::Result<String>> {
    let mut file = BufReader::new(file);
    std::iter::from_fn(move || {
        let mut line = String::new();
        match file.read_line(&mut line) {
            Ok(0) => None,
            read => Some(read.map(|_| line)),
        }
    })
}
