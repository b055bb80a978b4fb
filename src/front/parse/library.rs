//! The functions of the C library whose types tc knows. They can be called as `__builtin_name`, and get the right
//! type when a program calls them without a declaration.

use super::attribute::Marks;

use super::call::Arguments;
use super::catalog::is_builtin;
use super::explain::Role;
use super::scope::Meaning;
use super::symbol::State;
use super::{Parsed, Parser};
use crate::diag::{Loc, Warning};
use crate::front::Standard;
use crate::front::names::Name;
use crate::front::token::Token;
use crate::front::tree::ExprId;
use crate::front::types::{Class, Signature, Type};

use crate::ir::{Convention, SymbolId};

/// The names, and the type of each.
const FUNCTIONS: &[(&str, &str)] = &[
    ("abort", "void (void)"),
    ("exit _exit _Exit", "void (int)"),
    ("abs ffs putchar tolower toupper isalnum isalpha isascii isblank iscntrl isdigit isgraph islower", "int (int)"),
    ("isprint ispunct isspace isupper isxdigit", "int (int)"),
    ("labs", "long (long)"),
    ("llabs", "long long (long long)"),
    ("malloc alloca", "void *(size_t)"),
    ("calloc aligned_alloc", "void *(size_t, size_t)"),
    ("realloc", "void *(void *, size_t)"),
    ("free", "void (void *)"),
    ("memcpy memmove mempcpy", "void *(void *, const void *, size_t)"),
    ("memset", "void *(void *, int, size_t)"),
    ("memchr", "void *(const void *, int, size_t)"),
    ("memcmp bcmp", "int (const void *, const void *, size_t)"),
    ("bcopy", "void (const void *, void *, size_t)"),
    ("bzero", "void (void *, size_t)"),
    ("strlen", "size_t (const char *)"),
    ("strnlen", "size_t (const char *, size_t)"),
    ("strspn strcspn", "size_t (const char *, const char *)"),
    ("strcpy stpcpy strcat", "char *(char *, const char *)"),
    ("strncpy stpncpy strncat", "char *(char *, const char *, size_t)"),
    ("strcmp strcasecmp", "int (const char *, const char *)"),
    ("strncmp strncasecmp", "int (const char *, const char *, size_t)"),
    ("strchr strrchr index rindex", "char *(const char *, int)"),
    ("strstr strpbrk", "char *(const char *, const char *)"),
    ("strdup", "char *(const char *)"),
    ("strndup", "char *(const char *, size_t)"),
    ("puts", "int (const char *)"),
    ("printf scanf", "int (const char *, ...)"),
    ("sprintf", "int (char *, const char *, ...)"),
    ("sscanf", "int (const char *, const char *, ...)"),
    ("snprintf", "int (char *, size_t, const char *, ...)"),
    ("fprintf", "int (void *, const char *, ...)"),
    ("fputs", "int (const char *, void *)"),
    ("fputc putc", "int (int, void *)"),
    ("fwrite", "size_t (const void *, size_t, size_t, void *)"),
    ("vprintf", "int (const char *, __builtin_va_list)"),
    ("vsprintf", "int (char *, const char *, __builtin_va_list)"),
    ("vsnprintf", "int (char *, size_t, const char *, __builtin_va_list)"),
    ("vfprintf", "int (void *, const char *, __builtin_va_list)"),
    ("__memcpy_chk __memmove_chk __mempcpy_chk", "void *(void *, const void *, size_t, size_t)"),
    ("__memset_chk", "void *(void *, int, size_t, size_t)"),
    ("__strcpy_chk __stpcpy_chk __strcat_chk", "char *(char *, const char *, size_t)"),
    ("__strncpy_chk __stpncpy_chk __strncat_chk", "char *(char *, const char *, size_t, size_t)"),
    ("__printf_chk", "int (int, const char *, ...)"),
    ("__fprintf_chk", "int (void *, int, const char *, ...)"),
    ("__sprintf_chk", "int (char *, int, size_t, const char *, ...)"),
    ("__snprintf_chk", "int (char *, size_t, int, size_t, const char *, ...)"),
    ("__vprintf_chk", "int (int, const char *, __builtin_va_list)"),
    ("__vfprintf_chk", "int (void *, int, const char *, __builtin_va_list)"),
    ("__vsprintf_chk", "int (char *, int, size_t, const char *, __builtin_va_list)"),
    ("__vsnprintf_chk", "int (char *, size_t, int, size_t, const char *, __builtin_va_list)"),
];

