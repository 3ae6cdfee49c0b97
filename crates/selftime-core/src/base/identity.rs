//! What a function is: a name and, where the input tells it, a place.
//!
//! Tables of names hold text, so they hold a function as its key: the name and the fields of the
//! place, with [`AT`] between them. A name alone is a key too. It stands for every function of that
//! name, as after `--rename`.

use std::borrow::Cow;

use regex::Regex;

/// Unicode keeps this for a program's own use.
pub const AT: &str = "\u{FFFE}";

/// The same, which is much faster to search for.
const AT_CHARACTER: char = '\u{FFFE}';

/// What V8 calls a function without a name.
pub const ANONYMOUS: &str = "(anonymous)";

/// What sampled code without a name is called.
pub const UNKNOWN: &str = "[unknown]";

/// A label with more directories than this shows the whole path.
pub const MOST_PATH_PARTS: usize = 8;

/// Where a function is: its file and first line, or else its executable or library. Each field is
/// `None` where the input does not tell it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Place<'a> {
    pub(crate) file: &'a str,
    pub(crate) line: u32,
    pub(crate) column: u32,
    pub(crate) object: &'a str,
}

impl<'a> Place<'a> {
    /// The path or URL of its source.
    pub fn file(&self) -> Option<&'a str> {
        Some(self.file).filter(|it| !it.is_empty())
    }

    /// The line on which it begins, from 1.
    pub fn line(&self) -> Option<u32> {
        Some(self.line).filter(|&it| it > 0)
    }

    /// The column in which it begins, from 1.
    pub fn column(&self) -> Option<u32> {
        Some(self.column).filter(|&it| it > 0)
    }

    /// The path of the executable or library that holds its code.
    pub fn object(&self) -> Option<&'a str> {
        Some(self.object).filter(|it| !it.is_empty())
    }

    pub(crate) fn is_known(&self) -> bool {
        *self != Self::default()
    }

    fn path(&self) -> &'a str {
        self.file().unwrap_or(self.object)
    }
}

/// How much of a place a label shows.
#[derive(Clone, Copy)]
pub struct Detail {
    /// Of the path, counted from its end.
    pub parts: usize,
    pub has_column: bool,
}

/// A function. One without a name is a running line, the value of the key `line`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Identity<'a> {
    pub name: &'a str,
    pub place: Place<'a>,
}

impl<'a> Identity<'a> {
    /// The function of any key. A name alone may spell its place, as those of cProfile do.
    pub fn of(key: &'a str) -> Self {
        let name_alone = Self { name: key, place: Place::default() };
        Self::placed(key).or_else(|| spelled(key)).unwrap_or(name_alone)
    }

    /// The function of a key that is more than a name.
    pub fn placed(key: &'a str) -> Option<Self> {
        let (name, rest) = key.split_once(AT_CHARACTER)?;
        let mut fields = rest.split(AT_CHARACTER);
        let (file, line, column) = (fields.next()?, fields.next()?, fields.next()?);
        let (line, column, object) = (line.parse().ok()?, column.parse().ok()?, fields.next()?);
        fields
            .next()
            .is_none()
            .then_some(Self { name, place: Place { file, line, column, object } })
    }

    pub fn key(&self) -> String {
        let Place { file, line, column, object } = self.place;
        let [name, file, object] = [self.name, file, object].map(without_marks);
        format!("{name}{AT}{file}{AT}{line}{AT}{column}{AT}{object}")
    }

    /// Its label where no other function has the same.
    pub fn usual_label(&self) -> Cow<'a, str> {
        match self.name {
            "" | ANONYMOUS | UNKNOWN => self.label(Detail { parts: 1, has_column: false }).into(),
            name => name.into(),
        }
    }

    pub fn label(&self, detail: Detail) -> String {
        let (name, Place { line, column, .. }) = (self.name, self.place);
        let mut place = last_parts(self.place.path(), detail.parts).to_owned();
        let numbers = [line, if detail.has_column { column } else { 0 }];
        for number in numbers.into_iter().take_while(|&it| it > 0) {
            let colon = if self.place.path().is_empty() && place.is_empty() { "" } else { ":" };
            place += &format!("{colon}{number}");
        }
        match name {
            _ if place.is_empty() => name.to_owned(),
            "" => place,
            ANONYMOUS => format!("{name} {place}"),
            _ => format!("{name} ({place})"),
        }
    }

    /// Every label with a place that it may get, the shorter first.
    pub fn labels(&self) -> impl Iterator<Item = String> {
        let parts = 1..=MOST_PATH_PARTS + 1;
        parts.flat_map(|parts| [false, true].map(|it| self.label(Detail { parts, has_column: it })))
    }

    /// The label that `pattern` matches, if any.
    ///
    /// Which functions share a name is known only at the end. So a pattern meets a label with a
    /// place only if it asks for one: `parse` must not match every function in `parse.js`.
    pub fn label_matching(&self, pattern: &Regex) -> Option<Cow<'a, str>> {
        let usual = self.usual_label();
        if pattern.is_match(&usual) {
            return Some(usual);
        }
        let file = last_parts(self.place.path(), 1);
        let spells_file = file.contains('.') && pattern.as_str().replace('\\', "").contains(file);
        if !spells_file && !pattern.as_str().contains(r"\(") {
            return None;
        }
        let opening = self.name.len()..self.name.len() + " (".len();
        let is_meant = |label: &String| {
            let mut matches = pattern.find_iter(label);
            matches
                .any(|it| spells_file || (it.start() <= opening.start && opening.end <= it.end()))
        };
        self.labels().find(is_meant).map(Cow::Owned)
    }
}

