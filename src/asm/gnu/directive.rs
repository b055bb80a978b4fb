//! The table of directives.

use hashbrown::HashMap;

use super::cursor::Cursor;
use super::data::AlignUnit::{Bytes, PowerOfTwo};
use super::dialect::Dialect;
use super::{Parsed, Parser};
use crate::asm::float::FloatFormat;
use crate::asm::frame::Cfi;
use crate::diag;
use crate::object::{Binding, Visibility};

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
    ("float single ffloat dc.s", |p, c| p.floats(c, FloatFormat::Single)),
    ("double dfloat dc.d", |p, c| p.floats(c, FloatFormat::Double)),
    ("ascii", |p, c| p.strings(c, 1, b"")),
    ("asciz string string8", |p, c| p.strings(c, 1, b"\0")),
    ("string16", |p, c| p.strings(c, 2, b"\0")),
    ("string32", |p, c| p.strings(c, 4, b"\0")),
    ("string64", |p, c| p.strings(c, 8, b"\0")),
    ("reloc", |p, c| p.explicit_relocation(c)),
    ("incbin", |p, c| p.include_bytes(c)),
    // Space
    ("zero skip space", |p, c| p.space(c)),
    ("fill", |p, c| p.fill(c)),
    ("dcb.b ds.b", |p, c| p.block(c, 1)),
    ("dcb dcb.w ds ds.w", |p, c| p.block(c, 2)),
    ("dcb.l ds.l ds.s", |p, c| p.block(c, 4)),
    ("ds.d", |p, c| p.block(c, 8)),
    ("nop", |p, c| p.single_nops(c)),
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
    ("struct offset", |p, c| p.begin_offsets(c)),
    ("ident", |p, c| p.ident(c)),
    ("version", |p, c| p.version_note(c)),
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
    ("eqv", |p, c| p.set_formula(c)),
    ("comm common", |p, c| p.common(c, None)),
    ("lcomm", |p, c| p.common(c, Some(Binding::Local))),
    ("tls_common", |p, c| p.thread_local_common(c)),
    ("symver", |p, c| p.symbol_version(c)),
    ("weakref", |p, c| p.weak_reference(c)),
    // The architecture that has one of these overrides its row.
    ("variant_pcs", |_, _| Err("this directive is only for aarch64".into())),
    ("variant_cc", |_, _| Err("this directive is only for RISC-V".into())),
    // Macros
    ("macro", |p, c| p.begin_macro(c)),
    ("rept rep", |p, c| p.begin_repeat(c)),
    ("irp", |p, c| p.begin_for_each_argument(c)),
    ("irpc", |p, c| p.begin_for_each_character(c)),
    ("endm endr", |_, _| Err("there is no '.macro' or '.rept' to end".into())),
    ("exitm", |p, _| p.exit_macro()),
    ("purgem", |p, c| p.purge_macro(c)),
    ("altmacro", |p, _| p.set_alternate_macros(true)),
    ("noaltmacro", |p, _| p.set_alternate_macros(false)),
    ("else elsec", |p, _| p.otherwise(|_| Ok(true))),
    ("elseif", |p, c| p.else_if(c)),
    ("endif endc", |p, _| p.end_conditional()),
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
    ("cfi_label", |p, c| p.cfi_label(c)),
    ("cfi_personality", |p, c| p.personality(c)),
    ("cfi_lsda", |p, c| p.language_data(c)),
    ("cfi_return_column", |p, c| p.return_column(c)),
    ("cfi_signal_frame", |p, _| p.frame().map(|frame| frame.common.is_signal_frame = true)),
    // Messages
    ("err error abort", |_, c| Err(message(c)?)),
    ("warning print", |p, c| message(c).map(|message| p.warn(message))),
    ("fail", |p, c| p.fail(c)),
    ("end", |p, _| p.end()),
    // An undefined symbol is external anyway.
    ("extern", |_, c| ignore(c)),
    // These shape a listing, or serve stabs, and tc writes neither.
    ("list nolist lflags title sbttl psize eject line func endfunc", |_, c| ignore(c)),
    // Without LLVM's table of the symbols whose addresses matter, a linker takes it that all do.
    ("addrsig addrsig_sym", |_, c| ignore(c)),
    // These only choose among warnings that tc does not give.
    ("sse_check operand_check", |_, c| ignore(c)),
    // It would add rows to the line table that repeat those before.
    ("loc_mark_labels", |_, c| ignore(c)),
];

pub type ByName = HashMap<&'static [u8], Directive>;

/// The shared directives and an architecture's `own`, which win where both have a name.
pub fn by_name(own: &[(&'static str, Directive)]) -> ByName {
    let spellings =
        |&(names, directive): &(&'static str, _)| names.split(' ').map(move |name| (name.as_bytes(), directive));
    DIRECTIVES.iter().chain(super::macros::CONDITIONALS).chain(own).flat_map(spellings).collect()
}

#[inline]
pub fn find(dialect: &Dialect, name: &[u8]) -> Option<Directive> {
    let name = name.strip_prefix(b".")?;
    let table = &*dialect.directives;
    table.get(name).or_else(|| table.get(&name.to_ascii_lowercase()[..])).copied()
}

pub fn unknown(dialect: &Dialect, name: &[u8]) -> String {
    crate::asm::unknown("directive", name, dialect.directives.keys().map(|known| [b".", *known].concat()))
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
    /// `.fail NUMBER` is an error, or from 500 up a warning.
    fn fail(&mut self, cursor: &mut Cursor) -> Parsed {
        let number = self.number(cursor)?;
        let message = format!("the source has '.fail {number}'");
        if number < 500 {
            return Err(message);
        }
        self.warn(message);
        Ok(())
    }

    fn end(&mut self) -> Parsed {
        self.state.has_ended = true;
        Ok(())
    }
}
