use toolfix::prelude::*;

#[derive(Debug, ToolFailure)]
enum BookingError {
    #[fix = "correct the rule"]
    BadRule(#[failure(details)] String),
}

fn main() {}
