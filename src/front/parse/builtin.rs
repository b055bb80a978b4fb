//! Calls of builtins. [`catalog`](super::catalog) has their names.

use super::call::Arguments;
use super::catalog::{Builtin, Form, Primitive, builtin_named, lanewise_template, system_call_template};
use super::conversion::Purpose;
use super::symbol::State;
use super::{Parsed, Parser};
use crate::diag::{self, Loc, Warning};
use crate::front::literal;
use crate::front::token::{Kind, Token};
use crate::front::tree::{ExprId, ExprKind, Intrinsic};
use crate::front::types::{Class, Model, Qualifiers, RecordKind, Type};
use crate::ir::constant::{self, Bits, Special};
use crate::ir::{BinaryOp, CallStyle, Sign, UnaryOp};
use crate::target::Arch;
use crate::target::x86;

/// An expression that is nested deeper is never taken for a constant.
const LONGEST_PROBE: u32 = 32;

/// `U` is an unsigned type as wide as any of the three. The exact result is `high` and `low` together.
const SUM_OVERFLOW: &str = "(a, b, p) ({
    U low = (U) a + (U) b; int high = (low < (U) a) - (a < 0) - (b < 0); T r = *p = low;
    (_Bool) ((U) r != low || high != -(r < 0)); })";
const DIFFERENCE_OVERFLOW: &str = "(a, b, p) ({
    U low = (U) a - (U) b; int high = (b < 0) - (a < 0) - ((U) a < (U) b); T r = *p = low;
    (_Bool) ((U) r != low || high != -(r < 0)); })";
const PRODUCT_OVERFLOW: &str = "(a, b, p) ({
    U x = a < 0 ? -(U) a : (U) a, y = b < 0 ? -(U) b : (U) b, low = (U) a * (U) b; T r = *p = low;
    (_Bool) ((x && x * y / x != y) || (U) r != low || (r < 0) != (low && (a < 0) != (b < 0))); })";

/// `va_arg` for `ms_abi`, where what has not 1, 2, 4 or 8 bytes comes by reference.
const MICROSOFT_ARGUMENT: &str = "(list) *(sizeof(T) - 1 < 8 && !(sizeof(T) & (sizeof(T) - 1)) ? (T *) ((*list += 8) - 8) : *(T **) ((*list += 8) - 8))";

impl Parser<'_, '_> {
    /// What an undeclared name stands for, if it is that of a builtin.
    pub(super) fn undeclared_builtin(&mut self, token: Token) -> Parsed<Option<ExprId>> {
        let name = self.pp.names.bytes(token.name);
        let is_reserved =
            [&b"__builtin_"[..], b"__atomic_", b"__sync_", b"__sys_"].iter().any(|prefix| name.starts_with(prefix));
        if let Some(builtin) = is_reserved.then(|| self.builtin_named(token)).flatten() {
            return self.builtin_call(builtin, token).map(Some);
        }
        let Some(name) = self.pp.names.bytes(token.name).strip_prefix(b"__builtin_").map(<[u8]>::to_vec) else {
            return Ok(None);
        };
        match self.library_function(&name, token.loc)? {
            None => self.fail(token.loc, format!("tc does not support the builtin {}", self.quote(token.name))),
            function => Ok(function),
        }
    }

    pub(super) fn builtin_named(&self, token: Token) -> Option<Builtin> {
        builtin_named(self.pp.names.bytes(token.name), self.options.target)
    }

    /// `( arguments )`, after the name
    pub(super) fn builtin_call(&mut self, builtin: Builtin, name: Token) -> Parsed<ExprId> {
        let arguments = match builtin {
            Builtin::Form(form) => return self.nested(|this| this.parenthesized(|this| this.form(form, name.loc))),
            _ => self.arguments()?,
        };
        self.apply_builtin(builtin, &arguments, name.loc)
    }

