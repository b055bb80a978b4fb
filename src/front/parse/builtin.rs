//! Calls of builtins. [`catalog`](super::catalog) has their names.

use super::catalog::{
    Builtin, Form, Primitive, builtin_named, lanewise_template, sync_argument_count, system_call_template,
};
use super::conversion::Purpose;

use super::{Parsed, Parser};
use crate::diag::{self, Loc};
use crate::front::literal;
use crate::front::token::{Kind, Token};
use crate::front::tree::{ExprId, ExprKind, Intrinsic};
use crate::front::types::{Class, Model, Qualifiers, RecordKind, Type};
use crate::ir::constant::{self, Bits, Special};
use crate::ir::{BinaryOp, Sign, UnaryOp};

use crate::target::x86;

/// An expression that is nested deeper is never taken for a constant.
const LONGEST_PROBE: u32 = 32;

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
        let mut arguments = match builtin {
            Builtin::Form(form) => return self.nested(|this| this.parenthesized(|this| this.form(form, name.loc))),
            _ => self.arguments()?,
        };
        if let Some(count) = sync_argument_count(self.pp.names.bytes(name.name)) {
            arguments.truncate(count);
        }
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
            Form::VaArg => self.va_arg(loc),
        }
    }

    pub(super) fn after_comma<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.expect(Kind::Comma)?;
        rule(self)
    }

    /// `type-name , identifier` and any number of `. identifier` and `[ expression ]`
    fn offset_of(&mut self, loc: Loc) -> Parsed<ExprId> {
        let (ty, sizes) = self.type_in_expression()?;
        let (pointer, name) = (self.types.pointer_to(ty), self.after_comma(|this| this.expect(Kind::Identifier))?);
        let null = self.constant(0, pointer, loc);
        let record = self.deref(null, loc);
        let member = self.select(record, name.name, name.loc)?;
        let member = self.postfix_operators(member)?;
        let address = self.address_operator(member, loc)?;
        let offset = self.convert(address, self.size_t());
        Ok(self.after(sizes, offset))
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
                self.keep_variable_arrays();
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
            Primitive::VaPack { is_count } => self.argument_pack(is_count, loc)?,
            Primitive::ClassifyType => {
                self.exactly(arguments, loc).map(|[value]| self.int(self.type_class(value), loc))?
            }
            Primitive::Complex => {
                let [real, imaginary] = self.exactly(arguments, loc)?;
                if !self.class(real).is_floating() || self.class(real) != self.class(imaginary) {
                    return self.fail(loc, "the parts of a complex number have the same floating type");
                }
                let ty = self.types.complex_of(self.ty(real).unqualified());
                self.elements(vec![real, imaginary], ty, loc)
            }
            Primitive::SignBit => self.exactly(arguments, loc).and_then(|[value]| self.sign_bit(value, loc))?,
            Primitive::VaStart(style) => self.va_start(style, arguments, loc)?,
            Primitive::VaCopy => self.va_copy(arguments, loc)?,
            Primitive::Memcpy => self.library_call(b"memcpy", arguments, loc, Self::copy_in_place)?,
            Primitive::Memset => self.library_call(b"memset", arguments, loc, Self::clear_in_place)?,
            Primitive::Printf => self.library_call(b"printf", arguments, loc, Self::put_line)?,
            Primitive::Strlen => self.library_call(b"strlen", arguments, loc, Self::known_length)?,
        })
    }

    /// Whether the optimiser may answer a question about `value`. It may not where a constant is needed at once.
    fn can_wait(&self, value: ExprId) -> bool {
        self.options.is_optimizing && !self.is_constant_needed() && self.is_harmless(value, LONGEST_PROBE)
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
}
