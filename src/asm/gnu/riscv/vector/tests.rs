//! Every form, with random operands, against GNU's assembler and disassembler.

use crate::asm::gnu::tests::Peer;
use crate::isa::riscv::vector::FORMS;

#[test]
fn every_form_matches_gnu_binutils() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut lines = Vec::new();
    for form in FORMS.iter() {
        // Moves of whole groups of registers need their numbers to be aligned.
        let is_grouped = form.name.contains("r.v") && !form.name.contains("or.v") || form.name.contains("re");
        let mask = form.mask() & if is_grouped { !0x0070_0380 } else { !0 };
        let samples = std::iter::repeat_with(|| form.bits | rng.u32(..) & mask);
        lines.extend(samples.take(6).map(|bits| form.text(bits)));
    }
    let peer = Peer::new("riscv64");
    let words = peer.assemble_alike(&lines, "-march=rv64gv");
    let decode = |&bits: &u32| FORMS.iter().find(|form| form.matches(bits)).unwrap().text(bits);
    let listing = peer.listing();
    let differences: Vec<_> = words.iter().map(decode).zip(&listing).filter(|(ours, theirs)| ours != *theirs).collect();
    assert!(differences.is_empty(), "ours, then GNU's: {differences:#?}");
    assert_eq!(listing.len(), lines.len());
}
