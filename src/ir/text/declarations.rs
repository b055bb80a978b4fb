//! The syntax of all but instructions: symbols, data, signatures, slots and blocks.

use super::lexer;
use super::parser::Parser;
use super::printer::Printer;
use super::syntax::{Omissible, Syntax};
use crate::ir::*;
use crate::target::Restrictions;
use crate::target::x86::{Extensions, VectorRegisters};

flag_sets!(Wiping, Requests, Restrictions, Extensions, VectorRegisters);
omissible!(Role, Thunk, Passing, CallStyle, Holds, Visibility, Inlining, Effects);

record! { Symbol { kind, linkage, visibility, section, align, alias_of, hints; ..Default::default() } =>
    [linkage kind ("visibility" visibility) ("section" section) ("align" align) ("alias_of" alias_of) hints]
}

record! { Hints { inlining, effects, is_cold, is_opaque, is_used, size, size_arguments; ..Default::default() } => [
    ("inline" inlining) ("effects" effects) ("cold" is_cold) ("opaque" is_opaque) ("used" is_used) ("size" size)
    ("size_arguments" size_arguments)
] }

variants! { SymbolKind:
    Object => ["object"],
    ThreadLocal => ["thread_local"],
    Function => ["function"],
    IndirectFunction => ["indirect_function"],
    Label => ["label"],
}

variants! { Linkage:
    Internal => ["internal"],
    Weak => ["weak"],
    Common => ["common"],
    External => [],
}

variants! { Visibility:
    Default => ["default"],
    Internal => ["internal"],
    Hidden => ["hidden"],
    Protected => ["protected"],
}

variants! { Inlining:
    Never => ["never"],
    Allowed => ["allowed"],
    Wanted => ["wanted"],
    Always => ["always"],
}

variants! { Effects:
    Any => ["any"],
    Reads => ["reads"],
}

variants! { Reach:
    Local => ["local"],
    Defined => ["defined"],
    Copyable => ["copyable"],
    Anywhere => [],
}

variants! { TlsModel:
    GeneralDynamic => ["general_dynamic"],
    InitialExec => ["initial_exec"],
    LocalExec => ["local_exec"],
}

record! { Data { symbol, size, kind, is_on_demand, is_spelled_out, pieces } =>
    [symbol kind "size" size ("on_demand" is_on_demand) ("spelled_out" is_spelled_out) pieces]
}

variants! { DataKind:
    Writable => ["writable"],
    Constant => ["constant"],
    String => ["string"],
}

record! { Piece { offset, contents } => [offset ":" contents] }

/// A string, or `@symbol minus @other plus ADDEND size SIZE`.
impl Syntax for Contents {
    fn print(&self, printer: &mut Printer) {
        match self {
            Self::Bytes(bytes) => printer.word(&lexer::quoted(bytes)),
            Self::Address { symbol, minus, addend, size } => {
                symbol.print(printer);
                print_item!(printer, ("minus" minus));
                print_item!(printer, ("plus" addend));
                print_item!(printer, ("size" size));
            }
        }
    }

    fn parse(parser: &mut Parser) -> Option<Self> {
        if let Some(bytes) = parser.token(lexer::unquoted) {
            return Some(Self::Bytes(bytes));
        }
        let symbol = SymbolId::parse(parser)?;
        parse_item!(parser, ("minus" minus));
        parse_item!(parser, ("plus" addend));
        parse_item!(parser, ("size" size));
        Some(Self::Address { symbol, minus, addend, size })
    }
}

record! { Signature { result, named, lacks_prototype, has_chain, is_builtin, convention, vector_registers } => [
    ("->" result) ("variadic_after" named) ("unprototyped" lacks_prototype) ("chain" has_chain)
    ("builtin" is_builtin) convention ("vector_registers" vector_registers)
] }

record! { Convention { style, register_parameters } => [("style" style) ("regparm" register_parameters)] }

variants! { CallStyle:
    C => ["c"],
    Stdcall => ["stdcall"],
    Fastcall => ["fastcall"],
    Cdecl => ["cdecl"],
    CallerPopsResult => ["caller_pops_result"],
    Microsoft => ["microsoft"],
}

variants! { Passing:
    Void => ["void"],
    Scalar(ty, sign) => [sign ty],
    Aggregate(aggregate) => [aggregate],
}

