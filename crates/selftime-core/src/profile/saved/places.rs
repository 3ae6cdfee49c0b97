//! The places of functions and of running lines. These structs never change.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::base::identity::{Identity, Place};

#[derive(Default, Serialize, Deserialize)]
pub(super) struct SavedPlaces<'a> {
    /// Of files and objects.
    #[serde(borrow)]
    paths: Vec<&'a str>,
    /// The index of a row and of its key; the name; the file, line, column and object.
    #[serde(borrow)]
    values: Vec<(u32, u32, &'a str, [u32; 4])>,
}

impl<'a> SavedPlaces<'a> {
    /// `rows` has each row's value for each key. `None` if none has a place.
    pub fn of(rows: &[Vec<&'a str>]) -> Option<Self> {
        let (mut saved, mut indices) = (Self::default(), HashMap::new());
        for (row, values) in (0..).zip(rows) {
            for (key, value) in (0..).zip(values) {
                let Some(Identity { name, place }) = Identity::placed(value) else { continue };
                let [file, object] = [place.file, place.object].map(|path| {
                    *indices.entry(path).or_insert_with(|| {
                        saved.paths.push(path);
                        saved.paths.len() as u32 - 1
                    })
                });
                saved.values.push((row, key, name, [file, place.line, place.column, object]));
            }
        }
        Some(saved).filter(|it| !it.values.is_empty())
    }

    /// The values that have a place, each with the index of its row and of its key, in that order.
    /// `None` stands for one that refers to no path.
    pub fn values(&self) -> impl Iterator<Item = ((usize, usize), Option<Identity<'a>>)> {
        self.values.iter().map(|&(row, key, name, [file, line, column, object])| {
            let paths = self.paths.get(file as usize).zip(self.paths.get(object as usize));
            let place = paths.map(|(&file, &object)| Place { file, line, column, object });
            ((row as usize, key as usize), place.map(|place| Identity { name, place }))
        })
    }
}
