//! A part of a profile that only a walk over traced calls can give.

use super::not_gathered;
use crate::base::error::{Error, Result};
use crate::base::message::Setting;

#[derive(Clone, Debug, Default)]
pub enum Gathered<T> {
    #[default]
    Unasked,
    /// It was asked for, but some input does not hold it.
    Lacking,
    Some(T),
}

impl<T> Gathered<T> {
    /// Records that it was asked for, whether or not the inputs have given it.
    pub fn ask(&mut self, is_asked: bool) {
        if is_asked && matches!(self, Self::Unasked) {
            *self = Self::Lacking;
        }
    }

    pub fn as_mut(&mut self) -> Option<&mut T> {
        if let Self::Some(value) = self { Some(value) } else { None }
    }

    /// The outer option says whether it was asked for, the inner whether it is there.
    pub fn to_options<U>(&self, convert: impl FnOnce(&T) -> U) -> Option<Option<U>> {
        match self {
            Self::Unasked => None,
            Self::Lacking => Some(None),
            Self::Some(value) => Some(Some(convert(value))),
        }
    }

    pub fn from_options<U>(
        options: Option<Option<U>>,
        convert: impl FnOnce(U) -> Result<T>,
    ) -> Result<Self> {
        Ok(match options {
            None => Self::Unasked,
            Some(None) => Self::Lacking,
            Some(Some(value)) => Self::Some(convert(value)?),
        })
    }

    /// A sum has it only if both parts do.
    pub fn merge(self, other: Self, add: impl FnOnce(&mut T, T) -> Result<()>) -> Result<Self> {
        Ok(match (self, other) {
            (Self::Some(mut ours), Self::Some(theirs)) => {
                add(&mut ours, theirs)?;
                Self::Some(ours)
            }
            (Self::Lacking, _) | (_, Self::Lacking) => Self::Lacking,
            _ => Self::Unasked,
        })
    }

    /// `lacking` words the error for an input that does not hold it.
    pub fn get(&self, what: &str, setting: Setting, lacking: impl FnOnce() -> Error) -> Result<&T> {
        match self {
            Self::Some(value) => Ok(value),
            Self::Lacking => Err(lacking()),
            Self::Unasked => Err(not_gathered(what, setting)),
        }
    }
}

impl<T> From<Option<T>> for Gathered<T> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Unasked, Self::Some)
    }
}
