use toolfix::prelude::*;

#[derive(Debug, ToolFailure)]
enum BookingError {
    #[fix = "Please try again."]
    Busy,
}

fn main() {}
