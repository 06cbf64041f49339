use toolfix::prelude::*;

struct Flight;

#[derive(Debug, ToolFailure)]
enum BookingError {
    #[fix = "choose another [`Flight`]"]
    SoldOut,
}

fn main() {}
