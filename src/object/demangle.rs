//! The names that C++ and Rust give their symbols, turned back into those of the source.

use std::borrow::Cow;

/// A name as it is in the source, still with any `@VERSION`. One that is not mangled stays as it is.
pub fn demangled(name: &[u8]) -> Cow<'_, [u8]> {
    let (mangled, version) = name.split_at(memchr::memchr(b'@', name).unwrap_or(name.len()));
    let plain = match mangled {
        [b'_', b'R', ..] => from_rust(mangled),
        [b'_', b'Z', ..] if ends_in_rust_hash(mangled) => from_rust(mangled),
        [b'_', b'Z', ..] => cpp_demangle::Symbol::new(mangled).ok().and_then(|symbol| symbol.demangle().ok()),
        _ => None,
    };
    plain.map_or(name.into(), |plain| [plain.as_bytes(), version].concat().into())
}

/// Without the hashes, as GNU's tools show it.
fn from_rust(mangled: &[u8]) -> Option<String> {
    let symbol = rustc_demangle::try_demangle(str::from_utf8(mangled).ok()?).ok()?;
    Some(format!("{symbol:#}"))
}

/// Rust's older names look like those of C++, but their last part is an `h` and 16 hexadecimal digits.
fn ends_in_rust_hash(mangled: &[u8]) -> bool {
    let Some([b'1', b'7', b'h', digits @ .., b'E']) = mangled.last_chunk::<20>() else { return false };
    digits.iter().all(u8::is_ascii_hexdigit)
}
