//! A body of named sections, to which a later release can add its own without a new version.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{corrupted, unknown};
use crate::base::error::{Error, Result};

/// What a release does that does not know a section.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) enum IfUnknown {
    /// The rest is true without it.
    Skip,
    /// It changes what the rest means.
    Refuse,
}

#[derive(Serialize, Deserialize)]
struct Section<Content> {
    if_unknown: IfUnknown,
    content: Content,
}

/// The one value that fills `bytes`.
pub(super) fn parse<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<T> {
    match postcard::take_from_bytes(bytes) {
        Ok((value, [])) => Ok(value),
        _ => Err(corrupted()),
    }
}

fn append(value: &impl Serialize, bytes: Vec<u8>) -> Result<Vec<u8>> {
    postcard::to_extend(value, bytes)
        .map_err(|error| Error::usage(format!("cannot save the profile: {error}")))
}

#[derive(Default)]
pub(super) struct Writer(BTreeMap<&'static str, Section<Vec<u8>>>);

impl Writer {
    /// `None` writes no section, so that only the profiles that use a feature need a release that
    /// knows it.
    pub fn put(
        &mut self,
        name: &'static str,
        if_unknown: IfUnknown,
        value: Option<impl Serialize>,
    ) -> Result<()> {
        if let Some(value) = value {
            self.0.insert(name, Section { if_unknown, content: append(&value, Vec::new())? });
        }
        Ok(())
    }

    /// Appends the sections to `head`, by name.
    pub fn finish(self, head: Vec<u8>) -> Result<Vec<u8>> {
        append(&self.0, head)
    }
}

/// The sections that have not been taken yet.
pub(super) struct Reader<'a>(BTreeMap<&'a str, Section<&'a [u8]>>);

impl<'a> Reader<'a> {
    pub fn new(body: &'a [u8]) -> Result<Self> {
        parse(body).map(Self)
    }

    pub fn take<T: Deserialize<'a>>(&mut self, name: &str) -> Result<Option<T>> {
        self.0.remove(name).map(|section| parse(section.content)).transpose()
    }

    /// An absent list is empty, and an absent number is 0.
    pub fn take_or_default<T: Deserialize<'a> + Default>(&mut self, name: &str) -> Result<T> {
        self.take(name).map(Option::unwrap_or_default)
    }

    /// Whether there is this section, whose presence is all that it says.
    pub fn take_flag(&mut self, name: &str) -> Result<bool> {
        Ok(self.take::<()>(name)?.is_some())
    }

    /// What is left is unknown to this release.
    pub fn finish(self) -> Result<()> {
        let needed = self.0.iter().find(|(_, it)| matches!(it.if_unknown, IfUnknown::Refuse));
        needed.map_or(Ok(()), |(name, _)| Err(unknown("section", name)))
    }
}
