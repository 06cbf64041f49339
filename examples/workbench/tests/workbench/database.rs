//! The database.

use std::time::Duration;

use serde_json::{Value, json};
use toolfix::Toolset;
use workbench::database::{Database, Tables};

use crate::{Bench, batch, sql};

const CREATE: &str = "CREATE TABLE t (n INTEGER UNIQUE)";
const COUNT_UP: &str = "WITH RECURSIVE up(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up)";

#[tokio::test]
async fn a_table_and_a_query_are_paged_whole() {
    let bench = Bench::new();
    let fill = format!("{COUNT_UP} INSERT INTO t SELECT n FROM up LIMIT 9000");
    bench.save(&[CREATE, &fill]).await;
    let rows = json!(Vec::from_iter((1..=9000).map(|n| [n])));
    assert_eq!(bench.all("read_table", json!({ "table": "t" })).await, rows);
    assert_eq!(
        bench.all("query", sql("SELECT n FROM t ORDER BY n")).await,
        rows
    );
}

#[tokio::test]
async fn every_value_is_exact() {
    let select = "SELECT 1 AS a, 0.5 AS a, 'é', NULL, 9007199254740993, -1e999, x'00FF'";
    let rows: Value = Bench::new().ok("query", sql(select)).await;
    assert_eq!(rows["columns"][1], "a");
    let (long, infinite, blob) = (sql("9007199254740993"), sql("-1e999"), sql("x'00FF'"));
    assert_eq!(
        rows["items"],
        json!([[1, 0.5, "é", null, long, infinite, blob]])
    );
}

#[tokio::test]
async fn a_batch_says_which_statements_it_applied() {
    let bench = Bench::new();
    let id = bench.begin().await;
    let statements = [
        CREATE,
        "INSERT INTO t VALUES (1)",
        "INSERT OR FAIL INTO t VALUES (2), (1)",
        "INSERT INTO t VALUES (3)",
    ];
    let report = bench
        .fails("execute", batch(&id, &statements), "partly_applied")
        .await;
    let start = "`statements[2]`: This statement failed. The 2 before it took effect, and none \
                 after it ran.\n> UNIQUE constraint failed: t.n\n";
    assert!(report.text().starts_with(start), "{}", report.text());
    let within = json!({ "sql": "SELECT n FROM t", "transaction": id });
    assert_eq!(bench.all("query", within).await, json!([[1]]));

    let rest = batch(
        &id,
        &[
            "INSERT INTO t VALUES (2), (3) RETURNING n",
            "CREATE TABLE u (n)",
        ],
    );
    assert_eq!(bench.ok::<Vec<u64>>("execute", rest).await, [2, 0]);
}

#[tokio::test]
async fn nothing_is_saved_without_a_commit() {
    let bench = Bench::new();
    bench.save(&[CREATE]).await;
    let insert = "INSERT INTO t VALUES (1)";

    let id = bench.begin().await;
    let _: Value = bench.ok("execute", batch(&id, &[insert])).await;
    assert_eq!(bench.all("query", sql("SELECT n FROM t")).await, json!([]));
    let () = bench.ok("roll_back", json!({ "transaction": id })).await;
    bench
        .fails("execute", batch(&id, &[insert]), "unknown_handle")
        .await;

    let id = bench.begin().await;
    let fatal = batch(
        &id,
        &[insert, "INSERT OR ROLLBACK INTO t VALUES (1)", insert],
    );
    bench.fails("execute", fatal, "rolled_back").await;
    bench
        .fails("execute", batch(&id, &[insert]), "unknown_handle")
        .await;
    assert_eq!(bench.all("query", sql("SELECT n FROM t")).await, json!([]));
}

#[tokio::test]
async fn no_mistake_in_the_sql_is_a_server_fault_or_reaches_another_file() {
    let bench = Bench::new();
    bench.save(&[CREATE]).await;
    let id = bench.begin().await;
    let other = bench.home.path().join("other.sqlite");
    let file = other.display();
    for (statement, code) in [
        ("selec 1", "bad_sql"),
        ("", "bad_sql"),
        ("-- only a comment", "bad_sql"),
        ("SELECT 1; SELECT 2", "bad_sql"),
        ("SELECT ?", "bad_sql"),
        ("SELECT json('{')", "bad_sql"),
        ("DELETE FROM t\0 WHERE n = 1", "bad_sql"),
        ("COMMIT", "not_allowed"),
        ("RELEASE statement", "not_allowed"),
        ("PRAGMA writable_schema = ON", "not_allowed"),
        (&format!("ATTACH '{file}' AS other"), "not_allowed"),
        (&format!("ATTACH '{file}' || '' AS other"), "not_allowed"),
    ] {
        bench.fails("query", sql(statement), code).await;
        bench.fails("execute", batch(&id, &[statement]), code).await;
    }
    let copy = format!("VACUUM INTO '{file}'");
    bench.fails("query", sql(&copy), "not_a_read").await;
    bench
        .fails("execute", batch(&id, &[&copy]), "bad_sql")
        .await;
    assert!(!other.exists());
}

#[tokio::test]
async fn endless_sql_is_stopped() {
    let home = tempfile::tempdir().unwrap();
    let database = Database::open(home.path().join("data.sqlite")).unwrap();
    let tables = Tables::new(database).time_limit(Duration::ZERO);
    let toolset = Toolset::builder()
        .tools(tables.into_tools())
        .build()
        .unwrap();
    let bench = Bench { toolset, home };

    let endless = format!("{COUNT_UP} SELECT max(n) FROM up");
    bench.fails("query", sql(&endless), "too_slow").await;
    let write = format!("CREATE TABLE t AS {endless}");
    let id = bench.begin().await;
    bench
        .fails("execute", batch(&id, &[&write]), "rolled_back")
        .await;
}

#[tokio::test]
async fn a_pasted_dump_is_refused_and_a_comment_is_no_statement() {
    let bench = Bench::new();
    let dump = sql(&"SELECT 1;".repeat(50_000));
    let report = bench.fails("query", dump, "bad_sql").await;
    assert!(report.text().contains("more than one statement"));
    let commented = sql("SELECT 1; -- the only one");
    assert_eq!(bench.all("query", commented).await, json!([[1]]));
}
