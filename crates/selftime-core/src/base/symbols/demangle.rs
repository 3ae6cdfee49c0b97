//! From the names that C++ and Rust give the linker to those that people write.

use cpp_demangle::{DemangleOptions, Symbol};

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
    // The libraries would also take the C names `f` for `float` and `ZN1aE` for `a`.
    if !["_Z", "__Z", "_R", "__R"].iter().any(|prefix| name.starts_with(prefix)) {
        return name.into_owned();
    }
    if let Ok(rust) = rustc_demangle::try_demangle(&name) {
        return format!("{rust:#}");
    }
    let cpp = Symbol::new(name.as_bytes()).ok();
    cpp.and_then(|cpp| cpp.demangle_with_options(&options).ok()).map_or(name.to_string(), finish)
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
