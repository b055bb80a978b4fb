//! GNU and C23 attributes. Each is honoured, known to be harmless to ignore, or refused; unknown ones draw a warning.

use crate::front::names::Name;
use crate::front::tree::ExprId;
use crate::front::types::Class;
use crate::ir::Checks;
use crate::ir::{self, CallStyle, Convention, Role, Thunk, Visibility, Wiping};
use crate::target::{Features, System, Target};

bitflags::bitflags! {
    /// The attributes that take no argument.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Marks: u32 {
        const PACKED = 1;
        const WEAK = 1 << 1;
        const WEAK_REFERENCE = 1 << 2;
        const USED = 1 << 3;
        const NO_RETURN = 1 << 4;
        const RETURNS_TWICE = 1 << 5;
        const ALWAYS_INLINE = 1 << 6;
        const GNU_INLINE = 1 << 7;
        const TRANSPARENT_UNION = 1 << 8;
        const COMMON = 1 << 9;
        const NOT_COMMON = 1 << 10;
        /// The alias names a resolver.
        const INDIRECT_FUNCTION = 1 << 11;
        const NEVER_INLINE = 1 << 12;
        /// The keyword.
        const INLINE = 1 << 13;
        const COLD = 1 << 14;
        const PURE = 1 << 15;
        /// The keyword.
        const CONSTEXPR = 1 << 16;
        const UNUSED = 1 << 17;
        const DEPRECATED = 1 << 18;
        /// `warn_unused_result`
        const RESULT_MATTERS = 1 << 19;
        /// Of a nested function: it uses nothing of the functions around it.
        const STANDS_ALONE = 1 << 20;
        /// Of a nested function: its address is taken, and it may use something of them.
        const NEEDS_TRAMPOLINE = 1 << 21;
        const UNAVAILABLE = 1 << 22;
        /// `noipa` or `noclone`
        const OPAQUE = 1 << 23;
        const UNPROFILED = 1 << 24;
        /// `no_instrument_function`
        const UNTRACED = 1 << 25;
        /// `force_align_arg_pointer`
        const REALIGNS_STACK = 1 << 26;
        const RETAINED = 1 << 27;
        /// `-ftrivial-auto-var-init` leaves it alone.
        const UNINITIALIZED = 1 << 28;
        /// `ms_struct` and `gcc_struct`
        const MICROSOFT_LAYOUT = 1 << 29;
        const GNU_LAYOUT = 1 << 30;
    }
}

#[derive(Clone, Copy, Default)]
pub struct Attributes {
    pub marks: Marks,
    /// From `aligned` or `_Alignas`; otherwise 0.
    pub align: u32,
    pub section: Option<Name>,
    pub alias: Option<Name>,
    pub visibility: Option<Visibility>,
    pub tls_model: Option<ir::TlsModel>,
    /// From `stack_protect` or `no_stack_protector`.
    pub is_protected: Option<bool>,
    pub constructor: Option<u16>,
    pub destructor: Option<u16>,
    pub complaint: Option<Complaint>,
    /// The message of `unavailable`.
    pub reason: Name,
    /// The options of `optimize`, with commas between them.
    pub optimize: Name,
    /// The same for the names of `symver`, and the targets of `target_clones`.
    pub versions: Name,
    pub clones: Name,
    /// The arguments of `patchable_function_entry`.
    pub entry_nops: Option<(u16, u16)>,
    pub role: Option<Role>,
    /// From `indirect_branch`, `function_return` and `zero_call_used_regs`.
    pub branch_thunk: Option<Thunk>,
    pub return_thunk: Option<Thunk>,
    pub wiping: Option<Wiping>,
    pub cleanup: Option<ExprId>,
    pub format: Option<Format>,
    /// The arguments of `alloc_size`, which count from 1. 0 stands for none.
    pub size_arguments: [u8; 2],
    pub unsanitized: Checks,
    pub convention: Convention,
    /// From `target`.
    pub features: Option<Features>,
    pub mode: Option<Mode>,
    pub vector_size: u32,
}

