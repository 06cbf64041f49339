//! Keeping secrets out of what Rust's panic hook prints.
//!
//! The hook runs before a panic can be caught, on whichever thread panicked. So the secrets of the
//! calls in progress are kept in one table, and a hook of ours stands in front of the program's. It
//! prints a panic whose message has a secret, without that secret, and passes on every other.

use std::backtrace::{Backtrace, BacktraceStatus};
use std::collections::BTreeMap;
use std::panic::{self, PanicHookInfo};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, Once};
use std::thread;

use super::Redactor;
use super::secrets::Secrets;
use crate::json::Json;
use crate::log;
use crate::mutex::lock;
use crate::text::escape_to_one_line;

static GUARDED: Mutex<BTreeMap<u64, Vec<Json>>> = Mutex::new(BTreeMap::new());

/// While this lives, no panic prints the secrets that it was given.
pub(crate) struct PanicGuard(u64);

impl PanicGuard {
    pub(crate) fn new() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        install_hook();
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }

    pub(crate) fn add<'a>(&self, secrets: impl Iterator<Item = &'a Json>) {
        let secrets: Vec<Json> = secrets.cloned().collect();
        let mut guarded = lock(&GUARDED);
        let own = guarded.entry(self.0).or_default();
        for secret in secrets {
            if !own.contains(&secret) {
                own.push(secret);
            }
        }
    }
}

impl Drop for PanicGuard {
    fn drop(&mut self) {
        // Bound to a name, so that the values are freed after the lock is.
        let _secrets = lock(&GUARDED).remove(&self.0);
    }
}

/// This waits for the first secret, by when the program has set any hook of its own.
fn install_hook() {
    static INSTALLED: Once = Once::new();
    // A thread that is unwinding may not change the hook.
    if thread::panicking() {
        return;
    }
    INSTALLED.call_once(|| {
        let programs_hook = panic::take_hook();
        panic::set_hook(Box::new(move |info| match redacted_message(info) {
            Some(message) => print(info, &message),
            None => programs_hook(info),
        }));
    });
}

/// `None` if the message has no secret.
fn redacted_message(info: &PanicHookInfo<'_>) -> Option<String> {
    let message = crate::panic::message_of(info.payload())?;
    // All calls' secrets are looked for at once, since hiding one may cut another in two.
    let secrets = Secrets::for_text(message, lock(&GUARDED).values().flatten());
    let hidden = secrets.hide_again(message);
    // A colour code may split a secret, so it is also looked for without such codes.
    let on_one_line = escape_to_one_line(&hidden);
    let hidden_on_one_line = secrets.hide_again(&on_one_line);
    if hidden_on_one_line != on_one_line {
        return Some(Redactor::empty().for_log(&hidden_on_one_line));
    }
    (hidden != message).then(|| Redactor::empty().for_log(&hidden))
}

fn print(info: &PanicHookInfo<'_>, message: &str) {
    match info.location() {
        Some(location) => log::to_stderr(&format!("panicked at {location}: {message}")),
        None => log::to_stderr(&format!("panicked: {message}")),
    }
    let backtrace = Backtrace::capture();
    if backtrace.status() == BacktraceStatus::Captured {
        backtrace.to_string().lines().for_each(log::to_stderr);
    }
}
