//! Comparing a toolset with its committed catalogue.

use std::io::ErrorKind;
use std::path::Path;
use std::{env, fs};

use crate::Toolset;
use crate::catalog::{Catalog, Change, Origin};

const UPDATE: &str = "TOOLFIX_UPDATE_CATALOG";
const NO_SETTINGS: &str = "this file has no guards or settings, so those were not compared.";
const HEADINGS: [(Origin, &str); 3] = [
    (Origin::Author, "In what you wrote:"),
    (
        Origin::Both,
        "In what toolfix makes of your source, which an upgrade can change too:",
    ),
    (Origin::Library, "In toolfix's own failures and wording:"),
];

/// Asserts that the toolset's [catalogue](Toolset::catalog) is the one in this JSON file.
///
/// Any change fails the test, even one that an upgrade of toolfix has made, since models read those
/// words too. They are listed apart from yours. A file from any earlier release can be compared.
///
/// With `TOOLFIX_UPDATE_CATALOG=1` in the environment, it accepts the changes and writes the file.
/// It also writes a file that is missing, unless `CI` is set. Cargo runs a test in its package's
/// folder, so a relative path starts there.
///
/// # Panics
///
/// With a line for each change, ready for a changelog; or if the file cannot be read or written.
#[track_caller]
pub fn assert_catalog(toolset: &Toolset, path: impl AsRef<Path>) {
    let path = path.as_ref();
    if let Err(problem) = compare(&toolset.catalog(), path) {
        panic!("{}: {problem}", path.display());
    }
}

fn compare(catalog: &Catalog, path: &Path) -> Result<(), String> {
    let difference = match fs::read(path) {
        Ok(bytes) if bytes == catalog.to_json().as_bytes() => return Ok(()),
        Ok(bytes) => match Catalog::from_json(bytes) {
            Ok(committed) => {
                let changes = catalog.changes_since(&committed);
                if !changes.is_empty() {
                    report(&changes)
                } else if is_set(UPDATE) {
                    "nothing has changed but the file's layout.\n".to_owned()
                } else {
                    if !committed.holds_settings() {
                        eprintln!("{}: {NO_SETTINGS} {UPDATE}=1 adds them.", path.display());
                    }
                    return Ok(());
                }
            }
            Err(unreadable) => format!("{unreadable}.\n"),
        },
        Err(error) if error.kind() != ErrorKind::NotFound => {
            return Err(format!("it cannot be read: {error}"));
        }
        Err(_) if is_set("CI") => "the catalogue is missing.\n".to_owned(),
        Err(_) => return write(catalog, path, "the catalogue is new.\n"),
    };
    if is_set(UPDATE) {
        return write(catalog, path, &difference);
    }
    Err(format!(
        "{difference}\nTo accept the toolset as it is now, run this test with {UPDATE}=1 and commit the file."
    ))
}

fn report(changes: &[Change]) -> String {
    let mut text = "the catalogue has changed.\n".to_owned();
    for (origin, heading) in HEADINGS {
        let wanted = changes.iter().filter(|change| change.origin() == origin);
        let lines: String = wanted.map(|change| format!("- {change}\n")).collect();
        if !lines.is_empty() {
            text += &format!("\n{heading}\n{lines}");
        }
    }
    text
}

fn write(catalog: &Catalog, path: &Path, difference: &str) -> Result<(), String> {
    let folder = path.parent().map_or(Ok(()), fs::create_dir_all);
    folder
        .and_then(|()| fs::write(path, catalog.to_json()))
        .map_err(|error| format!("it cannot be written: {error}"))?;
    eprintln!(
        "{}: {difference}\nThe file was written: commit it.",
        path.display()
    );
    Ok(())
}

fn is_set(variable: &str) -> bool {
    env::var_os(variable).is_some_and(|value| {
        !["", "0", "false"]
            .iter()
            .any(|off| value.eq_ignore_ascii_case(off))
    })
}
