//! Small numbers that stand for things, each kind with a type of its own so that they never mix.

use std::ops::{Index, IndexMut};

use bytemuck::{Pod, Zeroable};

/// An index into a table.
pub trait Id: Copy {
    fn new(index: usize) -> Self;

    fn index(self) -> usize;

    /// The ids of a table of this length.
    fn all(length: usize) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator + Clone {
        (0..length).map(Self::new)
    }
}

impl Id for usize {
    fn new(index: usize) -> Self {
        index
    }

    fn index(self) -> usize {
        self
    }
}

macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
        #[repr(transparent)]
        pub struct $name(pub u32);

        impl Id for $name {
            #[inline(always)]
            fn new(index: usize) -> Self {
                Self(index as u32)
            }

            #[inline(always)]
            fn index(self) -> usize {
                self.0 as usize
            }
        }

        id!(indexes $name, [T]);
        id!(indexes $name, Vec<T>);
    };
    (indexes $name:ident, $table:ty) => {
        impl<T> Index<$name> for $table {
            type Output = T;

            #[inline(always)]
            fn index(&self, id: $name) -> &T {
                &self[id.index()]
            }
        }

        impl<T> IndexMut<$name> for $table {
            #[inline(always)]
            fn index_mut(&mut self, id: $name) -> &mut T {
                &mut self[id.index()]
            }
        }
    };
}

id! {
    /// A name as the events of one file spell it, with the values that grouping adds to it.
    SymbolId
}

id! {
    /// A row of a profile: a function, or whatever else the profile is grouped by.
    RowId
}

id! {
    /// A thread of one file, or whatever else has a stack of its own.
    TrackId
}
