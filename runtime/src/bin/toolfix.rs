//! The `toolfix` command.

fn main() -> std::process::ExitCode {
    toolfix::cli::main()
}
