//! The flags and attributes that kernels and firmware ask for: docs/kernel-code.md.

pub mod common;

use common::{AARCH64, I386, MACHINES, Machine, RISCV64, Scratch, X86_64};
use pretty_assertions::assert_eq;

const TRANSFERS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/kernel_code/transfers.c");
const LEVELS: [&str; 2] = ["-O0", "-O2"];

/// Builds `a.c` with each compiler, and checks that both print `expected`.
#[track_caller]
fn assert_prints(machine: Machine, flags: &str, source: &str, expected: &str) {
    let scratch = Scratch::new();
    scratch.write("a.c", source);
    for (compiler, level) in [(machine.gcc, "-O2"), (machine.tc, "-O0"), (machine.tc, "-O2")] {
        let line = format!("{compiler} {level} {flags} a.c; {} ./a.out", machine.runner);
        assert_eq!(scratch.run(&line), expected, "{line}");
    }
}

fn listing(flags: &str, source: &str) -> String {
    let scratch = Scratch::new();
    scratch.write("a.c", source);
    scratch.run(&format!("tc cc {flags} -S a.c -o -")).replace('\t', " ")
}

#[test]
fn programs_do_the_same_under_flags_that_change_calls_and_frames() {
    let for_all = "-fzero-call-used-regs=all -ftrivial-auto-var-init=pattern";
    let cases = [
        (X86_64, "-mindirect-branch=thunk -mfunction-return=thunk -mharden-sls=all -fno-plt"),
        (X86_64, "-mcmodel=large -fno-pie -no-pie -ffixed-r15 -ffixed-rbx -mstackrealign"),
        (X86_64, "-mcmodel=large -fcf-protection -pg -mfentry"),
        (X86_64, "-pg -fstack-protector-all -fzero-call-used-regs=used-gpr"),
        (X86_64, for_all),
        (I386, "-mindirect-branch=thunk-inline -mfunction-return=thunk-inline -mstackrealign -ffixed-ebp"),
        (I386, for_all),
        (AARCH64, "-mbranch-protection=standard -ffixed-r9 -ffixed-x18"),
        (AARCH64, "-mbranch-protection=pac-ret+leaf -mcmodel=tiny -pg"),
        (AARCH64, "-mcmodel=large -fno-pie -no-pie"),
        (AARCH64, for_all),
        (RISCV64, "-ffixed-gp -ffixed-s1 -ffixed-t6 -pg"),
        (RISCV64, for_all),
    ];
    let scratch = Scratch::new();
    let expected = scratch.run(&format!("gcc {TRANSFERS}; ./a.out"));
    for (Machine { tc, runner, .. }, flags) in cases {
        for level in LEVELS {
            let line = format!("{tc} {level} {flags} {TRANSFERS}; {runner} ./a.out");
            assert_eq!(scratch.run(&line), expected, "{line}");
        }
    }
}

#[test]
fn thunks_leave_no_indirect_branch_or_return() {
    let scratch = Scratch::new();
    for width in ["-m64", "-m32 -mregparm=3"] {
        for level in LEVELS {
            let thunks = "-mindirect-branch=thunk-extern -mfunction-return=thunk-extern";
            let code = scratch
                .run(&format!("tc cc {width} {level} {thunks} -fno-pie -c {TRANSFERS}; objdump -dr transfers.o"));
            let is_plain = |line: &&str| {
                line.contains('*') && line.contains("\tcall") || line.contains("\tjmp    *") || line.contains("\tret")
            };
            assert_eq!(code.lines().find(is_plain), None, "{width} {level}");
            assert!(code.contains("__x86_indirect_thunk_") && code.contains("__x86_return_thunk"));
        }
    }
    let kept = "__attribute__((indirect_branch(\"keep\"), function_return(\"keep\"))) int f(int (*g)(void)) { return g() + 1; }";
    assert!(!listing("-mindirect-branch=thunk-extern -mfunction-return=thunk-extern", kept).contains("thunk"));
}

