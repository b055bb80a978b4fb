//! AVX-512 in the assembler and the disassembler, against GNU's.

pub mod common;

use common::Scratch;

/// Each opcode with each prefix and length: on registers, on memory, with a broadcast and with a rounding mode.
/// Each has a label, at which the disassembler starts afresh.
fn encodings() -> String {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut text = String::new();
    for number in 0..3 * 8 * 256 {
        let (map, prefix, w, opcode) = (1 + number / 2048, number / 512 % 4, number / 256 % 2, number % 256);
        for (length, is_embedded, mode) in [(0, 0, 3), (1, 0, 1), (2, 0, 3), (2, 0, 1), (2, 1, 1), (rng.u32(..4), 1, 3)]
        {
            // An instruction with two operands has all ones in place of the third, and some take no mask.
            let source = if rng.bool() { 15 } else { rng.u32(..16) };
            let mask = if rng.bool() { 0 } else { rng.u32(..8) };
            let first = rng.u32(..16) << 4 | map;
            let second = w << 7 | source << 3 | 4 | prefix;
            let third = length << 5 | is_embedded << 4 | 8 | mask;
            let modrm = mode << 6 | rng.u32(..64);
            text += &format!(
                "at{}: .byte 0x62, {first}, {second}, {third}, {opcode}, {modrm}, 0x4b, 0x7e, 0x21\n",
                text.len()
            );
        }
    }
    text
}

/// The first instruction after each label.
fn first_lines(listing: &str) -> Vec<&str> {
    let lines = listing.split(">:\n").skip(1).map(|lines| lines.lines().next().unwrap());
    lines.map(|line| line.split_once('\t').unwrap().1).collect()
}

/// GNU leaves the mark `{evex}` out if a bit is set that the instruction ignores.
fn words(line: &str) -> Vec<&str> {
    line.split_whitespace().filter(|&word| word != "{evex}").collect()
}

#[test]
fn every_encoding_that_tc_knows_is_read_and_written_as_by_gnu() {
    let scratch = Scratch::new();
    scratch.write("all.s", encodings()).run("as all.s -o all.o");
    let show = |tool: &str, file: &str| scratch.run(&format!("{tool} -d --no-show-raw-insn {file}"));
    let original = show("objdump", "all.o");
    for (syntax, directive) in [("att", ".att_syntax"), ("intel", ".intel_syntax noprefix")] {
        let listing = show(&format!("tc objdump -M {syntax}"), "all.o");
        let pairs = first_lines(&listing).into_iter().zip(first_lines(&original));
        // tc also reads some encodings whose W bit is reserved.
        let is_valid = |(ours, theirs): &(&str, &str)| !ours.starts_with(".byte") && !theirs.contains("bad");
        let (ours, theirs): (Vec<_>, Vec<_>) = pairs.filter(is_valid).unzip();
        assert!(ours.len() > 1500, "{}", ours.len());

        let lines: String = ours.iter().enumerate().map(|(number, line)| format!("at{number}: {line}\n")).collect();
        scratch.write("again.s", format!("{directive}\n{lines}"));
        scratch.run("as -W again.s -o theirs.o; tc as again.s -o ours.o");
        for object in ["theirs.o", "ours.o"] {
            let again = show("objdump", object);
            let differences: Vec<_> =
                first_lines(&again).into_iter().zip(&theirs).filter(|it| words(it.0) != words(it.1)).collect();
            assert!(differences.is_empty(), "{syntax}, {object}: {differences:#?}");
        }
    }
}

#[test]
fn what_an_instruction_cannot_take_is_refused() {
    let scratch = Scratch::new();
    for line in [
        "vaddps %zmm0, %zmm1, %zmm2{z}",
        "vaddps (%rax){1to8}, %zmm1, %zmm2",
        "vaddps {rn-sae}, %ymm0, %ymm1, %ymm2",
        "vpaddb (%rax){1to64}, %zmm1, %zmm2",
        "vpgatherdd (%rax,%zmm1), %zmm2",
        "vpxor %xmm16, %xmm1, %xmm2",
        "addps %xmm0, %xmm1{%k1}",
    ] {
        scratch.write("a.s", format!("{line}\n"));
        scratch.fail("as a.s");
        assert!(scratch.fail("tc as a.s").contains("a.s:1"), "{line}");
    }
}
