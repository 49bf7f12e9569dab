//! Tokenising and detokenising.

use mynah_text::{Language, Language::*, TokenKind, Tokenizer, detokenize};
use mynah_vocab::is_separator;

fn tokens(language: Language, text: &str) -> String {
    Tokenizer::new(language).tokens(text).map(|token| token.text()).collect::<Vec<_>>().join(" ")
}

/// The tokens that are not plain words, as `kind:text`.
fn special(text: &str) -> String {
    let tokens = Tokenizer::new(English).tokens(text).filter(|token| token.kind != TokenKind::Word);
    tokens.map(|token| format!("{}:{}", token.kind.name(), token.raw)).collect::<Vec<_>>().join(" ")
}

#[test]
fn splits_and_joins_standard_text() {
    for (language, text, expected) in [
        (
            English,
            "Mr. J. Smith didn't pay $1,500.50 (11%).",
            "Mr. J. Smith didn 't pay $ 1,500.50 ( 11 % ) .",
        ),
        (
            English,
            "The U.S. said no. So did I. No. 5 agreed...",
            "The U.S. said no . So did I . No. 5 agreed ...",
        ),
        (English, "O'Brien's \"well-known\" boys' club", "O'Brien 's \" well-known \" boys ' club"),
        (English, "He says 'yes' and/or no?!", "He says ' yes ' and / or no ?!"),
        (English, "AT&T won 7-1 at 20:15, see notes.txt", "AT&T won 7-1 at 20:15 , see notes.txt"),
        (
            German,
            "Am 16. Oktober kamen z.B. ca. 1,5 Mio. Gäste.",
            "Am 16. Oktober kamen z.B. ca. 1,5 Mio. Gäste .",
        ),
        (
            German,
            "Sie sagte: „Wie geht's?“ Es war 2012.",
            "Sie sagte : „ Wie geht 's ? “ Es war 2012 .",
        ),
        (
            German,
            "Der Ein- und Ausgang kostet 5 €, Tür 12.",
            "Der Ein- und Ausgang kostet 5 € , Tür 12 .",
        ),
        (Generic, "¿Qué tal? L'homme «dit» oui.", "¿ Qué tal ? L'homme « dit » oui ."),
    ] {
        assert_eq!(tokens(language, text), expected);
        assert_eq!(detokenize(language, expected.split(' ')), text);
    }
}

#[test]
fn markup_is_single_tokens() {
    for (text, expected) in [
        ("see https://example.org/a?b=1&c=2.", "url:https://example.org/a?b=1&c=2 punctuation:."),
        ("ok👍🏽🇳🇿🇫🇷👩\u{200d}🚀", "emoji:👍🏽 emoji:🇳🇿 emoji:🇫🇷 emoji:👩\u{200d}🚀"),
        (
            "wow!!@kim_9 mail jo@example.org, meet @ 5",
            "punctuation:!! mention:@kim_9 email:jo@example.org punctuation:, number:5",
        ),
        (
            "RT @a: $ABC #one#two #1",
            "retweet:RT mention:@a punctuation:: cashtag:$ABC hashtag:#one hashtag:#two symbol:#1",
        ),
        (
            "yes:-) xD <3 ^_^ :P 1\u{fe0f}\u{20e3}",
            "emoticon::-) emoticon:xD emoticon:<3 emoticon:^_^ emoticon::P emoji:1\u{fe0f}\u{20e3}",
        ),
        ("Note:Do it", "punctuation::"),
        ("lookhttp://t.co/x1 http://t.c…", "url:http://t.co/x1 symbol:http://t.c…"),
        ("gut.Es (x.org/a_(b))", "punctuation:. punctuation:( url:x.org/a_(b) punctuation:)"),
        (
            "<s> </s> ||| &amp; <url1>",
            "symbol:<s> symbol:</s> symbol:||| symbol:&amp; symbol:<url1>",
        ),
    ] {
        assert_eq!(special(text), expected);
    }
}

#[test]
fn decomposed_accents_and_odd_spaces_change_nothing() {
    let odd =
        "Gru\u{308}ße,\u{a0}ggu\u{308}.\tu\u{308}ber\r\u{2028}#mu\u{308}de  \u{3000}x\u{feff}";
    assert_eq!(tokens(German, odd), tokens(German, "Grüße, ggü. über #müde x"));
}

#[test]
fn contractions_can_stay_whole() {
    let tokens = Tokenizer::new(English).keep_contractions().tokens("I don’t, it's");
    assert_eq!(tokens.map(|token| token.raw).collect::<Vec<_>>(), ["I", "don’t", ",", "it's"]);
}

#[test]
fn any_text_is_covered_exactly_once() {
    let pieces: Vec<_> =
        "a|Z|ü|u\u{308}|7|.|.|,|-|'|’|@|#|$|:|;|(|)|/|<|>|&|_|^| | |\u{a0}|http://|\
        t.co|.com|RT|xD|👍|🇳|\u{200d}|\u{fe0f}|\u{20e3}|日|＠|＃|?|!|=|\"|xn--|ℹ|İ"
            .split('|')
            .collect();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..30_000 {
        let text: String =
            (0..random.usize(..14)).map(|_| *random.choice(&pieces).unwrap()).collect();
        let language = random.choice([German, English, Generic]).unwrap();
        let tokens: Vec<_> = Tokenizer::new(language).tokens(&text).collect();
        assert!(
            tokens.iter().all(|token| !token.raw.is_empty() && token.raw == &text[token.range()])
        );
        let joined: String = tokens.iter().map(|token| token.raw).collect();
        assert_eq!(joined, text.replace(is_separator, ""), "{text:?}");
        let restored = detokenize(language, tokens.iter().map(|token| token.raw));
        assert_eq!(restored.replace(' ', ""), joined);
    }
}

/// Quadratic time would take hours on each of these.
#[test]
fn huge_words_take_linear_time() {
    for piece in
        ["a", "a.", "a-", "@a", "#a", ":", "(", "a@", "1,", "-_", "a.com/(", "日a", "\u{308}"]
    {
        let text = piece.repeat(100_000 / piece.len());
        let bytes: usize = Tokenizer::new(German).tokens(&text).map(|token| token.raw.len()).sum();
        assert_eq!(bytes, text.len());
    }
}
