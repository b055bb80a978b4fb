//! The linker's command line: start files, the C library and tc's own runtime around the program's inputs.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::{Settings, folders_in};
use crate::applet::ld::Argument;
use crate::codegen::{Conventions, Position};
use crate::compile::runtime::Library;
use crate::link::arch::Architecture;
use crate::target::System;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Product {
    Executable,
    PositionIndependent,
    SharedLibrary,
    Relocatable,
}

#[derive(Default)]
pub struct Linking {
    pub product: Option<Product>,
    pub is_static: bool,
    pub has_no_start_files: bool,
    pub has_no_libraries: bool,
    pub uses_threads: bool,
    /// `-static-libgcc`
    pub keeps_own_unwinder: bool,
    /// `-mfix-cortex-a53-843419`
    pub avoids_erratum: Option<bool>,
    /// The output is a flat image, or is laid out as one.
    pub is_flat: bool,
}

/// Where cosmocc's release keeps the library, and where any other sysroot does.
pub const COSMO_FOLDERS: &[&str] = &["=/x86_64-linux-cosmo/lib", "=/lib"];

fn words<const COUNT: usize>(words: [&str; COUNT]) -> [Argument; COUNT] {
    words.map(|word| Argument::Word(word.into()))
}

impl Settings {
    pub(super) fn runtime(&self) -> Library {
        let target = self.target;
        let applies = target.dialect().has_i386_conventions;
        Library { target, register_parameters: if applies { self.compiling.register_parameters } else { 0 } }
    }

    fn product(&self) -> Product {
        let is_fixed = self.position() == Position::Fixed || self.linking.is_static || self.linking.is_flat;
        let is_usual_pie = !is_fixed && self.target.system == System::LinuxGnu || self.target.system == System::Uefi;
        self.linking.product.unwrap_or(if is_usual_pie { Product::PositionIndependent } else { Product::Executable })
    }

    pub(super) fn linker_arguments(&self, mut inputs: Vec<Argument>) -> Result<Vec<Argument>> {
        let chosen = &self.linking;
        let product = self.product();
        let system = self.target.system;
        let arch = Architecture::of(self.target.arch);
        let links_statically = self.target.has_builtin_libc() || system == System::Cosmo;
        ensure!(
            !links_statically || matches!(product, Product::Executable | Product::Relocatable),
            "this target links statically"
        );
        let is_static = chosen.is_static || links_statically || !self.target.is_linux();
        let needs_sysroot = system == System::LinuxMusl && !chosen.has_no_libraries && product != Product::Relocatable;
        ensure!(!needs_sysroot || self.sysroot.is_some(), "'--sysroot' must name the folder that musl is installed in");
        let uses_library = !chosen.has_no_libraries && product != Product::Relocatable;
        ensure!(
            !uses_library
                || !self.compiling.conventions.contains(Conventions::CALLEE_POPS)
                || !self.target.dialect().has_i386_conventions,
            "no C library follows '-mrtd'; link with '-nostdlib'"
        );
        let starts_tracer = self.is_traced() && uses_library && !chosen.has_no_start_files;
        ensure!(!starts_tracer || system == System::LinuxGnu, "only glibc has the tracer that '-pg' calls");
        let mut arguments = Vec::new();
        for (flag, path) in [("--output=", &self.output), ("--sysroot=", &self.sysroot)] {
            if let Some(path) = path {
                let mut word = OsString::from(flag);
                word.push(path);
                arguments.push(Argument::Word(word));
            }
        }
        arguments.extend(words([if is_static { "-static" } else { "--as-needed" }]));
        if self.compiling.uses_lto == Some(false) {
            arguments.extend(words(["--no-lto"]));
        }
        match product {
            Product::Executable => {}
            Product::PositionIndependent if is_static => arguments.extend(words(["-pie", "--no-dynamic-linker"])),
            Product::PositionIndependent => arguments.extend(words(["-pie"])),
            Product::SharedLibrary => arguments.extend(words(["-shared"])),
            Product::Relocatable => return Ok(arguments.into_iter().chain(words(["-r"])).chain(inputs).collect()),
        }
        arguments.extend(self.linker_flags_of_specs()?);
        if chosen.keeps_own_unwinder {
            arguments.extend(words(["--static-libgcc"]));
        }
        if arch.thunks.is_some() && chosen.avoids_erratum.unwrap_or(self.target.is_linux()) {
            arguments.extend(words(["--fix-cortex-a53-843419"]));
        }
        // Like gcc's cross compilers, other targets ignore the variable, which names the host's libraries.
        if system == System::LinuxGnu && arch.is_native {
            let folders = folders_in("LIBRARY_PATH").into_iter();
            inputs.extend(folders.flat_map(|folder| ["-L".into(), folder.into()]).map(Argument::Word));
        }
        let mut runtime = self.runtime();
        match system {
            System::LinuxGnu => {
                // As with Debian's gcc. An image with its own start-up code may have no place for the note.
                let is_start_file = |input: &Argument| matches!(input, Argument::Word(word) if word.as_encoded_bytes().ends_with(b"crt1.o"));
                let has_usual_start = !chosen.has_no_start_files || inputs.iter().any(is_start_file);
                if (has_usual_start || product == Product::SharedLibrary) && !chosen.is_flat {
                    arguments.extend(words(["--build-id"]));
                }
                self.add_installed_library(&mut arguments, inputs, product)?;
            }
            System::LinuxMusl => {
                arguments.extend(words([
                    "-L=/lib",
                    "-L=/usr/lib",
                    "--dynamic-linker",
                    (arch.musl_interpreter)(self.target),
                ]));
                self.add_installed_library(&mut arguments, inputs, product)?;
            }
            System::Cosmo => self.add_cosmopolitan(&mut arguments, inputs)?,
            System::LinuxTc | System::Ape => {
                let asks_for_libc = inputs.iter().any(|input| matches!(input, Argument::Word(word) if word == "-lc"));
                if !chosen.has_no_start_files {
                    // Pages of their own for the headers and the constants would double the size of a small program.
                    // No loader would protect a RELRO segment, so that needs no padding either.
                    arguments.extend(words(["-u", "_start", "-z", "noseparate-code", "-z", "norelro"]));
                } else if chosen.has_no_libraries && !asks_for_libc {
                    runtime.target.system = System::None;
                }
                arguments.extend(inputs);
            }
            System::Uefi => {
                let format = format!("--oformat=efi-app-{}", self.target.arch.name());
                // The first page is for the PE headers.
                arguments.extend(words([&format, "-e", "efi_main", "-Ttext-segment=0x1000"]));
                arguments.extend(words(["-zmax-page-size=0x1000", "-znorelro", "-znotext"]));
                arguments.extend(inputs);
            }
            System::None => arguments.extend(inputs),
        }
        arguments.push(Argument::Runtime(runtime));
        Ok(arguments)
    }