record! { Aggregate {
    kind, size, align, member_align, fields, records, leaves, is_lone_float, lanes, is_filled_by_vector,
    has_odd_size, has_aligned_member, homogeneous
} => [
    kind "{" "size" size "align" align ("member_align" member_align) ("fields" fields) ("records" records)
    ("leaves" leaves) ("lone_float" is_lone_float) ("lanes" lanes) ("filled_by_vector" is_filled_by_vector)
    ("odd_size" has_odd_size) ("aligned_member" has_aligned_member) ("homogeneous" homogeneous) "}"
] }

variants! { AggregateKind:
    Record => ["record"],
    Complex => ["complex"],
    Vector => ["vector"],
}

record! { Field { offset, ty } => [offset ":" ty] }

record! { Leaf { offset, size, is_float } => [offset ":" size ("float" is_float)] }

// What follows a function's parameters.
record! { Function {
    signature, calls_returns_twice, restrictions, extensions, requests, protection, entry_nops, boundary;
    ..Default::default()
} => [
    signature ("calls_setjmp" calls_returns_twice) ("restrictions" restrictions) ("extensions" extensions)
    ("requests" requests) ("protection" protection) ("entry_nops" entry_nops) boundary
] }

record! { Boundary { role, branch_thunk, return_thunk, wiping, calls_tracer, realigns_stack, is_only_called } => [
    ("role" role) ("branch_thunk" branch_thunk) ("return_thunk" return_thunk) ("wiping" wiping)
    ("calls_tracer" calls_tracer) ("realigns_stack" realigns_stack) ("only_called" is_only_called)
] }

variants! { Role:
    Ordinary => ["ordinary"],
    Naked => ["naked"],
    Preserving => ["preserving"],
    Interrupt => ["interrupt"],
    Exception => ["exception"],
    MachineTrap => ["machine_trap"],
    SupervisorTrap => ["supervisor_trap"],
    UserTrap => ["user_trap"],
}

variants! { Thunk:
    None => ["none"],
    Inline => ["inline"],
    External => ["external"],
}

variants! { Coverage:
    Explicit => ["explicit"],
    Buffers => ["buffers"],
    Strong => ["strong"],
    All => ["all"],
}

variants! { Guard:
    InThread => ["in_thread"],
    InSegment(segment, symbol) => ["in_segment" segment symbol],
    Global(symbol) => [symbol],
}

// What follows a block's label.
record! { Block { symbol, frequency, starts_hot_loop, starts_fallback, is_unwinding } =>
    [("symbol" symbol) ("frequency" frequency) ("hot_loop" starts_hot_loop) ("fallback" starts_fallback)
     ("unwinding" is_unwinding)]
}

variants! { Holds:
    Canary => ["canary"],
    Buffer => ["buffer"],
    Array => ["array"],
    Other => ["other"],
}

/// `variable TYPE` or `memory size SIZE align ALIGN`, and then whatever is not as usual.
impl Syntax for Slot {
    fn print(&self, printer: &mut Printer) {
        let Self { size, align, scalar, weight, live, holds, is_visible, is_in_transit, is_restrict, is_barrier } =
            self;
        printer.word(if scalar.is_some() { "variable" } else { "memory" });
        scalar.print(printer);
        if scalar.map(Slot::variable).is_none_or(|usual| usual.size != *size || usual.align != *align) {
            printer.word(&format!("size {size} align {align}"));
        }
        let live = &Some(live.clone()).filter(|live| *live != Slot::ALWAYS_LIVE);
        print_item!(printer, ("live" live));
        print_item!(printer, ("weight" weight));
        print_item!(printer, ("holds" holds));
        print_item!(printer, ("visible" is_visible));
        print_item!(printer, ("in_transit" is_in_transit));
        print_item!(printer, ("restrict" is_restrict));
        print_item!(printer, ("barrier" is_barrier));
    }

    fn parse(parser: &mut Parser) -> Option<Self> {
        let mut slot = Self::default();
        if !parser.accept("memory") {
            parser.expect("variable")?;
            slot = Self::variable(Type::parse(parser)?);
        }
        if parser.accept("size") {
            slot.size = u64::parse(parser)?;
            parser.expect("align")?;
            slot.align = u32::parse(parser)?;
        }
        parse_item!(parser, ("live" live));
        parse_item!(parser, ("weight" weight));
        parse_item!(parser, ("holds" holds));
        parse_item!(parser, ("visible" is_visible));
        parse_item!(parser, ("in_transit" is_in_transit));
        parse_item!(parser, ("restrict" is_restrict));
        parse_item!(parser, ("barrier" is_barrier));
        let live = Option::unwrap_or(live, Slot::ALWAYS_LIVE);
        Some(Self { live, weight, holds, is_visible, is_in_transit, is_restrict, is_barrier, ..slot })
    }
}
