//! Catching raw text that is not in the language whose rules would prepare it.

use anyhow::{Result, bail};
use mynah_text::Language;

use crate::shared::tell;

/// Refuses English that is given as German and the reverse, as when two files are swapped. Text
/// that looks like neither may be a list of terms, so it only gets a notice.
pub fn check_language<'a>(
    what: &str,
    code: &str,
    words: impl Iterator<Item = &'a str>,
    remedy: &str,
) -> Result<()> {
    let language = Language::from_code(code);
    match language.contradicted_by(words) {
        Some(Language::Generic) => {
            tell(format_args!("{what} does not look like {language:?}; if it is not, {remedy}"));
        }
        Some(other) => bail!("{what} is {other:?}, but should be {language:?}; {remedy}"),
        None => {}
    }
    Ok(())
}
