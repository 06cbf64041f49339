//! Counting the instructions and the time of a child process.

use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};

/// How many times a time is taken.
pub const ROUNDS: usize = 7;

pub fn this_program(arguments: &[&str]) -> Result<Command> {
    let mut command = Command::new(std::env::current_exe()?);
    command.args(arguments);
    Ok(command)
}

/// The instructions of one run of the command. The profile stays beside this program, as
/// `callgrind.NAME`.
pub fn instructions(
    name: &str,
    options: &[&str],
    command: &Command,
    run: impl FnOnce(Command) -> Result<()>,
) -> Result<f64> {
    let profile = std::env::current_exe()?.with_file_name(format!("callgrind.{name}"));
    let mut valgrind = Command::new("valgrind");
    valgrind
        .args(["--quiet", "--tool=callgrind"])
        .arg(format!("--callgrind-out-file={}", profile.display()))
        .args(options)
        .arg(command.get_program())
        .args(command.get_args());
    run(valgrind).context("this needs valgrind")?;
    let profile = std::fs::read_to_string(profile)?;
    Ok(profile
        .lines()
        .find_map(|line| line.strip_prefix("summary: "))
        .context("the profile has no summary")?
        .parse()?)
}

/// The cost of one more repetition, so that starting up does not count.
pub fn marginal(times: usize, mut cost: impl FnMut(usize) -> Result<f64>) -> Result<f64> {
    let few = cost(times / 10)?;
    Ok((cost(times / 10 + times)? - few) / times as f64)
}

/// The median for each rival. They take turns, so that a noisy moment costs all alike.
pub fn medians<T, const N: usize>(
    rounds: usize,
    rivals: [T; N],
    mut measure: impl FnMut(&T) -> Result<f64>,
) -> Result<[f64; N]> {
    let mut results = [const { Vec::new() }; N];
    for _ in 0..rounds {
        for (rival, results) in rivals.iter().zip(&mut results) {
            results.push(measure(rival)?);
        }
    }
    Ok(results.map(|mut values| {
        values.sort_by(f64::total_cmp);
        values[values.len() / 2]
    }))
}

pub fn finish(mut command: Command) -> Result<()> {
    let output = command.output()?;
    ensure!(
        output.status.success(),
        "{command:?} failed: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(())
}

pub fn seconds(command: Command) -> Result<f64> {
    let start = Instant::now();
    finish(command).map(|()| start.elapsed().as_secs_f64())
}
