//! From the names that C++ and Rust give the linker to those that people write.

use std::fmt::{self, Write};

use cpp_demangle::{DemangleOptions, Symbol};

/// A mangled name refers back to its own parts, so a short one can stand for gigabytes. One that
/// stands for more than this stays mangled.
const MOST_BYTES: usize = 32 << 10;

#[derive(Default)]
struct Bounded(String);

impl Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        if self.0.len() + text.len() > MOST_BYTES {
            Err(fmt::Error)
        } else {
            self.0.write_str(text)
        }
    }
}

/// The libraries would also take the C names `f` for `float` and `ZN1aE` for `a`.
pub(super) fn is_mangled(name: &str) -> bool {
    ["_Z", "__Z", "_R", "__R"].iter().any(|prefix| name.starts_with(prefix))
}

/// As `nm -C` prints it: `shop::Cart<int>::add(int)`. A Rust name loses its hash.
pub fn demangle(name: &[u8]) -> String {
    demangle_with(name, DemangleOptions::new(), |full| full)
}

/// Without parameters and template arguments, as uftrace prints it: `shop::Cart::add`.
pub fn demangle_briefly(name: &[u8]) -> String {
    let options = DemangleOptions::new().no_params().no_return_type();
    demangle_with(name, options, |full| without_template_arguments(&full).unwrap_or(full))
}

fn demangle_with(name: &[u8], options: DemangleOptions, finish: fn(String) -> String) -> String {
    let name = String::from_utf8_lossy(name);
    if !is_mangled(&name) {
        return name.into_owned();
    }
    let mut out = Bounded::default();
    let demangled = match rustc_demangle::try_demangle(&name) {
        Ok(rust) => write!(out, "{rust:#}").ok().map(|()| out.0),
        Err(_) => Symbol::new(name.as_bytes())
            .ok()
            .and_then(|cpp| cpp.structured_demangle(&mut out, &options).ok())
            .map(|()| finish(out.0)),
    };
    demangled.unwrap_or_else(|| name.into_owned())
}

/// `None` where the angle brackets do not pair up.
fn without_template_arguments(mut rest: &str) -> Option<String> {
    const OPERATORS: [&str; 11] =
        ["<=>", "<<=", ">>=", "->*", "<<", ">>", "<=", ">=", "->", "<", ">"];
    let (mut kept, mut depth) = (String::new(), 0usize);
    while let Some(first) = rest.chars().next() {
        let operator = rest
            .strip_prefix("operator")
            .and_then(|after| OPERATORS.iter().find(|&operator| after.starts_with(operator)));
        let length = operator.map_or(first.len_utf8(), |it| "operator".len() + it.len());
        let (piece, after) = rest.split_at(length);
        match piece {
            "<" => {
                // The space in `operator< <int>`.
                kept.truncate(kept.trim_end().len());
                depth += 1;
            }
            ">" => depth = depth.checked_sub(1)?,
            _ if depth == 0 => kept += piece,
            _ => {}
        }
        rest = after;
    }
    (depth == 0).then_some(kept)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_in_full_and_in_brief() {
        let cases = [
            ("_ZN4shop5priceEi", "shop::price(int)", "shop::price"),
            (
                "_ZN4shop4CartIdEpLEd",
                "shop::Cart<double>::operator+=(double)",
                "shop::Cart::operator+=",
            ),
            ("_ZN4shop4CartIiED1Ev", "shop::Cart<int>::~Cart()", "shop::Cart::~Cart"),
            ("_ZN1AIiElsEi", "A<int>::operator<<(int)", "A::operator<<"),
            ("_ZN1AIiEptEv", "A<int>::operator->()", "A::operator->"),
            ("_Z3maxIiET_S0_", "int max<int>(int)", "max"),
            ("_ZN4shop5price17h0123456789abcdefE", "shop::price", "shop::price"),
            ("_RNvCs1234_4shop5price", "shop::price", "shop::price"),
            ("f", "f", "f"),
            ("_Zebra", "_Zebra", "_Zebra"),
        ];
        for (mangled, full, brief) in cases {
            assert_eq!(demangle(mangled.as_bytes()), full);
            assert_eq!(demangle_briefly(mangled.as_bytes()), brief);
        }
    }
}
