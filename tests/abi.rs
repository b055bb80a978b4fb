//! Calls between tc's code and gcc's, in both directions, through seeded random signatures.
//!
//! `TC_ABI_SEEDS=100 cargo test --test abi` tries more of them.

pub mod common;

use std::fmt::Write;

use common::{Machine, Scratch};
use fastrand::Rng;

const FUNCTIONS_PER_SEED: usize = 120;

struct Abi {
    machine: Machine,
    /// For both compilers.
    flags: &'static str,
    /// If gcc has no library for these flags.
    linker: Option<&'static str>,
    extra_scalars: &'static [&'static str],
    conventions: &'static [&'static str],
}

const X86_64: Abi = Abi {
    machine: common::X86_64,
    flags: "",
    linker: None,
    extra_scalars: &["__int128", "__float128"],
    conventions: &[""],
};

const AVX: Abi = Abi { flags: "-march=sandybridge", ..X86_64 };

const MICROSOFT: Abi = Abi { extra_scalars: &["__float128"], conventions: &["ms_abi", "ms_abi", "sysv_abi"], ..X86_64 };

const I386: Abi = Abi {
    machine: common::I386,
    flags: "",
    linker: None,
    extra_scalars: &["__float128"],
    conventions: &["", "", "", "stdcall", "fastcall", "regparm(1)", "regparm(2)", "regparm(3)", "stdcall, regparm(2)"],
};

const I386_AVX: Abi = Abi { flags: "-mavx -mno-mmx", ..I386 };

const LP64D: Abi = Abi {
    machine: common::RISCV64,
    flags: "",
    linker: None,
    extra_scalars: &["__int128", "float", "double"],
    conventions: &[""],
};

const LP64: Abi = Abi { flags: "-march=rv64gc -mabi=lp64", linker: Some("tc cc --target=riscv64-linux-tc"), ..LP64D };

const ILP32D: Abi =
    Abi { machine: common::RISCV32, linker: Some(common::RISCV32.tc), extra_scalars: &["float", "double"], ..LP64D };

const ILP32F: Abi = Abi { flags: "-march=rv32imafc -mabi=ilp32f", ..ILP32D };

/// Floats are computed in their own registers, but passed in the others.
const ILP32: Abi = Abi { flags: "-march=rv32gc -mabi=ilp32", ..ILP32D };

const AAPCS64: Abi = Abi { machine: common::AARCH64, ..LP64D };

const SCALARS: &[&str] = &[
    "signed char",
    "unsigned char",
    "short",
    "unsigned short",
    "int",
    "long",
    "long long",
    "void *",
    "float",
    "float",
    "double",
    "double",
    "long double",
    "_Complex short",
    "_Complex int",
    "_Complex long",
    "_Complex float",
    "_Complex double",
    "_Complex long double",
];

/// The elements of vectors, with sizes that are the same on every target.
const ELEMENTS: &[(&str, usize)] =
    &[("signed char", 1), ("short", 2), ("int", 4), ("long long", 8), ("float", 4), ("double", 8)];

/// A C type, with the path to each scalar that a value of it holds, and that scalar's type.
#[derive(Clone)]
struct Type {
    name: String,
    leaves: Vec<(String, &'static str)>,
}

impl Type {
    fn scalar(name: &'static str) -> Self {
        Self { name: name.into(), leaves: vec![(String::new(), name)] }
    }

    /// As it is passed in place of `...`.
    fn promoted(self) -> Self {
        match self.name.as_str() {
            "float" => Self::scalar("double"),
            name if name.ends_with("char") || name.ends_with("short") => Self::scalar("int"),
            _ => self,
        }
    }
}

struct Generator {
    rng: Rng,
    abi: &'static Abi,
    /// The type to come is that of an argument that `va_arg` reads.
    is_unnamed: bool,
    records: usize,
    header: String,
    caller: String,
    callee: String,
}

impl Generator {
    fn any_type(&mut self, depth: u32) -> Type {
        if depth > 0 && self.rng.u8(..5) < 2 {
            return self.record(depth - 1);
        }
        if self.rng.u8(..7) == 0 {
            return self.vector();
        }
        let scalars: Vec<_> = SCALARS.iter().chain(self.abi.extra_scalars).collect();
        Type::scalar(scalars[self.rng.usize(..scalars.len())])
    }

