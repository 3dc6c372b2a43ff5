fn main() -> std::process::ExitCode {
    scaleguard::main()
}
