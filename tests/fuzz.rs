//! Damaged sources, scripts, objects and archives get an error or a result, never a crash or a hang.
//!
//! The seeds are the other tests' files. `TC_FUZZ_SECONDS` runs each test for that long instead of for a few rounds,
//! `TC_FUZZ_SEED` starts it elsewhere, and `TC_FUZZ_BINARY` names another build of tc. The input of each distinct
//! fault is kept.

pub mod common;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use common::{Scratch, TC};
use fastrand::Rng;

const TESTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests");
const QUICK_ROUNDS: u64 = 200;
/// More than this is a hang, or a leak.
const RESOURCES: [&str; 2] = ["--cpu=30", "--data=8000000000"];
/// A longer seed gives a run of this many lines, unless it is C.
const MOST_LINES: usize = 80;

const NUMBERS: &str = "0 1 -1 2 3 7 8 16 31 32 63 64 127 128 255 256 4096 65535 65536 0x7fffffff 0x80000000 0xffffffff \
    0x100000000 0x7fffffffffffffff 0x8000000000000000 0xffffffffffffffff 99999999999999999999999 1.5 1e999 0x";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Word,
    Blank,
    Mark,
}

fn class(byte: u8) -> Class {
    match byte {
        b'_' | b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' => Class::Word,
        b' ' | b'\t' => Class::Blank,
        _ => Class::Mark,
    }
}

fn tokens(text: &[u8]) -> Vec<&[u8]> {
    text.chunk_by(|&a, &b| class(a) == class(b) && class(a) != Class::Mark).collect()
}

/// Most changes put a token in the place of a like one, so that the text often still gets past the parser.
fn damage_text(text: &[u8], donor: &[u8], random: &mut Rng) -> Vec<u8> {
    let (mut all, donor) = (tokens(text), tokens(donor));
    for _ in 0..random.usize(1..4) {
        let length = all.len();
        let Some(at) = (random.usize(..=length)..length).find(|&at| class(all[at][0]) != Class::Blank) else {
            continue;
        };
        let (end, from) = (length.min(at + random.usize(1..12)), random.usize(..donor.len()));
        let is_like = |token: &&&[u8]| class(token[0]) == class(all[at][0]);
        match random.u8(..16) {
            0..4 => all[at] = all[at.saturating_sub(random.usize(..200))..].iter().find(is_like).unwrap_or(&all[at]),
            4..6 => all[at] = donor[from..].iter().find(is_like).unwrap_or(&all[at]),
            6..10 => {
                let number = (at..length).find(|&at| all[at][0].is_ascii_digit()).unwrap_or(at);
                all[number] = random.choice(NUMBERS.split_whitespace().collect::<Vec<_>>()).unwrap().as_bytes();
            }
            10 => _ = all.remove(at),
            11 => _ = all.drain(at..end),
            12 => _ = all.splice(at..at, all[at..end].repeat(if random.u8(..8) == 0 { 3000 } else { 1 })),
            13 => _ = all.splice(at..at, donor[from..].iter().take(random.usize(1..30)).copied()),
            14 => {
                let line = donor[from..].split_inclusive(|token| *token == b"\n").nth(1).unwrap_or_default();
                let start = (at..length).find(|&at| all[at] == b"\n").map_or(0, |end| end + 1);
                all.splice(start..start, line.iter().copied());
            }
            _ => return damage_bytes(&all.concat(), random),
        }
    }
    all.concat()
}

fn damage_bytes(sound: &[u8], random: &mut Rng) -> Vec<u8> {
    let mut bytes = if sound.is_empty() { vec![0] } else { sound.to_vec() };
    for _ in 0..random.usize(1..5) {
        let (at, other) = (random.usize(..bytes.len()), random.usize(..bytes.len()));
        match random.u8(..16) {
            0 => bytes.truncate(at + 1),
            1..4 => bytes[at] = bytes[other],
            4..7 => bytes[at] ^= 1 << random.u8(..8),
            7..9 => bytes[at & !3..].iter_mut().take(4 << random.u8(..2)).for_each(|byte| *byte = 0xff),
            9..13 => bytes[at & !3] = random.u8(..24),
            _ => bytes[at] = random.u8(..),
        }
    }
    bytes
}

/// A sound input, and the command lines that read a damaged copy of it called `bad`.
struct Seed {
    bytes: Vec<u8>,
    commands: Vec<String>,
}

fn seeds_in(folder: &str, suffix: &str, commands: impl Fn(&str) -> Vec<String>) -> Vec<Seed> {
    let mut paths: Vec<_> = Path::new(TESTS).join(folder).read_dir().unwrap().map(|it| it.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|own| own == suffix));
    paths.sort();
    let seed =
        |path: &PathBuf| Seed { bytes: std::fs::read(path).unwrap(), commands: commands(path.to_str().unwrap()) };
    paths.iter().map(seed).collect()
}

