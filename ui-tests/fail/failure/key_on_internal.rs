use toolfix::prelude::*;

#[derive(Debug, ToolFailure)]
enum BookingError {
    #[failure(internal, kind = upstream)]
    Ledger(std::io::Error),
}

fn main() {}
