//! The functions of the C library whose types tc knows.

use crate::front::types::Class;

/// The names, and the type of each.
const FUNCTIONS: &[(&str, &str)] = &[
    ("abort", "void (void)"),
    ("exit _exit _Exit", "void (int)"),
    ("abs ffs putchar tolower toupper isalnum isalpha isascii isblank iscntrl isdigit isgraph islower", "int (int)"),
    ("isprint ispunct isspace isupper isxdigit", "int (int)"),
    ("ffsl", "int (long)"),
    ("ffsll", "int (long long)"),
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
    ("posix_memalign", "int (void **, size_t, size_t)"),
    ("iswalnum iswalpha iswblank iswcntrl iswdigit iswgraph iswlower iswprint iswpunct iswspace", "int (unsigned)"),
    ("iswupper iswxdigit", "int (unsigned)"),
    ("towlower towupper", "unsigned (unsigned)"),
    ("lgamma_r", "double (double, int *)"),
    ("lgammaf_r", "float (float, int *)"),
    ("lgammal_r", "long double (long double, int *)"),
    ("gettext", "char *(const char *)"),
    ("dgettext", "char *(const char *, const char *)"),
    ("dcgettext", "char *(const char *, const char *, int)"),
    ("fork fegetround", "int (void)"),
    ("feclearexcept feraiseexcept fesetround fetestexcept putchar_unlocked", "int (int)"),
    ("execl execle execlp", "int (const char *, const char *, ...)"),
    ("execv execvp", "int (const char *, char *const *)"),
    ("execve", "int (const char *, char *const *, char *const *)"),
    ("strftime", "size_t (char *, size_t, const char *, const void *)"),
    ("puts", "int (const char *)"),
    ("printf printf_unlocked scanf", "int (const char *, ...)"),
    ("sprintf", "int (char *, const char *, ...)"),
    ("sscanf", "int (const char *, const char *, ...)"),
    ("snprintf", "int (char *, size_t, const char *, ...)"),
    ("fprintf fprintf_unlocked fscanf", "int (void *, const char *, ...)"),
    ("fputs fputs_unlocked", "int (const char *, void *)"),
    ("fputc putc fputc_unlocked putc_unlocked", "int (int, void *)"),
    ("fwrite fwrite_unlocked", "size_t (const void *, size_t, size_t, void *)"),
    ("vprintf vscanf", "int (const char *, __builtin_va_list)"),
    ("vsprintf", "int (char *, const char *, __builtin_va_list)"),
    ("vsnprintf", "int (char *, size_t, const char *, __builtin_va_list)"),
    ("vsscanf", "int (const char *, const char *, __builtin_va_list)"),
    ("vfprintf vfscanf", "int (void *, const char *, __builtin_va_list)"),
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
/// `C` is the complex type of `T`.
const MATH_FUNCTIONS: &[(&str, &str)] = &[
    ("acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp2 expm1 fabs floor lgamma log", "T (T)"),
    ("log10 log1p log2 logb nearbyint rint round sin sinh sqrt tan tanh tgamma trunc", "T (T)"),
    ("atan2 copysign fdim fmax fmin fmod hypot nextafter pow remainder", "T (T, T)"),
    ("exp10 gamma j0 j1 roundeven significand y0 y1", "T (T)"),
    ("drem scalb", "T (T, T)"),
    ("jn yn", "T (int, T)"),
    ("nexttoward", "T (T, long double)"),
    ("remquo", "T (T, T, int *)"),
    ("scalbln", "T (T, long)"),
    ("sincos", "void (T, T *, T *)"),
    ("fma", "T (T, T, T)"),
    ("ldexp scalbn", "T (T, int)"),
    ("frexp", "T (T, int *)"),
    ("modf", "T (T, T *)"),
    ("ilogb", "int (T)"),
    ("lrint lround", "long (T)"),
    ("llrint llround", "long long (T)"),
    ("cabs carg cimag creal", "T (C)"),
    ("cacos cacosh casin casinh catan catanh ccos ccosh cexp clog conj cproj", "C (C)"),
    ("clog10 csin csinh csqrt ctan ctanh", "C (C)"),
    ("cpow", "C (C, C)"),
];

/// Known by name, as in gcc, since headers do not mark them.
pub const RETURNS_TWICE: &[&[u8]] =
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
