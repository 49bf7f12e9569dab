//! Links and e-mail addresses.

use std::sync::LazyLock;

use hashbrown::HashSet;
use mynah_vocab::is_separator;

use crate::chars::{head, is_accented, is_punctuation, run_len};

const MAX_HOST_BYTES: usize = 512;
const MAX_LABEL: usize = 63;
const MAX_MAILBOX: usize = 64;
const MAX_SHORT_LINK_PATH: usize = 40;

/// The top-level domains of IANA's root zone.
static TOP_LEVEL_DOMAINS: LazyLock<HashSet<&str>> =
    LazyLock::new(|| include_str!("top_level_domains.txt").split_whitespace().collect());

/// `http://` or `https://`, in any case.
pub(crate) fn scheme_len(text: &str) -> Option<usize> {
    let starts = |scheme: &&str| head(text, scheme.len()).eq_ignore_ascii_case(scheme);
    ["http://", "https://"].into_iter().find(starts).map(str::len)
}

/// A link, with or without its scheme, after the text `before`.
pub(crate) fn url_len(before: &str, text: &str) -> Option<usize> {
    let scheme = scheme_len(text);
    let is_inside_word = |last: char| last.is_ascii_alphanumeric() || "-_./".contains(last);
    if before.ends_with(['@', '＠', '$', '#', '＃'])
        || (scheme.is_none() && before.ends_with(is_inside_word))
    {
        return None;
    }
    let start = scheme.unwrap_or(0);
    let mut end = start + host_len(&text[start..], scheme.is_some())?;
    let is_short_link = text[start..end].eq_ignore_ascii_case("t.co");
    if let Some(port) = text[end..].strip_prefix(':') {
        let digits = run_len(port, |c| c.is_ascii_digit());
        end += digits + usize::from(digits > 0);
    }
    if let Some(path) = text[end..].strip_prefix('/') {
        let slug = run_len(path, |c| c.is_ascii_alphanumeric());
        if is_short_link && slug > MAX_SHORT_LINK_PATH {
            return None;
        }
        end += 1 + if is_short_link && slug > 0 { slug } else { path_len(path) };
    }
    Some(end + query_len(&text[end..]))
}

/// An e-mail address.
pub(crate) fn email_len(text: &str) -> Option<usize> {
    let is_mailbox_char = |c: char| is_latin(c) || matches!(c, '.' | '_' | '%' | '+' | '-');
    let mailbox = &text[..run_len(head(text, MAX_MAILBOX), is_mailbox_char)];
    let domain = text[mailbox.len()..].strip_prefix('@')?;
    let domain =
        &domain[..run_len(head(domain, MAX_HOST_BYTES), |c| is_latin(c) || "-.".contains(c))];
    let domain = domain.split("..").next()?.trim_end_matches(['.', '-']);
    let (name, top) = domain.rsplit_once('.')?;
    let is_address = !name.is_empty()
        && top.len() >= 2
        && top.chars().all(char::is_alphabetic)
        && !mailbox.ends_with('.')
        && !mailbox.contains("..");
    is_address.then_some(mailbox.len() + 1 + domain.len())
}

fn is_latin(character: char) -> bool {
    character.is_ascii_alphanumeric() || is_accented(character)
}

/// The longest valid host name. Only after a scheme may it be in any script.
pub(super) fn host_len(text: &str, any_script: bool) -> Option<usize> {
    let is_foreign = |c: char| {
        let is_direction_mark = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        !(c.is_ascii() || is_separator(c) || is_punctuation(c) || is_direction_mark)
    };
    let is_host_char =
        |c| is_latin(c) || matches!(c, '-' | '_' | '.') || any_script && is_foreign(c);
    let run = &text[..run_len(head(text, MAX_HOST_BYTES), is_host_char)];
    // Nothing after a faulty label can be part of the host.
    let mut longest = None;
    let mut start = 0;
    for (dot, _) in run.match_indices('.') {
        let label = &run[start..dot];
        if !is_label(label) {
            break;
        }
        start = dot + 1;
        if let Some(top) = top_level_len(&text[start..]).filter(|_| !label.contains('_')) {
            longest = Some(start + top);
        }
    }
    longest
}