/// What `error` or `warning` says of a use of a function.
#[derive(Clone, Copy)]
pub struct Complaint {
    pub message: Name,
    pub is_error: bool,
}

/// The type that `mode` asks for.
#[derive(Clone, Copy)]
pub struct Mode {
    /// For a complex number, that of its parts.
    pub class: Class,
    pub is_complex: bool,
}

impl Attributes {
    /// Adds what a later declaration of the same function or object says.
    #[inline]
    pub fn merge(&mut self, new: &Self) {
        if new.optimize != Name::NONE {
            self.optimize = new.optimize;
        }
        if new.clones != Name::NONE {
            self.clones = new.clones;
        }
        self.entry_nops = new.entry_nops.or(self.entry_nops);
        self.role = new.role.or(self.role);
        self.branch_thunk = new.branch_thunk.or(self.branch_thunk);
        self.return_thunk = new.return_thunk.or(self.return_thunk);
        self.wiping = new.wiping.or(self.wiping);
        self.marks |= new.marks;
        self.align = self.align.max(new.align);
        self.section = new.section.or(self.section);
        self.features = new.features.or(self.features);
        self.complaint = new.complaint.or(self.complaint);
        self.alias = new.alias.or(self.alias);
        self.format = new.format.or(self.format);
        if new.size_arguments != [0; 2] {
            self.size_arguments = new.size_arguments;
        }
        self.unsanitized |= new.unsanitized;
        self.visibility = new.visibility.or(self.visibility);
        self.tls_model = new.tls_model.or(self.tls_model);
        self.is_protected = new.is_protected.or(self.is_protected);
        self.constructor = new.constructor.or(self.constructor);
        self.destructor = new.destructor.or(self.destructor);
    }

    /// What `copy` takes from a function or object: as in gcc, nothing that affects linkage or inlining.
    pub fn copied(&self) -> Self {
        let of_linkage = Marks::WEAK | Marks::WEAK_REFERENCE | Marks::INDIRECT_FUNCTION | Marks::COMMON;
        let of_inlining = Marks::ALWAYS_INLINE | Marks::GNU_INLINE | Marks::NEVER_INLINE | Marks::INLINE;
        let of_one_declaration = Marks::DEPRECATED | Marks::UNAVAILABLE | Marks::CONSTEXPR;
        let of_nesting = Marks::STANDS_ALONE | Marks::NEEDS_TRAMPOLINE;
        let mut marks = self.marks - of_linkage - of_inlining - of_one_declaration - of_nesting;
        marks.set(Marks::NEVER_INLINE, self.role.is_some());
        Self { marks, alias: None, visibility: None, clones: Name::NONE, ..*self }
    }
}

