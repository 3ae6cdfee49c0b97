//! Tries a draft on the lines of the sample, with the matcher that will read the file.

use std::collections::{HashMap, HashSet};

use super::draft::{Draft, Form, Piece};
use super::tokens::Tokens;
use crate::logs::pattern::matcher::Matcher;
use crate::logs::pattern::names::is_among;
use crate::logs::pattern::syntax::{Field, Pattern};
use crate::logs::table::Vocabulary;
use crate::scan::lines::Line;
use selftime_core::base::options::ColumnRole;
use selftime_core::order::Kind;

/// A line that the draft matches.
pub(super) struct Match<'a> {
    pub line: &'a Tokens,
    /// A start, an end or a whole call.
    pub kind: Kind,
    pub name: &'a str,
    /// What follows the name.
    rest: &'a str,
    /// The values of the open pieces.
    pub cells: Vec<&'a str>,
}

pub(super) struct Trial<'a> {
    pub draft: Draft,
    pub words: Vec<[String; 2]>,
    pub matches: Vec<Match<'a>>,
    /// The lines that are whole calls, or a start and an end of one name.
    pub explained: usize,
}

/// How many of `events` are whole calls, or pair up with another of the same key.
pub(crate) fn paired(events: &mut dyn Iterator<Item = (Kind, [&[u8]; 2])>) -> usize {
    let (mut open, mut count) = (HashMap::<_, usize>::new(), 0);
    for (kind, key) in events {
        let open = open.entry(key).or_default();
        match kind {
            Kind::Complete => count += 1,
            Kind::Begin => *open += 1,
            Kind::End if *open > 0 => (*open, count) = (*open - 1, count + 2),
            _ => {}
        }
    }
    count
}

impl Draft {
    /// `role` gets the number of each open piece, and gives its field if it has one.
    pub fn spelled(&self, role: &dyn Fn(usize) -> Option<&'static str>) -> String {
        let mut numbers = 0..;
        let spelled = self.pieces.iter().map(|piece| match piece {
            Piece::Fixed(text) => text,
            Piece::Open { is_enclosed, is_padded } => {
                let skip = if *is_enclosed || *is_padded { "{*}" } else { "{word}" };
                numbers.next().and_then(role).unwrap_or(skip)
            }
        });
        spelled.collect()
    }

    /// The index of each open piece among the fields of the pattern.
    fn open_fields(&self) -> Vec<usize> {
        let (mut fields, mut count) = (Vec::new(), 0);
        for piece in &self.pieces {
            match piece {
                Piece::Fixed(text) => {
                    count += Pattern::parse_part(text).map_or(0, |it| it.steps.len())
                }
                Piece::Open { .. } => {
                    fields.push(count);
                    count += 1;
                }
            }
        }
        fields
    }
}

impl<'a> Trial<'a> {
    pub fn of(draft: Draft, words: Vec<[String; 2]>, lines: &'a [Tokens]) -> Option<Self> {
        let pattern = Pattern::parse_part(&draft.spelled(&|_| None)).ok()?;
        let lower: Vec<_> =
            words.iter().map(|pair| pair.each_ref().map(|it| it.to_lowercase())).collect();
        let vocabulary = Vocabulary::of_pairs(lower.iter().map(|[start, end]| [&**start, &**end]));
        let mut matcher = Matcher::new(&pattern, &vocabulary, true);
        let (function, event) =
            (pattern.function()?, pattern.position(Field::Role(ColumnRole::Event)));
        let fields = draft.open_fields();
        let matches = lines.iter().filter_map(|line| {
            let text = &line.text;
            let whole = Line { block: text.as_bytes(), start: 0, end: text.len(), number: 0 };
            matcher.matches_well(&whole).then_some(())?;
            let cell = |index: usize| text.get(matcher.cells[index].clone()).unwrap_or("").trim();
            let kind =
                event.map_or(Some(Kind::Complete), |it| vocabulary.kind_of(cell(it).as_bytes()))?;
            let (name, rest) = (cell(function), text.get(matcher.cells[function].end..)?);
            let cells = fields.iter().map(|&it| cell(it)).collect();
            name.contains(char::is_alphanumeric).then_some(Match { line, kind, name, rest, cells })
        });
        let mut matches: Vec<_> = matches.collect();
        let events = matches.iter().map(|it| (it.kind, [it.name.as_bytes(), &[]]));
        let (forwards, backwards) = (paired(&mut events.clone()), paired(&mut events.rev()));
        // The newest line may be the first.
        let is_reversed = backwards > forwards + matches.len() / 8
            || (backwards == matches.len() && forwards < backwards);
        if is_reversed {
            matches.reverse();
        }
        let explained = if is_reversed { backwards } else { forwards };
        (explained > 0).then_some(Self { draft, words, matches, explained })
    }

    /// The starts without an end, and the reverse.
    pub fn strays(&self) -> usize {
        self.matches.len() - self.explained
    }

    pub fn has_several_names(&self) -> bool {
        self.matches.iter().any(|it| it.name != self.matches[0].name)
    }

    /// Whether a start and an end go on with the same word, which thus belongs to the name.
    pub fn cuts_names(&self) -> bool {
        let second_words = |kind| -> HashSet<_> {
            let matches = self.matches.iter().filter(|it| it.kind == kind);
            let words = matches
                .filter_map(|it| Some((it.name, it.rest.strip_prefix(' ')?.split(' ').next()?)));
            let is_link = |word: &str| is_among(word.as_bytes(), "with for at on in of by from to");
            words
                .filter(|(_, word)| word.chars().all(char::is_alphabetic) && !is_link(word))
                .collect()
        };
        self.draft.form == Form::FirstWord
            && !second_words(Kind::Begin).is_disjoint(&second_words(Kind::End))
    }
}
