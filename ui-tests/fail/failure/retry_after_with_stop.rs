use toolfix::prelude::*;

#[derive(Debug, ToolFailure)]
enum BookingError {
    #[fix = "choose another flight"]
    #[failure(retry_after = "5s", then = stop)]
    Busy,
}

fn main() {}
