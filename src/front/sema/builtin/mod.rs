//! Compiles calls of builtins. [`builtins`](crate::front::builtins) has their names.

pub mod atomic;
mod avx512;
pub mod constant_call;
mod instruction;
pub mod library;
pub mod library_call;
pub mod neon;
pub mod object_size;
mod padding;
mod probe;
mod type_generic;
pub mod variadic;

use super::call::{Arguments, mode_name};
use super::conversion::Purpose;
use super::gnu::nested;
use super::{Parsed, Sema, evaluate, jump};
use crate::diag::Loc;
use crate::front::builtins::{Builtin, Form, Primitive, builtin_named};
use crate::front::names::Name;
use crate::front::token::{Kind, Word};
use crate::front::tree::{ExprId, Intrinsic};
use crate::front::types::{Class, Emulated, Model, Qualifiers, RecordKind, Type};
use crate::ir::constant::{self, Bits, Special};
use crate::ir::{SymbolId, UnaryOp};
use crate::target::x86;

/// The builtin that an undeclared name stands for.
pub fn undeclared(sema: &Sema, word: Word) -> Option<Builtin> {
    const PREFIXES: [&[u8]; 4] = [b"__builtin_", b"__atomic_", b"__sync_", b"__sys_"];
    let name = sema.pp.names.bytes(word.name);
    let is_reserved = PREFIXES.iter().any(|prefix| name.starts_with(prefix));
    if is_reserved {
        return builtin_named(name, sema.options.target);
    }
    neon::named(sema, word).map(Builtin::Neon).or_else(|| avx512::named(sema, word).map(Builtin::Avx512))
}

/// The builtin that a declared function such as `memcpy` stands for.
pub fn declared(sema: &mut Sema, word: Word, symbol: SymbolId, ty: Type) -> Parsed<Option<Builtin>> {
    let Some(builtin) = builtin_named(sema.pp.names.bytes(word.name), sema.options.target) else { return Ok(None) };
    Ok(library::has_library_type(sema, symbol, ty, word.loc)?.then_some(builtin))
}

/// `__builtin_cpu_is` or `__builtin_cpu_supports`, which read what the runtime has found out.
pub fn processor_test(sema: &mut Sema, form: Form, name: &str, loc: Loc) -> Parsed<ExprId> {
    const IS: &str = "(vendor) ({ extern int __cpu_model[]; __cpu_model[0] == vendor + 1; })";
    const SUPPORTS: &str = "(bit) ({ extern int __cpu_model[], __cpu_features2[];
        (bit < 32 ? __cpu_model[3] : __cpu_features2[bit / 32 - 1]) >> bit % 32 & 1; })";
    let (text, number) = match form {
        Form::CpuIs => (IS, ["intel", "amd"].iter().position(|&vendor| vendor == name).map(|index| index as Bits)),
        _ => (SUPPORTS, x86::feature_bit(name).map(|bit| bit as Bits)),
    };
    let Some(number) = number else {
        return sema.fail(loc, format!("tc cannot test a processor for '{name}'"));
    };
    let number = sema.int(number, loc);
    sema.template(text, &[], &[number], loc)
}

pub fn call(sema: &mut Sema, builtin: Builtin, arguments: &[ExprId], loc: Loc) -> Parsed<ExprId> {
    match builtin {
        Builtin::Template(text, class) => sema.template(text, &[("T", Type::basic(class))], arguments, loc),
        Builtin::Unary(op, class) => {
            let [operand] = sema.exactly(arguments, loc)?;
            let operand = sema.assignable(operand, Type::basic(class), Purpose::Argument(1))?;
            let result = sema.unary(op, operand, loc);
            Ok(match op {
                UnaryOp::Abs => result,
                UnaryOp::SwapBytes => sema.convert(result, sema.unsigned_type(sema.model.size(class).into())),
                _ => sema.convert(result, Type::INT),
            })
        }
        Builtin::Float(special, class) => special_float(sema, special, class, arguments, loc),
        Builtin::CopySign(class) => copy_sign(sema, Type::basic(class), arguments, loc),
        Builtin::Overflow(operator, class) => sema.overflow(operator, class, arguments, loc),
        Builtin::WouldOverflow(operator) => sema.would_overflow(operator, arguments, loc),
        Builtin::Atomic(builtin) => atomic::call(sema, builtin, arguments, loc),
        Builtin::Lanes(operation) => sema.lane_builtin(operation, arguments, loc),
        Builtin::Intrinsic(id) => instruction::intrinsic(sema, id, arguments, loc),
        Builtin::Neon(id) => neon::call(sema, id, arguments, loc),
        Builtin::Avx512(id) => avx512::call(sema, id, arguments, loc),
        Builtin::Math(math, name) => instruction::math(sema, math, name, arguments, loc),
        Builtin::Primitive(primitive) => apply_primitive(sema, primitive, arguments, loc),
        Builtin::Form(_) => unreachable!("it reads its own arguments"),
    }
}

