//! `-g`, as gdb, LLVM's verifier and binutils see it.

pub mod common;

use common::{MACHINES, Machine, Scratch};
use pretty_assertions::assert_eq;

const PROGRAM: &str = include_str!("debug/program.c");

fn scratch() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("program.c", PROGRAM).write("optimised.c", include_str!("debug/optimised.c"));
    scratch
}

/// The number of the line that ends in this comment.
fn line(comment: &str) -> usize {
    PROGRAM.lines().position(|line| line.ends_with(&format!("/* {comment} */"))).unwrap() + 1
}

/// Runs `a.out` in gdb, and checks that the answer to each command has the given text in it.
#[track_caller]
fn debug(scratch: &Scratch, session: &[(&str, &str)]) {
    scratch.write("script", session.iter().map(|(command, _)| format!("echo @@\n{command}\n")).collect::<String>());
    let output = scratch.run("gdb -nx -batch -iex 'set debuginfod enabled off' -x script a.out 2>&1");
    for ((command, expected), answer) in session.iter().zip(output.split("@@").skip(1)) {
        assert!(answer.contains(expected), "`{command}` should show `{expected}`:\n{output}");
    }
}

#[track_caller]
fn verify(scratch: &Scratch, file: &str) {
    let report = scratch.run(&format!("llvm-dwarfdump --verify {file}"));
    assert!(report.ends_with("No errors.\n") && !report.contains("warning"), "{report}");
    assert!(scratch.run(&format!("llvm-dwarfdump {file}")).contains("version = 0x0005"));
}

#[test]
fn gdb_shows_locals_members_and_callers() {
    let scratch = scratch();
    let builds = ["tc cc -g program.c", "tc cc -g -S program.c && gcc program.s", "tc cc -m32 -g -static program.c"];
    for build in builds {
        scratch.run(build);
        debug(
            &scratch,
            &[
                ("break stop", "program.c, line 21"),
                ("run", "stop () at program.c:21"),
                ("up", &format!("program.c:{}", line("inner"))),
                ("print *node", "\"first\", small = 5, negative = -200, {half = 258, bytes = \"\\002\\001\"}}"),
                ("print node->next->name", "\"last\""),
                ("print copy.negative", "= 2\n"),
                ("print scale", "= 0.5\n"),
                ("print colour", "= 7\n"),
                ("info locals", "colour = BLUE\nflag = true\nwide = -1099511627776\nsquares = {0, 1, 4, 9}\n"),
                ("print aligned", "= \"abc\""),
                ("print calls", "= 42\n"),
                ("print grid", "{{1, 2, 3}, {4, 5, 6}}"),
                ("print ratio", "= 2.5\n"),
                ("print handler", "(int (*)(int, ...))"),
                ("print (int) UNUSED + RED", "= 76\n"),
                ("whatis node", "node_t *"),
                ("whatis node->half", "uint16_t"),
                ("whatis ratio", "volatile double"),
                ("backtrace", &format!("outer (depth=2) at program.c:{}", line("outer"))),
                ("frame 3", "outer (depth=1)"),
                ("print twice", "= 2\n"),
                ("continue", "exited normally"),
            ],
        );
    }
}

/// Starts the static program `a.out` in gdb, on any machine, and runs a script from its first instruction on.
fn run_script(scratch: &Scratch, machine: Machine, script: &str) -> String {
    let (emulator, start) = match machine.emulator() {
        "" => (String::new(), "starti"),
        name => (
            format!("rm -f socket; {name} -g socket a.out >/dev/null 2>&1 & until [ -S socket ]; do sleep 0.1; done;"),
            "target remote socket",
        ),
    };
    scratch.write("script", format!("{start}\n{script}kill\n"));
    scratch.run(&format!("{emulator} gdb-multiarch -nx -batch -iex 'set debuginfod enabled off' -x script a.out"))
}

/// The arguments and variables of all frames at each stop in `scopes.c`, without addresses.
fn variables_at_stops(scratch: &Scratch, compiler: &str, machine: Machine) -> Vec<String> {
    const SOURCE: &str = include_str!("debug/scopes.c");
    const STOPS_REACHED: usize = 5;
    scratch.write("scopes.c", SOURCE).run(&format!("{compiler} -w -O0 -g -static scopes.c"));
    let stops = (1..).zip(SOURCE.lines()).filter(|(_, line)| line.ends_with("/* stop */"));
    let mut script: String = stops.map(|(number, _)| format!("break {number}\n")).collect();
    script += "set print frame-arguments all\nset print address off\n";
    script += &"continue\necho @@\\n\nbacktrace full\necho @@\\n\n".repeat(STOPS_REACHED);
    let output = run_script(scratch, machine, &script);
    let lines = output.split("@@").skip(1).step_by(2).flat_map(str::lines);
    lines.filter(|line| !line.contains("list = ")).map(|line| line.trim().to_owned()).collect()
}

