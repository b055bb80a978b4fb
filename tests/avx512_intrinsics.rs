//! The intrinsics of AVX-512, and vectors of 64 bytes, against gcc.
//!
//! Everything is compiled, assembled and linked on any processor, and runs where the processor has its extensions.

pub mod common;

use std::collections::BTreeMap;
use std::fmt::Write;

use common::{I386, Machine, Scratch, X86_64};
use pretty_assertions::assert_eq;

/// gcc's headers, without their `intrin.h`, and the extensions that their functions need.
const HEADERS: [(&str, &str); 21] = [
    ("avx512f", "avx512f"),
    ("avx512cd", "avx512cd"),
    ("avx512bw", "avx512bw"),
    ("avx512dq", "avx512dq"),
    ("avx512vl", "avx512vl"),
    ("avx512vlbw", "avx512vl,avx512bw"),
    ("avx512vldq", "avx512vl,avx512dq"),
    ("avx512ifma", "avx512ifma"),
    ("avx512ifmavl", "avx512ifma,avx512vl"),
    ("avx512vbmi", "avx512vbmi"),
    ("avx512vbmivl", "avx512vbmi,avx512vl"),
    ("avx512vbmi2", "avx512vbmi2,avx512bw"),
    ("avx512vbmi2vl", "avx512vbmi2,avx512bw,avx512vl"),
    ("avx512vnni", "avx512vnni"),
    ("avx512vnnivl", "avx512vnni,avx512vl"),
    ("avx512bitalg", "avx512bitalg,avx512bw,avx512vl"),
    ("avx512vpopcntdq", "avx512vpopcntdq"),
    ("avx512vpopcntdqvl", "avx512vpopcntdq,avx512vl"),
    ("gfni", "gfni,avx512bw,avx512vl"),
    ("vaes", "vaes,avx512f"),
    ("vpclmulqdq", "vpclmulqdq,avx512f"),
];

/// These are macros in gcc, which therefore lists no prototypes for them.
const MACROS: [(&str, &str); 12] = [
    ("__m512i _mm512_setr_epi32", "int int int int int int int int int int int int int int int int"),
    ("__m512d _mm512_setr_pd", "double double double double double double double double"),
    ("__m512i _mm512_setr4_epi32", "int int int int"),
    ("__m512 _mm512_setr4_ps", "float float float float"),
    ("__m128 _mm_mask_cvtsd_ss", "__m128 __mmask8 __m128 __m128d"),
    ("__m128d _mm_maskz_cvtss_sd", "__mmask8 __m128d __m128"),
    ("__m128d _mm_mask_scalef_sd", "__m128d __mmask8 __m128d __m128d"),
    ("__m128 _mm_maskz_sqrt_ss", "__mmask8 __m128 __m128"),
    ("__mmask16 _kand_mask16", "__mmask16 __mmask16"),
    ("__mmask16 _kandn_mask16", "__mmask16 __mmask16"),
    ("__mmask16 _kxnor_mask16", "__mmask16 __mmask16"),
    ("__mmask16 _knot_mask16", "__mmask16"),
];

/// As in `avx512_driver.h`.
const MOST_CALLS: usize = 32;
const OPERANDS: usize = 6;

struct Prototype<'a> {
    extensions: &'static str,
    result: &'a str,
    name: &'a str,
    /// Their types.
    parameters: Vec<&'a str>,
}

impl<'a> Prototype<'a> {
    /// Reads a line that gcc writes for `-aux-info`.
    fn read(line: &'a str) -> Option<Self> {
        let header = line.split_once("intrin.h:")?.0.rsplit('/').next()?;
        let (head, parameters) = line.split_once("extern ")?.1.split_once(");")?.0.split_once(" (")?;
        let (result, name) = head.rsplit_once(' ')?;
        let extensions = match HEADERS.iter().find(|row| row.0 == header)?.1 {
            "avx512vl" if ["conflict", "lzcnt", "broadcastm"].iter().any(|it| name.contains(it)) => "avx512vl,avx512cd",
            extensions => extensions,
        };
        let without_name = |parameter: &'a str| parameter.trim_end_matches(|it| it != ' ' && it != '*').trim_end();
        let parameters = parameters.split(", ").map(without_name).filter(|ty| !ty.is_empty()).collect();
        Some(Self { extensions, result, name, parameters })
    }

