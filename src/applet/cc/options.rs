//! Turns the command line's choices into the options of the compiler's stages, once the target is known.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::link::Product;
use super::{Goal, Settings};
use crate::applet::assemble;
use crate::codegen::{self, CodeModel, Conventions, EntryPadding, Format, Position};
use crate::compile::{Options, StackLimits, runtime};
use crate::diag::PrefixMap;
use crate::front::{self, Folder, MacroChange, SearchPath};
use crate::instrument::Sanitizer;
use crate::ir::debug::Level;
use crate::ir::{CallStyle, Checks, Requests};
use crate::opt;
use crate::target::{Arch, Features, Restrictions, System, Target, aarch64, x86};

/// The room in which Cosmopolitan Libc's `--ftrace` hooks a function.
const COSMO_ENTRY_PADDING: EntryPadding = EntryPadding { before: 16, after: 2 };
const COSMO_PRELUDE: &[u8] = b"libc/integral/normalize.inc";

/// A choice whose default depends on the target is `None` until it is made.
#[derive(Default)]
pub struct Compiling {
    pub front: front::Options,
    pub sanitizer: Sanitizer,
    pub quote_folders: Vec<PathBuf>,
    pub user_folders: Vec<PathBuf>,
    pub system_folders: Vec<PathBuf>,
    pub last_folders: Vec<PathBuf>,
    /// `-iprefix`
    pub folder_prefix: Option<OsString>,
    /// `-isysroot`
    pub header_root: Option<PathBuf>,
    pub has_no_standard_folders: bool,
    /// `-fasm`
    pub has_gnu_keywords: Option<bool>,
    /// `-mcx16`
    pub swaps_pairs: bool,
    pub is_freestanding: Option<bool>,
    pub has_short_wchar: Option<bool>,
    pub position: Option<Position>,
    pub unwind_tables: Option<bool>,
    pub debug_prefixes: PrefixMap,
    pub red_zone: Option<bool>,
    /// `-mno-direct-extern-access`
    pub avoids_copies: bool,
    pub entry_padding: Option<EntryPadding>,
    pub code_model: Option<CodeModel>,
    pub stack_align: Option<u32>,
    pub incoming_stack_align: Option<u32>,
    /// `None` at `-O0`.
    pub goal: Option<opt::Goal>,
    pub keeps_frame_pointer: Option<bool>,
    /// `-flto` or `-fno-lto`
    pub uses_lto: Option<bool>,
    pub verifies: bool,
    pub remarks: opt::Remarks,
    pub printed_passes: Vec<&'static opt::Pass>,
    pub skipped_passes: Vec<&'static opt::Pass>,
    pub function_sections: bool,
    pub data_sections: bool,
    pub aligns_strictly: Option<bool>,
    /// `-ffixed-REG`
    pub fixed_registers: Vec<String>,
    pub x86: x86::Choices,
    /// What `-march` or `-mcpu` names, once the target is known.
    pub processor: Option<x86::Processor>,
    pub aarch64: Option<aarch64::Extensions>,
    pub aarch64_promised: aarch64::Extensions,
    /// `-m16`
    pub is_for_real_mode: bool,
    pub has_no_x87: bool,
    /// `-mfpmath`
    pub float_unit: Option<OsString>,
    pub alignment: codegen::Alignment,
    pub avoids_plt: bool,
    /// `-mtls-dialect=gnu2`
    pub has_tls_descriptors: bool,
    pub trusts_own_definitions: bool,
    pub register_parameters: u8,
    pub conventions: Conventions,
    /// `-fpcc-struct-return`
    pub returns_structs_in_memory: bool,
    pub stack_limits: StackLimits,
    /// `-fstack-usage`
    pub reports_stack: bool,
    /// `-Wa,`
    pub assembler_words: Vec<OsString>,
}

