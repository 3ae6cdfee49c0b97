//! The files of a rotated log are one log: `app.log.2.gz`, `app.log.1`, `app.log`.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex};

use regex::Regex;

use super::inputs::InputFile;
use selftime_core::base::error::{Error, Position, Result};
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

fn is_log(file: &InputFile<'_>, options: &Options) -> bool {
    file.format(options, &Progress::default()).is_some_and(|format| format.takes_clock)
}

/// Puts the files of these `indices` into groups that are one input each, the oldest file first.
pub(super) fn groups(
    files: &[InputFile<'_>],
    indices: &[usize],
    options: &Options,
) -> Vec<Vec<usize>> {
    let (mut groups, mut families) = (BTreeMap::new(), BTreeMap::<_, BTreeMap<_, _>>::new());
    for &index in indices {
        groups.insert(index, vec![index]);
        if let Some((path, age, is_sure)) =
            files[index].path().filter(|it| it.is_file()).and_then(live_path)
        {
            families.entry(path).or_default().entry(age).or_insert((index, is_sure));
        }
    }
    for family in families.into_values().filter(|it| it.len() > 1) {
        let is_rotated = family.contains_key(&Age::Live) || family.values().all(|it| it.1);
        let members: Vec<_> = family.into_values().map(|it| it.0).collect();
        let largest = members.iter().max_by_key(|&&it| files[it].size);
        if is_rotated && largest.is_some_and(|&it| is_log(&files[it], options)) {
            members.iter().for_each(|it| drop(groups.remove(it)));
            groups.insert(members[members.len() - 1], members);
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

struct Joined<'a> {
    /// Each with its name.
    files: Vec<(&'a Path, &'a str)>,
    progress: &'a Progress,
    present: Option<Source<'a>>,
    ends_line: bool,
    parts: &'a Mutex<Vec<Part>>,
}

impl Joined<'_> {
    fn fill(&mut self, buffer: &mut [u8]) -> Result<usize> {
        let mut parts = lock(self.parts);
        loop {
            let Some((source, part)) = self.present.as_mut().zip(parts.last_mut()) else {
                let Some((path, _)) = self.files.get(parts.len()) else { return Ok(0) };
                parts.push(Part::default());
                let opened = File::open(path);
                let opened = opened.map_err(|error| Error::io("open it", error))?;
                self.present = Some(input::open_stream(opened, self.progress)?.into_text());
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

impl Read for Joined<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if buffer.is_empty() {
            return Ok(0);
        }
        self.fill(buffer).map_err(|error| {
            let file = self.files.get(lock(self.parts).len().wrapping_sub(1));
            io::Error::other(error.in_file(file.map_or("", |it| it.1)))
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
    let paths = files.iter().filter_map(|it| Some((it.path()?, &*it.name))).collect();
    let joined = Joined { files: paths, progress, present: None, ends_line: true, parts: &parts };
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