/// The loader enforces BTI only in a program all of whose objects have the mark, so this one has no library.
#[test]
fn aarch64_code_runs_where_landings_and_signatures_are_checked() {
    let scratch = Scratch::new();
    scratch.write(
        "a.c",
        r#"
        __attribute__((noinline)) static int choose(int n) {
            static void *const labels[] = {&&one, &&two};
            switch (n) { case 0: n += 3; case 1: n *= 5; case 2: n ^= 9; case 3: n += n >> 1; case 4: goto *labels[n & 1]; }
            one: return n;
            two: return n + 1;
        }
        int (*volatile chooser)(int) = choose;
        __attribute__((noinline)) int pass_on(int n) { return chooser(n); }
        void _start(void) {
            register long status __asm__("x0") = pass_on(3) != 4;
            __asm__ volatile("mov x8, 93; svc 0" : : "r"(status));
        }"#,
    );
    for level in LEVELS {
        let flags = "--target=aarch64-linux-gnu -mbranch-protection=standard -nostdlib -static";
        let notes = scratch.run(&format!("tc cc {level} {flags} a.c; qemu-aarch64 -cpu max a.out; readelf -n a.out"));
        assert!(notes.contains("BTI, PAC"), "{notes}");
    }
}

#[test]
fn only_what_an_indirect_branch_can_reach_gets_endbr() {
    let source = "__attribute__((noinline)) static int f(int *p) { return *p; }
        int g(int *p) { static void *to[] = {&&a, &&b}; goto *to[*p]; a: return f(p) + 1; b: return 0; }";
    let code = listing("-O2 -fcf-protection=branch", source);
    assert_eq!(code.matches("endbr64").count(), 3, "{code}");
    assert!(!code.contains(".byte 0x3e") && !code.contains("notrack"));
}

#[test]
fn the_guard_is_where_the_flags_say() {
    let source = "void use(char *); void f(void) { char bytes[16]; use(bytes); }";
    let tls = "-mstack-protector-guard=tls -mstack-protector-guard-reg";
    for (flags, wanted) in [
        ("-fno-pie -mcmodel=kernel".into(), &["%gs:40"][..]),
        (format!("{tls}=gs -mstack-protector-guard-offset=0x18"), &["%gs:24"]),
        (format!("-m32 -fno-pie {tls}=fs -mstack-protector-guard-symbol=canary"), &["%fs:canary"]),
        (format!("--target=riscv64-elf {tls}=tp -mstack-protector-guard-offset=1400"), &["tp", "1400("]),
        (format!("--target=aarch64-elf {tls}=sp_el0 -mstack-protector-guard-offset=1400"), &["sp_el0", "1400]"]),
    ] {
        let code = listing(&format!("-O2 -fstack-protector {flags}"), source);
        assert!(wanted.iter().all(|text| code.contains(text)), "{flags}\n{code}");
    }
}

#[test]
fn registers_are_wiped_but_for_the_result() {
    let source = r#"
        #include <stdio.h>
        __attribute__((noipa, zero_call_used_regs("used-gpr"))) long mix(long a, long b) { return a * b + 1; }
        int main(void) {
            long result, first = 6, second = 7;
            __asm__ volatile("sub $128, %%rsp; call mix; add $128, %%rsp" : "=a"(result), "+D"(first), "+S"(second)
                             : : "rcx", "rdx", "r8", "r9", "r10", "r11", "memory");
            printf("%ld %ld %ld\n", result, first, second);
        }"#;
    assert_prints(X86_64, "", source, "43 0 0\n");
}

#[test]
fn variables_without_initializers_are_filled() {
    let source = r#"
        #include <stdio.h>
        __attribute__((noipa)) void show(void *start, int size) {
            unsigned char *bytes = start;
            printf("%02x%02x ", bytes[0], bytes[size - 1]);
            __builtin_memset(start, 7, size);
        }
        int main(int count, char **words) {
            for (int round = 0; round < 2; round++) {
                short a; double b; void *c; struct { char bytes[300]; } d; char e[count + 20]; long long f[2];
                show(&a, 2), show(&b, 8), show(&c, sizeof c), show(&d, 300), show(e, sizeof e), show(f, 16);
            }
        }"#;
    for machine in MACHINES {
        assert_prints(machine, "-ftrivial-auto-var-init=zero", source, &"0000 ".repeat(12));
    }
    assert_prints(X86_64, "-ftrivial-auto-var-init=pattern", source, &"fefe ".repeat(12));
}

