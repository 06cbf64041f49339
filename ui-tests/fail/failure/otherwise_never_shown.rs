use toolfix::ToolFailure;

#[derive(Debug, ToolFailure)]
enum BookingError {
    #[fix = "book fewer seats"]
    #[fix("book another day", otherwise)]
    SoldOut,
}

fn main() {}
