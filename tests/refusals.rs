//! Each flag in the help of GNU's tools is either in tc's help or in the manual's list of what tc lacks.

pub mod common;

use common::Scratch;

const USAGE: &str = include_str!("../docs/usage.md");

/// The flags in a text, without their dashes. A keyword of `-z` counts as one.
fn flags_in(text: &str) -> Vec<String> {
    let joined = text.replace("-z ", "-z:").replace("-z:-", "-z -").replace("[no-]", "").replace("-{", "-");
    let words = joined.split(|letter: char| !letter.is_ascii_alphanumeric() && !"-_:*".contains(letter));
    words.filter(|word| word.starts_with('-')).map(|word| word.trim_start_matches('-').to_owned()).collect()
}

/// A flag may be listed as a prefix and a `*`.
fn covers(listed: &str, flag: &str) -> bool {
    listed.strip_suffix('*').map_or(listed == flag, |prefix| flag.starts_with(prefix))
}

#[test]
fn every_flag_of_binutils_is_taken_or_listed() {
    let scratch = Scratch::new();
    let limits = USAGE.split_once("## Limits").unwrap().1;
    let mut unlisted = Vec::new();
    for tool in ["ld", "as", "objcopy", "strip", "objdump", "readelf", "nm", "ranlib", "size", "strings", "addr2line"] {
        let is_about_tool = |row: &&str| row.split('|').nth(1).is_some_and(|cell| cell.contains(&format!("`{tool}`")));
        let mut known: Vec<_> = limits.lines().filter(is_about_tool).flat_map(flags_in).collect();
        known.extend(flags_in(&scratch.run(&format!("tc {tool} --help")).replace("...", "*")));
        let help = scratch.run(&format!("LC_ALL=C {tool} --help"));
        // The emulations for Windows come last.
        for line in help.lines().take_while(|line| !line.starts_with("i386pe")) {
            let is_entry = line.trim_start().starts_with('-') && line.len() - line.trim_start().len() <= 12;
            let spellings = flags_in(line);
            if is_entry && !spellings.iter().any(|flag| known.iter().any(|listed| covers(listed, flag))) {
                unlisted.push(format!("{tool}: {}", line.trim()));
            }
        }
    }
    assert!(unlisted.is_empty(), "{}", unlisted.join("\n"));
}
