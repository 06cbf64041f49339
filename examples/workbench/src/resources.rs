//! The database's schema as a resource. toolfix answers only for tools, so this is plain rmcp.

use rmcp::model::{
    ListResourcesResult, PaginatedRequestParams, ReadResourceRequestParams, ReadResourceResponse,
    ReadResourceResult, Resource, ResourceContents, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};

use crate::database::Database;

const SCHEMA: &str = "workbench://schema";

#[derive(Clone, Debug)]
pub struct Resources {
    database: Database,
}

impl Resources {
    pub fn new(database: Database) -> Self {
        Self { database }
    }
}

impl ServerHandler for Resources {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_resources().build())
    }

    async fn list_resources(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListResourcesResult, ErrorData> {
        let schema = Resource::new(SCHEMA, "schema").with_description("The database's schema.");
        Ok(ListResourcesResult::with_all_items(vec![schema]))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<ReadResourceResponse, ErrorData> {
        if request.uri != SCHEMA {
            let message = format!("The only resource is {SCHEMA}");
            return Err(ErrorData::resource_not_found(message, None));
        }
        let statements = self.database.schema().await.map_err(|error| {
            eprintln!("reading the schema: {error:?}");
            ErrorData::internal_error("The schema cannot be read", None)
        })?;
        let schema = ResourceContents::text(statements.join("\n"), SCHEMA);
        Ok(ReadResourceResult::new(vec![schema]).into())
    }
}
