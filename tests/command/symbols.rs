//! `--symbols` and `--load-address`.

use serde_json::{Value, json};

use crate::support::{PROJECT, Run, Sandbox, chrome, pick};
use crate::synthetic::protobuf::{message, numbers};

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

/// In `pack.elf`, `pack` lies at 0x5000 and `unpack` at 0x5004. Their code begins at byte 0x270.
const PACK_BUILD_ID: &str = "586ca7fab1aee6561e8fcb77a342ada1cc98900f";

fn with_pack() -> Sandbox {
    let library = std::fs::read(format!("{PROJECT}/tests/data/native/pack.elf")).unwrap();
    Sandbox::new().with("libpack.so", library)
}

/// A sample at `pack` and two at `unpack`, in a library that was mapped from byte 0x200 on.
fn pprof_in(path: &str, build_id: &str) -> Vec<u8> {
    let mapping = [(1, 1), (2, 0x7f00_0000), (3, 0x7f00_1000), (4, 0x200), (5, 3), (6, 4)];
    let mut profile = message().bytes(1, numbers(&[(1, 1), (2, 2)])).bytes(3, numbers(&mapping));
    for (id, address) in [(1, 0x7f00_0071), (2, 0x7f00_0075)] {
        profile = profile
            .bytes(4, numbers(&[(1, id), (2, 1), (3, address)]))
            .bytes(2, numbers(&[(1, id), (2, id)]));
    }
    let strings = ["", "samples", "count", path, build_id];
    strings.iter().fold(profile, |all, text| all.bytes(6, text)).0
}

/// The same samples as samply writes them.
fn firefox_in(path: &str, build_id: &str) -> Vec<u8> {
    let profile = json!({
        "meta": {"interval": 0.000001, "preprocessedProfileVersion": 49, "product": "app"},
        "libs": [{"name": "libpack.so", "path": path, "codeId": build_id}],
        "threads": [{
            "stringArray": ["0x5001", "0x5005", "libpack.so"],
            "resourceTable": {"lib": [0], "name": [2]},
            "funcTable": {"name": [0, 1], "resource": [0, 0]},
            "frameTable": {"func": [0, 1]},
            "stackTable": {"frame": [0, 1], "prefix": [null, null]},
            "samples": {"stack": [0, 1, 1]}
        }]
    });
    profile.to_string().into_bytes()
}

fn self_times(run: &Run) -> Value {
    pick(&run.json(), "functions", &["name", "self"])
}

#[test]
fn a_library_that_is_here_with_the_same_build_id_names_its_addresses_unasked() {
    let (named, unnamed) =
        (json!([["unpack", 2], ["pack", 1]]), json!([["[unknown] (libpack.so)", 3]]));
    let sandbox = with_pack();
    let (here, other_build) = (sandbox.path("libpack.so").display().to_string(), "ab".repeat(20));
    for profile_in in [pprof_in, firefox_in] {
        let run = |path, build_id, flags| {
            sandbox.pipe(&format!("--format json {flags}"), profile_in(path, build_id))
        };
        assert_eq!(self_times(run(&here, PACK_BUILD_ID, "").is_quiet()), named);
        assert_eq!(self_times(run(&here, &other_build, "").says(&["--symbols"])), unnamed);
        let gone = "/gone/libpack.so";
        assert_eq!(self_times(run(gone, PACK_BUILD_ID, "").says(&["--symbols"])), unnamed);
        assert_eq!(self_times(run(gone, PACK_BUILD_ID, "--symbols libpack.so").is_quiet()), named);
        let wrong = run(gone, &other_build, "--symbols libpack.so");
        assert_eq!(self_times(wrong.says(&["names nothing", "same build"])), unnamed);
    }
}

#[test]
fn symbols_name_the_addresses_of_their_own_object_alone() {
    let sample = |object| {
        format!("app 7 1.5: 1 cpu-clock:\n\t275 [unknown] ({object})\n\t9 main (/app)\n\n")
    };
    let text = ["/lib/libpack.so", "/lib/libother.so"].map(sample).concat();
    let run = with_pack().pipe("--symbols libpack.so --format json", text);
    assert_eq!(
        self_times(&run),
        json!([["[unknown] (libother.so)", 1], ["unpack", 1], ["main", 0]])
    );
}

#[test]
fn an_old_saved_profile_of_addresses_compares_with_one_that_has_their_names() {
    let sandbox =
        with_pack().with("old", include_bytes!("../fixtures/version-2-addresses.selftime"));
    sandbox
        .write("new", pprof_in(&sandbox.path("libpack.so").display().to_string(), PACK_BUILD_ID));
    let changes = pick(
        &sandbox.json("diff old new --fail-over 10%"),
        "functions",
        &["name", "self_before", "self_after"],
    );
    assert_eq!(changes, json!([["[unknown]", 3, 3]]));
}
