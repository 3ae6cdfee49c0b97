//! Samples that are added up by stack before they count, so that negative ones can be subtracted.

use super::labels::Labels;
use super::locations::Stacks;
use super::values::Weight;
use crate::samples::Map;
use selftime_core::base::error::Result;
use selftime_core::base::ids::SymbolId;
use selftime_core::base::limits::{self, add};
use selftime_core::base::names::Names;
use selftime_core::base::note::NoteKind;
use selftime_core::collect::Samples;
use selftime_core::profile::Tally;

const BELOW_ZERO: NoteKind = NoteKind {
    name: "below-zero",
    words: |note| {
        let way_out = "to see what has shrunk, compare the two profiles themselves";
        format!("{} function(s) add up to less than nothing; {way_out}", note.count).into()
    },
};

/// By list of numbers: its positive weights, and the size of its negative ones.
#[derive(Default)]
pub(super) struct Merged {
    lists: Names<usize>,
    weights: Vec<(Tally, u64)>,
    key: Vec<u8>,
}

impl Merged {
    /// A sample, with the ids of its locations and its set of labels.
    pub fn add(&mut self, ids: &[u64], labels: SymbolId, weight: Weight) -> Result<()> {
        let weights = match weight {
            Weight::Positive(tally) => (tally, 0),
            Weight::Negative(size) => (Tally::default(), size),
        };
        self.add_to_list(&mut [labels.0.into()].into_iter().chain(ids.iter().copied()), weights)
    }

    fn add_to_list(
        &mut self,
        list: &mut dyn Iterator<Item = u64>,
        (positive, negative): (Tally, u64),
    ) -> Result<()> {
        self.key.clear();
        self.key.extend(list.flat_map(u64::to_le_bytes));
        let index = self.lists.intern(&self.key)?;
        limits::lengthen(&mut self.weights, index + 1, Default::default())?;
        let sums = &mut self.weights[index];
        sums.1 = add(sums.1, negative)?;
        sums.0.add(positive)
    }

    fn iter(&self) -> impl Iterator<Item = (Vec<u64>, (Tally, u64))> {
        self.weights.iter().enumerate().map(|(index, &weights)| {
            let numbers = self.lists.bytes(index).as_chunks().0.iter();
            (numbers.map(|&bytes| u64::from_le_bytes(bytes)).collect(), weights)
        })
    }

    pub fn add_to(
        self,
        samples: &mut Samples<'_>,
        stacks: &mut Stacks<'_>,
        labels: &mut Labels<'_>,
    ) -> Result<()> {
        // Stacks of different locations may be the same stack of functions.
        let has_negative = self.weights.iter().any(|&(_, negative)| negative > 0);
        let mut by_function = Self::default();
        for (list, weights) in self.iter() {
            let stack = labels.attach(SymbolId(list[0] as u32), stacks.of(&list[1..])?)?;
            if has_negative {
                by_function.add_to_list(&mut stack.iter().map(|it| it.0.into()), weights)?;
            } else {
                samples.add(stack.iter().rev().copied(), weights.0)?;
            }
        }
        samples.has_counts &= !has_negative;
        by_function.subtract(samples)
    }

    /// No stack can weigh less than nothing. What one lacks is taken from the others with the same
    /// innermost function, so that self times are right.
    fn subtract(&self, samples: &mut Samples<'_>) -> Result<()> {
        let mut debts = Map::<_, u64>::default();
        for (stack, (positive, negative)) in self.iter() {
            let debt = debts.entry(stack.first().copied()).or_default();
            *debt = add(*debt, negative.saturating_sub(positive.sum))?;
        }
        for (stack, (positive, negative)) in self.iter() {
            let (net, debt) = (
                positive.sum.saturating_sub(negative),
                debts.entry(stack.first().copied()).or_default(),
            );
            let paid = net.min(*debt);
            *debt -= paid;
            let stack = stack.iter().rev().map(|&symbol| SymbolId(symbol as u32));
            samples.add(stack, Tally::of_one(net - paid))?;
        }
        samples.notes.add(BELOW_ZERO, debts.values().filter(|&&debt| debt > 0).count() as u64);
        Ok(())
    }
}
