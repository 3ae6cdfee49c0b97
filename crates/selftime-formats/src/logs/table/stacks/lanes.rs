//! Requests that overlap on a thread each need a track. They take turns on a few, called lanes, so
//! that the number of tracks does not grow with the number of requests.

use std::collections::VecDeque;

use selftime_core::base::error::Result;
use selftime_core::base::ids::{Id, TrackId};
use selftime_core::base::names::Shared;
use selftime_core::collect::Tracks;

pub(super) struct Lanes {
    tracks: Shared<Tracks>,
    /// By thread: the free lanes with the times from which they are, in order.
    free: Vec<VecDeque<(i64, TrackId)>>,
    pub has_reused: bool,
}

impl Lanes {
    pub fn new(tracks: Shared<Tracks>) -> Self {
        Self { tracks, free: Vec::new(), has_reused: false }
    }

    /// A lane of `thread` that has nothing after `start`.
    pub fn take(&mut self, thread: TrackId, start: i64) -> Result<TrackId> {
        let free = self.free.get_mut(thread.index());
        let fitting = free.and_then(|free| match free.back() {
            Some(&(since, _)) if since <= start => free.pop_back(),
            _ => free.remove(free.partition_point(|it| it.0 <= start).checked_sub(1)?),
        });
        if let Some((_, lane)) = fitting {
            self.has_reused = true;
            return Ok(lane);
        }
        let mut tracks = self.tracks.lock();
        let (number, like) = (tracks.len().to_le_bytes(), tracks.get(thread).clone());
        tracks.find_or_add(&[b"lane", &number], || like)
    }

    pub fn give_back(&mut self, thread: TrackId, lane: TrackId, since: i64) {
        if thread.index() >= self.free.len() {
            self.free.resize_with(thread.index() + 1, VecDeque::new);
        }
        let free = &mut self.free[thread];
        match free.back() {
            Some(last) if last.0 > since => {
                free.insert(free.partition_point(|it| it.0 <= since), (since, lane));
            }
            _ => free.push_back((since, lane)),
        }
    }
}
