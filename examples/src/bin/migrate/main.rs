//! An rmcp server half-way through its move to toolfix, on stdio. Three tools have moved, to
//! `ported.rs`. Two tools, a resource and a prompt are as they were.
//!
//! ```sh
//! cargo run --bin migrate -- ./notes
//! ```

mod notebook;
mod ported;

use anyhow::Context;
use rmcp::handler::server::wrapper::Parameters;
use rmcp::model::{
    ListResourcesResult, PaginatedRequestParams, PromptMessage, ReadResourceRequestParams,
    ReadResourceResponse, ReadResourceResult, Resource, ResourceContents, Role, ServerCapabilities,
    ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{
    ErrorData, RoleServer, ServerHandler, prompt, prompt_handler, prompt_router, tool,
    tool_handler, tool_router,
};
use schemars::JsonSchema;
use serde::Deserialize;
use toolfix::Server;

use self::notebook::Notebook;

const INDEX: &str = "notes://index";

struct Notes {
    notebook: Notebook,
}

#[derive(Deserialize, JsonSchema)]
struct Search {
    /// The words to look for, in any letter case.
    phrase: String,
}

#[derive(Deserialize, JsonSchema)]
struct Named {
    /// The note's name.
    name: String,
}

/// How the tools that have not moved fail: always with a protocol error, which the model may never
/// see.
fn internal(error: anyhow::Error) -> ErrorData {
    ErrorData::internal_error(error.to_string(), None)
}

#[tool_router]
impl Notes {
    /// List the names of all notes.
    #[tool]
    fn list_notes(&self) -> Result<String, ErrorData> {
        Ok(self.notebook.names().map_err(internal)?.join("\n"))
    }

    /// Find the lines of any note that hold a phrase.
    #[tool]
    fn search_notes(
        &self,
        Parameters(Search { phrase }): Parameters<Search>,
    ) -> Result<String, ErrorData> {
        let phrase = phrase.to_lowercase();
        let mut found = Vec::new();
        for name in self.notebook.names().map_err(internal)? {
            let text = self.notebook.read(&name).map_err(internal)?;
            for line in text.lines() {
                if line.to_lowercase().contains(&phrase) {
                    found.push(format!("{name}: {line}"));
                }
            }
        }
        Ok(found.join("\n"))
    }
}

#[prompt_router]
impl Notes {
    /// Summarise a note.
    #[prompt]
    async fn summarise(
        &self,
        Parameters(Named { name }): Parameters<Named>,
    ) -> Result<Vec<PromptMessage>, ErrorData> {
        let text = self.notebook.read(&name).map_err(internal)?;
        Ok(vec![PromptMessage::new_text(
            Role::User,
            format!("Summarise this note in three sentences:\n\n{text}"),
        )])
    }
}

#[tool_handler]
#[prompt_handler]
impl ServerHandler for Notes {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(
            ServerCapabilities::builder()
                .enable_tools()
                .enable_resources()
                .enable_prompts()
                .build(),
        )
    }

    async fn list_resources(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListResourcesResult, ErrorData> {
        let index = Resource::new(INDEX, "index").with_description("The names of all notes.");
        Ok(ListResourcesResult::with_all_items(vec![index]))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<ReadResourceResponse, ErrorData> {
        if request.uri != INDEX {
            return Err(ErrorData::resource_not_found(
                format!("There is no resource {}", request.uri),
                None,
            ));
        }
        Ok(ReadResourceResult::new(vec![ResourceContents::text(self.list_notes()?, INDEX)]).into())
    }
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    toolfix_examples::log_to_stderr();
    let folder = std::env::args_os()
        .nth(1)
        .context("usage: migrate FOLDER")?;
    let notebook = Notebook::open(folder.into())?;
    let server = Server::new(
        "notes",
        env!("CARGO_PKG_VERSION"),
        ported::toolset(notebook.clone())?,
    );
    Ok(server.beside(Notes { notebook }).serve_stdio().await?)
}
