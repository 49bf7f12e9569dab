//! Several references or systems in one file, with tabs between them.

use crate::Error;

/// How many texts these lines hold. A tab in only some lines is white space, and so is one at the
/// end of every line.
pub fn column_count(lines: &[String]) -> usize {
    let most = lines.iter().map(|line| line.trim_end().split('\t').count()).max();
    most.filter(|_| lines.iter().all(|line| line.contains('\t'))).unwrap_or(1)
}

/// Splits each line at its first tabs into `count` texts, or fails at one that has too few.
pub fn columns(lines: &[String], count: usize) -> Result<Vec<Vec<String>>, Error> {
    let column = |at: usize| {
        let field = |(line, number): (&String, usize)| {
            let field = line.splitn(count, '\t').nth(at).map(String::from);
            field.ok_or(Error::Columns { line: number, expected: count, found: at })
        };
        lines.iter().zip(1..).map(field).collect()
    };
    (0..count).map(column).collect()
}
