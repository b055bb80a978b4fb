//! Shell-style patterns, with shortcuts for the shapes that nearly all scripts use.

#[derive(Clone, Copy)]
pub enum Glob {
    Exact(&'static [u8]),
    /// Its only wildcard is a final `*`, which is left out.
    Prefix(&'static [u8]),
    General(&'static [u8]),
}

impl Glob {
    pub const ANYTHING: Self = Self::Prefix(b"");

    pub fn new(pattern: &'static [u8]) -> Self {
        match pattern.iter().position(|byte| matches!(byte, b'*' | b'?' | b'[' | b'\\')) {
            None => Self::Exact(pattern),
            Some(first) if &pattern[first..] == b"*" => Self::Prefix(&pattern[..first]),
            Some(_) => Self::General(pattern),
        }
    }

    #[inline]
    pub fn matches(self, name: &[u8]) -> bool {
        match self {
            Self::Exact(exact) => name == exact,
            Self::Prefix(prefix) => name.starts_with(prefix),
            Self::General(pattern) => matches(pattern, name),
        }
    }

    /// As it is written, less the `*` that ends a prefix.
    pub fn text(self) -> &'static [u8] {
        let (Self::Exact(text) | Self::Prefix(text) | Self::General(text)) = self;
        text
    }

    /// The start that all names which match the pattern share.
    pub fn head(self) -> Head {
        match self {
            Self::Exact(literal) | Self::Prefix(literal) => Head::of(literal),
            Self::General(_) => Head::of(b""),
        }
    }
}

/// Up to eight bytes at the start of a text. They rule out most patterns for a name, in one comparison each.
#[derive(Clone, Copy)]
pub struct Head {
    bytes: u64,
    mask: u64,
}

impl Head {
    #[inline]
    pub fn of(text: &[u8]) -> Self {
        let add = |head: Self, &byte| Self { bytes: head.bytes << 8 | u64::from(byte), mask: head.mask << 8 | 0xff };
        text.iter().take(8).rfold(Self { bytes: 0, mask: 0 }, add)
    }

    #[inline]
    pub fn may_start(self, name: Self) -> bool {
        name.bytes & self.mask == self.bytes
    }
}

fn matches(mut pattern: &[u8], mut name: &[u8]) -> bool {
    // The pattern after the last `*`, and the text after what it has taken. No earlier `*` ever needs to take more.
    let mut retry = None;
    loop {
        if let [b'*', rest @ ..] = pattern {
            pattern = rest;
            retry = Some((rest, name));
            continue;
        }
        let Some((&byte, after)) = name.split_first() else { return pattern.is_empty() };
        match (match_byte(pattern, byte), retry) {
            (Some(rest), _) => {
                pattern = rest;
                name = after;
            }
            (None, Some((after_star, [_, later @ ..]))) => {
                pattern = after_star;
                name = later;
                retry = Some((pattern, name));
            }
            (None, _) => return false,
        }
    }
}

/// The rest of `pattern`, if its first element matches `byte`.
fn match_byte(pattern: &[u8], byte: u8) -> Option<&[u8]> {
    match pattern {
        [b'?', rest @ ..] => Some(rest),
        [b'[', class @ ..] if class.len() > 1 && class[1..].contains(&b']') => match_class(class, byte),
        [b'\\', literal, rest @ ..] | [literal, rest @ ..] => (*literal == byte).then_some(rest),
        [] => None,
    }
}

/// [`match_byte`] for a class such as `[a-z_]`, where `pattern` starts after the opening bracket.
fn match_class(pattern: &[u8], byte: u8) -> Option<&[u8]> {
    let is_negated = matches!(pattern[0], b'!' | b'^');
    let mut rest = if is_negated { &pattern[1..] } else { pattern };
    let mut is_member = false;
    loop {
        match rest {
            &[low, b'-', high, ref later @ ..] if high != b']' => {
                is_member |= (low..=high).contains(&byte);
                rest = later;
            }
            [single, later @ ..] => {
                is_member |= *single == byte;
                rest = later;
            }
            [] => return None,
        }
        if let [b']', later @ ..] = rest {
            return (is_member != is_negated).then_some(later);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Glob;

    #[test]
    fn matches_as_fnmatch_does() {
        let cases = [
            ("*crtbegin?.o", "/lib/crtbeginS.o", true),
            ("*crtbegin?.o", "/lib/crtbegin.o", false),
            (".text.*_unlikely", ".text.a_unlikely_unlikely", true),
            (".text.*", ".text", false),
            (".data.[a-c0]*", ".data.0x", true),
            (".data.[!a-c]", ".data.b", false),
            ("[]]", "]", true),
            ("a\\*", "a*", true),
            ("a[", "a[", true),
            ("*", "", true),
        ];
        for (pattern, name, expected) in cases {
            assert_eq!(Glob::new(pattern.as_bytes()).matches(name.as_bytes()), expected, "{pattern} {name}");
        }
    }
}
