//! `tc objdump` against GNU's, and the decoder against the encoder.

pub mod common;

use common::Scratch;
use pretty_assertions::assert_eq;

const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/assembler");

#[track_caller]
fn assert_like_gnu(scratch: &Scratch, arguments: &str) {
    assert_eq!(
        scratch.run(&format!("tc objdump {arguments}")),
        scratch.run(&format!("objdump {arguments}")),
        "{arguments}"
    );
}

#[test]
fn objects_and_archives_are_shown_as_by_gnu_objdump() {
    let scratch = Scratch::new();
    for flags in ["-m32 -fno-pic", "-m64 -fcommon"] {
        scratch.run(&format!("gcc {flags} -O1 -g -c '{SOURCES}/sample.c'; rm -f all.a; ar rc all.a sample.o"));
        for arguments in ["-fhtr", "-hw", "-s -j .rodata", "-dr", "-d -M intel", "-S --no-show-raw-insn"] {
            assert_like_gnu(&scratch, &format!("{arguments} sample.o"));
        }
        assert_like_gnu(&scratch, "-t all.a");
    }
}

#[test]
fn dynamic_symbols_are_shown_as_by_gnu_objdump() {
    assert_like_gnu(&Scratch::new(), "-T /bin/sh $(gcc -print-file-name=libc.so.6)");
    let scratch = Scratch::new();
    scratch.write("a.c", "int f(void) { return 1; }").write("versions", "V1 { global: f; };");
    scratch.run("gcc -s -O1 -nostdlib -shared -Wl,--version-script=versions a.c -o a.so");
    assert_like_gnu(&scratch, "-d a.so");
}

#[test]
fn a_kernel_is_shown_as_by_gnu_objdump() {
    let scratch = Scratch::new();
    scratch.write(
        "kernel.c",
        "int count = 1, zeroed[9];\nint step(int n) { return n + count; }\n\
         void start(void) {\n  for (;;)\n    zeroed[1] = step(2);\n}\n",
    );
    scratch.write("kernel.ld", "SECTIONS { . = 0xc0100000; .text : AT(0x100000) { *(.text) } .data : { *(.data) } }");
    scratch.run("gcc -m32 -g -fno-pic -c kernel.c; ld -m elf_i386 -T kernel.ld -e start kernel.o -o kernel 2>&1");
    for arguments in ["-fpht", "-S", "-d --start-address=0xc0100003 --stop-address=0xc010000a"] {
        assert_like_gnu(&scratch, &format!("{arguments} kernel"));
    }
    assert!(scratch.run("tc objdump -i").lines().any(|line| line == "elf32-i386"));
}

#[test]
fn a_boot_sector_is_shown_as_by_gnu_objdump() {
    let scratch = Scratch::new();
    scratch
        .write("boot.asm", "a: mov eax, [bp+si+4]\nmov ds, ax\njz a\njmp 8:0x7c00\no32 lgdt [5]\ntimes 99 db 0\n")
        .run("tc nasm boot.asm");
    assert_like_gnu(&scratch, "-D -b binary -m i8086 --adjust-vma=0x7c00 boot");
    assert!(scratch.fail("tc objdump -d boot").contains("not an ELF file"));
}

#[test]
fn gnu_as_turns_the_disassembly_back_into_the_same_instructions() {
    let scratch = Scratch::new();
    for name in ["general64", "vector"] {
        // A branch's target is shown as an address, which means something else to an assembler.
        let text = |tool| {
            format!("{tool} -d --no-show-raw-insn | cut -sf2 | sed 's/ *#.*//' | grep -Ev '(j[a-z]*|call|loop) +0x'")
        };
        scratch.run(&format!("as '{SOURCES}/{name}.s'; strip a.out"));
        let original = scratch.run(&text("objdump"));
        scratch.run(&format!("{} >again.s; as again.s", text("tc objdump")));
        assert_eq!(scratch.run(&text("objdump")).replace("0x0(", "("), original.replace("0x0(", "("), "{name}");
    }
}

/// These are the flags with which Debian's packaging finds a program's dependencies.
#[test]
fn dynamic_tables_are_shown_as_by_gnu_objdump() {
    let scratch = Scratch::new();
    scratch.write("a.c", "int puts(), count, *at = &count; __thread int own; int f(void) { return puts(\"\") + own; }");
    scratch.write("versions", "V1 { global: f; }; V2 { global: own; } V1;");
    for machine in common::MACHINES {
        scratch.run(&format!("{} -shared -fPIC -Wl,--version-script=versions,-rpath,/x a.c -o a.so", machine.gcc));
        let listing =
            |tool: &str| scratch.run(&format!("{tool} -w -f -p -T -R a.so | grep -v '^private flags' | grep ."));
        assert_eq!(listing("tc objdump"), listing(&machine.gcc.replace("gcc", "objdump")), "{}", machine.name);
    }
    assert_like_gnu(&scratch, "-w -f -p -T -R /bin/sh");
    assert!(scratch.fail("gcc -c a.c; tc objdump -R a.o").contains("not a dynamic object"));
}

#[test]
fn sections_and_addresses_narrow_every_listing() {
    let scratch = Scratch::new();
    scratch.run(&format!("gcc -c '{SOURCES}/sample.c'; ld -q --unresolved-symbols=ignore-all -e0 sample.o"));
    for arguments in ["-t -j .text sample.o", "-sr -j .text --start-address=5 --stop-address=70 sample.o", "-r a.out"] {
        assert_like_gnu(&scratch, arguments);
    }
    assert!(scratch.fail("tc objdump -h -j .absent a.out").contains("no input has a section"));
}
