//! A stream that threads read one at a time, without keeping it waiting or spinning.
//!
//! Inflating a block takes longer than parsing it, so the stream sets the pace, and must not stand
//! still while a thread wakes up. A thread that has read a block therefore hands it to any that
//! sleeps, and reads on. Where none sleeps, it keeps the block, which is in its own cache.

use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, PoisonError};

use crate::base::threads::lock;

pub(super) struct Relay<Stream, Block> {
    stream: Mutex<Stream>,
    state: Mutex<State<Block>>,
    has_changed: Condvar,
}

struct State<Block> {
    is_being_read: bool,
    /// Each sleeping thread has left its buffer here, unless a block is ready for it.
    buffers: Vec<Vec<u8>>,
    ready: VecDeque<Block>,
}

/// Lets another thread read, however this one stops.
struct Reading<'a, Stream, Block>(&'a Relay<Stream, Block>);

impl<Stream, Block> Drop for Reading<'_, Stream, Block> {
    fn drop(&mut self) {
        lock(&self.0.state).is_being_read = false;
        self.0.has_changed.notify_all();
    }
}

impl<Stream, Block> Relay<Stream, Block> {
    pub fn new(stream: Stream) -> Self {
        let state = State { is_being_read: false, buffers: Vec::new(), ready: VecDeque::new() };
        Self { stream: Mutex::new(stream), state: Mutex::new(state), has_changed: Condvar::new() }
    }

    /// Trades a buffer for a block. `read` fills a buffer, or says that the stream is over.
    pub fn next(
        &self,
        buffer: Vec<u8>,
        read: impl Fn(&mut Stream, Vec<u8>) -> Option<Block>,
    ) -> Option<Block> {
        let mut state = lock(&self.state);
        state.buffers.push(buffer);
        let waiting =
            self.has_changed.wait_while(state, |it| it.is_being_read && it.ready.is_empty());
        let mut state = waiting.unwrap_or_else(PoisonError::into_inner);
        if let Some(block) = state.ready.pop_front() {
            return Some(block);
        }
        state.is_being_read = true;
        let mut buffer = state.buffers.pop().unwrap_or_default();
        drop(state);
        let (_reading, mut stream) = (Reading(self), lock(&self.stream));
        loop {
            let block = read(&mut stream, buffer)?;
            let mut state = lock(&self.state);
            let Some(of_sleeper) = state.buffers.pop() else { return Some(block) };
            state.ready.push_back(block);
            drop(state);
            self.has_changed.notify_one();
            buffer = of_sleeper;
        }
    }
}
