use toolfix::prelude::*;

#[derive(Debug, ToolFailure)]
#[failure(internal)]
enum BookingError {
    Ledger(std::io::Error),
    Disk(std::io::Error),
}

fn main() {}
