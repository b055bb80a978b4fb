//! The flags that make programs check themselves, and those that keep a build's paths out of them.

pub mod common;

use common::Scratch;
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
