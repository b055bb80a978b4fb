//! The table of directives.

use std::sync::LazyLock;

use hashbrown::HashMap;

use super::cursor::Cursor;
use super::data::AlignUnit::{Bytes, PowerOfTwo};
use super::{Parsed, Parser, Syntax};
use crate::asm::float::FloatFormat;
use crate::asm::frame::Cfi;
use crate::diag;
use crate::isa::x86::Mode;
use crate::object::{Binding, Visibility};
use crate::target::Arch;

/// Reads the operands, and acts on them.
pub type Directive = fn(&mut Parser, &mut Cursor) -> Parsed;

/// Names with no dot, separated by spaces. Conditionals have a table of their own.
const DIRECTIVES: &[(&str, Directive)] = &[
    // Data
    ("byte dc.b", |p, c| p.integers(c, 1)),
    ("short value hword 2byte dc.w dc", |p, c| p.integers(c, 2)),
    ("long int 4byte dc.l slong", |p, c| p.integers(c, 4)),
    ("quad 8byte", |p, c| p.integers(c, 8)),
    ("dc.a", |p, c| p.integers(c, p.assembler.arch.word_size() as u8)),
    ("octa", |p, c| p.wide_integers(c)),
    ("uleb128", |p, c| p.leb128(c, false)),
    ("sleb128", |p, c| p.leb128(c, true)),
    ("hfloat float16", |p, c| p.floats(c, FloatFormat::Half)),
    ("bfloat16", |p, c| p.floats(c, FloatFormat::Brain)),
    ("float single ffloat", |p, c| p.floats(c, FloatFormat::Single)),
    ("double dfloat", |p, c| p.floats(c, FloatFormat::Double)),
    ("ascii", |p, c| p.strings(c, 1, b"")),
    ("asciz string string8", |p, c| p.strings(c, 1, b"\0")),
    ("string16", |p, c| p.strings(c, 2, b"\0")),
    ("string32", |p, c| p.strings(c, 4, b"\0")),
    ("incbin", |p, c| p.include_bytes(c)),
    // Space
    ("zero skip space", |p, c| p.space(c)),
    ("fill", |p, c| p.fill(c)),
    ("nops", |p, c| p.nops(c)),
    ("org", |p, c| p.origin(c)),
    ("balign", |p, c| p.align(c, Bytes, 1)),
    ("balignw", |p, c| p.align(c, Bytes, 2)),
    ("balignl", |p, c| p.align(c, Bytes, 4)),
    ("p2align", |p, c| p.align(c, PowerOfTwo, 1)),
    ("p2alignw", |p, c| p.align(c, PowerOfTwo, 2)),
    ("p2alignl", |p, c| p.align(c, PowerOfTwo, 4)),
    // Sections
    ("text", |p, c| p.usual_section(c, ".text")),
    ("data", |p, c| p.usual_section(c, ".data")),
    ("bss", |p, c| p.usual_section(c, ".bss")),
    ("section sect", |p, c| p.section(c)),
    ("pushsection", |p, c| p.push_section(c)),
    ("popsection", |p, _| p.pop_section()),
    ("previous", |p, _| p.previous_section()),
    ("subsection", |p, c| p.subsection(c)),
    ("ident", |p, c| p.ident(c)),
    // Symbols
    ("globl global", |p, c| p.bind(c, Binding::Global)),
    ("local", |p, c| p.bind(c, Binding::Local)),
    ("weak", |p, c| p.bind(c, Binding::Weak)),
    ("hidden", |p, c| p.restrict(c, Visibility::Hidden)),
    ("internal", |p, c| p.restrict(c, Visibility::Internal)),
    ("protected", |p, c| p.restrict(c, Visibility::Protected)),
    ("type", |p, c| p.symbol_type(c)),
    ("size", |p, c| p.symbol_size(c)),
    ("set equ", |p, c| p.set(c)),
    ("equiv", |p, c| p.set_once(c)),
    ("comm", |p, c| p.common(c, None)),
    ("lcomm", |p, c| p.common(c, Some(Binding::Local))),
    ("symver", |p, c| p.symbol_version(c)),
    ("variant_pcs", |p, c| p.mark_variant_convention(c, Arch::Aarch64)),
    ("variant_cc", |p, c| p.mark_variant_convention(c, Arch::Riscv64)),
    ("weakref", |p, c| p.weak_reference(c)),
    // Macros
    ("macro", |p, c| p.begin_macro(c)),
    ("rept rep", |p, c| p.begin_repeat(c)),
    ("irp", |p, c| p.begin_for_each_argument(c)),
    ("irpc", |p, c| p.begin_for_each_character(c)),
    ("endm endr", |_, _| Err("there is no '.macro' or '.rept' to end".into())),
    ("exitm", |p, _| p.exit_macro()),
    ("purgem", |p, c| p.purge_macro(c)),
    ("else", |p, _| p.otherwise(|_| Ok(true))),
    ("elseif", |p, c| p.else_if(c)),
    ("endif", |p, _| p.end_conditional()),
    ("include", |p, c| p.include(c)),
    // Debugging and unwinding
    ("file", |p, c| p.file(c)),
    ("loc", |p, c| p.source_line(c)),
    ("cfi_sections", |p, c| p.frame_sections(c)),
    ("cfi_startproc", |p, c| p.start_frame(c)),
    ("cfi_endproc", |p, _| p.cfi(Cfi::End)),
    ("cfi_def_cfa", |p, c| p.cfi_with_both(c, Cfi::DefCfa)),
    ("cfi_def_cfa_register", |p, c| p.cfi_with_registers(c, Cfi::DefCfaRegister)),
    ("cfi_def_cfa_offset", |p, c| p.cfi_with_offset(c, Cfi::DefCfaOffset)),
    ("cfi_adjust_cfa_offset", |p, c| p.cfi_with_offset(c, Cfi::AdjustCfaOffset)),
    ("cfi_offset", |p, c| p.cfi_with_both(c, Cfi::Offset)),
    ("cfi_rel_offset", |p, c| p.cfi_with_both(c, Cfi::RelOffset)),
    ("cfi_val_offset", |p, c| p.cfi_with_both(c, Cfi::ValOffset)),
    ("cfi_register", |p, c| p.cfi_register(c)),
    ("cfi_restore", |p, c| p.cfi_with_registers(c, Cfi::Restore)),
    ("cfi_undefined", |p, c| p.cfi_with_registers(c, Cfi::Undefined)),
    ("cfi_same_value", |p, c| p.cfi_with_registers(c, Cfi::SameValue)),
    ("cfi_remember_state", |p, _| p.cfi(Cfi::RememberState)),
    ("cfi_restore_state", |p, _| p.cfi(Cfi::RestoreState)),
    ("cfi_escape", |p, c| p.cfi_escape(c)),
    ("cfi_personality", |p, c| p.personality(c)),
    ("cfi_lsda", |p, c| p.language_data(c)),
    ("cfi_return_column", |p, c| p.return_column(c)),
    ("cfi_signal_frame", |p, _| p.frame().map(|frame| frame.common.is_signal_frame = true)),
    // Messages
    ("err error abort", |_, c| Err(message(c)?)),
    ("warning print", |p, c| message(c).map(|message| p.warn(message))),
    ("end", |p, _| p.end()),
    ("altmacro", |_, _| Err("'.altmacro' is not supported".into())),
    // An undefined symbol is external anyway, and `.altmacro` is never in force.
    ("extern noaltmacro", |_, c| ignore(c)),
    // These shape a listing, or serve stabs, and tc writes neither.
    ("list nolist title sbttl psize eject line func endfunc", |_, c| ignore(c)),
    // Without LLVM's table of the symbols whose addresses matter, a linker takes it that all do.
    ("addrsig addrsig_sym", |_, c| ignore(c)),
    // It would add rows to the line table that repeat those before.
    ("loc_mark_labels", |_, c| ignore(c)),
];

