//! Peak memory for one call with 3.8 MiB of small objects, whose tree is some ninety times its
//! text.

use anyhow::Result;
use serde_json::json;

use crate::client::{Load, Revision};
use crate::measure::medians;
use crate::subjects::{Library, Subject, Transport};

pub fn beside_rmcp() -> Result<()> {
    let arguments = json!({ "rows": vec![json!({ "a": 1 }); 500_000] });
    for transport in [Transport::Pipes, Transport::Http] {
        for revision in Revision::BOTH {
            let load = Load {
                tool: "sum",
                revision,
                calls: 1,
                ..Load::of(&arguments)
            };
            let [rmcp, ours] = medians(1, [Library::Rmcp, Library::Toolfix], |library| {
                Ok(load.run(Subject::new(*library, transport))?.peak_kib()? / 1024.0)
            })?;
            println!(
                "{transport:?}, {revision}, MiB: rmcp {rmcp:.0}, toolfix {ours:.0} ({:.2})",
                ours / rmcp
            );
        }
    }
    Ok(())
}
