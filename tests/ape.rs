//! Actually Portable Executables: how they start, what they do under Wine and on AArch64, and the tools around them.

pub mod common;

use common::Scratch;
use pretty_assertions::assert_eq;

const TESTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests");
const SHELLS: [&str; 5] = ["sh", "dash", "bash", "zsh", "busybox sh"];

const ECHO: &str = r#"#include <stdio.h>
int main(int argc, char **argv) {
    while (*argv) printf("[%s]", *argv++);
    return argc;
}"#;

/// Shows which half runs, and that `char` is signed there.
const HALF: &str = r#"#ifdef __aarch64__
#include "arm.h"
#else
#define NAME "x86"
#endif
const char *half(void) { return (char) 200 < 0 ? NAME : "unsigned"; }"#;

/// Loaders go to the folder `cache`. `wine` keeps its output from a pipe, where it is slow. `on_arm` runs the start-up
/// script as it would on AArch64.
///
/// Wine gets only the temporary folder, as `T:`. A drive for the whole machine would hide faults that Windows shows,
/// and its ports would be the machine's own.
fn with_helpers(line: &str) -> String {
    let prefix = concat!(env!("CARGO_TARGET_TMPDIR"), "/wine");
    let temporary = std::env::temp_dir().display().to_string();
    format!(
        r#"export XDG_CACHE_HOME="$PWD/cache" LC_ALL=C.UTF-8
        wine() (
            export WINEPREFIX='{prefix}' WINEDEBUG=-all WINEDLLOVERRIDES=mscoree,mshtml=
            flock -o '{prefix}.lock' sh -c '/usr/lib/wine/wine64 cmd /c exit; cd "$WINEPREFIX/dosdevices" &&
                rm -f z: com* lpt* && ln -sfn "$0" t:' '{temporary}' </dev/null >/dev/null 2>&1
            status=0; $TERMINAL /usr/lib/wine/wine64 "$@" </dev/null >wine.out 2>wine.err || status=$?
            cat wine.out; exit $status
        )
        on_arm() {{
            XDG_CACHE_HOME="$XDG_CACHE_HOME-arm" bash -c 'uname() {{ echo Linux aarch64; }}
                exec() {{ builtin exec qemu-aarch64 "$@"; }}; export -f uname exec; bash "$0" "$@"' "$@"
        }}
        {line}"#
    )
}

fn run(scratch: &Scratch, line: &str) -> String {
    scratch.run(&with_helpers(line))
}

fn with_echo() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("echo.c", ECHO).run("tc cc --target=ape echo.c -o echo.com");
    scratch
}

/// A program, built once, must print what it prints on glibc when any of the `runners` starts it.
fn agrees_with_glibc(name: &str, runners: &[&str]) {
    let (scratch, source) =
        (Scratch::new(), format!("-w -fno-builtin -DWITHOUT_SH -DWITHOUT_LINUX '{TESTS}/{name}.c' -lm"));
    scratch.run(&format!("gcc {source} -o peer; tc cc --target=ape {source} -o test.com"));
    // Windows has no zone files of its own.
    scratch.run("ln -s /usr/share/zoneinfo zones");
    let output =
        |command: &str| run(&scratch, &format!("rm -rf work; mkdir work; cd work; export TZDIR=../zones; {command}"));
    let expected = output("../peer");
    assert!(!expected.is_empty());
    for runner in runners {
        assert_eq!(output(&format!("{runner} ../test.com")), expected, "under {runner}");
    }
}

macro_rules! as_on_glibc {
    ($folder:literal, $runners:expr, $($name:ident)*) => {$(
        #[test]
        fn $name() {
            agrees_with_glibc(concat!($folder, "/", stringify!($name)), &$runners.concat());
        }
    )*};
}

as_on_glibc!("ape", [&SHELLS[..], &["wine", "on_arm"]], files signals sockets);
as_on_glibc!("ape", [&SHELLS[..], &["wine"]], processes);
as_on_glibc!("ape", [["dash", "on_arm"]], linux);
as_on_glibc!("ape", [["dash", "wine"]], renames);
as_on_glibc!("libc", [["dash", "wine"]], heap numbers patterns streams strings text threads time);
as_on_glibc!("libc", [["bash"]], network system);

#[test]
fn fault_handlers_return_to_the_program() {
    let scratch = Scratch::new();
    scratch.run(&format!("gcc -w '{TESTS}/ape/faults.c' -o peer; tc cc -w --target=x86_64-ape '{TESTS}/ape/faults.c'"));
    assert_eq!(run(&scratch, "wine a.out"), scratch.run("./peer"));
}