    fn of_macro(&(head, parameters): &(&'a str, &'a str)) -> Self {
        let (result, name) = head.split_once(' ').unwrap();
        Self { extensions: "avx512f", result, name, parameters: parameters.split(' ').collect() }
    }

    fn has_any(&self, words: &str) -> bool {
        words.split(' ').any(|word| self.name.contains(word))
    }

    /// Whether it moves 8 bytes between a general register and a lane.
    fn needs_64_bits(&self) -> bool {
        self.name.starts_with("_mm_cvt") && self.parameters.iter().chain([&self.result]).any(|ty| ty.contains("long"))
    }

    /// A constant that the integer parameter at `index` takes. `None` if it takes a variable.
    fn constant(&self, index: usize, rng: &mut fastrand::Rng) -> Option<u32> {
        const SUPPRESSING: &str = "min max range fixup get scale_ reduce cmp comi cvtt roundps_pd roundph roundss_sd";
        let is_last = index + 1 == self.parameters.len();
        let length = if self.name.starts_with("_mm512") { 4 } else { 2 };
        Some(match self.parameters[index] {
            "_MM_MANTISSA_NORM_ENUM" => rng.u32(..4),
            "_MM_MANTISSA_SIGN_ENUM" => rng.u32(..3),
            _ if self.has_any("ps_ph") => rng.u32(..5),
            _ if is_last && self.has_any("_round_ cvt_round cvtt_round") => match self.has_any(SUPPRESSING) {
                true => rng.choice([4, 8]).unwrap(),
                false => rng.choice([4, 8, 9, 10, 11]).unwrap(),
            },
            _ if self.has_any("_set cvt int2mask") => return None,
            _ if self.has_any("_slli _srli _srai") && rng.bool() => return None,
            _ if self.has_any("slli srli srai kshift") => rng.u32(..18),
            _ if self.has_any("gather scatter") => 1 << rng.u32(..4),
            _ if self.has_any("cmp_ep") => rng.u32(..8),
            _ if self.has_any("cmp comi") => rng.u32(..32),
            _ if self.has_any("extract insert") => rng.u32(..if self.has_any("32x8 64x4") { 2 } else { length }),
            _ if self.has_any("range") => rng.u32(..16),
            _ if self.has_any("permute_pd shuffle_i shuffle_f") && length == 2 => rng.u32(..4),
            _ if self.has_any("alignr_epi8") => rng.u32(..34),
            _ => rng.u32(..256),
        })
    }

