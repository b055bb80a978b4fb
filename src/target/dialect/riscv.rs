//! What RISC-V adds to C.

use super::{Dialect, Row};
use crate::target::riscv::{Extensions, FloatAbi, Riscv};

const BUILTINS: &[Row] = &[
    ("thread_pointer", r#"() ({ void *self; __asm__ volatile("mv %0, tp" : "=r"(self)); self; })"#),
    (
        "unwind_init",
        r#"() ({ __asm__ volatile("" : : "r"(__builtin_frame_address(0))
                : "s1", "s2", "s3", "s4", "s5", "s6", "s7", "s8", "s9", "s10", "s11"); })"#,
    ),
    ("dwarf_sp_column", "() 2u"),
    ("eh_return_data_regno", "(unsigned index) index > 3 ? -1 : (int) index + 10"),
    ("riscv_frflags", r#"() ({ unsigned bits; __asm__ volatile("frflags %0" : "=r"(bits)); bits; })"#),
    ("riscv_fsflags", r#"(unsigned bits) ({ __asm__ volatile("fsflags %0" : : "r"(bits)); })"#),
];

pub const RV64: Dialect = Dialect {
    types: "typedef void *__builtin_va_list; typedef __int128 __int128_t; typedef unsigned __int128 __uint128_t;",
    macros: &[("__riscv", "1"), ("__LP64__", "1"), ("_LP64", "1"), ("__riscv_xlen", "64")],
    builtins: &[BUILTINS],
    has_trap_modes: true,
    memory_constraints: b"moV<>A",
    trampoline: trampoline!("auipc t2, 0; ld t1, 16(t2); jr t1"),
    long_jump: long_jump!(
        r#"register void *to __asm__("t1") = place, *top __asm__("t2") = stack;
        __asm__("mv s0, %0; mv sp, %1; jr %2" : : "r"(frame), "r"(top), "r"(to) : "memory");"#
    ),
    exception_register: "a0",
    // `fence.i`
    clear_cache: clear_cache!(r#"__asm__(".insn i 0x0f, 1, zero, zero, 0" : : : "memory");"#),
    code_address: code_address!("auipc %0, 0"),
    write_register: write_register!("mv %0, %1"),
    ..Dialect::BASE
};

pub const RV32: Dialect = Dialect {
    types: "typedef void *__builtin_va_list;",
    macros: &[("__riscv", "1"), ("__ILP32__", "1"), ("_ILP32", "1"), ("__riscv_xlen", "32")],
    trampoline: trampoline!("auipc t2, 0; lw t1, 16(t2); jr t1"),
    ..RV64
};

pub const RV64_LINUX: Dialect = Dialect {
    // The thread may move to another core, so the system call `riscv_flush_icache` must reach them all.
    clear_cache: clear_cache!(
        r#"register void *from __asm__("a0") = start, *to __asm__("a1") = end;
        __asm__ volatile("li a2, 0; li a7, 259; ecall" : "+r"(from) : "r"(to) : "a2", "a7", "memory");"#
    ),
    ..RV64
};

pub const RV32_LINUX: Dialect = Dialect { clear_cache: RV64_LINUX.clear_cache, ..RV32 };

const EXTENSION_MACROS: [(Extensions, &[&str]); 4] = [
    (Extensions::MULTIPLY, &["__riscv_mul", "__riscv_div", "__riscv_muldiv"]),
    (Extensions::ATOMIC, &["__riscv_atomic"]),
    (Extensions::SINGLE, &["__riscv_fdiv", "__riscv_fsqrt"]),
    (Extensions::COMPRESSED, &["__riscv_compressed"]),
];

const VECTOR_MACROS: [Row; 4] =
    [("__riscv_vector", "1"), ("__riscv_v_elen", "64"), ("__riscv_v_elen_fp", "64"), ("__riscv_v_min_vlen", "128")];

/// Those that depend on `-march` and `-mabi`.
pub fn add_macros(Riscv { extensions, abi }: Riscv, macros: &mut Vec<Row>) {
    let convention = match abi {
        FloatAbi::Soft => "__riscv_float_abi_soft",
        FloatAbi::Single => "__riscv_float_abi_single",
        FloatAbi::Double => "__riscv_float_abi_double",
    };
    macros.push((convention, "1"));
    for (extension, names) in EXTENSION_MACROS {
        if extensions.contains(extension) {
            macros.extend(names.iter().map(|&name| (name, "1")));
        }
    }
    macros.push(("__riscv_arch_test", "1"));
    macros.extend(extensions.descriptions().map(|row| row.test_macro));
    if extensions.contains(Extensions::VECTOR) {
        macros.extend(VECTOR_MACROS);
    }
    if extensions.contains(Extensions::SINGLE) {
        macros.push(("__riscv_flen", if extensions.contains(Extensions::DOUBLE) { "64" } else { "32" }));
    }
}