    fn vector(&mut self) -> Type {
        let (element, element_size) = *self.rng.choice(ELEMENTS).unwrap();
        // gcc's `va_arg` disagrees with its own callers on vectors of one element, and crashes on some of 32 bytes.
        let (least, most) = if self.is_unnamed { (2 * element_size, 16) } else { (element_size, 32) };
        let size = (1 << self.rng.u8(..6)).clamp(least, most);
        self.records += 1;
        let name = format!("vector{}", self.records);
        writeln!(self.header, "typedef {element} {name} __attribute__((vector_size({size})));").unwrap();
        Type { name, leaves: (0..size / element_size).map(|lane| (format!("[{lane}]"), element)).collect() }
    }

    fn record(&mut self, depth: u32) -> Type {
        let is_union = self.rng.u8(..6) == 0;
        let (mut members, mut leaves) = (String::new(), Vec::new());
        for index in 0..self.rng.choice([0, 1, 1, 1, 1, 2, 2, 2, 2, 2, 3, 3, 3, 5]).unwrap() {
            let member = self.any_type(depth);
            let (suffix, paths) = match self.rng.u8(..8) {
                0 if member.name == "int" => (": 9".into(), vec![String::new()]),
                0 if member.name == "long long" => (": 40".into(), vec![String::new()]),
                1 => {
                    let length = self.rng.usize(1..=[3, 7][usize::from(member.name.ends_with("char"))]);
                    (format!("[{length}]"), (0..length).map(|element| format!("[{element}]")).collect())
                }
                2 if self.rng.bool() => ("[0]".into(), Vec::new()),
                _ => (String::new(), vec![String::new()]),
            };
            write!(members, " {} m{index}{suffix};", member.name).unwrap();
            if !is_union || index == 0 {
                for path in paths {
                    leaves.extend(member.leaves.iter().map(|(rest, ty)| (format!(".m{index}{path}{rest}"), *ty)));
                }
            }
        }
        let attribute = match self.rng.u8(..24) {
            0..=2 => "packed",
            3 => "aligned(16)",
            4 => "aligned(32)",
            _ => "",
        };
        self.records += 1;
        let name = format!("{} r{}", if is_union { "union" } else { "struct" }, self.records);
        writeln!(self.header, "{name} {{{members} }} __attribute__(({attribute}));").unwrap();
        Type { name, leaves }
    }

    /// Statements that define a variable with a random value, and others that check for that value.
    fn value(&mut self, ty: &Type, variable: &str) -> (String, String) {
        let (mut define, mut check) = (format!("    {} {variable};\n", ty.name), String::new());
        for &(ref path, scalar) in &ty.leaves {
            let number = match scalar {
                _ if scalar.starts_with("_Complex") => format!("{}.5 + {}.0i", self.rng.i16(..), self.rng.u8(..)),
                "float" | "double" | "long double" | "__float128" => format!("{}.25", self.rng.i16(..)),
                "int" | "long long" if !path.is_empty() => self.rng.i8(..).to_string(),
                "__int128" => format!("(__int128){}ull << 60 | 77", self.rng.u64(..)),
                _ => format!("({scalar}){}ull", self.rng.u64(..)),
            };
            writeln!(define, "    {variable}{path} = {number};").unwrap();
            writeln!(check, "    CHECK({variable}{path} == ({scalar})({number}));").unwrap();
        }
        (define, check)
    }

