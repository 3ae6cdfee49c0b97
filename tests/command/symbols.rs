//! `--symbols` and `--load-address`.

use crate::support::{PROJECT, Sandbox, chrome};

const NM: &str = "\
app.o:
                 U printf
0000000000001130 T main_loop
0000000000001170 T _ZN4shop5priceEi
00000000000011a0 0000000000000010 t shop::pay(int, char const*)
0000000000001200 W _ZN4shop6refund17h0123456789abcdefE\tshop.rs:7
0000000000004020 B counter
";

fn names_of(sandbox: &Sandbox, names: &[&str], flags: &str) -> Vec<String> {
    let name_of = |name| {
        let run = sandbox.pipe(&format!("{flags} --format json"), chrome(&[(name, 0, 1)]));
        run.answer().into_keys().next().unwrap()
    };
    names.iter().copied().map(name_of).collect()
}

#[test]
fn addresses_become_the_functions_that_they_lie_in() {
    let cases = [
        ("0x1130", "main_loop"),
        ("0X116F", "main_loop"),
        ("<1170>", "shop::price(int)"),
        ("00000000000011af", "shop::pay(int, char const*)"),
        ("0x1200 (app)", "shop::refund (app)"),
        // Past a function's size, in data, an offset, a part of a word, and a mere number.
        ("0x11b0", "0x11b0"),
        ("0x4020", "0x4020"),
        ("f+0x1130", "f+0x1130"),
        ("10x1130", "10x1130"),
        ("1130", "1130"),
    ];
    let (names, functions): (Vec<_>, Vec<_>) = cases.into_iter().unzip();
    assert_eq!(names_of(&Sandbox::new().with("nm", NM), &names, "--symbols nm"), functions);
}

#[test]
fn names_merge_before_filters_apply_in_any_format() {
    let log = "0x1131:start:0 0x1171:start:2 0x1171:end:5 0x1132:start:6 0x1132:end:7 0x1131:end:9";
    let calls = [("0x1131", 0, 10), ("0x1171", 2, 6), ("0x1132", 6, 8)];
    let windows = format!("\u{feff}{}", NM.replace('\n', "\r\n"));
    let utf16: Vec<_> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let sandbox = Sandbox::new().with("log", log).with("json", chrome(&calls)).with("nm", utf16);
    for input in ["log", "json"] {
        let run = |flags| sandbox.run(&format!("{input} --symbols nm --format json {flags}"));
        run("").is_quiet().gives(&[("main_loop", [2, 6, 10]), ("shop::price(int)", [1, 4, 4])], "");
        run("--hide ^shop --rename _loop=>").is_quiet().gives(&[("main", [2, 10, 10])], "");
    }
}

#[test]
fn a_position_independent_program_needs_its_load_address() {
    let sandbox = Sandbox::new().with("nm", NM).with("json", chrome(&[("0x55d0c8a01170", 0, 1)]));
    sandbox.run("json --symbols nm").exits(0).says(&["0x55d0c8a01170", "--load-address"]);
    for address in ["0x55d0c8a00000", "55D0C8A00000"] {
        let run = sandbox.run(&format!("json --symbols nm --load-address {address}"));
        run.is_quiet().prints(&["shop::price(int)"]);
    }
    sandbox.run("json --load-address 0x1000").refuses(&["--load-address needs --symbols"]);
    sandbox.pipe("--symbols nm", chrome(&[("f", 0, 1)])).says(&["no name in the input holds"]);
}

#[test]
fn an_executable_names_addresses() {
    let program = std::fs::read(format!("{PROJECT}/tests/data/native/xray.elf")).unwrap();
    // The header of a 64-bit ELF file gives its entry point here.
    let main = u64::from_le_bytes(program[24..32].try_into().unwrap());
    let sandbox = Sandbox::new().with("app", program);
    assert_eq!(names_of(&sandbox, &[&format!("{:#x}", main + 1)], "--symbols app"), ["main"]);
    let moved = format!("{:#x}", 0x7000_0000 + main);
    assert_eq!(names_of(&sandbox, &[&moved], "--symbols app --load-address 70000000"), ["main"]);
}

#[test]
fn a_file_without_symbols_is_refused() {
    let program = std::fs::read(format!("{PROJECT}/tests/data/native/xray.elf")).unwrap();
    let sandbox = Sandbox::new()
        .with("json", chrome(&[("0x1130", 0, 1)]))
        .with("cut", &program[..200])
        .with("prose", "no symbols here\n");
    sandbox.run("json --symbols absent").refuses(&["--symbols", "absent", "cannot open"]);
    sandbox.run("json --symbols cut").refuses(&["cut", "executable cannot be read"]);
    sandbox.run("json --symbols prose").refuses(&["prose", "`nm`"]);
}
