//! An rmcp handler beside a toolset.

use rmcp::handler::server::wrapper::Parameters;
use rmcp::model::*;
use rmcp::service::{RequestContext, SubscriptionContext};
use rmcp::{RoleServer, ServerHandler, tool, tool_handler, tool_router};
use serde_json::{Value, json};
use toolfix::prelude::{Caller, Rate, Server, Toolset, mcp_tool, tools};
use toolfix::{Limits, ToolsetBuilder};
use toolfix_tests::response::{failure_code, names, text};
use toolfix_tests::web::{Web, serve, with_users};
use toolfix_tests::wire::Era;
use toolfix_tests::{FAULT_OF_A_WRITE, assert_has};

type Context = RequestContext<RoleServer>;

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Words {
    text: String,
}

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Place {
    #[schemars(extend("x-mcp-header" = "Region"))]
    region: String,
}

struct Old;

#[tool_router]
impl Old {
    /// Count characters.
    #[tool]
    fn length(&self, Parameters(words): Parameters<Words>, cx: Context) -> String {
        let caller = cx.extensions.get::<Caller>().unwrap();
        format!("{} for {:?}", words.text.len(), caller.id())
    }

    /// Say the region.
    #[tool]
    fn route(&self, Parameters(place): Parameters<Place>) -> String {
        place.region
    }

    /// Panic.
    #[tool]
    fn explode(&self) -> String {
        panic!("a bug")
    }

    /// The toolset has taken this one over.
    #[tool]
    fn purge(&self) -> String {
        "the old purge".to_owned()
    }
}

#[tool_handler]
impl ServerHandler for Old {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder()
            .enable_tools()
            .enable_resources();
        ServerConfig::new(capabilities.enable_resources_list_changed().build())
            .with_instructions("Read the index first.")
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        cx: Context,
    ) -> Result<ReadResourceResponse, ErrorData> {
        assert_ne!(request.uri, "notes://bug");
        let owner = cx.extensions.get::<Caller>().unwrap().id().unwrap();
        Ok(ReadResourceResult::new(vec![ResourceContents::text(owner, request.uri)]).into())
    }

    fn accepted_subscription_filter(
        &self,
        asked: &SubscriptionFilter,
    ) -> Option<SubscriptionFilter> {
        Some(asked.clone())
    }

    async fn listen(&self, cx: SubscriptionContext) -> Result<(), ErrorData> {
        cx.sink().notify_resource_list_changed().await.unwrap();
        cx.cancelled().await;
        Ok(())
    }
}

/// Delete everything.
#[mcp_tool(scope = "admin")]
fn purge() -> &'static str {
    "the new purge"
}

fn builder() -> ToolsetBuilder {
    Toolset::builder().tools(tools![purge])
}

async fn start(builder: ToolsetBuilder, handler: impl ServerHandler) -> String {
    serve(with_users(
        Server::new("notes", "1", builder.build().unwrap()).beside(handler),
    ))
    .await
}

async fn read(client: &Web, uri: &str) -> Value {
    let client = client.with("mcp-name", uri);
    client
        .send("resources/read", json!({ "uri": uri }))
        .await
        .read()
        .await
}

#[tokio::test]
async fn it_gets_what_the_toolset_does_not_answer_and_knows_the_caller() {
    let url = start(builder(), Old).await;
    for era in Era::BOTH {
        let ann = Web::new(&url, era).user("ann").open().await;
        assert_eq!(
            names(&ann.list().await),
            ["purge", "explode", "length", "route"]
        );
        assert_eq!(text(&ann.call("purge", json!({})).await), "the new purge");
        // The second is too large to be parsed in place.
        for length in [3, 100_000] {
            let answer = ann
                .call("length", json!({ "text": "x".repeat(length) }))
                .await;
            assert_eq!(text(&answer), format!("{length} for Some(\"ann\")"));
        }
        assert_eq!(
            read(&ann, "notes://index").await["result"]["contents"][0]["text"],
            "ann"
        );
    }
    let opened = Web::new(&url, Era::Legacy)
        .user("ann")
        .knock()
        .await
        .read()
        .await;
    assert_eq!(
        opened["result"]["capabilities"]["resources"]["listChanged"],
        true
    );
    assert_eq!(opened["result"]["serverInfo"]["name"], "notes");
    assert_eq!(opened["result"]["instructions"], "Read the index first.");
}

#[tokio::test]
async fn a_hidden_tool_looks_unknown_though_the_handler_has_one_of_its_name() {
    let bob = Web::new(&start(builder(), Old).await, Era::Modern).user("bob");
    assert_eq!(names(&bob.list().await), ["explode", "length", "route"]);
    for name in ["purge", "other"] {
        let error = json!({ "code": -32602, "message": format!("Unknown tool: {name}") });
        assert_eq!(bob.call(name, json!({})).await["error"], error);
    }
}