    /// The size of the integers that its name speaks of first.
    fn integer_bits(&self) -> &'a str {
        let after = self.name.split_once("ep").map_or("", |(_, after)| after.get(1..).unwrap_or_default());
        ["8", "16", "32"].into_iter().find(|bits| after.starts_with(bits)).unwrap_or("64")
    }

    fn argument(&self, index: usize, call: usize, rng: &mut fastrand::Rng) -> String {
        let ty = self.parameters[index];
        let (operand, lane) = (index % OPERANDS, index / OPERANDS);
        let is_indices = self.has_any("gather") && self.parameters.get(index + 1).is_some_and(|it| it.ends_with('*'))
            || self.has_any("scatter") && index + 3 == self.parameters.len();
        // gcc may negate an operand of these in a step of its own, which changes the sign of a NaN.
        let float = if self.has_any("_fm _fnm") { "number" } else { "float" };
        let bits = if self.has_any("_sll_ _srl_ _sra_") { "64" } else { self.integer_bits() };
        match ty.trim_start_matches("const ") {
            // The indices of a gather or scatter may be negative.
            _ if ty.ends_with('*') && (self.result == "void" || ty.contains("char")) => {
                format!("({ty})(out[{call}].bytes + 64)")
            }
            _ if ty.ends_with('*') => format!("({ty})(in->int8[{operand}].bytes + 64)"),
            _ if is_indices => format!("*({ty} *)&in->index{}", if self.has_any("_i32") { 32 } else { 64 }),
            _ if ty.starts_with("__mmask") => format!("({ty})in->mask[{operand}]"),
            "float" => format!("in->float32[{operand}].float32[{lane}]"),
            "double" => format!("in->float64[{operand}].float64[{lane}]"),
            "__m128" | "__m256" | "__m512" => format!("*({ty} *)&in->{float}32[{operand}]"),
            "__m128d" | "__m256d" | "__m512d" => format!("*({ty} *)&in->{float}64[{operand}]"),
            "__m128i" | "__m256i" | "__m512i" => format!("*({ty} *)&in->int{bits}[{operand}]"),
            _ if let Some(constant) = self.constant(index, rng) => constant.to_string(),
            _ if self.has_any("slli srli srai") => format!("in->int8[{operand}].bytes[0] % 20"),
            _ => format!("({ty})in->int64[{operand}].int64[{lane}]"),
        }
    }

    /// A statement that calls it, and keeps the result in `out[call]`.
    fn call(&self, call: usize, rng: &mut fastrand::Rng) -> String {
        let arguments: Vec<_> = (0..self.parameters.len()).map(|index| self.argument(index, call, rng)).collect();
        let value = format!("{}({})", self.name, arguments.join(", "));
        match self.result {
            result if result == "void" || self.has_any("undefined") => format!("{value};"),
            // The rest of the result is unspecified.
            result if self.has_any("cast") && self.parameters[0] < &result[..6] => {
                format!(
                    "{{ {result} all = {value}; __builtin_memcpy(&out[{call}], &all, sizeof({})); }}",
                    self.parameters[0]
                )
            }
            // The upper bits of the register must be right too.
            result if result.starts_with("__mmask") || result.contains("char") => {
                format!("out[{call}].int64[0] = {value};")
            }
            result => format!("*({result} *)&out[{call}] = {value};"),
        }
    }
}

/// Functions that call each of the intrinsics with no more extensions than it should need, and the table of them.
fn cases<'a>(prototypes: impl Iterator<Item = Prototype<'a>>) -> String {
    let mut rng = fastrand::Rng::with_seed(512);
    let mut by_extensions = BTreeMap::<_, Vec<_>>::new();
    for prototype in prototypes {
        by_extensions.entry((prototype.extensions, prototype.needs_64_bits())).or_default().push(prototype);
    }
    let mut functions = String::from("#include <immintrin.h>\n#include \"avx512_driver.h\"\n");
    let mut table = String::new();
    for (group, ((extensions, needs_64_bits), prototypes)) in by_extensions.into_iter().enumerate() {
        let tests: Vec<_> = extensions.split(',').map(|name| format!("__builtin_cpu_supports(\"{name}\")")).collect();
        let guard = if needs_64_bits { "#ifdef __x86_64__" } else { "#if 1" };
        writeln!(functions, "{guard}\nstatic int supports{group}(void) {{ return {}; }}", tests.join(" && ")).unwrap();
        writeln!(table, "{guard}").unwrap();
        for (number, batch) in prototypes.chunks(MOST_CALLS).enumerate() {
            let name = format!("batch{group}_{number}");
            let calls: Vec<_> = batch.iter().enumerate().map(|(call, it)| it.call(call, &mut rng)).collect();
            let names: String = batch.iter().flat_map(|it| [it.name, " "]).collect();
            writeln!(functions, "__attribute__((target(\"{extensions}\")))").unwrap();
            writeln!(functions, "static void {name}(Inputs *in, Bytes *out) {{\n{}\n}}", calls.join("\n")).unwrap();
            writeln!(table, "{{{name}, supports{group}, \"{names}\"}},").unwrap();
        }
        functions.push_str("#endif\n");
        table.push_str("#endif\n");
    }
    format!("{functions}const Batch batches[] = {{\n{table}{{0}}}};\n")
}

