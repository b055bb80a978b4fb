//! `arm_neon.h` and `arm_acle.h`, and the flags and macros that go with them, against gcc.

pub mod common;

use std::fmt::Write;

use common::{AARCH64, Machine, Scratch};
use pretty_assertions::assert_eq;

const HEADERS: &str = "#include <arm_acle.h>\n#include <arm_neon.h>\n";
const EVERY_EXTENSION: &str = "-march=armv8.2-a+crypto+dotprod+sha3+sm4";

/// How the names start of the intrinsics of the extensions that tc lacks, besides those of half precision.
const LEFT_OUT: &str = "vcadd vcmla vmmla vusmmla vusdot vsudot vrnd32 vrnd64 __jcvt __rint __rndr";

/// Without optimisation, gcc rounds these twice.
const CORRECTIONS: &str = "#ifndef __tc__
#define vfma_n_f64(a, b, c) vfma_f64(a, b, vdup_n_f64(c))
#define vfms_n_f64(a, b, c) vfms_f64(a, b, vdup_n_f64(c))
#endif
";

struct Prototype<'a> {
    result: &'a str,
    name: &'a str,
    /// Their types.
    parameters: Vec<&'a str>,
}

impl<'a> Prototype<'a> {
    /// Reads a line that gcc writes for `-aux-info`.
    fn read(line: &'a str) -> Option<Self> {
        let (head, parameters) = line.split_once("extern ")?.1.split_once(");")?.0.split_once(" (")?;
        let (result, name) = head.rsplit_once(' ')?;
        let without_name = |parameter: &'a str| parameter.trim_end_matches(|it| it != ' ' && it != '*').trim_end();
        let is_left_out = line.contains("float16") || LEFT_OUT.split(' ').any(|start| name.starts_with(start));
        (!is_left_out).then(|| Self { result, name, parameters: parameters.split(", ").map(without_name).collect() })
    }

    /// The least and the greatest constant that the parameter at `index` takes.
    fn limits(&self, index: usize) -> [u32; 2] {
        let name = self.name;
        let types = self.parameters.iter().chain([&self.result]);
        let narrowest = types.filter_map(|ty| numbers(ty).next()).min().unwrap();
        if name.contains("_lane") || name.starts_with("vext") || name.starts_with("vsm3") {
            let lanes = numbers(self.parameters[index - 1]).nth(1).unwrap();
            [0, if name.starts_with("vdot") { lanes / 4 } else { lanes } - 1]
        } else if name.starts_with("vshll") {
            [1, narrowest]
        } else if ["shl", "sli", "xar"].iter().any(|stem| name.contains(stem)) {
            [0, narrowest - 1]
        } else {
            [1, narrowest]
        }
    }

    /// A statement that calls it with the least constants, or with the greatest.
    fn call(&self, end: usize) -> String {
        let argument = |(index, ty): (usize, &&str)| {
            let kind = if ty.contains("float") { "float" } else { "int" };
            let bits = numbers(ty).next().unwrap_or(64).min(64);
            match ty.ends_with('*') {
                _ if is_constant(ty) => self.limits(index)[end].to_string(),
                true if self.result == "void" => format!("({ty})&out"),
                true => format!("({ty})&in.{kind}{bits}[{index}]"),
                false => format!("*({ty} *)&in.{kind}{bits}[{index}]"),
            }
        };
        let arguments: Vec<_> = self.parameters.iter().enumerate().map(argument).collect();
        let call = format!("{}({});", self.name, arguments.join(", "));
        match self.result {
            "void" => call,
            // The upper bits of the register must be right too. gcc gives a few results a sign that they should not have.
            "int8_t" | "int16_t" | "uint8_t" | "uint16_t" => format!("out.int64[0] = ({}){call}", self.result),
            result => format!("*({result} *)&out = {call}"),
        }
    }
}

fn is_constant(ty: &str) -> bool {
    ty.trim_start_matches("const ") == "int"
}

/// The bits, the lanes and the vectors in a type such as `uint8x16x4_t`.
fn numbers(ty: &str) -> impl Iterator<Item = u32> {
    ty.split(|it: char| !it.is_ascii_digit()).filter_map(|digits| digits.parse().ok())
}

