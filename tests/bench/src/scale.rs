//! How the cost grows with ten times the tools, arguments, sessions, running tasks or text to
//! redact.

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use crate::booking;
use crate::client::{Load, Revision};
use crate::subjects::{Library, Subject, Transport};

const ON_STDIO: Subject = Subject::new(Library::Toolfix, Transport::Pipes);

pub fn ten_times_as_much() -> Result<()> {
    let good = booking::good(2);
    let load = Load::of(&good);

    println!("From 100 tools to 1,000");
    beside_calls([1, 101, 1001].map(|tools| (Subject { tools, ..ON_STDIO }, load)))?;

    println!("From 300 sessions to 3,000");
    let over_http = Subject::new(Library::Toolfix, Transport::Http);
    beside_calls([0, 300, 3000].map(|sessions| (over_http, Load { sessions, ..load })))?;

    println!("From 300 running tasks to 3,000");
    let revision = Revision::Stateless;
    beside_calls([0, 300, 3000].map(|tasks| {
        let load = Load {
            revision,
            tasks,
            ..load
        };
        (ON_STDIO, load)
    }))?;

    let mut bookings = [2, 4000, 40_000].map(booking::good);
    println!("From 4,000 passengers to 40,000");
    added_cost(bookings.each_ref().map(Load::of).map(one_call))?;

    for booking in &mut bookings {
        for passenger in booking["passengers"].as_array_mut().into_iter().flatten() {
            passenger["age"] = 200.into();
        }
    }
    println!("The same, with every passenger wrong");
    added_cost(bookings.each_ref().map(|arguments| {
        one_call(Load {
            fails: true,
            ..Load::of(arguments)
        })
    }))?;

    redaction()
}

/// It fails if the instructions grow faster than the text, as they would if a rule read ahead
/// without consuming.
pub fn redaction() -> Result<()> {
    println!("Text that is hard to redact, from lines of 1,000 bytes to lines of 10,000");
    let texts = [
        hard_to_redact(20)?,
        hard_to_redact(1000)?,
        hard_to_redact(10_000)?,
    ];
    // The texts are too small to move the peak of memory, so only instructions are counted.
    let growth = added_instructions(texts.each_ref().map(|arguments| {
        one_call(Load {
            tool: "quote",
            fails: true,
            ..Load::of(arguments)
        })
    }))?;
    ensure!(growth <= 12.0, "redaction is not linear");
    Ok(())
}

/// A line for each piece of text that sets off a rule of the redaction, repeated to this length.
fn hard_to_redact(line_bytes: usize) -> Result<Value> {
    let triggers = include_str!("../../../runtime/src/redact/leaks/triggers.json");
    let mut text = String::new();
    for trigger in serde_json::from_str::<Vec<String>>(triggers)? {
        text += &trigger.repeat(line_bytes.div_ceil(trigger.len()));
        text.push('\n');
    }
    Ok(json!({ "text": text }))
}

/// For what a server holds while it answers calls. The cases have none of it, some, and ten times
/// that.
fn beside_calls(cases: [(Subject, Load); 3]) -> Result<()> {
    let idle = cases.map(|(subject, load)| (subject, Load { calls: 0, ..load }));
    added_cost(idle)?;
    let [_, some, more] = cases;
    let per_call = |(subject, load): (Subject, Load)| load.instructions_per_call("scale", subject);
    report("instructions for a call", per_call(some)?, per_call(more)?);
    Ok(())
}

fn one_call(load: Load) -> (Subject, Load) {
    (ON_STDIO, Load { calls: 1, ..load })
}

/// What the second and the third case cost above the first.
fn added_cost(cases: [(Subject, Load); 3]) -> Result<()> {
    added_instructions(cases)?;
    let [none, some, more] = cases.map(|(subject, load)| load.run(subject)?.peak_kib());
    let none = none?;
    report("KiB", some? - none, more? - none);
    Ok(())
}

/// Prints the instructions above the first case, and returns how many times they grew from the
/// second to the third.
fn added_instructions(cases: [(Subject, Load); 3]) -> Result<f64> {
    let [none, some, more] = cases.map(|(subject, load)| load.instructions("scale", subject));
    let none = none?;
    Ok(report("instructions", some? - none, more? - none))
}

fn report(what: &str, some: f64, more: f64) -> f64 {
    let growth = more / some;
    println!("  {what}: {some:.0}, then {more:.0} ({growth:.2})");
    growth
}
