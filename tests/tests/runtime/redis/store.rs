//! A `redis-server` of the test's own, on loopback.

use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use toolfix::{Handles, Redis};
use toolfix_tests::wire::{Client, Era};

use crate::programs::FIXTURE;

pub fn free_port() -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.local_addr().unwrap().port()
}

pub struct Store {
    pub port: u16,
    server: Option<Child>,
}

impl Store {
    pub fn start() -> Self {
        let port = free_port();
        let mut store = Self { port, server: None };
        std::fs::create_dir_all(store.folder()).unwrap();
        store.resume();
        store
    }

    pub fn folder(&self) -> String {
        format!(
            "{}/redis-{}-{}",
            env!("CARGO_TARGET_TMPDIR"),
            std::process::id(),
            self.port
        )
    }

    pub fn resume(&mut self) {
        let arguments = [
            "--bind",
            "127.0.0.1",
            "--port",
            &self.port.to_string(),
            "--dir",
            &self.folder(),
            "--save",
            "",
        ];
        self.server = Some(
            Command::new("redis-server")
                .args(arguments)
                .stdout(Stdio::null())
                .spawn()
                .expect("redis-server is installed"),
        );
        for _ in 0..3000 {
            if TcpStream::connect(("127.0.0.1", self.port)).is_ok()
                && self.command(&["DBSIZE"]).parse::<u64>().is_ok()
            {
                return;
            }
            std::thread::sleep(Duration::from_millis(10));
        }
        panic!("redis-server did not start");
    }

    pub fn stop(&mut self) {
        if let Some(mut server) = self.server.take() {
            server.kill().unwrap();
            server.wait().unwrap();
        }
    }

    pub fn command(&self, words: &[&str]) -> String {
        let output = Command::new("redis-cli")
            .args(["-h", "127.0.0.1", "-p", &self.port.to_string()])
            .args(words)
            .output()
            .unwrap();
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }

    pub fn url(&self) -> String {
        format!("redis://127.0.0.1:{}", self.port)
    }

    pub fn configure(&self, name: &str, value: &str) {
        assert_eq!(self.command(&["CONFIG", "SET", name, value]), "OK");
    }

    /// A number from `INFO`.
    pub fn figure(&self, name: &str) -> u64 {
        let info = self.command(&["INFO"]);
        let value = info
            .lines()
            .find_map(|line| line.strip_prefix(name)?.strip_prefix(':'));
        value.unwrap().parse().unwrap()
    }

    /// How many connections the server takes while `work` runs.
    pub async fn connections_during(&self, work: impl Future<Output = ()>) -> u64 {
        let before = self.figure("total_connections_received");
        work.await;
        // Asking takes one too.
        self.figure("total_connections_received") - before - 1
    }

    pub fn drop_connections(&self) {
        assert_eq!(self.command(&["CLIENT", "KILL", "TYPE", "normal"]), "1");
    }

    pub fn redis(&self) -> Redis {
        Redis::open(&self.url())
            .unwrap()
            .timeout(Duration::from_secs(20))
    }

    pub fn handles(&self) -> Handles<Vec<u8>> {
        Handles::new("open").redis(&self.redis(), "lists")
    }

    pub async fn replicas(&self) -> [Client; 2] {
        [
            Client::start(FIXTURE, &[&self.url()], Era::Modern).await,
            Client::start(FIXTURE, &[&self.url()], Era::Legacy).await,
        ]
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        self.stop();
        let _ = std::fs::remove_dir_all(self.folder());
    }
}
