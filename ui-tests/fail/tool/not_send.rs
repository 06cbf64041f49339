use toolfix::prelude::*;

/// Book seats.
#[mcp_tool]
async fn book() -> String {
    let seats = std::rc::Rc::new(1);
    tokio::task::yield_now().await;
    seats.to_string()
}

fn main() {
    let _ = tools![book];
}
