//! Which extensions an instruction needs.

use super::Instruction;
use crate::target::aarch64::Extensions;

/// The starts of the names of the LSE atomics.
const ATOMICS: &str = "cas swp ldadd ldclr ldeor ldset ldsm ldum stadd stclr steor stset stsm stum";

impl Instruction {
    pub fn needs(&self) -> Extensions {
        let name = self.form.name;
        let own = match name {
            "ldapr" => Extensions::RCPC,
            "retaa" | "retab" => Extensions::PAUTH,
            "sb" => Extensions::SB,
            "pmull" if self.shape.size == 3 => Extensions::AES,
            _ if name.starts_with("crc32") => Extensions::CRC,
            _ if name.starts_with("aes") => Extensions::AES,
            _ if name.starts_with("sha1") || name.starts_with("sha256") => Extensions::SHA2,
            _ if ATOMICS.split(' ').any(|start| name.starts_with(start)) => Extensions::LSE,
            _ => Extensions::empty(),
        };
        own | self.needs_of_group()
    }

    /// By the groups of the manual's "A64 instruction set encoding".
    fn needs_of_group(&self) -> Extensions {
        let bits = self.encode().unwrap_or(self.form.bits);
        let is_half = bits >> 22 & 3 == 3 && self.form.name != "fcvt";
        match bits >> 24 {
            // Scalar floating point: x0x1111x
            top if top & 0x5e == 0x1e && is_half => Extensions::FP | Extensions::FP16,
            top if top & 0x5e == 0x1e => Extensions::FP,
            // The rest of the data processing on vector registers, and the loads and stores of structures.
            top if top & 0x0e == 0x0e || top & 0xbe == 0x0c => Extensions::SIMD,
            // GNU as allows the other loads and stores of vector registers everywhere.
            _ => Extensions::empty(),
        }
    }
}
