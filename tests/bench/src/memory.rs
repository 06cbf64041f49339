//! A server's peak memory: for one large call, at rest, and under a steady load.

use anyhow::Result;
use serde_json::{Value, json};

use crate::booking;
use crate::client::{Load, Revision};
use crate::measure::medians;
use crate::subjects::{Library, Runtime, Subject, Transport};

pub fn beside_rmcp() -> Result<()> {
    one_large_call()?;
    small_calls()
}

/// About 3.8 MiB of small objects. As a `Value`, that is some ninety times its text.
fn rows(row: Value, last: Value) -> Value {
    let mut rows = vec![row; 499_999];
    rows.push(last);
    json!({ "rows": rows })
}

fn peak_mib(load: Load, subject: Subject) -> Result<f64> {
    Ok(load.run(subject)?.peak_kib()? / 1024.0)
}

fn one_large_call() -> Result<()> {
    let (right, wrong) = (json!({ "a": 1 }), json!({ "b": 1 }));
    let good = rows(right.clone(), right.clone());
    let failing = [rows(right, wrong.clone()), rows(wrong.clone(), wrong)];
    for transport in [Transport::Pipes, Transport::Http] {
        for revision in Revision::BOTH {
            let peak = |library, arguments, fails| {
                let load = Load {
                    tool: "sum",
                    revision,
                    calls: 1,
                    fails,
                    ..Load::of(arguments)
                };
                peak_mib(load, Subject::new(library, transport))
            };
            let rmcp = peak(Library::Rmcp, &good, false)?;
            let ours = peak(Library::Toolfix, &good, false)?;
            println!(
                "{transport:?}, {revision}, MiB: rmcp {rmcp:.0}, toolfix {ours:.0} ({:.2}), with \
                 the last row wrong {:.0}, with every row wrong {:.0}",
                ours / rmcp,
                peak(Library::Toolfix, &failing[0], true)?,
                peak(Library::Toolfix, &failing[1], true)?,
            );
        }
    }
    Ok(())
}

fn small_calls() -> Result<()> {
    let good = booking::good(2);
    for (transport, revision) in [
        (Transport::Pipes, Revision::WithSessions),
        (Transport::Http, Revision::WithSessions),
        (Transport::Http, Revision::Stateless),
    ] {
        for (what, calls, in_flight) in [("at rest", 1, 1), ("under load", 32_000, 32)] {
            let load = Load {
                revision,
                calls,
                in_flight,
                ..Load::of(&good)
            };
            let rivals = [Library::RmcpKeepingNoAnswers, Library::Toolfix];
            let [rmcp, ours] = medians(3, rivals, |library| {
                let subject = Subject {
                    runtime: Runtime::MultiThread,
                    ..Subject::new(*library, transport)
                };
                peak_mib(load, subject)
            })?;
            println!(
                "{transport:?}, {revision}, {what}, MiB: rmcp {rmcp:.1}, toolfix {ours:.1} ({:.2})",
                ours / rmcp
            );
        }
    }
    Ok(())
}
