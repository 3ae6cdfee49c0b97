//! Writes stacks in Callgrind's format. Each sample stands for a chain of calls, whose innermost
//! has the weight as its own cost.

use std::collections::{BTreeMap, BTreeSet};

use crate::sampled::{Sample, name};

/// A function, and whether an outer call of it is open.
type Level = (usize, bool);

#[derive(Default)]
struct Block {
    /// By line.
    costs: BTreeMap<usize, u64>,
    /// By callee: the calls and their cost.
    calls: BTreeMap<Level, [u64; 2]>,
}

/// Spells a name out only where it first comes.
#[derive(Default)]
struct Numbers(BTreeSet<usize>);

impl Numbers {
    fn of(&mut self, number: usize, name: &str) -> String {
        if self.0.insert(number) { format!("({number}) {name}") } else { format!("({number})") }
    }

    fn of_level(&mut self, (function, is_nested): Level) -> String {
        let mark = if is_nested { "'2" } else { "" };
        self.of(2 * function + usize::from(is_nested), &(name(function) + mark))
    }

    fn of_file(&mut self, function: usize) -> String {
        self.of(function / 10, &format!("/src/part{}.cc", function / 10))
    }
}

/// As Valgrind does: sums by line and by callee.
pub fn callgrind(samples: &[Sample]) -> String {
    let mut blocks = BTreeMap::<Level, Block>::new();
    for (index, (stack, weight)) in samples.iter().enumerate().filter(|(_, it)| !it.0.is_empty()) {
        let level = |depth: usize| (stack[depth], stack[..depth].contains(&stack[depth]));
        for depth in 1..stack.len() {
            let sums = blocks.entry(level(depth - 1)).or_default().calls.entry(level(depth));
            let [calls, cost] = sums.or_default();
            (*calls, *cost) = (*calls + 1, *cost + weight * 1000);
        }
        let costs = &mut blocks.entry(level(stack.len() - 1)).or_default().costs;
        *costs.entry(1 + index % 997).or_default() += weight * 1000;
    }
    let mut text = String::from(
        "# callgrind format\nversion: 1\ncreator: callgrind-3.19.0\ncmd: shop\n\
         positions: line\nevents: Ir Dr\n\nob=(1) /bin/shop\n",
    );
    let (mut functions, mut files, mut sum) = (Numbers::default(), Numbers::default(), 0);
    for (level, block) in blocks {
        text += &format!("fl={}\nfn={}\n1 0\n", files.of_file(level.0), functions.of_level(level));
        let mut previous = 1;
        for (line, cost) in block.costs {
            text += &format!("+{} {cost} {}\n", line - previous, cost / 4);
            (previous, sum) = (line, sum + cost);
        }
        for (callee, [calls, cost]) in block.calls {
            let (file, function) = (files.of_file(callee.0), functions.of_level(callee));
            text += &format!("cfi={file}\ncfn={function}\ncalls={calls} 1\n* {cost}\n");
        }
        text.push('\n');
    }
    text + &format!("totals: {sum} {}\n", sum / 4)
}

/// As Xdebug does: a block for each call, callees first. Times are in units of 10 ns.
pub fn xdebug(samples: &[Sample]) -> String {
    let mut text = String::from(
        "version: 1\ncreator: xdebug 3.2.0\ncmd: shop.php\npositions: line\n\nevents: Time_(10ns)\n\n",
    );
    let (mut functions, mut files) = (Numbers::default(), Numbers::default());
    for (stack, weight) in samples {
        for (depth, &function) in stack.iter().enumerate().rev() {
            let (file, spelled) =
                (files.of_file(function), functions.of(function, &name(function)));
            text += &format!("fl={file}\nfn={spelled}\n");
            text += &match stack.get(depth + 1) {
                Some(callee) => {
                    let file = callee / 10;
                    format!(
                        "1 0\ncfl=({file})\ncfn=({callee})\ncalls=1 0 0\n2 {}\n\n",
                        weight * 100
                    )
                }
                None => format!("1 {}\n\n", weight * 100),
            };
        }
    }
    text + "summary: 0\n"
}
