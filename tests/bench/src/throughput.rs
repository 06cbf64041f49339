//! Calls a second.

use anyhow::Result;

use crate::booking;
use crate::client::{Load, Revision};
use crate::measure::{ROUNDS, medians};
use crate::subjects::{Library, Runtime, Subject, Transport};

pub fn beside_rmcp() -> Result<()> {
    let good = booking::good(2);
    for (transport, revision, calls) in [
        (Transport::Pipes, Revision::WithSessions, 9600),
        (Transport::Sockets, Revision::WithSessions, 9600),
        (Transport::Http, Revision::WithSessions, 3200),
        (Transport::Http, Revision::Stateless, 3200),
    ] {
        for runtime in [Runtime::OneThread, Runtime::MultiThread] {
            for in_flight in [1, 32] {
                let load = Load {
                    revision,
                    calls,
                    in_flight,
                    ..Load::of(&good)
                };
                let [rmcp, ours] = medians(ROUNDS, Library::BOTH, |library| {
                    let subject = Subject {
                        runtime,
                        ..Subject::new(*library, transport)
                    };
                    Ok(calls as f64 / load.run(subject)?.elapsed.as_secs_f64())
                })?;
                println!(
                    "{transport:?}, {revision}, {runtime:?}, {in_flight} in flight: rmcp {rmcp:.0}, toolfix {ours:.0} ({:.2})",
                    ours / rmcp
                );
            }
        }
    }
    Ok(())
}
