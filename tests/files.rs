//! What becomes of files that are edited in place, shared with other runs, or kept in the cache.

pub mod common;

use common::Scratch;
use pretty_assertions::assert_eq;

/// Each changes the contents of the file that is named first.
const EDITS: [(&str, &str); 5] = [
    ("a.out", "strip a.out"),
    ("a.out", "objcopy --add-section .extra=a.c a.out"),
    ("a.out", "objcopy -g a.out ./a.out"),
    ("a.a", "ar q a.a a.c"),
    ("a.a", "ranlib a.a"),
];

/// Only root can give a file away, so this pretends to be root.
const AS_ROOT: &str = "fakeroot sh -ec";

fn with_samples() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("a.c", "int main(void) { return 0; } char big[200000] = {1};");
    scratch.run("tc cc -g -c a.c; tc cc a.o; tc ar rcS a.a a.o");
    scratch
}

#[test]
fn an_edit_keeps_the_owner_and_the_mode() {
    for (file, edit) in EDITS {
        for links in ["true", &format!("ln {file} twin")] {
            let line =
                format!("{links}; chown 1234:5678 {file}; chmod 6550 {file}; tc {edit}; stat -c %u:%g:%a {file}");
            assert_eq!(with_samples().run(&format!("{AS_ROOT} '{line}'")), "1234:5678:6550\n", "{line}");
        }
    }
}

#[test]
fn an_edit_shows_under_every_name() {
    for (file, edit) in EDITS {
        let scratch = with_samples();
        let before = scratch.read(file);
        scratch.run(&format!("ln {file} twin; chmod a-w twin; tc {edit}; test twin -ef {file}"));
        assert!(scratch.read("twin") != before, "{edit}");
        let alone = with_samples();
        alone.write(file, before).run(&format!("tc {edit}"));
        assert!(scratch.read("twin") == alone.read(file), "{edit}");
    }
    assert_eq!(with_samples().run("ln -s new.a link; tc ar rc link a.o; test -h link; ar t new.a"), "a.o\n");
}

#[test]
fn an_edit_keeps_the_access_list() {
    for (file, edit) in EDITS {
        // A new file would inherit the folder's list.
        for setup in [format!("setfacl -m u:1234:r,g::- {file}"), "setfacl -dm u:1234:rw .".into()] {
            let scratch = with_samples();
            let before = scratch.run(&format!("{setup}; getfacl {file}"));
            assert_eq!(scratch.run(&format!("tc {edit}; getfacl {file}")), before, "{setup}; {edit}");
        }
    }
}

#[test]
fn a_failed_edit_leaves_a_file_with_several_names_whole() {
    let scratch = with_samples();
    let before = scratch.read("a.a");
    assert!(scratch.fail("ln a.a twin; ulimit -f 100; tc ar q a.a a.o").contains("File too large"));
    assert!(scratch.read("twin") == before);
}

#[test]
fn parallel_updates_of_an_archive_lose_no_member() {
    let scratch = with_samples();
    scratch.run("for n in $(seq 12); do cp a.o $n.o; done");
    for start in ["true", "tc ar rc all.a", "tc ar rc all.a; ln all.a twin"] {
        let line = format!(
            "rm -f all.a twin; {start}
            for n in $(seq 8); do tc ar rc all.a $n.o & done
            for n in 9 10 11 12; do {{ tc ar qc all.a $n.o; tc ranlib all.a; tc strip -g all.a; }} & done
            wait; ar t all.a | sort -u | wc -l"
        );
        assert_eq!(scratch.run(&line), "12\n", "{start}");
    }
    // Makefiles guard `ar` so.
    scratch.run("timeout 60 flock all.a flock . tc ar r all.a a.o");
}

#[test]
fn only_a_descriptor_is_written_through_its_link() {
    let scratch = with_samples();
    scratch.write("word", "new");
    for (line, expected) in [
        (
            "d=$(mktemp -d -p /dev/shm); mv old $d; ln -s old $d/link; tc cpp -P word $d/link; cat $d/link; rm -r $d",
            "new\n",
        ),
        ("tc cpp -P word /dev/fd/3 3<>old; cat old", "new\n"),
        ("ln -s /dev/fd/3 link; tc cpp -P word link 3>>old; test -h link; cat old", "an old line\nnew\n"),
        ("{ echo first; tc cpp -P word /dev/stdout; echo last; } >old; cat old", "first\nnew\nlast\n"),
    ] {
        assert_eq!(scratch.write("old", "an old line\n").run(line), expected, "{line}");
    }
    assert!(scratch.fail("tc cc -c a.c -o /dev/fd/3 3<a.c").contains("both an input and the output"));
}