#[test]
fn windows_neither_misreads_a_name_nor_drops_data() {
    let line = format!("tc cc -w --target=x86_64-ape '{TESTS}/ape/windows.c' -o a.exe; wine a.exe || cat wine.err");
    assert_eq!(run(&Scratch::new(), &line), "done\n");
}

/// Only a power failure could tell otherwise, so this reads Wine's log of calls. A read-only handle is tried first.
#[test]
fn windows_is_asked_to_flush_whatever_is_synced() {
    let program = r#"#include <fcntl.h>
        #include <sys/mman.h>
        #include <unistd.h>
        int main(int argc, char **argv) {
            int fd = open("data", O_RDWR);
            char *view = mmap(0, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
            close(fd);
            *view = 'n';
            return *argv[1] == 'm' ? msync(view, 4096, MS_SYNC) : fsync(open(argv[1], O_RDONLY));
        }"#;
    let scratch = Scratch::new();
    scratch.write("a.c", program).write("data", "old").run("tc cc --target=x86_64-ape a.c");
    for (what, expected) in [("mapping", "View Buffers"), ("data", "View Buffers Buffers"), (".", "Buffers")] {
        let line = format!(
            "TERMINAL='env WINEDEBUG=+relay' wine a.out {what}
            grep -i 'Call kernel32.Flush' wine.err | grep -o 'View\\|Buffers' | xargs"
        );
        assert_eq!(run(&scratch, &line).trim_end(), expected, "{what}");
    }
}

#[test]
fn the_console_speaks_utf8_and_sends_ctrl_c() {
    let scratch = Scratch::new();
    scratch.run(&format!("gcc -w '{TESTS}/ape/console.c' -o terminal; tc cc --target=ape '{TESTS}/ape/console.c'"));
    for line in ["./terminal ./terminal", "./terminal ./a.out", "TERMINAL=./terminal wine a.out"] {
        assert_eq!(
            run(&scratch, &format!("{line}; cat log; rm log")),
            "1 1 77 1\ngröße €\nInterrupted system call\nq\n"
        );
    }
}

#[test]
fn what_windows_lacks_fails_with_enosys() {
    let program = r#"#include <errno.h>
        #include <stdio.h>
        #include <sys/epoll.h>
        #include <sys/utsname.h>
        #include <unistd.h>
        #define LACKS(call) (call < 0 && errno == ENOSYS)
        int main(void) {
            struct utsname names;
            uname(&names);
            printf("%s %d %d", names.sysname, EINVAL, LACKS(fork()) + LACKS(epoll_create(1)) + LACKS(syscall(39)));
        }"#;
    let scratch = Scratch::new();
    assert_eq!(run(scratch.write("a.c", program), "tc cc --target=ape -D_GNU_SOURCE a.c; wine a.out"), "Windows 22 3");
}

#[test]
fn windows_gives_its_paths_and_its_time_zone() {
    let program = r#"#include <stdio.h>
        #include <stdlib.h>
        #include <sys/stat.h>
        #include <time.h>
        int main(void) {
            struct stat status;
            unsetenv("TZ"), stat("/dev/null", &status);
            printf("%s %d", realpath("C:\\windows\\..\\users", NULL), S_ISCHR(status.st_mode));
            for (time_t time = 1700000000; time < 1730000000; time += 20000000)
                printf(" %ld", localtime(&time)->tm_gmtoff);
        }"#;
    let (scratch, line) = (Scratch::new(), "tc cc --target=x86_64-ape a.c; TZ=Europe/Berlin wine a.out");
    assert_eq!(run(scratch.write("a.c", program), line), "/C/users 1 3600 7200");
}

#[test]
fn it_starts_from_any_shell_by_any_path() {
    let (scratch, name) = (with_echo(), "-o'dd \"$na\\me*\n é");
    let original = scratch.read("echo.com");
    std::fs::create_dir(scratch.path(name)).unwrap();
    std::fs::hard_link(scratch.path("echo.com"), scratch.path(name).join(name)).unwrap();
    for shell in SHELLS {
        let ways = [
            (r#"-c '"./$N/$N" "$@"' sh"#, format!("./{name}/{name}")),
            (r#""./$N/$N""#, format!("./{name}/{name}")),
            (r#"-c 'PATH=$PWD/$N:$PATH; env -- "$N" "$@"' sh"#, format!("{}/{name}", scratch.path(name).display())),
        ];
        for (way, path) in ways {
            let line = format!("rm -rf cache; for start in cold warm; do {shell} {way} '' 'a b' '*' || echo $?; done");
            let output = scratch.command(&with_helpers(&line)).env("N", name).output().unwrap();
            assert_eq!(String::from_utf8_lossy(&output.stdout), format!("[{path}][][a b][*]4\n").repeat(2), "{line}");
            assert_eq!(String::from_utf8_lossy(&output.stderr), "", "{line}");
        }
    }
    assert!(scratch.read("echo.com") == original);
    assert_eq!(
        run(&scratch, "wine echo.com '' 'é \"b' || echo $?"),
        format!("[/T/{}][][é \"b]3\n", scratch.path("echo.com").strip_prefix(std::env::temp_dir()).unwrap().display())
    );
}

#[test]
fn many_first_starts_share_one_private_loader() {
    let scratch = with_echo();
    let line = "for n in $(seq 30); do ./echo.com >>all & done; wait; cat all; stat -c ' %a %n' cache/tc-ape cache/*/*";
    let output = run(&scratch, line);
    let (started, loader) = output.split_once(" 700 cache/tc-ape\n 500 cache/tc-ape/").unwrap();
    assert_eq!(started, "[./echo.com]".repeat(30));
    assert!(
        loader.starts_with(env!("CARGO_PKG_VERSION")) && loader.ends_with("-x86_64\n") && loader.lines().count() == 1
    );
    let programs = run(&scratch, "strace -fqqe execve -e signal=none sh echo.com 2>&1 >/dev/null | grep -c '= 0'");
    assert_eq!(programs, if std::path::Path::new("/proc/sys/kernel/arch").exists() { "2\n" } else { "3\n" });
}

#[test]
fn another_users_loader_is_not_run() {
    let scratch = with_echo();
    // Only root can give a file away. For others, links stand in, which are trusted no more.
    let line = r#"./echo.com || true; loader=$(echo cache/tc-ape/*)
        give_away() { chown nobody "$1" 2>/dev/null || { mv "$1" "$1.real"; ln -s "$PWD/$1.real" "$1"; }; }
        spoil() { rm -f $loader; printf '#!/bin/sh\necho spoilt' >$loader; chmod 755 $loader; }
        spoil; give_away $loader; ./echo.com || true
        spoil; give_away cache/tc-ape; mkdir tmp; TMPDIR=$PWD/tmp ./echo.com || true
        give_away tmp/tc-ape-$(id -u); TMPDIR=$PWD/tmp ./echo.com 2>&1 || echo $?"#;
    let output = run(&scratch, line);
    assert!(output.starts_with(&("[./echo.com]".repeat(3) + "./echo.com: cannot keep its loader in ")), "{output}");
    assert!(output.ends_with("\n126\n"), "{output}");
    assert_eq!(scratch.run("mkdir bare; env -i TMPDIR=$PWD/bare /bin/sh echo.com || ls bare | wc -l"), "[echo.com]1\n");
}

#[test]
fn a_damaged_loader_is_unpacked_again() {
    let scratch = with_echo();
    for shell in SHELLS {
        for damage in ["truncate -s 0", "truncate -s 100", "shred -n 0 -zx"] {
            let line = format!(
                "{shell} echo.com || true; chmod u+w cache/tc-ape/*; {damage} cache/tc-ape/*; {shell} echo.com || true"
            );
            assert_eq!(run(&scratch, &line), "[echo.com][echo.com]", "{line}");
        }
    }
}

#[test]
fn other_systems_and_damage_are_named() {
    let scratch = with_echo();
    scratch.write("bin/uname", "#!/bin/sh\necho Darwin arm64").run("chmod +x bin/uname");
    let line = r#"PATH=$PWD/bin:$PATH ./echo.com 2>&1 || echo $?
        tc cc --target=aarch64-ape echo.c -o arm.com; ./arm.com 2>&1 || echo $?
        ./echo.com >/dev/null || ./arm.com 2>&1 || echo $?
        head -c 9000 echo.com >cut.com; sh cut.com 2>&1 || echo $?"#;
    let expected = "./echo.com: this program has no code for Darwin arm64\n126\n\
        ./arm.com: this program has no code for Linux x86_64\n126\n\
        ./arm.com: this program has no code for this processor\n126\n\
        cut.com: cannot map this program; is the file whole?\n126\n";
    assert_eq!(run(&scratch, line), expected);
}

#[test]
fn objcopy_extracts_and_strip_keeps_it_whole() {
    let scratch = with_echo();
    assert!(
        scratch.run("head -c 8192 echo.com | grep -ac \"^printf '.177ELF\"; head -c 9 echo.com") == "2\nMZqFpD='\n"
    );
    let line = r#"tc cc --target=ape -g echo.c -o full.com; tc strip full.com -o bare.com
        for file in full bare; do
            tc objcopy -O elf64-x86-64 $file.com x86; tc objcopy -O elf64-littleaarch64 $file.com arm
            tc objcopy -O pei-x86-64 $file.com a.exe
            { set +e; ./x86; qemu-aarch64 arm; sh $file.com; on_arm $file.com; wine a.exe; wine $file.com; } |
                sed 's|/T/[^]]*/||g'
            echo " $(strings -a a.exe | grep -c ape_) $(readelf -s x86 arm 2>&1 | grep -cw 'main\|Error')"
        done
        tc objcopy -O elf full.com x86; gdb -batch -ex 'break main' -ex run -ex 'print argc' ./x86 | tail -1
        tc nm full.com | grep -cw main; objdump -f a.exe | grep -o pei-x86-64"#;
    let output = run(&scratch, line);
    let runs = |name| format!("[./x86][arm][{name}.com][{name}.com][a.exe][{name}.com]");
    assert_eq!(output, format!("{} 0 2\n{} 0 0\n$1 = 1\n1\npei-x86-64\n", runs("full"), runs("bare")));
    assert!(scratch.fail("tc objcopy -R .text echo.com other").contains("can only be stripped"));
    assert!(scratch.fail("tc objcopy -O elf32-i386 echo.com other").contains("no code for i386"));
}

#[test]
fn hello_world_is_small() {
    let scratch = Scratch::new();
    scratch.run(&format!("tc cc --target=ape '{TESTS}/workloads/hello.c'"));
    assert!(scratch.read("a.out").len() < 48 << 10);
}

fn with_halves() -> Scratch {
    let scratch = Scratch::new();
    let main = "#include <stdio.h>\nconst char *half(void);\nint main(void) { puts(half()); }";
    scratch.write("half.c", HALF).write("arm.h", "#define NAME \"arm\"").write("main.c", main);
    scratch
}

#[test]
fn objects_and_archives_hold_both_architectures() {
    let scratch = with_halves();
    scratch.run("tc install --prefix ape- bin; bin/ape-cc -MD -c half.c main.c; grep -q arm.h half.d");
    for link in [
        "bin/ape-cc main.o half.o",
        "tc ar rc libhalf.a half.o; bin/ape-cc main.c -L. -lhalf",
        "ar rc libgnu.a half.o; bin/ape-cc main.o libgnu.a",
        "bin/ape-cc -r main.o half.o -o both.o; tc strip -g both.o; bin/ape-ld both.o",
        "tc objcopy --redefine-sym half=other half.o other.o; bin/ape-cc -Dhalf=other main.c other.o",
    ] {
        assert_eq!(
            run(&scratch, &format!("{link} 2>&1; ./a.out; wine a.out; on_arm a.out; rm a.out")),
            "x86\nx86\narm\n"
        );
    }
    assert_eq!(
        run(&scratch, "tc cc --target=aarch64-ape main.o libhalf.a; on_arm a.out; head -c 6 a.out"),
        "arm\njartsr"
    );
    assert_eq!(scratch.run("tc run --target=ape -lhalf -L. main.c"), "x86\n");
}

#[test]
fn an_object_for_one_architecture_still_links() {
    let scratch = with_halves();
    let output = run(&scratch, "tc cc --target=x86_64-ape -c half.c; tc cc --target=ape main.c half.o 2>&1; ./a.out");
    assert_eq!(output, "tc ld: warning: half.o has no code for aarch64, so the output is only for x86_64\nx86\n");
    let errors = scratch.write("arm.h", "#error no").fail("tc cc --target=ape -c half.c");
    assert!(errors.contains("arm.h:1:") && errors.contains("'--target=x86_64-ape' leaves it out"), "{errors}");
    let errors =
        scratch.write("arm.h", "char *lost(void);\n#define NAME lost()").fail("tc cc --target=ape main.c half.c");
    assert!(errors.contains("for aarch64") && errors.contains("lost"), "{errors}");
}

#[test]
fn each_half_gives_its_warnings_and_none_twice() {
    let scratch = Scratch::new();
    scratch.write("arm.h", "#warning second");
    scratch.write("a.c", "#warning both\n#ifdef __aarch64__\n#include \"arm.h\"\n#endif\nint a;");
    for goal in ["-c", "-fsyntax-only"] {
        let messages =
            scratch.run(&format!("tc cc --target=ape {goal} a.c 2>&1 | grep -o 'warning: .*\\|for aarch64'"));
        let words: Vec<_> =
            messages.split_whitespace().filter(|it| ["both", "second", "aarch64"].contains(it)).collect();
        assert_eq!(words, ["both", "second", "aarch64"], "{messages}");
    }
    assert!(scratch.run("tc cc --target=ape -M a.c").contains("arm.h"));
    scratch.fail("rm a.o; sed -i 1d a.c; tc cc --target=ape -Werror -c a.c");
    assert!(!scratch.path("a.o").exists());
}

#[test]
fn thread_local_code_of_any_model_runs_on_windows() {
    let program = "int puts(const char *); __thread char text[] = \"own\"; int main(void) { puts(text); }";
    let scratch = Scratch::new();
    for compile in
        ["tc cc --target=x86_64-ape -fPIC -fstack-protector-all", "gcc -O2 -mno-red-zone -mno-tls-direct-seg-refs"]
    {
        let line = format!("{compile} -c a.c; tc cc --target=x86_64-ape a.o; ./a.out; wine a.out");
        assert_eq!(run(scratch.write("a.c", program), &line), "own\nown\n");
    }
}

#[test]
fn patchable_entries_are_as_with_gcc() {
    let program = r#"#include <stdio.h>
        extern unsigned char *__start___patchable_function_entries[];
        int main(void) {
            unsigned char *entry = *__start___patchable_function_entries;
            printf("%td %x %x %d", (unsigned char *) main - entry, entry[0], entry[4], entry[5] == 0x90);
        }"#;
    let scratch = Scratch::new();
    let output = |cc| scratch.write("a.c", program).run(&format!("{cc} -fpatchable-function-entry=5,3 a.c; ./a.out"));
    assert_eq!(output("tc cc"), output("gcc"));
}

/// A stand-in with the files of Cosmopolitan Libc, which no package carries, and the features that they use.
#[test]
fn the_cosmo_target_uses_its_sysroot() {
    let scratch = Scratch::new();
    let script = "SECTIONS { .text 0x400000 : { KEEP(*(.head)) *(.text*) } .tdata : { *(.tdata) }
        .zip 0 : { KEEP(*(.zip.file)) __zip_cdir_start = .; KEEP(*(.zip.cdir)) } /DISCARD/ : { *(*) } } digit = 0x37;";
    let head = r#".section .head, "ax"; .ascii "MZqFpD='"; .byte digit; .short digit + 0x3700; .long main, EINVAL
        .section .zip.file; 1: .ascii "PK\3\4"; .zero 22; .short 1, 0; .ascii "a"
        .section .zip.cdir; .ascii "PK\1\2"; .zero 24; .short 1; .zero 12; .long 1b - .; .ascii "a""#;
    let program = "__thread int own = 1; int main(void) { switch (own) { case EINVAL: return __COSMOPOLITAN__; } }";
    scratch
        .write("root/include/libc/integral/normalize.inc", "extern const int EINVAL;")
        .write("root/lib/ape.lds", script);
    scratch.write("ape.s", head).write("errno.s", ".globl EINVAL; EINVAL: .long 22").write("a.c", program);
    scratch.run(
        "as ape.s -o root/lib/ape.o; as /dev/null -o root/lib/crt.o; as errno.s -o e.o; ar rc root/lib/libcosmo.a e.o
        tc cc --target=x86_64-cosmo --sysroot=root -mno-red-zone -mno-tls-direct-seg-refs a.c -lm",
    );
    assert!(scratch.read("a.out").starts_with(b"MZqFpD='777"));
    let code = scratch.run("objdump -D -b binary -m i386:x86-64 a.out");
    assert!(code.contains("%gs:0x30") && !code.contains("%fs:0x0"), "{code}");
    assert_eq!(scratch.run("python3 -c \"import zipfile; print(zipfile.ZipFile('a.out').read('a'))\""), "b''\n");
    assert!(scratch.fail("tc cc --target=x86_64-cosmo -c a.c").contains("'--sysroot'"));
}
