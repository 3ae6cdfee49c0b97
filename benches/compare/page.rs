//! How long a reader waits on a page with 100,000 rows.

use std::fs;

use crate::Result;
use crate::measure::{SELFTIME, directory};
use crate::record::{PROGRAMS, shell};

pub fn suite() -> Result<()> {
    let call = |id: u64| format!("f{id}:start:{}\nf{id}:end:{}\n", id * 100, id * 100 + id % 89);
    fs::write(directory()?.join("rows.log"), (0..100_000).map(call).collect::<String>())?;
    let script = format!(
        "'{SELFTIME}' export rows.log -o rows.html
        CHROMIUM=$(command -v chromium) node '{PROGRAMS}/page.mjs' rows.html"
    );
    println!("\n### A page with 100,000 rows, in Chromium\n\n| | until drawn |\n|---|--:|");
    print!("{}", shell(&directory()?, &script)?);
    Ok(())
}
