//! Holds the manual to its word: the guides' commands run, links lead somewhere, and the layers are as it draws them.

pub mod common;

use std::path::{Path, PathBuf};

use common::Scratch;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let paths = entries.flat_map(|path| if path.is_dir() { files(&path, extension) } else { vec![path] });
    paths.filter(|path| path.extension().is_some_and(|it| it == extension)).collect()
}

fn read(path: impl AsRef<Path>) -> String {
    std::fs::read_to_string(Path::new(ROOT).join(path)).unwrap()
}

#[test]
fn the_commands_in_the_guides_succeed() {
    for guide in files(&Path::new(ROOT).join("docs/guides"), "md") {
        let commands: String =
            read(&guide).split("```sh\n").skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
        assert!(!commands.is_empty(), "{}", guide.display());
        let scratch = Scratch::new();
        scratch
            .write("guide.sh", commands)
            .run(&format!("cp -R '{ROOT}/examples' .; HOME=$PWD timeout 600 sh -ex guide.sh </dev/null"));
    }
}

#[test]
fn links_lead_to_files() {
    for page in files(&Path::new(ROOT).join("docs"), "md").into_iter().chain([Path::new(ROOT).join("README.md")]) {
        for link in read(&page).split("](").skip(1).map(|rest| rest.split([')', '#']).next().unwrap()) {
            assert!(link.starts_with("https:") || page.with_file_name(link).exists(), "{}: {link}", page.display());
        }
    }
}

#[test]
fn modules_use_only_the_layers_that_the_architecture_allows() {
    let names = |cell: &str| {
        cell.split('`').skip(1).step_by(2).map(|name| name.trim_end_matches('/').to_owned()).collect::<Vec<_>>()
    };
    let page = read("docs/architecture.md");
    let rows = page
        .lines()
        .skip_while(|line| !line.starts_with("| In `src/`"))
        .skip(2)
        .take_while(|line| line.starts_with('|'));
    let rows: Vec<_> =
        rows.map(|row| row.split('|').collect::<Vec<_>>()).map(|cells| (names(cells[1]), cells[3])).collect();
    let shared = &rows.last().unwrap().0;
    for folder in std::fs::read_dir(Path::new(ROOT).join("src"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|it| it.is_dir())
    {
        let module = folder.file_name().unwrap().to_str().unwrap().to_owned();
        let (_, allowed) =
            rows.iter().find(|row| row.0.contains(&module)).unwrap_or_else(|| panic!("{module} has no row"));
        for file in files(&folder, "rs")
            .into_iter()
            .filter(|file| !file.ends_with("tests.rs") && !allowed.contains("everything"))
        {
            for path in read(&file).split("crate::").skip(1) {
                let group = path.strip_prefix('{').map(|rest| rest.split('}').next().unwrap().split(',').collect());
                for used in group.unwrap_or(vec![path]) {
                    let used: String =
                        used.trim().chars().take_while(|it| it.is_alphanumeric() || *it == '_').collect();
                    let is_allowed =
                        used == module || used == "id" || shared.contains(&used) || names(allowed).contains(&used);
                    assert!(is_allowed, "{} uses {used}", file.display());
                }
            }
        }
    }
}

#[test]
fn the_rooms_of_the_front_end_keep_their_order() {
    let page = read("docs/architecture.md");
    let table = page.lines().skip_while(|line| !line.starts_with("| In `src/front/`")).skip(2);
    let rows: Vec<Vec<_>> =
        table.take_while(|line| line.starts_with('|')).map(|row| row.split('|').collect()).collect();
    let rooms: Vec<_> = rows.iter().map(|cells| cells[1].trim_matches([' ', '`', '/'])).collect();
    assert!(rooms.contains(&"parse"));
    for (&room, cells) in rooms.iter().zip(&rows) {
        let is_allowed = |other: &str| other == room || other == "types" || cells[3].contains(&format!("`{other}`"));
        for file in files(&Path::new(ROOT).join("src/front").join(room), "rs") {
            let text = read(&file);
            // What follows `front::` up to the end of the path, or of the list in braces.
            for path in text.split("front::").skip(1) {
                let end = if path.starts_with('{') { path.find('}') } else { path.find(['.', ':', ';', ')']) };
                for word in path[..end.unwrap()].split(|it: char| !it.is_alphanumeric()) {
                    assert!(!rooms.contains(&word) || is_allowed(word), "{} uses {word}", file.display());
                }
            }
            let forbidden: &[&str] = match room {
                "sema" => &["next_for_parser", "next_if_ready", "pp.insert", "Token"],
                "lint" => &["next_for_parser", "&mut Sema"],
                _ => &[],
            };
            // The front end asks `target` for a fact, and never for the architecture.
            for word in forbidden.iter().chain(&["Arch::", "is_x86()"]) {
                assert!(!text.contains(word), "{} has '{word}'", file.display());
            }
        }
    }
}

#[test]
fn the_man_page_has_the_flags_of_every_tool() {
    let scratch = Scratch::new();
    let page = scratch.run("tc manual | LC_ALL=C MANWIDTH=200 man --warnings -l - 2>warnings");
    assert_eq!(String::from_utf8_lossy(&scratch.read("warnings")), "");
    for wanted in ["OBJDUMP", "-fsanitize=", "--gc-sections", "--only-section", "--prefix"] {
        assert!(page.contains(wanted), "{wanted}");
    }
}

#[test]
fn shells_complete_tools_and_flags() {
    let scratch = Scratch::new();
    scratch.run("for shell in bash zsh fish; do tc completions $shell >$shell; done");
    let bash = |words| {
        scratch.run(&format!("bash -c '. ./bash; COMP_WORDS=({words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); _tc; echo ${{COMPREPLY[@]}}'"))
    };
    assert_eq!((bash("tc objd"), bash("tc ld a.o --gc-s")), ("objdump\n".into(), "--gc-sections\n".into()));
    assert!(
        scratch.run("zsh -fc 'autoload -Uz compinit && compinit -u -D && . ./zsh && echo $_comps[tc]'").contains("_tc")
    );
    let fish = scratch.run("HOME=$PWD fish -c 'source fish; complete -C \"tc ld --gc-s\"; complete -C \"tc objd\"'");
    assert!(fish.starts_with("--gc-sections\t") && fish.contains("\nobjdump\t"), "{fish}");
}