    fn function(&mut self, index: usize) {
        self.is_unnamed = false;
        let (result, count) = (self.any_type(2), self.rng.usize(..14));
        let named = if count > 1 && self.rng.u8(..4) == 0 { self.rng.usize(1..count) } else { count };
        let convention = *self.rng.choice(self.abi.conventions).unwrap();
        let va = if convention == "ms_abi" { "__builtin_ms_va" } else { "va" };
        let (mut parameters, mut arguments) = (Vec::new(), Vec::new());
        let (mut setup, mut body) = (String::new(), String::new());
        for position in 0..count {
            self.is_unnamed = position >= named;
            let (ty, variable) = (self.any_type(2), format!("a{position}"));
            let ty = if position + 1 >= named && named < count { ty.promoted() } else { ty };
            if position == named {
                writeln!(body, "    {va}_list list;\n    {va}_start(list, a{});", named - 1).unwrap();
            }
            if position < named {
                parameters.push(format!("{} {variable}", ty.name));
            } else {
                writeln!(body, "    {0} {variable} = {va}_arg(list, {0});", ty.name).unwrap();
            }
            let (define, check) = self.value(&ty, &variable);
            (setup, body) = (setup + &define, body + &check);
            arguments.push(variable);
        }
        parameters
            .extend([(named < count, "..."), (count == 0, "void")].iter().filter(|row| row.0).map(|row| row.1.into()));
        let head = format!("__attribute__(({convention})) {} f{index}({})", result.name, parameters.join(", "));
        let (define, check) = self.value(&result, "r");
        let call = format!("{} r = f{index}({})", result.name, arguments.join(", "));
        writeln!(self.header, "{head};").unwrap();
        writeln!(self.callee, "{head} {{\n{body}{define}    return r;\n}}").unwrap();
        writeln!(self.caller, "void call{index}(void) {{\n{setup}    {call};\n{check}}}").unwrap();
    }
}

fn write_sources(scratch: &Scratch, abi: &'static Abi, seed: u64) {
    let header = "#include <stdarg.h>
int printf(const char *, ...);
#ifdef __tc__
#define __builtin_ms_va_arg va_arg
#else // Outside Windows, gcc's va_arg does not know what its callers pass by reference.
#define __builtin_ms_va_arg(list, T) (sizeof(T) < 9 && 0x116 >> sizeof(T) % 16 & 1 ? *(T *) ((list += 8) - 8) : *va_arg(list, T *))
#endif
#define CHECK(truth) ((truth) || printf(\"%s: %s\\n\", __func__, #truth))\n";
    let include = String::from("#include \"abi.h\"\n");
    let (rng, caller, callee) = (Rng::with_seed(seed), include.clone(), include);
    let mut generator = Generator { rng, abi, records: 0, is_unnamed: false, header: header.into(), caller, callee };
    (0..FUNCTIONS_PER_SEED).for_each(|index| generator.function(index));
    let calls: String = (0..FUNCTIONS_PER_SEED).map(|index| format!("    call{index}();\n")).collect();
    writeln!(generator.caller, "int main(void) {{\n{calls}    printf(\"done\\n\");\n    return 0;\n}}").unwrap();
    scratch.write("abi.h", generator.header).write("caller.c", generator.caller).write("callee.c", generator.callee);
}

fn cross_call(abi: &'static Abi) {
    let Abi { machine: Machine { tc, gcc, runner, .. }, flags, linker, .. } = abi;
    for seed in 0..std::env::var("TC_ABI_SEEDS").map_or(2, |count| count.parse().unwrap()) {
        let scratch = Scratch::new();
        write_sources(&scratch, abi, seed);
        // An optimised caller relies on preserved registers. gcc 12's optimised `va_arg` crashes on aligned structs.
        for (ours, theirs, level) in [("caller", "callee", "-O0"), ("callee", "caller", "-O1")] {
            let own_level = ["-O0", "-O2"][seed as usize % 2];
            let build =
                format!("{tc} {flags} {own_level} -w -c {ours}.c; {gcc} {flags} -w -Wno-psabi {level} -c {theirs}.c");
            assert_eq!(
                scratch.run(&format!("{build}; {} {flags} *.o -o test; {runner} ./test", linker.unwrap_or(gcc))),
                "done\n",
                "seed {seed}, with tc's {ours}"
            );
        }
    }
}

#[test]
fn x86_64_calls_agree_with_gcc() {
    cross_call(&X86_64);
}

#[test]
fn calls_with_avx_agree_with_gcc() {
    cross_call(&AVX);
}

#[test]
fn microsoft_calls_agree_with_gcc() {
    cross_call(&MICROSOFT);
}

#[test]
fn microsoft_functions_preserve_more_registers() {
    let scratch = Scratch::new();
    let callee = r#"static __attribute__((noinline)) void wreck(void) {
            __asm__ volatile("xor %%esi, %%esi; xor %%edi, %%edi; pxor %%xmm6, %%xmm6; pxor %%xmm15, %%xmm15" ::: "rsi", "rdi", "xmm6", "xmm15");
        }
        __attribute__((ms_abi)) void calls(void) { wreck(); }
        __attribute__((ms_abi)) void grows(long size) { ((volatile char *) __builtin_alloca(size))[0] = 0; wreck(); }
        __attribute__((ms_abi)) void clobbers(void) { __asm__ volatile("xor %%edi, %%edi; pxor %%xmm15, %%xmm15" ::: "rdi", "xmm15"); }
        struct big { char bytes[999]; };
        __attribute__((ms_abi)) void copies(struct big *to) { to[0] = to[1]; }
        void through(__attribute__((ms_abi)) void (*function)(long)) { function(100); }"#;
    let caller = r#"__attribute__((ms_abi)) void calls(void), grows(long), clobbers(void), copies(void *);
        void through(void *);
        int main(void) {
            static char bytes[2000];
            through(grows);
            register long a __asm__("rsi") = 1, b __asm__("rdi") = 2;
            register double c __asm__("xmm6") = 3, d __asm__("xmm15") = 4;
            __asm__ volatile("" : "+r"(a), "+r"(b), "+x"(c), "+x"(d));
            calls(), grows(100), clobbers(), copies(bytes);
            __asm__ volatile("" : "+r"(a), "+r"(b), "+x"(c), "+x"(d));
            return a != 1 || b != 2 || c != 3 || d != 4;
        }"#;
    scratch.write("callee.c", callee).write("caller.c", caller);
    scratch.run("for level in 0 2; do tc cc -O$level -c callee.c; gcc -O2 caller.c callee.o -o test; ./test; done");
}

