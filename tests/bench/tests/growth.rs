//! A count of instructions does not depend on how busy the machine is, so a test can hold it.

use std::process::Command;

#[test]
#[ignore = "needs valgrind"]
fn redaction_is_linear() {
    let mut bench = Command::new(env!("CARGO_BIN_EXE_toolfix-bench"));
    assert!(
        bench
            .args(["scale", "redaction"])
            .status()
            .unwrap()
            .success()
    );
}
