//! The words of the rows that pause a task and resume it.

use selftime_core::order::Kind;

/// These may stand before the rest, as in FreeRTOS's `traceTASK_SWITCHED_IN`.
const PREFIXES: [&str; 5] = ["trace", "task", "thread", "context", "ctx"];
/// Each is followed by `in` or `out`.
const STEMS: [&str; 6] = ["switch", "switched", "swap", "swapped", "sched", "scheduled"];
const INS: [&str; 2] = ["resume", "resumed"];
const OUTS: [&str; 6] = ["preempt", "preempted", "pause", "paused", "suspend", "suspended"];

/// What `word` means, in any case and whatever parts its words.
pub(crate) fn kind_of(word: &[u8]) -> Option<Kind> {
    let (mut letters, mut length) = ([0; 32], 0);
    for letter in word.iter().filter(|byte| !b"_-. ".contains(byte)) {
        *letters.get_mut(length)? = letter.to_ascii_lowercase();
        length += 1;
    }
    let word = &letters[..length];
    let rest =
        PREFIXES.iter().fold(word, |rest, it| rest.strip_prefix(it.as_bytes()).unwrap_or(rest));
    let is_among = |word: &[u8], words: &[&str]| words.iter().any(|it| word == it.as_bytes());
    // Without a prefix, `in` and `out` alone start and end a call.
    let is_stem = |stem: &[u8]| is_among(stem, &STEMS) || (stem.is_empty() && rest != word);
    let means = |direction: &[u8], others: &[&str]| {
        rest.strip_suffix(direction).is_some_and(is_stem) || is_among(rest, others)
    };
    match means(b"in", &INS) {
        true => Some(Kind::SwitchIn),
        false => means(b"out", &OUTS).then_some(Kind::SwitchOut),
    }
}

/// Whether a switch's word is a scheduler's, which speaks of tasks. `resume` may be about anything.
pub(super) fn is_of_scheduler(word: &[u8]) -> bool {
    !INS.iter().chain(&OUTS).any(|it| word.eq_ignore_ascii_case(it.as_bytes()))
}

/// The length of the switch word that `text` starts with, as in a line of a log.
pub(crate) fn length_at(text: &[u8]) -> Option<usize> {
    const LONGEST: usize = 32;
    let start = text.first_chunk::<3>()?.map(|byte| byte.to_ascii_lowercase());
    beginnings().find(|word| word.first_chunk() == Some(&start))?;
    let is_letter = |at: usize| text.get(at).is_some_and(u8::is_ascii_alphanumeric);
    let ends_word =
        |&end: &usize| is_letter(end - 1) && !is_letter(end) && text.get(end) != Some(&b'_');
    (1..=text.len().min(LONGEST)).filter(ends_word).find(|&end| {
        let word = &text[..end];
        kind_of(word).is_some() && !may_be_prose(word)
    })
}

/// A message such as `pause video` or `task out of retries` must not stop its thread's clock.
fn may_be_prose(word: &[u8]) -> bool {
    let word = String::from_utf8_lossy(word).to_lowercase();
    let is_everyday = word.starts_with("pause") || word.starts_with("suspend");
    is_everyday || (word.contains(' ') && !word.contains("switch"))
}

/// Each switch word starts with one of these.
pub(crate) fn beginnings<'a>() -> impl Iterator<Item = &'a [u8]> {
    PREFIXES.iter().chain(&STEMS).chain(&INS).chain(&OUTS).map(|word| word.as_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn in_a_log_everyday_words_are_no_switches() {
        let lines = ["switched out x", "task_suspend x", "pause video", "task out of retries"];
        assert_eq!(lines.map(|it| length_at(it.as_bytes())), [Some(12), Some(12), None, None]);
    }

    #[test]
    fn the_usual_spellings_are_known() {
        let spellings = [
            (Some(Kind::SwitchIn), "switch_in,SwitchIn,traceTASK_SWITCHED_IN,task in,resume"),
            (Some(Kind::SwitchOut), "switch-out,thread_switched_out,ctx.out,pre-empted,SWAP_OUT"),
            (None, ",in,out,task,switch,begin,sched_switch,switch_in_and_then_a_very_long_way_on"),
        ];
        for (kind, words) in spellings {
            words.split(',').for_each(|word| assert_eq!(kind_of(word.as_bytes()), kind, "{word}"));
        }
    }
}