fn is_label(label: &str) -> bool {
    let fits = match label.is_ascii() {
        true => label.len() <= MAX_LABEL,
        false => !label.starts_with("xn--") && punycode_len(label) <= MAX_LABEL,
    };
    fits && !label.is_empty() && !label.starts_with(['-', '_']) && !label.ends_with(['-', '_'])
}

fn top_level_len(text: &str) -> Option<usize> {
    let name = head(text, MAX_LABEL);
    if !name.starts_with(|c: char| c.is_ascii()) {
        let mut ends = name.char_indices().map(|(at, c)| at + c.len_utf8()).rev();
        return ends.find(|&end| TOP_LEVEL_DOMAINS.contains(&name[..end]));
    }
    let prefix = if head(name, 4).eq_ignore_ascii_case("xn--") { 4 } else { 0 };
    let len = prefix + run_len(&name[prefix..], is_latin);
    let is_known = prefix > 0 || TOP_LEVEL_DOMAINS.contains(name[..len].to_lowercase().as_str());
    (is_known && !text[len..].starts_with(['@', '+', '-'])).then_some(len)
}

/// The length of a label once it is encoded for the domain name system (RFC 3492).
fn punycode_len(label: &str) -> usize {
    let points: Vec<usize> = label.chars().map(|c| c as usize).collect();
    let basic = points.iter().filter(|&&point| point < 128).count();
    let mut len = "xn--".len() + basic + usize::from(basic > 0);
    let (mut floor, mut delta, mut bias, mut done) = (128, 0, 72, basic);
    while let Some(&next) =
        points.iter().filter(|&&p| p >= floor).min().filter(|_| len <= MAX_LABEL)
    {
        delta += (next - floor) * (done + 1);
        for &point in &points {
            delta += usize::from(point < next);
            if point != next {
                continue;
            }
            let mut rest = Some(delta);
            for step in (36usize..).step_by(36) {
                let Some(value) = rest else { break };
                let threshold = step.saturating_sub(bias).clamp(1, 26);
                rest = value.checked_sub(threshold).map(|over| over / (36 - threshold));
                len += 1;
            }
            delta /= if done == basic { 700 } else { 2 };
            done += 1;
            delta += delta / done;
            bias = 0;
            while delta > 455 {
                (delta, bias) = (delta / 35, bias + 36);
            }
            (delta, bias) = (0, bias + 36 * delta / (delta + 38));
        }
        (delta, floor) = (delta + 1, next + 1);
    }
    len
}

/// A path ends before closing punctuation, and before a bracket that it did not open.
fn path_len(path: &str) -> usize {
    let (mut end, mut depth) = (0, 0);
    for (at, character) in path.char_indices() {
        let may_end = match character {
            '(' if depth < 2 => {
                depth += 1;
                false
            }
            ')' if depth > 0 => {
                depth -= 1;
                true
            }
            '=' | '_' | '#' | '/' | '+' | '-' | '\u{400}'..='\u{4ff}' => true,
            _ if is_latin(character) => true,
            _ if "!*';:,.$%[]–~@|&".contains(character) => false,
            _ => break,
        };
        if may_end && depth == 0 {
            end = at + character.len_utf8();
        }
    }
    end
}

fn query_len(text: &str) -> usize {
    if !text.starts_with('?') {
        return 0;
    }
    let may_end = |c: char| is_latin(c) || "-_&=#/".contains(c);
    let query = &text[..run_len(text, |c| may_end(c) || "!?*'@();:+$%[].,~|".contains(c))];
    query.trim_end_matches(|c| !may_end(c)).len()
}
