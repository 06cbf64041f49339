//! [`FileFailure`]: what to tell the model when a file cannot be used.

use std::fmt;
use std::io::{self, ErrorKind};

use super::builtin::{self, GivenBy};
use super::spec::FailureSpec;
use super::{Failure, FailureList, ToolFailure};

/// cap-std's refusal, which has no type or kind of its own. Unlike the system's, the model can get
/// past it by itself.
const OUTSIDE_THE_FOLDER: &str = "a path led outside of the filesystem";

/// An [`io::Error`] at a path that the caller chose. It knows what each kind means for the model.
///
/// The model is told which argument is at fault. Only the log gets the error's own text, which may
/// have a path of the server's.
///
/// | [`ErrorKind`] | Code |
/// |---|---|
/// | `NotFound` | `file_not_found` |
/// | `AlreadyExists` | `file_exists` |
/// | `IsADirectory` | `not_a_file` |
/// | `NotADirectory` | `not_a_folder` |
/// | `DirectoryNotEmpty` | `folder_not_empty` |
/// | `InvalidData` | `file_not_text` |
/// | `InvalidFilename`, `InvalidInput` | `bad_path` |
/// | `PermissionDenied`, `ReadOnlyFilesystem` | `file_denied` |
/// | `StorageFull`, `QuotaExceeded` | `disk_full` |
///
/// Any other kind is a server fault.
///
/// The manual has more under [Files, commands and long lists](crate::manual::local_work).
///
/// ```
/// use toolfix::FileFailure;
/// use toolfix::prelude::*;
///
/// /// Read a text file.
/// #[mcp_tool(read_only)]
/// fn read(path: &str) -> Result<String, FileFailure> {
///     std::fs::read_to_string(path).map_err(FileFailure::at("path"))
/// }
///
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() -> Result<(), toolfix::BuildError> {
/// let toolset = Toolset::builder().tools(tools![read]).build()?;
/// let reply = toolset.call("read", serde_json::json!({ "path": "absent.txt" })).await;
/// toolfix::testing::assert_failure(&reply, "file_not_found");
/// # Ok(()) }
/// ```
#[derive(Debug)]
#[must_use]
pub struct FileFailure {
    argument: String,
    error: io::Error,
    fix: Option<String>,
}

impl FileFailure {
    /// The function to give to `map_err`. `argument` is the name of the one that holds the path, or
    /// a place inside it such as `files[2].path`.
    pub fn at(argument: impl AsRef<str>) -> impl Fn(io::Error) -> Self {
        move |error| Self {
            argument: argument.as_ref().to_owned(),
            error,
            fix: None,
        }
    }

    /// Replaces the library's fix. A tool that it names in backticks is shown only to a caller who
    /// has it.
    pub fn fix(mut self, text: impl fmt::Display) -> Self {
        self.fix = Some(text.to_string());
        self
    }

    /// The error that it was made from.
    pub fn error(&self) -> &io::Error {
        &self.error
    }

    fn spec(&self) -> &'static FailureSpec {
        match self.error.kind() {
            ErrorKind::NotFound => &builtin::FILE_NOT_FOUND,
            ErrorKind::AlreadyExists => &builtin::FILE_EXISTS,
            ErrorKind::IsADirectory => &builtin::NOT_A_FILE,
            ErrorKind::NotADirectory => &builtin::NOT_A_FOLDER,
            ErrorKind::DirectoryNotEmpty => &builtin::FOLDER_NOT_EMPTY,
            ErrorKind::InvalidData => &builtin::FILE_NOT_TEXT,
            // A name with a NUL in it is `InvalidInput`.
            ErrorKind::InvalidFilename | ErrorKind::InvalidInput => &builtin::BAD_PATH,
            ErrorKind::PermissionDenied if self.error.to_string() == OUTSIDE_THE_FOLDER => {
                &builtin::PATH_DENIED
            }
            ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => &builtin::FILE_DENIED,
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded => &builtin::DISK_FULL,
            _ => &builtin::FILE_FAULT,
        }
    }
}

#[diagnostic::do_not_recommend]
impl ToolFailure for FileFailure {
    fn to_failure(&self) -> Failure {
        let failure = self.spec().fill(&[]).param(&self.argument);
        match &self.fix {
            Some(fix) => failure.with_fix(fix.clone()),
            None => failure,
        }
    }

    fn list_failures(list: &mut FailureList) {
        list.include_builtins(GivenBy::FileFailure);
    }
}

/// So that `?` works in a tool that returns a [`Failure`].
impl From<FileFailure> for Failure {
    fn from(failure: FileFailure) -> Self {
        failure.to_failure().with_cause(&failure)
    }
}

impl fmt::Display for FileFailure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the path in `{}` cannot be used", self.argument)
    }
}

impl std::error::Error for FileFailure {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(&self.error)
    }
}
