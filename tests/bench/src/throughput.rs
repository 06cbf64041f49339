//! Calls a second.

use anyhow::Result;

use crate::booking;
use crate::client::{Load, Revision};
use crate::measure::{ROUNDS, medians};
use crate::subjects::Library::{Rmcp, RmcpKeepingNoAnswers, Toolfix};
use crate::subjects::{Runtime, Subject, Transport};

pub fn beside_rmcp() -> Result<()> {
    let good = booking::good(2);
    for (rival, transport, revision, calls) in [
        (Rmcp, Transport::Pipes, Revision::WithSessions, 9600),
        (Rmcp, Transport::Sockets, Revision::WithSessions, 9600),
        (Rmcp, Transport::Http, Revision::WithSessions, 3200),
        (
            RmcpKeepingNoAnswers,
            Transport::Http,
            Revision::WithSessions,
            3200,
        ),
        (Rmcp, Transport::Http, Revision::Stateless, 3200),
    ] {
        for runtime in [Runtime::OneThread, Runtime::MultiThread] {
            for in_flight in [1, 32] {
                let load = Load {
                    revision,
                    calls,
                    in_flight,
                    ..Load::of(&good)
                };
                let [rmcp, ours] = medians(ROUNDS, [rival, Toolfix], |library| {
                    let subject = Subject {
                        runtime,
                        ..Subject::new(*library, transport)
                    };
                    Ok(calls as f64 / load.run(subject)?.elapsed.as_secs_f64())
                })?;
                println!(
                    "{transport:?}, {revision}, {runtime:?}, {in_flight} in flight: {rival:?} {rmcp:.0}, toolfix {ours:.0} ({:.2})",
                    ours / rmcp
                );
            }
        }
    }
    Ok(())
}
