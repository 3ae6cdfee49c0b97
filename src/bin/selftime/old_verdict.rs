//! The page that an earlier run of a gate has left. After an error it must not go on saying that the
//! gate passes.

use std::ffi::OsString;
use std::fs::File;
use std::io::Read;
use std::path::PathBuf;

use selftime_report::export::page;

use crate::error::Error;
use crate::{messages, output};

const GATES: [&str; 2] = ["diff", "bench"];

/// The verdict comes right after the page's style and markup.
const BYTES_SEARCHED: u64 = 1 << 20;

/// If `-o` names a page with a verdict, puts one with this reason in its place. No other file is
/// touched.
pub(crate) fn withdraw(reason: &Error) {
    let Some(target) = target(&std::env::args_os().skip(1).collect::<Vec<_>>()) else { return };
    let mut start = Vec::new();
    let is_read = target.is_file()
        && File::open(&target)
            .and_then(|it| it.take(BYTES_SEARCHED).read_to_end(&mut start))
            .is_ok();
    if is_read && page::has_verdict(&String::from_utf8_lossy(&start)) {
        let lines: Vec<_> =
            [&reason.headline].into_iter().chain(&reason.fix).map(|it| &**it).collect();
        if let Err(error) =
            output::write_file(&target, |file| page::write_without_verdict(file, &lines))
        {
            messages::warning(&format!("{}; it still has an old verdict", error.headline));
        }
    }
}

/// It goes by the words themselves, since the error may be that they do not parse.
fn target(words: &[OsString]) -> Option<PathBuf> {
    let (_, words) = words.split_first().filter(|it| GATES.iter().any(|gate| it.0 == gate))?;
    let words: Vec<_> = words.iter().take_while(|word| *word != "--").collect();
    words.iter().enumerate().find_map(|(index, word)| match word.to_str()? {
        "-o" | "--output" => words.get(index + 1).map(PathBuf::from),
        word => {
            ["--output=", "-o=", "-o"].iter().find_map(|it| word.strip_prefix(it)).map(Into::into)
        }
    })
}
