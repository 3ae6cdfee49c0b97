//! The same trace as it is, in gzip and in zstd.

use std::fs::File;
use std::io;

use flate2::Compression;
use flate2::write::GzEncoder;

use crate::Result;
use crate::generate;
use crate::measure::{Contender, megabytes, print, race, size_of};
use crate::suites::check;

pub fn suite() -> Result<()> {
    for shape in ["log", "x-by-end"] {
        let trace = generate::trace(shape, megabytes())?;
        let plain = &trace.path;
        let (gzip, zstd) = (gzip(plain)?, zstd(plain)?);
        let mut contenders = Vec::new();
        for (label, path) in [("gzip", &gzip), ("zstd", &zstd), ("plain", plain)] {
            contenders.push(Contender::selftime(&format!("{label}, {}", size_of(path)?), &[path]));
        }
        let results = race(&contenders)?;
        results.iter().try_for_each(|result| check(&trace, result))?;
        print(&format!("{shape}, compressed"), &results);
        [gzip, zstd].iter().try_for_each(std::fs::remove_file)?;
    }
    Ok(())
}

/// As the `gzip` command does by default.
fn gzip(plain: &str) -> Result<String> {
    let path = format!("{plain}.gz");
    let mut encoder = GzEncoder::new(File::create(&path)?, Compression::default());
    io::copy(&mut File::open(plain)?, &mut encoder)?;
    encoder.finish()?.sync_all()?;
    Ok(path)
}

/// As the `zstd` command does by default.
fn zstd(plain: &str) -> Result<String> {
    let path = format!("{plain}.zst");
    let mut encoder = zstd::Encoder::new(File::create(&path)?, zstd::DEFAULT_COMPRESSION_LEVEL)?;
    encoder.include_checksum(true)?;
    io::copy(&mut File::open(plain)?, &mut encoder)?;
    encoder.finish()?.sync_all()?;
    Ok(path)
}
