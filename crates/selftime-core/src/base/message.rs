//! Text for users that may mention a setting, which each interface calls by a name of its own.

use std::fmt;

pub use crate::base::settings::Setting;

/// A sentence for users. It prints each [`Setting`] as the method that sets it; a program with
/// flags or menus of its own can [name them](Self::naming) in its way.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Message {
    text: String,
    /// Each with the offset in `text` at which it stands.
    settings: Vec<(usize, Setting)>,
}

impl Message {
    /// The text, with `name` asked what to call each setting.
    pub fn naming(&self, name: impl Fn(Setting) -> String) -> String {
        let mut text = self.text.clone();
        self.settings.iter().rev().for_each(|&(at, setting)| text.insert_str(at, &name(setting)));
        text
    }

    /// Each stretch of text with the setting that follows it; none follows the last.
    #[doc(hidden)]
    pub fn parts(&self) -> impl Iterator<Item = (&str, Option<Setting>)> {
        let ends = self.settings.iter().map(|&(at, setting)| (at, Some(setting)));
        ends.chain([(self.text.len(), None)]).scan(0, |start, (end, setting)| {
            Some((&self.text[std::mem::replace(start, end)..end], setting))
        })
    }

    #[doc(hidden)]
    pub fn replace(&self, old: &str, new: &str) -> Self {
        self.parts().fold(Self::default(), |message, (text, setting)| {
            message.and(text.replace(old, new)).and(setting.map(Self::from).unwrap_or_default())
        })
    }

    #[doc(hidden)]
    pub fn and(mut self, more: impl Into<Self>) -> Self {
        let (more, length) = (more.into(), self.text.len());
        self.settings.extend(more.settings.iter().map(|&(at, setting)| (length + at, setting)));
        self.text += &more.text;
        self
    }
}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.naming(|setting| format!("`{setting}`")))
    }
}

impl From<String> for Message {
    fn from(text: String) -> Self {
        Self { text, settings: Vec::new() }
    }
}

impl From<&str> for Message {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<Setting> for Message {
    fn from(setting: Setting) -> Self {
        Self { text: String::new(), settings: vec![(0, setting)] }
    }
}

/// Joins texts, settings and messages: `message!["use ", Setting::WrapBits]`.
#[macro_export]
#[doc(hidden)]
macro_rules! message_of_parts {
    ($($part:expr),+ $(,)?) => {
        $crate::base::message::Message::default()$(.and($part))+
    };
}
pub use message_of_parts as message;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_interface_names_the_settings_in_its_way() {
        let message =
            message!["é{} ", Setting::WrapBits, Setting::Hide, message![" ", Setting::Jobs]];
        assert_eq!(message.to_string(), "é{} `wrap_bits``hide` `jobs`");
        assert_eq!(message.naming(|it| format!("-{it}")), "é{} -wrap_bits-hide -jobs");
    }
}
