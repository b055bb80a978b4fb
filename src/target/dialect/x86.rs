//! What x86-64 and i386 add to C.

use super::{Dialect, Row};

/// The rows of the system calls. `$call` makes the C for one, from its number and three arguments.
macro_rules! system_calls {
    ($call:ident, read $read:literal, write $write:literal, open $open:literal, close $close:literal,
        lseek $lseek:literal, brk $brk:literal, exit $exit:literal, chmod $chmod:literal) => {
        &[
            ("read", concat!("(int file, void *to, size_t size) (int) ", $call!($read, file, to, size))),
            ("write", concat!("(int file, const void *from, size_t size) (int) ", $call!($write, file, from, size))),
            ("open", concat!("(const char *path, int flags) (int) ", $call!($open, path, flags, 0644))),
            ("close", concat!("(int file) (int) ", $call!($close, file, 0, 0))),
            ("lseek", concat!("(int file, long offset, int whence) ", $call!($lseek, file, offset, whence))),
            ("brk", concat!("(void *end) (void *) ", $call!($brk, end, 0, 0))),
            ("exit", concat!("(int status) (", $call!($exit, status, 0, 0), ", __builtin_unreachable())")),
            ("chmod", concat!("(const char *path, int mode) (int) ", $call!($chmod, path, mode, 0))),
        ]
    };
}

#[rustfmt::skip]
macro_rules! syscall {
    ($number:literal, $first:tt, $second:tt, $third:tt) => {
        concat!(
            "({ long r = ", $number, r#"; __asm__ volatile("syscall" : "+a"(r) : "#,
            r#""D"((long) "#, stringify!($first), "), ",
            r#""S"((long) "#, stringify!($second), "), ",
            r#""d"((long) "#, stringify!($third), r#") : "rcx", "r11", "memory"); r; })"#,
        )
    };
}

#[rustfmt::skip]
macro_rules! int_0x80 {
    ($number:literal, $first:tt, $second:tt, $third:tt) => {
        concat!(
            "({ long r = ", $number, r#"; __asm__ volatile("int $0x80" : "+a"(r) : "#,
            r#""b"((long) "#, stringify!($first), "), ",
            r#""c"((long) "#, stringify!($second), "), ",
            r#""d"((long) "#, stringify!($third), r#") : "memory"); r; })"#,
        )
    };
}

/// Two rows for each instruction: for vectors of 8 bytes, and with `128` in the name for those of 16.
macro_rules! lanewise {
    ($($instruction:ident)*) => {
        &[$(lanewise!(@row $instruction ""), lanewise!(@row $instruction "128"),)*]
    };
    (@row $instruction:ident "") => {
        (
            concat!("ia32_", stringify!($instruction)),
            concat!(
                "(a, b) ({ typedef long long whole __attribute__((__vector_size__(16))); (__typeof__((void) 0, a)) ",
                "__builtin_x86_",
                stringify!($instruction),
                "((whole) {(long long) a}, (whole) {(long long) b})[0]; })"
            ),
        )
    };
    (@row $instruction:ident "128") => {
        (
            concat!("ia32_", stringify!($instruction), "128"),
            concat!("(a, b) __builtin_x86_", stringify!($instruction), "(a, b)"),
        )
    };
}