#[test]
fn i386_calls_agree_with_gcc() {
    cross_call(&I386);
}

#[test]
fn i386_calls_with_vector_registers_agree_with_gcc() {
    cross_call(&I386_AVX);
}

#[test]
fn riscv64_calls_agree_with_gcc() {
    cross_call(&LP64D);
}

#[test]
fn riscv32_calls_agree_with_gcc() {
    [&ILP32D, &ILP32F, &ILP32].into_iter().for_each(cross_call);
}

#[test]
fn aarch64_calls_agree_with_gcc() {
    cross_call(&AAPCS64);
}

#[test]
fn soft_float_calls_agree_with_gcc() {
    cross_call(&LP64);
}

#[test]
fn nested_records_and_packed_arrays_are_classified_as_by_gcc() {
    let types = "union spilled { struct { long a, b; } pair; union { long double real; long low; } inner; };
        union kept { long double real; struct { float a; int b; long c; } mixed; };
        struct odd { struct __attribute__((packed)) { float a; char b; } items[3]; };
        long sum(union spilled, union kept, struct odd, long);";
    let callee = "long sum(union spilled a, union kept b, struct odd c, long d) {
        return a.pair.b + b.mixed.c + c.items[2].b + d;
    }";
    let caller = "int main(void) {
        return sum((union spilled){{1, 200}}, (union kept){.mixed.c = 30}, (struct odd){.items[2].b = 4}, 1000) != 1234;
    }";
    let scratch = Scratch::new();
    scratch.write("callee.c", [types, callee].concat()).write("caller.c", [types, caller].concat());
    scratch.run("tc cc -c callee.c; gcc -Wno-psabi caller.c callee.o -o test; ./test");
}

