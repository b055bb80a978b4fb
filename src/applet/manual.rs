//! `manual` and `completions`: a man page and scripts for shells, made from the tables of flags.

use std::ffi::OsString;

use anyhow::{Result, bail};

use super::flags::{Dashes, Page, Table, add, answer, flag};
use super::{APPLETS, Invocation, VERSION, print};

#[derive(Default)]
pub struct Settings {
    operands: Vec<OsString>,
}

pub const MANUAL: Table<Settings> = Table {
    usage: "Usage: tc manual\n\nWrites the man page of all the tools: 'tc manual | man -l -' shows it.",
    flags: &[flag("--help", "print this page", |_, _| answer(MANUAL.help()))],
    dashes: Dashes::AsSpelled,
    operand: |_, word| bail!("'{}' is not needed", word.display()),
};

pub const COMPLETIONS: Table<Settings> = Table {
    usage: "Usage: tc completions bash|zsh|fish\n\nWrites a script that completes tc's tools and flags in that shell.",
    flags: &[flag("--help", "print this page", |_, _| answer(COMPLETIONS.help()))],
    dashes: Dashes::AsSpelled,
    operand: |s, word| add(&mut s.operands, word.to_owned()),
};

pub fn write_manual(invocation: Invocation) -> Result<()> {
    MANUAL.read(invocation.arguments)?;
    print(&man_page())
}

pub fn write_completions(invocation: Invocation) -> Result<()> {
    let settings = COMPLETIONS.read(invocation.arguments)?;
    print(&match &settings.operands[..] {
        [shell] if shell == "bash" => for_bash(),
        [shell] if shell == "zsh" => format!("autoload -Uz bashcompinit && bashcompinit\n{}", for_bash()),
        [shell] if shell == "fish" => for_fish(),
        _ => bail!("name one shell: bash, zsh or fish"),
    })
}

/// A line of text for roff. `\&` keeps a first dot or quote from starting a request.
fn roff(text: &str) -> String {
    format!("\\&{}\n", text.replace('\\', "\\e").replace('-', "\\-").replace('\'', "\\(aq"))
}

fn man_page() -> String {
    let summary = roff(&format!("tc - {}", env!("CARGO_PKG_DESCRIPTION")));
    let mut text =
        format!(".TH TC 1 \"\" \"tc {VERSION}\"\n.nh\n.ad l\n.SH NAME\n{summary}.SH SYNOPSIS\ntc TOOL [ARGUMENT]...\n");
    text += ".PP\nA link to tc that is named after a tool runs that tool, and a prefix on its name sets the target.\n";
    for (index, applet) in APPLETS.iter().enumerate() {
        let Page { usage, honoured, harmless } = (applet.page)();
        text += &format!(".SH {}\n{}.PP\n", applet.names.join(", ").to_uppercase(), roff(applet.summary));
        if let Some(first) = APPLETS[..index].iter().find(|earlier| (earlier.page)().usage == usage) {
            text += &format!("It takes the flags of {}.\n", first.names[0]);
            continue;
        }
        text.extend(usage.lines().filter(|line| !line.is_empty()).map(|line| roff(line) + ".br\n"));
        text.extend(honoured.iter().map(|row| format!(".TP\n.B {}{}", roff(&row.forms), roff(row.help))));
        if !harmless.is_empty() {
            text += ".PP\nAccepted, with no effect:\n";
            text.extend(harmless.iter().map(|row| roff(&row.forms)));
        }
    }
    text
}

/// Flags consist of letters, digits and punctuation that no shell expands within single quotes.
fn for_bash() -> String {
    let tools: Vec<_> = APPLETS.iter().flat_map(|applet| applet.names).copied().collect();
    let cases = APPLETS.iter().map(|applet| {
        let names: Vec<_> = (applet.page)().honoured.into_iter().flat_map(|row| row.names).collect();
        format!("    {}:-*) words='{}' ;;\n", applet.names.join(":-* | "), names.join(" "))
    });
    format!(
        r#"_tc() {{
    local word=${{COMP_WORDS[COMP_CWORD]}} words=
    case ${{COMP_WORDS[1]}}:$word in
{}    esac
    [[ $COMP_CWORD == 1 ]] && words='{} --help --version'
    COMPREPLY=($(compgen -W "$words" -- "$word"))
}}
complete -o default -F _tc tc
"#,
        String::from_iter(cases),
        tools.join(" "),
    )
}

fn for_fish() -> String {
    let quoted = |text: &str| format!("'{}'", text.replace('\\', "\\\\").replace('\'', "\\'"));
    let mut script = String::new();
    for applet in APPLETS {
        let names = applet.names.join(" ");
        script += &format!("complete -c tc -f -n __fish_use_subcommand -a '{names}' -d {}\n", quoted(applet.summary));
        for row in (applet.page)().honoured {
            let flags: String = row.names.iter().map(|name| format!(" -o {}", quoted(&name[1..]))).collect();
            script +=
                &format!("complete -c tc -n '__fish_seen_subcommand_from {names}'{flags} -d {}\n", quoted(row.help));
        }
    }
    script
}