    fn apply_builtin(&mut self, builtin: Builtin, arguments: &[ExprId], loc: Loc) -> Parsed<ExprId> {
        match builtin {
            Builtin::Template(text, class) => self.template(text, &[("T", Type::basic(class))], arguments, loc),
            Builtin::SystemCall(text, number) => {
                self.template(&system_call_template(text, number, self.model.arch), &[], arguments, loc)
            }
            Builtin::Lanewise(instruction) => self.template(&lanewise_template(instruction), &[], arguments, loc),
            Builtin::Unary(op, class) => {
                let [operand] = self.exactly(arguments, loc)?;
                let operand = self.assignable(operand, Type::basic(class), Purpose::Argument(1))?;
                let result = self.unary(op, operand, loc);
                Ok(match op {
                    UnaryOp::Abs => result,
                    UnaryOp::SwapBytes => self.convert(result, self.unsigned_type(self.model.size(class).into())),
                    _ => self.convert(result, Type::INT),
                })
            }
            Builtin::Float(special, class) => self.special_float(special, class, arguments, loc),
            Builtin::Overflow(operator, class) => self.overflow(operator, class, arguments, loc),
            Builtin::WouldOverflow(operator) => self.would_overflow(operator, arguments, loc),
            Builtin::Atomic(builtin) => self.atomic_builtin(builtin, arguments, loc),
            Builtin::Primitive(primitive) => self.primitive(primitive, arguments, loc),
            Builtin::Form(_) => unreachable!("it reads its own arguments"),
        }
    }

    pub(super) fn exactly<const COUNT: usize>(&mut self, arguments: &[ExprId], loc: Loc) -> Parsed<[ExprId; COUNT]> {
        let excess = if arguments.len() < COUNT { "few" } else { "many" };
        arguments.try_into().map_err(|_| self.error(loc, format!("too {excess} arguments for this builtin")))
    }

    pub(super) fn unsigned_type(&self, size: u64) -> Type {
        Type::basic(self.model.integer_class(size, Sign::Unsigned).expect("an integer has this size"))
    }

    fn form(&mut self, form: Form, loc: Loc) -> Parsed<ExprId> {
        match form {
            Form::ChooseExpression => {
                let condition = self.integer_constant()?;
                let then = self.quietly_if(condition == 0, |this| this.after_comma(Self::assignment_expression))?;
                let otherwise =
                    self.quietly_if(condition != 0, |this| this.after_comma(Self::assignment_expression))?;
                Ok(if condition != 0 { then } else { otherwise })
            }
            Form::TypesCompatible => {
                let ((a, _), (b, _)) = (self.type_in_expression()?, self.after_comma(Self::type_in_expression)?);
                Ok(self.int(self.types.compatible_unqualified(a, b), loc))
            }
            Form::ConvertVector => {
                let vector = self.assignment_expression()?;
                let (ty, _) = self.after_comma(Self::type_in_expression)?;
                self.convert_vector(vector, ty, loc)
            }
            Form::CpuIs | Form::CpuSupports => {
                let name = diag::text(&self.narrow_string()?).to_string();
                let test = match form {
                    Form::CpuIs => {
                        ["intel", "amd"].iter().position(|&it| it == name).map(|it| format!("[0] == {it} + 1"))
                    }
                    _ => x86::feature_bit(&name).map(|bit| format!("[3] >> {bit} & 1")),
                };
                let Some(test) = test else {
                    return self.fail(loc, format!("tc cannot test a processor for '{name}'"));
                };
                self.template(&format!("() ({{ extern int __cpu_model[]; __cpu_model{test}; }})"), &[], &[], loc)
            }
            Form::Offset => self.quietly_if(true, |this| this.offset_of(loc)),
            Form::VaArg => {
                let list = self.assignment_expression()?;
                let is_microsoft = self.is_microsoft_list(list);
                let (list, (ty, sizes)) = (self.va_list(list)?, self.after_comma(Self::type_in_expression)?);
                if !self.types.is_complete(ty) || ty.is(Class::Array) {
                    return self.fail(loc, format!("no argument can have type {}", self.show(ty)));
                }
                let passed = ty.as_default_argument();
                if passed.class() != ty.class() && self.types.bit_width(ty).is_none() {
                    self.lint(
                        Warning::Unnamed,
                        loc,
                        format!("{} is passed through '...' as {}", self.show(ty), self.show(passed)),
                        &[],
                    );
                }
                let value = if is_microsoft {
                    self.template(MICROSOFT_ARGUMENT, &[("T", passed)], &[list], loc)?
                } else {
                    let (passing, into) = (self.passing(passed), ty.class().is_aggregate().then(|| self.new_slot(ty)));
                    self.intrinsic(Intrinsic::VaArg { list, passing, into }, passed, loc)
                };
                let value = self.convert(value, ty);
                Ok(self.after(sizes, value))
            }
        }
    }

