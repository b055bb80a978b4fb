//! The flags that make programs check themselves, and those that keep a build's paths out of them.

pub mod common;

use common::{I386, MACHINES, Machine, Scratch, X86_64};
use pretty_assertions::assert_eq;

const OVERFLOWS: &str = r#"
    #include <error.h>
    #include <fcntl.h>
    #include <stdio.h>
    #include <string.h>
    #include <unistd.h>
    int main(int count, char **words) {
        char buffer[8] = "";
        char *text = words[2];
        switch (words[1][0]) {
        case 'c': memcpy(buffer, text, strlen(text) + 1); break;
        case 's': strcpy(buffer, text); break;
        case 'p': sprintf(buffer, "%.*s", count * 100, text); break;
        case 'r': if (read(open("/dev/null", O_RDONLY), buffer, strlen(text)) < 0) error(1, 0, "%s", text);
        }
        return printf("[%s]\n", buffer) < 0;
    }"#;

#[test]
fn fortified_programs_stop_where_gccs_do() {
    let scratch = Scratch::new();
    scratch.write("overflow.c", OVERFLOWS);
    let cases =
        "for how in c s p r; do for text in short far-too-long; do ./a.out $how $text 2>&- || echo stopped; done; done";
    let outcomes = |compiler: &str| scratch.run(&format!("{compiler} -O2 -D_FORTIFY_SOURCE=2 overflow.c; {cases}"));
    assert_eq!(outcomes("tc cc"), outcomes("gcc"));
    assert_eq!(outcomes("tc cc").matches("stopped").count(), 4);
    assert_eq!(scratch.run("tc cc overflow.c; ./a.out p short"), "[short]\n");
}

/// Each case writes as many bytes as its second argument says into room for 8.
const OBJECTS: &str = r#"
    #include <fcntl.h>
    #include <stdio.h>
    #include <stdlib.h>
    #include <string.h>
    #include <sys/select.h>
    #include <unistd.h>
    #include <wchar.h>
    struct user { char name[8], role[24]; } *volatile user;
    struct packet { int length; char bytes[1]; } *volatile packet;
    volatile size_t eight = 8;
    void *volatile keep;
    int main(int count, char **words) {
        size_t size = atoi(words[2]), length = eight;
        char text[20] = "", array[8] = "", varying[length], *block = malloc(8), *sized = calloc(length, 1);
        wchar_t wide[8];
        fd_set set;
        memset(text, 'x', size - 1);
        user = malloc(sizeof *user);
        packet = malloc(100);
        switch (words[1][0]) {
        case 'a': strcat(array, text); break;
        case 'b': memcpy(block, text, size); break;
        case 'c': memset(sized, 1, size); break;
        case 'd': strcpy(user->name, text); break;
        case 'e': memcpy(user->name, text, size); break;
        case 'f': strcpy(packet->bytes, text); break;
        case 'g': sprintf(varying, "%s%s", text, ""); break;
        case 'h': snprintf(array, size, "%d", count); break;
        case 'i': if (read(open("/dev/zero", O_RDONLY), block, size) < 0) return 1; break;
        case 'j': if (!fread(array, 1, size, fopen("/dev/zero", "r"))) return 1; break;
        case 'k': wmemset(wide, 1, size); break;
        case 'l': FD_ZERO(&set); FD_SET(1015 + size, &set); break;
        case 'm': strncpy(count > 2 ? block : text, "a", size); break;
        }
        keep = array, keep = varying, keep = block, keep = sized, keep = wide, keep = &set;
    }"#;

#[test]
fn fortification_sees_blocks_members_and_variable_arrays() {
    let scratch = Scratch::new();
    scratch.write("objects.c", OBJECTS);
    for level in [2, 3] {
        let stopped = |compiler: &str, runner: &str| {
            scratch.run(&format!(
                "{compiler} -w -O2 -D_FORTIFY_SOURCE={level} objects.c
                for how in a b c d e f g h i j k l m; do for size in 8 9; do
                    {runner} ./a.out $how $size 2>&1 | grep -q 'overflow\\|out of range' && printf \"$how$size \"; done; done; :"
            ))
        };
        let expected = stopped("gcc", "");
        assert_eq!(expected, if level == 2 { "a9 b9 d9 h9 i9 j9 k9 l9 " } else { "a9 b9 c9 d9 g9 h9 i9 j9 k9 l9 m9 " });
        assert_eq!(stopped("tc cc", ""), expected);
        for machine in MACHINES {
            assert_eq!(stopped(&format!("tc cc --target={}-linux-tc", machine.name), machine.emulator()), expected);
        }
    }
}