fn apply_primitive(sema: &mut Sema, primitive: Primitive, arguments: &[ExprId], loc: Loc) -> Parsed<ExprId> {
    let any = sema.void_pointer();
    Ok(match primitive {
        Primitive::Expect => {
            let value = first_argument(sema, arguments, Type::basic(Class::Long), loc)?;
            let is_hint = sema.options.is_optimizing && arguments.len() == 2 && sema.body.constant(value).is_none();
            match arguments.last().and_then(|&expected| sema.body.constant(expected)).filter(|_| is_hint) {
                Some(expected) => {
                    sema.intrinsic(Intrinsic::Expect { value, is_likely: expected != 0 }, sema.ty(value), loc)
                }
                None => value,
            }
        }
        Primitive::FirstPointer => first_argument(sema, arguments, any, loc)?,
        Primitive::Hint => first_argument(sema, arguments, Type::VOID, loc)?,
        Primitive::Prefetch => {
            let pointer = first_argument(sema, arguments, any, loc)?;
            sema.intrinsic(Intrinsic::Prefetch(pointer), Type::VOID, loc)
        }
        Primitive::Shuffle => sema.shuffle(arguments, loc)?,
        Primitive::ShuffleVector => sema.shuffle_by_constants(arguments, loc)?,
        Primitive::ClearCache => sema.template(sema.options.target.dialect().clear_cache, &[], arguments, loc)?,
        Primitive::SetJump => nested::set_jump(sema, arguments, loc)?,
        Primitive::LongJump => {
            sema.exactly(arguments, loc).and_then(|[buffer, _]| nested::long_jump(sema, buffer, loc))?
        }
        Primitive::StackSave => {
            sema.exactly::<0>(arguments, loc).map(|_| sema.intrinsic(Intrinsic::StackSave, any, loc))?
        }
        Primitive::Trap => {
            sema.exactly::<0>(arguments, loc).map(|_| sema.intrinsic(Intrinsic::Trap, Type::VOID, loc))?
        }
        Primitive::Unreachable => {
            sema.exactly::<0>(arguments, loc).map(|_| sema.intrinsic(Intrinsic::Unreachable, Type::VOID, loc))?
        }
        Primitive::StackRestore => {
            let [top] = sema.exactly(arguments, loc)?;
            let top = sema.assignable(top, any, Purpose::Argument(1))?;
            sema.intrinsic(Intrinsic::StackRestore(top), Type::VOID, loc)
        }
        Primitive::Alloca => sema.exactly(arguments, loc).and_then(|[size]| allocate(sema, size, 1, loc))?,
        Primitive::AlignedAlloca => {
            // A third argument only bounds the size, for warnings.
            let [size, bits] = sema.exactly(if arguments.len() == 3 { &arguments[..2] } else { arguments }, loc)?;
            match sema.body.constant(bits).and_then(|bits| u32::try_from(bits).ok()) {
                Some(bits @ 8..) if bits.is_power_of_two() => allocate(sema, size, bits / 8, loc)?,
                _ => return sema.fail(sema.loc(bits), "this is a constant number of bits: a power of two from 8 up"),
            }
        }
        Primitive::ClearPadding => sema.exactly(arguments, loc).and_then(|[it]| padding::clear(sema, it, loc))?,
        Primitive::FileName | Primitive::FunctionName | Primitive::LineNumber => {
            sema.exactly::<0>(arguments, loc).and_then(|[]| source_location(sema, primitive, loc))?
        }
        Primitive::Power(class) => power(sema, class, arguments, loc)?,
        Primitive::SpeculationBarrier => {
            // A second argument is the value for a path that is only speculated on, which the barrier leaves none of.
            let [value] = sema.exactly(if arguments.len() == 2 { &arguments[..1] } else { arguments }, loc)?;
            let fenced = sema.template(sema.options.target.dialect().speculation_barrier, &[], &[value], loc)?;
            sema.after(arguments[1..].to_vec(), fenced)
        }
        Primitive::TypeGeneric => type_generic::call(sema, arguments, loc)?,
        Primitive::FrameAddress | Primitive::ReturnAddress => {
            let [level] = sema.exactly(arguments, loc)?;
            let kind = if matches!(primitive, Primitive::FrameAddress) {
                Intrinsic::FrameAddress
            } else {
                Intrinsic::ReturnAddress
            };
            let level = small_constant(sema, level)?;
            sema.intrinsic(kind(level.into()), any, loc)
        }
        Primitive::ConstantP => sema.exactly(arguments, loc).map(|[value]| probe::is_constant(sema, value, loc))?,
        Primitive::ObjectSize { is_dynamic } => {
            let [pointer, kind] = sema.exactly(arguments, loc)?;
            object_size::call(sema, pointer, kind, is_dynamic, loc)?
        }
        Primitive::VaPack { is_count } => variadic::argument_pack(sema, is_count, loc)?,
        Primitive::ClassifyType => {
            sema.exactly(arguments, loc).map(|[value]| sema.int(type_class(sema, value), loc))?
        }
        Primitive::Complex => {
            let [real, imaginary] = sema.exactly(arguments, loc)?;
            if !sema.class(real).is_floating() || sema.class(real) != sema.class(imaginary) {
                return sema.fail(loc, "the parts of a complex number have the same floating type");
            }
            let ty = sema.types.complex_of(sema.ty(real).unqualified());
            sema.elements(vec![real, imaginary], ty, loc)
        }
        Primitive::SignBit => sema.exactly(arguments, loc).and_then(|[value]| sign_bit(sema, value, loc))?,
        Primitive::VaStart(style) => variadic::va_start(sema, style, arguments, loc)?,
        Primitive::VaCopy => variadic::va_copy(sema, arguments, loc)?,
        Primitive::Memcpy => library_call::call_or_replace(sema, b"memcpy", arguments, loc, library_call::copy)?,
        Primitive::Memset => library_call::call_or_replace(sema, b"memset", arguments, loc, library_call::fill)?,
        Primitive::Printf => library_call::call_or_replace(sema, b"printf", arguments, loc, library_call::put_line)?,
    })
}

