//! No caller takes all of a resource, and no wait is endless.

use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpSocket, TcpStream};
use tokio::sync::Semaphore;
use tokio::task::JoinHandle;
use tokio::time::{Instant, sleep};
use toolfix::prelude::*;
use toolfix::{HttpService, Limits, LiveToolset};
use toolfix_tests::direct::Direct;
use toolfix_tests::response::{failure_code, names, text};
use toolfix_tests::web::{Web, eventually, serve, with_users};
use toolfix_tests::wire::Era;

const SECOND: Duration = Duration::from_secs(1);
const OVERLOADED: &str =
    "Too many requests are waiting; nothing was done. Send this one again later";

/// Take an hour.
#[mcp_tool(read_only)]
async fn hold() -> &'static str {
    sleep(3600 * SECOND).await;
    "held"
}

/// Write for a while.
#[mcp_tool]
async fn store() {
    sleep(200 * SECOND).await;
}

/// Take an hour, as a task.
#[mcp_tool(read_only, task)]
async fn study() {
    sleep(3600 * SECOND).await;
}

/// Answer at once.
#[mcp_tool]
async fn take() -> &'static str {
    "taken"
}

fn service(limits: Limits) -> HttpService {
    let toolset = Toolset::builder().tools(tools![hold, store, study, take]);
    Server::new("shares", "0", toolset.limits(limits).build().unwrap()).into_service()
}

async fn client(service: &HttpService, name: &str) -> Direct {
    Direct::open(service, Era::Modern, Some(Caller::new(name)), "").await
}

/// The bulk is in `_meta`. Large arguments are checked on a thread, which a paused clock would not
/// wait for.
async fn call(client: &Direct, tool: &str, bulk: &Value) -> Value {
    let params = json!({ "name": tool, "_meta": { "bulk": bulk } });
    client.request("tools/call", params).await
}

fn start(client: &Direct, tool: &'static str, bulk: &Value) -> JoinHandle<Value> {
    let (client, bulk) = (client.clone(), bulk.clone());
    tokio::spawn(async move { call(&client, tool, &bulk).await })
}

/// It fits in a small request, and is over a megabyte as a tree.
fn tree() -> Value {
    json!(vec![json!({ "a": 1 }); 1800])
}

fn bytes(count: usize) -> Value {
    json!("x".repeat(count))
}

#[tokio::test(start_paused = true)]
async fn one_callers_calls_leave_memory_for_another_and_wait_only_so_long() {
    let huge_tree = json!(vec![tree(); 10]);
    for (bulk, calls) in [(tree(), 20), (bytes(900_000), 8), (huge_tree, 2)] {
        let service = service(Limits::default().running_bytes(8 << 20));
        let (ann, bob) = (client(&service, "ann").await, client(&service, "bob").await);
        let began = Instant::now();
        let mut anns: Vec<_> = (0..calls).map(|_| start(&ann, "hold", &bulk)).collect();
        sleep(SECOND).await;
        assert_eq!(text(&call(&bob, "take", &bytes(20_000)).await), "taken");
        assert_eq!(text(&call(&bob, "take", &bytes(1)).await), "taken");
        assert_eq!(
            names(&bob.request("tools/list", json!({})).await)[0],
            "hold"
        );
        assert_eq!(began.elapsed(), SECOND);

        let last = anns.pop().unwrap().await.unwrap();
        assert_eq!(last["error"]["message"], OVERLOADED);
        assert!(last["id"].is_u64());
        assert_eq!(began.elapsed(), 30 * SECOND);
        assert_eq!(text(&anns.remove(0).await.unwrap()), "held");
    }
}

#[tokio::test(start_paused = true)]
async fn one_callers_waiting_calls_leave_room_to_wait_for_another() {
    for bulk in [tree(), bytes(900_000)] {
        let limits = Limits::default().running_bytes(1).waiting_bytes(8 << 20);
        let service = service(limits.queue_timeout(Duration::MAX));
        let (ann, bob) = (client(&service, "ann").await, client(&service, "bob").await);
        let mut anns: Vec<_> = (0..12).map(|_| start(&ann, "hold", &bulk)).collect();
        let last = anns.pop().unwrap().await.unwrap();
        assert_eq!(last["error"]["message"], OVERLOADED);

        // He is served after one more of hers, and not after them all.
        let began = Instant::now();
        assert_eq!(text(&call(&bob, "take", &bulk).await), "taken");
        assert!(began.elapsed() < 3 * 3600 * SECOND);
    }
}

#[tokio::test(start_paused = true)]
async fn one_callers_tasks_leave_memory_for_another() {
    let service = service(Limits::default().running_bytes(210_000));
    let tasks = json!({ "extensions": { "io.modelcontextprotocol/tasks": {} } });
    let ann = client(&service, "ann").await.declaring(tasks.clone());
    let mut started = 0;
    while failure_code(&call(&ann, "study", &bytes(10_000)).await) != "too_many_tasks" {
        started += 1;
        assert!(started < 100);
    }
    // Each takes about 20,000 bytes, so the whole would hold ten.
    assert!((7..=8).contains(&started), "{started}");
    let bob = client(&service, "bob").await.declaring(tasks);
    assert!(call(&bob, "study", &bytes(10_000)).await["result"]["taskId"].is_string());
}

