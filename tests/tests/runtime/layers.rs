//! Imports run one way. There are two rules.
//!
//! **Layers.** A module here is a folder or a file directly under `runtime/src`. It may use those
//! of the layers below it, and those of its own layer as long as that makes no cycle.
//!
//! **Pairs.** No two files of `runtime/src` or `macros/src` import each other. A name counts
//! against the file that defines it, whichever re-exports it. Unit tests do not count. Nor do a
//! module and a file inside it: `a/mod.rs` and `a/b.rs` may use each other, but `a/b.rs` and
//! `a/c.rs` may not.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use toolfix_tests::imports::{SourceFile, defining_file};

/// From the lowest up.
const LAYERS: &[&[&str]] = &[
    &[
        "text",
        "limits",
        "caller",
        "budget",
        "json",
        "meter",
        "panic",
        "flag",
        "mutex",
        "log",
        "build_error",
        "grammar",
    ],
    &["redact", "schema", "redis"],
    &["failure"],
    &["arguments", "output", "rate_limit", "handles"],
    &["context", "reply"],
    &["tool", "work", "process"],
    &["toolset"],
    &["private", "rmcp3", "catalog"],
    &["serve", "testing", "audit", "eval"],
    &["cli", "fuzz"],
];

/// What `lib.rs` re-exports from outside.
const OTHER_CRATES: &[&str] = &["schemars", "serde", "serde_json", "mcp_tool", "mcp_tools"];

fn layer_of(module: &str) -> Option<usize> {
    LAYERS.iter().position(|layer| layer.contains(&module))
}

/// For each module, the others of its own layer that it uses.
type Peers = BTreeMap<String, BTreeSet<String>>;

fn violations(files: &[SourceFile]) -> Vec<String> {
    let root = defining_file(files, &Vec::new());
    let mut found = BTreeSet::new();
    let mut peers = Peers::new();
    for file in files {
        let (path, Some(module)) = (&file.path, file.module.first()) else {
            continue;
        };
        let Some(own_layer) = layer_of(module) else {
            found.insert(format!("`{module}` is in no layer"));
            continue;
        };
        for name in file.imports.iter().filter_map(|import| import.path.first()) {
            let used = root.names.get(name).map_or(name, |origin| &origin[0]);
            match layer_of(used) {
                None if OTHER_CRATES.contains(&name.as_str()) => {}
                None => {
                    found.insert(format!("{path} uses `crate::{name}`, which is in no layer"));
                }
                Some(layer) if layer > own_layer => {
                    found.insert(format!(
                        "{path} uses `crate::{name}`, but `{used}` is above `{module}`"
                    ));
                }
                Some(layer) if layer == own_layer && used != module => {
                    peers
                        .entry(module.to_owned())
                        .or_default()
                        .insert(used.to_owned());
                }
                Some(_) => {}
            }
        }
    }
    for module in peers.keys() {
        if leads_back_to_itself(module, &peers) {
            found.insert(format!("`{module}` is in a cycle of imports"));
        }
    }
    Vec::from_iter(found)
}

fn leads_back_to_itself(start: &str, peers: &Peers) -> bool {
    let mut reached = BTreeSet::new();
    let mut pending = vec![start];
    while let Some(module) = pending.pop() {
        for used in peers.get(module).into_iter().flatten() {
            if reached.insert(used.as_str()) {
                pending.push(used);
            }
        }
    }
    reached.contains(start)
}

fn pairs_that_import_each_other(files: &[SourceFile]) -> Vec<String> {
    // For a file and one that it imports from, an item that it takes.
    let mut taken = BTreeMap::new();
    for file in files {
        for import in file.imports.iter().filter(|import| !import.is_for_tests) {
            let other = defining_file(files, &import.path);
            // With the way up left out, a module and a file inside it never make a pair.
            if !file.module.starts_with(&other.module) {
                taken.insert((&file.path, &other.path), import.path.join("::"));
            }
        }
    }
    let mut found = Vec::new();
    for (&(one, other), item) in &taken {
        if let Some(item_back) = taken.get(&(other, one))
            && one < other
        {
            found.push(format!(
                "{one} uses `{item}`, and {other} uses `{item_back}`"
            ));
        }
    }
    found
}

fn sources_of(package: &str) -> Vec<SourceFile> {
    let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let mut files = Vec::new();
    read_sources(&workspace.join(package).join("src"), "", &mut files);
    files
}

/// `prefix` is the folder's path within `src`.
fn read_sources(folder: &Path, prefix: &str, files: &mut Vec<SourceFile>) {
    for entry in fs::read_dir(folder).unwrap() {
        let entry = entry.unwrap();
        let path = format!("{prefix}{}", entry.file_name().display());
        // That is another crate.
        if path == "bin" {
            continue;
        }
        if entry.path().is_dir() {
            read_sources(&entry.path(), &format!("{path}/"), files);
        } else if path.ends_with(".rs") {
            let text = fs::read_to_string(entry.path()).unwrap();
            files.push(SourceFile::parse(&path, &text));
        }
    }
}

#[test]
fn the_runtimes_imports_run_one_way() {
    let files = sources_of("runtime");
    for module in LAYERS.concat() {
        let has_file = files.iter().any(|file| file.module == [module]);
        // A macro writes `grammar`.
        assert!(
            has_file || module == "grammar",
            "`{module}` has a layer but no file"
        );
    }
    let found = violations(&files);
    assert!(found.is_empty(), "\n{}", found.join("\n"));
}

