//! Takes out of a name what is no part of its function, and differs from call to call or from build
//! to build.

use std::borrow::Cow;

use super::demangle::{demangle, is_mangled};

/// async-profiler's marks for compiled, inlined, interpreted and C1-compiled code. `_[k]` stays,
/// since the kernel's `read` is not the program's.
const JAVA_TIERS: [&str; 4] = ["_[j]", "_[i]", "_[0]", "_[1]"];

/// In V8's map for perf, one of these comes before a mark for the tier.
const V8_KINDS: [&str; 5] = ["JS:", "LazyCompile:", "Function:", "Eval:", "Script:"];

/// How the tiers begin that .NET's map for perf puts in brackets after a signature.
const DOTNET_TIERS: [&str; 6] =
    ["Optimized", "QuickJitted", "MinOptJitted", "Tier", "InstrumentedTier", "PreJIT"];

/// For a name from any input.
pub fn tidy(name: &str) -> Cow<'_, str> {
    if is_mangled(name) {
        return demangle(without_hash(name).as_bytes()).into();
    }
    if is_numbered_step(name) {
        return "ProfilerStep".into();
    }
    without_class_number(without_hash(name))
}

/// For a frame of a sampled stack, which may also tell how its code was compiled and where in it the
/// sample fell.
pub fn tidy_frame(name: &str) -> Cow<'_, str> {
    let name = without_tier_suffix(without_offset(name));
    let marked = |kind: &&'static str| {
        Some((*kind, name.strip_prefix(kind)?.strip_prefix(['~', '^', '+', '*'])?))
    };
    match V8_KINDS.iter().find_map(marked) {
        Some((kind, rest)) => format!("{kind}{}", rest.trim_start_matches('\'')).into(),
        None => tidy(name),
    }
}

/// PyTorch gives each step of a training loop a name of its own.
pub fn is_numbered_step(name: &str) -> bool {
    name.strip_prefix("ProfilerStep#").is_some_and(|number| is_number(number, 10))
}

/// Whether it is all an address, such as `0x203d`.
pub fn is_address(name: &str) -> bool {
    name.strip_prefix("0x").is_some_and(|digits| is_number(digits, 16))
}

fn is_number(digits: &str, radix: u32) -> bool {
    !digits.is_empty() && digits.chars().all(|digit| digit.is_digit(radix))
}

pub fn without_offset(name: &str) -> &str {
    let split =
        name.rsplit_once('+').filter(|(stem, offset)| !stem.is_empty() && is_address(offset));
    split.map_or(name, |(stem, _)| stem)
}

fn without_tier_suffix(name: &str) -> &str {
    let dotnet = || {
        let (method, tier) = name.strip_suffix(']')?.rsplit_once('[')?;
        let is_tier = DOTNET_TIERS.iter().any(|it| tier.starts_with(it));
        (is_tier && method.ends_with(')')).then_some(method)
    };
    JAVA_TIERS.iter().find_map(|tier| name.strip_suffix(tier)).or_else(dotnet).unwrap_or(name)
}

/// Rust's `::h0123456789abcdef`, and the numbers with which LLVM keeps local symbols apart.
fn without_hash(mut name: &str) -> &str {
    for (mark, radix, digits) in
        [(".llvm.", 10, 6..=20), (".__uniq.", 10, 6..=40), ("::h", 16, 16..=16)]
    {
        let stem = name.trim_end_matches(|digit: char| digit.is_digit(radix));
        if digits.contains(&(name.len() - stem.len())) {
            name = stem.strip_suffix(mark).filter(|it| !it.is_empty()).unwrap_or(name);
        }
    }
    name
}

/// The JVM numbers the classes that it makes as it runs: `Cart$$Lambda$14/0x0000000800c03000.run`.
fn without_class_number(name: &str) -> Cow<'_, str> {
    if !name.contains('$') {
        return name.into();
    }
    let classes = ["$$Lambda", "LambdaForm$MH", "LambdaForm$DMH", "LambdaForm$BMH"];
    let Some(end) = classes.iter().find_map(|it| Some(name.find(it)? + it.len())) else {
        return name.into();
    };
    let mut rest = &name[end..];
    while let Some(after) = rest.strip_prefix(['$', '/', '.', '+', '_']) {
        let length = after.find(|it: char| !it.is_ascii_alphanumeric()).unwrap_or(after.len());
        if !is_address(&after[..length]) && !is_number(&after[..length], 10) {
            break;
        }
        rest = &after[length..];
    }
    [&name[..end], rest].concat().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_no_part_of_a_function_goes() {
        for (name, expected) in [
            ("Cart.sum_[j]", "Cart.sum"),
            ("JS:*walk /a.js:3:9", "JS:walk /a.js:3:9"),
            ("JS:~walk /a.js:3:9", "JS:walk /a.js:3:9"),
            ("void [app] Cart::Sum()[OptimizedTier1]", "void [app] Cart::Sum()"),
            ("libc.so.1`copy+0x1f", "libc.so.1`copy"),
            ("_ZN3app5parseEv+0x1f", "app::parse()"),
            ("app::parse::h0123456789abcdef", "app::parse"),
            ("app::parse::h0123456789abcdef.llvm.1234567890", "app::parse"),
            ("_ZL4stepv.__uniq.123456789012345678901234", "step()"),
            ("Cart$$Lambda$14/0x0000000800c03000.run_[i]", "Cart$$Lambda.run"),
            ("Cart$$Lambda$14/1831932724.accept", "Cart$$Lambda.accept"),
            ("Cart$$Lambda.0x00007f3c01000a00.add", "Cart$$Lambda.add"),
            ("Cart$$Lambda$7+0x0000000800c0.98765.run", "Cart$$Lambda.run"),
            ("LambdaForm$MH/0x0000000800c0.invoke", "LambdaForm$MH.invoke"),
            ("ProfilerStep#12", "ProfilerStep"),
        ] {
            assert_eq!(tidy_frame(name), expected);
        }
    }

    #[test]
    fn what_only_looks_so_stays() {
        for name in [
            "read_[k]",
            "operator+",
            "+0x10",
            "Cart$1.run",
            "Cart.lambda$main$0",
            "app::hash",
            "app::h0123",
            "get[Tier1]",
            "ProfilerStep#",
            "_Reset",
        ] {
            assert_eq!(tidy_frame(name), name);
        }
    }
}
