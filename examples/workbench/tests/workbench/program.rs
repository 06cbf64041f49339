//! The program, as a client starts it.

use rmcp::ServiceExt;
use rmcp::model::{CallToolRequestParams, ReadResourceRequestParams};
use rmcp::transport::TokioChildProcess;
use serde_json::json;
use tokio::process::Command;

use crate::Bench;

#[tokio::test]
async fn it_serves_its_tools_and_its_schema() {
    let bench = Bench::new();
    bench.save(&["CREATE TABLE parts (name TEXT)"]).await;
    let mut command = Command::new(env!("CARGO_BIN_EXE_workbench"));
    command.arg(bench.home.path());
    let client = ().serve(TokioChildProcess::new(command).unwrap()).await.unwrap();

    let resources = client.list_all_resources().await.unwrap();
    let request = ReadResourceRequestParams::new(&resources[0].uri);
    let schema = json!(client.read_resource(request).await.unwrap());
    assert_eq!(
        schema["contents"][0]["text"],
        "CREATE TABLE parts (name TEXT);"
    );

    let result = client
        .call_tool(CallToolRequestParams::new("get_schema"))
        .await;
    let page = result.unwrap().structured_content.unwrap();
    assert_eq!(page["items"], json!(["CREATE TABLE parts (name TEXT);"]));
    client.cancel().await.unwrap();
}