#[test]
fn every_intrinsic_gives_what_it_does_in_gcc() {
    let scratch = Scratch::new();
    scratch.write("header.c", "#include <immintrin.h>");
    let prototypes = scratch.run("gcc -O -fsyntax-only -aux-info prototypes header.c; cat prototypes");
    let prototypes = prototypes.lines().filter_map(Prototype::read).chain(MACROS.iter().map(Prototype::of_macro));
    scratch.write("cases.c", cases(prototypes));
    scratch.write("avx512_driver.c", include_str!("intrinsics/avx512_driver.c"));
    scratch.write("avx512_driver.h", include_str!("intrinsics/avx512_driver.h"));
    // The driver for i386 must make the same floats.
    scratch.run("gcc -O1 -c avx512_driver.c; tc cc -m32 -msse2 -mfpmath=sse -O1 -c avx512_driver.c -o driver32.o");
    let expected = scratch.run("gcc -Og -w -march=icelake-server cases.c avx512_driver.o; ./a.out");
    assert!(expected.lines().count() > 4000);
    let builds = [
        "tc cc -O0 -Werror cases.c avx512_driver.o",
        "tc cc -O2 -Werror -S cases.c; gcc cases.s avx512_driver.o",
        "tc cc -O1 -Werror -m32 -static cases.c driver32.o",
    ];
    for build in builds {
        let results = scratch.run(&format!("{build}; ./a.out"));
        let expected: BTreeMap<_, _> = expected.lines().filter_map(|line| line.split_once(' ')).collect();
        let wrong =
            results.lines().filter_map(|line| line.split_once(' ')).filter(|(name, hash)| expected[name] != *hash);
        assert_eq!(wrong.map(|(name, _)| name).collect::<Vec<_>>().join(" "), "", "{build}");
        assert!(results.lines().count() > 4000);
    }
}

fn has_common_avx512() -> bool {
    is_x86_feature_detected!("avx512vl") && is_x86_feature_detected!("avx512bw") && is_x86_feature_detected!("avx512dq")
}

fn run_if_possible(scratch: &Scratch, build: &str, runner: &str) {
    scratch.run(build);
    if has_common_avx512() {
        scratch.run(&format!("{runner} ./a.out"));
    }
}

#[test]
fn calls_statements_and_masks_work_as_in_gcc() {
    let scratch = Scratch::new();
    scratch.write("mixed.c", include_str!("intrinsics/avx512_mixed.c"));
    let compile = |compiler: &str, name: &str| {
        let command = format!("{compiler} -w -march=x86-64-v4 -c mixed.c");
        scratch.run(&format!("{command} -o {name}_caller.o; {command} -DCALLEES -o {name}_callee.o"))
    };
    for Machine { tc, gcc, runner, .. } in [X86_64, I386] {
        compile(&format!("{gcc} -O1"), "gcc");
        for level in ["-O0", "-O2"] {
            compile(&format!("{tc} {level}"), "tc");
            run_if_possible(&scratch, &format!("{gcc} tc_caller.o gcc_callee.o -lm"), runner);
            run_if_possible(&scratch, &format!("{gcc} gcc_caller.o tc_callee.o -lm"), runner);
        }
    }
}

#[test]
fn wiping_registers_takes_in_those_of_avx512() {
    let function = |choice| format!("__attribute__((zero_call_used_regs(\"{choice}\"))) void f(void) {{}}");
    let counts = |choice| ["kxorw", "vpxord"].map(|name| instructions(&function(choice)).matches(name).count());
    assert_eq!(counts("all"), [8, 16]);
    assert_eq!(counts("all-gpr"), [0, 0]);
}

/// F alone has no instructions for bytes and words.
#[test]
fn operators_on_vectors_are_right() {
    let scratch = Scratch::new();
    scratch.write("a.c", include_str!("intrinsics/long_vectors.c"));
    for flags in ["-O0 -mavx512f", "-O2 -mavx512f", "-O2 -march=x86-64-v4"] {
        run_if_possible(&scratch, &format!("tc cc -w {flags} a.c"), "");
    }
}

