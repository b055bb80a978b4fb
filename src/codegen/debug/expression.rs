//! Writes where a local variable is, as a DWARF expression (DWARF 5 section 2.6).

use gimli::constants::*;

use super::locations::Piece;
use super::trace::VariableLocation;
use crate::isa::Buffer;

/// The variable, of so many bytes, is there.
pub fn location(location: VariableLocation, size: u32, out: &mut Buffer) {
    match location {
        VariableLocation::Register(number) => unsigned(DW_OP_regx, number.into(), out),
        VariableLocation::Frame { offset, align } => frame_address(offset, align, out),
        VariableLocation::Constant(bits) => {
            let bytes = i128::from(bits).to_le_bytes();
            let bytes = &bytes[..bytes.len().min(size as usize)];
            unsigned(DW_OP_implicit_value, bytes.len() as u64, out);
            out.data.extend(bytes);
        }
    }
}

/// Pushes the word that is there.
pub fn contents(location: VariableLocation, out: &mut Buffer) {
    match location {
        VariableLocation::Register(number) => {
            unsigned(DW_OP_bregx, number.into(), out);
            out.signed_leb128(0);
        }
        VariableLocation::Frame { offset, align } => {
            frame_address(offset, align, out);
            out.data.push(DW_OP_deref.0);
        }
        VariableLocation::Constant(bits) => signed(DW_OP_consts, bits, out),
    }
}

/// A variable that is known in these pieces, which are in order. The bytes between them are described as missing.
pub fn pieces(pieces: &[Piece], out: &mut Buffer) {
    let whole_size = pieces[0].part.variable_size;
    if let [only] = pieces
        && only.part.size == whole_size
    {
        return location(only.location, whole_size, out);
    }
    let mut described = 0;
    for &Piece { part, location: place } in pieces {
        if described < part.offset {
            unsigned(DW_OP_piece, (part.offset - described).into(), out);
        }
        location(place, part.size, out);
        unsigned(DW_OP_piece, part.size.into(), out);
        described = part.offset + part.size;
    }
    if described < whole_size {
        unsigned(DW_OP_piece, (whole_size - described).into(), out);
    }
}

fn frame_address(offset: i64, align: u32, out: &mut Buffer) {
    signed(DW_OP_fbreg, offset + i64::from(align) - 1, out);
    if align > 1 {
        signed(DW_OP_consts, -i64::from(align), out);
        out.data.push(DW_OP_and.0);
    }
}

pub fn unsigned(operation: DwOp, operand: u64, out: &mut Buffer) {
    out.data.push(operation.0);
    out.unsigned_leb128(operand);
}

fn signed(operation: DwOp, operand: i64, out: &mut Buffer) {
    out.data.push(operation.0);
    out.signed_leb128(operand);
}
