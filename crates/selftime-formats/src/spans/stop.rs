//! Why a document of JSON or a message of protobuf cannot be read on.

use selftime_core::base::error::Error;

pub(super) enum Stop {
    /// The input ends too early.
    Cut,
    /// What comes next is not what should.
    Invalid,
    /// A bracket opens where none should, as where a writer has crashed and begun a new document.
    Interrupted,
    Failed(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

pub(super) type Step<T = ()> = Result<T, Stop>;
