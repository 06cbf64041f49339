//! `FileFailure`, with errors from a real folder wherever a test can cause them.

use std::io::{Error, ErrorKind};
use std::{fs, io};

use serde_json::json;
use toolfix::prelude::*;
use toolfix::testing::Drill;
use toolfix::{FileFailure, Then};
use toolfix_tests::raise::{raised, raised_on};
use toolfix_tests::{protocol_error, toolset};

fn at_id<T: std::fmt::Debug>(result: io::Result<T>) -> FileFailure {
    result.map_err(FileFailure::at("id")).unwrap_err()
}

#[cfg(unix)]
#[tokio::test]
async fn each_mistake_with_a_real_file_has_its_own_step() {
    let folder = tempfile::tempdir().unwrap();
    let at = |name: &str| folder.path().join(name);
    fs::create_dir(at("full")).unwrap();
    fs::write(at("full/binary"), [0xFF, 0xFE]).unwrap();
    let read = |name: &str| at_id(fs::read_to_string(at(name)));

    for (failure, code) in [
        (read("absent"), "file_not_found"),
        (at_id(fs::write(at("absent/new"), "")), "file_not_found"),
        (at_id(fs::create_dir(at("full"))), "file_exists"),
        (read("full"), "not_a_file"),
        (read("full/binary/inside"), "not_a_folder"),
        (at_id(fs::read_dir(at("full/binary"))), "not_a_folder"),
        (at_id(fs::remove_dir(at("full"))), "folder_not_empty"),
        (read("full/binary"), "file_not_text"),
        (read(&"n".repeat(300)), "bad_path"),
        (read("a\0b"), "bad_path"),
    ] {
        let report = raised(failure).await;
        assert_eq!(
            (report.code(), report.param(), report.then()),
            (Some(code), Some("id"), Some(Then::CallAgain))
        );
    }
}

#[tokio::test]
async fn only_the_user_can_mend_the_system_and_the_model_can_mend_its_path() {
    let denied = |text| Error::new(ErrorKind::PermissionDenied, text);
    let outside = denied("a path led outside of the filesystem");
    for (error, code, then) in [
        (outside, "file_denied", Then::CallAgain),
        (denied("denied at /srv/tmp"), "file_denied", Then::AskUser),
        (
            ErrorKind::PermissionDenied.into(),
            "file_denied",
            Then::AskUser,
        ),
        (
            ErrorKind::ReadOnlyFilesystem.into(),
            "file_denied",
            Then::AskUser,
        ),
        (ErrorKind::StorageFull.into(), "disk_full", Then::AskUser),
        (ErrorKind::QuotaExceeded.into(), "disk_full", Then::AskUser),
    ] {
        let report = raised(FileFailure::at("id")(error)).await;
        assert_eq!((report.code(), report.then()), (Some(code), Some(then)));
        assert!(!report.text().contains("/srv"), "{}", report.text());
    }
}

#[tokio::test]
async fn any_other_kind_is_a_server_fault_that_keeps_its_cause() {
    let broken = || FileFailure::at("id")(Error::other("bad sector"));
    let error = protocol_error(raised_on(json!({}), broken()).await);
    assert_eq!(error.code(), -32603);
    assert!(Failure::from(broken()).to_string().contains("bad sector"));
}

#[tokio::test]
async fn it_takes_a_place_inside_an_argument_and_a_fix_of_the_authors() {
    let failure = FileFailure::at("rule[2].path")(ErrorKind::NotFound.into());
    assert_eq!(
        raised(failure.fix("find it with `search_flights`"))
            .await
            .text(),
        "`rule[2].path`: There is no such file or folder.\n\
         Fix: find it with `search_flights`. Then call `act` again."
    );
}

#[test]
fn a_drill_can_show_one_and_needs_none() {
    /// Write a file.
    #[mcp_tool]
    fn write(path: &str) -> Result<(), FileFailure> {
        fs::write(path, "").map_err(FileFailure::at("path"))
    }

    let mut drill = Drill::new(&toolset(tools![write]));
    let full = FileFailure::at("path")(ErrorKind::StorageFull.into());
    assert_eq!(drill.shows("write", &full).param(), Some("path"));
    drill.assert_complete();
}
