//! Reaching the author or the operator, even in a program that has no `tracing` subscriber.

use std::collections::BTreeMap;
use std::io::Write;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use tracing::subscriber::NoSubscriber;

use crate::mutex::lock;
use crate::panic;
use crate::text::escape_to_one_line;

/// A caller can set off some warnings at will. So within this time stderr gets each headline once,
/// and no more than [`MOST_WARNINGS`] in all.
const QUIET_TIME: Duration = Duration::from_secs(60);
const MOST_WARNINGS: usize = 100;

/// Gives a warning to the subscriber, by running `event`. If there is none, or it panics, the
/// headline and the detail go to stderr.
pub(crate) fn warn(headline: &str, detail: Option<&str>, event: impl FnOnce()) {
    static RECENT: Mutex<Recent> = Mutex::new(Recent(BTreeMap::new()));

    let has_subscriber = tracing::dispatcher::get_default(|current| !current.is::<NoSubscriber>());
    let was_logged = panic::catch(event).is_ok() && has_subscriber;
    if was_logged || !lock(&RECENT).admit(headline, Instant::now()) {
        return;
    }
    match detail {
        Some(detail) => to_stderr(&format!("warning: {headline} ({detail})")),
        None => to_stderr(&format!("warning: {headline}")),
    }
}

pub(crate) fn to_stderr(text: &str) {
    // One write, so that lines from several threads stay whole. If stderr is closed, there is
    // nobody left to tell.
    let line = format!("toolfix: {}\n", escape_to_one_line(text));
    let _ = std::io::stderr().write_all(line.as_bytes());
}

/// When each recent headline was written to stderr.
struct Recent(BTreeMap<String, Instant>);

impl Recent {
    /// Whether this headline may be written. If so, it counts as written.
    fn admit(&mut self, headline: &str, now: Instant) -> bool {
        self.0.retain(|_, written| now - *written < QUIET_TIME);
        if self.0.len() >= MOST_WARNINGS || self.0.contains_key(headline) {
            return false;
        }
        self.0.insert(headline.to_owned(), now);
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_is_held_back_for_the_quiet_time() {
        let (mut recent, start) = (Recent(BTreeMap::new()), Instant::now());
        assert!(recent.admit("first", start));
        assert!(!recent.admit("first", start + QUIET_TIME / 2));
        let others = (0..1000).filter(|n| recent.admit(&n.to_string(), start + QUIET_TIME / 2));
        assert_eq!(others.count(), MOST_WARNINGS - 1);
        assert!(recent.admit("first", start + QUIET_TIME));
    }
}
