//! Symbols from an executable, or from the lines that `nm` prints.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek};
use std::path::Path;

use object::{
    Architecture, BinaryFormat, FileKind, Object, ObjectSection, ObjectSegment, ObjectSymbol,
    ReadCache, ReadRef, SymbolKind,
};

use selftime_core::base::error::{Error, Result};
use selftime_core::base::limits::EVENT_BYTES;
use selftime_core::base::symbols::{AddressTable, SymbolFile, TableBuilder};
use selftime_core::input;

pub fn read_symbol_file(path: &Path) -> Result<SymbolFile> {
    let file = open(path).map_err(|error| error.in_file(&path.display().to_string()))?;
    let is_added = path
        .extension()
        .is_some_and(|it| ["nm", "sym", "txt", "debug"].iter().any(|added| it == *added));
    let name = if is_added { path.file_stem() } else { path.file_name() };
    Ok(SymbolFile { name: name.unwrap_or_default().to_string_lossy().into(), ..file })
}

fn open(path: &Path) -> Result<SymbolFile> {
    let mut file =
        File::open(path).map_err(|error| Error::io("open it", error).with_fix("check the path"))?;
    let contents = ReadCache::new(&file);
    if FileKind::parse(&contents).is_ok() {
        return from_executable(&contents);
    }
    // A pipe cannot be rewound, but then nothing has been read from it either.
    file.rewind().ok();
    let functions = from_lines(input::as_text(file))?;
    if functions.is_empty() {
        return Err(Error::malformed("it is no executable, and no line of it names a function")
            .with_fix("give the program, or what `nm` prints of it: `0000000000401130 T main`"));
    }
    Ok(SymbolFile { functions, ..SymbolFile::default() })
}

/// Reads `ADDRESS [SIZE] TYPE NAME`, which is also what uftrace saves. Other lines are headings
/// and undefined symbols.
pub fn from_lines(text: impl Read) -> Result<AddressTable> {
    let mut table = TableBuilder::default();
    for_each_line(text, |line| add_line(&mut table, line))?;
    Ok(table.finish())
}

/// As [`from_lines`], for a text whose end is lost.
pub(crate) fn from_cut_lines(text: impl Read) -> Result<AddressTable> {
    let mut table = TableBuilder::default();
    for_each_line(
        text,
        |line| if line.ends_with(b"\n") { add_line(&mut table, line) } else { Ok(()) },
    )?;
    Ok(table.finish_cut())
}

/// A line comes with its line break, if it has one.
pub(crate) fn for_each_line(
    text: impl Read,
    mut take: impl FnMut(&[u8]) -> Result<()>,
) -> Result<()> {
    let (mut text, mut line) = (BufReader::new(text), Vec::new());
    loop {
        line.clear();
        let mut longest = text.by_ref().take(EVENT_BYTES.most as u64 + 1);
        match longest.read_until(b'\n', &mut line).map_err(|error| Error::io("read it", error))? {
            0 => return Ok(()),
            length => EVENT_BYTES.check(length)?,
        }
        take(&line)?;
    }
}

fn add_line(table: &mut TableBuilder, line: &[u8]) -> Result<()> {
    /// Text, weak, indirect, and uftrace's type for the stub that calls into a library.
    const FUNCTION_TYPES: &[u8] = b"TtWwiP";
    match symbol_in(line.trim_ascii()) {
        Some((start, size, kind, name)) if FUNCTION_TYPES.contains(&kind) => {
            table.add_function(start, size, name)
        }
        Some((start, ..)) => table.add_data(start),
        None => Ok(()),
    }
}

