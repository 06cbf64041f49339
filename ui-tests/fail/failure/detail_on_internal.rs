use toolfix::prelude::*;

#[derive(Debug, ToolFailure)]
enum BookingError {
    #[failure(internal)]
    Ledger(#[failure(detail)] std::io::Error),
}

fn main() {}