#[test]
fn tracers_are_called_and_their_calls_recorded() {
    let source = r#"
        #include <stdio.h>
        extern long __start___mcount_loc[], __stop___mcount_loc[];
        int calls;
        __asm__(".text; __fentry__: incl calls(%rip); ret");
        __attribute__((noipa)) int traced(int n) { return n + 1; }
        __attribute__((no_instrument_function)) int main(void) {
            int sum = traced(1) + traced(2);
            printf("%d %d %d\n", sum, *(volatile int *) &calls, __start___mcount_loc[0] == (long) traced);
        }"#;
    assert_prints(X86_64, "-pg -mfentry -mrecord-mcount -fno-pie -no-pie", source, "5 2 1\n");
}

/// A program may use `iretq` to return to its own privilege level.
#[test]
fn x86_handlers_get_the_processors_state_and_change_no_register() {
    let source = r#"
        #include <stdio.h>
        struct state { unsigned long ip, cs, flags, sp, ss; };
        long seen, alignment;
        __attribute__((noipa)) void scramble(void) {
            alignment |= (long) __builtin_frame_address(0) % 16;
            __asm__ volatile("xor %%eax, %%eax; xor %%r9d, %%r9d" : : : "rax", "r9");
        }
        __attribute__((interrupt)) void fault(struct state *state, unsigned long code) {
            seen += code, state->ip += 2;
            scramble();
        }
        __attribute__((interrupt)) void tick(struct state *state) { seen += 100, state->ip += 2; }
        __attribute__((no_caller_saved_registers, noipa)) int careful(void) { scramble(); return 3; }
        #define RAISE(handler) "mov %%rsp, %%rdx; and $-16, %%rsp; mov %%ss, %%ecx; push %%rcx; push %%rdx; pushf;" \
            "mov %%cs, %%ecx; push %%rcx; lea 1f(%%rip), %%rcx; push %%rcx;" handler "; 1: ud2;"
        int main(void) {
            long first = 5;
            register long second __asm__("r9") = 6;
            __asm__ volatile(RAISE("push $23; jmp fault") RAISE("jmp tick") "push %0; push %0; call careful; pop %0; pop %0"
                             : "+a"(first), "+r"(second) : : "rcx", "rdx", "memory");
            printf("%ld %ld %ld %ld\n", first, second, seen, alignment);
        }"#;
    assert_prints(X86_64, "-mgeneral-regs-only -mno-red-zone -w", source, "5 6 123 0\n");
}

