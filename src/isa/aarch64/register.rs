//! Registers, the ways to write them, and the shapes that choose among those.

use std::fmt;

/// As DWARF numbers them: `x0` to `x30`, `sp`, and from 64 `v0` to `v31`. Like any operand, it is a number.
pub type Reg = i64;

/// The first of the two that the linker's thunks may overwrite.
pub const IP0: Reg = 16;
pub const FP: Reg = 29;
pub const LR: Reg = 30;
pub const SP: Reg = 31;
pub const ZR: Reg = 63;
pub const V0: Reg = 64;

const SIZE_LETTERS: &[u8] = b"bhsdq";

/// The widths in one variant of a form.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// The bytes in a float, a lane or an access to memory, as a power of two.
    pub size: u8,
    /// 0 unless it is a vector.
    pub lanes: u8,
    /// The bits in its general registers, or 0.
    pub general: u8,
}

pub mod shapes {
    use super::Shape;

    pub const W: Shape = Shape::mixed(32, 2);
    pub const X: Shape = Shape::mixed(64, 3);
    /// A `w` register and a byte, and so on.
    pub const WB: Shape = Shape::mixed(32, 0);
    pub const WH: Shape = Shape::mixed(32, 1);
    pub const WD: Shape = Shape::mixed(32, 3);
    pub const XB: Shape = Shape::mixed(64, 0);
    pub const XH: Shape = Shape::mixed(64, 1);
    pub const XS: Shape = Shape::mixed(64, 2);
    pub const B: Shape = Shape::vector(0, 0);
    pub const H: Shape = Shape::vector(1, 0);
    pub const S: Shape = Shape::vector(2, 0);
    pub const D: Shape = Shape::vector(3, 0);
    pub const Q: Shape = Shape::vector(4, 0);
    pub const B8: Shape = Shape::vector(0, 8);
    pub const B16: Shape = Shape::vector(0, 16);
    pub const H4: Shape = Shape::vector(1, 4);
    pub const H8: Shape = Shape::vector(1, 8);
    pub const S2: Shape = Shape::vector(2, 2);
    pub const S4: Shape = Shape::vector(2, 4);
    pub const D1: Shape = Shape::vector(3, 1);
    pub const D2: Shape = Shape::vector(3, 2);
}

impl Shape {
    pub const fn mixed(general: u8, size: u8) -> Self {
        Self { size, lanes: 0, general }
    }

    pub const fn vector(size: u8, lanes: u8) -> Self {
        Self { size, lanes, general: 0 }
    }

    /// 1 if its general registers are `x` ones.
    pub const fn is_x(self) -> u32 {
        (self.general == 64) as u32
    }

    /// 1 if it is a vector of 16 bytes.
    pub const fn is_full(self) -> u32 {
        (self.lanes << self.size == 16) as u32
    }
}

/// How a register is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Look {
    W,
    X,
    /// `b0` to `q0`, by size.
    Scalar(u8),
    /// `v0.4s`, by size and lanes. With no lanes, `v0.s`.
    Vector(u8, u8),
    /// `v0`, which no instruction takes.
    Bare,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Name(pub Reg, pub Look);

impl Name {
    /// `word` is in lower case.
    pub fn find(word: &[u8]) -> Option<Self> {
        let size = |letter: u8| SIZE_LETTERS.iter().position(|&known| known == letter).map(|size| size as u8);
        let number = |digits: &[u8]| match *digits {
            [units @ b'0'..=b'9'] => Some(units - b'0'),
            [tens @ b'1'..=b'3', units @ b'0'..=b'9'] => Some((tens - b'0') * 10 + units - b'0').filter(|&it| it < 32),
            _ => None,
        };
        Some(match word {
            b"sp" => Self(SP, Look::X),
            b"wsp" => Self(SP, Look::W),
            b"xzr" => Self(ZR, Look::X),
            b"wzr" => Self(ZR, Look::W),
            b"ip0" => Self(IP0, Look::X),
            b"ip1" => Self(IP0 + 1, Look::X),
            b"fp" => Self(FP, Look::X),
            b"lr" => Self(LR, Look::X),
            [letter @ (b'x' | b'w'), digits @ ..] => {
                Self(number(digits).filter(|&it| it < 31)?.into(), if *letter == b'x' { Look::X } else { Look::W })
            }
            [b'v', rest @ ..] => {
                let (digits, suffix) = rest.split_at(rest.iter().take_while(|byte| byte.is_ascii_digit()).count());
                let look = match suffix {
                    [] => Look::Bare,
                    [b'.', letter] => Look::Vector(size(*letter)?, 0),
                    [b'.', lanes @ .., letter] => Look::Vector(size(*letter)?, number(lanes).filter(|&it| it > 0)?),
                    _ => return None,
                };
                Self(V0 + Reg::from(number(digits)?), look)
            }
            _ => Self(V0 + Reg::from(number(word.get(1..)?)?), Look::Scalar(size(word[0])?)),
        })
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let number = self.0 & 31;
        let letter = |size: u8| char::from(SIZE_LETTERS[usize::from(size)]);
        match *self {
            Self(SP, Look::X) => f.write_str("sp"),
            Self(SP, _) => f.write_str("wsp"),
            Self(ZR, Look::X) => f.write_str("xzr"),
            Self(ZR, _) => f.write_str("wzr"),
            Self(_, Look::X) => write!(f, "x{number}"),
            Self(_, Look::W) => write!(f, "w{number}"),
            Self(_, Look::Scalar(size)) => write!(f, "{}{number}", letter(size)),
            Self(_, Look::Vector(size, 0)) => write!(f, "v{number}.{}", letter(size)),
            Self(_, Look::Vector(size, lanes)) => write!(f, "v{number}.{lanes}{}", letter(size)),
            Self(_, Look::Bare) => write!(f, "v{number}"),
        }
    }
}
