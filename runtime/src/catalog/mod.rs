//! Every tool and every failure of a toolset, as a file to commit and a page to publish.
//!
//! Models and client code learn a server's wording.
//! [`assert_catalog`](crate::testing::assert_catalog) compares it with a committed file, so that it
//! changes only on purpose.
//!
//! The manual has more under [Testing](crate::manual::testing#the-catalogue).
//!
//! ```
//! use toolfix::catalog::Catalog;
//! use toolfix::prelude::*;
//!
//! /// Empty the cache.
//! #[mcp_tool]
//! fn flush() {}
//!
//! let committed = Toolset::builder().tools(tools![flush]).build()?.catalog().to_json();
//!
//! let current = Toolset::builder().build()?.catalog();
//! let changes = current.changes_since(&Catalog::from_json(committed)?);
//! assert_eq!(changes[0].to_string(), "Removed: tool `flush`.");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
#![doc = include_str!("../docs/catalog.md")]

mod changes;
mod file;
mod format_1;
mod gather;
mod markdown;
mod record;
mod settings;

pub use self::changes::{Change, Origin};
pub use self::file::CatalogError;
pub(crate) use self::gather::failures_of;
pub(crate) use self::record::FailureRecord;
use self::record::Records;
use crate::Toolset;

/// Every tool with its schemas, and every failure that it can give. It comes from
/// [`Toolset::catalog`].
///
/// Tools are in order of name and failures in order of code, so equal toolsets give equal bytes.
///
/// The [module](crate::catalog) has an example.
#[derive(Clone, Debug)]
pub struct Catalog(Records);

impl Toolset {
    /// Lists every tool, whoever may see it, with its own failures and the library's.
    ///
    /// ```
    /// use toolfix::prelude::*;
    ///
    /// /// Say hello.
    /// #[mcp_tool(read_only)]
    /// fn hello() -> &'static str {
    ///     "Hello."
    /// }
    ///
    /// # fn main() -> Result<(), toolfix::BuildError> {
    /// let catalog = Toolset::builder().tools(tools![hello]).build()?.catalog();
    /// assert!(catalog.to_markdown().contains("`rate_limited`"));
    /// # Ok(()) }
    /// ```
    pub fn catalog(&self) -> Catalog {
        Catalog(gather::records(self))
    }
}

impl Catalog {
    /// Whether guards and settings are recorded. A file that toolfix 0.1.0 wrote has none.
    pub(crate) fn holds_settings(&self) -> bool {
        self.0.settings.is_some()
    }

    /// The catalogue as a JSON file, which every later release can read.
    pub fn to_json(&self) -> String {
        file::write(&self.0)
    }

    /// Reads what [`to_json`](Self::to_json) wrote, in this release or an earlier one. The layout,
    /// line ends and a byte order mark make no difference.
    ///
    /// # Errors
    ///
    /// If it is not a catalogue, or has a format version that this release does not know.
    pub fn from_json(json: impl AsRef<[u8]>) -> Result<Self, CatalogError> {
        file::read(json.as_ref()).map(Self)
    }

    /// The catalogue as a page for the server's users.
    pub fn to_markdown(&self) -> String {
        markdown::page(&self.0)
    }

    /// What a caller who knew the `earlier` catalogue would find changed.
    pub fn changes_since(&self, earlier: &Self) -> Vec<Change> {
        changes::between(&earlier.0, &self.0)
    }
}
