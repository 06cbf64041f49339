//! The folder.

use std::fs;

use serde_json::json;

use crate::Bench;

#[tokio::test]
async fn a_long_file_is_read_back_exactly_listed_and_searched() {
    let bench = Bench::new();
    let text = String::from_iter((1..=9000).map(|n| format!("-line {n}\r\n"))) + "no ending";
    let write = json!({ "path": "a/b/long.txt", "text": text });
    let () = bench.ok("write_file", write).await;

    let lines = bench
        .all("read_file", json!({ "path": "a/b/long.txt" }))
        .await;
    assert_eq!(lines, json!(Vec::from_iter(text.split_inclusive('\n'))));
    assert_eq!(bench.all("list_files", json!({})).await, json!(["a/"]));

    let found = bench
        .all("search_files", json!({ "pattern": "-line" }))
        .await;
    assert_eq!(found.as_array().unwrap().len(), 9000);
    assert_eq!(found[8999], "./a/b/long.txt:9000:-line 9000");
    let none = bench
        .all("search_files", json!({ "pattern": "absent" }))
        .await;
    assert_eq!(none, json!([]));

    let replace = json!({ "path": "a/b/long.txt", "text": "short", "overwrite": true });
    let () = bench.ok("write_file", replace).await;
    let lines = bench
        .all("read_file", json!({ "path": "a/b/long.txt" }))
        .await;
    assert_eq!(lines, json!(["short"]));
}

#[tokio::test]
async fn a_wrong_path_is_explained() {
    let bench = Bench::new();
    fs::write(bench.home.path().join("files/image"), [0xFF, 0xD8]).unwrap();
    for (tool, path, code) in [
        ("read_file", "image", "file_not_text"),
        ("read_file", ".", "not_a_file"),
        ("read_file", "a\0b", "bad_path"),
        ("list_files", "image", "not_a_folder"),
        ("list_files", "absent", "file_not_found"),
    ] {
        let report = bench.fails(tool, json!({ "path": path }), code).await;
        assert_eq!(report.param(), Some("path"));
    }
    let inside_a_file = json!({ "path": "image/note", "text": "" });
    bench
        .fails("write_file", inside_a_file, "not_a_folder")
        .await;
}

#[cfg(unix)]
#[tokio::test]
async fn no_path_leads_out_of_the_folder() {
    let bench = Bench::new();
    let outside = bench.home.path().join("outside.txt");
    fs::write(&outside, "private").unwrap();
    std::os::unix::fs::symlink(&outside, bench.home.path().join("files/link")).unwrap();

    for path in ["../outside.txt", outside.to_str().unwrap(), "link"] {
        let report = bench
            .fails("read_file", json!({ "path": path }), "file_denied")
            .await;
        assert_eq!(report.then(), Some(toolfix::Then::CallAgain));
        let write = json!({ "path": path, "text": "changed", "overwrite": true });
        bench.fails("write_file", write, "file_denied").await;
    }
    let found = bench
        .all("search_files", json!({ "pattern": "private" }))
        .await;
    assert_eq!(found, json!([]));
    assert_eq!(fs::read_to_string(outside).unwrap(), "private");
}

#[cfg(unix)]
#[tokio::test]
async fn a_line_break_in_a_name_makes_no_second_hit() {
    let bench = Bench::new();
    let write = json!({ "path": "x\ntodo.txt", "text": "hit" });
    let () = bench.ok("write_file", write).await;
    let found = bench.all("search_files", json!({ "pattern": "hit" })).await;
    assert_eq!(found, json!(["./x\ntodo.txt:1:hit"]));
}
