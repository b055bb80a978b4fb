//! Semantic analysis: owns scopes, symbols and types, checks each construct that the parser has read, and builds the
//! typed tree. It reads no tokens.
//!
//! The methods of [`Sema`] are the core that everything uses: scopes, symbols, nodes, conversions, operators, calls
//! and messages. Each other subject is a module of functions on top of that core, with its own state if it has any.

mod assignment;
pub mod attribute;
mod bit_int;
pub mod builtin;
pub mod call;
mod composite;
pub mod conversion;
pub mod declaration;
pub mod declarator;
pub mod emulated;
pub mod enumeration;
pub mod evaluate;
pub mod explain;
pub mod expression;
pub mod function;
pub mod gnu;
pub mod image;
pub mod initializer;
pub mod jump;
mod node;
mod operator;
mod overflow;
pub mod pragma;
pub mod primary;
pub mod record;
pub mod recorder;
pub mod sanitize;
pub mod scope;
pub mod specifier;
pub mod statement;
pub mod switch;
pub mod symbol;
pub mod template;
pub mod unit;
mod vector;

use self::declarator::Derivation;
use self::function::{FunctionState, ParameterList};
use self::gnu::unavailable::Reasons;
use self::pragma::Pragmas;
use self::recorder::Notes;
use self::scope::Scopes;
use self::symbol::Symbols;
use self::template::Reader;
use crate::diag::{Loc, Reported};
use crate::front::pp::Preprocessor;
use crate::front::tree::{Body, ExprId, StmtId};
use crate::front::types::{Length, Model, Type, Types};
use crate::front::{Definition, Options, Settings, Syntax};
use crate::ir::{Requests, SlotId};

/// An error is reported where it is found, and unwinds to the enclosing statement or declaration.
pub type Parsed<T> = Result<T, Reported>;

pub struct Sema<'a> {
    /// Holds the names and the messages. Only the parser takes tokens from it.
    pub pp: Preprocessor<'a>,
    pub options: &'a Options,
    /// Takes each finished function, and each `asm` at file scope.
    define: &'a mut dyn FnMut(Definition<'_>),
    reader: Reader,
    /// How far the parser has come: the place of the last token that it passed.
    pub position: Loc,

    pub model: Model,
    pub types: Types,
    pub scopes: Scopes,
    pub symbols: Symbols,
    pragmas: Pragmas,
    /// Those in force in the current external declaration.
    settings: Settings,
    unavailable: Reasons,
    notes: Notes,
    /// Holds the nodes of the current external declaration.
    pub body: Body,
    pub function: FunctionState,
    pub parameter_list: ParameterList,

    // Stacks on which nested constructs collect their parts.
    pub derivations: Vec<Derivation>,
    pub statements: Vec<StmtId>,
    pub scope_slots: Vec<SlotId>,
    /// Assignments that compute the sizes of the variable-length array types just read.
    pub size_computations: Vec<ExprId>,

    /// In a static object's initialiser, everything that can be folded is.
    pub is_in_static_initializer: bool,
    /// In an array's size or an integer constant expression.
    pub needs_constant: bool,
    /// Above zero in code that never runs, or that tc wrote. Such code draws no lints and gets no run-time checks.
    pub quiet: u32,
    /// The parser is reading one of tc's templates.
    pub is_in_fixed_text: bool,
    /// After `__extension__`; and in preprocessed text, which does not tell what came from the system's macros.
    pub allows_extensions: bool,
    /// How many unknown names have been reported.
    guesses: u32,
    /// `noreturn` has been said of something other than a function.
    pub has_noreturn_pointers: bool,
    /// The optimiser has been asked for the size of a member.
    pub asks_member_sizes: bool,
}

impl<'a> Sema<'a> {
    pub fn new(
        pp: Preprocessor<'a>,
        options: &'a Options,
        define: &'a mut dyn FnMut(Definition<'_>),
        reader: Reader,
    ) -> Self {
        let model = Model::new(options);
        Self {
            allows_extensions: pp.syntax == Syntax::Preprocessed,
            pp,
            options,
            define,
            reader,
            position: Loc::NONE,
            model,
            types: Types::new(model),
            scopes: Scopes::default(),
            symbols: Symbols::default(),
            pragmas: Pragmas::new(options.settings),
            settings: options.settings,
            unavailable: Reasons::default(),
            notes: Notes::default(),
            body: Body { reserved_registers: options.reserved_registers.clone(), ..Body::default() },
            function: FunctionState::default(),
            parameter_list: ParameterList::default(),
            derivations: Vec::new(),
            statements: Vec::new(),
            scope_slots: Vec::new(),
            size_computations: Vec::new(),
            is_in_static_initializer: false,
            needs_constant: false,
            quiet: 0,
            is_in_fixed_text: false,
            guesses: 0,
            has_noreturn_pointers: false,
            asks_member_sizes: false,
        }
    }
}

impl Sema<'_> {
    #[inline]
    pub fn is_constant_needed(&self) -> bool {
        self.is_in_static_initializer || self.needs_constant
    }

    /// Reads code that never runs, or that tc itself wrote. It draws no such warnings and gets no run-time checks.
    #[inline]
    pub fn quietly_if<T>(&mut self, is_quiet: bool, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.quiet += u32::from(is_quiet);
        let result = rule(self);
        self.quiet -= u32::from(is_quiet);
        result
    }

    /// Drops the nodes of the external declaration just read.
    pub fn forget_nodes(&mut self) {
        self.body.clear();
        self.statements.clear();
        self.scope_slots.clear();
        self.size_computations.clear();
        self.function.registers.clear();
        self.function.assigned_registers.clear();
        self.function.stated_alignments.clear();
        self.function.computed_nulls.clear();
        self.function.library_callees.clear();
        self.function.unwritten_registers.clear();
        self.function.automatic_uses.clear();
        self.function.latest_constexpr = None;
        self.function.latest_parenthesized = None;
        self.function.last_expression = None;
    }

    /// Whether floating-point operations on constants can be done now, and not by the program.
    #[inline]
    pub fn folds_floats(&self) -> bool {
        let is_deferred = self.body.head.requests.contains(Requests::FLOAT_ENVIRONMENT);
        !is_deferred || self.is_constant_needed()
    }

    pub fn emit(&mut self, definition: Definition<'_>) {
        if !self.pp.diag.has_errors() {
            self.symbols.emitted += 1;
            (self.define)(definition);
        }
    }

    #[inline]
    pub fn has_variable_size(&self, ty: Type) -> bool {
        matches!(self.types.length(ty), Length::Variable(_))
    }

    pub fn start_external_declaration(&mut self) {
        self.settings = self.pragmas.settings;
    }
}
