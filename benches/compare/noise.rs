pub fn gate() -> crate::Result<()> {
    Ok(())
}
