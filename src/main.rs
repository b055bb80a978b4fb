mod allocator;

#[global_allocator]
static ALLOCATOR: allocator::Allocator = allocator::Allocator;

// Loading the unwinder from `libgcc_s` would take a twentieth of the time for a small file.
#[cfg(all(target_env = "gnu", not(target_feature = "crt-static")))]
#[link(name = "gcc_eh", kind = "static", modifiers = "+whole-archive,-bundle")]
unsafe extern "C" {}

fn main() -> std::process::ExitCode {
    tc::run(std::env::args_os())
}
