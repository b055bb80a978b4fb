//! Which extensions an instruction needs.

use super::Instruction;
use crate::target::aarch64::Extensions;

/// The starts of the names of the LSE atomics.
const ATOMICS: &str = "cas swp ldadd ldclr ldeor ldset ldsm ldum stadd stclr steor stset stsm stum";
/// The same of those that sign and check pointers, and of those that tag memory.
const AUTHENTICATIONS: &str = "pac aut xpac reta ereta bra blra";
const TAGS: &str = "irg gmi subp cmpp ldg stg stzg st2g stz2g";

impl Instruction {
    pub fn needs(&self) -> Extensions {
        let name = self.form.name;
        let starts_with_one_of = |starts: &str| starts.split(' ').any(|start| name.starts_with(start));
        // A processor without the extension does nothing for these.
        let is_hint = self.form.bits & 0xffff_f01f == 0xd503_201f;
        let own = match name {
            "ldapr" => Extensions::RCPC,
            "eor3" | "bcax" | "rax1" | "xar" => Extensions::SHA3,
            "sqrdmlah" | "sqrdmlsh" => Extensions::RDMA,
            "sdot" | "udot" => Extensions::DOTPROD,
            "sb" => Extensions::SB,
            "pmull" if self.shape.size == 3 => Extensions::AES,
            _ if name.starts_with("crc32") => Extensions::CRC,
            _ if name.starts_with("aes") => Extensions::AES,
            _ if name.starts_with("sha1") || name.starts_with("sha256") => Extensions::SHA2,
            _ if name.starts_with("sha512") => Extensions::SHA3,
            _ if name.starts_with("sm3") || name.starts_with("sm4") => Extensions::SM4,
            _ if starts_with_one_of(ATOMICS) => Extensions::LSE,
            _ if starts_with_one_of(AUTHENTICATIONS) && !is_hint => Extensions::PAUTH,
            _ if starts_with_one_of(TAGS) => Extensions::MEMTAG,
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