pub const X86_64: Dialect = Dialect {
    types: "
        typedef struct __va_list_tag { unsigned gp_offset, fp_offset; void *overflow_arg_area, *reg_save_area; }
            __builtin_va_list[1], __builtin_sysv_va_list[1];
        typedef char *__builtin_ms_va_list;
        typedef __int128 __int128_t; typedef unsigned __int128 __uint128_t; typedef long double __float80;",
    macros: &[
        ("__x86_64__", "1"),
        ("__x86_64", "1"),
        ("__amd64__", "1"),
        ("__amd64", "1"),
        ("__LP64__", "1"),
        ("_LP64", "1"),
        ("__GCC_ASM_FLAG_OUTPUTS__", "1"),
        ("__HAVE_SPECULATION_SAFE_VALUE", "1"),
        ("__SIZEOF_FLOAT80__", "__SIZEOF_LONG_DOUBLE__"),
        ("__SIZEOF_FLOAT128__", "16"),
        ("__SEG_FS", "1"),
        ("__SEG_GS", "1"),
    ],
    gnu_macros: &[],
    builtins: &[BUILTINS, LANEWISE],
    system_calls: system_calls!(syscall, read 0, write 1, open 2, close 3, lseek 8, brk 12, exit 231, chmod 90),
    has_processor_tests: true,
    has_microsoft_abi: true,
    is_microsoft_abi_usual: false,
    has_microsoft_layout: true,
    has_i386_conventions: false,
    has_x86_handlers: true,
    has_trap_modes: false,
    has_guard_in_thread: true,
    has_segments: true,
    memory_constraints: b"moV<>",
    trampoline: trampoline!("1: lea 1b(%rip), %r10; jmp *16(%r10)"),
    long_jump: long_jump!(
        r#"__asm__("mov %0, %%rbp; mov %1, %%rsp; jmp *%2" : : "a"(frame), "c"(stack), "d"(place) : "memory");"#
    ),
    exception_register: "ax",
    clear_cache: clear_cache!(""),
    speculation_barrier: speculation_barrier!("lfence"),
    code_address: code_address!("lea 0(%%rip), %0"),
    write_register: write_register!("mov %1, %0"),
    // The optimiser turns the calls here into loads and stores.
    compact_copy: Some(
        r#"(void *to, const void *from, size_t size) ({
            void *next = to;
            const void *source = from;
            size_t left = size;
            if (__builtin_constant_p(size) && size <= 4 * sizeof size) __builtin_memmove(to, from, size);
            else __asm__ volatile("rep movsb" : "+D"(next), "+S"(source), "+c"(left) : : "memory");
            to; })"#,
    ),
    compact_fill: Some(
        r#"(void *to, int byte, size_t size) ({
            void *next = to;
            size_t left = size;
            if (__builtin_constant_p(size | byte) && size <= 64 && byte == 0) __builtin_bzero(to, size);
            else __asm__ volatile("rep stosb" : "+D"(next), "+c"(left) : "a"(byte) : "memory");
            to; })"#,
    ),
};

pub const UEFI: Dialect = Dialect {
    types: "
        typedef char *__builtin_va_list, *__builtin_ms_va_list;
        typedef __int128 __int128_t; typedef unsigned __int128 __uint128_t; typedef long double __float80;",
    is_microsoft_abi_usual: true,
    ..X86_64
};

pub const I386: Dialect = Dialect {
    types: "typedef char *__builtin_va_list; typedef long double __float80;",
    macros: &[
        ("__i386__", "1"),
        ("__i386", "1"),
        ("__ILP32__", "1"),
        ("_ILP32", "1"),
        ("__GCC_ASM_FLAG_OUTPUTS__", "1"),
        ("__HAVE_SPECULATION_SAFE_VALUE", "1"),
        ("__SIZEOF_FLOAT80__", "__SIZEOF_LONG_DOUBLE__"),
        ("__SIZEOF_FLOAT128__", "16"),
        ("__SEG_FS", "1"),
        ("__SEG_GS", "1"),
    ],
    gnu_macros: &[("i386", "1")],
    system_calls: system_calls!(int_0x80, read 3, write 4, open 5, close 6, lseek 19, brk 45, exit 252, chmod 15),
    has_microsoft_abi: false,
    has_i386_conventions: true,
    trampoline: trampoline!("call 1f; 1: pop %ecx; sub $5, %ecx; jmp *16(%ecx)"),
    long_jump: long_jump!(
        r#"__asm__("mov %0, %%ebp; mov %1, %%esp; jmp *%2" : : "a"(frame), "c"(stack), "d"(place) : "memory");"#
    ),
    // It serializes even a processor that has no `lfence`.
    speculation_barrier: speculation_barrier!("lock orl $0, (%%esp)"),
    code_address: code_address!("call 1f; 1: pop %0"),
    ..X86_64
};

/// They treat each element by itself, so SSE2's form serves vectors of 8 bytes too.
const LANEWISE: &[Row] = lanewise! {
    paddb paddw paddd paddsb paddsw paddusb paddusw psubb psubw psubd psubsb psubsw psubusb psubusw pmullw pmulhw
    pmulhuw pand pandn por pxor pcmpeqb pcmpeqw pcmpeqd pcmpgtb pcmpgtw pcmpgtd pavgb pavgw pminub pmaxub pminsw
    pmaxsw
};

