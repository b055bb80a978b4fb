//! The V extension. The compiler makes none of its instructions, so they go straight between text and bits.

use std::sync::LazyLock;

use super::{F0, Reg};

/// With the place of its five bits, where that varies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Vector(u8),
    Integer(u8),
    Float(u8),
    Signed,
    Unsigned,
    /// A signed number that is written one greater, since `x < 5` is encoded as `x <= 4`.
    Successor,
    /// `(rs1)`
    Address,
    /// `e32,m1,ta,ma`, in so many bits.
    Type(u8),
    /// `v0.t`, or nothing.
    Mask,
    /// `v0`
    Carry,
    /// Not written: the register at this place is the one before.
    Twin(u8),
}

/// Set in an instruction that works on every lane.
pub const UNMASKED: u32 = 1 << 25;

/// The parts of a type, as they are written.
pub const TYPE_PARTS: [TypePart; 4] = [
    TypePart { shift: 3, width: 3, names: &["e8", "e16", "e32", "e64"] },
    TypePart { shift: 0, width: 3, names: &["m1", "m2", "m4", "m8", "", "mf8", "mf4", "mf2"] },
    TypePart { shift: 6, width: 1, names: &["tu", "ta"] },
    TypePart { shift: 7, width: 1, names: &["mu", "ma"] },
];

pub struct TypePart {
    pub shift: u8,
    width: u8,
    /// By value. An empty one is reserved.
    pub names: &'static [&'static str],
}

pub struct Form {
    pub name: String,
    pub bits: u32,
    pub operands: Vec<Operand>,
    /// It is another name for a case of a later form.
    pub is_alias: bool,
}

/// Where several fit, the disassembler takes the first.
pub static FORMS: LazyLock<Vec<Form>> = LazyLock::new(super::vector_table::forms);

impl Operand {
    pub fn shift(self) -> u8 {
        match self {
            Self::Vector(shift) | Self::Integer(shift) | Self::Float(shift) | Self::Twin(shift) => shift,
            Self::Signed | Self::Unsigned | Self::Successor | Self::Address => 15,
            Self::Type(_) => 20,
            Self::Mask | Self::Carry => 25,
        }
    }

    /// The bits that it sets.
    fn mask(self) -> u32 {
        let width = match self {
            Self::Type(width) => width,
            Self::Mask => 1,
            Self::Carry => 0,
            _ => 5,
        };
        !(!0 << width) << self.shift()
    }

    fn field(self, bits: u32) -> u32 {
        (bits & self.mask()) >> self.shift()
    }

    fn text(self, bits: u32) -> Option<String> {
        let field = self.field(bits);
        let signed = (field as i8) << 3 >> 3;
        Some(match self {
            Self::Vector(_) => format!("v{field}"),
            Self::Integer(_) => Reg(field as u8).name().into(),
            Self::Float(_) => Reg(F0.0 + field as u8).name().into(),
            Self::Signed => signed.to_string(),
            Self::Unsigned => field.to_string(),
            Self::Successor => (signed + 1).to_string(),
            Self::Address => format!("({})", Reg(field as u8).name()),
            Self::Type(_) => type_text(field).unwrap_or_else(|| field.to_string()),
            Self::Mask if field == 0 => "v0.t".into(),
            Self::Carry => "v0".into(),
            Self::Mask | Self::Twin(_) => return None,
        })
    }
}

fn type_text(bits: u32) -> Option<String> {
    let name = |part: &TypePart| {
        let value = bits >> part.shift & !(!0 << part.width);
        part.names.get(value as usize).copied().filter(|name| !name.is_empty())
    };
    let names: Vec<_> = TYPE_PARTS.iter().map(name).collect::<Option<_>>()?;
    (bits >> 8 == 0).then(|| names.join(","))
}

impl Form {
    /// The bits that its operands set.
    pub fn mask(&self) -> u32 {
        self.operands.iter().fold(0, |mask, operand| mask | operand.mask())
    }

    pub fn matches(&self, bits: u32) -> bool {
        let is_whole = |&[before, operand]: &[Operand; 2]| {
            !matches!(operand, Operand::Twin(_)) || operand.field(bits) == before.field(bits)
        };
        bits & self.bits == self.bits && bits & !self.mask() == self.bits && self.operands.array_windows().all(is_whole)
    }

    pub fn text(&self, bits: u32) -> String {
        let operands: Vec<_> = self.operands.iter().filter_map(|operand| operand.text(bits)).collect();
        format!("{}\t{}", self.name, operands.join(","))
    }
}
