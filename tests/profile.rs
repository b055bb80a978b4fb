//! `-fprofile-generate` and `-fprofile-use`.

pub mod common;

use common::{MACHINES, Scratch};
use pretty_assertions::assert_eq;

/// `mix` is too large to inline on a guess, and it is the unlikely-looking call that is hot.
const PROGRAM: &str = r#"
    #include <stdio.h>
    #define STEP(x) x = (x ^ x >> 7) * 31 + n;
    #define STEPS(x) STEP(x) STEP(x) STEP(x) STEP(x) STEP(x) STEP(x) STEP(x) STEP(x)
    unsigned mix(unsigned x, unsigned n) { STEPS(x) STEPS(x) STEPS(x) STEPS(x) return x; }
    __attribute__((noinline)) int choose(int x) { if (x == 1) { puts("usual"); return 3; } puts("never"); return 5; }
    int main(int count, char **words) {
        unsigned x = choose(count);
        for (int n = 0; n < 1000; n++)
            switch (n % 4) { case 0: case 1: x = mix(x, n); break; case 2: x++; }
        if (count > 5) x = mix(x, x);
        printf("%u\n", x);
    }"#;

fn program() -> (Scratch, String) {
    let scratch = Scratch::new();
    let printed = scratch.write("a.c", PROGRAM).run("gcc a.c && ./a.out");
    (scratch, printed)
}

fn counts(scratch: &Scratch, name: &str) -> Vec<u64> {
    scratch.read(name).as_chunks().0.iter().map(|&word| u64::from_le_bytes(word)).collect()
}

#[test]
fn counts_add_up_over_runs_on_every_target() {
    let (scratch, printed) = program();
    for machine in MACHINES {
        let (tc, runner) = (machine.tc, machine.runner);
        let line = format!("rm -f a.gcda; {tc} -O2 -fprofile-generate a.c && {runner} ./a.out && {runner} ./a.out");
        assert_eq!(scratch.run(&line), printed.repeat(2));
        let counts = counts(&scratch, "a.gcda");
        assert!([2, 500, 1000, 2000].iter().all(|count| counts.contains(count)), "{counts:?}");
        assert_eq!(scratch.run(&format!("{tc} -O2 -Werror -fprofile-use a.c && {runner} ./a.out")), printed);
    }
}

#[test]
fn a_profile_guides_inlining_and_layout() {
    let (scratch, _) = program();
    scratch.run("tc cc -fprofile-generate -c a.c && tc cc a.o && ./a.out");
    let code = |flags: &str| scratch.run(&format!("tc cc -O2 -Werror {flags} -S a.c && cat a.s"));
    let calls = |code: &str| code.matches("call\tmix").count();
    let (guessed, measured) = (code(""), code("-fprofile-use"));
    assert_eq!((calls(&guessed), calls(&measured)), (2, 1));
    let usual_comes_first = |code: &str| code.find("$3, %e").unwrap() < code.find("$5, %e").unwrap();
    assert!(!usual_comes_first(&guessed) && usual_comes_first(&measured), "{guessed}\n{measured}");
}

#[test]
fn profiles_go_where_the_flags_say() {
    let (scratch, printed) = program();
    scratch.run("mkdir out; tc cc -O2 -fprofile-generate -c a.c -o out/b.o; tc cc out/b.o; cd /; $OLDPWD/a.out");
    scratch.run("tc cc -O2 -Werror -fprofile-use -c a.c -o out/b.o; tc cc -O2 -Werror -fprofile-use=out/b.gcda -c a.c");
    for flags in [
        "-fprofile-generate='new folder/deep' -flto",
        "-fprofile-generate -fprofile-dir='new folder/deep' --target=x86_64-linux-tc",
    ] {
        scratch.run(&format!("rm -rf 'new folder'; tc cc -O2 {flags} a.c; ./a.out"));
        let line = "tc cc -O2 -flto -Werror -fprofile-use='new folder/deep' -fprofile-correction a.c && ./a.out";
        assert_eq!(scratch.run(line), printed);
    }
    assert!(scratch.fail("tc cc --target=x86_64-none -fprofile-generate -c a.c").contains("needs a system"));
}

#[test]
fn a_missing_stale_or_damaged_profile_changes_no_result() {
    let (scratch, printed) = program();
    assert!(scratch.run("tc cc -O2 -fprofile-use a.c 2>&1").contains("-Wmissing-profile"));
    assert_eq!(scratch.run("tc cc -O2 -fprofile-use -Wno-missing-profile a.c 2>&1 && ./a.out"), printed);

    scratch.run("tc cc -O2 -fprofile-generate a.c && ./a.out");
    let whole = scratch.read("a.gcda");
    let mut random = fastrand::Rng::with_seed(17);
    for _ in 0..12 {
        let mut damaged = whole.clone();
        for _ in 0..random.usize(1..6) {
            let word = random.usize(3..whole.len() / 8) * 8;
            let value = random.choice([0, 1, u64::MAX, 1 << 40]).unwrap();
            damaged[word..][..8].copy_from_slice(&value.to_le_bytes());
        }
        assert_eq!(scratch.write("a.gcda", damaged).run("tc cc -O2 -w -fprofile-use a.c && ./a.out"), printed);
    }
    assert!(scratch.write("a.gcda", &whole[..40]).run("tc cc -O2 -fprofile-use a.c 2>&1").contains("is damaged"));

    scratch.write("a.gcda", whole).write("a.c", PROGRAM.replace("if (x == 1)", "if (x == 1 || x == -9)"));
    let said = scratch.run("tc cc -O2 -fprofile-use a.c 2>&1 && ./a.out");
    assert!(
        said.contains("'choose' has changed") && !said.contains("'main' has") && said.ends_with(&printed),
        "{said}"
    );
    scratch.run("tc cc -O2 -fprofile-generate a.c && ./a.out && tc cc -O2 -Werror -fprofile-use a.c");
}

#[test]
fn a_shared_library_has_its_own_profile_and_objects_are_reproducible() {
    let (scratch, printed) = program();
    scratch.run("tc cc -O2 -fprofile-generate -fPIC -Dmain=inner -shared a.c -o liba.so");
    scratch.write("b.c", "int inner(int, char **); int main(void) { inner(1, 0); }");
    assert_eq!(scratch.run("tc cc -O2 -fprofile-generate b.c ./liba.so && ./a.out"), printed);
    let compile = "tc cc -O2 -flto -Werror -fprofile-use=a.gcda -Dmain=inner -c a.c";
    scratch.run(&format!("{compile}; for n in 1 2 3; do {compile} -o again.o; cmp a.o again.o || exit; done"));
    scratch.run("tc cc -O2 -Werror -fprofile-use -c b.c");
}
