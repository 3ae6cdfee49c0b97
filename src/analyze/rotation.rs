//! The files of a rotated log are one log: `app.log.2.gz`, `app.log.1`, `app.log`.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex};

use regex::Regex;

use super::inputs::InputFile;
use selftime_core::base::error::{Position, Result};
use selftime_core::base::note::NoteKind;
use selftime_core::base::options::Options;
use selftime_core::base::problem::{ProblemKind, Problems};
use selftime_core::base::progress::Progress;
use selftime_core::base::threads::{lock, unlocked};
use selftime_core::input::{self, Source};
use selftime_core::profile::Profile;

const ROTATED: NoteKind = NoteKind {
    name: "rotated-logs",
    words: |note| {
        format!("{} rotated file(s) are read as one log with their latest", note.count).into()
    },
};

/// The oldest is the least.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Age {
    /// The date's digits, and the number within that date.
    Dated(String, u64),
    Numbered(Reverse<u64>),
    Live,
}

/// The path that the file had while it was written to, and its age. Also says whether its name
/// alone shows it to be rotated: `run.1.log` and `run.2.log` may as well be two runs.
fn live_path(path: &Path) -> Option<(PathBuf, Age, bool)> {
    static NAME: LazyLock<Regex> = LazyLock::new(|| {
        let date = r"[-._]([0-9]{4}-?[0-9]{2}-?[0-9]{2}(?:[-_T][-_.0-9]*[0-9])??)";
        let age = format!(r"(?:{date})?(?:\.([0-9]{{1,6}}))?");
        Regex::new(&format!(r"^(.+?){age}(\.[a-zA-Z]+){age}$")).expect("the pattern is sound")
    });
    let name = path.file_name()?.to_str()?;
    let name = name.strip_suffix(".gz").or(name.strip_suffix(".zst")).unwrap_or(name);
    let parts = NAME.captures(name)?;
    let part = |before: usize| parts.get(before).or(parts.get(before + 3)).map(|it| it.as_str());
    let age = match (part(2), part(3).and_then(|it| it.parse().ok())) {
        (Some(date), number) => Age::Dated(date.replace(['-', '_'], ""), number.unwrap_or(0)),
        (None, Some(number)) => Age::Numbered(Reverse(number)),
        (None, None) => Age::Live,
    };
    let is_counted = parts.get(6).is_some_and(|it| it.as_str() != "0");
    let is_sure = &parts[4] == ".log" && (is_counted || part(2).is_some());
    Some((path.with_file_name(format!("{}{}", &parts[1], &parts[4])), age, is_sure))
}

/// As [`live_path`], and what else the files of one log share: the archive in `zip://a.log::b.zip`.
fn live_name<'a>(file: &'a InputFile<'_>) -> Option<((PathBuf, &'a str), Age, bool)> {
    let (path, shared) = match (file.path(), file.url()) {
        // A pipe cannot be looked into first.
        (Some(path), _) => (Some(path).filter(|it| it.is_file())?, ""),
        (None, Some(url)) => {
            let end = url.find("::").or(url.find('?')).unwrap_or(url.len());
            let (path, rest) = url.split_at(end);
            // Each file has a signature of its own.
            let is_signed = ["Signature=", "sig="].iter().any(|it| rest.contains(it));
            (Path::new(path), if is_signed { "" } else { rest })
        }
        (None, None) => (Path::new(&file.name), ""),
    };
    live_path(path).map(|(path, age, is_sure)| ((path, shared), age, is_sure))
}

