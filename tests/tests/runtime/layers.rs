//! Imports in `runtime/src` run one way.
//!
//! A module here is a folder or a file directly under `runtime/src`. It may use those of the layers below it, and
//! those of its own layer as long as that makes no cycle.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use toolfix_tests::imports::{Root, SourceFile};

/// From the lowest up.
const LAYERS: &[&[&str]] = &[
    &[
        "text",
        "limits",
        "caller",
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
    &["tool", "work"],
    &["toolset"],
    &["private", "rmcp3", "catalog"],
    &["serve", "testing", "audit"],
    &["cli", "fuzz"],
];

fn layer_of(module: &str) -> Option<usize> {
    LAYERS.iter().position(|layer| layer.contains(&module))
}

/// For each module, the others of its own layer that it uses.
type Peers = BTreeMap<String, BTreeSet<String>>;

fn violations(root: &Root, files: &[SourceFile]) -> Vec<String> {
    let mut found = BTreeSet::new();
    let mut peers = Peers::new();
    for file in files {
        let (path, module) = (&file.path, file.top_module());
        let Some(own_layer) = layer_of(module) else {
            found.insert(format!("`{module}` is in no layer"));
            continue;
        };
        for name in file.names_from_root() {
            let used = root.module_of(&name);
            match layer_of(used) {
                None if root.is_from_another_crate(&name) => {}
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

/// `prefix` is the folder's path within `src`.
fn read_sources(folder: &Path, prefix: &str, files: &mut Vec<SourceFile>) {
    for entry in fs::read_dir(folder).unwrap() {
        let entry = entry.unwrap();
        let path = format!("{prefix}{}", entry.file_name().display());
        // These are the roots of crates, and not modules.
        if path == "lib.rs" || path == "bin" {
            continue;
        }
        if entry.path().is_dir() {
            read_sources(&entry.path(), &format!("{path}/"), files);
        } else if path.ends_with(".rs") {
            let text = fs::read_to_string(entry.path()).unwrap();
            files.push(SourceFile { path, text });
        }
    }
}

#[test]
fn the_runtimes_imports_run_one_way() {
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("../runtime/src");
    let root = Root::parse(&fs::read_to_string(src.join("lib.rs")).unwrap());
    let mut files = Vec::new();
    read_sources(&src, "", &mut files);

    for module in LAYERS.concat() {
        let has_file = files.iter().any(|file| file.top_module() == module);
        // A macro writes `grammar`.
        assert!(
            has_file || module == "grammar",
            "`{module}` has a layer but no file"
        );
    }
    let found = violations(&root, &files);
    assert!(found.is_empty(), "\n{}", found.join("\n"));
}

/// The violations in a made-up crate, whose files are given as path and text.
fn violations_in(files: &[(&str, &str)]) -> Vec<String> {
    let root = Root::parse(
        "pub use self::toolset::{Stats, builder::Builder as Toolset};
         pub use self::limits::Limits;
         pub use serde_json;",
    );
    let mut sources = Vec::new();
    for (path, text) in files {
        sources.push(SourceFile {
            path: (*path).to_owned(),
            text: (*text).to_owned(),
        });
    }
    violations(&root, &sources)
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
