//! From the examples of a paste to one profile, which also keeps each of them apart.

use super::{log, reading};
use selftime_core::base::error::{Error, Result};
use selftime_core::base::message::message;
use selftime_core::base::note::NoteKind;
use selftime_core::base::options::Options;
use selftime_core::collect::Example;
use selftime_core::profile::Profile;

const OTHER_ANSWER: NoteKind =
    NoteKind { name: "other-answer", words: |note| note.subject.clone() };

const SEVERAL_EXAMPLES: NoteKind = NoteKind {
    name: "several-examples",
    words: |note| {
        let count = note.count.to_string();
        message!["the input holds ", count, " examples; a list has a line each, a table their sum"]
    },
};

pub(super) fn finish(examples: Vec<Example>, options: &Options) -> Result<Profile> {
    // A stated answer is that of the whole log.
    let is_whole = reading::filtering(options).is_empty()
        && reading::parsing(options).is_empty()
        && options.filters.rows_are_names();
    let mut profiles = Vec::new();
    for Example { log, line, answers } in examples {
        let mut profile = log::finish(log, options)?;
        if let Some(answer) = profile.list(None).ok().filter(|_| is_whole) {
            for stated in answers.iter().filter(|stated| !are_equal(stated, &answer)) {
                let both = format!(
                    "for the log at line {line} the input states {stated:?}, but the answer is {answer:?}"
                );
                profile.diagnostics.note_about(OTHER_ANSWER, both, 1);
            }
        }
        profiles.push(profile);
    }
    let mut parts = profiles.iter().cloned();
    let first = parts.next().ok_or_else(|| Error::malformed("the paste has no example"))?;
    let mut sum = parts.try_fold(first, Profile::merge)?;
    if profiles.len() > 1 {
        sum.diagnostics.note(SEVERAL_EXAMPLES, profiles.len() as u64);
        sum.details = sum.details.with_examples(profiles);
    }
    Ok(sum)
}

/// Where the paste does not give `n`, its answer may go on with functions that never ran.
fn are_equal(stated: &[u64], answer: &[u64]) -> bool {
    stated.strip_prefix(answer).is_some_and(|rest| rest.iter().all(|&time| time == 0))
}
