//! The small servers that the tests start, in one program so that it is linked once. The first
//! argument picks one.
//!
//! | Arguments | What runs |
//! |---|---|
//! | `asking [ADDRESS]` | tools that ask the user, on stdio, or over HTTP at the address |
//! | `flights` | the flights example on stdio |
//! | `flights-catalog PATH` | `assert_catalog` on that example, since a test cannot set its own environment |
//! | `long [mounted] [http] [doomed] [REDIS_URL]` | tools with long work, in a live toolset. Over HTTP it prints its URL. |
//! | `outputs` | tools whose schemas and results are hard on clients, on stdio |
//! | `panics` | tools that panic with their secret arguments, on stdio |
//! | `patterns` | no server: says how each pattern on stdin is advertised and enforced |
//! | `plain` | a server written with rmcp's own macros |
//! | `scripted [JSON]` | a server that behaves as its script says |
//! | `staged EXAMPLE` | an example on stdio, as the cases under `examples/cases` need it |
//! | `warnings ABSENT_SOCKET [LOG_LEVEL]` | tools that give cause for warnings, on stdio |

mod long;
mod outputs;
mod panics;
mod patterns;
mod plain;
mod scripted;
mod staged;
mod warnings;

use anyhow::bail;
use toolfix::Server;
use toolfix::testing::assert_catalog;
use toolfix_examples::flights;

fn main() -> anyhow::Result<()> {
    let mut arguments = std::env::args().skip(1);
    let name = arguments.next().unwrap_or_default();
    match (name.as_str(), arguments.next()) {
        ("asking", address) => serve_asking(address),
        ("flights", None) => serve_flights(),
        ("flights-catalog", Some(path)) => {
            assert_catalog(&flights::toolset().build()?, path);
            Ok(())
        }
        ("long", _) => long::serve(std::env::args().skip(2).collect()),
        ("outputs", None) => outputs::serve(),
        ("panics", None) => panics::serve(),
        ("patterns", None) => patterns::report(),
        ("plain", None) => plain::serve(),
        ("scripted", script) => scripted::serve(script),
        ("staged", Some(example)) => staged::serve(&example),
        ("warnings", Some(socket)) => warnings::serve(&socket, arguments.next()),
        _ => bail!("the arguments name no server"),
    }
}

#[tokio::main]
async fn serve_asking(address: Option<String>) -> anyhow::Result<()> {
    let server = Server::new("asking", "0", toolfix_tests::asking::toolset());
    match address {
        Some(address) => Ok(server.serve_http(address).await?),
        None => Ok(server.serve_stdio().await?),
    }
}

#[tokio::main(flavor = "current_thread")]
async fn serve_flights() -> anyhow::Result<()> {
    let server = Server::new("flights", "1", flights::toolset().build()?);
    Ok(server.serve_stdio().await?)
}
