//! `-l` and `-S`: the places and the lines of the source, between the instructions.

use std::io::Write;

use anyhow::Result;
use hashbrown::HashMap;

use super::Parts;
use crate::applet::locator::{DebugSections, Frame, Locator, start_of};
use crate::host::file;
use crate::object::elf::{File, SectionHeader};

/// How many lines before the wanted one are shown with it, if they have not been shown yet.
const CONTEXT: usize = 5;

struct Text {
    lines: Vec<Vec<u8>>,
    furthest: usize,
}

pub struct Source<'a> {
    file: &'a File<'a>,
    locator: Locator<'a>,
    parts: Parts,
    texts: HashMap<String, Text>,
    last: Frame,
}

impl<'a> Source<'a> {
    pub fn new(file: &'a File<'a>, sections: &'a DebugSections, parts: Parts) -> Result<Self> {
        let locator = Locator::new(file, sections)?;
        Ok(Self { file, locator, parts, texts: HashMap::new(), last: Frame::default() })
    }

    /// Writes what is new about the code at an offset in a section.
    pub fn write(&mut self, section: &SectionHeader, offset: u64, page: &mut Vec<u8>) -> Result<()> {
        let frames = self.locator.frames(start_of(self.file, section).wrapping_add(offset))?;
        let Some(frame) = frames.into_iter().next() else { return Ok(()) };
        let shows_places = self.parts.contains(Parts::PLACES);
        if let Some(function) = frame.function.as_ref().filter(|_| shows_places && frame.function != self.last.function)
        {
            writeln!(page, "{function}():")?;
            self.last.line = None;
        }
        if let (Some(path), Some(line @ 1..)) = (&frame.path, frame.line)
            && (&frame.path, frame.line) != (&self.last.path, self.last.line)
        {
            if shows_places {
                writeln!(page, "{path}:{line}")?;
            }
            if self.parts.contains(Parts::SOURCE) {
                self.write_lines(path, line as usize, page);
            }
        }
        self.last = frame;
        Ok(())
    }

    /// Writes nothing if the file cannot be read.
    fn write_lines(&mut self, path: &str, line: usize, page: &mut Vec<u8>) {
        let text = self.texts.entry_ref(path).or_insert_with(|| {
            let bytes = file::try_read(path.as_ref());
            let lines = bytes.map(|bytes| bytes.split(|&byte| byte == b'\n').map(<[u8]>::to_vec).collect());
            Text { lines: lines.unwrap_or_default(), furthest: 0 }
        });
        let first = line.saturating_sub(CONTEXT + 1).max(text.furthest).min(line - 1);
        page.extend(text.lines.iter().take(line).skip(first).flat_map(|line| line.iter().chain(b"\n")));
        text.furthest = text.furthest.max(line);
    }
}
