//! The tracer's own counts of what it has lost.

use super::Map;
use super::schema::{buffer_stats, ftrace_cpu_stats, ftrace_stats, trace_stats};
use crate::Fault;
use crate::scan::protobuf::{self, Garbled};
use selftime_core::base::error::Position;
use selftime_core::base::limits::TRACKS;
use selftime_core::base::problem::{ProblemKind, Problems};

/// A count that only grows, and the first packet in which it is above zero.
#[derive(Default)]
struct Count(Option<(u64, Position)>);

impl Count {
    fn reach(&mut self, count: u64, place: Position) {
        if count > 0 {
            let (most, _) = self.0.get_or_insert((0, place));
            *most = count.max(*most);
        }
    }
}

#[derive(Default)]
pub(super) struct Loss {
    /// Chunks and packets that the service's buffers have lost.
    buffers: Count,
    /// By machine: the kernel's count when the recording began, and what has been added to it.
    kernels: Map<u32, (u64, Count)>,
}

/// The sum of some counters over each `part` of a message.
fn sum<const N: usize>(stats: &[u8], part: u64, counters: [u64; N]) -> Result<u64, Garbled> {
    let mut sum = 0;
    protobuf::for_each_field(stats, |field| {
        if field.number == part {
            let counts = protobuf::pick(field.bytes, counters)?.map(protobuf::value);
            sum = counts.into_iter().fold(sum, u64::saturating_add);
        }
        Ok::<_, Garbled>(())
    })?;
    Ok(sum)
}

impl Loss {
    /// Only the buffers belong to this recording; the other counters are the whole service's.
    pub fn take_trace_stats(&mut self, stats: &[u8], place: Position) -> Result<(), Garbled> {
        use buffer_stats::*;
        let counters = [CHUNKS_OVERWRITTEN, CHUNKS_DISCARDED, TRACE_WRITER_PACKET_LOSS];
        self.buffers.reach(sum(stats, trace_stats::BUFFER_STATS, counters)?, place);
        Ok(())
    }

    /// The kernel may have lost events before the recording, so only the growth counts.
    pub fn take_ftrace_stats(
        &mut self,
        machine: u32,
        stats: &[u8],
        place: Position,
    ) -> Result<(), Fault> {
        use ftrace_cpu_stats::*;
        let lost = sum(stats, ftrace_stats::CPU_STATS, [OVERRUN, COMMIT_OVERRUN, DROPPED_EVENTS])?;
        let [phase] = protobuf::pick(stats, [ftrace_stats::PHASE])?.map(protobuf::value);
        match (phase, self.kernels.get_mut(&machine)) {
            (ftrace_stats::START_OF_TRACE, None) => {
                self.kernels.insert(machine, (lost, Count::default()));
            }
            (ftrace_stats::END_OF_TRACE, Some((before, count))) => {
                count.reach(lost.saturating_sub(*before), place);
            }
            _ => {}
        }
        Ok(TRACKS.check(self.kernels.len())?)
    }

    /// Where no call comes from the kernel's events, losing some of those loses none.
    pub fn report(self, problems: &mut Problems, has_marks: bool) {
        let kernels = self.kernels.into_values().map(|(_, count)| count).filter(|_| has_marks);
        for (count, place) in kernels.chain([self.buffers]).filter_map(|count| count.0) {
            problems.report_many(ProblemKind::LostEvents, place, count);
        }
    }
}
