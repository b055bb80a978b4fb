//! Makes a pass without the preprocessor, from the lines that it gave in an earlier one.
//!
//! In sources like those of x264, the preprocessor takes nine tenths of the time. All that can change its output from
//! pass to pass is the mode and the values of labels, so a recording holds those too, and a replay checks them.

use super::affix::Affixes;
use super::program::{Place, Program};
use super::token::{Cursor, Token};
use crate::isa::x86::Mode;

/// Recording more would take too much memory.
const MOST_TOKENS: usize = 1 << 23;

pub enum Event {
    /// A line for the assembler.
    Line,
    /// The preprocessor got this value for an expression that has a label in it.
    Value(i64),
}

struct Step {
    event: Event,
    place: Place,
    mode: Mode,
    token_count: usize,
}

#[derive(Default)]
pub struct Recording {
    steps: Vec<Step>,
    /// Those of all the steps, in order.
    tokens: Vec<Token>,
    // What else the preprocessor leaves in the program.
    files: Vec<Vec<u8>>,
    affixes: Affixes,
    expanded_bytes: u64,
}

impl Recording {
    /// Fails if there is no room.
    pub fn add(&mut self, event: Event, tokens: &[Token], program: &Program) -> bool {
        self.steps.push(Step { event, place: program.place, mode: program.assembler.mode, token_count: tokens.len() });
        self.tokens.extend_from_slice(tokens);
        self.tokens.len() <= MOST_TOKENS
    }

    pub fn finish(self, program: &Program) -> Self {
        let files = program.files.clone();
        Self { files, affixes: program.affixes.clone(), expanded_bytes: program.expansions.0, ..self }
    }

    /// Gives up, with the pass half made, where the preprocessor might have gone another way.
    pub fn replay(&self, program: &mut Program) -> bool {
        program.files.clone_from(&self.files);
        program.affixes.clone_from(&self.affixes);
        program.expansions.0 = self.expanded_bytes;
        let mut rest = &self.tokens[..];
        for step in &self.steps {
            let tokens = rest.split_off(..step.token_count).expect("they were recorded");
            program.begin_line(step.place);
            match step.event {
                _ if program.assembler.mode != step.mode => return false,
                Event::Value(value) if program.number(&mut Cursor::new(tokens)) != Ok(value) => return false,
                Event::Value(_) => {}
                Event::Line => program.line(tokens).unwrap_or_else(|message| program.error(message)),
            }
        }
        true
    }
}