fn owned(commands: &[&str]) -> Vec<String> {
    commands.iter().map(|&command| command.into()).collect()
}

fn setting(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|number| number.parse().unwrap())
}

fn fuzz(name: &str, scratch: &Scratch, seeds: &[Seed], damage: impl Fn(&[u8], &[u8], &mut Rng) -> Vec<u8>) {
    let (start, first, mut faults) = (Instant::now(), setting("TC_FUZZ_SEED").unwrap_or(0) << 24, BTreeMap::new());
    let (binary, mut rounds, mut accepted) = (std::env::var_os("TC_FUZZ_BINARY").unwrap_or(TC.into()), 0, 0);
    let seconds = setting("TC_FUZZ_SECONDS").map(Duration::from_secs);
    while seconds.map_or(rounds < QUICK_ROUNDS, |seconds| start.elapsed() < seconds) {
        let random = &mut Rng::with_seed(first + rounds);
        let [seed, donor] = [(); 2].map(|()| random.choice(seeds).unwrap());
        let (input, line) = (damage(&seed.bytes, &donor.bytes, random), random.choice(&seed.commands).unwrap());
        scratch.write("bad", &input);
        let mut command = Command::new("prlimit");
        command.args(RESOURCES).arg(&binary).args(line.split(' ')).current_dir(scratch.path(""));
        let output = command.env("RUST_BACKTRACE", "0").stdout(Stdio::null()).output().unwrap();
        (rounds, accepted) = (rounds + 1, accepted + u64::from(output.status.success()));
        if !matches!(output.status.code(), Some(0 | 1)) {
            let message = String::from_utf8_lossy(&output.stderr);
            let place = message.split_once("panicked at ").and_then(|it| it.1.lines().next().map(String::from));
            faults.entry(place.unwrap_or(format!("{} {line}", output.status))).or_insert_with_key(|fault| {
                let kept = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("fuzz-{name}-{}", first + rounds));
                std::fs::write(&kept, &input).unwrap();
                eprintln!("{fault} tc {}", line.replace("bad", kept.to_str().unwrap()));
            });
        }
    }
    eprintln!("{name}: {rounds} inputs in {:.0?}, of which tc accepted {accepted}", start.elapsed());
    assert!(faults.is_empty() && accepted > 0, "{} distinct faults", faults.len());
}

fn damage_some_lines(text: &[u8], donor: &[u8], random: &mut Rng) -> Vec<u8> {
    let lines: Vec<_> = text.split_inclusive(|&byte| byte == b'\n').collect();
    let first = random.usize(..=lines.len().saturating_sub(MOST_LINES));
    let part = if lines.len() < 4 * MOST_LINES { &lines } else { &lines[first..][..MOST_LINES] };
    damage_text(&part.concat(), donor, random)
}

/// With the linker's samples, and two objects of them.
fn workshop() -> Scratch {
    let scratch = Scratch::new();
    scratch.run(&format!("cp -r '{TESTS}'/link/* .; as first.s -o first.o; as second.s -o second.o"));
    scratch
}

fn made(scratch: &Scratch, make: &str, commands: &[&str]) -> Seed {
    scratch.run(&format!("rm -f sound; {make}"));
    Seed { bytes: scratch.read("sound"), commands: owned(commands) }
}

#[test]
fn c() {
    let commands = |_: &str| {
        let flags = ["-O0 -Wall -Wextra", "-O2 -g -std=gnu23", "-Os -fportcosmo -fsanitize=undefined"];
        let each = |machine: common::Machine| flags.map(|flags| format!("{} {flags}", &machine.tc["tc ".len()..]));
        let lines = common::MACHINES.into_iter().flat_map(each).chain(["cc -E -C -dD".into()]);
        lines.map(|line| format!("{line} -I{TESTS}/programs -I{TESTS}/codegen -xc -c bad -o /dev/null")).collect()
    };
    let seeds = ["programs", "errors", "codegen"].into_iter().flat_map(|it| seeds_in(it, "c", commands));
    fuzz("c", &Scratch::new(), &seeds.collect::<Vec<_>>(), damage_text);
}

/// The sources of several lines that a file of tests has in its strings.
fn quoted_seeds(tests: &str, commands: &[String]) -> Vec<Seed> {
    let tests = tests.replace("\\\"", "\0").replace("'\"'", "");
    let texts = tests.split('"').skip(1).step_by(2).filter(|text| text.contains("\\n") || text.contains('\n'));
    let unescaped =
        texts.map(|text| text.replace("\\\n", "").replace("\\n", "\n").replace("\\\\", "\\").replace('\0', "\""));
    unescaped.map(|text| Seed { bytes: (text + "\n").into(), commands: commands.to_vec() }).collect()
}