#[tokio::test]
async fn its_arguments_are_held_to_their_headers_and_to_the_limit_on_depth() {
    let ann = Web::new(&start(builder(), Old).await, Era::Modern).user("ann");
    for padding in [0, 20_000] {
        let arguments = json!({ "region": "eu", "padding": "x".repeat(padding) });
        let sound = ann.with("mcp-param-region", "eu");
        assert_eq!(text(&sound.call("route", arguments.clone()).await), "eu");
        for client in [ann.clone(), ann.with("mcp-param-region", "us")] {
            assert_eq!(
                client.call("route", arguments.clone()).await["error"]["code"],
                -32020
            );
        }
    }
    let deep = (0..70).fold(json!(0), |inner, _| json!([inner]));
    let refused = ann
        .call("length", json!({ "text": "", "deep": deep }))
        .await;
    assert_eq!(failure_code(&refused), "arguments_too_large");
}

#[tokio::test]
async fn its_panics_are_server_faults() {
    let url = start(builder(), Old).await;
    for era in Era::BOTH {
        let ann = Web::new(&url, era).user("ann").open().await;
        let (call, read) = (
            ann.call("explode", json!({})).await,
            read(&ann, "notes://bug").await,
        );
        for (answer, message) in [(call, FAULT_OF_A_WRITE), (read, "Internal error")] {
            assert_eq!(answer["error"]["message"], message);
            assert!(answer["error"]["data"]["incident"].is_string());
        }
    }
}

#[tokio::test]
async fn it_is_behind_authentication_and_the_limits_on_size_and_rate() {
    let hourly = Rate::new(2, std::time::Duration::from_secs(3600));
    let limited = builder()
        .rate_limit(hourly)
        .limits(Limits::default().argument_bytes(1000));
    let stranger = Web::new(&start(limited, Old).await, Era::Modern);
    assert_eq!(
        stranger
            .start("length", json!({ "text": "" }))
            .await
            .status(),
        401
    );

    let ann = stranger.user("ann");
    for length in [2000, 20_000] {
        let large = ann
            .call("length", json!({ "text": "x".repeat(length) }))
            .await;
        assert_eq!(failure_code(&large), "arguments_too_large");
    }
    let refused = ann.call("length", json!({ "text": "" })).await;
    assert_eq!(failure_code(&refused), "rate_limited");
    assert_has(text(&refused), "Then call `length` again in");
    assert_eq!(
        read(&ann, "notes://index").await["error"]["data"]["code"],
        "rate_limited"
    );
}

/// It has no `get_tool`, and a list of two pages.
struct ByHand;

impl ServerHandler for ByHand {
    async fn list_tools(
        &self,
        page: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Result<ListToolsResult, ErrorData> {
        let is_first = page.and_then(|page| page.cursor).is_none();
        let name = if is_first { "first" } else { "second" };
        let schema = JsonObject::from_iter([("type".to_owned(), json!("object"))]);
        let mut list = ListToolsResult::with_all_items(vec![Tool::new(name, "", schema)]);
        list.next_cursor = is_first.then(|| "more".to_owned());
        Ok(list)
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: Context,
    ) -> Result<CallToolResponse, ErrorData> {
        Ok(CallToolResult::success(vec![ContentBlock::text(request.name)]).into())
    }
}

#[tokio::test]
async fn its_list_may_have_pages() {
    let ann = Web::new(&start(builder(), ByHand).await, Era::Modern).user("ann");
    assert_eq!(names(&ann.list().await), ["purge", "first"]);
    let next = ann
        .send("tools/list", json!({ "cursor": "more" }))
        .await
        .read()
        .await;
    assert_eq!(names(&next), ["second"]);
    assert_eq!(text(&ann.call("second", json!({})).await), "second");
    assert_eq!(ann.call("third", json!({})).await["error"]["code"], -32602);
}

#[tokio::test]
async fn a_subscription_has_its_news_too() {
    let ann = Web::new(&start(builder(), Old).await, Era::Modern).user("ann");
    let wanted =
        json!({ "notifications": { "toolsListChanged": true, "resourcesListChanged": true } });
    let mut news = ann.send("subscriptions/listen", wanted).await;
    assert_eq!(
        news.read().await["params"]["notifications"],
        json!({ "resourcesListChanged": true })
    );
    assert_eq!(
        news.read().await["method"],
        "notifications/resources/list_changed"
    );
}

#[tokio::test]
async fn with_no_handler_the_lists_are_empty() {
    let url = serve(Server::new("notes", "1", builder().build().unwrap())).await;
    for era in Era::BOTH {
        let client = Web::new(&url, era).open().await;
        for (method, key) in [
            ("resources/list", "resources"),
            ("resources/templates/list", "resourceTemplates"),
            ("prompts/list", "prompts"),
        ] {
            assert_eq!(
                client.send(method, json!({})).await.read().await["result"][key],
                json!([])
            );
        }
    }
}
