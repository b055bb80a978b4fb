//! The C front end: text to tokens to a typed tree to [`ir`].
//!
//! `parse` reads the grammar, and calls `sema`, which builds the tree and has `lint` look at it. All of that is one pass.
//!
//! [`parse()`] hands over each function's [`Body`] as soon as it is read. A body stands alone, so [`Lowerer`] can turn
//! it into IR on another thread while parsing goes on.

mod attributes;
mod builtins;
mod lex;
mod lint;
mod literal;
mod lower;
mod names;
mod parse;
mod pp;
mod sema;
mod settings;
mod token;
mod tree;
mod types;

use std::sync::Arc;

use hashbrown::HashMap;

pub use self::attributes::visibility_named;
pub use self::lower::Lowerer;
use self::pp::Preprocessor;
pub use self::pp::{Dependency, Folder, SearchPath};
pub use self::settings::{Refusal, Settings};
pub use self::tree::Body;
use crate::diag::{Diagnostics, Loc, PrefixMap};
use crate::host::file::Bytes;
use crate::ir;
use crate::target::{Features, Target};

/// How deep statements, expressions, declarators and initialisers may nest, all counted together.
const DEEPEST_NESTING: usize = 2048;

/// The headers that messages may suggest. One that declares what others repeat comes before them.
const USUAL_HEADERS: &str = "stdbool.h stddef.h stdint.h stdarg.h limits.h float.h stdatomic.h stdio.h stdlib.h string.h \
    ctype.h math.h errno.h assert.h time.h signal.h setjmp.h locale.h inttypes.h wchar.h wctype.h strings.h unistd.h \
    fcntl.h sys/types.h sys/stat.h sys/wait.h sys/mman.h sys/time.h sys/socket.h dirent.h pthread.h poll.h termios.h";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standard {
    C89,
    C99,
    C11,
    #[default]
    C17,
    C23,
}

#[derive(Clone, Copy, Debug)]
pub struct Language {
    pub standard: Standard,
    /// `linux` and its like are macros.
    pub is_gnu: bool,
    /// `asm` and `typeof` are keywords, and so is `inline` before C99.
    pub has_gnu_keywords: bool,
    pub has_trigraphs: bool,
}

impl Default for Language {
    fn default() -> Self {
        Self { standard: Standard::default(), is_gnu: true, has_gnu_keywords: true, has_trigraphs: false }
    }
}

/// `-D` with `NAME` or `NAME=VALUE`, or `-U`.
#[derive(Clone)]
pub enum MacroChange {
    Define(Vec<u8>),
    Undefine(Vec<u8>),
}

#[derive(Clone, Default)]
pub struct Options {
    /// The operations to mark for `-fsanitize`.
    pub checks: ir::Checks,
    pub target: Target,
    /// Those of a function that states none.
    pub features: Features,
    pub language: Language,
    pub search_path: SearchPath,
    pub macros: Vec<MacroChange>,
    /// The C library's `stdc-predef.h` is read before the source, if it exists.
    pub reads_library_macros: bool,
    /// `-include`
    pub forced_includes: Vec<Vec<u8>>,
    /// `-imacros`
    pub forced_macros: Vec<Vec<u8>>,
    /// `-undef`
    pub has_only_standard_macros: bool,
    /// `-C` and `-dD`
    pub keeps_comments: bool,
    pub keeps_definitions: bool,
    /// `-MG`
    pub lists_missing_headers: bool,
    /// `-fexceptions`
    pub has_exceptions: bool,
    pub is_freestanding: bool,
    /// Library functions such as `memcpy` are not assumed to do what the standard says.
    pub has_no_builtins: bool,
    /// `-fno-builtin-NAME`: nor are these.
    pub unknown_functions: Vec<Vec<u8>>,
    /// An optimisation level was asked for, so the program may count on inline functions being inlined.
    pub is_optimizing: bool,
    /// `-Os`
    pub favors_size: bool,
    /// `-fportcosmo`
    pub has_late_constants: bool,
    /// `-fmacro-prefix-map`, which changes `__FILE__`.
    pub file_prefixes: PrefixMap,
    /// Tentative definitions are common symbols.
    pub has_common_symbols: bool,
    /// An executable may reach the objects of shared libraries through copy relocations.
    pub may_copy_objects: bool,
    /// Overrides the standard's meaning of `inline`.
    pub gnu89_inline: Option<bool>,
    /// Overrides the target's signedness of `char`.
    pub char_sign: Option<ir::Sign>,
    /// Of definitions that state none.
    pub visibility: ir::Visibility,
    pub debug: ir::debug::Level,
    /// Of thread-local variables that state none.
    pub tls_model: ir::TlsModel,
    pub settings: Settings,
    /// `--param ssp-buffer-size`: the smallest character array that `-fstack-protector` guards.
    pub smallest_buffer: Option<u64>,
    /// Overrides where the target keeps the stack protector's guard.
    pub has_global_guard: Option<bool>,
    /// `-mstack-protector-guard-symbol`, and the segment that it is in.
    pub guard_symbol: Option<(ir::Segment, Vec<u8>)>,
    /// `-finput-charset=ascii`: any other byte is an error.
    pub is_ascii_only: bool,
    /// `-fshort-wchar`
    pub has_short_wchar: bool,
    /// `-fms-extensions`: a struct or union that has a name can still be an anonymous member.
    pub has_microsoft_extensions: bool,
    /// `-mms-bitfields`
    pub has_microsoft_layout: bool,
    /// `-fpack-struct`, and the same with a number.
    pub packs_records: bool,
    pub largest_member_align: Option<u32>,
    /// `-fno-toplevel-reorder`
    pub keeps_source_order: bool,
    /// `-fno-zero-initialized-in-bss`
    pub keeps_zeros_in_data: bool,
    /// `-mrtd`
    pub callee_pops: bool,
    /// `-masm=intel`
    pub has_intel_asm: bool,
    /// That of a function whose type names none.
    pub usual_style: crate::ir::CallStyle,
    /// `-traditional-cpp`: macros that would mean something else to a traditional preprocessor are errors.
    pub is_traditional: bool,
    /// What an earlier reading of the file has given as [`Unit::late_registers`].
    pub reserved_registers: Vec<(Arc<[u8]>, Loc)>,
}

