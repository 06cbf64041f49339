//! The tools for the database. Every change is made in a transaction, which is behind a handle.

mod connection;
mod error;
mod sql;

use std::sync::Arc;
use std::time::{Duration, Instant};

use rusqlite::Connection;
use tokio::sync::Mutex;
use toolfix::prelude::*;
use toolfix::{Cursor, Page};

pub use self::connection::Database;
use self::connection::on_a_thread;
pub use self::error::SqlError;
use self::sql::Rows;

/// A transaction holds the database's one lock for writing, so a forgotten one must end soon.
const TRANSACTION_LIFETIME: Duration = Duration::from_secs(5 * 60);

/// Dropping it, as when its handle expires, rolls it back.
type Transaction = Arc<Mutex<Connection>>;

#[derive(Debug)]
pub struct Tables {
    database: Database,
    transactions: Handles<Transaction>,
    time_limit: Duration,
}

#[mcp_tools]
impl Tables {
    pub fn new(database: Database) -> Self {
        Self {
            database,
            transactions: Handles::new("begin").lifetime(TRANSACTION_LIFETIME),
            time_limit: Duration::from_secs(20),
        }
    }

    /// Sets how long the SQL of one call may run. A tool's `timeout` could not stop its thread.
    pub fn time_limit(self, time_limit: Duration) -> Self {
        Self { time_limit, ..self }
    }

    /// Get the statements that define the SQLite database's tables, as they were last committed.
    #[mcp_tool(read_only, open_world = false)]
    async fn get_schema(&self, cursor: Option<Cursor>) -> Result<Page<String>, SqlError> {
        Ok(Page::new(self.database.schema().await?, cursor))
    }

    /// Read the committed rows of a table.
    #[mcp_tool(read_only, open_world = false)]
    async fn read_table(
        &self,
        /// The table's name.
        table: String,
        cursor: Option<Cursor>,
    ) -> Result<Rows, SqlError> {
        let cursor = cursor.unwrap_or_default();
        let read = move |connection| sql::read_table(&connection, &table, cursor);
        self.database.with(read).await
    }

    /// Run a SELECT. A value that JSON cannot hold, such as a blob, comes as `{"sql": "x'00FF'"}`.
    #[mcp_tool(read_only, open_world = false)]
    async fn query(
        &self,
        #[context] cx: &ToolContext,
        /// One statement in SQLite's dialect. An ORDER BY keeps its pages in order.
        sql: String,
        /// A transaction whose changes are to be seen. Leave it out to see what is committed.
        transaction: Option<&str>,
        cursor: Option<Cursor>,
    ) -> Result<Rows, SqlError> {
        let deadline = Instant::now() + self.time_limit;
        let query = move |connection: &Connection| sql::query(connection, &sql, cursor, deadline);
        match transaction {
            Some(transaction) => self.within(cx, transaction, query).await,
            None => self.database.with(move |own| query(&own)).await,
        }
    }

    /// Begin a transaction, and get its handle. It is rolled back after five minutes without use.
    #[mcp_tool(destructive = false, open_world = false)]
    async fn begin(&self, #[context] cx: &ToolContext) -> Result<String, SqlError> {
        let begin = |connection: Connection| {
            connection.execute_batch("BEGIN IMMEDIATE")?;
            Ok(Arc::new(Mutex::new(connection)))
        };
        let transaction = self.database.with(begin).await?;
        Ok(self.transactions.create(cx.caller(), transaction).await?)
    }

    /// Run statements in a transaction, in order, and get how many rows each changed. If one fails,
    /// those before it stay applied. Nothing is saved until the transaction is committed.
    #[mcp_tool(destructive, open_world = false, check_with = query)]
    async fn execute(
        &self,
        #[context] cx: &ToolContext,
        /// The handle from `begin`.
        transaction: &str,
        /// Each is one statement in SQLite's dialect.
        #[arg(length = 1..=1000)]
        statements: Vec<String>,
    ) -> Result<Vec<u64>, SqlError> {
        let deadline = Instant::now() + self.time_limit;
        let run = move |connection: &Connection| sql::execute(connection, &statements, deadline);
        self.within(cx, transaction, run).await
    }

    /// Save a transaction's changes, and end it.
    #[mcp_tool(destructive, open_world = false, check_with = query)]
    async fn commit(
        &self,
        #[context] cx: &ToolContext,
        /// The handle from `begin`.
        transaction: &str,
    ) -> Result<(), SqlError> {
        let commit = |connection: &Connection| Ok(connection.execute_batch("COMMIT")?);
        self.within(cx, transaction, commit).await
    }

    /// Undo a transaction's changes, and end it.
    #[mcp_tool(destructive, open_world = false)]
    async fn roll_back(
        &self,
        #[context] cx: &ToolContext,
        /// The handle from `begin`.
        transaction: &str,
    ) -> Result<(), SqlError> {
        let roll_back = |connection: &Connection| Ok(connection.execute_batch("ROLLBACK")?);
        self.within(cx, transaction, roll_back).await
    }

    /// Does some work in a transaction. If that ends the transaction, it ends the handle too.
    async fn within<T: Send + 'static>(
        &self,
        cx: &ToolContext,
        handle: &str,
        work: impl FnOnce(&Connection) -> Result<T, SqlError> + Send + 'static,
    ) -> Result<T, SqlError> {
        let transaction = self.transactions.get(cx.caller(), handle).await?;
        let connection = transaction.lock_owned().await;
        // A call that had the lock before this one may have ended the transaction. A statement
        // would then be saved at once.
        if connection.is_autocommit() {
            self.transactions.remove(cx.caller(), handle).await?;
            return Err(SqlError::RolledBack("an earlier call failed".to_owned()));
        }
        let (result, connection) = on_a_thread(move || Ok((work(&connection), connection))).await?;
        if connection.is_autocommit() {
            // If the handle has expired meanwhile, the result still stands.
            let _ = self.transactions.remove(cx.caller(), handle).await;
        }
        result
    }
}