/// A function for each intrinsic that gcc declares, or two if it takes a constant, and the table of them.
fn cases(prototypes: &str) -> String {
    let mut functions = format!("{HEADERS}{CORRECTIONS}#include \"neon_driver.h\"\n");
    let mut table = String::new();
    for prototype in prototypes.lines().filter_map(Prototype::read) {
        for end in 0..if prototype.parameters.iter().copied().any(is_constant) { 2 } else { 1 } {
            let name = format!("case{end}_{}", prototype.name);
            writeln!(functions, "static void {name}(void) {{ {} }}", prototype.call(end)).unwrap();
            writeln!(table, "{{\"{name}\", {name}}},").unwrap();
        }
    }
    format!("{functions}const Case cases[] = {{{table} {{0}}}};\n")
}

#[test]
fn every_intrinsic_gives_what_it_does_in_gcc() {
    let Machine { tc, gcc, runner, .. } = AARCH64;
    let scratch = Scratch::new();
    scratch.write("headers.c", HEADERS);
    let prototypes = scratch.run(&format!("{gcc} -fsyntax-only -aux-info prototypes headers.c; cat prototypes"));
    scratch.write("cases.c", cases(&prototypes));
    scratch.write("neon_driver.c", include_str!("intrinsics/neon_driver.c"));
    scratch.write("neon_driver.h", include_str!("intrinsics/neon_driver.h"));
    scratch.run(&format!("{gcc} -O1 -c neon_driver.c"));
    let run = |compiler: &str| {
        scratch.run(&format!("{compiler} -Werror {EVERY_EXTENSION} cases.c neon_driver.o; {runner} ./a.out"))
    };
    let expected = run(gcc);
    assert!(expected.lines().count() > 4000);
    for level in ["-O0", "-O2", "-O1 -mstrict-align"] {
        let results = run(&format!("{tc} {level}"));
        let wrong = results.lines().zip(expected.lines()).filter(|(ours, theirs)| ours != theirs);
        assert_eq!(wrong.map(|(ours, _)| ours).collect::<Vec<_>>(), [""; 0], "{level}");
        assert_eq!(results.len(), expected.len());
    }
}

/// The mnemonics in the code for `source`, which defines one function.
fn instructions(scratch: &Scratch, source: &str) -> String {
    scratch.write("a.c", format!("{HEADERS}{source}"));
    let code = scratch.run(&format!("{} -O2 {EVERY_EXTENSION} -S -o - a.c", AARCH64.tc));
    let words = code.lines().filter_map(|line| line.strip_prefix('\t')?.split_whitespace().next());
    words.filter(|word| !word.starts_with('.')).collect::<Vec<_>>().join(" ")
}

#[test]
fn intrinsics_become_their_instructions_and_no_more() {
    let scratch = Scratch::new();
    let cases = [
        ("uqadd", "uint8x8_t f(uint8x8_t a, uint8x8_t b) { return vqadd_u8(a, b); }"),
        ("smlal", "int32x4_t f(int32x4_t a, int16x4_t b, int16x4_t c) { return vmlal_lane_s16(a, b, c, 3); }"),
        ("umull2", "uint16x8_t f(uint8x16_t a, uint8x16_t b) { return vmull_u8(vget_high_u8(a), vget_high_u8(b)); }"),
        ("xtn xtn2", "uint8x16_t f(uint16x8_t a, uint16x8_t b) { return vcombine_u8(vmovn_u16(a), vmovn_u16(b)); }"),
        ("zip2", "int8x16_t f(int8x16_t a, int8x16_t b) { return vcombine_s8(vget_high_s8(a), vget_high_s8(b)); }"),
        ("fmul", "float32x4_t f(float32x4_t a, float b) { return vmulq_n_f32(a, b); }"),
        ("movi", "uint16x4_t f(void) { return vdup_n_u16(0x300); }"),
        ("ld1r", "int16x8_t f(const int16_t *p) { return vld1q_dup_s16(p); }"),
        ("ld1", "uint32x2_t f(const uint32_t *p, uint32x2_t a) { return vld1_lane_u32(p, a, 1); }"),
        ("st1", "void f(uint8_t *p, uint8x8_t a) { vst1_lane_u8(p, a, 5); }"),
        ("pmull2", "uint8x16_t f(poly64x2_t a, poly64x2_t b) { return (uint8x16_t)vmull_high_p64(a, b); }"),
        (
            "ld3 urhadd str",
            "void f(uint8_t *p) { uint8x16x3_t a = vld3q_u8(p); vst1q_u8(p, vrhaddq_u8(a.val[0], a.val[2])); }",
        ),
        ("zip2 zip1 stp", "void f(uint8_t *p, uint8x16_t a, uint8x16_t b) { vst1q_u8_x2(p, vzipq_u8(a, b)); }"),
        ("add", "int8x8_t f(int8x8_t a) { int8x8_t b = vqneg_s8(a); return vadd_s8(a, a); }"),
    ];
    for (expected, function) in cases {
        assert_eq!(instructions(&scratch, function), format!("{expected} ret"), "{function}");
    }
}

