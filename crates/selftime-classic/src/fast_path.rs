//! The fast path, for a sound entry in its usual spelling: `12:start:345`. It reads eight bytes at a
//! time, and does not branch on whether the entry is a start or an end.

use crate::entry::Stamp;
use crate::walk::unsigned;
use crate::{Call, MOST_OPEN_CALLS, Solver};

/// So many digits always fit a tick.
const MOST_DIGITS: usize = 18;

/// Eight times the digit 0.
const ZEROS: u64 = 0x3030_3030_3030_3030;

/// Each keyword at the end of a word, and the bits of the word that it leaves.
const KEYWORDS: [(u64, u64); 2] =
    [(u64::from_le_bytes(*b"\0:start:"), 8), (u64::from_le_bytes(*b"\0\0\0:end:"), 24)];

impl Solver {
    /// Takes the entry and says so, or else leaves it to the plain path.
    #[inline(always)]
    pub(crate) fn take_usual(&mut self, text: &[u8], entry: u64) -> bool {
        let Some((function, stamp)) = parse_usual(text) else { return false };
        let stack = &self.walk.stack;
        let closes_top = stack.last().is_some_and(|top| top.function == function);
        let is_sound = (closes_top | !stamp.is_end)
            & (function < self.walk.self_times.len())
            & (stack.len() < MOST_OPEN_CALLS)
            & stamp.may_follow(self.previous, true);
        if is_sound {
            self.previous = stamp;
            self.walk.credit_top(unsigned(stamp.tick + i64::from(stamp.is_end)));
            push_or_pop(&mut self.walk.stack, Call { function, entry }, stamp.is_end);
        }
        is_sound
    }
}

/// Pushes `item`, or else pops the top of a stack that has one. It does not branch on which,
/// since a processor cannot predict whether a start or an end comes next.
#[inline(always)]
fn push_or_pop<T: Copy>(stack: &mut Vec<T>, item: T, pops: bool) {
    stack.push(item);
    stack.truncate(stack.len() - 2 * usize::from(pops));
}

/// The id and the stamp, if the id has at most 7 digits.
#[inline(always)]
fn parse_usual(text: &[u8]) -> Option<(usize, Stamp)> {
    let word_before = |end: usize| Some(u64::from_le_bytes(*text.get(..end)?.last_chunk()?));
    let head = word_before(8)? ^ ZEROS;
    let id_length =
        Some(over_nine(head).trailing_zeros() as usize / 8).filter(|it| (1..8).contains(it))?;

    // The keyword may lie within the last eight bytes, so the word that holds it may start earlier.
    let keyword_end = text.len().min(id_length + 8);
    let keyword = word_before(keyword_end)? >> (8 * (id_length + 8 - keyword_end));
    // One bit tells the first letter of `end` from that of `start`.
    let is_end = keyword >> 12 & 1 == 0;
    let (spelling, unused_bits) = KEYWORDS[usize::from(is_end)];
    let digits = text.len().wrapping_sub(id_length + 7 - 2 * usize::from(is_end));
    if keyword << unused_bits != spelling || !(1..=MOST_DIGITS).contains(&digits) {
        return None;
    }
    let low = (word_before(text.len())? ^ ZEROS) & u64::MAX << (64 - 8 * digits.min(8));
    if over_nine(low) != 0 {
        return None;
    }
    let mut tick = eight_digits(low);
    if digits > 8 {
        let high = &text[text.len() - digits..text.len() - 8];
        let digit = |byte: &u8| byte.is_ascii_digit().then(|| u64::from(byte - b'0'));
        tick += 100_000_000 * high.iter().try_fold(0, |sum, byte| Some(10 * sum + digit(byte)?))?;
    }
    let id = eight_digits(head << (64 - 8 * id_length));
    Some((id as usize, Stamp { tick: tick as i64, is_end }))
}

/// The top bit of each byte that is over 9.
#[inline(always)]
fn over_nine(bytes: u64) -> u64 {
    (((bytes & 0x7F7F_7F7F_7F7F_7F7F) + 0x7676_7676_7676_7676) | bytes) & 0x8080_8080_8080_8080
}

/// The number whose digits are these bytes, each from 0 to 9, the first in the lowest.
#[inline(always)]
pub fn eight_digits(digits: u64) -> u64 {
    let pairs = digits.wrapping_mul(10 << 8 | 1) >> 8;
    let fours = (pairs & 0x00FF_00FF_00FF_00FF).wrapping_mul(100 << 16 | 1) >> 16;
    (fours & 0x0000_FFFF_0000_FFFF).wrapping_mul(10_000 << 32 | 1) >> 32
}

#[cfg(test)]
mod tests {
    use crate::{Error, Solver, exclusive_time};

    fn plainly(n: usize, logs: &[Vec<u8>]) -> Result<Vec<u64>, Error> {
        let mut solver = Solver::new(n)?;
        for (index, text) in (0..).zip(logs) {
            solver.take(str::from_utf8(text).unwrap(), index)?;
        }
        solver.finish()
    }

    #[test]
    fn the_fast_path_agrees_with_the_plain_one() {
        let (mut random, mut answers) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..20_000 {
            let [outer, inner] = [(); 2].map(|()| random.u32(..1000) >> random.u32(..10));
            let mut tick = random.u64(..) >> random.u32(..64);
            let entries = [(outer, "start"), (inner, "start"), (inner, "end"), (outer, "end")];
            let mut logs = entries.map(|(id, kind)| {
                tick = tick.saturating_add(random.u64(..3));
                format!("{id:0width$}:{kind}:{tick}", width = random.usize(..10)).into_bytes()
            });
            let (entry, mark) =
                (&mut logs[random.usize(..4)], random.choice(*b"09:/ -+dtSE").unwrap());
            match (random.usize(..entry.len()), random.u8(..6)) {
                (at, 0) => entry[at] = mark,
                (at, 1) => entry.insert(at, mark),
                (at, 2) => drop(entry.remove(at)),
                _ => {}
            }
            let fast = exclusive_time(900, logs.iter().map(|it| str::from_utf8(it).unwrap()));
            answers += usize::from(fast.is_ok());
            assert_eq!(fast, plainly(900, &logs));
        }
        assert!(answers > 5000);
    }
}
