//! Wider instructions, chosen at run time.

/// Runs `work` as compiled for the newest instructions that the processor has, such as AVX2 and
/// BMI. Only what is inlined into `work` gets them, so mark it `#[inline(always)]`.
#[inline(always)]
pub fn widest<T>(work: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(work)
}