    /// Its script lays out the whole file, headers included, so the output is a flat image.
    fn add_cosmopolitan(&self, arguments: &mut Vec<Argument>, inputs: Vec<Argument>) -> Result<()> {
        let mut folders =
            COSMO_FOLDERS.iter().map(|folder| self.sysroot.iter().collect::<PathBuf>().join(&folder[2..]));
        let folder = folders.find(|folder| folder.join("ape.lds").exists());
        let folder = folder.context("there is no 'lib/ape.lds' of Cosmopolitan Libc under the sysroot")?;
        let file = |name| Argument::Word(folder.join(name).into());
        arguments.extend(words([
            "--gc-sections",
            "--oformat=binary",
            "-zmax-page-size=0x4000",
            "-zcommon-page-size=0x1000",
        ]));
        arguments.extend([words(["-L"]), [file("")], words(["-T"]), [file("ape.lds")]].into_iter().flatten());
        if !self.linking.has_no_start_files {
            // With `ape.o`, a program turns itself into an ELF file when it is first started on Linux.
            let header = Some("ape-no-modify-self.o").filter(|name| folder.join(name).exists()).unwrap_or("ape.o");
            arguments.extend([file(header), file("crt.o")]);
        }
        arguments.extend(inputs);
        if !self.linking.has_no_libraries {
            arguments.push(file("libcosmo.a"));
        }
        Ok(())
    }

    /// glibc or musl, which name their files alike.
    fn add_installed_library(
        &self,
        arguments: &mut Vec<Argument>,
        inputs: Vec<Argument>,
        product: Product,
    ) -> Result<()> {
        let chosen = &self.linking;
        let start = match (product, chosen.is_static) {
            (Product::PositionIndependent, true) if self.is_traced() => Some("-l:grcrt1.o"),
            (Product::Executable | Product::PositionIndependent, _) if self.is_traced() => Some("-l:gcrt1.o"),
            (Product::Executable, _) => Some("-l:crt1.o"),
            (Product::PositionIndependent, false) => Some("-l:Scrt1.o"),
            (Product::PositionIndependent, true) => Some("-l:rcrt1.o"),
            _ => None,
        };
        if !chosen.is_flat {
            arguments.extend(words(["--eh-frame-hdr", "--hash-style=gnu"]));
        }
        if !chosen.has_no_start_files {
            // As gcc's start files do. glibc's loader expects a library to need at least one version, here that of
            // `__cxa_finalize`, if it replaces one that had versions of its own.
            if product == Product::SharedLibrary {
                arguments.extend(words(["-u", "__dso_handle"]));
            }
            let usual: Vec<_> = start.into_iter().chain(["-l:crti.o"]).collect();
            arguments.extend(self.files_of_spec("startfile", &usual)?);
        }
        arguments.extend(inputs);
        if !chosen.has_no_libraries {
            arguments.extend(self.files_of_spec("libgcc", &[])?);
            arguments
                .extend(self.files_of_spec("lib", if chosen.uses_threads { &["-lpthread", "-lc"] } else { &["-lc"] })?);
        }
        if !chosen.has_no_start_files {
            arguments.extend(self.files_of_spec("endfile", &["-l:crtn.o"])?);
        }
        Ok(())
    }
}
