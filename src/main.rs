//! The `selftime` command.

fn main() -> std::process::ExitCode {
    selftime::__command_main()
}
