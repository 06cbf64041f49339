//! Running a caller's SQL, within bounds.

use std::time::Instant;

use rusqlite::fallible_iterator::FallibleIterator;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::types::ValueRef;
use rusqlite::{Batch, Connection, Row, Statement};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};
use toolfix::{Cursor, Page};

use super::SqlError;

/// How many of SQLite's steps pass between two looks at the clock.
const STEPS: i32 = 10_000;
/// These only describe the database. SQLite's full-text search uses the last one itself.
const HARMLESS_PRAGMAS: [&str; 4] = [
    "table_info",
    "index_list",
    "foreign_key_list",
    "data_version",
];

/// Rows of the database.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Rows {
    /// The names of the values in each row.
    columns: Vec<String>,
    #[serde(flatten)]
    page: Page<Vec<Value>>,
}

/// SQLite finds a query's rows from the first, so the page skips those that the caller has had.
pub(super) fn query(
    connection: &Connection,
    sql: &str,
    cursor: Option<Cursor>,
    deadline: Instant,
) -> Result<Rows, SqlError> {
    run_for_caller(connection, sql, deadline, |statement| {
        if !statement.readonly() {
            return Err(SqlError::NotARead);
        }
        let columns = columns(statement);
        let page = Page::try_new(statement.query_map([], values)?, cursor)?;
        Ok(Rows { columns, page })
    })
}

/// Here the database skips to the cursor.
pub(super) fn read_table(
    connection: &Connection,
    table: &str,
    cursor: Cursor,
) -> Result<Rows, SqlError> {
    let tables = "SELECT name FROM sqlite_schema WHERE type = 'table' ORDER BY name";
    let tables = strings(connection, tables)?;
    if !tables.iter().any(|name| name.eq_ignore_ascii_case(table)) {
        return Err(SqlError::NoSuchTable { tables });
    }
    // With no index to choose, SQLite reads a table in the order of its key.
    let name = table.replace('"', "\"\"");
    let sql = format!("SELECT * FROM \"{name}\" NOT INDEXED LIMIT ? OFFSET ?");
    let mut statement = connection.prepare(&sql)?;
    let columns = columns(&statement);
    let rows = statement.query_map([cursor.limit(), cursor.offset()], values)?;
    let page = Page::try_from_offset(rows, cursor)?;
    Ok(Rows { columns, page })
}

/// Runs statements in the connection's transaction until one fails. For each, it gives the number
/// of rows that changed.
pub(super) fn execute(
    connection: &Connection,
    statements: &[String],
    deadline: Instant,
) -> Result<Vec<u64>, SqlError> {
    let mut changes = Vec::new();
    for (applied, sql) in statements.iter().enumerate() {
        match execute_one(connection, sql, deadline) {
            Ok(changed) => changes.push(changed),
            Err(error) => {
                let place = format!("statements[{applied}]");
                // `INSERT OR ROLLBACK`, a full disk or the deadline has ended the transaction.
                if connection.is_autocommit() {
                    return Err(SqlError::RolledBack(format!("{place}: {}", error.reason())));
                }
                if applied == 0 {
                    return Err(error);
                }
                let why = error.reason();
                return Err(SqlError::PartlyApplied {
                    applied,
                    place,
                    why,
                });
            }
        }
    }
    Ok(changes)
}

fn execute_one(connection: &Connection, sql: &str, deadline: Instant) -> Result<u64, SqlError> {
    // Without this, `INSERT OR FAIL` would keep the rows that came before the bad one.
    connection.execute_batch("SAVEPOINT statement")?;
    let before = connection.total_changes();
    let ran = run_for_caller(connection, sql, deadline, |statement| {
        let mut rows = statement.query([])?;
        while rows.next()?.is_some() {}
        Ok(())
    });
    if ran.is_ok() {
        connection.execute_batch("RELEASE statement")?;
    } else if !connection.is_autocommit() {
        connection.execute_batch("ROLLBACK TO statement; RELEASE statement")?;
    }
    ran.map(|()| connection.total_changes() - before)
}