/// What gdb shows of one frame at one instruction.
#[derive(Debug)]
struct Frame {
    /// The function and the line.
    place: String,
    /// Each visible variable or member that has a value, as `name = value`.
    known: Vec<String>,
}

impl Frame {
    /// From a frame's part of `backtrace full`.
    fn parse(text: &str) -> Self {
        let (heading, locals) = text.split_once('\n').unwrap_or((text, ""));
        let (start, rest) = heading.split_once(" (").unwrap();
        let (arguments, line) = rest.rsplit_once(") at ").unwrap();
        let arguments = arguments.replace('=', " = ");
        let mut names = Vec::new();
        let mut known = Vec::new();
        // The innermost of several variables with one name comes first.
        for variable in locals.lines().flat_map(|line| line.split([',', '{', '}'])).chain(arguments.split(',')) {
            let Some((name, value)) = variable.trim().split_once(" = ") else { continue };
            if !names.contains(&name) && !value.contains("optimized out") && !value.starts_with("0x") {
                known.push(variable.trim().to_owned());
            }
            names.push(name);
        }
        Self { place: format!("{} {line}", start.split(' ').next_back().unwrap()), known }
    }
}

/// All frames below `drive`, at each instruction that it runs.
fn frames_at_each_instruction(scratch: &Scratch, compiler: &str, machine: Machine) -> Vec<Frame> {
    scratch.write("a.c", include_str!("debug/optimised.c")).run(&format!("{compiler} -g -static a.c"));
    let script = "set print frame-arguments all\nset width 0
        break *drive\ncontinue\nup-silently\nset $end = $pc\ndown-silently
        while $pc != $end
            echo @@\\n
            backtrace full
            echo @@\\n
            stepi
        end\n";
    let output = run_script(scratch, machine, script);
    let frames = output.split("@@").skip(1).step_by(2).flat_map(|backtrace| backtrace.split("\n#").skip(1));
    frames
        .filter(|frame| frame.contains(") at a.c:"))
        .map(Frame::parse)
        .filter(|frame| !frame.known.is_empty())
        .collect()
}

/// Whatever gdb shows of optimised code, the variables must have had together on that line of gcc's `-O0` build.
#[test]
fn variables_of_optimised_code_are_right_or_missing() {
    let scratch = Scratch::new();
    let mut truth = frames_at_each_instruction(&scratch, "gcc -O0", common::X86_64);
    // A line may also show what it leaves, which is what the function's next instruction finds.
    for index in 0..truth.len() {
        let function = |frame: &Frame| frame.place.split(' ').next().map(str::to_owned);
        if let Some(next) = truth[index + 1..].iter().find(|next| function(next) == function(&truth[index])) {
            truth.push(Frame { place: truth[index].place.clone(), known: next.known.clone() });
        }
    }
    let builds = MACHINES.map(|machine| (machine, "-O2"));
    for (machine, level) in builds.into_iter().chain([(common::X86_64, "-Og"), (common::X86_64, "-Os")]) {
        let frames = frames_at_each_instruction(&scratch, &format!("{} {level}", machine.tc), machine);
        for frame in &frames {
            let agrees =
                |real: &Frame| real.place == frame.place && frame.known.iter().all(|it| real.known.contains(it));
            assert!(truth.iter().any(agrees), "{} {level}: {frame:?}", machine.name);
        }
        let wanted = ["total = 7", "i = 3", "square = 9", "excess = 5", "x = 42", "mode = 2", "small = 2 '\\002'"];
        // The struct leaves memory only once `widen` is inlined.
        let member = (level != "-Og").then_some("high = 1");
        for variable in wanted.into_iter().chain(["more = 1099511627"]).chain(member) {
            let is_shown = frames.iter().flat_map(|frame| &frame.known).any(|known| known.starts_with(variable));
            assert!(is_shown, "{} {level} never shows {variable}", machine.name);
        }
    }
}