/// What an attribute does. The parser reads its arguments by this.
#[derive(Clone, Copy)]
pub enum Effect {
    Mark(Marks),
    Aligned,
    Section,
    /// It stands for `section` with this name.
    InSection(&'static [u8]),
    Alias(Marks),
    Visibility,
    TlsModel,
    Protection(bool),
    Constructor,
    Destructor,
    Cleanup,
    Copy,
    Version,
    Clones,
    Format,
    AllocatedSize,
    Unsanitized,
    Complaint {
        is_error: bool,
    },
    Mode,
    Optimize,
    EntryNops,
    Unavailable,
    Target,
    VectorSize,
    Style(CallStyle),
    RegisterParameters,
    /// `callee_pop_aggregate_return`
    ResultPopping,
    Role(Role),
    Interrupt,
    BranchThunk,
    ReturnThunk,
    Wiping,
    /// No correct program can tell that it is ignored. Its row says why.
    Harmless,
    /// It changes the meaning of the program in a way that tc cannot give.
    Refused,
}

pub fn without_underscores(name: &[u8]) -> &[u8] {
    name.strip_prefix(b"__").and_then(|name| name.strip_suffix(b"__")).unwrap_or(name)
}

#[rustfmt::skip]
pub fn effect(name: &[u8]) -> Option<Effect> {
    Some(match without_underscores(name) {
        b"alias" => Effect::Alias(Marks::empty()),
        b"aligned" => Effect::Aligned,
        b"alloc_size" => Effect::AllocatedSize,
        b"always_inline" => Effect::Mark(Marks::ALWAYS_INLINE),
        b"callee_pop_aggregate_return" => Effect::ResultPopping,
        b"cdecl" => Effect::Style(CallStyle::Cdecl),
        b"cleanup" => Effect::Cleanup,
        b"cold" => Effect::Mark(Marks::COLD),
        b"common" => Effect::Mark(Marks::COMMON),
        b"const" | b"pure" => Effect::Mark(Marks::PURE),
        b"constructor" => Effect::Constructor,
        b"copy" => Effect::Copy,
        b"deprecated" => Effect::Mark(Marks::DEPRECATED),
        b"destructor" => Effect::Destructor,
        b"error" => Effect::Complaint { is_error: true },
        b"fastcall" => Effect::Style(CallStyle::Fastcall),
        b"force_align_arg_pointer" => Effect::Mark(Marks::REALIGNS_STACK),
        b"format" => Effect::Format,
        b"function_return" => Effect::ReturnThunk,
        b"gcc_struct" => Effect::Mark(Marks::GNU_LAYOUT),
        b"gnu_inline" => Effect::Mark(Marks::GNU_INLINE),
        b"ifunc" => Effect::Alias(Marks::INDIRECT_FUNCTION),
        b"indirect_branch" => Effect::BranchThunk,
        b"interrupt" => Effect::Interrupt,
        b"mode" => Effect::Mode,
        b"ms_abi" => Effect::Style(CallStyle::Microsoft),
        b"ms_struct" => Effect::Mark(Marks::MICROSOFT_LAYOUT),
        b"sysv_abi" => Effect::Style(CallStyle::C),
        b"naked" => Effect::Role(Role::Naked),
        b"no_caller_saved_registers" => Effect::Role(Role::Preserving),
        b"no_instrument_function" => Effect::Mark(Marks::UNTRACED),
        b"no_profile_instrument_function" => Effect::Mark(Marks::UNPROFILED),
        b"no_sanitize" | b"no_sanitize_undefined" => Effect::Unsanitized,
        b"no_stack_protector" => Effect::Protection(false),
        b"nocommon" => Effect::Mark(Marks::NOT_COMMON),
        b"noclone" => Effect::Mark(Marks::OPAQUE),
        b"noinline" => Effect::Mark(Marks::NEVER_INLINE),
        b"noipa" => Effect::Mark(Marks::NEVER_INLINE | Marks::OPAQUE),
        b"noinit" => Effect::InSection(b".noinit"),
        b"noreturn" => Effect::Mark(Marks::NO_RETURN),
        b"optimize" => Effect::Optimize,
        b"packed" => Effect::Mark(Marks::PACKED),
        b"patchable_function_entry" => Effect::EntryNops,
        b"persistent" => Effect::InSection(b".persistent"),
        b"regparm" => Effect::RegisterParameters,
        b"retain" => Effect::Mark(Marks::RETAINED | Marks::USED),
        b"returns_twice" => Effect::Mark(Marks::RETURNS_TWICE),
        b"section" => Effect::Section,
        b"stack_protect" => Effect::Protection(true),
        b"stdcall" => Effect::Style(CallStyle::Stdcall),
        b"symver" => Effect::Version,
        b"target" => Effect::Target,
        b"target_clones" => Effect::Clones,
        b"tls_model" => Effect::TlsModel,
        b"transparent_union" => Effect::Mark(Marks::TRANSPARENT_UNION),
        b"unavailable" => Effect::Unavailable,
        b"uninitialized" => Effect::Mark(Marks::UNINITIALIZED),
        b"unused" => Effect::Mark(Marks::UNUSED),
        b"used" => Effect::Mark(Marks::USED),
        b"vector_size" => Effect::VectorSize,
        b"visibility" => Effect::Visibility,
        b"warn_unused_result" => Effect::Mark(Marks::RESULT_MATTERS),
        b"warning" => Effect::Complaint { is_error: false },
        b"weak" => Effect::Mark(Marks::WEAK),
        b"weakref" => Effect::Alias(Marks::WEAK_REFERENCE),
        b"zero_call_used_regs" => Effect::Wiping,

        // These only let an optimiser assume more, or guide its choices.
        b"alloc_align" | b"assume_aligned" | b"flatten" | b"hot" | b"leaf" | b"malloc" | b"nonnull"
        | b"noplt" | b"nothrow" | b"returns_nonnull" | b"simd" => Effect::Harmless,
        // These only guide warnings or a debugger.
        b"access" | b"artificial" | b"designated_init" | b"fallthrough" | b"format_arg" | b"nonstring" | b"sentinel"
        | b"tainted_args" | b"warn_if_not_aligned" | b"warn_unused" => Effect::Harmless,
        // These ask for what tc always does. Under `-fcf-protection`, every function can be called through a pointer.
        b"cf_check" | b"externally_visible" | b"may_alias" | b"no_reorder" | b"nocf_check" => Effect::Harmless,
        // These turn off what tc never does.
        b"no_address_safety_analysis" | b"no_icf" | b"no_sanitize_address" | b"no_sanitize_coverage"
        | b"no_sanitize_thread" | b"no_split_stack" | b"no_stack_limit" => Effect::Harmless,

        b"aarch64_vector_pcs" | b"fentry_name" | b"fentry_section" | b"indirect_return" | b"ms_hook_prologue"
        | b"nodirect_extern_access" | b"scalar_storage_order" | b"sseregparm" | b"thiscall" => Effect::Refused,
        _ => return None,
    })
}

/// Those of C23 6.7.13, with the dates that `__has_c_attribute` gives for them.
pub fn standard_attribute(name: &[u8]) -> Option<(Marks, u32)> {
    Some(match without_underscores(name) {
        b"deprecated" => (Marks::DEPRECATED, 201_904),
        b"fallthrough" => (Marks::empty(), 201_910),
        b"maybe_unused" => (Marks::UNUSED, 202_106),
        b"nodiscard" => (Marks::RESULT_MATTERS, 202_003),
        b"noreturn" | b"_Noreturn" => (Marks::NO_RETURN, 202_202),
        b"unsequenced" | b"reproducible" => (Marks::empty(), 202_207),
        _ => return None,
    })
}

/// What `__has_attribute` or `__has_c_attribute` gives for a name with or without a prefix.
pub fn attribute_version(words: &[&[u8]], is_standard: bool, target: Target) -> u32 {
    let is_honoured = |name: &[u8]| match effect(name) {
        None | Some(Effect::Refused) => false,
        Some(Effect::Clones) => can_choose_clones(target),
        Some(Effect::Mark(Marks::MICROSOFT_LAYOUT | Marks::GNU_LAYOUT)) => target.dialect().has_microsoft_layout,
        Some(_) => true,
    };
    match *words {
        [name] => standard_attribute(name).map_or(u32::from(!is_standard && is_honoured(name)), |(_, version)| version),
        [prefix, name] => u32::from(without_underscores(prefix) == b"gnu" && is_honoured(name)),
        _ => 0,
    }
}

/// `target_clones` needs tests of the processor, and a C library that runs resolvers.
pub fn can_choose_clones(target: Target) -> bool {
    target.dialect().has_processor_tests && target.system == System::LinuxGnu
}

pub fn visibility_named(name: &[u8]) -> Option<Visibility> {
    Some(match name {
        b"default" => Visibility::Default,
        b"hidden" => Visibility::Hidden,
        b"internal" => Visibility::Internal,
        b"protected" => Visibility::Protected,
        _ => return None,
    })
}

/// What two sets of attributes say of a calling convention together.
pub fn combined(earlier: Convention, later: Convention) -> Convention {
    Convention {
        style: if later.style == CallStyle::C { earlier.style } else { later.style },
        register_parameters: later.register_parameters.or(earlier.register_parameters),
    }
}

/// What the attribute `format` says. Arguments are counted from 1, and `first` is 0 for a `va_list`.
#[derive(Clone, Copy)]
pub struct Format {
    pub is_scan: bool,
    pub string: u8,
    pub first: u8,
}
