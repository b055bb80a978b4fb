//! Packs `runtime/` into the binary, and names the build by a hash of its sources for the runtime cache.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let (mut hasher, mut table) = (DefaultHasher::new(), String::new());
    for folder in ["runtime", "src"] {
        println!("cargo::rerun-if-changed={folder}");
        for path in files_in(Path::new(folder))? {
            (&path, fs::read(&path)?).hash(&mut hasher);
            let is_generator = path.extension().is_some_and(|extension| extension == "py");
            if let Some(name) = path.strip_prefix("runtime").ok().filter(|_| !is_generator) {
                table += &format!("({name:?}, include_bytes!({:?})),\n", path.canonicalize()?);
            }
        }
    }
    link_at_fixed_address();
    println!("cargo::rustc-env=TC_BUILD={:016x}", hasher.finish());
    fs::write(Path::new(&env::var_os("OUT_DIR").expect("cargo sets it")).join("runtime.rs"), format!("&[{table}]"))
}

/// Relocating tc's tables would take a twentieth of the time for a small file. gcc's own compilers are built for a fixed
/// address too.
fn link_at_fixed_address() {
    let setting = |name| env::var(format!("CARGO_CFG_TARGET_{name}")).unwrap_or_default();
    if setting("ENV") == "gnu" && !setting("FEATURE").contains("crt-static") {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}

/// Sorted bytewise, for a binary search, and with those in subfolders.
fn files_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        files.extend(if path.is_dir() { files_in(&path)? } else { vec![path] });
    }
    files.sort_by(|left, right| left.as_os_str().cmp(right.as_os_str()));
    Ok(files)
}
