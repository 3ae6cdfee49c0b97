pub fn peers() -> crate::Result<()> {
    Ok(())
}
pub fn many_files() -> crate::Result<()> {
    Ok(())
}
