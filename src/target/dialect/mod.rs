//! What each target adds to C: built-in types, macros, attributes and builtins, and the few instructions that some GNU
//! extensions need and the IR has no operations for.
//!
//! All text here is fixed when tc is built. A *template* is a parameter list and an expression in C, which the front
//! end reads in place of a call.

/// The template of `__builtin_longjmp`, around C that takes `frame` and `stack` for its frame and stack pointers, and
/// jumps to `place`.
macro_rules! long_jump {
    ($jump:literal) => {
        concat!(
            "(void *buffer) ({ void **saved = buffer, *frame = saved[0], *place = saved[1], *stack = saved[2]; ",
            $jump,
            " __builtin_unreachable(); })"
        )
    };
}

/// The template of `__builtin___clear_cache`, around C that makes the code from `start` to `end` fit to run.
macro_rules! clear_cache {
    ($flush:literal) => {
        concat!("(void *start, void *end) ({ ", $flush, " (void) 0; })")
    };
}

/// The template that writes a global register variable, around an instruction that sets `%0` to `%1`.
macro_rules! write_register {
    ($copy:literal) => {
        concat!(
            "(value) ({ register size_t own __asm__(REGISTER); __asm__ volatile(\"",
            $copy,
            "\" : \"=r\"(own) : \"r\"((size_t) value)); })"
        )
    };
}

/// The template that gives an address in the code, around instructions that put one in `%0`.
macro_rules! code_address {
    ($find:literal) => {
        concat!("() ({ void *here; __asm__(\"", $find, "\" : \"=r\"(here)); here; })")
    };
}

/// The template of `__builtin_speculation_safe_value`, around instructions that no later one can be speculated past.
macro_rules! speculation_barrier {
    ($barrier:literal) => {
        concat!(
            "(value) ({ __auto_type safe = value; __asm__ volatile(\"",
            $barrier,
            "\" : \"+r\"(safe) : : \"memory\"); safe; })"
        )
    };
}

/// Assembly that defines [`TRAMPOLINE_LABEL`] as these instructions.
macro_rules! trampoline {
    ($code:literal) => {
        concat!(".pushsection .rodata; .balign 16; .Ltrampoline: ", $code, "; .balign 16; .popsection")
    };
}

mod aarch64;
mod riscv;
mod x86;

use super::{Arch, System, Target};

/// The most that a trampoline's code takes. The function's address follows it.
pub const TRAMPOLINE_SIZE: u64 = 16;
pub const TRAMPOLINE_LABEL: &str = ".Ltrampoline";
/// Assembly that asks Linux for a stack that can be executed.
pub const EXECUTABLE_STACK: &str = ".pushsection .note.GNU-stack, \"x\"; .popsection";
/// Assembly that tells Linux that the stack need not be.
pub const PLAIN_STACK: &str = ".pushsection .note.GNU-stack, \"\"; .popsection";

/// A name, and the text that it stands for.
pub type Row = (&'static str, &'static str);

pub struct Dialect {
    /// Declares `__builtin_va_list` and the other types that every file starts with.
    pub types: &'static str,
    /// Those that depend on no flag.
    pub macros: &'static [Row],
    /// Those that a program could also define, and that strict ISO C therefore lacks.
    pub gnu_macros: &'static [Row],
    /// Tables of templates, by the name after `__builtin_`.
    pub builtins: &'static [&'static [Row]],
    /// Templates, by the name after `__sys_`. Each gives Linux's result: an error is its negative number.
    pub system_calls: &'static [Row],
    /// `__builtin_cpu_is`, `__builtin_cpu_supports` and the builtins of x86's intrinsics exist.
    pub has_processor_tests: bool,

    /// The attribute `ms_abi` and `__builtin_ms_va_list` exist.
    pub has_microsoft_abi: bool,
    /// Every function has it, except the helpers whose names start with `__`.
    pub is_microsoft_abi_usual: bool,
    /// The attributes `ms_struct` and `gcc_struct` apply. Elsewhere they are ignored.
    pub has_microsoft_layout: bool,
    /// The attributes `stdcall`, `fastcall` and `regparm` apply. Elsewhere they are ignored.
    pub has_i386_conventions: bool,
    /// The attributes `interrupt`, `no_caller_saved_registers` and `force_align_arg_pointer` are those of x86.
    pub has_x86_handlers: bool,
    /// The attribute `interrupt` names one of RISC-V's modes.
    pub has_trap_modes: bool,
    /// Under Linux, the stack protector's guard is beside the thread pointer.
    pub has_guard_in_thread: bool,
    /// `__seg_fs` and `__seg_gs`
    pub has_segments: bool,
    /// The `asm` constraints that ask for a place in memory.
    pub memory_constraints: &'static [u8],

    /// Runs at the start of a closure: puts its own address in the static chain register, and enters the function.
    pub trampoline: &'static str,
    pub long_jump: &'static str,
    /// Where a landing pad finds its exception.
    pub exception_register: &'static str,
    pub clear_cache: &'static str,
    pub speculation_barrier: &'static str,
    pub code_address: &'static str,
    /// `REGISTER` stands for the register's name in this template.
    pub write_register: &'static str,
    /// Templates for `memcpy` and `memset`, where an instruction can do their work.
    pub compact_copy: Option<&'static str>,
    pub compact_fill: Option<&'static str>,
}

impl Dialect {
    /// What a target has unless its row says otherwise. Every row replaces the empty texts.
    const BASE: Self = Self {
        types: "",
        macros: &[],
        gnu_macros: &[],
        builtins: &[],
        system_calls: &[],
        has_processor_tests: false,
        has_microsoft_abi: false,
        is_microsoft_abi_usual: false,
        has_microsoft_layout: false,
        has_i386_conventions: false,
        has_x86_handlers: false,
        has_trap_modes: false,
        has_guard_in_thread: false,
        has_segments: false,
        memory_constraints: b"moV<>",
        trampoline: "",
        long_jump: "",
        exception_register: "",
        clear_cache: "",
        // As in gcc, which knows no such instruction for RISC-V.
        speculation_barrier: "(value) value",
        code_address: "",
        write_register: "",
        compact_copy: None,
        compact_fill: None,
    };
}

impl Target {
    pub fn dialect(self) -> &'static Dialect {
        match self.arch {
            Arch::X86_64 if self.system == System::Uefi => &x86::UEFI,
            Arch::X86_64 => &x86::X86_64,
            Arch::I386 => &x86::I386,
            Arch::Aarch64 => &aarch64::AARCH64,
            Arch::Riscv64 if self.is_linux() => &riscv::RV64_LINUX,
            Arch::Riscv64 => &riscv::RV64,
            Arch::Riscv32 if self.is_linux() => &riscv::RV32_LINUX,
            Arch::Riscv32 => &riscv::RV32,
        }
    }

    /// The macros that name the architecture and its ABI.
    pub fn macros(self) -> Vec<Row> {
        let mut macros = self.dialect().macros.to_vec();
        if self.arch.is_riscv() {
            riscv::add_macros(self.riscv, &mut macros);
        }
        macros
    }
}
