//! The failures that are particular to this server.

use rusqlite::ErrorCode;
use toolfix::prelude::*;

use super::Tables;

#[derive(Debug, thiserror::Error, ToolFailure)]
pub enum SqlError {
    #[error("SQLite refused this, and nothing was changed")]
    #[fix = "correct the SQL; [`Tables::get_schema`] shows the tables and their columns"]
    #[failure(kind = input, param = ["sql", "statements"])]
    BadSql(#[failure(detail)] String),

    #[error("This tool only reads, so nothing was changed")]
    #[fix = "make the change with [`Tables::execute`]"]
    #[failure(kind = input, param = "sql", then = stop)]
    NotARead,

    #[error("That sort of statement is not allowed")]
    #[fix = "leave out ATTACH, PRAGMA, and whatever begins or ends a transaction"]
    #[failure(kind = input, param = ["sql", "statements"])]
    NotAllowed,

    #[error("The SQL ran for too long, and was stopped")]
    #[fix = "make it cheaper, with a WHERE, a LIMIT or an index"]
    #[failure(kind = timeout, param = ["sql", "statements"])]
    TooSlow,

    #[error("There is no such table")]
    #[fix = "before you answer, choose the table that is meant from {tables}"]
    #[fix("create it with [`Tables::execute`]", otherwise)]
    #[failure(kind = not_found, param = "table")]
    NoSuchTable { tables: Vec<String> },

    #[error("Another transaction is open")]
    #[fix = "if it is yours, finish its work, and save that with [`Tables::commit`]"]
    #[failure(retry_after = "5s")]
    Busy,

    #[error("This statement failed. The {applied} before it took effect, and none after it ran")]
    #[fix = "correct it, and send only it and those after it"]
    #[failure(param = place, then = check_first)]
    PartlyApplied {
        applied: usize,
        place: String,
        #[failure(detail)]
        why: String,
    },

    #[error("SQLite rolled the whole transaction back, so all its changes are gone")]
    #[fix = "correct the cause, get a new transaction from [`Tables::begin`], and send all your \
             changes again"]
    RolledBack(#[failure(detail)] String),

    #[error(transparent)]
    #[failure(transparent)]
    Handle(#[from] HandleError),

    #[error(transparent)]
    #[failure(internal)]
    Internal(anyhow::Error),
}

impl SqlError {
    /// What went wrong, for a failure that quotes this one.
    pub(super) fn reason(self) -> String {
        match self {
            Self::BadSql(message) => message,
            Self::Internal(error) => {
                eprintln!("in a transaction: {error:?}");
                "the database could not be read or written".to_owned()
            }
            other => other.to_string(),
        }
    }
}

impl From<rusqlite::Error> for SqlError {
    fn from(error: rusqlite::Error) -> Self {
        use rusqlite::Error::{InvalidParameterCount, SqlInputError};

        match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseBusy) => Self::Busy,
            Some(ErrorCode::OperationInterrupted) => Self::TooSlow,
            Some(ErrorCode::AuthorizationForStatementDenied) => Self::NotAllowed,
            // `Unknown` is SQLite's code for a mistake in the SQL.
            Some(
                ErrorCode::Unknown
                | ErrorCode::ConstraintViolation
                | ErrorCode::TypeMismatch
                | ErrorCode::TooBig,
            ) => Self::BadSql(error.to_string()),
            _ => match error {
                SqlInputError { msg, .. } => Self::BadSql(msg),
                InvalidParameterCount(..) => Self::BadSql(error.to_string()),
                _ => Self::Internal(error.into()),
            },
        }
    }
}
