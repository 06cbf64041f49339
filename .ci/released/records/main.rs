//! What a release has stored in Redis must open today.
//!
//! `.ci/releases` builds this program twice. As `writer` it has the release's crates: it fills a
//! Redis, and prints what it has put there. As `reader` it has today's, and reads that on stdin.

mod handles;
mod rates;
#[cfg(feature = "tasks")]
mod tasks;

use std::{env, io, process};

use serde::{Deserialize, Serialize};
use toolfix::Redis;

/// `writer` or `reader`.
const ROLE: &str = env!("CARGO_PKG_NAME");

#[derive(Deserialize, Serialize)]
struct Written {
    handles: handles::Written,
    #[cfg(feature = "tasks")]
    tasks: tasks::Written,
}

#[tokio::main]
async fn main() {
    let url = env::args()
        .nth(1)
        .expect("the argument is the URL of Redis");
    let redis = Redis::open(&url).unwrap().prefix("shop");
    if ROLE == "writer" {
        rates::write(&redis).await;
        let written = Written {
            handles: handles::write(&redis).await,
            #[cfg(feature = "tasks")]
            tasks: tasks::write(&redis).await,
        };
        println!("{}", serde_json::to_string(&written).unwrap());
        // Returning would end the work that must be found running.
        process::exit(0);
    }

    let written: Written = serde_json::from_reader(io::stdin()).unwrap();
    rates::read(&redis).await;
    handles::read(&redis, written.handles).await;
    #[cfg(feature = "tasks")]
    tasks::read(&redis, written.tasks).await;
}