impl Settings {
    pub(super) fn options(&self) -> Result<Options> {
        let chosen = &self.compiling;
        let target = self.target;
        let back = self.code_options()?;
        let is_freestanding = chosen.is_freestanding.unwrap_or(!target.is_linux());
        let position_macros: &[&str] = match back.position {
            Position::Fixed => &[],
            Position::Pic => &["__pic__=2", "__PIC__=2"],
            Position::Pie => &["__pic__=2", "__PIC__=2", "__pie__=2", "__PIE__=2"],
        };
        let flags = target.machine_flags();
        let is_near_code = back.position != Position::Fixed && target.has_model(CodeModel::Anywhere);
        let model = if is_near_code { CodeModel::Anywhere } else { back.code_model };
        let model_macro = flags.code_models.iter().find(|&&(known, _)| known == model).map(|(_, name)| name);
        let processor_names = chosen.processor.filter(|_| flags.has_processor_macros).map_or("", |it| it.macros);
        let processor_macros =
            processor_names.split_terminator(' ').flat_map(|name| [format!("__{name}"), format!("__{name}__")]);
        let swap_macro = (chosen.swaps_pairs && target.has_int128()).then_some(&"__GCC_HAVE_SYNC_COMPARE_AND_SWAP_16");
        let implied = position_macros
            .iter()
            .chain(swap_macro)
            .chain(model_macro)
            .map(|&text| text.to_owned())
            .chain(self.protection_macros())
            .chain(processor_macros)
            .filter(|_| !chosen.front.has_only_standard_macros)
            .map(|text| MacroChange::Define(text.into()));
        let is_cosmo = target.system == System::Cosmo;
        ensure!(!is_cosmo || self.sysroot.is_some(), "'--sysroot' must name the folder that Cosmopolitan Libc is in");
        let prelude = (is_cosmo && !chosen.has_no_standard_folders).then(|| COSMO_PRELUDE.into());
        let mut language = chosen.front.language;
        language.has_gnu_keywords = chosen.has_gnu_keywords.unwrap_or(language.has_gnu_keywords);
        let mut settings = chosen.front.settings;
        // A jump would hand on the stack as the caller aligned it.
        if back.call_align > back.stack_align {
            settings.requests |= Requests::NO_TAIL_CALLS;
        }
        let front = front::Options {
            target,
            language,
            settings,
            checks: chosen.sanitizer.checks,
            search_path: self.search_path(target),
            macros: implied.chain(chosen.front.macros.iter().cloned()).collect(),
            is_freestanding,
            features: self.features(),
            reads_library_macros: !is_freestanding && !chosen.has_no_standard_folders,
            forced_includes: prelude.into_iter().chain(chosen.front.forced_includes.iter().cloned()).collect(),
            has_late_constants: chosen.front.has_late_constants || is_cosmo,
            may_copy_objects: target.platform().pie_copies_objects
                && !chosen.avoids_copies
                && !matches!(self.linking.product, Some(Product::SharedLibrary)),
            is_optimizing: chosen.goal.is_some(),
            favors_size: back.favors_size,
            guard_symbol: self.guard_symbol(),
            has_short_wchar: chosen.has_short_wchar.unwrap_or(target.system == System::Uefi),
            usual_style: CallStyle::usual_on(target),
            callee_pops: back.conventions.contains(Conventions::CALLEE_POPS) && target.dialect().has_i386_conventions,
            has_no_builtins: chosen.front.has_no_builtins || is_freestanding,
            ..chosen.front.clone()
        };
        let mut assembler = assemble::options(&chosen.assembler_words, target, back.position != Position::Fixed)?;
        assembler.aarch64 = chosen.aarch64;
        if chosen.is_for_real_mode {
            assembler.prelude_of_c = b"\t.code16gcc\n".into();
        }
        assembler.include_folders.extend(chosen.user_folders.iter().cloned());
        assembler.debug = back.debug.clone().or(assembler.debug);
        let optimizer = chosen.goal.map(|goal| self.optimizer_options(goal, &front));
        let saves_ir = chosen.uses_lto == Some(true) && back.format == Format::Object;
        let mut sanitizer = chosen.sanitizer;
        if settings.traps_overflow && !sanitizer.checks.contains(Checks::OVERFLOW) {
            sanitizer.checks |= Checks::OVERFLOW;
            sanitizer.trapping |= Checks::OVERFLOW;
        }
        Ok(Options { front, sanitizer, optimizer, saves_ir, back, assembler, stack_limits: chosen.stack_limits })
    }

    /// As in Debian's gcc, code for glibc suits a position-independent executable unless a flag says otherwise.
    pub(super) fn position(&self) -> Position {
        let is_hosted = self.target.system == System::LinuxGnu && self.compiling.code_model != Some(CodeModel::Kernel);
        let moves = is_hosted || self.target.system == System::Uefi;
        self.compiling.position.unwrap_or(if moves { Position::Pie } else { Position::Fixed })
    }

