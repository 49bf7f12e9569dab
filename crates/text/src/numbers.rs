//! Numbers, dates and times between German and English convention.

use std::net::Ipv4Addr;

use crate::chars::SIGNS;
use crate::form::Form;
use crate::{Language, TokenKind, meaning};

const MONTHS: &str =
    "January February March April May June July August September October November December";
const GERMAN_MONTHS: &str =
    "Januar Februar März April Mai Juni Juli August September Oktober November Dezember";

/// What stands between groups of thousands.
pub(crate) fn group_mark(language: Language) -> &'static str {
    if language == Language::German { "." } else { "," }
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether `number`, at `start` of `text`, is the next group of the number `last`, as in `30 000`.
/// After an ordinary space it must be round, since two numbers may follow each other.
pub(crate) fn continues(text: &str, last: &Form<'_>, start: usize, number: &str) -> bool {
    let is_joined = match &text[last.range.end..start] {
        " " => number.ends_with("00"),
        gap => matches!(gap, "\u{a0}" | "\u{2009}" | "\u{202f}"),
    };
    is_joined
        && number.len() == 3
        && is_digits(number)
        && last.kind == TokenKind::Number
        && last.text.len() < 16
        && is_grouped(text[last.range.clone()].split(char::is_whitespace))
}

/// How many of the raw `words` are the groups of a telephone number, which starts as `0800` or
/// `+49` does.
pub(crate) fn phone_groups<'a>(mut words: impl Iterator<Item = &'a str>) -> Option<usize> {
    words.next()?.strip_prefix(['0', '+']).filter(|code| code.len() >= 2 && is_digits(code))?;
    let more = words.take_while(|word| word.split_whitespace().all(is_digits)).count();
    (more > 0).then_some(1 + more)
}

fn is_grouped<'a>(mut groups: impl Iterator<Item = &'a str>) -> bool {
    groups
        .next()
        .is_some_and(|first| is_digits(first) && first.len() <= 3 && !first.starts_with('0'))
        && groups.all(|group| is_digits(group) && group.len() == 3)
}

/// A well-formed number of `language` with its commas and points exchanged.
pub(crate) fn swap_marks(number: &str, language: Language) -> Option<String> {
    let point = if language == Language::German { ',' } else { '.' };
    let is_well_formed = |number: &str| {
        let (whole, fraction) = number.split_once(point).unwrap_or((number, "0"));
        is_digits(fraction) && (is_digits(whole) || is_grouped(whole.split(group_mark(language))))
    };
    let swap = |character| match character {
        ',' => '.',
        '.' => ',',
        other => other,
    };
    let is_number = number.trim_start_matches(SIGNS).split(['-', '/']).all(is_well_formed);
    (is_number && number.contains([',', '.']) && number.parse::<Ipv4Addr>().is_err())
        .then(|| number.chars().map(swap).collect())
}

/// The translation of a time or date that starts with the raw `word`, and how many words it
/// takes: two with the `next`.
pub(crate) fn time_or_date(
    (source, target): (Language, Language),
    word: &str,
    next: &str,
) -> Option<(String, usize)> {
    match (source, target) {
        (Language::German, Language::English) if next.eq_ignore_ascii_case("uhr") => {
            let (start, end) = word.split_once('-').unwrap_or(("", word));
            let (hour, minutes) = clock(end)?;
            let end = match hour {
                13..=23 => format!("{}{minutes} p.m.", hour - 12),
                1..=12 if minutes.is_empty() => format!("{hour} o'clock"),
                _ if minutes.is_empty() => format!("{hour}:00"),
                _ => format!("{hour}{minutes}"),
            };
            let start = match start {
                "" => String::new(),
                _ => match (clock(start)?, hour) {
                    ((first @ 1..=11, minutes), 13..=23) => format!("{first}{minutes} a.m.-"),
                    ((first @ 13..=23, minutes), 13..=23) => format!("{}{minutes}-", first - 12),
                    ((first @ 13..=23, minutes), _) => format!("{}{minutes} p.m.-", first - 12),
                    ((first, minutes), _) => format!("{first}{minutes}-"),
                },
            };
            Some((start + &end, 2))
        }
        (Language::German, Language::English) => {
            let mut fields = word.split('.');
            let (day, month, year) = (fields.next()?, fields.next()?, fields.next()?);
            let day = day.parse::<u8>().ok().filter(|day| (1..=31).contains(day))?;
            let month = MONTHS.split(' ').nth(month.parse::<usize>().ok()?.checked_sub(1)?)?;
            (year.len() == 4 && is_digits(year) && fields.next().is_none())
                .then(|| (format!("{day} {month} {year}"), 1))
        }
        (Language::English, Language::German) => {
            let (time, suffix) =
                word.split_at(word.find(char::is_alphabetic).unwrap_or(word.len()));
            let (hour, minutes) = clock(time).filter(|(hour, _)| (1..=12).contains(hour))?;
            let hour = match if suffix.is_empty() { next } else { suffix } {
                "am" | "a.m." | "AM" | "A.M." => hour % 12,
                "pm" | "p.m." | "PM" | "P.M." => hour % 12 + 12,
                _ => return None,
            };
            Some((format!("{hour}{minutes} Uhr"), 1 + usize::from(suffix.is_empty())))
        }
        _ => None,
    }
}