impl Options {
    /// Whether the library function with this name is taken to do what the standard says.
    fn knows_function(&self, name: &[u8]) -> bool {
        !self.has_no_builtins && !self.unknown_functions.iter().any(|unknown| unknown == name)
    }

    fn has_gnu89_inline(&self) -> bool {
        self.gnu89_inline.unwrap_or(self.language.standard == Standard::C89)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    C,
    /// C that needs no predefined macros.
    Preprocessed,
    /// Assembly that is to be preprocessed.
    Assembly,
}

pub struct Input {
    pub name: Vec<u8>,
    pub text: Bytes,
    pub syntax: Syntax,
}

impl Input {
    /// The name of the source. Preprocessed text, as distcc sends it, gives that in its first line marker.
    pub fn origin(&self) -> Vec<u8> {
        let marked = || {
            let line = self.text.strip_prefix(b"# ")?.split(|&byte| byte == b'\n').next()?;
            let start = memchr::memchr(b'"', line)?;
            let end = memchr::memrchr(b'"', line)?;
            literal::narrow_string((start < end).then(|| &line[start..=end])?).ok()
        };
        (self.syntax == Syntax::Preprocessed).then(marked).flatten().unwrap_or_else(|| self.name.clone())
    }
}

/// What preprocessing alone writes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Listing {
    /// Text with line markers.
    #[default]
    Marked,
    Bare,
    /// Only the macros that are defined at the end.
    Macros,
}

/// Something that goes into the output in source order.
pub enum Definition<'a> {
    Function(&'a Body),
    Asm(Arc<[u8]>, Loc),
}

/// What is known once a translation unit has been read.
pub struct Unit {
    pub module: ir::Module,
    /// Inline functions, to be compiled only if something that is emitted refers to them.
    pub on_demand: Vec<Arc<Body>>,
    /// For each function that is defined elsewhere but has an inline definition here, the symbol of that definition.
    pub inline_copies: HashMap<ir::SymbolId, ir::SymbolId>,
    /// The registers of all global variables, if a function was handed over before one was declared. That function may
    /// use the register, so the file must be read again.
    pub late_registers: Vec<(Arc<[u8]>, Loc)>,
}

pub fn preprocess(
    input: Input,
    options: &Options,
    listing: Listing,
    diag: &mut Diagnostics,
) -> (Vec<u8>, Vec<Dependency>) {
    let mut pp = Preprocessor::new(input, options, diag);
    (pp.print(listing), pp.take_dependencies())
}

/// Reads a translation unit. After the first error, nothing more is given to `define` and the result is incomplete.
pub fn parse(
    input: Input,
    options: &Options,
    diag: &mut Diagnostics,
    define: &mut dyn FnMut(Definition<'_>),
) -> (Unit, Vec<Dependency>) {
    parse::translation_unit(Preprocessor::new(input, options, diag), options, define)
}
