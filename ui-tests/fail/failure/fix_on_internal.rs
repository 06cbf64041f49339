use toolfix::prelude::*;

#[derive(Debug, ToolFailure)]
enum BookingError {
    #[fix = "try later"]
    #[failure(internal)]
    Ledger(std::io::Error),
}

fn main() {}