/// The instructions in the code for `source`, which defines one function.
fn instructions(source: &str) -> String {
    let scratch = Scratch::new();
    scratch.write("a.c", format!("#include <immintrin.h>\n{source}"));
    let code = scratch.run("tc cc -O2 -march=x86-64-v4 -S -o - a.c");
    let words = code.lines().filter_map(|line| line.strip_prefix('\t')?.split_whitespace().next());
    words.filter(|word| !word.starts_with('.')).collect::<Vec<_>>().join(" ")
}

#[test]
fn intrinsics_become_their_instructions_and_no_more() {
    let cases = [
        ("vpaddq ret", "__m512i f(__m512i a, __m512i b) { return a + b; }"),
        ("vpavgb ret", "__m512i f(__m512i a, void *p) { return _mm512_avg_epu8(a, _mm512_loadu_si512(p)); }"),
        ("vmovups ret", "__m512i f(void) { return _mm512_setr_epi64(0, 1, 4, 5, 2, 3, 6, 7); }"),
        ("vmovups ret", "__m512 f(void) { return (__m512){1, 2, 3, 4, 5, 6, 7, 8, 9}; }"),
        ("vmovups vzeroupper ret", "void f(__m512 *p, __m512 a) { *p = a; }"),
        (
            "vpcmpd kmovw vpabsd ret",
            "__m512i f(__m512i a, __m512i b) { __mmask16 k = _mm512_cmplt_epi32_mask(a, b); return _mm512_mask_abs_epi32(a, k, b); }",
        ),
    ];
    for (expected, function) in cases {
        assert_eq!(instructions(function), expected, "{function}");
    }
    // An argument in memory goes straight to its register.
    let call = instructions("__m512 g(__m512); void f(__m512 *p) { *p = g(*p); }");
    assert_eq!(call.matches("vmovups").count(), 2, "{call}");
}

#[test]
fn what_no_instruction_can_do_is_refused() {
    let scratch = Scratch::new();
    let cases = [
        ("", "'-mavx512f'", "*v = _mm512_setzero_si512()"),
        ("", "'-mavx512f'", "*n = _mm512_knot(*n)"),
        ("-mavx512f", "'-mavx512bw'", "*v = _mm512_add_epi8(*v, *v)"),
        ("-mavx512f", "'-mavx512vl'", "*(__m128i *) v = _mm_abs_epi64(*(__m128i *) v)"),
        ("-mavx512f", "takes 2 arguments", "*v = _mm512_add_epi32(*v)"),
        ("-mavx512f", "needs a constant", "*v = _mm512_rol_epi32(*v, *n)"),
        ("-mavx512f", "rounding mode", "*v = _mm512_cvt_roundps_epi32(*(__m512 *) v, 1)"),
        ("-mavx512f", "1, 2, 4 or 8", "*v = _mm512_i32gather_epi32(*v, n, 3)"),
        ("-mavx512f", "_mm512_exp2a23_ps", "*(__m512 *) v = _mm512_exp2a23_ps(*(__m512 *) v)"),
        ("-mavx512f -m32", "64-bit target", "*n = _mm_cvtss_u64(*(__m128 *) v)"),
        ("-mavx512f", "'-mavx512bw'", "__asm__(\"\" : \"+k\"(*n))"),
        ("-mavx2", "impossible", "__asm__(\"\" : \"+k\"(*(short *) n))"),
    ];
    for (flags, complaint, statement) in cases {
        scratch.write("a.c", format!("#include <immintrin.h>\nvoid f(__m512i *v, int *n) {{ {statement}; }}"));
        let message = scratch.fail(&format!("tc cc {flags} -c a.c"));
        assert!(message.contains(complaint), "{statement}: {message}");
    }
    assert!(scratch.fail("tc cc -mavx512fp16 -c a.c").contains("-mavx512fp16"));
}
