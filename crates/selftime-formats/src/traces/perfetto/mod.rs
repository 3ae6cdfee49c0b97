//! Perfetto's protobuf: a stream of `TracePacket`s.
//!
//! What a packet means depends on those before it, so a block of packets goes through three steps:
//!
//! ```text
//! side by side   inflate and decode                         blocks.rs, fast_path.rs
//! in order       follow sequences, clocks and tracks        reader.rs
//! side by side   sort and pack the events
//! ```

mod arguments;
mod blocks;
mod bundle;
mod clocks;
mod fast_path;
mod held;
mod id_map;
mod kernel;
mod loss;
mod packet;
mod reader;
pub mod schema;
mod sequence;
mod shapes;
mod slices;
mod switches;
mod thread_time;
mod threads;
mod tracks;

use self::packet::header;
use self::reader::Reader;
use crate::scan::protobuf::{self, Garbled};
use crate::{Context, Fault, Head, Likeness};
use selftime_core::base::error::Result;
use selftime_core::collect::Collector;
use selftime_core::input::Source;

type Map<K, V> = hashbrown::HashMap<K, V, foldhash::fast::RandomState>;

impl From<Garbled> for Fault {
    fn from(_: Garbled) -> Self {
        Self::Unusable(())
    }
}

/// There is no magic number, and text may start with the same byte: a line break.
pub(crate) fn resembles(head: &Head<'_>) -> Likeness {
    let (mut rest, mut packets) = (head.bytes, 0);
    while packets < 8 && !rest.is_empty() {
        let Some((start, length)) = header(rest) else { return Likeness::of(false, packets > 1) };
        let Some((packet, after)) = rest[start..].split_at_checked(length) else { break };
        if protobuf::pick(packet, []).is_err() {
            return Likeness::of(false, packets > 1);
        }
        (rest, packets) = (after, packets + 1);
    }
    let is_binary = head.bytes.iter().take(1024).any(|&byte| byte < b'\t')
        || head.bytes.utf8_chunks().nth(1).is_some();
    Likeness::of(
        (is_binary && (packets > 0 || !head.is_all))
            || (packets > 1 && !head.bytes.trim_ascii().is_empty() && rest.is_empty()),
        is_binary,
    )
}

pub(crate) fn read<'a>(source: &mut Source<'_>, context: Context<'a>) -> Result<Collector<'a>> {
    let mut reader = Reader::new(context.options);
    if context.options.resources.fast_paths {
        blocks::read(source, &mut reader)?;
    }
    // The blocks leave only a broken or cut packet. Without fast paths, this reads everything.
    reader.take_stream(source, false)?;
    Ok(reader.finish()?.into())
}