/// Puts the files of these `indices` into groups that are named like one log, the oldest file first.
pub(super) fn namesakes(files: &[InputFile<'_>], indices: &[usize]) -> Vec<Vec<usize>> {
    let (mut groups, mut families) = (BTreeMap::new(), BTreeMap::<_, BTreeMap<_, _>>::new());
    for &index in indices {
        groups.insert(index, vec![index]);
        if let Some((name, age, is_sure)) = live_name(&files[index]) {
            families.entry(name).or_default().entry(age).or_insert((index, is_sure));
        }
    }
    for family in families.into_values() {
        if family.contains_key(&Age::Live) || family.values().all(|it| it.1) {
            let members: Vec<_> = family.into_values().map(|it| it.0).collect();
            members.iter().for_each(|it| drop(groups.remove(it)));
            groups.insert(members[members.len() - 1], members);
        }
    }
    groups.into_values().collect()
}

/// The groups that are one input each: those [`namesakes`] that are logs, and all other files alone.
pub(super) fn groups(
    files: &[InputFile<'_>],
    indices: &[usize],
    options: &Options,
) -> Vec<Vec<usize>> {
    let mut groups = BTreeMap::new();
    for members in namesakes(files, indices) {
        // The latest file may still be empty, and a stream has no size.
        let largest =
            members.iter().rev().max_by_key(|&&it| files[it].size).filter(|_| members.len() > 1);
        let format = largest.and_then(|&it| files[it].format(options, &Progress::default()));
        match format.is_some_and(|it| it.takes_clock) {
            true => drop(groups.insert(members[members.len() - 1], members)),
            false => groups.extend(members.into_iter().map(|it| (it, vec![it]))),
        }
    }
    groups.into_values().collect()
}

/// What has been read of one file.
#[derive(Clone, Copy, Default)]
struct Part {
    lines: u64,
    was_cut: bool,
}

struct Joined<'a, 'f> {
    files: &'a [&'a InputFile<'f>],
    progress: &'a Progress,
    present: Option<Source<'a>>,
    ends_line: bool,
    parts: &'a Mutex<Vec<Part>>,
}

impl Joined<'_, '_> {
    fn fill(&mut self, buffer: &mut [u8]) -> Result<usize> {
        let mut parts = lock(self.parts);
        loop {
            let Some((source, part)) = self.present.as_mut().zip(parts.last_mut()) else {
                let Some(file) = self.files.get(parts.len()) else { return Ok(0) };
                parts.push(Part::default());
                self.present = Some(input::open_stream(file.reader()?, self.progress)?.into_text());
                continue;
            };
            let mut count = source.take_into(buffer)?;
            if count == 0 {
                part.was_cut = source.was_cut();
                self.present = None;
                if self.ends_line {
                    continue;
                }
                (buffer[0], count) = (b'\n', 1);
            }
            part.lines += buffer[..count].iter().filter(|&&byte| byte == b'\n').count() as u64;
            self.ends_line = buffer[count - 1] == b'\n';
            return Ok(count);
        }
    }
}

impl Read for Joined<'_, '_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if buffer.is_empty() {
            return Ok(0);
        }
        self.fill(buffer).map_err(|error| {
            let file = self.files.get(lock(self.parts).len().wrapping_sub(1));
            io::Error::other(error.in_file(file.map_or("", |it| &it.name)))
        })
    }
}

/// Lends the `files` to `read` as one, and places its errors and problems in the right file.
pub(super) fn read_joined<T>(
    files: &[&InputFile<'_>],
    progress: &Progress,
    read: impl FnOnce(Source<'_>) -> Result<T>,
    profile_of: fn(&mut T) -> Option<&mut Profile>,
) -> Result<T> {
    let parts = Mutex::default();
    let joined = Joined { files, progress, present: None, ends_line: true, parts: &parts };
    let result = read(Source::plain(joined, 0));
    let parts: Vec<Part> = unlocked(parts);
    let place = |position| {
        let Position::Line(mut line) = position else { return None };
        let index = parts.iter().position(|part| {
            line <= part.lines || {
                line -= part.lines;
                false
            }
        })?;
        Some((&*files[index].name, Position::Line(line)))
    };
    let mut found = result.map_err(|error| match error.position().and_then(place) {
        Some((file, position)) => error.moved_to(file, position),
        None => error,
    })?;
    if let Some(profile) = profile_of(&mut found) {
        let diagnostics = &mut profile.diagnostics;
        diagnostics.move_problems(&place);
        for (part, file) in parts.iter().zip(files).filter(|it| it.0.was_cut) {
            let mut cut = Problems::default();
            cut.report(ProblemKind::Truncated, Position::Line(part.lines));
            cut.set_file(&file.name);
            diagnostics.add_problems(cut);
        }
        diagnostics.note(ROTATED, files.len() as u64 - 1);
    }
    Ok(found)
}