    fn after_comma<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.expect(Kind::Comma)?;
        rule(self)
    }

    /// `type-name , identifier` and any number of `. identifier` and `[ expression ]`
    fn offset_of(&mut self, loc: Loc) -> Parsed<ExprId> {
        let (ty, _) = self.type_in_expression()?;
        let (pointer, name) = (self.types.pointer_to(ty), self.after_comma(|this| this.expect(Kind::Identifier))?);
        let null = self.constant(0, pointer, loc);
        let record = self.deref(null, loc);
        let member = self.select(record, name.name, name.loc)?;
        let member = self.postfix_operators(member)?;
        let address = self.address_operator(member, loc)?;
        Ok(self.convert(address, self.size_t()))
    }

    /// A `__builtin_ms_va_list` is a `char *`.
    fn is_microsoft_list(&self, list: ExprId) -> bool {
        self.model.arch == Arch::X86_64
            && self.class(list) == Class::Pointer
            && self.types.base(self.ty(list)).is(Class::Char)
    }

    fn va_list_type(&mut self, list: ExprId) -> Type {
        let name: &[u8] = if self.is_microsoft_list(list) { b"__builtin_ms_va_list" } else { b"__builtin_va_list" };
        let name = self.pp.names.intern(name);
        self.typedef_named(name).unwrap_or(Type::VOID)
    }

    /// The address of the `va_list` that an argument designates.
    fn va_list(&mut self, list: ExprId) -> Parsed<ExprId> {
        let (ty, loc) = (self.va_list_type(list), self.loc(list));
        let (address, pointee) = match ty.class() {
            Class::Array => (self.rvalue(list)?, self.types.base(ty)),
            _ => (self.address_operator(list, loc)?, ty),
        };
        match self.class(address) == Class::Pointer
            && self.types.compatible_unqualified(self.types.base(self.ty(address)), pointee)
        {
            true => Ok(address),
            false => self.fail(loc, format!("a 'va_list' is needed here, not {}", self.show(self.ty(list)))),
        }
    }

    fn primitive(&mut self, primitive: Primitive, arguments: &[ExprId], loc: Loc) -> Parsed<ExprId> {
        let any = self.void_pointer();
        Ok(match primitive {
            Primitive::Expect => {
                let value = self.first_argument(arguments, Type::basic(Class::Long), loc)?;
                let is_hint = self.options.is_optimizing && arguments.len() == 2 && self.body.constant(value).is_none();
                match arguments.last().and_then(|&expected| self.body.constant(expected)).filter(|_| is_hint) {
                    Some(expected) => {
                        self.intrinsic(Intrinsic::Expect { value, is_likely: expected != 0 }, self.ty(value), loc)
                    }
                    None => value,
                }
            }
            Primitive::FirstPointer => self.first_argument(arguments, any, loc)?,
            Primitive::Hint => self.first_argument(arguments, Type::VOID, loc)?,
            Primitive::Prefetch => {
                let pointer = self.first_argument(arguments, any, loc)?;
                self.intrinsic(Intrinsic::Prefetch(pointer), Type::VOID, loc)
            }
            Primitive::Shuffle => self.shuffle(arguments, loc)?,
            Primitive::ShuffleVector => self.shuffle_by_constants(arguments, loc)?,
            Primitive::ClearCache => self.clear_cache(arguments, loc)?,
            Primitive::SetJump => self.set_jump(arguments, loc)?,
            Primitive::LongJump => self.exactly(arguments, loc).and_then(|[buffer, _]| self.long_jump(buffer, loc))?,
            Primitive::StackSave => {
                self.exactly::<0>(arguments, loc).map(|_| self.intrinsic(Intrinsic::StackSave, any, loc))?
            }
            Primitive::Trap => {
                self.exactly::<0>(arguments, loc).map(|_| self.intrinsic(Intrinsic::Trap, Type::VOID, loc))?
            }
            Primitive::Unreachable => {
                self.exactly::<0>(arguments, loc).map(|_| self.intrinsic(Intrinsic::Unreachable, Type::VOID, loc))?
            }
            Primitive::Alloca => {
                let [size] = self.exactly(arguments, loc)?;
                let size = self.assignable(size, self.size_t(), Purpose::Argument(1))?;
                self.intrinsic(Intrinsic::Alloca { size, align: Model::LARGEST_ALIGN }, any, loc)
            }
            Primitive::FrameAddress | Primitive::ReturnAddress => {
                let [level] = self.exactly(arguments, loc)?;
                let kind = if matches!(primitive, Primitive::FrameAddress) {
                    Intrinsic::FrameAddress
                } else {
                    Intrinsic::ReturnAddress
                };
                let level = self.small_constant(level)?;
                self.intrinsic(kind(level.into()), any, loc)
            }
            Primitive::ConstantP => self.exactly(arguments, loc).map(|[value]| self.is_constant(value, loc))?,
            Primitive::ObjectSize => {
                self.exactly(arguments, loc).and_then(|[pointer, kind]| self.object_size(pointer, kind, loc))?
            }
            Primitive::VaPack | Primitive::VaPackLength => {
                if self.body.head.signature.named.is_none() {
                    return self.fail(loc, "this builtin is used in a function that has no '...'");
                }
                self.function.argument_pack = Some(loc);
                self.intrinsic(
                    Intrinsic::ArgumentPack { is_count: matches!(primitive, Primitive::VaPackLength) },
                    Type::INT,
                    loc,
                )
            }
            Primitive::ClassifyType => {
                self.exactly(arguments, loc).map(|[value]| self.int(self.type_class(value), loc))?
            }
            Primitive::Complex => {
                let [real, imaginary] = self.exactly(arguments, loc)?;
                if !self.class(real).is_floating() || self.class(real) != self.class(imaginary) {
                    return self.fail(loc, "the parts of a complex number have the same floating type");
                }
                let ty = self.types.complex_of(Type::basic(self.class(real)));
                self.elements(vec![real, imaginary], ty, loc)
            }
            Primitive::SignBit => self.exactly(arguments, loc).and_then(|[value]| self.sign_bit(value, loc))?,
            Primitive::VaStart(style) => self.va_start(style, arguments, loc)?,
            Primitive::VaCopy => {
                let [to, from] = self.exactly(arguments, loc)?;
                let ty = self.va_list_type(to);
                let (to, from) = (self.va_list(to)?, self.va_list(from)?);
                let (target, value) = (self.deref(to, loc), self.deref(from, loc));
                self.add(ExprKind::Copy { target, value, size: self.types.size(ty) }, Type::VOID, loc)
            }
            Primitive::Memcpy => self.library_call(b"memcpy", arguments, loc, Self::copy_in_place)?,
            Primitive::Memset => self.library_call(b"memset", arguments, loc, Self::clear_in_place)?,
            Primitive::Printf => self.library_call(b"printf", arguments, loc, Self::put_line)?,
            Primitive::Strlen => self.library_call(b"strlen", arguments, loc, |this, arguments, loc| {
                this.known_text(arguments[0]).map(|text| this.size_constant(text.len() as u64, loc))
            })?,
        })
    }

    fn va_start(&mut self, style: CallStyle, arguments: &[ExprId], loc: Loc) -> Parsed<ExprId> {
        let [list, _] = self.exactly(arguments, loc)?;
        if self.body.head.signature.named.is_none() {
            return self.fail(loc, "'va_start' is used in a function that has no '...'");
        }
        let is_microsoft = self.body.head.signature.convention.style == CallStyle::Microsoft;
        if is_microsoft != (style == CallStyle::Microsoft) || is_microsoft != self.is_microsoft_list(list) {
            return self.fail(loc, "'ms_abi', '__builtin_ms_va_start' and '__builtin_ms_va_list' go together");
        }
        self.va_list(list).map(|list| self.intrinsic(Intrinsic::VaStart(list), Type::VOID, loc))
    }

    /// Whether the optimiser may answer a question about `value`. It may not where a constant is needed at once.
    fn can_wait(&self, value: ExprId) -> bool {
        let is_urgent = self.needs_constant || self.is_in_static_initializer;
        self.options.is_optimizing && !is_urgent && self.is_harmless(value, LONGEST_PROBE)
    }

    fn is_constant(&mut self, value: ExprId, loc: Loc) -> ExprId {
        let is_known = self.body.constant(value).is_some() || self.is_string(value);
        match !is_known && self.can_wait(value) {
            true => self.intrinsic(Intrinsic::IsConstant(value), Type::INT, loc),
            false => self.int(is_known, loc),
        }
    }

    /// The optimiser may find an upper bound: the rest of the whole object. The lower bound is always zero.
    fn object_size(&mut self, pointer: ExprId, kind: ExprId, loc: Loc) -> Parsed<ExprId> {
        let (is_upper, pointer) = (self.small_constant(kind)? & 2 == 0, self.rvalue(pointer)?);
        Ok(match is_upper && self.class(pointer) == Class::Pointer && self.can_wait(pointer) {
            true => self.intrinsic(Intrinsic::ObjectSize(pointer), self.size_t(), loc),
            false => self.constant(self.model.wrap(-Bits::from(is_upper), self.model.size_t()), self.size_t(), loc),
        })
    }

    /// Whether a scalar can be computed without any effect or trap.
    fn is_harmless(&self, value: ExprId, depth: u32) -> bool {
        let all =
            |operands: &[ExprId]| depth > 0 && operands.iter().all(|&operand| self.is_harmless(operand, depth - 1));
        let is_plain = self.class(value).is_scalar() && !self.ty(value).has(Qualifiers::VOLATILE);
        is_plain
            && match self.kind(self.root_of(value).0) {
                ExprKind::Constant(_) | ExprKind::Local(_) => true,
                ExprKind::AddressOf(place) => {
                    matches!(self.kind(self.root_of(place).0), ExprKind::Local(_) | ExprKind::Global { .. })
                }
                ExprKind::Convert(a) | ExprKind::Unary(_, a) => all(&[a]),
                ExprKind::Binary(
                    BinaryOp::Div | BinaryOp::UnsignedDiv | BinaryOp::Rem | BinaryOp::UnsignedRem,
                    a,
                    b,
                ) => self.body.constant(b).is_some_and(|divisor| divisor > 0) && all(&[a]),
                ExprKind::Binary(_, a, b) | ExprKind::Compare(_, a, b) | ExprKind::And(a, b) | ExprKind::Or(a, b) => {
                    all(&[a, b])
                }
                ExprKind::Conditional { condition, then, otherwise } => all(&[condition, then, otherwise]),
                _ => false,
            }
    }

    fn small_constant(&mut self, expr: ExprId) -> Parsed<u8> {
        let value = self.body.constant(expr).and_then(|bits| u8::try_from(bits).ok());
        value.ok_or_else(|| self.error(self.loc(expr), "a constant from 0 to 255 is needed here"))
    }

    /// Evaluates all of the arguments, and gives the first as a `ty`.
    fn first_argument(&mut self, arguments: &[ExprId], ty: Type, loc: Loc) -> Parsed<ExprId> {
        let [first] = self.exactly(&arguments[..arguments.len().min(1)], loc)?;
        let others = arguments[1..].iter().copied().filter(|&other| self.body.constant(other).is_none()).collect();
        let value = self.cast(first, ty, loc)?;
        Ok(self.after(others, value))
    }

    /// The numbers that gcc gives the classes of types.
    fn type_class(&self, value: ExprId) -> i32 {
        match self.class(value) {
            Class::Void => 0,
            class if class.is_integer() => 1,
            class if class.is_floating() => 8,
            Class::Complex => 9,
            Class::Record if self.types.record(self.ty(value)).kind == RecordKind::Struct => 12,
            Class::Record => 13,
            Class::Vector => -1,
            _ => 5,
        }
    }

    fn sign_bit(&mut self, value: ExprId, loc: Loc) -> Parsed<ExprId> {
        let value = self.rvalue(value)?;
        if !self.class(value).is_floating() {
            return self.fail(loc, "this builtin needs a floating-point argument");
        }
        let size = self.model.machine_type(self.class(value)).size();
        if let Some(bits) = self.body.constant(value) {
            return Ok(self.int(bits >> (8 * size - 1) & 1, loc));
        }
        let mut setup = Vec::new();
        let object = self.saved(value, &mut setup);
        let top = self.part(object, u64::from(size) - 1, None, Type::basic(Class::SignedChar));
        let is_negative = self.against_zero(Kind::Less, top, loc);
        Ok(self.after(setup, is_negative))
    }

    fn special_float(&mut self, special: Special, class: Class, arguments: &[ExprId], loc: Loc) -> Parsed<ExprId> {
        let mut payload: Bits = 0;
        if special == Special::Infinity {
            self.exactly::<0>(arguments, loc)?;
        } else {
            let [text] = self.exactly(arguments, loc)?;
            let text = self.rvalue(text).map(|pointer| self.known_text(pointer))?;
            let number =
                |text: Vec<u8>| literal::number(&text, self.model).ok().filter(|it| it.ty.class().is_integer());
            match text.and_then(|text| if text.is_empty() { Some(0) } else { number(text).map(|it| it.bits) }) {
                Some(bits) => payload = bits,
                None => return self.fail(loc, "this builtin takes a string literal that is empty or holds an integer"),
            }
        }
        let bits = constant::special_float(special, self.model.machine_type(class), payload as u128);
        Ok(self.constant(bits, Type::basic(class), loc))
    }

    fn overflow(&mut self, operator: Kind, class: Class, arguments: &[ExprId], loc: Loc) -> Parsed<ExprId> {
        let [mut a, mut b, pointer] = self.exactly(arguments, loc)?;
        if class != Class::Void {
            a = self.assignable(a, Type::basic(class), Purpose::Argument(1))?;
            b = self.assignable(b, Type::basic(class), Purpose::Argument(2))?;
        }
        let pointer = self.rvalue(pointer)?;
        let types = [self.ty(a), self.ty(b), self.types.base(self.ty(pointer)).unqualified()];
        if self.class(pointer) != Class::Pointer
            || !types.iter().all(|ty| ty.class().is_integer())
            || types[2].is(Class::Bool)
        {
            return self.fail(loc, "this builtin takes two integers and a pointer to an integer");
        }
        let widest = types.iter().map(|&ty| self.types.size(ty)).fold(self.types.size(Type::INT), u64::max);
        let text = match operator {
            Kind::Plus => SUM_OVERFLOW,
            Kind::Minus => DIFFERENCE_OVERFLOW,
            _ => PRODUCT_OVERFLOW,
        };
        self.template(text, &[("T", types[2]), ("U", self.unsigned_type(widest))], &[a, b, pointer], loc)
    }

    /// A constant if its arguments are: gnulib uses it in static assertions.
    fn would_overflow(&mut self, operator: Kind, arguments: &[ExprId], loc: Loc) -> Parsed<ExprId> {
        let [a, b, sample] = self.exactly(arguments, loc)?;
        if self.bit_field(sample).is_some() {
            return self.fail(loc, "tc does not support a bit-field as this builtin's third argument");
        }
        let operands = [self.rvalue(a)?, self.rvalue(b)?, self.rvalue(sample)?];
        let class = self.class(operands[2]);
        let known = operands.map(|it| {
            let is_small = self.class(it).is_integer() && self.types.size(self.ty(it)) <= 8;
            self.body.constant(it).filter(|_| is_small && class != Class::Bool)
        });
        let (name, exact): (_, fn(Bits, Bits) -> Option<Bits>) = match operator {
            Kind::Plus => ("add", Bits::checked_add),
            Kind::Minus => ("sub", Bits::checked_sub),
            _ => ("mul", Bits::checked_mul),
        };
        if let [Some(a), Some(b), Some(_)] = known {
            let overflows = exact(a, b).is_none_or(|result| self.model.wrap(result, class) != result);
            return Ok(self.constant(overflows.into(), Type::BOOL, loc));
        }
        let text = format!("(a, b, sample) ({{ T r; __builtin_{name}_overflow(a, b, &r); }})");
        self.template(&text, &[("T", self.ty(operands[2]).unqualified())], &operands, loc)
    }

    /// Calls the library, unless `in_place` can do the same with the checked arguments.
    fn library_call(
        &mut self,
        name: &[u8],
        arguments: &[ExprId],
        loc: Loc,
        in_place: impl FnOnce(&mut Self, &[ExprId], Loc) -> Option<ExprId>,
    ) -> Parsed<ExprId> {
        let function = self.library_function(name, loc)?.expect("the library has it");
        let call = self.call_with(function, Arguments::from_slice(arguments), loc)?;
        let first = self.body.arguments.len() - arguments.len();
        let checked: Arguments = self.body.arguments[first..].iter().map(|&(_, argument)| argument).collect();
        Ok(in_place(self, &checked, loc).unwrap_or(call))
    }

    /// As in gcc, a plain line goes to `puts`, so that a static program need not hold all of `printf`.
    fn put_line(&mut self, arguments: &[ExprId], loc: Loc) -> Option<ExprId> {
        let (&[format], puts) = (arguments, self.pp.names.intern(b"puts")) else { return None };
        let is_declared = self.linked(puts).is_some_and(|symbol| self.entity(symbol).state == State::Declared);
        let mut line = self.known_text(format).filter(|text| is_declared && !text.contains(&b'%'))?;
        let length = self.int(i32::try_from(line.len()).ok()?, loc);
        line.pop().filter(|&last| last == b'\n')?;
        let (symbol, ty) = self.string_object(line, Type::CHAR, loc);
        let line = self.global(symbol, ty, loc);
        self.template("(line, length) __builtin_puts(line) < 0 ? -1 : length", &[], &[line, length], loc).ok()
    }

    fn copy_in_place(&mut self, arguments: &[ExprId], loc: Loc) -> Option<ExprId> {
        let value = self.bytes_at(arguments[1], loc);
        self.block_operation(arguments, loc, |target, size| ExprKind::Copy { target, value, size })
    }

    fn clear_in_place(&mut self, arguments: &[ExprId], loc: Loc) -> Option<ExprId> {
        self.body.constant(arguments[1]).filter(|&byte| byte == 0)?;
        self.block_operation(arguments, loc, |target, size| ExprKind::Zero { target, size })
    }

    /// Applies an operation to the first argument's bytes, if the last is a small constant, and gives the first.
    fn block_operation(
        &mut self,
        arguments: &[ExprId],
        loc: Loc,
        operation: impl FnOnce(ExprId, u64) -> ExprKind,
    ) -> Option<ExprId> {
        /// Above this, the call costs little beside the work.
        const LARGEST_IN_PLACE: Bits = 64;
        let size = self.body.constant(arguments[2]).filter(|&size| size <= LARGEST_IN_PLACE)?;
        let (mut setup, any) = (Vec::new(), self.void_pointer());
        let start = self.saved(arguments[0], &mut setup);
        let target = self.bytes_at(start, loc);
        setup.push(self.add(operation(target, size as u64), Type::VOID, loc));
        let result = self.convert(start, any);
        Some(self.after(setup, result))
    }

    fn bytes_at(&mut self, pointer: ExprId, loc: Loc) -> ExprId {
        self.add(ExprKind::Deref { pointer, align: 1 }, Type::CHAR, loc)
    }
}
