use toolfix::prelude::*;

#[derive(ToolFailure)]
union BookingError {
    code: u8,
}

fn main() {}