/// Address, size (0 if there is none), type and name.
fn symbol_in(line: &[u8]) -> Option<(u64, u64, u8, &[u8])> {
    fn word(text: &[u8]) -> Option<(&[u8], &[u8])> {
        let (word, rest) = text.split_at(text.iter().position(u8::is_ascii_whitespace)?);
        Some((word, rest.trim_ascii_start()))
    }
    let number = |digits| u64::from_str_radix(str::from_utf8(digits).ok()?, 16).ok();
    let (address, rest) = word(line)?;
    let (size, rest) = match word(rest)? {
        ([_], _) => (0, rest),
        (size, rest) => (number(size)?, rest),
    };
    let (&[kind], name) = word(rest)? else { return None };
    // `nm -l` and the kernel put a source line or a module after a tab.
    Some((number(address)?, size, kind, name.split(|&byte| byte == b'\t').next()?))
}

pub fn from_executable<'a>(contents: impl ReadRef<'a>) -> Result<SymbolFile> {
    let file = parse_executable(contents)?;
    if file.functions.is_empty() {
        return Err(Error::malformed("the executable names no function")
            .with_fix("give it as it was before it was stripped"));
    }
    Ok(file)
}

pub(crate) fn parse_executable<'a>(contents: impl ReadRef<'a>) -> Result<SymbolFile> {
    let unreadable = |error| {
        Error::malformed(format!("the executable cannot be read: {error}"))
            .with_fix("copy it again, or give what `nm` prints of it")
    };
    let file = object::File::parse(contents).map_err(unreadable)?;
    // On 32-bit Arm, the lowest bit of a function's address tells its instruction set.
    let address_bits = if file.architecture() == Architecture::Arm { !1 } else { !0 };
    let prefix: &[u8] = if file.format() == BinaryFormat::MachO { b"_" } else { b"" };
    let mut table = TableBuilder::default();
    for symbol in file.symbols().chain(file.dynamic_symbols()).filter(|it| it.is_definition()) {
        match (symbol.kind() == SymbolKind::Text).then(|| symbol.name_bytes()) {
            Some(Ok(name)) => {
                let name = name.strip_prefix(prefix).unwrap_or(name);
                table.add_function(symbol.address() & address_bits, symbol.size(), name)?;
            }
            _ => table.add_data(symbol.address())?,
        }
    }
    let functions = table.finish();
    let first_segment = file.segments().find(|it| matches!(it.file_range(), (0, 1..)));
    let xray_functions = match file.section_by_name("xray_instr_map") {
        Some(map) => xray_functions(map.data().map_err(unreadable)?, map.address(), file.is_64()),
        None => Vec::new(),
    };
    let first_address = first_segment.map_or(file.relative_address_base(), |it| it.address());
    let uuid = file.mach_uuid().ok().flatten();
    let build_id = file.build_id().ok().flatten().or(uuid.as_ref().map(|it| &it[..]));
    let build_id = build_id.unwrap_or_default().iter().map(|byte| format!("{byte:02x}")).collect();
    let segments = file.segments().map(|it| {
        let (offset, size) = it.file_range();
        (offset..offset.saturating_add(size), it.address())
    });
    let segments = segments.collect();
    Ok(SymbolFile {
        name: String::new(),
        functions,
        first_address,
        xray_functions,
        build_id,
        segments,
    })
}

/// The map lists each place that XRay can patch, in four words: its address, its function's, and
/// flags. XRay numbers the functions in that order.
fn xray_functions(map: &[u8], map_address: u64, is_64: bool) -> Vec<u64> {
    const FIRST_RELATIVE_VERSION: u8 = 2;
    let (word, mask) = if is_64 { (8, u64::MAX) } else { (4, u32::MAX.into()) };
    let function = |(index, entry): (usize, &[u8])| {
        let value = entry[word..2 * word].iter().rfold(0, |sum, &byte| sum << 8 | u64::from(byte));
        let own_address = map_address.wrapping_add(((4 * index + 1) * word) as u64);
        let is_relative = entry[2 * word + 2] >= FIRST_RELATIVE_VERSION;
        value.wrapping_add(if is_relative { own_address } else { 0 }) & mask
    };
    let mut functions: Vec<_> = map.chunks_exact(4 * word).enumerate().map(function).collect();
    functions.dedup();
    functions
}