const BUILTINS: &[Row] = &[
    ("inb", r#"(unsigned short p) ({ unsigned char v; __asm__ volatile("inb %1, %0" : "=a"(v) : "Nd"(p)); v; })"#),
    ("inw", r#"(unsigned short p) ({ unsigned short v; __asm__ volatile("inw %1, %0" : "=a"(v) : "Nd"(p)); v; })"#),
    ("inl", r#"(unsigned short p) ({ unsigned v; __asm__ volatile("inl %1, %0" : "=a"(v) : "Nd"(p)); v; })"#),
    ("outb", r#"(unsigned short p, unsigned char v) ({ __asm__("outb %0, %1" : : "a"(v), "Nd"(p) : "memory"); })"#),
    ("outw", r#"(unsigned short p, unsigned short v) ({ __asm__("outw %0, %1" : : "a"(v), "Nd"(p) : "memory"); })"#),
    ("outl", r#"(unsigned short p, unsigned v) ({ __asm__("outl %0, %1" : : "a"(v), "Nd"(p) : "memory"); })"#),
    ("hlt", r#"() ({ __asm__("hlt" : : : "memory"); })"#),
    ("lidt", r#"(const volatile void *p) ({ __asm__("lidt (%0)" : : "r"(p) : "memory"); })"#),
    (
        "gdt_flush",
        r#"(const volatile void *p) ({
                __asm__("lgdt (%0); mov %k1, %%ds; mov %k1, %%es; mov %k1, %%fs; mov %k1, %%gs; mov %k1, %%ss"
                    : : "r"(p), "r"(0x10) : "memory");
                if (sizeof p == 4) __asm__("ljmp $8, $1f; 1:");
                else __asm__("sub $128, %%rsp; push $8; lea 1f(%%rip), %%rax; push %%rax; lretq; 1: add $128, %%rsp" : : : "rax");
            })"#,
    ),
    (
        "thread_pointer",
        r#"() ({ void *self;
                if (sizeof self == 8) __asm__ volatile("mov %%fs:0, %0" : "=r"(self));
                else __asm__ volatile("mov %%gs:0, %0" : "=r"(self));
                self; })"#,
    ),
    (
        "unwind_init",
        r#"() ({
                if (sizeof(void *) == 8) __asm__ volatile("" : : "r"(__builtin_frame_address(0)) : "rbx", "r12", "r13", "r14", "r15");
                else __asm__ volatile("" : : "r"(__builtin_frame_address(0)) : "ebx", "esi", "edi");
            })"#,
    ),
    ("dwarf_sp_column", "() sizeof(void *) == 8 ? 7u : 4u"),
    ("eh_return_data_regno", "(unsigned index) index > 1 ? -1 : (int) (sizeof(void *) == 8 ? index : 2 * index)"),
    ("cpu_init", "() ({ int __cpu_indicator_init(void); (void) __cpu_indicator_init(); })"),
    ("ia32_crc32qi", "(sum, data) (unsigned) __builtin_x86_crc32_8(sum, data)"),
    ("ia32_crc32hi", "(sum, data) (unsigned) __builtin_x86_crc32_16(sum, data)"),
    ("ia32_crc32si", "(unsigned sum, data) __builtin_x86_crc32(sum, data)"),
    ("ia32_crc32di", "(unsigned long long sum, data) __builtin_x86_crc32(sum, data)"),
    ("ia32_cvtpd2ps", "(a) (float __attribute__((__vector_size__(16)))) __builtin_x86_cvtpd2ps(a)"),
    ("ia32_emms", r#"() ({ __asm__("emms"); })"#),
    ("ia32_lfence", r#"() ({ __asm__("lfence" : : : "memory"); })"#),
    ("ia32_mfence", r#"() ({ __asm__("mfence" : : : "memory"); })"#),
    ("ia32_sfence", r#"() ({ __asm__("sfence" : : : "memory"); })"#),
    ("ia32_pmovmskb", "(a) __builtin_x86_pmovmskb((long long __attribute__((__vector_size__(16)))) {(long long) a})"),
    ("ia32_pmovmskb128", "(a) __builtin_x86_pmovmskb(a)"),
    ("ia32_pause", r#"() ({ __asm__("pause" : : : "memory"); })"#),
    (
        "ia32_rdtsc",
        r#"() ({ unsigned a, d; __asm__ volatile("rdtsc" : "=a"(a), "=d"(d)); (unsigned long long) d << 32 | a; })"#,
    ),
];