#[test]
fn vectors_of_one_wide_element_are_passed_as_by_gcc() {
    let types = "typedef __int128 integer __attribute__((vector_size(16)));
        typedef long double real __attribute__((vector_size(16)));
        union words { integer vector; long word[2]; };
        __attribute__((ms_abi)) real sum(integer, real, int);
        long upper(integer, union words);";
    let callee = "__attribute__((ms_abi)) real sum(integer a, real b, int c) { return (real){a[0] + b[0] + c}; }
        long upper(integer a, union words b) { return (a[0] >> 64) + b.word[1]; }";
    let caller = "int main(void) {
        integer high = {(__int128) 2 << 64};
        return sum((integer){100}, (real){20}, 3)[0] != 123 || upper(high, (union words){high}) != 4;
    }";
    let scratch = Scratch::new();
    scratch.write("callee.c", [types, callee].concat()).write("caller.c", [types, caller].concat());
    for (ours, theirs) in [("callee", "caller"), ("caller", "callee")] {
        scratch.run(&format!("tc cc -O2 -c {ours}.c; gcc -Wno-psabi {theirs}.c {ours}.o -o test; ./test"));
    }
}

#[test]
fn vectors_that_gcc_passes_wrongly_are_refused() {
    let cases = [
        (common::X86_64, "struct { __int128 __attribute__((vector_size(16))) a; }", "one '__int128'"),
        (common::X86_64, "union { __int128 __attribute__((vector_size(16))) a; long b; }", "one '__int128'"),
        (common::AARCH64, "long double __attribute__((vector_size(16)))", "one 'long double'"),
    ];
    let scratch = Scratch::new();
    for (machine, ty, complaint) in cases {
        for code in ["void f(T t) {}", "void g(T); void f(T *p) { g(*p); }"] {
            scratch.write("a.c", format!("typedef {ty} T; {code}"));
            let message = scratch.fail(&format!("{} -c a.c", machine.tc));
            assert!(message.contains(complaint), "{message}");
        }
    }
}

#[test]
fn homogeneous_aggregates_are_found_as_by_gcc() {
    let scratch = Scratch::new();
    let types = [
        "struct { float a[2]; struct {} none; int : 0; _Complex float b; }",
        "union { double a[3]; _Complex double b; }",
        "struct { long double a[4]; }",
        "struct { float a; float none[0]; }",
        "struct __attribute__((aligned(16))) { long a, b; }",
        "struct { float __attribute__((vector_size(8))) a; char __attribute__((vector_size(8))) b; }",
        "struct { float __attribute__((vector_size(8))) a; double b; }",
        "struct { int __attribute__((vector_size(16))) a[2]; }",
        "double __attribute__((vector_size(32)))",
        "short __attribute__((vector_size(4)))",
        "struct __attribute__((packed)) { long double a[2]; }",
    ];
    let (mut header, mut callee, mut caller) = (String::from("#include <stdarg.h>\n"), String::new(), String::new());
    for (n, ty) in types.iter().enumerate() {
        writeln!(header, "typedef {ty} t{n}; t{n} f{n}(int, float, t{n}, t{n}, ...);").unwrap();
        writeln!(
            callee,
            "t{n} f{n}(int k, float x, t{n} a, t{n} b, ...) {{
                va_list list; va_start(list, b); t{n} c = va_arg(list, t{n}), d = va_arg(list, t{n});
                return k == 0 ? a : k == 1 ? b : k == 2 ? c : d;
            }}"
        )
        .unwrap();
        writeln!(
            caller,
            "for (int k = 0; k < 4; k++) {{
                t{n} v[4]; for (int i = 0; i < sizeof v; i++) ((char *)v)[i] = i % 61;
                t{n} r = f{n}(k, 1, v[0], v[1], v[2], v[3]);
                if (__builtin_memcmp(&r, v + k, sizeof r)) return {n} + 1;
            }}"
        )
        .unwrap();
    }
    scratch
        .write("callee.c", format!("{header}{callee}"))
        .write("caller.c", format!("{header}int main(void) {{ {caller} }}"));
    let Machine { tc, gcc, runner, .. } = common::AARCH64;
    for (ours, theirs, flags) in
        [("caller", "callee", "-O0"), ("callee", "caller", "-O2"), ("caller", "callee", "-mstrict-align")]
    {
        scratch.run(&format!("{tc} {flags} -c {ours}.c; {gcc} -Wno-psabi {theirs}.c {ours}.o; {runner} ./a.out"));
    }
}