    fn features(&self) -> Features {
        let chosen = &self.compiling;
        let mut restrictions = chosen.aarch64.map(aarch64::Extensions::restrictions).unwrap_or_default();
        if chosen.x86.forbid_sse() {
            restrictions |= Restrictions::NO_VECTORS;
        }
        if chosen.has_no_x87 || chosen.processor.is_some_and(|processor| !processor.has_x87) {
            restrictions |= Restrictions::NO_X87;
        }
        if chosen.aligns_strictly == Some(true) && self.target.machine_flags().takes_strict_align {
            restrictions |= Restrictions::STRICT_ALIGN;
        }
        let vector_registers = chosen.processor.map(|it| chosen.x86.vector_registers(it)).unwrap_or_default();
        let extensions = chosen.processor.map(|it| chosen.x86.settle(it, self.target.arch)).unwrap_or_default();
        let is_optional = self.target.data_model().always_uses_x87 && extensions.contains(x86::Extensions::SSE2);
        if is_optional && chosen.float_unit.as_ref().is_some_and(|unit| unit == "sse") {
            restrictions |= Restrictions::NO_X87_MATH;
        }
        Features { restrictions, vector_registers, extensions, aarch64_promised: chosen.aarch64_promised }
    }

    fn code_options(&self) -> Result<codegen::Options> {
        let chosen = &self.compiling;
        let target = self.target;
        let flags = target.machine_flags();
        let usual = codegen::Options::new(target);
        let is_cosmo = target.system == System::Cosmo;
        let is_traceable = is_cosmo && chosen.goal != Some(opt::Goal::Size);
        let code_model = chosen.code_model.unwrap_or(usual.code_model);
        ensure!(target.has_model(code_model), "this '-mcmodel' is not for {}", target.arch.name());
        ensure!(
            code_model != CodeModel::Kernel || self.position() == Position::Fixed,
            "'-mcmodel=kernel' cannot make position-independent code"
        );
        ensure!(
            !chosen.returns_structs_in_memory || target.dialect().has_i386_conventions,
            "'-fpcc-struct-return' is for i386"
        );
        let is_general_only = chosen.x86.forbid_sse() && chosen.has_no_x87 && flags.takes_general_registers_only;
        let changes_convention = (chosen.x86.forbid_sse() || chosen.has_no_x87) && !is_general_only
            || chosen.register_parameters > 0
            || chosen.stack_align.is_some_and(|align| align != usual.stack_align);
        ensure!(
            flags.takes_convention_changes || !changes_convention,
            "the flags that restrict registers or the stack's alignment are for x86; see '-march' and '-mabi'"
        );
        let prefers_x87 =
            target.data_model().always_uses_x87 && !self.features().restrictions.contains(Restrictions::NO_X87_MATH);
        let unit = if prefers_x87 || chosen.x86.forbid_sse() { "387" } else { "sse" };
        let is_usual = chosen.float_unit.as_ref().is_none_or(|name| name == unit && flags.takes_float_unit);
        ensure!(is_usual, "'-mfpmath' cannot change how tc computes on this target; on i386, 'sse' needs '-msse2'");
        // As in gcc, x86-64 does so even from code at a fixed address.
        let is_dynamic =
            matches!(target.system, System::LinuxGnu | System::LinuxMusl) && code_model == CodeModel::Small;
        let may_have_plt = self.position() != Position::Fixed || (is_dynamic && target.arch == Arch::X86_64);
        let call_align = chosen.stack_align.unwrap_or(usual.call_align);
        let options = codegen::Options {
            alignment: chosen.alignment,
            avoids_plt: chosen.avoids_plt && may_have_plt,
            has_tls_descriptors: chosen.has_tls_descriptors,
            trusts_own_definitions: chosen.trusts_own_definitions,
            position: self.position(),
            format: if self.goal == Goal::Assembly { Format::Text } else { Format::Object },
            lists_intel_syntax: self.goal == Goal::Assembly && chosen.front.has_intel_asm,
            function_sections: chosen.function_sections,
            data_sections: chosen.data_sections,
            merges_strings: chosen.goal.is_some() || chosen.data_sections,
            unwind_tables: chosen.unwind_tables.unwrap_or(target.is_linux() && !target.is_portable())
                || chosen.front.has_exceptions,
            debug: (chosen.front.debug != Level::None)
                .then(|| assemble::debug_paths(&chosen.debug_prefixes))
                .transpose()?,
            code_model,
            // On bare metal, an interrupt would overwrite the red zone, and Windows has none.
            red_zone: chosen.red_zone.unwrap_or(target.is_linux() && !target.is_portable()),
            aligns_strictly: chosen.aligns_strictly.unwrap_or(usual.aligns_strictly),
            conventions: chosen.conventions,
            x86: self.features().extensions,
            register_parameters: self.runtime().register_parameters,
            // Unlike gcc's code, tc's counts on no more than the psABI promises, so any library may call it back.
            stack_align: chosen.incoming_stack_align.unwrap_or(call_align).min(call_align).min(usual.stack_align),
            call_align,
            keeps_frame_pointer: chosen.keeps_frame_pointer.unwrap_or(is_cosmo || usual.keeps_frame_pointer),
            entry_padding: chosen.entry_padding.unwrap_or(if is_traceable {
                COSMO_ENTRY_PADDING
            } else {
                usual.entry_padding
            }),
            favors_size: chosen.goal == Some(opt::Goal::Size),
            is_compact: matches!(chosen.goal, Some(opt::Goal::Size | opt::Goal::Balance)),
            verifies: chosen.verifies || usual.verifies,
            ..usual.restricted(self.features().restrictions)
        };
        let mut names = chosen.fixed_registers.clone();
        names.extend(target.platform().firmware_register.filter(|_| target.system == System::Uefi).map(String::from));
        let fixed_registers = codegen::fixed_registers(&options, &names)?;
        self.protected(codegen::Options { fixed_registers, ..options })
    }