/// The translation of `halb 8` or `half past seven`, which starts with the lower-case `word`, and
/// how many words it takes. `raw` gives the word that is so many ahead.
pub(crate) fn part_of_hour<'a>(
    language: Language,
    word: &str,
    raw: impl Fn(usize) -> &'a str,
) -> Option<(String, usize)> {
    let (at, minutes) = match (language, word) {
        (Language::German, "halb") => (1, 30),
        (Language::German, "dreiviertel") => (1, 45),
        (Language::English, "half") if raw(1) == "past" => (2, 30),
        _ => return None,
    };
    // Inside a text, `8.` was taken for an ordinal.
    let number = raw(at).trim_end_matches('.');
    let hour = number.parse().ok().or_else(|| meaning::value_of(language, &number.to_lowercase()));
    let (hour, stop) = (hour.filter(|hour| (1..=12).contains(hour))?, &raw(at)[number.len()..]);
    Some(match language {
        Language::German => (
            format!("{}:{minutes}{stop}", (hour + 10) % 12 + 1),
            2 + usize::from(raw(2).eq_ignore_ascii_case("uhr")),
        ),
        _ => (format!("{hour}:{minutes} Uhr"), 3),
    })
}

/// The German for `March 14` or `May 3rd`, and how many words that takes.
pub(crate) fn day_of_month<'a>(
    language: Language,
    raw: impl Fn(usize) -> &'a str,
) -> Option<(String, usize)> {
    let day = (language == Language::English).then(|| raw(1))?;
    let digits = ["st", "nd", "rd", "th"].iter().find_map(|ending| day.strip_suffix(ending));
    let day = digits.unwrap_or(day).parse::<u8>().ok().filter(|day| (1..=31).contains(day))?;
    let (_, month) =
        MONTHS.split(' ').zip(GERMAN_MONTHS.split(' ')).find(|names| names.0 == raw(0))?;
    Some(match (raw(2), raw(3)) {
        (",", year) if year.len() == 4 && is_digits(year) => (format!("{day}. {month} {year}"), 4),
        _ => (format!("{day}. {month}"), 2),
    })
}

/// The translation of a number that touches its unit: `1,85m` and `1.85m`, `5bn` and `5 Mrd.`
pub(crate) fn with_unit((source, target): (Language, Language), word: &str) -> Option<String> {
    let (number, unit) = word.split_at(word.find(char::is_alphabetic)?);
    let unit = match (source, target, unit.to_lowercase().as_str()) {
        (Language::English, Language::German, "bn") => " Mrd.",
        (Language::English, Language::German, "tn") => " Billionen",
        (Language::German, Language::English, "mio" | "mio.") => " million",
        (Language::German, Language::English, "mrd" | "mrd.") => " billion",
        (Language::English, Language::German, lower)
        | (Language::German, Language::English, lower)
            if lower.len() <= 4 && with_ending((source, target), word).is_none() =>
        {
            unit
        }
        _ => return None,
    };
    Some(swap_marks(number, source).unwrap_or_else(|| number.into()) + unit)
}

/// The hour of `19`, `19.30` or `19:30`, and any minutes behind a colon.
fn clock(time: &str) -> Option<(u8, String)> {
    let (hour, minutes) = match time.split_once([':', '.']) {
        Some((hour, minutes)) if minutes.len() == 2 && is_digits(minutes) => {
            (hour, format!(":{minutes}"))
        }
        Some(_) => return None,
        None => (time, String::new()),
    };
    Some((hour.parse().ok().filter(|&hour| hour <= 24)?, minutes))
}

/// The translation of an ordinal or a decade: `23.` and `23rd`, `1960er` and `1960s`.
pub(crate) fn with_ending((source, target): (Language, Language), word: &str) -> Option<String> {
    let (digits, ending) = word.split_at(word.find(|c: char| !c.is_ascii_digit())?);
    let ending = match (source, target, ending, digits.as_bytes()) {
        (.., []) => return None,
        (Language::German, Language::English, ".", digits) => match digits {
            [.., b'1', _] => "th",
            [.., b'1'] => "st",
            [.., b'2'] => "nd",
            [.., b'3'] => "rd",
            _ => "th",
        },
        (Language::German, Language::English, "er" | "ern", [.., b'0']) => "s",
        (Language::English, Language::German, "st" | "nd" | "rd" | "th", _) => ".",
        (Language::English, Language::German, "s", [.., b'0']) => "er",
        _ => return None,
    };
    Some(format!("{digits}{ending}"))
}