#[test]
fn prefix_maps_change_the_name_of_the_file() {
    let scratch = Scratch::new();
    scratch.write("old/name.c", "__FILE__ __BASE_FILE__");
    let line = "-E -P -fmacro-prefix-map=old=first -fmacro-prefix-map=old/=new/ old/name.c";
    assert_eq!(scratch.run(&format!("tc cc {line}")).trim(), scratch.run(&format!("gcc {line}")).trim());
}

#[test]
fn an_extern_constant_draws_the_flag_that_allows_it() {
    let scratch = Scratch::new();
    for source in
        ["int x = A | 1;", "enum { B = A };", "int f(int x) { switch (x) case A: return 1; }", "int x[4] = {[A] = 1};"]
    {
        let errors = scratch.write("late.c", format!("extern const int A;\n{source}")).fail("tc cc -c late.c");
        assert!(errors.contains("'A' is 'extern const'; '-fportcosmo'"), "{errors}");
        scratch.run("tc cc -fportcosmo -Werror -c late.c");
    }
    let source = "int f(int x) { static int y = x; return y; }";
    assert!(scratch.write("late.c", source).fail("tc cc -fportcosmo -c late.c").contains("no automatic variable"));
}

/// A frame that steps over the guard page of a thread's stack lands in the memory below it.
#[test]
fn a_probed_stack_cannot_jump_its_guard() {
    let scratch = Scratch::new();
    scratch.write(
        "clash.c",
        r#"#include <pthread.h>
        #include <sys/mman.h>
        enum { SIZE = 1 << 17 };
        static void *fixed(void *n) { volatile char a[3 * SIZE / 2]; a[0] = 1; return 0; }
        static void *variable(void *n) { volatile char a[(long)n]; a[0] = 1; return 0; }
        int main(int count, char **words) {
            char *area = mmap(0, 2 * SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
            pthread_attr_t attributes;
            pthread_t thread;
            fixed(0), variable((void *)SIZE), variable((void *)1);
            mprotect(area + SIZE - 4096, 4096, PROT_NONE);
            pthread_attr_init(&attributes), pthread_attr_setstack(&attributes, area + SIZE, SIZE);
            pthread_create(&thread, &attributes, count > 1 ? fixed : variable, (void *)(3 * SIZE / 2));
            return pthread_join(thread, 0);
        }"#,
    );
    for Machine { tc, runner, .. } in MACHINES {
        for level in ["-O0", "-O2"] {
            for (flag, statuses) in [("", "0\n0\n"), ("-fstack-clash-protection", "139\n139\n")] {
                let run = format!("set +e; ulimit -c 0; {runner} ./a.out; echo $?; {runner} ./a.out fixed; echo $?");
                assert_eq!(scratch.run(&format!("{tc} {level} {flag} clash.c; {run}")), statuses, "{tc} {level}");
            }
        }
    }
}

#[test]
fn objects_for_cet_are_marked_as_gccs_are() {
    let scratch = Scratch::new();
    scratch.write("a.S", "#include <cet.h>\n.globl g\ng: _CET_ENDBR\nret\n");
    scratch.write("b.c", "int main(int n) { void *to[] = {&&a, &&b}; goto *to[n]; a: return 1; b: return 0; }");
    for Machine { tc, gcc, runner, .. } in [X86_64, I386] {
        let notes = |compiler| scratch.run(&format!("{compiler} -fcf-protection -c a.S b.c; readelf -n a.o b.o"));
        assert_eq!(notes(gcc), notes(tc));
        scratch.run("objdump -d b.o >code; grep -A1 '<main>:' code | grep endbr; test $(grep -c endbr code) = 3");
        scratch.run(&format!("{tc} a.o b.o; {runner} ./a.out"));
    }
}

#[test]
fn assembly_output_asks_for_no_executable_stack() {
    let scratch = Scratch::new();
    scratch.write("a.c", "int main(void) { return 0; }");
    let stack = scratch.run("tc cc -S a.c; gcc a.s; readelf -lW a.out | grep GNU_STACK");
    assert!(stack.contains(" RW "), "{stack}");
}

#[test]
fn a_pie_shares_the_objects_of_libraries_with_or_without_copies() {
    let scratch = Scratch::new();
    scratch.write("lib.c", "int count = 5; int read_count(void) { return count; }");
    scratch
        .write("a.c", "extern int count; int read_count(void); int main(void) { count++; return read_count() != 6; }");
    scratch.run("tc cc -shared -fPIC lib.c -o lib.so");
    let copies = |flags: &str| {
        let relocations = scratch.run(&format!("tc cc -O2 {flags} a.c ./lib.so; ./a.out; readelf -rW a.out"));
        relocations.matches("R_X86_64_COPY").count()
    };
    assert_eq!(copies(""), 1);
    assert_eq!(copies("-mno-direct-extern-access"), 0);
    assert_eq!(copies("-fPIC"), 0);
}
