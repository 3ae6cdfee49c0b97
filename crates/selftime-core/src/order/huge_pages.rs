//! Room for the runs of a long trace. Fresh memory comes from the system a page at a time, which
//! takes a sixth of the whole job unless the pages are huge.

use std::ops::Range;

use memmap2::MmapMut;

use super::run::Packed;

const CHUNK_BYTES: usize = 4 << 20;

#[derive(Default)]
pub(super) struct HugePages {
    chunks: Vec<MmapMut>,
    /// The bytes in the last chunk.
    used: usize,
}

/// Where a run lies.
pub(super) struct Spot {
    chunk: u32,
    bytes: Range<u32>,
}

impl HugePages {
    /// A trace with fewer bytes of runs is not worth a chunk.
    pub const WORTHWHILE: usize = CHUNK_BYTES;

    /// `None` if the run is too long, or the system has no chunk to give.
    pub fn add(&mut self, run: &[Packed]) -> Option<Spot> {
        let bytes =
            Some(bytemuck::cast_slice(run)).filter(|bytes| bytes.len() <= CHUNK_BYTES / 8)?;
        if self.chunks.is_empty() || self.used + bytes.len() > CHUNK_BYTES {
            let chunk = MmapMut::map_anon(CHUNK_BYTES).ok()?;
            // Small pages are only slower.
            #[cfg(target_os = "linux")]
            let _ = chunk.advise(memmap2::Advice::HugePage);
            self.chunks.push(chunk);
            self.used = 0;
        }
        let (chunk, start) = (self.chunks.len() - 1, self.used);
        self.used += bytes.len();
        self.chunks[chunk][start..self.used].copy_from_slice(bytes);
        Some(Spot { chunk: chunk as u32, bytes: start as u32..self.used as u32 })
    }

    pub fn get(&self, Spot { chunk, bytes }: &Spot) -> &[Packed] {
        bytemuck::cast_slice(
            &self.chunks[*chunk as usize][bytes.start as usize..bytes.end as usize],
        )
    }
}
