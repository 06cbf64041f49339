//! Each failure is triggered, and the way out of it is taken.

use serde_json::{Value, json};
use toolfix::testing::Drill;
use workbench::database::SqlError;

use crate::{Bench, batch, sql};

#[tokio::test]
async fn a_model_can_recover_from_each_failure() {
    let bench = Bench::new();
    let mut drill = Drill::new(&bench.toolset);

    let note = |path: &str| json!({ "path": path, "text": "Buy nails.\n" });
    let () = bench.ok("write_file", note("todo.txt")).await;
    drill
        .fails("write_file", note("todo.txt"), "file_exists")
        .await;
    drill.recovers(note("later/todo.txt")).await;

    drill
        .fails(
            "read_file",
            json!({ "path": "to-do.txt" }),
            "file_not_found",
        )
        .await;
    drill.recovers(json!({ "path": "todo.txt" })).await;

    drill
        .fails(
            "search_files",
            json!({ "pattern": "[nails" }),
            "command_failed",
        )
        .await;
    drill.recovers(json!({ "pattern": "nails" })).await;

    let id = bench.begin().await;
    let create = "CREATE TABLE parts (name TEXT UNIQUE)";
    drill
        .fails("read_table", json!({ "table": "parts" }), "no_such_table")
        .await;
    drill
        .follows::<Value>("execute", batch(&id, &[create]))
        .await;
    let () = bench.ok("commit", json!({ "transaction": id })).await;
    drill.recovers(json!({ "table": "parts" })).await;

    drill
        .fails("query", sql("SELECT title FROM parts"), "bad_sql")
        .await;
    drill.follows::<Value>("get_schema", json!({})).await;
    drill.recovers(sql("SELECT name FROM parts")).await;

    let id = bench.begin().await;
    let nail = "INSERT INTO parts VALUES ('nail')";
    drill.fails("query", sql(nail), "not_a_read").await;
    drill.follows::<Value>("execute", batch(&id, &[nail])).await;

    drill
        .fails("query", sql("PRAGMA page_count"), "not_allowed")
        .await;
    drill.recovers(sql("SELECT count(*) FROM parts")).await;

    let (bolt, nut) = (
        "INSERT INTO parts VALUES ('bolt')",
        "INSERT INTO parts VALUES ('nut')",
    );
    drill
        .fails("execute", batch(&id, &[bolt, nail, nut]), "partly_applied")
        .await;
    let check = json!({ "sql": "SELECT name FROM parts", "transaction": id });
    drill.follows::<Value>("query", check).await;
    drill.recovers(batch(&id, &[nut])).await;

    drill.fails("begin", json!({}), "busy").await;
    drill
        .follows::<()>("commit", json!({ "transaction": id }))
        .await;
    let id = drill.recovers(json!({})).await.text();

    let fatal = "INSERT OR ROLLBACK INTO parts VALUES ('nail')";
    drill
        .fails("execute", batch(&id, &[fatal]), "rolled_back")
        .await;
    let id: String = drill.follows("begin", json!({})).await;
    drill
        .recovers(batch(&id, &["INSERT INTO parts VALUES ('screw')"]))
        .await;

    drill.shows("query", &SqlError::TooSlow);
    drill.assert_complete();
    println!("{}", drill.to_markdown());
}