fn allocate(sema: &mut Sema, size: ExprId, align: u32, loc: Loc) -> Parsed<ExprId> {
    let size = sema.assignable(size, sema.size_t(), Purpose::Argument(1))?;
    let any = sema.void_pointer();
    jump::keep_variable_arrays(sema);
    Ok(sema.intrinsic(Intrinsic::Alloca { size, align: align.max(Model::LARGEST_ALIGN) }, any, loc))
}

/// `__builtin_FILE`, `__builtin_FUNCTION` or `__builtin_LINE`
fn source_location(sema: &mut Sema, primitive: Primitive, loc: Loc) -> Parsed<ExprId> {
    let position = sema.pp.diag.sources.position(loc);
    let text = match primitive {
        Primitive::FileName => position.map(|at| sema.options.file_prefixes.apply(at.name)).unwrap_or_default(),
        Primitive::FunctionName => sema.pp.names.bytes(sema.function.name).to_vec(),
        _ => return Ok(sema.int(position.map_or(0, |at| at.line), loc)),
    };
    let (symbol, ty) = sema.string_object(text, Type::CHAR.with(Qualifiers::CONST), loc);
    let string = sema.global(symbol, ty, loc);
    sema.rvalue(string)
}

fn power(sema: &mut Sema, class: Class, arguments: &[ExprId], loc: Loc) -> Parsed<ExprId> {
    let [base, exponent] = sema.exactly(arguments, loc)?;
    let ty = Type::basic(class);
    let base = sema.assignable(base, ty, Purpose::Argument(1))?;
    let exponent = sema.assignable(exponent, Type::INT, Purpose::Argument(2))?;
    let routine = format!("__powi{}2", mode_name(sema.model.machine_type(class)));
    Ok(sema.call_routine(&routine, ty, Arguments::from_slice(&[base, exponent]), loc))
}

fn small_constant(sema: &mut Sema, expr: ExprId) -> Parsed<u8> {
    let value = sema.body.constant(expr).and_then(|bits| u8::try_from(bits).ok());
    value.ok_or_else(|| sema.error(sema.loc(expr), "a constant from 0 to 255 is needed here"))
}

