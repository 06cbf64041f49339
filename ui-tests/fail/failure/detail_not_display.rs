use toolfix::prelude::*;

#[derive(Debug, ToolFailure)]
enum BookingError {
    #[fix = "correct the rule"]
    BadRule(#[failure(detail)] Vec<String>),
}

fn main() {}