#[test]
fn gnu_assembly() {
    let (scratch, line) = (workshop(), |arch| format!("cc --target={arch}-none -g -x assembler -c bad -o /dev/null"));
    let arch = |path: &str| ["riscv64", "aarch64"].into_iter().find(|arch| path.contains(&arch[..5]));
    let commands =
        |path: &str| vec![line(arch(path).unwrap_or(if path.ends_with("32.s") { "i386" } else { "x86_64" }))];
    let mut seeds: Vec<_> =
        ["assembler", "link"].into_iter().flat_map(|folder| seeds_in(folder, "s", commands)).collect();
    seeds.extend(quoted_seeds(include_str!("assembler.rs"), &commands("")));
    for common::Machine { name, gcc, .. } in common::MACHINES {
        seeds.push(made(&scratch, &format!("{gcc} -O2 -g1 -fPIC -S other.c -o sound"), &[&line(name)]));
    }
    fuzz("gnu", &scratch, &seeds, damage_some_lines);
}

#[test]
fn nasm_assembly() {
    let lines =
        |formats: &[&str]| formats.iter().map(|it| format!("nasm -f {it} bad -o /dev/null")).collect::<Vec<_>>();
    let commands = |path: &str| lines(if path.ends_with("object.asm") { &["elf32", "elf64"] } else { &["bin"] });
    let mut seeds: Vec<_> = ["nasm"; 8].into_iter().flat_map(|folder| seeds_in(folder, "asm", commands)).collect();
    seeds.extend(quoted_seeds(include_str!("nasm.rs"), &lines(&["bin", "elf64"])));
    fuzz("nasm", &Scratch::new(), &seeds, damage_some_lines);
}

#[test]
fn scripts() {
    let scratch = workshop();
    let commands = ["ld -T bad first.o second.o -o /dev/null", "ld -T bad first.o second.o --format bin -o /dev/null"];
    let mut seeds = seeds_in("link/scripts", "ld", |_| owned(&commands));
    let versions = "echo 'A { global: f*; extern \"C\" { \"g\"; }; local: *; }; B { h; } A;' >sound";
    seeds.push(made(&scratch, versions, &["ld -shared --version-script bad second.o -o /dev/null"]));
    seeds.push(made(&scratch, "tc ld --verbose | sed '1,/===/d; /===/d' >sound", &commands));
    fuzz("scripts", &scratch, &seeds, damage_text);
}

#[test]
fn elf_files() {
    let (scratch, mut seeds) = (workshop(), Vec::new());
    let tools = ["strip -g bad", "nm -S bad", "size -A bad", "objdump -dhrtS bad", "objcopy -R .data bad"];
    let links = ["ld -shared --eh-frame-hdr --gc-sections bad -o /dev/null", "ld -r bad", "ld bad -o /dev/null"];
    for common::Machine { gcc, .. } in common::MACHINES {
        for flags in ["", "-g -gz"] {
            let make = format!("{gcc} -O2 -fPIC {flags} -c other.c -o sound");
            seeds.push(made(&scratch, &make, &[&tools[..], &links, &links].concat()));
        }
    }
    let library =
        "gcc -shared -fPIC -Wl,-z,noseparate-code,-z,norelro -nostartfiles other.c -o sound; gcc -c features.c";
    let users = ["ld --unresolved-symbols=ignore-all features.o bad", "nm -D bad", "objcopy -O ihex bad /dev/null"];
    seeds.extend([&tools[..], &users].map(|commands| made(&scratch, library, commands)));
    fuzz("elf", &scratch, &seeds, |bytes, _, random| damage_bytes(bytes, random));
}

#[test]
fn archives() {
    let scratch = workshop();
    scratch.run("echo 'a: nop' | as -o a_member_with_a_long_name.o");
    let commands = [
        "ld first.o bad -o /dev/null",
        "ld -r --whole-archive bad",
        "nm bad",
        "ar tv bad",
        "ar r bad first.o",
        "ranlib bad",
    ];
    let makes = ["rc", "rcT", "rcS"].map(|letters| format!("ar {letters} sound a_member*.o second.o"));
    fuzz("archives", &scratch, &makes.map(|make| made(&scratch, &make, &commands)), |bytes, donor, random| {
        if random.bool() { damage_bytes(bytes, random) } else { damage_text(bytes, donor, random) }
    });
}
