//! `tools/list`.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Mutex};

use rmcp::RoleServer;
use rmcp::handler::server::router::tool::ToolRouter;
use rmcp::model::{CacheScope, ListToolsResult};
use rmcp::service::RequestContext;
use serde_json::json;

use super::{Context, Mount, wire};
use crate::mutex::lock;
use crate::{Caller, Toolset};

/// The entries of the toolset that was last listed.
#[derive(Default)]
pub(super) struct ListingCache(Mutex<Option<Arc<Listings>>>);

pub(super) struct Listings {
    toolset: Toolset,
    by_name: HashMap<String, Listing>,
}

struct Listing {
    tool: rmcp::model::Tool,
    hash: u64,
}

/// Tells one caller's list from another, without a copy of either.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Fingerprint(u64);

impl Listings {
    fn of(toolset: Toolset) -> Self {
        let mut by_name = HashMap::new();
        for tool in toolset.tools() {
            let mut hasher = DefaultHasher::new();
            json!(tool.info).to_string().hash(&mut hasher);
            let listing = Listing {
                tool: wire::convert(&tool.info)
                    .expect("a built tool serialises as the protocol's `Tool`"),
                hash: hasher.finish(),
            };
            by_name.insert(tool.info.name.clone(), listing);
        }
        Self { toolset, by_name }
    }

    pub(super) fn fingerprint(&self, caller: &Caller) -> Fingerprint {
        let mut hasher = DefaultHasher::new();
        for listing in self.for_caller(caller) {
            listing.hash.hash(&mut hasher);
        }
        Fingerprint(hasher.finish())
    }

    fn for_caller(&self, caller: &Caller) -> impl Iterator<Item = &Listing> {
        self.toolset
            .list(caller)
            .map(|info| &self.by_name[info.name()])
    }
}

impl Mount {
    pub(super) fn listings(&self) -> Arc<Listings> {
        let mut cached = lock(&self.listings.0);
        let toolset = self.toolset();
        if let Some(listings) = &*cached
            && listings.toolset.is(&toolset)
        {
            return Arc::clone(listings);
        }
        let listings = Arc::new(Listings::of(toolset));
        let earlier = cached.replace(Arc::clone(&listings));
        // Dropping the earlier toolset runs the user's code, which must not find this locked.
        drop(cached);
        drop(earlier);
        listings
    }

    /// The tools that the caller may use. The list is marked private if it depends on the caller,
    /// or if the caller has authenticated.
    pub fn list_tools(&self, context: &RequestContext<RoleServer>) -> ListToolsResult {
        let Ok(caller) = self.identify(context) else {
            return ListToolsResult::with_all_items(Vec::new())
                .with_cache_scope(CacheScope::Private);
        };
        let listings = self.listings();
        self.note_listing(context, &caller, &listings);
        let tools = listings
            .for_caller(&caller)
            .map(|listing| listing.tool.clone());
        let scope = if listings.toolset.varies_by_caller() || has_authenticated(&caller, context) {
            CacheScope::Private
        } else {
            CacheScope::Public
        };
        ListToolsResult::with_all_items(tools.collect()).with_cache_scope(scope)
    }

    /// As [`list_tools`](Self::list_tools), followed by the router's tools that the toolset has not
    /// taken over.
    pub fn list_tools_beside<S: Send + Sync + 'static>(
        &self,
        router: &ToolRouter<S>,
        context: &RequestContext<RoleServer>,
    ) -> ListToolsResult {
        // The router's part may change, or differ between callers, without our knowing.
        let mut list = self
            .list_tools(context)
            .with_cache_scope(CacheScope::Private);
        list.tools.extend(
            router
                .list_all()
                .into_iter()
                .filter(|tool| !self.holds(&tool.name)),
        );
        list
    }
}

/// Whatever let the request in may have left a caller with no id, or none at all.
fn has_authenticated(caller: &Caller, context: &Context) -> bool {
    let http = context.extensions.get::<http::request::Parts>();
    caller.id().is_some()
        || http.is_some_and(|request| {
            request.extensions.get::<Caller>().is_some()
                || request.headers.contains_key(http::header::AUTHORIZATION)
        })
}