/// `putchar` gives its character, and the first byte of a string only tells whether its length is 0.
#[test]
fn what_stands_in_for_a_call_is_not_shown_as_its_result() {
    let scratch = Scratch::new();
    let source = "#include <stdio.h>
        #include <string.h>
        volatile int seen;
        const char *volatile text = \"abc\";
        int main(void) {
            int written = printf(\"%c\", *text);
            seen = 1;
            size_t length = strlen(text);
            if (length) seen = 2;
        }";
    scratch.write("a.c", source).run("tc cc -O2 -g a.c");
    let shown = scratch.run(
        "gdb -nx -batch -ex 'break 7' -ex 'break 9' -ex run -ex 'print written' -ex continue -ex 'print length' a.out",
    );
    let is_right = |name: &str, value: &str| {
        [value, "<optimized out>"].iter().any(|value| shown.contains(&format!("{name} = {value}\n")))
    };
    assert!(is_right("$1", "1") && is_right("$2", "3"), "{shown}");
}

const EARLY_EXITS: &str = include_str!("debug/early_exits.c");

/// At each instruction that `drive` runs, gdb must find `main` with the registers that it had at the call.
#[test]
fn every_instruction_can_be_unwound() {
    let scratch = Scratch::new();
    scratch.write("a.c", EARLY_EXITS);
    for machine in MACHINES {
        let registers = match machine.name {
            "x86_64" => "$pc, $sp, $rbx, $rbp, $r12, $r13, $r14, $r15",
            "i386" => "$pc, $sp, $ebx, $ebp, $esi, $edi",
            "riscv64" => "$pc, $sp, $fp, $s1, $s2, $s3",
            _ => "$pc, $sp, $x19, $x20, $x21, $x29",
        };
        let format = "%lx ".repeat(registers.split(',').count());
        let script = format!(
            "break *drive\ncontinue\nup-silently\nset $end = $pc\ndown-silently
            while $pc != $end
                select-frame function main
                printf \"@@ {format}\\n\", {registers}
                stepi
            end\n"
        );
        let expected = scratch.run(&format!("{} -static a.c && {} ./a.out", machine.gcc, machine.emulator()));
        for flags in ["-O2 -fno-pie", "-O2 -fpie -fpatchable-function-entry=2", "-O2 -fno-omit-frame-pointer"] {
            scratch.run(&format!("{} {flags} -static a.c", machine.tc));
            assert_eq!(scratch.run(&format!("{} ./a.out", machine.emulator())), expected);
            let output = run_script(&scratch, machine, &script);
            let states: Vec<_> = output.lines().filter(|line| line.starts_with("@@")).collect();
            assert!(states.len() > 200, "{output}");
            assert!(states.iter().all(|state| *state == states[0]), "{} {flags}:\n{output}", machine.name);
        }
    }
}

#[test]
fn an_early_exit_runs_without_a_frame() {
    let scratch = Scratch::new();
    scratch.write("a.c", EARLY_EXITS);
    for machine in MACHINES {
        scratch.run(&format!("{} -O2 -fno-pie -static a.c", machine.tc));
        // The first call of each takes its quick path.
        let mut functions = vec!["guard", "shared_end", "late_array", "stack_arguments", "loop_before_call"];
        // i386 passes everything on the stack, and its floats live there.
        if machine.name != "i386" {
            functions.extend(["floats", "tail_call"]);
        }
        for function in functions {
            let script = format!(
                "break *{function}\ncontinue\nset $entry = $sp\nup-silently\nset $end = $pc\ndown-silently
                while $pc != $end
                    printf \"@@ %d\\n\", $entry - $sp
                    stepi
                end\n"
            );
            let output = run_script(&scratch, machine, &script);
            let depths: Vec<_> = output.lines().filter(|line| line.starts_with("@@")).collect();
            assert!(
                depths.len() > 1 && depths.iter().all(|&depth| depth == "@@ 0"),
                "{} {function}:\n{output}",
                machine.name
            );
        }
    }
}

#[test]
fn variables_are_visible_through_their_scope_in_every_frame() {
    let scratch = Scratch::new();
    for machine in MACHINES {
        let mut expected = variables_at_stops(&scratch, machine.gcc, machine);
        let mut actual = variables_at_stops(&scratch, machine.tc, machine);
        // `late` has no value yet where `floats` is called.
        for lines in [&mut expected, &mut actual] {
            lines.remove(lines.iter().position(|line| line.starts_with("late = ")).unwrap());
        }
        assert!(expected.iter().any(|line| line == "product = 42"));
        assert_eq!(actual, expected, "{}", machine.name);
    }
}

#[test]
fn elfutils_reads_the_line_tables() {
    let scratch = Scratch::new();
    scratch.write("folder/main.c", "void start(void); int spare(void) { start(); }\nint main(void) { start(); }\n");
    scratch.write("folder/start.s", ".globl start\nstart:\n  nop\n");
    for Machine { tc, .. } in MACHINES {
        scratch.run(&format!("{tc} -g -ffunction-sections -Wl,--gc-sections folder/main.c folder/start.s"));
        let found = scratch.run("eu-addr2line -e a.out main start");
        let folder = scratch.run("cd folder; pwd -P");
        assert_eq!(found, format!("{0}/main.c:2\n{0}/start.s:3\n", folder.trim()), "{tc}");
        scratch.run("eu-readelf --debug-dump=info --debug-dump=decodedline a.out 2>errors; test ! -s errors");
    }
}

#[test]
fn gdb_steps_by_lines() {
    let scratch = scratch();
    scratch.run("tc cc -g program.c");
    debug(
        &scratch,
        &[
            ("break main", &format!("line {}", line("first") - 1)),
            ("run", "handler = sum;"),
            ("next", "/* first */"),
            ("step", "sum (count=2)"),
            ("finish", "= 30\n"),
            ("next", "/* main */"),
            ("print per_thread", "= 129\n"),
            ("step", "outer (depth=2)"),
            ("next 3", "if (depth > 0)"),
            ("next", "/* outer */"),
            ("next", "}"),
        ],
    );
}

#[test]
fn optimised_code_keeps_lines_and_callers() {
    let scratch = scratch();
    for flags in ["-g -O2", "-g -Os -fno-asynchronous-unwind-tables", "-g1"] {
        scratch.run(&format!("tc cc {flags} program.c"));
        debug(
            &scratch,
            &[
                ("break stop", "program.c, line 21"),
                ("run", "stop ()"),
                ("up", "/* inner */"),
                ("up", "/* innermost */"),
                ("up 3", "/* main */"),
            ],
        );
    }
}

#[test]
fn inlined_calls_have_frames() {
    let scratch = Scratch::new();
    let program = "volatile int seen;
        __attribute__((noinline)) void stop(void) { seen++; }
        static inline void lower(void) { static volatile int count = 5; stop(); count++; }
        static inline void upper(void) { lower(); seen++; }
        int main(void) {
            upper();
            return 0;
        }";
    scratch.write("inlined.c", program).run("tc cc -g -O2 inlined.c");
    assert!(!scratch.run("nm a.out").contains("upper"));
    verify(&scratch, "a.out");
    debug(
        &scratch,
        &[
            ("break stop", "line 2"),
            ("run", "stop ()"),
            ("up", "lower () at inlined.c:3"),
            ("print count", "= 5\n"),
            ("up", "upper () at inlined.c:4"),
            ("up", "main () at inlined.c:6"),
        ],
    );
}

#[test]
fn the_verifier_finds_no_fault() {
    let scratch = scratch();
    scratch.write("spare.c", "int spare(int n) { { int m = n; return m; } } int other(void) { return spare(1); }");
    for Machine { tc, runner, .. } in MACHINES {
        for level in ["-O0", "-O2"] {
            scratch.run(&format!("{tc} -g {level} -ffunction-sections -fdata-sections -c program.c spare.c"));
            scratch.run(&format!("{tc} program.o spare.o -o whole; {tc} spare.o program.o -Wl,--gc-sections"));
            ["program.o", "whole", "a.out"].into_iter().for_each(|file| verify(&scratch, file));
            scratch.run(&format!("{runner} ./a.out; {tc} -g {level} optimised.c"));
            verify(&scratch, "a.out");
        }
    }
}

/// The linker shortens calls, and so moves everything after them.
#[test]
fn lines_follow_relaxation() {
    let (scratch, tc) = (scratch(), common::RISCV64.tc);
    scratch.run(&format!("{tc} -g program.c"));
    let call = "riscv64-linux-gnu-objdump -d a.out | grep 'jal\\s.*<outer>' | tail -1 | cut -d: -f1 | tr -d ' '";
    let found = scratch.run(&format!("{call} | riscv64-linux-gnu-addr2line -fs -e a.out"));
    assert_eq!(found, format!("main\nprogram.c:{}\n", line("main")));
}

#[test]
fn the_code_stays_the_same() {
    let scratch = scratch();
    for Machine { tc, .. } in MACHINES {
        for level in ["-O0 program.c", "-O2 program.c", "-O2 optimised.c"] {
            let code = |flags: &str| {
                scratch.run(&format!("{tc} {level} {flags} -s -Wl,--build-id=none"));
                scratch.read("a.out")
            };
            assert!(code("-g") == code("-g -g0"), "{tc} {level}");
        }
    }
}

#[test]
fn assembly_text_says_what_the_object_does() {
    let scratch = scratch();
    for Machine { tc, .. } in MACHINES {
        let dump = |build: String| scratch.run(&format!("{build}; llvm-dwarfdump --all a.out"));
        let direct = dump(format!("{tc} -g program.c"));
        assert_eq!(dump(format!("{tc} -g -S program.c; {tc} -g program.s")), direct);
    }
}

#[test]
fn bare_metal_has_frames_for_the_debugger() {
    let scratch = scratch();
    for target in ["x86_64-elf", "i686-elf", "riscv64-elf", "aarch64-elf"] {
        scratch.run(&format!("tc cc --target={target} -g -c program.c"));
        let sections = scratch.run("readelf -S program.o");
        assert!(sections.contains(".debug_frame") && !sections.contains(".eh_frame"), "{sections}");
        verify(&scratch, "program.o");
    }
}

#[test]
fn output_is_the_same_for_any_number_of_threads() {
    let scratch = Scratch::new();
    let function = |n| {
        format!("long f{n}(int n) {{ long sum = {n}; for (int i = 0; i < n; i++) sum += twice(i); return sum; }}\n")
    };
    let functions: String = (0..300).map(function).collect();
    scratch.write("many.c", format!("static inline int twice(int x) {{ return 2 * x; }}\n{functions}"));
    for level in ["-O0", "-O1"] {
        scratch.run(&format!("for n in 1 4; do TC_THREADS=$n tc cc -g {level} -c many.c -o $n.o; done; cmp 1.o 4.o"));
    }
}

#[test]
fn prefixes_of_paths_are_replaced() {
    let scratch = scratch();
    scratch
        .run("tc cc -g -c -fdebug-prefix-map=$(pwd -P)=/wrong -ffile-prefix-map=$(pwd -P)=/mapped $(pwd -P)/program.c");
    let dump = scratch.run("llvm-dwarfdump --all program.o");
    assert!(dump.contains("DW_AT_comp_dir\t(\"/mapped\")") && dump.contains("(\"/mapped/program.c\")"), "{dump}");
    assert!(!dump.contains("/wrong") && !dump.contains(scratch.run("pwd -P").trim()), "{dump}");
    assert!(scratch.fail("tc cc -fdebug-prefix-map=old program.c").contains("OLD=NEW"));
}

#[test]
fn assembly_sources_have_lines() {
    let scratch = Scratch::new();
    scratch.write("main.S", "#define RESULT 0\n.globl main\nmain:\n  nop\n\n  mov $RESULT, %eax\n  ret\n");
    scratch.run("tc cc -g main.S");
    verify(&scratch, "a.out");
    debug(&scratch, &[("break main.S:4", "line 4"), ("run", "nop"), ("next", "6\t  mov $RESULT, %eax")]);
}

#[test]
fn gdb_shows_the_variables_of_calls_that_are_inlined_at_o0() {
    let scratch = Scratch::new();
    scratch.write(
        "a.c",
        "void stop(void) {}
        static inline __attribute__((always_inline)) int inner(int given) { int twice = 2 * given; stop(); return twice; }
        static inline __attribute__((always_inline)) int outer(int start) { return inner(start + 1); }
        int main(void) { int total = 1; { int seed = 20; total += outer(seed); } return outer(3) + total != 51; }",
    );
    scratch.run("tc cc -g a.c && ./a.out && ! nm a.out | grep -E 'inner|outer'");
    verify(&scratch, "a.out");
    debug(
        &scratch,
        &[
            ("break stop", "line 1"),
            ("run", "stop () at"),
            ("up", "inner (given=21)"),
            ("info locals", "twice = 42\n"),
            ("up", "outer (start=20)"),
            ("up", "main ()"),
            ("info locals", "seed = 20\ntotal = 1\n"),
            ("continue", "stop () at"),
            ("up", "inner (given=4)"),
        ],
    );
}
