//! What is wrong with a classic log, with the fixes that only this library has.

use selftime_classic::Fault;

use super::error::{Error, ErrorKind, Position};
use super::message::{Setting, message};

impl From<Fault> for Error {
    #[cold]
    fn from(fault: Fault) -> Self {
        let fix = match fault {
            Fault::SharedTick(tick) => message![
                format!("if an end means the instant {tick} itself, as from a real clock, use "),
                Setting::ExclusiveEnds
            ],
            Fault::Backwards(..) => {
                message![fault.fix(), "; for a counter that overflows, use ", Setting::WrapBits]
            }
            Fault::NotWhole(_) => {
                message![fault.fix(), "; ", Setting::TimeUnit, " says how long one is"]
            }
            _ => fault.fix().into(),
        };
        let kind = match fault {
            Fault::TooManyFunctions | Fault::TooDeep | Fault::OutOfMemory => ErrorKind::Limit,
            _ => ErrorKind::Malformed,
        };
        Self::new(kind, fault.to_string()).with_fix(fix)
    }
}

impl From<selftime_classic::Error> for Error {
    fn from(classic: selftime_classic::Error) -> Self {
        let mut error = Self::from(classic.fault);
        if let Some(index) = classic.entry {
            error = error.at(Position::Entry(index));
        }
        match classic.excerpt {
            Some((text, fault)) => error.showing(text.as_bytes(), fault),
            None => error,
        }
    }
}
