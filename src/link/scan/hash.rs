//! The hash tables through which the dynamic loader finds a name in `.dynsym`: GNU's, and the older one of System V.

use crate::link::Name;
use crate::object::SymbolId;
use crate::object::elf::Class;

/// The average length of a hash chain.
const SYMBOLS_PER_BUCKET: usize = 2;
/// Twelve bits for each symbol let the Bloom filter reject all but about 2% of other names.
const FILTER_BITS_PER_SYMBOL: usize = 12;
/// The filter's second bit for a name comes from its hash shifted by this much.
const FILTER_SHIFT: u32 = 26;

pub struct HashedSymbol {
    pub id: SymbolId,
    /// The GNU hash of its name.
    pub hash: u32,
}

fn bucket_count(symbol_count: usize) -> u32 {
    (symbol_count / SYMBOLS_PER_BUCKET + 1) as u32
}

fn put_words(out: &mut Vec<u8>, words: &[u32]) {
    out.extend(words.iter().flat_map(|word| word.to_le_bytes()));
}

/// In GNU's table, a chain is a run of neighbouring symbols.
pub fn sort_by_bucket(symbols: &mut [HashedSymbol]) {
    let count = bucket_count(symbols.len());
    symbols.sort_by_key(|symbol| symbol.hash % count);
}

/// `symbols` are sorted by bucket, and start at the index `first` of `.dynsym`.
pub fn gnu_hash_table(class: Class, symbols: &[HashedSymbol], first: u32) -> Vec<u8> {
    let word_bits = 8 * class.word_size() as u32;
    let bucket_count = bucket_count(symbols.len());
    let mut filter = vec![0u64; (symbols.len() * FILTER_BITS_PER_SYMBOL / word_bits as usize).next_power_of_two()];
    let mut buckets = vec![0; bucket_count as usize];
    let mut chains = Vec::with_capacity(symbols.len());
    for (index, &HashedSymbol { hash, .. }) in symbols.iter().enumerate() {
        let word = (hash / word_bits) as usize % filter.len();
        filter[word] |= 1 << (hash % word_bits);
        filter[word] |= 1 << ((hash >> FILTER_SHIFT) % word_bits);

        let bucket = hash % bucket_count;
        if buckets[bucket as usize] == 0 {
            buckets[bucket as usize] = first + index as u32;
        }
        let ends_chain = symbols.get(index + 1).is_none_or(|next| next.hash % bucket_count != bucket);
        chains.push(hash & !1 | u32::from(ends_chain));
    }
    let mut out = Vec::new();
    put_words(&mut out, &[bucket_count, first, filter.len() as u32, FILTER_SHIFT]);
    for word in filter {
        class.put_word(word, &mut out);
    }
    put_words(&mut out, &buckets);
    put_words(&mut out, &chains);
    out
}

pub fn sysv_hash(name: &[u8]) -> u32 {
    let mut hash = 0u32;
    for &byte in name {
        hash = (hash << 4).wrapping_add(byte.into());
        hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fff_ffff;
    }
    hash
}

/// `names` are those of all symbols of `.dynsym` but the null one.
pub fn sysv_hash_table(names: &[Name]) -> Vec<u8> {
    let mut buckets = vec![0; bucket_count(names.len()) as usize];
    let mut chains = vec![0];
    for (name, index) in names.iter().zip(1..) {
        let bucket = sysv_hash(name) as usize % buckets.len();
        chains.push(buckets[bucket]);
        buckets[bucket] = index;
    }
    let mut out = Vec::new();
    put_words(&mut out, &[buckets.len() as u32, chains.len() as u32]);
    put_words(&mut out, &buckets);
    put_words(&mut out, &chains);
    out
}
