use toolfix::prelude::*;

struct Shop;

#[mcp_tools]
impl Shop {
    /// Pay.
    #[mcp_tool]
    async fn checkout(&self, #[state] till: &std::sync::Mutex<u8>) {
        let _till = till.lock();
        tokio::task::yield_now().await;
    }
}

fn main() {}