/// The linker has opened the object by the time that it waits for the script.
#[test]
fn an_input_that_changes_during_a_link_is_an_error() {
    for change in [": >a.o", "printf x | dd of=a.o bs=1 seek=9999 conv=notrunc status=none"] {
        let scratch = with_samples();
        let message = scratch.fail(&format!(
            "touch -d yesterday a.o; mkfifo late.ld; {{ {change}; echo 'late = 1;'; }} >late.ld &
            TC_THREADS=1 tc ld -e main a.o late.ld -o out"
        ));
        assert!(message.contains("'a.o'") && message.contains("while it was being read"), "{message}");
        assert!(!scratch.path("out").exists());
    }
}

#[test]
fn job_slots_go_back_however_the_run_ends() {
    let scratch = with_samples();
    scratch.write("huge.c", "char huge[1 << 30] = {1};");
    for end in ["(ulimit -d 500000; tc cc -c huge.c a.c)", "tc cc -c slow.c a.c & exec 8>slow.c; kill $!; wait $!"] {
        let line = format!(
            "rm -f slots slow.c; mkfifo slots slow.c; exec 7<>slots; printf + >&7
            export TC_THREADS=2 MAKEFLAGS=\"-j2 --jobserver-auth=fifo:$PWD/slots\"
            if {end}; then exit 1; fi
            printf . >&7; dd bs=16 count=1 status=none <&7"
        );
        assert_eq!(scratch.run(&line), "+.", "{end}");
    }
}

/// Fills the folder `cache` for a program that needs a routine from it, and makes `wrong.a`, whose routine is wrong.
fn with_cache() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("divide.c", "int main(void) { volatile __int128 a = 9, b = 3; return a / b != 3; }");
    scratch.write("wrong.c", "__int128 __divti3(__int128 a, __int128 b) { return 0; }");
    scratch.run("TC_CACHE=cache tc cc divide.c; cp cache/*.a right.a; tc cc -c wrong.c; tc ar rc wrong.a wrong.o");
    scratch
}

#[test]
fn a_damaged_cache_is_made_again() {
    let scratch = with_cache();
    for damage in [
        ": >$archive",
        "truncate -s 5000 $archive",
        "printf damage | dd of=$archive bs=1 seek=50000 conv=notrunc status=none",
        "cp wrong.a $archive",
        "ln -sf ../wrong.a $archive",
        "rm $archive; mkfifo $archive",
        "chmod 666 $archive",
    ] {
        let line = format!("archive=$(echo cache/*.a); {damage}; TC_CACHE=cache tc cc divide.c; ./a.out");
        assert_eq!(scratch.run(&format!("{line}; cmp right.a $archive; stat -c %a $archive | tail -c 2")), "4\n");
    }
    let line = "export TC_CACHE=cache; folder=$(tc cc -print-file-name=include); cp $folder/stddef.h right.h
        : >$folder/stddef.h; cmp right.h $(tc cc -print-file-name=include)/stddef.h";
    scratch.run(line);
}

#[test]
fn a_copied_cache_is_used_and_a_limit_on_files_does_not_stop_a_link() {
    let scratch = with_cache();
    scratch.run("cp -r cache copy; ln copy/*.a twin; TC_CACHE=copy tc cc divide.c; test twin -ef copy/*.a");
    scratch.run("ulimit -f 100; TC_CACHE=small tc cc divide.c; ./a.out; test -z \"$(ls -A small)\"");
}

#[test]
fn a_cache_that_others_can_write_is_left_alone() {
    let scratch = with_cache();
    for spoil in ["chmod 777 cache", "chmod 755 cache; chown -R 1234 cache"] {
        let line = format!(
            "export TC_CACHE=cache TMPDIR=$PWD; cp wrong.a cache/*.a; {spoil}
            tc cc divide.c; ./a.out; cmp wrong.a cache/*.a; cmp right.a $(tc cc -print-libgcc-file-name)"
        );
        scratch.run(&format!("{AS_ROOT} '{line}'"));
    }
}
