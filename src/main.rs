fn main() -> std::process::ExitCode {
    tc::run(std::env::args_os())
}
