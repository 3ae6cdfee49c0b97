//! The options that users give. Each is one row of `table.rs`. Its flag and help, its keyword in
//! Python, its record in a profile and the gate's check of that record all follow from the row.

mod row;
mod table;
mod values;

use std::fmt;

pub use self::table::Setting;
pub use self::values::regex;
use crate::base::error::{Error, Result, quoted};
use crate::base::message::{Message, message};
use crate::base::options::Options;

/// Why a value is refused, such as "write a number".
type Parsed<T = ()> = Result<T, String>;

/// The values of an option as a profile records them. Saved profiles hold these texts, so a change
/// of spelling would make equal options differ.
type Spelling = fn(&Options) -> Vec<String>;

/// All that is known about one option.
#[derive(Clone, Copy, Debug)]
pub struct Declaration {
    pub setting: Setting,
    /// The flag without its dashes.
    pub name: &'static str,
    pub short: Option<char>,
    pub help: &'static str,
    pub group: Group,
    /// What the help calls the value, such as `REGEX`.
    pub placeholder: &'static str,
    pub kind: Kind,
    pub repeats: Repeats,
    /// Whether `-h` lists it, and not only `--help`.
    pub is_common: bool,
    /// The value that a message means where it mentions the option, as in `--end exclusive`.
    meant_value: Option<&'static str>,
    setter: Setter,
    record: Option<(Stage, Spelling)>,
}

/// A heading of the help.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    Filters,
    WhatCounts,
    Reading,
    Logs,
    /// What to gather. It has no flags: the command knows this from its view and columns.
    Details,
}

/// What a value looks like.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// `true` or `false`.
    Switch,
    Text,
    /// Text that may start with a hyphen.
    Template,
    /// A number, which may have a unit, or a name in its place.
    Number,
    Hexadecimal,
    Path,
    Choice(&'static [&'static str]),
    /// Two texts with this between them.
    Pair(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repeats {
    No,
    Yes,
    /// One text may also hold several values, with commas between them.
    WithCommas,
}

/// When an option shapes the figures, and so what it does to a saved profile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// It says how to understand a trace. A saved profile ignores it.
    Parsing,
    /// It picks calls by what only a trace knows of them. A saved profile refuses it.
    Selecting,
    /// It works on names and stacks, which a saved profile has too.
    Filtering,
}

#[derive(Clone, Copy, Debug)]
enum Setter {
    Switch(fn(&mut Options) -> &mut bool),
    One(fn(&mut Options, &str) -> Parsed),
    Pair(fn(&mut Options, &str, &str) -> Parsed),
    /// The value names a file, which the analyzer reads with the readers' help.
    File,
}

impl Declaration {
    /// In the order of the help.
    pub fn all() -> &'static [Self] {
        table::DECLARATIONS
    }

    /// `None` for what has no text form, such as a gate's limits.
    pub fn of(setting: Setting) -> Option<&'static Self> {
        Self::all().iter().find(|it| it.setting == setting)
    }

    /// What Python calls it.
    pub fn keyword(&self) -> String {
        let is_reserved = matches!(self.name, "async" | "from");
        self.name.replace('-', "_") + if is_reserved { "_" } else { "" }
    }

    /// Takes a value as the command's flag does.
    pub fn set(&self, options: &mut Options, text: &str) -> Result<()> {
        if self.repeats == Repeats::WithCommas && text.contains(',') {
            return text.split(',').try_for_each(|one| self.set(options, one));
        }
        let result = match self.setter {
            Setter::Switch(field) => values::switch(text).map(|is_on| *field(options) = is_on),
            Setter::One(set) => set(options, text),
            Setter::Pair(set) => self.split(text).and_then(|(one, two)| set(options, one, two)),
            Setter::File => Err("it takes a file".to_owned()),
        };
        result.map_err(|why| bad_value(self.setting, text, &why))
    }

    /// Takes the halves of a [pair](Kind::Pair), which may then hold its separator.
    pub fn set_pair(&self, options: &mut Options, first: &str, second: &str) -> Result<()> {
        let (Setter::Pair(set), Kind::Pair(separator)) = (self.setter, self.kind) else {
            return Err(bad_value(self.setting, first, "it takes no pair"));
        };
        let refuse = |why: String| bad_value(self.setting, &[first, second].join(separator), &why);
        set(options, first, second).map_err(refuse)
    }

    fn split<'a>(&self, text: &'a str) -> Parsed<(&'a str, &'a str)> {
        let halves = match self.kind {
            // A regular expression may hold the separator.
            Kind::Pair(separator @ "=>") => text.rsplit_once(separator),
            Kind::Pair(separator) => text.split_once(separator),
            _ => None,
        };
        halves.ok_or_else(|| format!("write it as '{}', in quotes", self.placeholder))
    }
}

/// The error for a value that an option does not take.
pub fn bad_value(setting: Setting, text: &str, why: &str) -> Error {
    let option: Message = match Declaration::of(setting) {
        // A mention of this option would bring another value along.
        Some(Declaration { name, meant_value: Some(_), .. }) => format!("`{name}`").into(),
        _ => setting.into(),
    };
    Error::usage(message![option, format!(" cannot be {}: {why}", quoted(text))])
}

/// The options of one stage that are given, each value as a profile records it. A gate wants the
/// same on both sides.
pub fn record(options: &Options, stage: Stage) -> Vec<Message> {
    let mut ways = Vec::new();
    for declaration in Declaration::all() {
        let Some((_, spell)) = declaration.record.filter(|it| it.0 == stage) else { continue };
        ways.extend(spell(options).into_iter().map(|value| match declaration.kind {
            Kind::Switch => declaration.setting.into(),
            _ => message![declaration.setting, " ", value],
        }));
    }
    ways
}

impl Setting {
    /// What the command calls it, such as `--wrap-bits`.
    pub fn flag(self) -> String {
        match Declaration::of(self) {
            _ if self == Self::Percentiles => {
                "--columns with a mean, min, max or percentile".to_owned()
            }
            Some(Declaration { name, meant_value: Some(value), .. }) => format!("--{name} {value}"),
            Some(Declaration { name, .. }) => format!("--{name}"),
            None => format!("--{self}").replace('_', "-"),
        }
    }

    /// What the Python package calls it, such as `wrap_bits`.
    pub fn keyword(self) -> String {
        match Declaration::of(self) {
            Some(it @ Declaration { meant_value: Some(value), .. }) => {
                format!("{}={value:?}", it.keyword())
            }
            Some(declaration) => declaration.keyword(),
            None => self.to_string(),
        }
    }

    /// The setting that prints as `name`.
    #[doc(hidden)]
    pub fn named(name: &str) -> Option<Self> {
        table::SETTINGS.iter().copied().find(|setting| setting.to_string() == name)
    }
}

/// The name of the method that sets it, such as `wrap_bits`. Saved profiles hold this name.
impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (at, letter) in format!("{self:?}").char_indices() {
            let gap = if at > 0 && letter.is_ascii_uppercase() { "_" } else { "" };
            write!(f, "{gap}{}", letter.to_ascii_lowercase())?;
        }
        Ok(())
    }
}