#[test]
fn no_two_files_import_each_other() {
    let mut found = pairs_that_import_each_other(&sources_of("runtime"));
    found.extend(pairs_that_import_each_other(&sources_of("macros")));
    assert!(found.is_empty(), "\n{}", found.join("\n"));
}

/// A crate whose files, but for its root, are given as path and text.
fn made_up(files: &[(&str, &str)]) -> Vec<SourceFile> {
    let root = "pub use self::toolset::{Stats, builder::Builder as Toolset};
                pub use self::limits::Limits;
                pub use serde_json;";
    let mut sources = vec![SourceFile::parse("lib.rs", root)];
    for (path, text) in files {
        sources.push(SourceFile::parse(path, text));
    }
    sources
}

fn violations_in(files: &[(&str, &str)]) -> Vec<String> {
    violations(&made_up(files))
}

#[test]
fn an_import_from_above_is_caught_however_it_is_written() {
    for (text, name) in [
        ("use crate::toolset::Inner;", "toolset"),
        ("use crate::Toolset;", "Toolset"),
        (
            "use crate::{Limits, text::{a, b}, toolset::Inner};",
            "toolset",
        ),
        ("use crate::{text::a, Stats as Counts};", "Stats"),
        ("use super::super::Toolset;", "Toolset"),
        ("use super::{a, super::Toolset};", "Toolset"),
        ("mod inner { use super::super::super::Toolset; }", "Toolset"),
        ("fn f() { assert!(crate::Toolset::is_ready()); }", "Toolset"),
        ("struct S { field: crate::Stats }", "Stats"),
        ("#[cfg(doc)] use crate::Toolset; use crate::Stats;", "Stats"),
        ("#[cfg(doc)] fn f() {} use crate::Stats;", "Stats"),
    ] {
        let expected =
            format!("schema/walk.rs uses `crate::{name}`, but `toolset` is above `schema`");
        assert_eq!(
            violations_in(&[("schema/walk.rs", text)]),
            [expected],
            "{text}"
        );
    }
    for path in ["limits.rs", "text/mod.rs"] {
        assert_eq!(
            violations_in(&[(path, "use super::Toolset;")]).len(),
            1,
            "{path}"
        );
    }
}

#[test]
fn documentation_and_imports_from_below_pass() {
    for text in [
        "use crate::{Limits, redact::leaks, schema::Node, serde_json};",
        "//! See [`crate::Toolset`].\n/// See [`crate::Toolset`].\npub(crate) struct S;",
        "#[cfg(doc)] use crate::{Stats, Toolset};",
        "const TEXT: &str = \"crate::Toolset\"; // crate::Toolset",
        "use super::toolset; mod inner { use super::super::Toolset; }",
    ] {
        assert_eq!(
            violations_in(&[("schema/walk.rs", text)]),
            [""; 0],
            "{text}"
        );
    }
}

#[test]
fn a_cycle_within_a_layer_is_caught() {
    let files = [
        ("arguments/mod.rs", "use crate::output::A;"),
        ("output/mod.rs", "use crate::handles::B;"),
        ("rate_limit/mod.rs", "use crate::handles::B;"),
        ("handles/memory.rs", "use crate::arguments::C;"),
    ];
    assert_eq!(violations_in(&files[..3]), [""; 0]);
    assert_eq!(
        violations_in(&files),
        [
            "`arguments` is in a cycle of imports",
            "`handles` is in a cycle of imports",
            "`output` is in a cycle of imports",
        ]
    );
}

#[test]
fn what_has_no_layer_is_caught() {
    assert_eq!(
        violations_in(&[("hooks/mod.rs", "")]),
        ["`hooks` is in no layer"]
    );
    assert_eq!(
        violations_in(&[("cli/mod.rs", "use crate::*; use crate::prelude::Tool;")]),
        [
            "cli/mod.rs uses `crate::*`, which is in no layer",
            "cli/mod.rs uses `crate::prelude`, which is in no layer",
        ]
    );
}

/// The pairs in a folder whose `stats.rs` and `mod.rs` use `builder.rs`, which has this text.
fn pairs_with(builder: &str) -> Vec<String> {
    let parent = "pub use self::stats::Stats; use self::builder::Builder; struct Shared;";
    pairs_that_import_each_other(&made_up(&[
        ("toolset/mod.rs", parent),
        ("toolset/stats.rs", "use crate::Toolset;"),
        ("toolset/builder.rs", builder),
    ]))
}

#[test]
fn a_pair_is_caught_through_any_re_export() {
    for (text, item) in [
        ("use super::stats::Stats;", "toolset::stats::Stats"),
        ("use super::stats::{self};", "toolset::stats"),
        ("use super::{Shared, Stats};", "toolset::Stats"),
        ("fn f() -> crate::Stats {}", "Stats"),
        ("#[cfg(test)] mod tests; use crate::Stats;", "Stats"),
    ] {
        let expected =
            format!("toolset/builder.rs uses `{item}`, and toolset/stats.rs uses `Toolset`");
        assert_eq!(pairs_with(text), [expected], "{text}");
    }
}

#[test]
fn a_parent_a_unit_test_and_a_visibility_make_no_pair() {
    for text in [
        "use super::Shared;",
        "#[cfg(test)] mod tests { use crate::Stats; }",
        "pub(in crate::toolset::stats) struct S;",
    ] {
        assert_eq!(pairs_with(text), [""; 0], "{text}");
    }
}