    fn optimizer_options(&self, goal: opt::Goal, front: &front::Options) -> opt::Options {
        let chosen = &self.compiling;
        opt::Options {
            machine: opt::Machine::new(self.target, self.position() != Position::Fixed),
            knows_library: !front.has_no_builtins,
            unknown_functions: front.unknown_functions.clone(),
            allows_interposition: self.position() == Position::Pic && !chosen.trusts_own_definitions,
            verifies: chosen.verifies || cfg!(debug_assertions),
            remarks: chosen.remarks,
            printed: chosen.printed_passes.clone(),
            skipped: chosen.skipped_passes.clone(),
            ..opt::Options::new(self.target, goal)
        }
    }

    fn search_path(&self, target: Target) -> SearchPath {
        let chosen = &self.compiling;
        let standard = if chosen.has_no_standard_folders { Vec::new() } else { self.standard_folders(target) };
        let is_system = |path: &PathBuf| standard.contains(path) || chosen.system_folders.contains(path);
        let mut folders: Vec<_> = chosen.quote_folders.iter().cloned().map(Folder::User).collect();
        // As in gcc, a folder is searched once, and `-I` does not move a system folder forward.
        for (index, path) in chosen.user_folders.iter().enumerate() {
            if !is_system(path) && !chosen.user_folders[..index].contains(path) {
                folders.push(Folder::User(path.clone()));
            }
        }
        folders.extend(chosen.system_folders.iter().cloned().map(Folder::System));
        folders.extend(standard.iter().chain(&chosen.last_folders).cloned().map(Folder::System));
        SearchPath {
            folders,
            first_for_angles: chosen.quote_folders.len(),
            built_in: Some(runtime::file),
            copy_on_disk: self.names_headers().then_some(runtime::copy_on_disk),
        }
    }

    /// Whether some output holds the names of system headers.
    fn names_headers(&self) -> bool {
        self.goal <= Goal::Preprocessed
            || self.compiling.front.debug != Level::None
            || self.lists_headers
            || self.temporaries.is_some()
    }

    fn standard_folders(&self, target: Target) -> Vec<PathBuf> {
        let built_in = runtime::header_folders(target);
        let installed = self.library_headers(target);
        // These have their own `stddef.h` and the like, and expect them to be used.
        if matches!(target.system, System::LinuxMusl | System::Cosmo) {
            [installed, built_in]
        } else {
            [built_in, installed]
        }
        .concat()
    }

    /// The folders on disk that hold the C library's headers.
    fn library_headers(&self, target: Target) -> Vec<PathBuf> {
        let chosen_root = self.compiling.header_root.as_deref().or(self.sysroot.as_deref());
        let root = chosen_root.unwrap_or(Path::new("/"));
        let folders: &[&str] = match target.system {
            System::LinuxGnu => target.platform().glibc_headers,
            _ if chosen_root.is_some() => &["usr/include", "include"],
            _ => &[],
        };
        folders.iter().map(|folder| root.join(folder)).filter(|folder| folder.is_dir()).collect()
    }
}