#[test]
fn riscv_handlers_save_what_they_change() {
    let source = "volatile int ticks; void g(void);
        __attribute__((interrupt)) void small(void) { ticks++; }
        __attribute__((interrupt(\"supervisor\"))) void large(void) { g(); }";
    let code = listing("--target=riscv64-elf -O2", source);
    let (small, large) = code.split_once("large:").unwrap();
    assert!(small.contains("mret") && small.matches(" sd ").count() == 2, "{small}");
    // The psABI has 16 general registers that calls may change, and 20 floating-point ones.
    assert!(
        large.contains("sret") && large.matches(" sd ").count() == 16 && large.matches(" fsd ").count() == 20,
        "{large}"
    );
}

#[test]
fn naked_functions_are_only_their_asm() {
    let bodies = [
        "lea 1(%%rdi), %%eax; ret",
        "mov 4(%%esp), %%eax; inc %%eax; ret",
        "addi a0, a0, 1; ret",
        "add w0, w0, 1; ret",
    ];
    let scratch = Scratch::new();
    for (Machine { tc, runner, .. }, body) in MACHINES.into_iter().zip(bodies) {
        let next = format!("__attribute__((naked)) static int next(int n) {{ __asm__(\"{body}\" : ); }}");
        scratch.write("a.c", next + "int main(void) { return next(4) + next(5) - 11; }");
        for level in LEVELS {
            scratch.run(&format!("{tc} {level} -g -fstack-protector-all a.c; {runner} ./a.out"));
        }
    }
    scratch.write("b.c", "void g(char *); __attribute__((naked)) void f(void) { char bytes[9]; g(bytes); }");
    assert!(scratch.fail("tc cc -c b.c").contains("needs a frame"));
}

#[test]
fn i386_conventions_agree_with_gccs() {
    let scratch = Scratch::new();
    let types = "struct two { short a, b; }; struct eight { char a; int b; }; struct odd { char a[3], b; };
        struct three { int a, b, c; };
        struct two two(int); struct eight eight(int, int); struct odd odd(int); long long shift(long long, long long);
        __attribute__((cdecl)) int plain(int); __attribute__((ms_abi)) struct three microsoft(int); int many(int, ...);";
    scratch.write("types.h", types).write(
        "callee.c",
        "struct two two(int n) { return (struct two){n, n + 1}; }
        struct eight eight(int a, int b) { return (struct eight){a, b}; }
        struct odd odd(int n) { return (struct odd){{n}, n}; }
        long long shift(long long a, long long b) { return a >> b; }
        __attribute__((cdecl)) int plain(int n) { return n; }
        __attribute__((ms_abi)) struct three microsoft(int n) { return (struct three){n, n, n}; }
        int many(int n, ...) { return n; }",
    );
    scratch.write(
        "caller.c",
        "__attribute__((cdecl)) int main(void) {
            int sum = 0;
            for (int i = 0; i < 1000; i++)
                sum += two(1).b + eight(3, 4).b + odd(5).b + shift(6LL << 33, 33) + plain(7) + microsoft(8).c + many(9, 1);
            return sum != 41000;
        }",
    );
    let Machine { tc, gcc, runner, .. } = I386;
    for flags in ["-mrtd", "-freg-struct-return"] {
        for (callee, caller) in [(gcc, tc), (tc, gcc)] {
            let flags = format!("-O2 {flags} -include types.h -c");
            scratch.run(&format!(
                "{callee} {flags} callee.c; {caller} {flags} caller.c; {gcc} callee.o caller.o; {runner} ./a.out"
            ));
        }
    }
}

#[test]
fn asm_may_take_the_frame_pointer_where_it_is_free() {
    let source = r#"
        #include <stdio.h>
        __attribute__((noipa)) int named(int sum) {
            register int seventh __asm__("ebp") = 7;
            __asm__ volatile("add %%ebp, %0" : "+a"(sum) : "r"(seventh));
            return sum;
        }
        __attribute__((noipa)) int crowded(int a, int b) {
            int c;
            __asm__ volatile("mov %%esp, %0; add %2, %1" : "=&r"(c), "+r"(a) : "r"(b) : "eax", "ebx", "ecx", "edx");
            return a;
        }
        int main(void) { printf("%d\n", named(crowded(3, -2))); }"#;
    assert_prints(I386, "-fno-pie -no-pie -fomit-frame-pointer", source, "8\n");
}

#[test]
fn a_global_register_may_follow_functions_that_would_have_used_it() {
    for (machine, register) in [(X86_64, "rbx"), (RISCV64, "s1"), (AARCH64, "x19")] {
        let source = format!(
            r#"void count(void);
            __attribute__((noipa)) int repeat(int n) {{ int sum = 0; while (n--) count(), sum += n; return sum; }}
            register long counter __asm__("{register}");
            __attribute__((noipa)) void count(void) {{ counter++; }}
            int main(void) {{ long old = counter; counter = 0; int sum = repeat(5); sum += counter; counter = old; return sum - 15; }}"#
        );
        assert_prints(machine, "", &source, "");
    }
}

/// Linux relies on it: such a function may be in a section that is discarded.
#[test]
fn an_empty_function_is_not_called_beside_a_global_register() {
    let source = r#"register unsigned long stack __asm__("rsp");
        static __attribute__((noinline)) void empty(void) {}
        void caller(void) { empty(); }"#;
    assert!(!listing("-O2", source).contains("empty"));
}

#[test]
fn variadic_calls_may_leave_rax_alone_without_sse() {
    let source = "void say(const char *, ...); void f(const char *text) { say(text, 1); }";
    assert!(!listing("-O2 -mskip-rax-setup -mno-sse", source).contains("%eax"));
    assert!(listing("-O2 -mskip-rax-setup", source).contains("%eax"));
}

/// U-Boot's EFI programs run such a `switch` to relocate themselves, when no table would work yet.
#[test]
fn four_cases_earn_no_jump_table() {
    let source = "void f(int tag, int *out) {
        switch (tag) { case 17: out[0] = 1; break; case 18: out[2]++; break; case 19: out[1]--; break; case 7: out[3] = 9; break; case 8: break; } }";
    assert!(!listing("-m32 -Os -fno-pie", source).contains(".rodata"));
}

#[test]
fn a_short_loop_over_constants_is_folded_in_small_code() {
    let source = r#"void too_long(void) __attribute__((error("")));
        static const unsigned char lengths[] = {3, 9, 4, 1};
        static unsigned total(void) { unsigned sum = 1; for (int i = 0; i < sizeof lengths; i++) sum += lengths[i]; return sum; }
        __attribute__((cold)) void start(void) { if (total() != 18) too_long(); }"#;
    for level in ["-Os", "-O1", "-O2"] {
        assert!(!listing(level, source).contains("too_long"));
    }
}

#[test]
fn a_function_that_checks_its_argument_is_inlined_into_small_code() {
    let source = r#"void unknown(void) __attribute__((error(""))); void use(int);
        static inline void checked(int n) { if (!__builtin_constant_p(n)) unknown(); use(n), use(n + 1), use(n + 2); }
        __attribute__((cold)) void start(void) { checked(1); checked(2); }"#;
    for level in ["-Os", "-O2"] {
        assert!(!listing(level, source).contains("unknown"));
    }
}

/// objtool follows such calls, and warns of any code after them.
#[test]
fn a_function_never_returns_if_its_callee_does_not() {
    let source = r#"void after(void);
        static __attribute__((noinline)) void stop(int n) { __asm__ volatile("ud2" : : "r"(n)); __builtin_unreachable(); }
        static __attribute__((noinline)) void fail(int n) { stop(n + 1); }
        void check(int n) { fail(n); after(); }"#;
    assert!(!listing("-O2", source).contains("after"));
}

/// Linux loads no module that has one.
#[test]
fn an_address_from_a_constant_table_needs_no_got_on_aarch64() {
    let source = "extern int a, b; static int *const table[] = {&a, &b}; int *second(void) { return table[1]; }";
    assert!(!listing("--target=aarch64-linux-gnu -O2 -fno-pie", source).contains(":got:"));
}

#[test]
fn the_language_follows_the_flags_of_firmware() {
    let source = r#"
        #include <stddef.h>
        #include <stdio.h>
        struct inner { int a, b; };
        typedef union { int c; } other;
        struct outer { struct inner; other; } outer = {.b = 2, .c = 3};
        int main(void) {
            wchar_t text[] = L"a\U0001F600";
            printf("%zu %x %d %d %d\n", sizeof text, text[1], __WCHAR_MAX__, outer.b + outer.c, __builtin_isdigit(outer.c + '0'));
        }"#;
    assert_prints(X86_64, "-fshort-wchar -fms-extensions", source, "8 d83d 65535 5 1\n");
}

#[test]
fn definitions_keep_their_order_and_place() {
    let source = r#"
        #include <stdio.h>
        __asm__(".pushsection .data; first: .long 1; .popsection");
        static int unused = 2;
        int zero = 0;
        __asm__(".pushsection .data; .long 4; .popsection");
        int last = 5;
        extern int first[];
        int main(void) { for (int i = 0; i < 5; i++) printf("%d", first[i]); }"#;
    assert_prints(X86_64, "-fno-toplevel-reorder -fno-zero-initialized-in-bss", source, "12045");
}

#[test]
fn retained_symbols_survive_the_linker_and_statics_of_unused_inline_functions_do_not() {
    let scratch = Scratch::new();
    scratch.write(
        "a.c",
        r#"__attribute__((used, retain)) static int kept = 1; int dropped = 2; extern int key;
        static inline void never(void) { static void *unwanted __attribute__((used, section("keys"))) = &key; }
        static inline void inner(void) { static int wanted __attribute__((used, retain, section("keys"))) = 3; }
        static inline void outer(void) { inner(); }
        int main(void) { outer(); }"#,
    );
    for compiler in ["gcc -O2", "tc cc -O0", "tc cc -O2"] {
        let names = scratch.run(&format!("{compiler} -fdata-sections -Wl,--gc-sections a.c; nm a.out"));
        let found = [" kept", " wanted", " dropped", " unwanted"].map(|name| names.contains(name));
        assert_eq!(found, [true, true, false, false], "{compiler}");
    }
}

#[test]
fn frames_are_reported() {
    let scratch = Scratch::new();
    scratch.write("a.c", "void g(char *);\nvoid large(void) { char b[4000]; g(b); }\nvoid open(int n) { char b[n]; g(b); }\nvoid none(void) {}\n");
    let messages = scratch.run("tc cc -O2 -Wframe-larger-than=1024 -fstack-usage -c a.c -o b.o 2>&1");
    assert!(
        messages.contains("a.c:2:6: warning: the frame size of 4000 bytes") && messages.matches("warning").count() == 1
    );
    let report = String::from_utf8(scratch.read("b.su")).unwrap();
    let lines: Vec<_> = report.lines().collect();
    assert_eq!([lines[0], lines[2]], ["a.c:2:6:large\t4016\tstatic", "a.c:4:6:none\t8\tstatic"]);
    assert!(lines[1].ends_with("dynamic"));
    assert_eq!(scratch.fail("tc cc -O2 -Werror=stack-usage=100 -c a.c").matches("error: stack usage").count(), 2);
}

#[test]
fn a_failed_check_at_compile_time_names_its_own_line() {
    let scratch = Scratch::new();
    scratch.write(
        "a.c",
        "void failed(void) __attribute__((error(\"too large\")));
        static inline void check(int n) {
            if (n > 3) failed();
        }
        void good(void) { check(1); }
        void bad(void) { check(5); }",
    );
    let messages = scratch.fail("tc cc -O2 -c a.c");
    assert!(
        messages.starts_with("a.c:3:") && messages.contains("too large") && messages.contains("'bad'"),
        "{messages}"
    );
    assert!(!messages.contains("'good'"));
}

#[test]
fn what_cannot_be_honoured_is_refused() {
    let scratch = Scratch::new();
    scratch.write("a.c", "int main(void) {}").write("b.S", "#define JOIN(a, b) a/**/b\n");
    for (arguments, reason) in [
        ("-ffixed-rax a.c", "cannot do without"),
        ("-ffixed-r99 a.c", "unknown register"),
        ("--target=aarch64-elf -ffixed-x16 -c a.c", "cannot do without"),
        ("--target=aarch64-elf -mbranch-protection=pac-ret+b-key -c a.c", "A key"),
        ("--target=riscv64-elf -mcmodel=large -c a.c", "not for riscv64"),
        ("--target=riscv64-elf -mstack-protector-guard=tls -c a.c", "needs its"),
        ("-mindirect-branch=thunk -fcf-protection a.c", "shadow stack"),
        ("-pg -mrecord-mcount a.c", "-mfentry"),
        ("-m32 -mrtd a.c", "-nostdlib"),
        ("-traditional -c b.S", "traditional"),
    ] {
        let message = scratch.fail(&format!("tc cc {arguments}"));
        assert!(message.contains(reason), "{arguments}: {message}");
    }
}
