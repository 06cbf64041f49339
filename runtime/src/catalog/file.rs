//! The JSON file: its encoding and its version.

use std::fmt;

use serde::Serialize;
use serde_json::Value;

use super::format_1;
use super::record::Records;
use crate::text::{escape_to_one_line, truncate};

const VERSION: u32 = 2;
const REASON_CHARS: usize = 300;

/// Why a catalogue file cannot be read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CatalogError(String);

impl CatalogError {
    fn new(reason: impl fmt::Display) -> Self {
        Self(escape_to_one_line(&truncate(&reason.to_string(), REASON_CHARS)).into_owned())
    }
}

impl fmt::Display for CatalogError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the catalogue cannot be read: {}", self.0)
    }
}

impl std::error::Error for CatalogError {}

pub(super) fn write(records: &Records) -> String {
    #[derive(Serialize)]
    struct File<'a> {
        version: u32,
        #[serde(flatten)]
        records: &'a Records,
    }
    serde_json::to_string_pretty(&File {
        version: VERSION,
        records,
    })
    .expect("every key is a string")
        + "\n"
}

pub(super) fn read(bytes: &[u8]) -> Result<Records, CatalogError> {
    // This also reads UTF-16 that has a byte order mark, as Windows PowerShell's `>` writes it.
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if is_malformed {
        return Err(CatalogError::new(
            "its encoding is neither UTF-8 nor UTF-16: save it as UTF-8",
        ));
    }
    let json: Value = serde_json::from_str(&text)
        .map_err(|error| CatalogError::new(format_args!("it is not JSON in UTF-8: {error}")))?;
    // The version comes first, since another version may have another shape.
    let version = &json["version"];
    match version.as_f64() {
        Some(1.0) => format_1::read(&text).map_err(CatalogError::new),
        Some(2.0) => serde_json::from_str(&text).map_err(CatalogError::new),
        _ if version.is_null() => Err(CatalogError::new(
            "it has no `version`, so it is not a catalogue",
        )),
        _ => Err(CatalogError::new(format_args!(
            "its format version is {version}, and this release reads versions 1 to {VERSION}: \
             if a newer toolfix wrote it, upgrade"
        ))),
    }
}
