//! What programs read: format placeholders, file paths, versions and network addresses.

use crate::chars::{head, is_alphanumeric, run_len};

const MAX_BYTES: usize = 512;
const MAX_PLACEHOLDER_BYTES: usize = 64;

/// A piece of code at the start of `text`, after the text `before`.
pub(crate) fn code_len(before: &str, text: &str) -> Option<usize> {
    let is_apart = !before.ends_with(|c| is_alphanumeric(c) || "/\\.:-".contains(c));
    match text.as_bytes() {
        [b'{', ..] => braces_len(text),
        [b'$', b'{', ..] => Some(1 + braces_len(&text[1..])?),
        [b'%', ..] if !before.ends_with(|c: char| c.is_ascii_digit()) => format_len(text),
        [b'$', b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] if is_apart => Some(1 + name_len(&text[1..])),
        [b':', b'a'..=b'z', ..] if is_apart => enclosed_len(text, ':'),
        [b'-', b'-', b'a'..=b'z', ..] if is_apart => {
            Some(run_len(text, |c| c.is_ascii_alphanumeric() || c == '-'))
        }
        _ if is_apart => {
            let is_inner = |c| is_alphanumeric(c) || "/\\.:_-~+".contains(c);
            let chunk = &text[..run_len(head(text, MAX_BYTES), is_inner)];
            let chunk = chunk.trim_end_matches(['.', ':', '-', '_', '~', '+']);
            let may_be_code =
                chunk.contains(['/', '\\', '.', ':']) && !chunk.starts_with(['_', '-']);
            (may_be_code && (is_path(chunk) || is_address(chunk))).then_some(chunk.len())
        }
        _ => None,
    }
}

fn name_len(text: &str) -> usize {
    run_len(head(text, MAX_PLACEHOLDER_BYTES), |c| c.is_ascii_alphanumeric() || c == '_')
}

/// `:smile:` or `%PATH%`.
fn enclosed_len(text: &str, mark: char) -> Option<usize> {
    let len = 1 + name_len(&text[1..]);
    (len > 2 && text[len..].starts_with(mark)).then_some(len + 1)
}

/// `{}`, `{0:>8}`, `{name}` or `{{ name }}`.
fn braces_len(text: &str) -> Option<usize> {
    let text = head(text, MAX_PLACEHOLDER_BYTES);
    if text.starts_with("{{") {
        return Some(text.find("}}")? + 2);
    }
    let inner = &text[1..text.find('}')?];
    (!inner.trim().contains([' ', '{'])).then_some(inner.len() + 2)
}

/// `%d`, `%1$s`, `%-5.2f`, `%(name)s`, `%{name}` or `%PATH%`.
fn format_len(text: &str) -> Option<usize> {
    let mut rest = &head(text, MAX_PLACEHOLDER_BYTES)[1..];
    if rest.starts_with('{') {
        return Some(1 + braces_len(rest)?);
    }
    if let Some(named) = rest.strip_prefix('(') {
        rest = named[name_len(named)..].strip_prefix(')')?;
    }
    let kind = rest.trim_start_matches(|c: char| c.is_ascii_digit() || "$-+#.lhz".contains(c));
    let after = kind.strip_prefix(|c| "sdiufeEgGxXocpr@".contains(c));
    match after.filter(|after| !after.starts_with(is_alphanumeric)) {
        Some(after) => Some(head(text, MAX_PLACEHOLDER_BYTES).len() - after.len()),
        None => enclosed_len(text, '%'),
    }
}

fn is_path(chunk: &str) -> bool {
    let is_rooted = ["/", "~/", "./", "../", "r/", "u/"].iter().any(|root| {
        chunk
            .strip_prefix(root)
            .is_some_and(|rest| rest.starts_with(char::is_alphabetic) || rest.starts_with('.'))
    });
    let has_drive =
        matches!(chunk.as_bytes(), [drive, b':', b'\\' | b'/', ..] if drive.is_ascii_alphabetic());
    let has_extension = chunk.rsplit_once('.').is_some_and(|(name, extension)| {
        name.ends_with(is_alphanumeric)
            && (2..=4).contains(&extension.len())
            && extension.starts_with(|c: char| c.is_ascii_lowercase())
            && extension.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit())
    });
    // After a space, a slash is mostly a careless `or`.
    let is_alternative = chunk.rfind('/') == Some(0) && chunk.contains(char::is_uppercase);
    (is_rooted && !is_alternative)
        || has_drive
        || (chunk.len() > 3 && chunk.contains('\\') && chunk.contains(is_alphanumeric))
        || (has_extension && chunk.contains(['/', '-']) && !chunk.contains(".."))
}

/// `fe80::1`, `std::io`, a hardware address, or a version such as `2.4.1-beta`.
fn is_address(chunk: &str) -> bool {
    let count = |mark| chunk.bytes().filter(|&byte| byte == mark).count();
    let is_hexadecimal = chunk.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b':');
    let digits = chunk.trim_start_matches('v');
    let version = &digits[..run_len(digits, |c| c.is_ascii_digit() || c == '.')];
    let is_version = version.split('.').filter(|part| (1..3).contains(&part.len())).count() >= 3;
    (is_hexadecimal && count(b':') >= 5)
        || (chunk.contains("::") && chunk.starts_with(is_alphanumeric))
        || (is_version
            && digits[version.len()..].starts_with(['-', '+'])
            && chunk.contains(char::is_alphabetic))
}
