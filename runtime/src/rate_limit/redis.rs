//! One limit's state in Redis, where replicas share it.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use redis::{Script, ScriptInvocation};

use super::RateLimit;
use crate::failure::{Raised, builtin};
use crate::redis::{Breaker, RequestError};
use crate::{Caller, Redis, log, panic};

const GCRA: &str = include_str!("gcra.lua");

impl RateLimit<'_> {
    /// Counts one call in Redis, if there is room for it.
    pub(crate) async fn spend_in_redis(self, redis: &Redis, caller: &Caller) -> Result<(), Raised> {
        let script = spending(redis, self, caller);
        let verdict = |wait| match wait {
            None => Ok(()),
            Some(wait) => Err(self.refusal(wait)),
        };
        let Some(breaker) = redis.rate_breaker() else {
            let wait = run(redis, &script).await.map_err(|outage| Raised {
                failure: builtin::RATE_STORE_UNAVAILABLE.fill(&[]),
                cause: outage.to_string(),
            })?;
            return verdict(wait);
        };
        if breaker.is_up() {
            match run(redis, &script).await {
                Ok(wait) => return verdict(wait),
                Err(error) => note_outage(breaker, &error),
            }
        }
        self.spend_in_memory(caller)?;
        if breaker.claim_probe(redis.request_timeout()) {
            tokio::spawn(probe(redis.clone(), Arc::clone(breaker), script));
        }
        Ok(())
    }
}

/// The run of the script that counts one call.
fn spending(redis: &Redis, limit: RateLimit<'_>, caller: &Caller) -> ScriptInvocation<'static> {
    static SCRIPT: LazyLock<Script> = LazyLock::new(|| Script::new(GCRA));

    // The 1 is the format's version. Every later release must read these keys.
    let key = redis.key(&format!("rate:1:{}:{}", limit.name, caller.label()));
    let mut script = SCRIPT.key(key);
    script.arg(limit.quota.interval).arg(limit.quota.burst);
    script
}

/// Gives the wait, if the caller is over the limit.
async fn run(
    redis: &Redis,
    script: &ScriptInvocation<'_>,
) -> Result<Option<Duration>, RequestError> {
    let wait: Option<u64> = redis.repeatable(script).await?;
    Ok(wait.map(Duration::from_micros))
}

/// Finds out whether Redis is back, by counting a call that has already gone ahead. A `PING` would
/// not tell, since a server that is full or read-only answers that.
async fn probe(redis: Redis, breaker: Arc<Breaker>, script: ScriptInvocation<'static>) {
    match run(&redis, &script).await {
        Ok(_) => note_recovery(&breaker),
        Err(error) => note_outage(&breaker, &error),
    }
}

fn note_outage(breaker: &Breaker, error: &RequestError) {
    if breaker.mark_down() {
        let cause = error.to_string();
        let headline = "rate limits are counted in this process";
        log::warn(headline, Some(&format!("Redis: {cause}")), || {
            tracing::warn!(target: "toolfix", cause, "{headline}");
        });
    }
}

fn note_recovery(breaker: &Breaker) {
    if breaker.mark_up() {
        let _ = panic::catch(|| {
            tracing::info!(target: "toolfix", "rate limits are counted in Redis again");
        });
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::process::{Child, Command, Stdio};

    use proptest::prelude::*;
    use proptest::test_runner::{RngSeed, TestRunner};

    use super::*;
    use crate::Rate;
    use crate::rate_limit::Quota;

    /// Put before the script, this gives it the test's clock. Keys get no expiry, since Redis
    /// would count that on the real clock.
    const WITH_TEST_CLOCK: &str = "
        local real = redis
        local redis = { call = function(command, key, value)
            if command == 'TIME' then return { ARGV[3], ARGV[4] } end
            if command == 'SET' then return real.call('SET', key, value) end
            return real.call(command, key)
        end }
    ";

    struct Server(Child);

    impl Drop for Server {
        fn drop(&mut self) {
            self.0.kill().unwrap();
            self.0.wait().unwrap();
        }
    }

    fn start_server() -> (Server, redis::Connection) {
        let socket = std::env::temp_dir().join(format!("toolfix-{}.sock", std::process::id()));
        let child = Command::new("redis-server")
            .args(["--port", "0", "--save", "", "--unixsocket"])
            .arg(&socket)
            .stdout(Stdio::null())
            .spawn();
        let server = Server(child.expect("redis-server is installed"));
        let client = redis::Client::open(format!("unix://{}", socket.display())).unwrap();
        for _ in 0..3000 {
            if let Ok(connection) = client.get_connection() {
                std::fs::remove_file(socket).unwrap();
                return (server, connection);
            }
            std::thread::sleep(Duration::from_millis(10));
        }
        panic!("redis-server did not start");
    }

    #[test]
    #[ignore = "needs redis-server"]
    fn redis_and_memory_decide_alike() {
        let (_server, connection) = start_server();
        let connection = std::cell::RefCell::new(connection);
        let script = Script::new(&[WITH_TEST_CLOCK, GCRA].concat());
        let (allowed, refused) = (std::cell::Cell::new(0), std::cell::Cell::new(0));

        let calls = prop_oneof![4 => 1..8_u32, 1 => any::<u32>().prop_map(|calls| calls.max(1))];
        let period = prop_oneof![1..5_000_u64, 1..31_000_000_000_000_u64];
        // The gaps between calls, in hundredths of the period.
        let gaps = prop::collection::vec(prop_oneof![3 => Just(0), 1 => 0..120_u64], 30);
        let compare = |(calls, period, gaps): (u32, u64, Vec<u64>)| {
            let connection = &mut *connection.borrow_mut();
            redis::cmd("DEL").arg("key").exec(connection).unwrap();
            let quota = Quota::new(Rate::new(calls, Duration::from_micros(period))).unwrap();
            let (mut now, mut refilled_at) = (1_800_000_000_000_000, 0);
            for gap in gaps {
                now += period * gap / 100;
                let mut call = script.key("key");
                call.arg((
                    quota.interval,
                    quota.burst,
                    now / 1_000_000,
                    now % 1_000_000,
                ));
                let wait: Option<u64> = call.invoke(connection).unwrap();
                let in_memory = quota.spend(refilled_at, now);
                prop_assert_eq!(wait.map(Duration::from_micros), in_memory.err());
                refilled_at = in_memory.unwrap_or(refilled_at);
                let stored: u64 = redis::cmd("GET").arg("key").query(connection).unwrap();
                prop_assert_eq!(stored, refilled_at);
                let outcome = if wait.is_some() { &refused } else { &allowed };
                outcome.set(outcome.get() + 1);
            }
            Ok(())
        };
        let config = ProptestConfig {
            cases: 200,
            rng_seed: RngSeed::Fixed(7),
            failure_persistence: None,
            ..ProptestConfig::default()
        };
        let mut runner = TestRunner::new(config);
        runner.run(&(calls, period, gaps), compare).unwrap();
        assert!(allowed.get() > 500 && refused.get() > 500);
    }
}
