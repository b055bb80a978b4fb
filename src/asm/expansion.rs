//! What the two syntaxes share of macros and conditionals.

/// What macros, repetitions and includes have added to the text. It stops those that would run all but for ever.
#[derive(Default)]
pub struct Expansions(pub u64);

impl Expansions {
    pub const MOST_BYTES: u64 = 256 << 20;
    /// What a piece of text counts for besides its bytes, so that empty ones add up too.
    pub const PIECE: u64 = 16;
    pub const FILE: u64 = 4096;

    #[inline]
    pub fn add(&mut self, bytes: u64) -> Result<(), String> {
        self.0 = self.0.saturating_add(bytes);
        if self.0 <= Self::MOST_BYTES {
            Ok(())
        } else {
            Err(format!("macros, repetitions and includes pass the limit of {} MiB", Self::MOST_BYTES >> 20))
        }
    }
}

/// How far an open conditional has come.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Branch {
    Taken,
    /// No branch has been taken yet.
    Waiting,
    /// No later branch may be taken.
    Done,
}
