//! The few instructions that some GNU extensions need and the IR has no operations for, as assembly for each target.

use crate::target::{Arch, Target};

/// The most that [`Snippets::trampoline`] may take. The function's address follows it.
pub const TRAMPOLINE_SIZE: u64 = 16;

pub struct Snippets {
    /// Runs at the start of a closure: puts its own address in the static chain register, and enters the function.
    pub trampoline: &'static str,
    /// C that takes `frame` and `stack` for its frame and stack pointers, and jumps to `place`.
    pub long_jump: &'static str,
    /// Sets `%0` to `%1`.
    pub copy: &'static str,
    /// Sets `%[exit]` to `NUMBER` and goes to `LABEL`. It leaves the flags alone.
    pub leave: &'static str,
    /// C that makes the instructions just written from `start` to `end` fit to run.
    pub clear_cache: &'static str,
}

pub fn snippets(target: Target) -> Snippets {
    let x86_64 = Snippets {
        trampoline: "1: lea 1b(%rip), %r10; jmp *16(%r10)",
        long_jump: r#"__asm__("mov %0, %%rbp; mov %1, %%rsp; jmp *%2" : : "a"(frame), "c"(stack), "d"(place) : "memory");"#,
        copy: "mov %1, %0",
        leave: "mov $NUMBER, %[exit]; jmp LABEL",
        clear_cache: "",
    };
    match target.arch {
        Arch::X86_64 => x86_64,
        Arch::I386 => Snippets {
            trampoline: "call 1f; 1: pop %ecx; sub $5, %ecx; jmp *16(%ecx)",
            long_jump: r#"__asm__("mov %0, %%ebp; mov %1, %%esp; jmp *%2" : : "a"(frame), "c"(stack), "d"(place) : "memory");"#,
            ..x86_64
        },
        Arch::Aarch64 => Snippets {
            trampoline: "adr x9, .; ldr x16, [x9, 16]; br x16",
            long_jump: r#"register void *top __asm__("x9") = stack;
                __asm__("mov x16, %2; mov x29, %0; mov sp, %1; br x16" : : "r"(frame), "r"(top), "r"(place) : "memory");"#,
            copy: "mov %0, %1",
            leave: "mov %[exit], NUMBER; b LABEL",
            clear_cache: r#"void __tc_clear_cache(void *, void *) __asm__("__clear_cache"); __tc_clear_cache(start, end);"#,
        },
        Arch::Riscv64 => Snippets {
            trampoline: "auipc t2, 0; ld t1, 16(t2); jr t1",
            long_jump: r#"register void *to __asm__("t1") = place, *top __asm__("t2") = stack;
                __asm__("mv s0, %0; mv sp, %1; jr %2" : : "r"(frame), "r"(top), "r"(to) : "memory");"#,
            copy: "mv %0, %1",
            leave: "li %[exit], NUMBER; j LABEL",
            // Under Linux the thread may move to another core, so `riscv_flush_icache` must reach them all.
            clear_cache: if target.is_linux() {
                r#"register void *from __asm__("a0") = start, *to __asm__("a1") = end;
                    __asm__ volatile("li a2, 0; li a7, 259; ecall" : "+r"(from) : "r"(to) : "a2", "a7", "memory");"#
            } else {
                r#"__asm__(".insn i 0x0f, 1, zero, zero, 0" : : : "memory");"#
            },
        },
    }
}
