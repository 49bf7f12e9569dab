//! Checking that markup survives, without the tokeniser under test.

/// The mentions, hashtags and links of a tweet, sorted.
pub fn markup(tweet: &str) -> Vec<&str> {
    let is_name = |character: char| character.is_alphanumeric() || character == '_';
    let (mut found, mut end) = (Vec::new(), 0);
    for (at, first) in tweet.char_indices() {
        let (before, rest) = tweet.split_at(at);
        if at < end {
            continue;
        }
        let item = if rest.starts_with("http://") || rest.starts_with("https://") {
            let link = rest.split(|c: char| !is_name(c) && !":/.-?=&#".contains(c)).next();
            link.unwrap_or(rest).trim_end_matches(|c| !is_name(c))
        } else if matches!(first, '@' | '#') && (at == end || !before.ends_with(is_name)) {
            &rest[..1 + rest[1..].find(|c| !is_name(c)).unwrap_or(rest.len() - 1)]
        } else {
            continue;
        };
        if item.contains(char::is_alphabetic) {
            found.push(item);
            end = at + item.len();
        }
    }
    found.sort_unstable();
    found
}

/// The tweets whose translation lacks or repeats any of their markup, each with its translation.
pub fn damaged<'a>(tweets: &'a str, translations: &'a str) -> Vec<(&'a str, &'a str)> {
    assert_eq!(tweets.lines().count(), translations.lines().count());
    let pairs = tweets.lines().zip(translations.lines());
    pairs.filter(|(tweet, translation)| markup(tweet) != markup(translation)).collect()
}
