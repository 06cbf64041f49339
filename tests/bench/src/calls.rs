//! What a call costs in instructions.

use anyhow::Result;

use crate::booking;
use crate::client::{Load, Revision};
use crate::subjects::{Library, Subject, Transport};

pub fn beside_rmcp() -> Result<()> {
    let (good, bad) = (booking::good(2), booking::three_problems());
    for transport in Transport::ALL {
        for revision in Revision::BOTH {
            let count = |name: &str, library, load: Load| {
                let profile = format!("{name}.{transport:?}.{revision}");
                Load { revision, ..load }
                    .instructions_per_call(&profile, Subject::new(library, transport))
            };
            let rmcp = count("rmcp", Library::Rmcp, Load::of(&good))?;
            let ours = count("good", Library::Toolfix, Load::of(&good))?;
            let failing = Load {
                fails: true,
                ..Load::of(&bad)
            };
            let failing = count("bad", Library::Toolfix, failing)?;
            println!(
                "{transport:?}, {revision}: rmcp {rmcp:.0}, toolfix {ours:.0} ({:.2}), \
                 with three problems {failing:.0} ({:.2} of a good call)",
                ours / rmcp,
                failing / ours
            );
        }
    }
    let rival = Subject::new(Library::RmcpKeepingNoAnswers, Transport::Http);
    let rmcp = Load::of(&good).instructions_per_call("rmcp.keeping-no-answers", rival)?;
    println!(
        "Http, {}: rmcp keeping no answers {rmcp:.0}",
        Revision::WithSessions
    );
    Ok(())
}
