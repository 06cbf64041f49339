//! `cargo run --release -p toolfix-bench -- calls|scale|builds`. Counting instructions needs valgrind.

mod booking;
mod builds;
mod calls;
mod measure;
mod subjects;

fn main() -> anyhow::Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["calls"] => calls::beside_peers(),
        ["scale"] => calls::at_scale(),
        ["builds"] => builds::beside_rmcp(),
        // The rest are what those start, as child processes.
        ["serve", server, tools] => subjects::serve(server, tools.parse()?),
        ["decode", decoder, times] => subjects::decode(decoder, times.parse()?),
        _ => anyhow::bail!("say which benchmark to run: calls, scale or builds"),
    }
}