#[test]
fn flags_define_the_macros_that_they_do_in_gcc() {
    let scratch = Scratch::new();
    let architectures =
        "armv8-a armv8-a+crc+aes armv8-a+sha2 armv8.1-a armv8.2-a+sha3+sm4 armv8.4-a+crypto armv8.4-a+nosimd";
    let cores = "generic cortex-a53 cortex-a72+crypto cortex-a76 neoverse-n1 thunderx thunderx2t99 falkor a64fx";
    let architectures = architectures.split(' ').map(|name| format!("-march={name}"));
    let cores = cores.split(' ').map(|name| format!("-mcpu={name}"));
    for flags in architectures.chain(cores).chain(["", "-mgeneral-regs-only"].map(String::from)) {
        let wanted =
            "ARM_(NEON|FEATURE_(AES|ATOMICS|CLZ|CRC32|CRYPTO|DOTPROD|FMA|IDIV|NUMERIC|QRDMX|SHA|SM|UNALIGNED))";
        let macros = |cc| scratch.run(&format!("{cc} {flags} -dM -E - </dev/null | grep -E '{wanted}' | sort"));
        assert_eq!(macros(AARCH64.tc), macros(AARCH64.gcc), "{flags}");
    }
}

#[test]
fn wrong_calls_are_refused() {
    let scratch = Scratch::new();
    let cases = [
        ("takes 2 arguments", "vaddq_u8(a)"),
        ("argument 2", "vaddq_u8(a, vget_low_u8(a))"),
        ("from 0 to 15", "vextq_u8(a, a, 16)"),
        ("from 1 to 8", "vrshrq_n_u8(a, 0)"),
        ("needs a constant", "vshlq_n_u8(a, n)"),
        ("'+aes'", "vaeseq_u8(a, a)"),
    ];
    for (complaint, call) in cases {
        scratch.write("a.c", format!("{HEADERS}uint8x16_t f(uint8x16_t a, int n) {{ return {call}; }}"));
        for level in ["-O0", "-O2"] {
            let message = scratch.fail(&format!("{} {level} -c a.c", AARCH64.tc));
            assert!(message.contains(complaint), "{message}");
        }
    }
}

/// Each compiler's code calls the other's.
#[test]
fn programs_that_mix_intrinsics_agree_with_gcc() {
    let Machine { tc, gcc, runner, .. } = AARCH64;
    let scratch = Scratch::new();
    scratch.write("mixed.c", include_str!("intrinsics/neon_mixed.c"));
    scratch.run(&format!("{gcc} -O1 -c mixed.c -o gcc_callee.o; {gcc} -O1 -DCALLER -c mixed.c -o gcc_caller.o"));
    let run = |objects: &str| scratch.run(&format!("{gcc} {objects}; {runner} ./a.out"));
    let expected = run("gcc_caller.o gcc_callee.o");
    for level in ["-O0", "-O2"] {
        scratch.run(&format!("{tc} {level} -c mixed.c -o callee.o; {tc} {level} -DCALLER -c mixed.c -o caller.o"));
        assert_eq!(run("gcc_caller.o callee.o"), expected, "{level}");
        assert_eq!(run("caller.o gcc_callee.o"), expected, "{level}");
    }
}
