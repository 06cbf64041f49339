//! Sockets for stdio, as Node gives its children.

use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream as StdSocket;

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWriteExt, BufReader};
use tokio::net::UnixStream;
use tokio::net::unix::{OwnedWriteHalf, pipe};
use tokio::process::{Child, Command};
use toolfix_tests::response::text;
use toolfix_tests::web::eventually;
use toolfix_tests::wire::Era;

use crate::programs::FIXTURE;

/// What the child's stdout is. Its stdin is always a socket.
#[derive(Clone, Copy)]
enum Stdout {
    OtherSocket,
    SameSocket,
    /// Each stream then has its own thread, as it always has on other systems than Linux.
    Pipe,
}

type Output = Box<dyn AsyncRead + Unpin>;

struct Parent {
    child: Child,
    input: OwnedWriteHalf,
    output: BufReader<Output>,
}

/// Our end, and the child's.
fn socket_pair() -> (UnixStream, OwnedFd) {
    let (ours, theirs) = StdSocket::pair().unwrap();
    ours.set_nonblocking(true).unwrap();
    (UnixStream::from_std(ours).unwrap(), theirs.into())
}

impl Parent {
    fn start(stdout: Stdout, arguments: &[&str]) -> Self {
        let (ours, stdin) = socket_pair();
        let (same_socket, input) = ours.into_split();
        let (output, stdout): (Output, OwnedFd) = match stdout {
            Stdout::OtherSocket => {
                let (ours, theirs) = socket_pair();
                (Box::new(ours), theirs)
            }
            Stdout::SameSocket => (Box::new(same_socket), stdin.try_clone().unwrap()),
            Stdout::Pipe => {
                let (theirs, ours) = pipe::pipe().unwrap();
                (Box::new(ours), theirs.into_blocking_fd().unwrap())
            }
        };
        let mut command = Command::new(FIXTURE);
        command
            .args(arguments)
            .stdin(stdin)
            .stdout(stdout)
            .kill_on_drop(true);
        Self {
            child: command.spawn().unwrap(),
            input,
            output: BufReader::new(output),
        }
    }

    async fn send(&mut self, id: u64, name: &str, arguments: Value) {
        let params = json!({ "name": name, "arguments": arguments });
        let request = Era::Modern.request(id, "tools/call", params, &json!({}));
        let line = format!("{request}\n");
        self.input.write_all(line.as_bytes()).await.unwrap();
    }

    async fn receive(&mut self) -> Value {
        let mut line = String::new();
        eventually(self.output.read_line(&mut line)).await.unwrap();
        serde_json::from_str(&line).unwrap()
    }

    async fn call(&mut self, id: u64, name: &str) -> Value {
        self.send(id, name, json!({})).await;
        self.receive().await
    }
}

#[tokio::test]
async fn neither_the_streams_nor_plain_functions_need_the_runtimes_pool() {
    for stdout in [Stdout::OtherSocket, Stdout::Pipe] {
        let mut parent = Parent::start(stdout, &[]);
        parent.call(1, "fill_pool").await;
        assert_eq!(text(&parent.call(2, "bridge").await), "bridged");
    }
}

#[tokio::test]
async fn dropping_the_server_lets_the_process_end_while_stdin_is_open() {
    for stdout in [Stdout::OtherSocket, Stdout::Pipe] {
        let mut parent = Parent::start(stdout, &["brief"]);
        parent.call(1, "echo").await;
        parent.send(2, "open", json!({})).await;
        assert!(eventually(parent.child.wait()).await.unwrap().success());
    }
}

#[tokio::test]
async fn the_server_ends_when_its_parent_has_gone() {
    for stdout in [Stdout::OtherSocket, Stdout::SameSocket, Stdout::Pipe] {
        let mut parent = Parent::start(stdout, &[]);
        parent.send(1, "wait", json!({})).await;
        parent.call(2, "echo").await;
        drop((parent.input, parent.output));
        assert!(eventually(parent.child.wait()).await.unwrap().success());
    }
}

#[tokio::test]
async fn the_server_ends_when_an_answer_cannot_be_written() {
    for stdout in [Stdout::OtherSocket, Stdout::Pipe] {
        let mut parent = Parent::start(stdout, &[]);
        parent.send(1, "wait", json!({})).await;
        parent.call(2, "echo").await;
        parent.output = BufReader::new(Box::new(tokio::io::empty()));
        parent.send(3, "echo", json!({})).await;
        assert!(eventually(parent.child.wait()).await.unwrap().success());
    }
}

#[tokio::test]
async fn a_running_call_is_answered_after_one_socket_is_half_closed() {
    let mut parent = Parent::start(Stdout::SameSocket, &[]);
    parent.send(1, "sleep", json!({ "millis": 300 })).await;
    parent.input.shutdown().await.unwrap();
    let answer = parent.receive().await;
    assert!(
        answer["id"] == 1 && answer["result"].is_object(),
        "{answer}"
    );
    assert!(eventually(parent.child.wait()).await.unwrap().success());
}

/// Nothing is read until all is sent, so a server that blocked in a write would never end this.
#[tokio::test]
async fn answers_that_overfill_the_socket_arrive_whole() {
    let long = "x".repeat(20_000);
    for stdout in [Stdout::OtherSocket, Stdout::SameSocket] {
        let mut parent = Parent::start(stdout, &[]);
        for id in 0..50 {
            eventually(parent.send(id, "echo", json!({ "text": long }))).await;
        }
        for _ in 0..50 {
            let answer = parent.receive().await;
            assert_eq!(answer["result"]["structuredContent"]["text"], long);
        }
    }
}

/// Others may hold the same sockets, and expect them to block.
#[cfg(target_os = "linux")]
#[tokio::test]
async fn the_sockets_are_not_made_non_blocking() {
    const O_NONBLOCK: u32 = 0o4000;
    let (ours, theirs) = socket_pair();
    let shared = theirs.try_clone().unwrap();
    let mut command = Command::new(FIXTURE);
    command.stdin(theirs.try_clone().unwrap()).stdout(theirs);
    let (output, input) = ours.into_split();
    let mut parent = Parent {
        child: command.kill_on_drop(true).spawn().unwrap(),
        input,
        output: BufReader::new(Box::new(output)),
    };
    parent.call(1, "echo").await;

    let descriptor = std::os::fd::AsRawFd::as_raw_fd(&shared);
    let facts = std::fs::read_to_string(format!("/proc/self/fdinfo/{descriptor}")).unwrap();
    let flags = facts.lines().find_map(|line| line.strip_prefix("flags:"));
    let flags = u32::from_str_radix(flags.unwrap().trim(), 8).unwrap();
    assert_eq!(flags & O_NONBLOCK, 0);
}
