//! Reads Intel hex and Motorola S-records. `flat.rs` writes them.

use anyhow::{Context, Result, bail, ensure};

use super::flat::{Chunk, Encoding, HexRecord, Image};

#[derive(Default)]
struct Reader {
    chunks: Vec<Chunk<'static>>,
    entry: u64,
    /// What Intel hex adds to the 16 bits of each address.
    segment: u64,
    upper_half: u64,
    has_ended: bool,
}

/// Each run of bytes that follow one another becomes a chunk.
pub fn read(text: &[u8], encoding: Encoding) -> Result<Image<'static>> {
    let mut reader = Reader::default();
    for (number, line) in (1..).zip(text.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii)) {
        let outcome = match (encoding, line) {
            (_, []) => Ok(()),
            _ if reader.has_ended => break,
            (Encoding::IntelHex, [b':', digits @ ..]) => checked_bytes(digits, 0).and_then(|it| reader.intel(&it)),
            (Encoding::SRecords, [b'S', kind, digits @ ..]) => {
                checked_bytes(digits, u8::MAX).and_then(|it| reader.motorola(*kind, &it))
            }
            _ => bail!("line {number} is not a record of this format"),
        };
        outcome.with_context(|| format!("line {number}"))?;
    }
    Ok(Image::new(reader.chunks, reader.entry))
}

/// The bytes before the checksum, with which all must add up to `sum`.
fn checked_bytes(digits: &[u8], sum: u8) -> Result<Vec<u8>> {
    let byte =
        |pair: &[u8]| Some((char::from(pair[0]).to_digit(16)? << 4 | char::from(*pair.get(1)?).to_digit(16)?) as u8);
    let mut bytes: Vec<_> =
        digits.chunks(2).map(byte).collect::<Option<_>>().context("expected pairs of hexadecimal digits")?;
    ensure!(bytes.iter().fold(0u8, |total, &byte| total.wrapping_add(byte)) == sum, "the checksum is wrong");
    bytes.pop();
    Ok(bytes)
}

fn big_endian(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0, |number, &byte| number << 8 | u64::from(byte))
}

impl Reader {
    fn store(&mut self, address: u64, data: &[u8]) {
        match self.chunks.last_mut() {
            Some(last) if last.address + last.data.len() as u64 == address => last.data.to_mut().extend(data),
            _ => self.chunks.push(Chunk { name: b"", address, data: data.to_vec().into() }),
        }
    }

    fn intel(&mut self, record: &[u8]) -> Result<()> {
        use HexRecord::*;
        let [length, high, low, kind, ref data @ ..] = *record else { bail!("the record is cut short") };
        ensure!(usize::from(length) == data.len(), "the length is wrong");
        let kinds = [Data, EndOfFile, Segment, SegmentedEntry, UpperHalf, LinearEntry];
        match (kinds.into_iter().find(|&known| known as u8 == kind), length) {
            (Some(Data), _) => self.store(self.upper_half + self.segment + big_endian(&[high, low]), data),
            (Some(EndOfFile), _) => self.has_ended = true,
            (Some(Segment), 2) => self.segment = big_endian(data) << 4,
            (Some(UpperHalf), 2) => self.upper_half = big_endian(data) << 16,
            (Some(SegmentedEntry), 4) => self.entry = (big_endian(&data[..2]) << 4) + big_endian(&data[2..]),
            (Some(LinearEntry), 4) => self.entry = big_endian(data),
            _ => bail!("no record of type {kind} has {length} bytes"),
        }
        Ok(())
    }

    fn motorola(&mut self, kind: u8, record: &[u8]) -> Result<()> {
        let (&length, rest) = record.split_first().context("the record is cut short")?;
        ensure!(usize::from(length) == record.len(), "the length is wrong");
        match kind {
            // The title, and counts of the records.
            b'0' | b'5' | b'6' => {}
            b'1'..=b'3' => {
                let (address, data) =
                    rest.split_at_checked(usize::from(kind - b'0') + 1).context("the record is cut short")?;
                self.store(big_endian(address), data);
            }
            b'7'..=b'9' => self.entry = big_endian(rest),
            _ => bail!("no record has the type '{}'", char::from(kind)),
        }
        Ok(())
    }
}
