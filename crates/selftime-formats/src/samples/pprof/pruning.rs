//! `drop_frames` and `keep_frames`: with these a writer takes its allocator, say, off every stack.

use regex::bytes::Regex;

use super::tables::Tables;
use crate::samples::Map;
use selftime_core::base::error::{Error, Result, quoted};
use selftime_core::base::symbols::tidy_frame;

pub(super) struct Pruning {
    drop: Regex,
    keep: Option<Regex>,
    /// By the index of a name.
    known: Map<u64, bool>,
}

impl Pruning {
    pub fn of(tables: &Tables) -> Result<Option<Self>> {
        let keep = pattern(tables.string(tables.keep_frames)?)?;
        let drop = pattern(tables.string(tables.drop_frames)?)?;
        Ok(drop.map(|drop| Self { drop, keep, known: Map::default() }))
    }

    /// `name` is the string of this `index`.
    pub fn drops(&mut self, index: u64, name: &[u8]) -> bool {
        *self.known.entry(index).or_insert_with(|| {
            let name = String::from_utf8_lossy(name);
            let name = tidy_frame(&name);
            let name = without_parameters(&name).as_bytes();
            self.drop.is_match(name) && !self.keep.as_ref().is_some_and(|it| it.is_match(name))
        })
    }
}

/// A pattern is for a whole name.
fn pattern(text: &[u8]) -> Result<Option<Regex>> {
    let whole = || Regex::new(&format!("^({})$", String::from_utf8_lossy(text)));
    (!text.is_empty()).then(whole).transpose().map_err(|_| {
        Error::malformed(format!("the profile's pattern of frames {} is not valid", quoted(text)))
            .with_fix("mend `drop_frames` or `keep_frames` in the program that writes it")
    })
}

/// Two kinds of parenthesis are part of a name in C++.
fn without_parameters(name: &str) -> &str {
    let opens_parameters = |&at: &usize| {
        let is_operator = name[..at].ends_with("operator") && name[at..].starts_with("()");
        !is_operator && !name[at..].starts_with("(anonymous namespace)")
    };
    let end = name.match_indices('(').map(|(at, _)| at).find(opens_parameters);
    name[..end.unwrap_or(name.len())].trim_start_matches('.')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_parameters_are_cut_off() {
        let name = "(anonymous namespace)::Less::operator()";
        assert_eq!(without_parameters(&format!("{name}(int, int) const")), name);
    }
}
