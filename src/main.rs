//! The `arena` binary.

fn main() -> std::process::ExitCode {
    arena::cli().run()
}
