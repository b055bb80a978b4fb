//! The formats other than ELF: flat images in and out, and UEFI's programs out.

use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use anyhow::{Result, ensure};

use super::Settings;
use crate::diag::{Severity, say};
use crate::image::flat::{Chunk, Encoding, Image};
use crate::image::{records, uefi};
use crate::object::edit::{Editable, Placement};
use crate::object::elf::names::*;
use crate::object::{Object, Section};
use crate::target::Arch;

/// The flags that only PE files have a use for.
#[derive(Default, PartialEq, Eq)]
pub struct PeChoices {
    pub subsystem: Option<u16>,
    pub version: Option<[u16; 2]>,
    pub base: Option<u64>,
    pub section_align: Option<u64>,
    pub file_align: Option<u64>,
}

/// The runs of bytes in a file of records become the sections `.sec1`, `.sec2` and so on.
pub fn read_records(text: &[u8], encoding: Encoding, arch: Arch) -> Result<Editable<'static>> {
    let image = records::read(text, encoding)?;
    let object = Object { arch, flags: 0, sections: Vec::new(), symbols: Vec::new(), groups: Vec::new() };
    let mut file = Editable::from(object);
    file.entry = image.entry;
    for (number, Chunk { address, data, .. }) in (1..).zip(image.chunks) {
        file.placements.push(Placement { address, load_address: address });
        file.object.sections.push(Section {
            name: format!(".sec{number}").into_bytes().into(),
            kind: SHT_PROGBITS,
            flags: SHF_ALLOC | SHF_WRITE,
            align: 1,
            size: data.len() as u64,
            data,
            ..Section::default()
        });
    }
    Ok(file)
}

fn loaded<'f>(file: &'f Editable) -> impl Iterator<Item = (&'f Section<'f>, &'f Placement)> {
    file.object.sections.iter().zip(&file.placements).filter(|(section, _)| section.flags & SHF_ALLOC != 0)
}

impl Settings {
    pub(super) fn flatten(&self, file: &Editable, mut encoding: Encoding, output: &Path) -> Result<Vec<u8>> {
        let chunks = loaded(file).map(|(section, placement)| Chunk {
            name: &section.name,
            address: placement.load_address,
            data: (*section.data).into(),
        });
        let mut image = Image::new(chunks.collect(), file.entry);
        match &mut encoding {
            Encoding::Binary => image.huge_gaps().for_each(|warning| say("tc objcopy", Severity::Warning, warning)),
            Encoding::Verilog(width) => *width = self.verilog_width.unwrap_or(*width),
            Encoding::IntelHex | Encoding::SRecords => {}
        }
        image.pad(self.gap_fill, self.pad_to)?;
        image.record_style = self.record_style;
        image.encode(encoding, output.as_os_str().as_bytes())
    }

    pub(super) fn write_uefi(&self, file: &Editable, usual: uefi::Style) -> Result<Vec<u8>> {
        ensure!(file.is_linked(), "only a linked file can become a PE file");
        ensure!(file.object.arch == usual.arch, "its code is for {}", file.object.arch.name());
        let style = uefi::Style {
            arch: usual.arch,
            subsystem: self.pe.subsystem.unwrap_or(usual.subsystem),
            version: self.pe.version.unwrap_or(usual.version),
            base: self.pe.base.unwrap_or(usual.base),
            section_align: self.pe.section_align.unwrap_or(usual.section_align),
            file_align: self.pe.file_align.unwrap_or(usual.file_align),
        };
        let parts = loaded(file).map(|(section, placement)| uefi::Part {
            name: &section.name,
            address: placement.address,
            size: section.size,
            data: (*section.data).into(),
            is_code: section.flags & SHF_EXECINSTR != 0,
            is_writable: section.flags & SHF_WRITE != 0,
        });
        uefi::encode(style, file.entry, parts.collect())
    }
}
