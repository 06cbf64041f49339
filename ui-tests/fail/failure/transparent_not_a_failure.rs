use toolfix::prelude::*;

#[derive(Debug, ToolFailure)]
enum BookingError {
    #[failure(transparent)]
    Ledger(std::io::Error),
}

fn main() {}
