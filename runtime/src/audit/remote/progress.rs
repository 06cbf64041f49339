//! What a long run is doing, on stderr.

use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

use crate::text::{escape_for_terminal, truncate};

/// When stderr is not a terminal, it gets a line at most this often, so a short run prints none.
const LOG_INTERVAL: Duration = Duration::from_secs(5);
/// On a terminal each line replaces the last, which works only if it did not wrap.
const LINE_CHARS: usize = 72;
const ERASE_LINE: &str = "\r\u{1B}[K";

pub(crate) struct ProgressLine {
    is_terminal: bool,
    last_logged: Instant,
}

impl ProgressLine {
    pub(crate) fn new() -> Self {
        let is_dumb = std::env::var_os("TERM").is_some_and(|term| term == "dumb");
        Self {
            is_terminal: io::stderr().is_terminal() && !is_dumb,
            last_logged: Instant::now(),
        }
    }

    pub(crate) fn show(&mut self, step: &str) {
        let step = escape_for_terminal(step);
        if self.is_terminal {
            let _ = write!(io::stderr(), "{ERASE_LINE}{}", truncate(&step, LINE_CHARS));
        } else if self.last_logged.elapsed() >= LOG_INTERVAL {
            self.last_logged = Instant::now();
            let _ = writeln!(io::stderr(), "{step}");
        }
    }
}

impl Drop for ProgressLine {
    fn drop(&mut self) {
        if self.is_terminal {
            self.show("");
        }
    }
}
