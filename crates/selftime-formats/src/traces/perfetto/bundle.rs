//! An `FtraceEventBundle`: kernel events of one CPU. Only its atrace marks are calls.

use std::ops::Range;

use super::schema::{ftrace_bundle, ftrace_event, print_event};
use crate::Fault;
use crate::scan::protobuf::{self, Garbled};
use crate::traces::atrace::Mark;
use selftime_core::base::error::Result;
use selftime_core::base::ids::SymbolId;
use selftime_core::order::{ANY_NAME, Kind};

#[derive(Default)]
pub(super) struct Bundle {
    pub cpu: u64,
    pub has_lost_events: bool,
    pub clock: u64,
    /// Readings of the bundle's clock and of the boot clock at one moment.
    pub ftrace_timestamp: Option<u64>,
    pub boot_timestamp: Option<u64>,
    /// The time up to which this CPU's earlier bundles go.
    pub previous_end: Option<u64>,
    pub marks: Vec<TimedMark>,
    pub texts: Vec<u8>,
    pub garbled_events: u64,
}

pub(super) struct TimedMark {
    pub timestamp: u64,
    pub tid: i64,
    pub content: Content,
}

pub(super) enum Content {
    /// `pid` is zero where the mark does not say it.
    Edge { kind: Kind, symbol: SymbolId, pid: i64 },
    /// Any other mark, as its place in `texts`.
    Text(Range<usize>),
}

impl Bundle {
    pub fn decode(
        bytes: &[u8],
        mut symbol_of: impl FnMut(&[u8]) -> Result<SymbolId>,
    ) -> Result<Self, Fault> {
        use ftrace_bundle::*;
        let mut bundle = Self::default();
        let decoded = protobuf::for_each_field(bytes, |field| {
            match field.number {
                EVENT => match print(field.bytes) {
                    Ok(Some((at, text))) => bundle.add_mark(at, text, &mut symbol_of)?,
                    Ok(None) => {}
                    Err(Garbled) => bundle.garbled_events += 1,
                },
                CPU => bundle.cpu = field.value,
                LOST_EVENTS => bundle.has_lost_events = field.value != 0,
                FTRACE_CLOCK => bundle.clock = field.value,
                FTRACE_TIMESTAMP => bundle.ftrace_timestamp = Some(field.value),
                BOOT_TIMESTAMP => bundle.boot_timestamp = Some(field.value),
                LAST_READ_EVENT_TIMESTAMP | PREVIOUS_BUNDLE_END_TIMESTAMP => {
                    bundle.previous_end = Some(field.value);
                }
                _ => {}
            }
            Ok(())
        });
        match decoded {
            Ok(()) => {}
            Err(Fault::Unusable(())) => bundle.garbled_events += 1,
            Err(failed) => return Err(failed),
        }
        Ok(bundle)
    }

    fn add_mark(
        &mut self,
        [timestamp, tid]: [u64; 2],
        text: &[u8],
        symbol_of: impl FnOnce(&[u8]) -> Result<SymbolId>,
    ) -> Result<()> {
        let edge = |kind, symbol, pid| {
            let pid = str::from_utf8(pid).ok().and_then(|pid| pid.parse().ok()).unwrap_or(0);
            Content::Edge { kind, symbol, pid }
        };
        let content = match Mark::parse(text) {
            Mark::Begin { pid, name } => edge(Kind::Begin, symbol_of(name)?, pid),
            Mark::End { pid } => edge(Kind::End, ANY_NAME, pid),
            _ => {
                self.texts.extend_from_slice(text);
                Content::Text(self.texts.len() - text.len()..self.texts.len())
            }
        };
        self.marks.push(TimedMark { timestamp, tid: tid as i64, content });
        Ok(())
    }
}

/// A timestamp and a thread, and the text.
type Print<'a> = ([u64; 2], &'a [u8]);

/// `None` for any other kind of event.
#[inline(always)]
fn print(event: &[u8]) -> Result<Option<Print<'_>>, Garbled> {
    use ftrace_event::*;
    let [timestamp, tid, Some(print)] = protobuf::pick(event, [TIMESTAMP, PID, PRINT])? else {
        return Ok(None);
    };
    let [text] = protobuf::pick(print.bytes, [print_event::BUF])?;
    Ok(Some(([timestamp, tid].map(protobuf::value), protobuf::bytes(text))))
}
