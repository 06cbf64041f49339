use toolfix::ToolFailure;

pub const MAX_LOANS: u8 = 3;

#[derive(Debug, ToolFailure)]
enum LoanError {
    #[message = "You have {loans} books, and may have {MAX_LOANS}"]
    #[fix = "return a book"]
    TooMany { loans: u8 },
}

fn main() {}
