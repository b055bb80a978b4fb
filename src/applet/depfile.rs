//! Rules for `make` that list what a file was made from.

use anyhow::{Result, ensure};

use crate::diag;

/// `targets` are already quoted. With `has_phony_targets`, each of `others` gets an empty rule, so that deleting it does
/// not stop `make`.
pub fn rule<'n>(
    targets: Vec<u8>,
    source: Option<&[u8]>,
    others: impl Iterator<Item = &'n [u8]>,
    has_phony_targets: bool,
) -> Result<Vec<u8>> {
    let others = others.map(quote).collect::<Result<Vec<_>>>()?;
    let mut text = targets;
    text.push(b':');
    if let Some(source) = source {
        text.extend([b" ", &quote(source)?[..]].concat());
    }
    for name in &others {
        text.extend([b" \\\n ", &name[..]].concat());
    }
    text.push(b'\n');
    for name in others.iter().filter(|_| has_phony_targets) {
        text.extend([&name[..], b":\n"].concat());
    }
    Ok(text)
}

/// A file's name as `make` must read it.
pub fn quote(name: &[u8]) -> Result<Vec<u8>> {
    ensure!(
        !name.iter().any(|byte| b"\n;".contains(byte)),
        "a rule for make cannot name '{}'",
        diag::text(name).escape_debug()
    );
    let mut quoted = Vec::with_capacity(name.len());
    let mut backslashes = 0;
    for &byte in name.strip_prefix(b"./").unwrap_or(name) {
        match byte {
            b' ' | b'\t' | b'#' | b':' => quoted.extend(std::iter::repeat_n(b'\\', backslashes + 1)),
            b'$' => quoted.push(b'$'),
            _ => {}
        }
        backslashes = if byte == b'\\' { backslashes + 1 } else { 0 };
        quoted.push(byte);
    }
    Ok(quoted)
}
