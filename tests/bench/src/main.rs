//! `cargo run --release -p toolfix-bench -- NAME`. Counting instructions needs valgrind, and memory
//! needs Linux.

mod booking;
mod builds;
mod calls;
mod client;
mod decode;
mod measure;
mod memory;
mod scale;
mod subjects;
mod throughput;

fn main() -> anyhow::Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["calls"] => calls::beside_rmcp(),
        ["decode"] => decode::beside_jsonschema(),
        ["throughput"] => throughput::beside_rmcp(),
        ["memory"] => memory::beside_rmcp(),
        ["scale"] => scale::ten_times_as_much(),
        ["scale", "redaction"] => scale::redaction(),
        ["builds"] => builds::beside_rmcp(),
        // The rest are what those start, as child processes.
        ["serve", subject] => subjects::serve(serde_json::from_str(subject)?),
        ["decode", decoder, times] => decode::repeat(decoder, times.parse()?),
        _ => anyhow::bail!("name a benchmark: calls, decode, throughput, memory, scale or builds"),
    }
}
