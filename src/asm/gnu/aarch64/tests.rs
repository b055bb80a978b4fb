//! Every row of the table, in every shape and with random operands, against GNU's assembler and disassembler.

use fastrand::Rng;

use crate::asm::gnu::tests::Peer;
use crate::isa::aarch64::form::Slot;
use crate::isa::aarch64::immediate::Notation;
use crate::isa::aarch64::{Form, Immediate, Instruction, Shape, forms};

const SAMPLES: usize = 12;
const ATTEMPTS: usize = 20_000;
const ARCHITECTURE: &str = "armv9.3-a+crypto+sha3+sm4+rng+sme+memtag+profile";

/// The registers of memory protection exist only in the real-time profile.
fn in_its_profile(line: String) -> String {
    let is_real_time = ["prbar", "prlar", "prenr", "prselr", "mpuir", "vsctlr"].iter().any(|name| line.contains(name));
    if is_real_time { format!(".arch armv8-r; {line}; .arch {ARCHITECTURE}") } else { line }
}

/// Some instructions of one form and shape, and one more for each name that an operand can have.
fn samples(form: &'static Form, shape: Shape, rng: &mut Rng) -> Vec<Instruction> {
    let mut random = |fixed: Option<(usize, i64)>| {
        // Fields of all ones or all zeros mean something special.
        let [a, b, c] = [(); 3].map(|()| rng.u32(..));
        let mut instruction = Instruction::read(form, shape, rng.choice([a, a, a | b | c, a & b & c]).unwrap());
        if let Some((position, operand)) = fixed {
            instruction.operands[position] = operand;
        }
        instruction.encode().is_ok().then_some(instruction)
    };
    let mut all = Vec::new();
    let mut fixed = None;
    for (position, slot) in form.slots.iter().filter(|slot| slot.has_operand()).enumerate() {
        match *slot {
            // The linker fills it in.
            Slot::Number(Immediate::Page) => fixed = Some((position, 0)),
            Slot::Number(immediate) if let Notation::Named(names) = immediate.notation() => {
                all.extend(names.all().filter_map(|(name, _)| (0..100).find_map(|_| random(Some((position, name))))));
            }
            _ => {}
        }
    }
    all.extend((0..ATTEMPTS).filter_map(|_| random(fixed)).take(SAMPLES));
    all
}

#[test]
fn every_form_matches_gnu_binutils() {
    let mut rng = Rng::with_seed(1);
    let rows = forms().flat_map(|form| form.family.shapes.iter().map(move |&shape| (form, shape)));
    let rows: Vec<_> = rows.map(|(form, shape)| (form.name, shape, samples(form, shape, &mut rng))).collect();
    let text = |instruction: &Instruction| instruction.text(&|distance, _| format!(".{:+}", distance.addend));
    let lines: Vec<_> = rows.iter().flat_map(|row| &row.2).map(text).map(in_its_profile).collect();

    let peer = Peer::new("aarch64");
    let theirs = peer.assemble_alike(&lines, &format!("-march={ARCHITECTURE}"));

    // An earlier row may take some of a row's text, but not all.
    let mut assembled = &theirs[..];
    for (name, shape, samples) in &rows {
        let own = assembled.split_off(..samples.len()).unwrap();
        assert!(
            samples.iter().zip(own).any(|(sample, &bits)| sample.encode() == Ok(bits)),
            "{name} {shape:?} {samples:x?}"
        );
    }

    let listing = peer.listing();
    let decoded = theirs.iter().map(|&bits| Instruction::decode(bits).unwrap().text(&|_, _| String::new()));
    // GNU knows more names for hints and the system's registers and operations.
    let is_unnamed = |text: &str| ["hint", "sys"].iter().any(|it| text.starts_with(it)) || text.contains("_c");
    // It refuses an `ldpsw` whose registers overlap.
    let is_refused = |ours: &str, theirs: &str| ours.starts_with("ldpsw") && theirs.ends_with("undefined");
    let is_wrong = |(ours, theirs): &(String, &str)| ours != theirs && !is_unnamed(ours) && !is_refused(ours, theirs);
    // One number has a name for reading and another for writing.
    let decoded = decoded.map(|text| text.replace("msr\tdbgdtrrx", "msr\tdbgdtrtx"));
    let differences: Vec<_> = decoded.zip(listing.iter().map(String::as_str)).filter(is_wrong).collect();
    assert!(differences.is_empty(), "ours, then GNU's: {differences:#?}");
    assert_eq!(listing.len(), lines.len());
}
