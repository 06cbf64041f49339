//! Counting the instructions and the time of a child process.

use std::process::Command;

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

/// The processor time of the command and all that it starts. It needs Linux.
pub fn cpu_seconds(command: Command) -> Result<f64> {
    let before = cpu_seconds_of_children()?;
    finish(command)?;
    Ok(cpu_seconds_of_children()? - before)
}

fn cpu_seconds_of_children() -> Result<f64> {
    const TICKS_PER_SECOND: f64 = 100.0;
    let stat = std::fs::read_to_string("/proc/self/stat").context("this needs Linux")?;
    let (_, after_name) = stat.rsplit_once(')').context("no name in /proc")?;
    let mut ticks = 0.0;
    // These are `cutime` and `cstime`.
    for field in after_name.split_whitespace().skip(13).take(2) {
        ticks += field.parse::<f64>()?;
    }
    Ok(ticks / TICKS_PER_SECOND)
}
