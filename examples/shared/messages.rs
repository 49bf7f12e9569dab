//! Progress bars and messages on standard error.

use std::{error::Error, fmt::Display, io, io::Write, sync::Mutex};

use indicatif::{ProgressBar, ProgressStyle};
use mynah_vocab::{Progress, workers::lock};

/// The libraries' remedies, and the same with the option that applies them.
const REMEDIES: [(&str, &str); 7] = [
    ("name the file's encoding", "name the file's encoding with --encoding"),
    ("raise the limit on a line", "raise --max-line-bytes"),
    ("skip the checks", "pass --unchecked"),
    ("read it as raw text", "leave out --tokenized"),
    ("name the two languages", "name the languages with --source-lang and --target-lang"),
    ("name that language", "name it with --source-lang or --target-lang"),
    ("add one as a feature of its own", "use --add-lm"),
];

pub(super) static BAR: Mutex<Option<ProgressBar>> = Mutex::new(None);

/// Writes a line to standard error, which may be closed.
pub fn tell(message: impl Display) {
    let text = REMEDIES.iter().fold(message.to_string(), |text, (old, new)| text.replace(old, new));
    // What a message quotes from a file must not steer the terminal.
    let lines: Vec<_> = text.split('\n').map(mynah_io::escape_controls).collect();
    let bar = lock(&BAR).clone().unwrap_or_else(ProgressBar::hidden);
    let _ = bar.suspend(|| writeln!(io::stderr(), "{}", lines.join("\n")));
}

/// An error with those of its causes that it does not quote already.
pub(super) fn describe<'a>(chain: impl Iterator<Item = &'a (dyn Error + 'static)>) -> String {
    let join =
        |text: String, cause| if text.contains(&cause) { text } else { format!("{text}: {cause}") };
    chain.map(|cause| cause.to_string()).fold("error".into(), join)
}

/// The libraries' progress callback: notices always, and a bar if standard error is a terminal.
pub fn progress(news: Progress<'_>) {
    let (stage, done, total) = match news {
        Progress::Notice(notice) => return tell(notice),
        Progress::Advance { stage, done, total } => (stage, done, total),
    };
    let (mut bar, is_over) = (lock(&BAR), total > 0 && done >= total);
    bar.take_if(|bar| is_over || bar.message() != stage);
    let template =
        if total == 0 { "{msg:32} {spinner}" } else { "{msg:32} {wide_bar} {percent:>3}%" };
    let style = || ProgressStyle::with_template(template).expect("the template is valid");
    let new = || ProgressBar::new(total).with_style(style()).with_message(stage.to_owned());
    if !is_over {
        bar.get_or_insert_with(new).set_position(done);
    }
}