/// The same for those that come in three kinds: `T` is `double`, or `float` or `long double` with a suffix.
const MATH_FUNCTIONS: &[(&str, &str)] = &[
    ("acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp2 expm1 fabs floor lgamma log", "T (T)"),
    ("log10 log1p log2 logb nearbyint rint round sin sinh sqrt tan tanh tgamma trunc", "T (T)"),
    ("atan2 copysign fdim fmax fmin fmod hypot nextafter pow remainder", "T (T, T)"),
    ("fma", "T (T, T, T)"),
    ("ldexp scalbn", "T (T, int)"),
    ("frexp", "T (T, int *)"),
    ("modf", "T (T, T *)"),
    ("ilogb", "int (T)"),
    ("lrint lround", "long (T)"),
    ("llrint llround", "long long (T)"),
    ("cabs carg cimag creal", "T (_Complex T)"),
    ("cacos cacosh casin casinh catan catanh ccos ccosh cexp clog conj cproj", "_Complex T (_Complex T)"),
    ("csin csinh csqrt ctan ctanh", "_Complex T (_Complex T)"),
    ("cpow", "_Complex T (_Complex T, _Complex T)"),
];

/// Known by name, as in gcc, since headers do not mark them.
const RETURNS_TWICE: &[&[u8]] =
    &[b"setjmp", b"_setjmp", b"sigsetjmp", b"__sigsetjmp", b"savectx", b"vfork", b"getcontext"];

/// Each way to read `name` as a stem and a suffix for a floating type.
pub fn floating_variants(name: &[u8]) -> impl Iterator<Item = (&[u8], Class)> {
    use Class::*;
    let plain = [("", Double), ("f", Float), ("l", LongDouble), ("q", Float128)];
    let sized = [("f32", Float), ("f64", Double), ("f128", Float128), ("f32x", Double), ("f64x", LongDouble)];
    plain
        .into_iter()
        .chain(sized)
        .filter_map(move |(suffix, class)| Some((name.strip_suffix(suffix.as_bytes())?, class)))
}

