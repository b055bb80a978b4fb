//! The functions of `<string.h>` that only read, on known bytes.

/// What is known of an argument.
#[derive(Clone, Copy)]
pub enum Known<'a> {
    Number(u64),
    /// Some of the bytes from a pointer on, at most to the end of its object.
    Bytes(&'a [u8]),
}

#[derive(Clone, Copy)]
pub enum Answer {
    Number(i64),
    /// A pointer this far after the first argument.
    Found(usize),
    Null,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Query {
    Memchr,
    Memcmp,
    Strchr,
    Strcmp,
    Strcspn,
    Strlen,
    Strncmp,
    Strnlen,
    Strpbrk,
    Strrchr,
    Strspn,
    Strstr,
}

/// The string that the bytes start with. `None` if its end is not among them.
pub fn terminated(bytes: &[u8]) -> Option<&[u8]> {
    memchr::memchr(0, bytes).map(|end| &bytes[..end])
}

/// The same, but at most `limit` bytes of it.
fn limited(bytes: &[u8], limit: u64) -> Option<&[u8]> {
    let start = usize::try_from(limit).ok().and_then(|limit| bytes.get(..limit));
    terminated(start.unwrap_or(bytes)).or(start)
}

impl Query {
    pub fn named(name: &[u8]) -> Option<Self> {
        Some(match name {
            b"memchr" => Self::Memchr,
            b"memcmp" | b"bcmp" => Self::Memcmp,
            b"strchr" => Self::Strchr,
            b"strcmp" => Self::Strcmp,
            b"strcspn" => Self::Strcspn,
            b"strlen" => Self::Strlen,
            b"strncmp" => Self::Strncmp,
            b"strnlen" => Self::Strnlen,
            b"strpbrk" => Self::Strpbrk,
            b"strrchr" => Self::Strrchr,
            b"strspn" => Self::Strspn,
            b"strstr" => Self::Strstr,
            _ => return None,
        })
    }

    /// `None` if the function would read bytes that are not known.
    pub fn evaluate(self, arguments: &[Known]) -> Option<Answer> {
        use Known::{Bytes, Number};
        let order = |left: &[u8], right: &[u8]| Answer::Number(left.cmp(right) as i64);
        let length = |text: &[u8]| Answer::Number(text.len() as i64);
        let place = |found: Option<usize>| found.map_or(Answer::Null, Answer::Found);
        Some(match (self, arguments) {
            (Self::Strlen, &[Bytes(text)]) => length(terminated(text)?),
            (Self::Strnlen, &[Bytes(text), Number(limit)]) => length(limited(text, limit)?),
            (Self::Strcmp, &[Bytes(left), Bytes(right)]) => order(terminated(left)?, terminated(right)?),
            (Self::Strncmp, &[Bytes(left), Bytes(right), Number(limit)]) => {
                order(limited(left, limit)?, limited(right, limit)?)
            }
            (Self::Memcmp, &[Bytes(left), Bytes(right), Number(size)]) => {
                let size = usize::try_from(size).ok()?;
                order(left.get(..size)?, right.get(..size)?)
            }
            (Self::Memchr, &[Bytes(bytes), Number(wanted), Number(size)]) => {
                place(memchr::memchr(wanted as u8, bytes.get(..usize::try_from(size).ok()?)?))
            }
            (Self::Strchr | Self::Strrchr, &[Bytes(text), Number(wanted)]) => {
                let with_end = &text[..=terminated(text)?.len()];
                let search = if self == Self::Strchr { memchr::memchr } else { memchr::memrchr };
                place(search(wanted as u8, with_end))
            }
            (Self::Strstr, &[Bytes(text), Bytes(part)]) => {
                place(memchr::memmem::find(terminated(text)?, terminated(part)?))
            }
            (Self::Strspn | Self::Strcspn | Self::Strpbrk, &[Bytes(text), Bytes(set)]) => {
                let text = terminated(text)?;
                let set = terminated(set)?;
                let stop = text.iter().position(|byte| set.contains(byte) != (self == Self::Strspn));
                if self == Self::Strpbrk { place(stop) } else { length(&text[..stop.unwrap_or(text.len())]) }
            }
            _ => return None,
        })
    }
}
