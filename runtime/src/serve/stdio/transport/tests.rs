use std::fs::File;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, BufReader};

use super::*;
use crate::rmcp3::Mount;
use crate::{Limits, Toolset};

#[tokio::test(start_paused = true)]
async fn a_full_outbox_drains_though_the_call_that_filled_it_is_cancelled() {
    let (output, client) = tokio::io::duplex(16);
    let any_file = File::open(std::env::current_exe().unwrap()).unwrap();
    let request: &[u8] = b"{\"jsonrpc\":\"2.0\",\"id\":7,\"method\":\"tools/list\"}\n";
    let streams = Streams {
        input: Box::new(request),
        output: Box::new(output),
        output_watch: OutputWatch(any_file),
    };
    let settings = Settings {
        mount: Mount::new(Toolset::builder().build().unwrap()),
        limits: Limits::default().stdio_unsent_bytes(10),
        pace: Arc::default(),
        direct: None,
    };
    let mut transport = LineTransport::new(streams, settings);
    let note = json!({ "jsonrpc": "2.0", "method": "notifications/tools/list_changed" });
    drop(transport.send(serde_json::from_value(note.clone()).unwrap()));

    let patience = Duration::from_secs(1);
    let too_soon = tokio::time::timeout(patience, transport.receive()).await;
    assert!(too_soon.is_err(), "a request got past a full outbox");

    let mut lines = BufReader::new(client).lines();
    let both = async { tokio::join!(lines.next_line(), transport.receive()) };
    let (line, received) = tokio::time::timeout(patience, both).await.unwrap();
    let written: Value = serde_json::from_str(&line.unwrap().unwrap()).unwrap();
    assert_eq!(written["method"], note["method"]);
    let (_, id) = received.unwrap().into_request().unwrap();
    assert_eq!(id, RequestId::Number(7));
}
