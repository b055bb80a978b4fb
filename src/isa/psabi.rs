//! What each architecture's psABI and GNU tools ask of an object file: relocations, symbols and DWARF's numbers.

use super::{Field, Modifier, aarch64, riscv, x86};
use crate::target::Arch;

/// Gives the relocation that adds one address to a field, and the one that subtracts another.
type Difference = fn(Field) -> Option<[u32; 2]>;

pub struct PsAbi {
    /// Behind [`Field::relocation`].
    pub(super) relocation: fn(Field, Modifier, bool) -> Option<u32>,
    /// Set if relocations can subtract any two addresses.
    pub difference: Option<Difference>,
    /// A linker may delete bytes of code, and moves symbols but not addends when it does. So a relocation names its
    /// own symbol, never a section, and a place without a name needs one.
    pub linker_deletes_code: bool,
    /// In an instruction, GNU as takes `local@GOTOFF` from the symbol's section.
    pub takes_got_offsets_from_sections: bool,
    /// A call or jump to a global symbol goes through the PLT even without `@PLT`.
    pub branches_through_plt: bool,
    /// An object records its extensions and its floating-point ABI, in `e_flags` and a section of attributes.
    pub records_extensions: bool,

    /// DWARF's number for the stack pointer.
    pub stack_pointer: u16,
    /// DWARF's column for the return address.
    pub return_address: u16,
    /// A call leaves its return address on the stack, not in a register.
    pub pushes_return_address: bool,
    /// Debugging entries locate thread-local variables. Otherwise, as with gcc, a debugger goes by the symbol table.
    pub locates_thread_locals: bool,
}

const X86_64: PsAbi = PsAbi {
    relocation: x86::relocation::x86_64,
    difference: None,
    linker_deletes_code: false,
    takes_got_offsets_from_sections: false,
    branches_through_plt: true,
    records_extensions: false,
    stack_pointer: 7,
    return_address: 16,
    pushes_return_address: true,
    locates_thread_locals: true,
};

const I386: PsAbi = PsAbi {
    relocation: x86::relocation::i386,
    takes_got_offsets_from_sections: true,
    branches_through_plt: false,
    stack_pointer: 4,
    return_address: 8,
    ..X86_64
};

const RISCV: PsAbi = PsAbi {
    relocation: riscv::relocation::kind,
    difference: Some(riscv::relocation::difference),
    linker_deletes_code: true,
    takes_got_offsets_from_sections: false,
    branches_through_plt: false,
    records_extensions: true,
    stack_pointer: 2,
    return_address: 1,
    pushes_return_address: false,
    locates_thread_locals: false,
};

const AARCH64: PsAbi = PsAbi {
    relocation: aarch64::relocation::kind,
    difference: None,
    linker_deletes_code: false,
    takes_got_offsets_from_sections: false,
    branches_through_plt: false,
    records_extensions: false,
    stack_pointer: 31,
    return_address: 30,
    pushes_return_address: false,
    locates_thread_locals: false,
};

impl PsAbi {
    #[inline]
    pub fn of(arch: Arch) -> &'static Self {
        match arch {
            Arch::X86_64 => &X86_64,
            Arch::I386 => &I386,
            Arch::Riscv64 | Arch::Riscv32 => &RISCV,
            Arch::Aarch64 => &AARCH64,
        }
    }
}
