use toolfix::prelude::*;

#[derive(Debug, ToolFailure)]
enum BookingError {
    #[failure(internl)]
    Ledger(std::io::Error),
}

fn main() {}
