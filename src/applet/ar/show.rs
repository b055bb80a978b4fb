//! The operations that only read an archive: `t`, `p` and `x`.

use std::ffi::OsStr;
use std::fs::File;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};

use anyhow::{Context, Result, ensure};

use super::{Member, Operation, Request};
use crate::host::calendar;
use crate::host::file::{self, Mode};
use crate::object::archive::{Status, Storage};

impl Request {
    pub(super) fn show(&self, members: &[Member]) -> Result<()> {
        let named = self.files.iter().map(|file| self.require(members, file)).collect::<Result<Vec<_>>>()?;
        let chosen = if named.is_empty() { (0..members.len()).collect() } else { named };
        let mut out = Vec::new();
        for member in chosen.into_iter().map(|index| &members[index]) {
            match self.operation {
                Some(Operation::Extract) => self.extract(member)?,
                Some(Operation::Print) => self.print(member, &mut out),
                _ => self.list(member, &mut out),
            }
        }
        file::write(Path::new("-"), Mode::Data, &out)
    }

    fn extract(&self, member: &Member) -> Result<()> {
        ensure!(self.storage == Storage::Inline, "the members of a thin archive are files already");
        // Only the last component, so that no archive writes outside the folder.
        let stored = Path::new(OsStr::from_bytes(&member.name));
        let name = stored.file_name().with_context(|| format!("cannot extract '{}'", stored.display()))?;
        let path = Path::new(".").join(&self.output_folder).join(name);
        let permissions = match member.status.mode & 0o777 {
            // Some tools record no mode.
            0 => Mode::Data as u32,
            recorded => recorded,
        };
        file::write_with_permissions(&path, permissions, &member.data)?;
        if self.restores_dates {
            let date = UNIX_EPOCH + Duration::from_secs(member.status.date);
            let outcome = File::open(&path).and_then(|file| file.set_modified(date));
            outcome.with_context(|| format!("cannot set the date of '{}'", path.display()))?;
        }
        self.announce('x', name.as_bytes())
    }

    fn print(&self, member: &Member, out: &mut Vec<u8>) {
        if self.is_verbose {
            out.extend([b"\n<", &member.name[..], b">\n\n"].concat());
        }
        out.extend_from_slice(&member.data);
    }

    fn list(&self, member: &Member, out: &mut Vec<u8>) {
        if self.is_verbose {
            let Status { date, user, group, mode } = member.status;
            let day = calendar::date(date);
            let (day, year) = day.split_at("Jan  1".len());
            let time = calendar::time(date);
            let size = member.data.len();
            out.extend(format!("{} {user}/{group} {size:6} {day} {time:.5}{year} ", permission_letters(mode)).bytes());
        }
        let folder = self.archive.parent().filter(|_| self.storage == Storage::Thin).unwrap_or(Path::new(""));
        out.extend(folder.join(OsStr::from_bytes(&member.name)).as_os_str().as_bytes());
        out.push(b'\n');
    }
}

/// As in `ls -l`.
fn permission_letters(mode: u32) -> String {
    let letter = |(index, letter): (usize, char)| if mode & 0o400 >> index != 0 { letter } else { '-' };
    "rwxrwxrwx".char_indices().map(letter).collect()
}