/// Prepares a caller's statement and runs it, with [`authorise`] and the deadline in force.
fn run_for_caller<T>(
    connection: &Connection,
    sql: &str,
    deadline: Instant,
    run: impl FnOnce(&mut Statement) -> Result<T, SqlError>,
) -> Result<T, SqlError> {
    // SQLite would stop at a NUL, and so could run `DELETE` without its `WHERE`.
    if sql.contains('\0') {
        return Err(SqlError::BadSql("it has a NUL character".to_owned()));
    }
    connection.authorizer(Some(authorise));
    connection.progress_handler(STEPS, Some(move || Instant::now() > deadline));
    let ran = only_statement(connection, sql).and_then(|mut statement| run(&mut statement));
    connection.authorizer(None::<fn(AuthContext) -> Authorization>);
    connection.progress_handler(0, None::<fn() -> bool>);
    ran
}

/// `Connection::prepare` recurses once for each extra statement, so a pasted dump would overflow
/// the stack.
fn only_statement<'a>(connection: &'a Connection, sql: &str) -> Result<Statement<'a>, SqlError> {
    let mut statements = Batch::new(connection, sql);
    let Some(first) = statements.next()? else {
        return Err(SqlError::BadSql("it has no statement".to_owned()));
    };
    // A second statement may be wrong only because the first has not run.
    if !matches!(statements.next(), Ok(None)) {
        let why = "it has more than one statement";
        return Err(SqlError::BadSql(why.to_owned()));
    }
    Ok(first)
}

/// A caller may not reach another file, change a setting, or end a transaction behind its handle.
fn authorise(context: AuthContext) -> Authorization {
    match context.action {
        AuthAction::Pragma { pragma_name, .. } if HARMLESS_PRAGMAS.contains(&pragma_name) => {
            Authorization::Allow
        }
        // An `ATTACH` whose file is an expression comes as `Unknown`.
        AuthAction::Unknown { .. }
        | AuthAction::Attach { .. }
        | AuthAction::Detach { .. }
        | AuthAction::Pragma { .. }
        | AuthAction::Transaction { .. }
        | AuthAction::Savepoint { .. } => Authorization::Deny,
        _ => Authorization::Allow,
    }
}

/// The one column of a query of ours.
pub(super) fn strings(connection: &Connection, sql: &str) -> Result<Vec<String>, SqlError> {
    let mut statement = connection.prepare(sql)?;
    let rows = statement.query_map([], |row| row.get(0))?;
    Ok(rows.collect::<Result<_, _>>()?)
}

fn columns(statement: &Statement) -> Vec<String> {
    let names = statement.column_names();
    names.into_iter().map(str::to_owned).collect()
}

fn values(row: &Row) -> rusqlite::Result<Vec<Value>> {
    let columns = 0..row.as_ref().column_count();
    columns.map(|at| row.get_ref(at).map(to_json)).collect()
}

/// What JSON cannot hold exactly goes in an object, as the SQL that gives it.
fn to_json(value: ValueRef) -> Value {
    let hex = |bytes: &[u8]| String::from_iter(bytes.iter().map(|byte| format!("{byte:02X}")));
    let sql = match value {
        ValueRef::Null => return Value::Null,
        // JavaScript clients round any larger one.
        ValueRef::Integer(number) if number.unsigned_abs() < 1 << 53 => return number.into(),
        ValueRef::Integer(number) => number.to_string(),
        ValueRef::Real(number) if number.is_finite() => return number.into(),
        ValueRef::Real(infinity) => format!("{}e999", infinity.signum()),
        ValueRef::Text(bytes) => match str::from_utf8(bytes) {
            Ok(text) => return text.into(),
            Err(_) => format!("CAST(x'{}' AS TEXT)", hex(bytes)),
        },
        ValueRef::Blob(bytes) => format!("x'{}'", hex(bytes)),
    };
    json!({ "sql": sql })
}