/// The label of a key, as far as it follows from that alone.
pub fn usual_label(key: &str) -> Cow<'_, str> {
    Identity::placed(key).map_or(key.into(), |function| function.usual_label())
}

/// `text` without the characters that part the fields of a key.
fn without_marks(text: &str) -> Cow<'_, str> {
    const MARKS: [char; 2] = [AT_CHARACTER, '\u{FFFF}'];
    if text.is_ascii() { text.into() } else { text.replace(MARKS, "\u{FFFD}").into() }
}

fn last_parts(path: &str, parts: usize) -> &str {
    let separator = path.rmatch_indices(['/', '\\']).nth(parts - 1);
    separator.filter(|_| parts <= MOST_PATH_PARTS).map_or(path, |(at, _)| &path[at + 1..])
}

/// Splits `name (inner)`. Both parts may have parentheses of their own.
pub fn split_parenthesis(text: &str) -> Option<(&str, &str)> {
    let (inner, mut depth) = (text.strip_suffix(')')?, 1usize);
    for (at, parenthesis) in inner.rmatch_indices(['(', ')']) {
        depth = if parenthesis == "(" { depth - 1 } else { depth + 1 };
        if depth == 0 {
            return Some((inner[..at].strip_suffix(' ')?, &inner[at + 1..]));
        }
    }
    None
}

/// Splits `a.py:3`.
pub fn split_line(text: &str) -> Option<(&str, u32)> {
    let (file, line) = text.rsplit_once(':')?;
    let is_file = file.contains(['.', '/', '\\']) || file.starts_with('<');
    Some((file, line.parse().ok().filter(|_| is_file)?))
}

/// The function whose place its writer has made a part of its name.
fn spelled(text: &str) -> Option<Identity<'_>> {
    let in_file =
        |name, (file, line)| Identity { name, place: Place { file, line, ..Place::default() } };
    if let Some(place) = text.strip_prefix(ANONYMOUS).and_then(|it| it.strip_prefix(' ')) {
        return Some(in_file(ANONYMOUS, split_line(place)?));
    }
    // PyTorch's `model.py(12): forward`.
    if let Some((place, name)) = text.split_once("): ")
        && let Some((file, line)) = place.rsplit_once('(').filter(|it| is_python(it.0))
    {
        return Some(in_file(name, (file, line.parse().ok()?)));
    }
    match split_parenthesis(text)? {
        (UNKNOWN, object) => {
            Some(Identity { name: UNKNOWN, place: Place { object, ..Place::default() } })
        }
        (name, file) if is_python(file) => Some(in_file(name, (file, 0))),
        (name, place) => Some(in_file(name, split_line(place)?)),
    }
}

/// Python also has files such as `<string>` and `<frozen os>`.
fn is_python(file: &str) -> bool {
    file.ends_with(".py") || (file.starts_with('<') && file.ends_with('>'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_may_spell_its_place() {
        for (text, expected) in [
            ("walk (/a (x86)/b.py:2)", "walk|/a (x86)/b.py|2|"),
            ("work (a.py)", "work|a.py|0|"),
            ("load (<frozen os>:7)", "load|<frozen os>|7|"),
            ("nn/model.py(12): forward", "forward|nn/model.py|12|"),
            ("(anonymous) a.js:3", "(anonymous)|a.js|3|"),
            ("[unknown] (libc.so.6)", "[unknown]||0|libc.so.6"),
            ("f(int (*)(char)) (a.cc:9)", "f(int (*)(char))|a.cc|9|"),
            ("wait (tid:5)", "wait (tid:5)||0|"),
            ("f(a.b:1)", "f(a.b:1)||0|"),
        ] {
            let Identity { name, place: Place { file, line, object, .. } } = Identity::of(text);
            assert_eq!(format!("{name}|{file}|{line}|{object}"), expected);
        }
    }

    #[test]
    fn a_pattern_meets_the_place_only_if_it_asks_for_it() {
        let place = Place { file: "app/jobs.js", line: 7, column: 3, object: "" };
        for (pattern, expected) in [
            ("^run$", Some("run")),
            (r" \(.*", Some("run (jobs.js:7)")),
            (r"jobs\.js", Some("run (jobs.js:7)")),
            (r"^run \(app/jobs.js:7:3\)$", Some("run (app/jobs.js:7:3)")),
            ("jobs", None),
            (r"\(.*", None),
            (r"run \(mail", None),
        ] {
            let label =
                Identity { name: "run", place }.label_matching(&Regex::new(pattern).unwrap());
            assert_eq!(label.as_deref(), expected, "{pattern}");
        }
    }
}
