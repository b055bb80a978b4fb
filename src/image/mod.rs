//! Writes a finished link as the bytes of a file. Each format is one writer over the same layout.

pub mod ape;
mod elf;
pub mod flat;
mod multiboot;
mod pe;
pub mod records;
pub mod uefi;

use anyhow::{Result, bail};

use crate::diag::text;
use crate::link::{Link, Product};
use crate::object::edit::compress::recode_debug_sections;
use crate::object::elf::{MACHINES, Machine};

pub use elf::zeroed;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Elf,
    Flat(flat::Encoding),
    Uefi(uefi::Style),
}

impl Format {
    /// Takes the names that binutils use.
    pub fn parse(name: &[u8]) -> Result<Self> {
        Ok(match name {
            b"binary" => Self::Flat(flat::Encoding::Binary),
            b"ihex" => Self::Flat(flat::Encoding::IntelHex),
            b"srec" => Self::Flat(flat::Encoding::SRecords),
            b"verilog" => Self::Flat(flat::Encoding::Verilog(1)),
            _ if let Some(style) = uefi::Style::named(name) => Self::Uefi(style),
            _ if name == b"elf" || Machine::with_format(name).is_some() => Self::Elf,
            _ => bail!("the format '{}' is not supported; these are: {}", text(name), Self::names()),
        })
    }

    pub fn names() -> String {
        let plain = MACHINES.iter().map(|machine| machine.format).chain(["binary", "ihex", "srec", "verilog"]);
        plain.map(str::to_owned).chain(uefi::Style::format_names()).collect::<Vec<_>>().join(" ")
    }
}

pub fn write(link: &Link) -> Result<Vec<u8>> {
    let format = link.program.options.output_format.map_or(Ok(Format::Elf), Format::parse)?;
    let bytes = match (format, link.program.options.product) {
        (Format::Elf, Product::Relocatable) => return compressed(link, elf::write_object(link)?),
        (Format::Elf, _) => compressed(link, elf::write(link)?)?,
        (Format::Uefi(style), _) => return uefi::write(link, style),
        (Format::Flat(_), _) if link.program.is_dynamic() => {
            bail!("a flat image cannot be position-independent or use shared libraries")
        }
        (Format::Flat(encoding), _) => write_flat(link, encoding)?,
    };
    if link.program.has_custom_layout()
        && link.program.options.thread_pointer_slot.is_none()
        && let Some(warning) = multiboot::check(&bytes)
    {
        link.program.warn(warning);
    }
    Ok(bytes)
}

/// Carries out `--compress-debug-sections`, unless the ELF file is only a part of a portable executable.
fn compressed(link: &Link, file: Vec<u8>) -> Result<Vec<u8>> {
    let options = &link.program.options;
    match options.debug_compression {
        Some(compression) if options.file_start == 0 => recode_debug_sections(&file, compression),
        _ => Ok(file),
    }
}

fn write_flat(link: &Link, encoding: flat::Encoding) -> Result<Vec<u8>> {
    let loaded = link.layout.present().filter(|(_, output)| output.is_allocated() && output.has_contents());
    let mut buffers = loaded.clone().map(|(_, output)| zeroed(output.size)).collect::<Result<Vec<_>>>()?;
    link.render(loaded.clone().map(|(id, _)| id).zip(buffers.iter_mut().map(Vec::as_mut_slice)).collect())?;
    let chunks = loaded.zip(buffers).map(|((_, output), data)| flat::Chunk {
        name: output.name,
        address: output.load_address & link.program.arch.address_mask(),
        data: data.into(),
    });
    let image = flat::Image::new(chunks.collect(), link.entry().unwrap_or_else(|missing| missing.fallback));
    if encoding == flat::Encoding::Binary {
        for warning in image.huge_gaps() {
            link.program.warn(warning);
        }
    }
    let name = link.program.options.output_path();
    let mut file = image.encode(encoding, name.as_os_str().as_encoded_bytes())?;
    if ape::is_portable(&file) {
        ape::zip::append(link, &mut file)?;
    }
    Ok(file)
}
