//! What AArch64 adds to C.

use super::{Dialect, Row};

/// The row for the builtin of a CRC instruction, whose data has this type and this kind of register.
macro_rules! checksum {
    ($name:literal, $data:literal, $register:literal) => {
        (
            concat!("aarch64_", $name),
            concat!(
                "(unsigned sum, ",
                $data,
                " data) ({ unsigned next; __asm__(\"",
                $name,
                " %w0, %w1, %",
                $register,
                "2\" : \"=r\"(next) : \"r\"(sum), \"r\"(data)); next; })"
            ),
        )
    };
}

const CHECKSUMS: &[Row] = &[
    checksum!("crc32b", "unsigned char", "w"),
    checksum!("crc32h", "unsigned short", "w"),
    checksum!("crc32w", "unsigned", "w"),
    checksum!("crc32x", "unsigned long", "x"),
    checksum!("crc32cb", "unsigned char", "w"),
    checksum!("crc32ch", "unsigned short", "w"),
    checksum!("crc32cw", "unsigned", "w"),
    checksum!("crc32cx", "unsigned long", "x"),
];

const SYSTEM: &[Row] = &[
    ("thread_pointer", r#"() ({ void *self; __asm__ volatile("mrs %0, tpidr_el0" : "=r"(self)); self; })"#),
    (
        "unwind_init",
        r#"() ({ __asm__ volatile("" : : "r"(__builtin_frame_address(0))
                : "x19", "x20", "x21", "x22", "x23", "x24", "x25", "x26", "x27", "x28",
                  "d8", "d9", "d10", "d11", "d12", "d13", "d14", "d15"); })"#,
    ),
    ("dwarf_sp_column", "() 31u"),
    ("eh_return_data_regno", "(unsigned index) index > 3 ? -1 : (int) index"),
    ("aarch64_get_fpcr", "() (unsigned) __builtin_aarch64_get_fpcr64()"),
    ("aarch64_get_fpsr", "() (unsigned) __builtin_aarch64_get_fpsr64()"),
    ("aarch64_set_fpcr", "(unsigned bits) __builtin_aarch64_set_fpcr64(bits)"),
    ("aarch64_set_fpsr", "(unsigned bits) __builtin_aarch64_set_fpsr64(bits)"),
    ("aarch64_get_fpcr64", r#"() ({ unsigned long long bits; __asm__ volatile("mrs %0, fpcr" : "=r"(bits)); bits; })"#),
    ("aarch64_get_fpsr64", r#"() ({ unsigned long long bits; __asm__ volatile("mrs %0, fpsr" : "=r"(bits)); bits; })"#),
    ("aarch64_set_fpcr64", r#"(unsigned long long bits) ({ __asm__ volatile("msr fpcr, %0" : : "r"(bits)); })"#),
    ("aarch64_set_fpsr64", r#"(unsigned long long bits) ({ __asm__ volatile("msr fpsr, %0" : : "r"(bits)); })"#),
];

pub const AARCH64: Dialect = Dialect {
    types: "
        typedef struct __va_list { void *__stack, *__gr_top, *__vr_top; int __gr_offs, __vr_offs; } __builtin_va_list;
        typedef __int128 __int128_t; typedef unsigned __int128 __uint128_t;",
    macros: &[
        ("__aarch64__", "1"),
        ("__AARCH64EL__", "1"),
        ("__ARM_64BIT_STATE", "1"),
        ("__ARM_ALIGN_MAX_PWR", "28"),
        ("__ARM_ALIGN_MAX_STACK_PWR", "16"),
        ("__ARM_ARCH", "8"),
        ("__ARM_ARCH_8A", "1"),
        ("__ARM_ARCH_ISA_A64", "1"),
        ("__ARM_ARCH_PROFILE", "65"),
        ("__ARM_FEATURE_CLZ", "1"),
        ("__ARM_FEATURE_IDIV", "1"),
        ("__ARM_PCS_AAPCS64", "1"),
        ("__ARM_SIZEOF_WCHAR_T", "__SIZEOF_WCHAR_T__"),
        ("__GCC_ASM_FLAG_OUTPUTS__", "1"),
        ("__HAVE_SPECULATION_SAFE_VALUE", "1"),
        ("__LP64__", "1"),
        ("_LP64", "1"),
    ],
    builtins: &[CHECKSUMS, SYSTEM],
    memory_constraints: b"moV<>Q",
    trampoline: trampoline!("adr x9, .; ldr x16, [x9, 16]; br x16"),
    long_jump: long_jump!(
        r#"register void *top __asm__("x9") = stack;
        __asm__("mov x16, %2; mov x29, %0; mov sp, %1; br x16" : : "r"(frame), "r"(top), "r"(place) : "memory");"#
    ),
    exception_register: "x0",
    clear_cache: clear_cache!(
        r#"void __tc_clear_cache(void *, void *) __asm__("__clear_cache"); __tc_clear_cache(start, end);"#
    ),
    speculation_barrier: speculation_barrier!("isb; dsb sy"),
    code_address: code_address!("adr %0, ."),
    write_register: write_register!("mov %0, %1"),
    ..Dialect::BASE
};
