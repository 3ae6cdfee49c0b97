//! The words in which a row of the table is written.

use super::{Declaration, Group, Kind, Parsed, Repeats, Setter, Setting, Spelling, Stage};
use crate::base::options::Options;

/// The table fills in the setting, the help and the group.
const fn row(name: &'static str, shown: &'static str, kind: Kind, setter: Setter) -> Declaration {
    Declaration {
        setting: Setting::Strict,
        help: "",
        group: Group::Details,
        name,
        placeholder: shown,
        kind,
        setter,
        short: None,
        repeats: Repeats::No,
        is_common: false,
        meant_value: None,
        record: None,
    }
}

pub(super) const fn switch(
    name: &'static str,
    field: fn(&mut Options) -> &mut bool,
) -> Declaration {
    row(name, "", Kind::Switch, Setter::Switch(field))
}

pub(super) const fn value(
    name: &'static str,
    placeholder: &'static str,
    kind: Kind,
    set: fn(&mut Options, &str) -> Parsed,
) -> Declaration {
    row(name, placeholder, kind, Setter::One(set))
}

pub(super) const fn pair(
    name: &'static str,
    placeholder: &'static str,
    separator: &'static str,
    set: fn(&mut Options, &str, &str) -> Parsed,
) -> Declaration {
    row(name, placeholder, Kind::Pair(separator), Setter::Pair(set))
}

pub(super) const fn file(name: &'static str) -> Declaration {
    row(name, "FILE", Kind::Path, Setter::File)
}

impl Declaration {
    pub(super) const fn short(self, letter: char) -> Self {
        Self { short: Some(letter), ..self }
    }

    pub(super) const fn repeatable(self) -> Self {
        Self { repeats: Repeats::Yes, ..self }
    }

    pub(super) const fn with_commas(self) -> Self {
        Self { repeats: Repeats::WithCommas, ..self }
    }

    pub(super) const fn common(self) -> Self {
        Self { is_common: true, ..self }
    }

    pub(super) const fn meaning(self, value: &'static str) -> Self {
        Self { meant_value: Some(value), ..self }
    }

    /// For an option that changes figures in a way that the profile itself does not show.
    pub(super) const fn recorded(self, stage: Stage, spelling: Spelling) -> Self {
        Self { record: Some((stage, spelling)), ..self }
    }
}

/// Makes the enum `Setting` and the list of declarations. A row's comment is its help.
macro_rules! settings {
    (
        $($group:ident { $($(#[doc = $help:literal])+ $name:ident => $row:expr,)+ })+
        ; without_text_form { $($(#[doc = $about:literal])+ $other:ident,)+ }
    ) => {
        /// An option of an analyzer or a gate. Each stands for the method of the same name.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        #[allow(rustdoc::broken_intra_doc_links, reason = "the brackets are those of the help")]
        pub enum Setting {
            $($($(#[doc = $help])+ $name,)+)+
            $($(#[doc = $about])+ $other,)+
        }

        pub(super) const SETTINGS: &[Setting] = &[$($(Setting::$name,)+)+ $(Setting::$other,)+];

        pub(super) static DECLARATIONS: &[Declaration] = &[$($(Declaration {
            setting: Setting::$name,
            help: concat!($($help),+).trim_ascii(),
            group: Group::$group,
            ..$row
        },)+)+];
    };
}
pub(super) use settings;