const X86: &[(&str, Directive)] = &[
    ("word", |p, c| p.integers(c, 2)),
    ("tfloat", |p, c| p.floats(c, FloatFormat::Extended)),
    ("align", |p, c| p.align(c, Bytes, 1)),
    ("arch", |p, c| p.x86_architecture(c)),
    ("code16", |p, _| p.set_mode(Mode::Bits16)),
    ("code16gcc", |p, _| p.set_mode(Mode::Bits16).map(|()| p.state.has_wide_stack = true)),
    ("code32", |p, _| p.set_mode(Mode::Bits32)),
    ("code64", |p, _| p.set_mode(Mode::Bits64)),
    ("att_syntax", |p, c| p.set_syntax(c, Syntax::Att)),
    ("intel_syntax", |p, c| p.set_syntax(c, Syntax::Intel)),
];

type ByName = HashMap<&'static [u8], Directive>;

fn by_name(own: &[(&'static str, Directive)]) -> ByName {
    let spellings =
        |&(names, directive): &(&'static str, _)| names.split(' ').map(move |name| (name.as_bytes(), directive));
    DIRECTIVES.iter().chain(super::macros::CONDITIONALS).chain(own).flat_map(spellings).collect()
}

#[inline]
fn table(arch: Arch) -> &'static ByName {
    static FOR_X86: LazyLock<ByName> = LazyLock::new(|| by_name(X86));
    static FOR_RISCV: LazyLock<ByName> = LazyLock::new(|| by_name(super::riscv::DIRECTIVES));
    static FOR_AARCH64: LazyLock<ByName> = LazyLock::new(|| by_name(super::aarch64::DIRECTIVES));
    match arch {
        Arch::X86_64 | Arch::I386 => &FOR_X86,
        Arch::Riscv64 => &FOR_RISCV,
        Arch::Aarch64 => &FOR_AARCH64,
    }
}

#[inline]
pub fn find(arch: Arch, name: &[u8]) -> Option<Directive> {
    let (name, table) = (name.strip_prefix(b".")?, table(arch));
    table.get(name).or_else(|| table.get(&name.to_ascii_lowercase()[..])).copied()
}

pub fn unknown(arch: Arch, name: &[u8]) -> String {
    crate::asm::unknown("directive", name, table(arch).keys().map(|known| [b".", *known].concat()))
}

pub fn ignore(cursor: &mut Cursor) -> Parsed {
    cursor.take_rest();
    Ok(())
}

fn message(cursor: &mut Cursor) -> Parsed<String> {
    Ok(if cursor.is_at_end() {
        "the source asks for this message".into()
    } else {
        diag::text(&cursor.string()?).into()
    })
}

impl Parser<'_> {
    fn set_mode(&mut self, mode: Mode) -> Parsed {
        (self.assembler.mode, self.state.has_wide_stack) = (mode, false);
        Ok(())
    }

    fn set_syntax(&mut self, cursor: &mut Cursor, syntax: Syntax) -> Parsed {
        self.state.syntax = syntax;
        self.state.has_bare_registers = !cursor.eat_word("prefix") && cursor.eat_word("noprefix");
        Ok(())
    }

    fn end(&mut self) -> Parsed {
        self.state.has_ended = true;
        Ok(())
    }
}