#[tokio::test(start_paused = true)]
async fn one_callers_abandoned_writes_stop_only_that_caller() {
    let service = service(Limits::default().running_bytes(50_000));
    let (ann, bob) = (client(&service, "ann").await, client(&service, "bob").await);
    let abandoned = start(&ann, "store", &bytes(500_000));
    sleep(SECOND).await;
    abandoned.abort();
    sleep(SECOND).await;
    let refused = call(&ann, "take", &bytes(1)).await;
    assert_eq!(failure_code(&refused), "too_many_tasks");
    assert_eq!(text(&call(&bob, "take", &bytes(1)).await), "taken");
    sleep(200 * SECOND).await;
    assert_eq!(text(&call(&ann, "take", &bytes(1)).await), "taken");
}

struct Turnstile {
    arrivals: Semaphore,
    closed: Mutex<mpsc::Receiver<()>>,
}

/// Keep a thread until the test ends.
#[mcp_tool]
fn block(#[state] turnstile: &Arc<Turnstile>, _nonce: u8) {
    turnstile.arrivals.add_permits(1);
    let _ = turnstile.closed.lock().unwrap().recv();
}

/// Use a thread.
#[mcp_tool]
fn pass() -> &'static str {
    "passed"
}

#[tokio::test]
async fn one_callers_plain_functions_leave_a_thread_for_another() {
    let (_open, closed) = mpsc::channel();
    let turnstile = Arc::new(Turnstile {
        arrivals: Semaphore::new(0),
        closed: Mutex::new(closed),
    });
    let toolset = Toolset::builder()
        .tools(tools![block, pass])
        .state(Arc::clone(&turnstile))
        .limits(Limits::default().blocking_threads(4));
    let service = Server::new("threads", "0", toolset.build().unwrap()).into_service();
    let (ann, bob) = (client(&service, "ann").await, client(&service, "bob").await);
    let start = |nonce: u8| {
        let ann = ann.clone();
        tokio::spawn(async move { ann.call("block", json!({ "nonce": nonce })).await })
    };
    let running = [1, 2, 3].map(start);
    drop(eventually(turnstile.arrivals.acquire_many(3)).await);
    let waiting = start(4);
    assert_eq!(text(&bob.call("pass", json!({})).await), "passed");

    tokio::time::pause();
    // It does not say that the write may have taken effect.
    assert_eq!(waiting.await.unwrap()["error"]["message"], OVERLOADED);
    sleep(60 * SECOND).await;
    assert_eq!(turnstile.arrivals.available_permits(), 3);
    assert!(!running.iter().any(JoinHandle::is_finished));
}

/// Makes a request on a new connection from this address, and gives the status.
async fn knock_from(address: [u8; 4], url: &str) -> (String, TcpStream) {
    let server = url.trim_start_matches("http://").trim_end_matches("/mcp");
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind((address, 0).into()).unwrap();
    let mut stream = socket.connect(server.parse().unwrap()).await.unwrap();
    let request = b"GET /other HTTP/1.1\r\nHost: localhost\r\n\r\n";
    stream.write_all(request).await.unwrap();
    let mut start = [0; 12];
    eventually(stream.read_exact(&mut start)).await.unwrap();
    (String::from_utf8_lossy(&start[9..]).into_owned(), stream)
}

#[cfg_attr(not(target_os = "linux"), ignore = "needs more loopback addresses")]
#[tokio::test]
async fn one_address_leaves_connections_for_another() {
    let server = Server::new("places", "0", toolfix_tests::toolset([]));
    let url = serve(server.max_connections(4)).await;
    let mut open = Vec::new();
    for expected in ["404", "404", "404", "503"] {
        let (status, stream) = knock_from([127, 0, 0, 2], &url).await;
        assert_eq!(status, expected);
        open.push(stream);
    }
    let mut refusal = String::new();
    let reading = open[3].read_to_string(&mut refusal);
    eventually(reading).await.unwrap();
    assert!(refusal.contains("retry-after: 5") && refusal.contains(OVERLOADED));
    assert_eq!(knock_from([127, 0, 0, 3], &url).await.0, "404");
}

#[tokio::test]
async fn behind_one_address_a_callers_idle_streams_leave_connections_for_another() {
    for era in Era::BOTH {
        let live = LiveToolset::new(toolfix_tests::toolset(tools![take]));
        let server = with_users(Server::live("places", "0", live));
        // The address may have 24 connections, and a caller 18 of those.
        let client = Web::new(&serve(server.max_connections(32)).await, era);
        let ann = client.user("ann").open().await;
        let mut streams = Vec::new();
        loop {
            let wanted = json!({ "notifications": { "toolsListChanged": true } });
            let stream = match era {
                Era::Modern => ann.send("subscriptions/listen", wanted).await,
                Era::Legacy => ann.notifications().await,
            };
            if stream.status() != 200 {
                assert_eq!((stream.status(), streams.len()), (503, 18));
                break;
            }
            streams.push(stream);
        }
        let bob = client.user("bob").open().await;
        assert_eq!(text(&bob.call("take", json!({})).await), "taken");
        if era == Era::Legacy {
            ann.cancel(99).await;
        }
        streams.pop();
        eventually(async { while ann.start("take", json!({})).await.status() != 200 {} }).await;
    }
}