/// The type of a library function as text, and what `T` stands for in it.
pub fn library_signature(name: &[u8]) -> Option<(&'static str, Class)> {
    let find = |table: &[(&str, &'static str)], name: &[u8]| {
        table.iter().find(|row| row.0.split(' ').any(|listed| listed.as_bytes() == name)).map(|row| row.1)
    };
    let in_math = || floating_variants(name).find_map(|(stem, class)| Some((find(MATH_FUNCTIONS, stem)?, class)));
    find(FUNCTIONS, name).map(|text| (text, Class::Void)).or_else(in_math)
}

impl Parser<'_, '_> {
    /// Notes what follows from the name alone of a function with linkage.
    pub(super) fn recognize_function(&mut self, symbol: SymbolId) {
        let entity = &mut self.symbols[symbol];
        let name = self.pp.names.bytes(entity.name);
        entity.is_builtin = is_builtin(name, self.options);
        if RETURNS_TWICE.contains(&name) {
            entity.attributes.marks |= Marks::RETURNS_TWICE;
        }
    }

    fn library_type(&mut self, name: Name, loc: Loc) -> Parsed<Option<Type>> {
        if let Some(&known) = self.symbols.library_types.get(&name) {
            return Ok(Some(known));
        }
        let Some((text, class)) = library_signature(self.pp.names.bytes(name)) else { return Ok(None) };
        // `_Complex` goes with keywords only.
        let ty = self.reading(&text.replace('T', class.spelling()), &[], loc, Self::type_name)?;
        self.symbols.library_types.insert(name, ty);
        Ok(Some(ty))
    }

    /// With another type, such as the `char memset()` of a `configure` script, a function is not the library's.
    pub(super) fn has_library_type(&mut self, symbol: SymbolId, ty: Type, loc: Loc) -> Parsed<bool> {
        if !self.entity(symbol).has_library_type {
            let name = self.entity(symbol).name;
            let usual = self.library_type(name, loc)?;
            self.entity(symbol).has_library_type = usual.is_none_or(|usual| self.types.compatible(usual, ty));
        }
        Ok(self.entity(symbol).has_library_type)
    }

    /// The library's function of this name, whatever the program has declared.
    pub(super) fn library_function(&mut self, name: &[u8], loc: Loc) -> Parsed<Option<ExprId>> {
        let name = self.pp.names.intern(name);
        let Some(ty) = self.library_type(name, loc)? else { return Ok(None) };
        let symbol = self.linked_or_assumed(name, ty, loc);
        let entity = &self.symbols[symbol];
        if !entity.ty.is(Class::Function) && entity.state != State::Assumed {
            let message =
                format!("this calls the library's {}, but this file has a variable of that name", self.quote(name));
            return self.clash(loc, message, entity.loc);
        }
        // Messages name a type as the program's header does.
        let is_declared =
            entity.has_library_type && entity.state != State::Assumed && self.types.signature(entity.ty).is_prototype;
        Ok(Some(self.global(symbol, if is_declared { entity.ty } else { ty }, loc)))
    }

    /// Declares a function that is called without a declaration (C89 3.3.2.2).
    pub(super) fn declare_implicitly(&mut self, token @ Token { name, loc, .. }: Token) -> Parsed<(SymbolId, Type)> {
        let is_c99 = self.options.language.standard >= Standard::C99;
        let warning = if is_c99 { Warning::ImplicitFunctionDeclaration } else { Warning::ImplicitFunctionInC89 };
        if self.pp.diag.policy().shows(warning) {
            let message = format!("implicit declaration of the function {}", self.quote(name));
            self.report_unknown(token, Role::Function, message, Some(warning));
        }
        let known = if self.options.has_no_builtins { None } else { self.library_type(name, loc)? };
        let unknown =
            Signature { parameters: 0..0, is_variadic: false, is_prototype: false, convention: Convention::default() };
        let assumed = known.unwrap_or_else(|| self.types.function_returning(Type::INT, unknown));
        let symbol = self.linked_or_assumed(name, assumed, loc);
        let ty = Some(self.entity(symbol).ty).filter(|ty| ty.is(Class::Function)).unwrap_or(assumed);
        self.bind(name, loc, ty, Meaning::Global(symbol));
        Ok((symbol, ty))
    }

    /// Calls a routine of the runtime, whose parameters have the types of the arguments.
    pub(super) fn call_routine(&mut self, name: &str, result: Type, arguments: Arguments, loc: Loc) -> ExprId {
        let start = self.types.parameter_types.len() as u32;
        self.types.parameter_types.extend(arguments.iter().map(|&argument| self.body.exprs[argument].ty.unqualified()));
        let parameters = start..self.types.parameter_types.len() as u32;
        let signature =
            Signature { parameters, is_variadic: false, is_prototype: true, convention: Convention::default() };
        let (ty, name) = (self.types.function_returning(result, signature), self.pp.names.intern(name.as_bytes()));
        let symbol = self.linked_or_assumed(name, ty, loc);
        let function = self.global(symbol, ty, loc);
        self.call_with(function, arguments, loc).expect("the arguments have the parameters' types")
    }
}