/// Evaluates all of the arguments, and gives the first as a `ty`.
fn first_argument(sema: &mut Sema, arguments: &[ExprId], ty: Type, loc: Loc) -> Parsed<ExprId> {
    let [first] = sema.exactly(&arguments[..arguments.len().min(1)], loc)?;
    let others = arguments[1..].iter().copied().filter(|&other| sema.body.constant(other).is_none()).collect();
    let value = sema.cast(first, ty, loc)?;
    Ok(sema.after(others, value))
}

/// The numbers that gcc gives the classes of types.
fn type_class(sema: &Sema, value: ExprId) -> i32 {
    match sema.class(value) {
        Class::Void => 0,
        class if class.is_integer() => 1,
        class if class.is_floating() => 8,
        Class::Emulated if sema.types.emulated(sema.ty(value)) == Some(Emulated::Float16) => 8,
        Class::Emulated => 1,
        Class::Complex => 9,
        Class::Record if sema.types.record(sema.ty(value)).kind == RecordKind::Struct => 12,
        Class::Record => 13,
        Class::Vector => -1,
        _ => 5,
    }
}

/// The first form folds and suits every type. The second needs no branch.
fn copy_sign(sema: &mut Sema, ty: Type, arguments: &[ExprId], loc: Loc) -> Parsed<ExprId> {
    const BY_TEST: &str = "(T x, T y) !__builtin_signbit(x) == !__builtin_signbit(y) ? x : -x";
    const BY_BITS: &str = "(T x, T y) ({
        union { T number; U bits; } size = {x}, sign = {y};
        size.bits ^= (size.bits ^ sign.bits) & (U) 1 << 8 * sizeof(U) - 1;
        size.number; })";
    let size = sema.types.size(ty);
    let is_fixed =
        sema.is_constant_needed() || arguments.last().is_some_and(|&sign| sema.body.constant(sign).is_some());
    let is_in_function = sema.function.name != Name::NONE;
    if is_fixed || !is_in_function || !sema.options.is_optimizing || size > sema.model.word.size().into() {
        return sema.template(BY_TEST, &[("T", ty)], arguments, loc);
    }
    sema.template(BY_BITS, &[("T", ty), ("U", sema.unsigned_type(size))], arguments, loc)
}

fn sign_bit(sema: &mut Sema, value: ExprId, loc: Loc) -> Parsed<ExprId> {
    let mut value = sema.rvalue(value)?;
    if sema.types.emulated(sema.ty(value)) == Some(Emulated::Float16) {
        value = sema.convert(value, Type::basic(Class::Float));
    }
    if !sema.class(value).is_floating() {
        return sema.fail(loc, "this builtin needs a floating-point argument");
    }
    let size = sema.model.machine_type(sema.class(value)).size();
    if let Some(bits) = sema.body.constant(value) {
        return Ok(sema.int(bits >> (8 * size - 1) & 1, loc));
    }
    let mut setup = Vec::new();
    let object = sema.saved(value, &mut setup);
    let top = sema.part(object, u64::from(size) - 1, None, Type::basic(Class::SignedChar));
    let is_negative = sema.against_zero(Kind::Less, top, loc);
    Ok(sema.after(setup, is_negative))
}

/// It may be wider than any integer constant.
fn nan_payload(text: &[u8]) -> Option<u128> {
    let (digits, radix) = match text {
        [] => return Some(0),
        [b'0', b'x' | b'X', digits @ ..] => (digits, 16),
        [b'0', ..] => (text, 8),
        _ => (text, 10),
    };
    u128::from_str_radix(str::from_utf8(digits).ok()?, radix).ok()
}

fn special_float(sema: &mut Sema, special: Special, class: Class, arguments: &[ExprId], loc: Loc) -> Parsed<ExprId> {
    let mut payload = 0;
    if special == Special::Infinity {
        sema.exactly::<0>(arguments, loc)?;
    } else {
        let [text] = sema.exactly(arguments, loc)?;
        let text = sema.rvalue(text).map(|pointer| evaluate::known_text(sema, pointer))?;
        match text.as_deref().and_then(nan_payload) {
            Some(bits) => payload = bits,
            None => return sema.fail(loc, "this builtin takes a string literal that is empty or holds an integer"),
        }
    }
    let bits = constant::special_float(special, sema.model.machine_type(class), payload);
    Ok(sema.constant(bits, Type::basic(class), loc))
}
