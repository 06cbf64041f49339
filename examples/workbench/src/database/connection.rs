//! The SQLite file. Each call, or each transaction, has a connection of its own.

use std::path::PathBuf;
use std::time::Duration;

use rusqlite::Connection;

use super::{SqlError, sql};

/// How long to wait for another connection's lock, before the model is told to.
const PATIENCE: Duration = Duration::from_secs(1);

#[derive(Clone, Debug)]
pub struct Database {
    path: PathBuf,
}

impl Database {
    pub fn open(path: PathBuf) -> rusqlite::Result<Self> {
        let database = Self { path };
        // With a write-ahead log, an open transaction holds up no reader.
        let connection = database.connect()?;
        connection.pragma_update(None, "journal_mode", "wal")?;
        Ok(database)
    }

    /// The statements that would make its tables, indexes, views and triggers.
    pub async fn schema(&self) -> Result<Vec<String>, SqlError> {
        let sql = "SELECT sql || ';' FROM sqlite_schema WHERE sql NOT NULL ORDER BY rowid";
        self.with(|connection| sql::strings(&connection, sql)).await
    }

    /// Does some work with a new connection.
    pub(super) async fn with<T: Send + 'static>(
        &self,
        work: impl FnOnce(Connection) -> Result<T, SqlError> + Send + 'static,
    ) -> Result<T, SqlError> {
        let database = self.clone();
        on_a_thread(move || {
            // SQLite's words for this name the file, and no caller can mend it.
            let connection = database.connect();
            work(connection.map_err(|error| SqlError::Internal(error.into()))?)
        })
        .await
    }

    fn connect(&self) -> rusqlite::Result<Connection> {
        let connection = Connection::open(&self.path)?;
        connection.busy_timeout(PATIENCE)?;
        Ok(connection)
    }
}

/// SQLite blocks, which would hold up other calls.
pub(super) async fn on_a_thread<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, SqlError> + Send + 'static,
) -> Result<T, SqlError> {
    let ran = tokio::task::spawn_blocking(work).await;
    ran.map_err(|panic| SqlError::Internal(panic.into()))?
}
