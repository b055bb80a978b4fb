//! Builds the bare-metal examples with tc alone, and boots them in QEMU.

pub mod common;

use std::io::{BufRead, BufReader, Read, Write};
use std::process::Stdio;

use common::Scratch;

const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples");

/// Builds with nothing on PATH but tc, `make` and `mkdir`.
fn build(example: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.run(&format!("cp -r '{EXAMPLES}/{example}/.' .; rm -rf build; mkdir bin"));
    scratch.run("for tool in tc make mkdir; do ln -s \"$(command -v $tool)\" bin; done; PATH=$PWD/bin make");
    scratch
}

#[test]
fn the_example_boots_and_answers_commands() {
    let scratch = build("os");
    let mut command = scratch.command("make -s boot QEMU='timeout 120 qemu-system-i386'");
    let mut machine = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut console, mut greeting, mut answers) =
        (BufReader::new(machine.stdout.take().unwrap()), Vec::new(), String::new());
    console.read_until(b'>', &mut greeting).unwrap();
    let greeting = String::from_utf8_lossy(&greeting);
    assert!(greeting.contains("SELFTEST PASS"), "{greeting}");
    machine.stdin.as_mut().unwrap().write_all(b"ls\ncat hello.txt\ncat gone\nfly\nquit\n").unwrap();
    console.read_to_string(&mut answers).unwrap();
    assert!(machine.wait().unwrap().success());
    for expected in ["\nhello.txt\t21\r", "\nHello from the disk.\r", "no such file: gone", "unknown command: fly"] {
        assert!(answers.contains(expected), "{answers}");
    }
}

#[test]
fn the_riscv_example_shares_the_processor_among_its_tasks() {
    let output = build("riscv").run("make -s boot QEMU='timeout 120 qemu-system-riscv64' < /dev/null");
    // OEIS A000720, A006877 and A000170.
    for expected in ["below 200000: 17984,", "below 100000: 77031,", "12 queens: 14200,"] {
        assert!(output.contains(expected), "{output}");
    }
    assert!(output.lines().skip(1).any(|line| !line.ends_with(" 1 turns")), "{output}");
}

#[test]
fn the_aarch64_example_maps_its_pages_on_demand() {
    let output = build("aarch64").run("make -s boot QEMU='timeout 120 qemu-system-aarch64' < /dev/null");
    // OEIS A000720, and 2,000,000 bytes in pages of 4 KiB.
    assert!(output.contains("below 2000000: 148933, after 489 page faults"), "{output}");
}

#[test]
fn the_uefi_example_reads_the_map_of_memory() {
    for arch in ["x86_64", "aarch64"] {
        let line = format!("make -s boot ARCH={arch} QEMU='timeout 120 qemu-system-{arch}' < /dev/null");
        let output = build("uefi").run(&line);
        assert!(output.contains("on firmware by ") && output.contains("\nfree: "), "{output}");
        assert!(!output.contains("free: 0 KiB"), "{output}");
    }
}

/// As gnu-efi's Makefiles do it.
#[test]
fn objcopy_makes_the_uefi_programs_of_gnu_objcopy() {
    let scratch = Scratch::new();
    scratch.write(
        "a.s",
        ".globl _start; _start: ret; .data; .quad 7; .section .reloc, \"a\"; .long 0x1000, 10; .word 0\n",
    );
    scratch.write(
        "a.ld",
        "SECTIONS { .text 0x1000 : { *(.text) } .reloc 0x2000 : { *(.reloc) } .data 0x3000 : { *(.data) } }",
    );
    scratch.run("as a.s -o a.o; ld -shared -T a.ld a.o -o a.so 2>&1");
    let converted = |tool: &str| {
        scratch.run(&format!(
            "{tool} -j .text -j .data -j .reloc --target efi-app-x86_64 a.so a.efi
             objdump -fs a.efi | grep -v '^architecture\\|^[A-Z_, ]*$'"
        ))
    };
    assert_eq!(converted("objcopy"), converted("tc objcopy"));
    let headers = scratch.run("objdump -p a.efi");
    assert!(headers.contains("(EFI application)") && headers.contains("2000 0000000a Base Relocation"), "{headers}");
}

#[test]
fn the_flat_binaries_of_the_os_equal_those_of_nasm_and_gnu_objcopy() {
    let scratch = build("os");
    scratch.run("for stage in boot stage2; do nasm $stage.asm; cmp $stage build/$stage.bin; done");
    scratch.run(
        "tc cc --target=kernel --flat-base 0x10000 --format elf entry.asm main.c cpu.c serial.c disk.c shell.c fs.c",
    );
    scratch.run(
        "objcopy -O binary a.out theirs; tc objcopy -O binary a.out ours; cmp ours theirs; cmp ours build/kernel.bin",
    );
}
