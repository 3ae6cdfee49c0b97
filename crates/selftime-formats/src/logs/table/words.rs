//! The words for the start and the end of a call.

use std::hint::select_unpredictable;
use std::ops::Range;

use crate::scan::simd;
use selftime_core::base::options::Options;
use selftime_core::order::Kind;

const BEGINS: [&str; 7] = ["start", "enter", "begin", "b", "entry", "call", "in"];
const ENDS: [&str; 7] = ["end", "exit", "e", "stop", "leave", "return", "out"];
const ARROWS: [[&str; 2]; 6] =
    [[">", "<"], [">>", "<<"], [">>>", "<<<"], ["->", "<-"], ["-->", "<--"], ["→", "←"]];

/// The event words of one input, in lower case. One without a kind is known and yet out of place.
#[derive(Clone, Debug)]
pub(crate) struct Vocabulary {
    words: Vec<(String, Option<Kind>)>,
    /// For messages.
    examples: String,
}

impl Default for Vocabulary {
    fn default() -> Self {
        let mut usual = Self::of_pairs(BEGINS.into_iter().zip(ENDS).map(Into::into).chain(ARROWS));
        usual.examples = "start/end, enter/exit, begin/end, B/E and >/<".to_owned();
        usual.set("x", None);
        usual
    }
}

/// Whether `word` is one of the plain words, and no sign, digit or word of the user's.
pub(crate) fn is_plain_word(word: &[u8]) -> bool {
    BEGINS.iter().chain(&ENDS).any(|it| word.eq_ignore_ascii_case(it.as_bytes()))
}

impl Vocabulary {
    pub fn of_pairs<'a>(pairs: impl IntoIterator<Item = [&'a str; 2]>) -> Self {
        let pairs: Vec<_> = pairs.into_iter().collect();
        let examples = pairs.iter().map(|pair| pair.join("/")).collect::<Vec<_>>().join(", ");
        let words = pairs.iter().flat_map(|pair| pair.iter().zip([Kind::Begin, Kind::End]));
        Self { words: words.map(|(word, kind)| ((*word).into(), Some(kind))).collect(), examples }
    }

    fn given(options: &Options) -> Option<Self> {
        let pairs = options.event_words.iter().map(|[start, end]| [&**start, &**end]);
        (!options.event_words.is_empty()).then(|| Self::of_pairs(pairs))
    }

    /// Every word that [`of`](Self::of) may choose.
    pub fn widest(options: &Options) -> Self {
        Self::given(options).unwrap_or_else(|| Self::default().with_digits())
    }

    /// For an input whose first rows have these words.
    pub fn of<'a>(words: impl Iterator<Item = &'a [u8]> + Clone, options: &Options) -> Self {
        if let Some(given) = Self::given(options) {
            return given;
        }
        let mut usual = Self::default();
        let has = |letter: &[u8]| words.clone().any(|word| word.eq_ignore_ascii_case(letter));
        if has(b"x") && !has(b"b") {
            [("e", Some(Kind::Begin)), ("x", Some(Kind::End)), ("b", None)]
                .into_iter()
                .for_each(|(word, kind)| usual.set(word, kind));
            usual.examples = "E/X, start/end and enter/exit".to_owned();
        }
        // Beside words, a digit is more likely the start of some other message.
        let digits = words.clone().filter(|word| matches!(word, [b'0' | b'1'])).count();
        let is_outnumbered = words.filter(|it| usual.kind_of(it).is_some()).nth(digits).is_some();
        if digits == 0 || is_outnumbered { usual } else { usual.with_digits() }
    }

    fn with_digits(mut self) -> Self {
        self.set("1", Some(Kind::Begin));
        self.set("0", Some(Kind::End));
        self.examples.insert_str(0, "1/0, ");
        self
    }

    fn set(&mut self, word: &str, kind: Option<Kind>) {
        self.words.retain(|(known, _)| known != word);
        self.words.push((word.to_owned(), kind));
    }

    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.words.iter().map(|(word, _)| &**word)
    }

    pub fn examples(&self) -> &str {
        &self.examples
    }

    /// Whether `word` is one of these, or a switch's.
    pub fn has(&self, word: &[u8]) -> bool {
        self.words().any(|known| word.eq_ignore_ascii_case(known.as_bytes()))
            || super::switches::kind_of(word).is_some()
    }

    /// What `word` means, in any case.
    pub fn kind_of(&self, word: &[u8]) -> Option<Kind> {
        self.words.iter().find(|(known, _)| word.eq_ignore_ascii_case(known.as_bytes()))?.1
    }
}

/// Remembers the latest spelling of each kind, since an input keeps to one.
pub(crate) struct Words<'a> {
    pub vocabulary: &'a Vocabulary,
    begin: u64,
    end: u64,
}

/// The bytes of a word of up to 7, and its length.
#[inline(always)]
fn packed(text: &[u8], word: &Range<usize>) -> Option<u64> {
    let length = Some(word.len()).filter(|&length| length < 8)?;
    let bytes = u64::from_le_bytes(*simd::chunk(text, word.start)?);
    Some(bytes & ((1 << (8 * length)) - 1) | (length as u64) << 56)
}

impl<'a> Words<'a> {
    pub fn new(vocabulary: &'a Vocabulary) -> Self {
        Self { vocabulary, begin: u64::MAX, end: u64::MAX }
    }

    #[inline(always)]
    pub fn kind(&mut self, text: &[u8], word: Range<usize>) -> Option<Kind> {
        let Some(spelling) = packed(text, &word) else {
            return self.vocabulary.kind_of(&text[word]);
        };
        // Begins and ends take turns at random, so this must not branch on which it is.
        let is_end = spelling == self.end;
        if spelling == select_unpredictable(is_end, self.end, self.begin) {
            return Some(select_unpredictable(is_end, Kind::End, Kind::Begin));
        }
        let kind = self.vocabulary.kind_of(&text[word])?;
        *if kind == Kind::End { &mut self.end } else { &mut self.begin } = spelling;
        Some(kind)
    }
}
