//! 3DNow!, SSE4a, XOP and FMA4 in both assemblers and the disassembler, against GNU's and NASM.

pub mod common;

use common::Scratch;
use pretty_assertions::assert_eq;

/// Names, each with each ending, and the operands that they take.
const FAMILIES: &[(&str, &str, &[&str])] = &[
    ("pavgusb pf2id pf2iw pfacc pfadd pfcmpeq pfcmpge pfcmpgt pfmax pfmin pfmul pfnacc", "", MMX),
    ("pfpnacc pfrcp pfrcpit1 pfrcpit2 pfrsqit1 pfrsqrt pfsub pfsubr pi2fd pi2fw pswapd", "", MMX),
    ("extrq", "", &["xmm1, xmm9", "xmm9, 1, 2"]),
    ("insertq", "", &["xmm1, xmm9", "xmm9, xmm1, 1, 2"]),
    ("movnt", "ss sd", &["MEMORY, xmm9"]),
    ("vphadd vphaddu", "bw bd bq wd wq dq", UNARY),
    ("vphsub", "bw wd dq", UNARY),
    ("vfrcz", "ps pd ss sd", UNARY),
    ("vfrcz", "ps pd", &["ymm1, ymm9"]),
    ("vpmacs vpmacss", "ww wd dd dql dqh", &["xmm1, xmm2, xmm9, xmm12", "xmm1, xmm2, MEMORY, xmm4"]),
    ("vpmadcs vpmadcss", "wd", &["xmm1, xmm2, MEMORY, xmm4"]),
    ("vpcom vpcomu", "b w d q", &["xmm1, xmm2, MEMORY, 3"]),
    ("vprot vpshl vpsha", "b w d q", &["xmm1, xmm9, xmm3", "xmm1, MEMORY, xmm3", "xmm1, xmm9, MEMORY"]),
    ("vprot", "b w d q", &["xmm9, MEMORY, 5"]),
    ("vpperm vpcmov", "", FOUR),
    ("vpcmov", "", FOUR_WIDE),
    ("vfmadd vfmsub vfnmadd vfnmsub", "ps pd ss sd", FOUR),
    ("vfmadd vfmsub vfnmadd vfnmsub vfmaddsub vfmsubadd", "ps pd", FOUR_WIDE),
];

const MMX: &[&str] = &["mm1, mm2", "mm1, MEMORY"];
const UNARY: &[&str] = &["xmm1, xmm9", "xmm9, MEMORY"];
const FOUR: &[&str] = &["xmm1, xmm2, xmm9, xmm12", "xmm9, xmm2, MEMORY, xmm4", "xmm1, xmm10, xmm3, MEMORY"];
const FOUR_WIDE: &[&str] = &["ymm1, ymm2, ymm9, ymm12", "ymm9, ymm2, MEMORY, ymm4", "ymm1, ymm10, ymm3, MEMORY"];

fn lines() -> String {
    let mut text = String::new();
    for (names, endings, all_operands) in FAMILIES {
        for name in names.split(' ').flat_map(|name| endings.split(' ').map(move |ending| format!("{name}{ending}"))) {
            for operands in *all_operands {
                text += &format!("{name} {}\n", operands.replace("MEMORY", "[r8 + rcx * 2 + 300]"));
            }
        }
    }
    text
}

#[test]
fn they_are_encoded_as_by_nasm() {
    let scratch = Scratch::new();
    scratch.write("a.asm", format!("bits 64\n{}pmulhrwa mm1, mm2\n", lines()));
    scratch.run("nasm a.asm -o theirs; tc nasm a.asm; cmp a theirs");
}

#[test]
fn they_are_encoded_and_decoded_as_by_gnu() {
    let scratch = Scratch::new();
    let only_gnu = "pmulhrw mm1, [rip + away]\nvpcomnequw xmm1, xmm2, xmm3\n";
    scratch.write("a.s", format!(".intel_syntax noprefix\n{}", lines())).run("as a.s -o theirs.o");
    scratch.run("tc objdump -d --no-show-raw-insn theirs.o | cut -s -f2 > again.s; as again.s -o again.o");
    assert_eq!(scratch.object_contents("again.o"), scratch.object_contents("theirs.o"));
    scratch.write("more.s", only_gnu).run("as a.s more.s -o theirs.o; tc as a.s more.s -o ours.o");
    assert_eq!(scratch.object_contents("ours.o"), scratch.object_contents("theirs.o"));
}
