//! Damaged objects, archives, libraries and scripts get an error or a result, never an internal fault.

pub mod common;

use common::Scratch;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/link");

fn damage(bytes: &mut Vec<u8>, random: &mut fastrand::Rng) {
    for _ in 0..random.usize(1..4) {
        let (at, other) = (random.usize(..bytes.len()), random.usize(..bytes.len()));
        match random.u8(..12) {
            0 => bytes.truncate(at + 1),
            1..4 => bytes[at] = bytes[other],
            4..7 => bytes[at] ^= 1 << random.u8(..8),
            7..9 => bytes[at..].iter_mut().take(8).for_each(|byte| *byte = 0xff),
            _ => bytes[at] = random.u8(..),
        }
    }
}

/// Runs each command on damaged copies of a file. `TC_ROUNDS` asks for a longer run.
fn check(make: &str, commands: &[&str]) {
    let scratch = Scratch::new();
    scratch.run(&format!("cp -r '{FOLDER}'/* .; as first.s -o first.o; as second.s -o second.o; {make}"));
    let sound = scratch.read("sound");
    for seed in 0..std::env::var("TC_ROUNDS").map_or(60, |rounds| rounds.parse().unwrap()) {
        let mut bytes = sound.clone();
        damage(&mut bytes, &mut fastrand::Rng::with_seed(seed));
        scratch.write("bad", bytes);
        for command in commands {
            let output = scratch.output(&format!("tc {command}"));
            let message = String::from_utf8_lossy(&output.stderr);
            assert!(matches!(output.status.code(), Some(0 | 1)), "seed {seed}: {command}\n{message}");
        }
    }
}

#[test]
fn objects() {
    let commands = ["ld -shared --eh-frame-hdr --gc-sections bad -o /dev/null", "ld -r bad", "strip -g bad", "nm bad"];
    check("gcc -O2 -fPIC -c other.c -o sound", &commands);
    check("i686-linux-gnu-gcc -O2 -fPIC -c other.c -o sound", &commands);
}

#[test]
fn archives() {
    check("ar rc sound second.o", &["ld first.o bad -o /dev/null", "size bad", "ar t bad"]);
}

#[test]
fn shared_libraries() {
    check(
        "gcc -shared -fPIC -Wl,-z,noseparate-code,-z,norelro -nostartfiles other.c -o sound; gcc -c features.c",
        &[
            "ld --unresolved-symbols=ignore-all features.o bad",
            "nm -D bad",
            "objcopy -R .data bad",
            "objcopy -O ihex bad",
        ],
    );
}

#[test]
fn scripts() {
    for name in ["expressions", "regions", "segments", "overlay"] {
        check(&format!("cp scripts/{name}.ld sound"), &["ld -T bad first.o second.o -o /dev/null"]);
    }
}
