//! The built-in normaliser: every rule, and what holds for any line.

use std::sync::LazyLock;

use mynah_io::{TextOptions, TextReader};
use mynah_normalize::{Normalized, Normalizer, Reason, Scratch, Stage};
use mynah_vocab::{Origin, Request, Segment, Translation, Translator};
use unicode_normalization::UnicodeNormalization;

static ENGLISH: LazyLock<Normalizer> = LazyLock::new(Normalizer::english);

fn normalize(line: &str) -> Normalized {
    ENGLISH.normalize(line, &mut Scratch::default())
}

#[track_caller]
fn assert_all(normalizer: &Normalizer, cases: &[(&str, &str)]) {
    let scratch = &mut Scratch::default();
    let found =
        cases.iter().map(|&(line, expected)| (normalizer.normalize(line, scratch).text, expected));
    let wrong: Vec<_> = found.filter(|(found, expected)| found != expected).collect();
    assert!(wrong.is_empty(), "found, and expected: {wrong:#?}");
}

fn without_finish() -> Normalizer {
    ENGLISH.clone().without([Stage::Casing, Stage::Punctuation])
}

#[test]
fn the_papers_example() {
    let tweet = "RT: @user4191 BEAUTIFUL CREATURES has a new #website designed by @user4192!";
    assert_eq!(
        normalize(tweet).text,
        "Beautiful creatures has a new website designed by @user4192!"
    );
}

#[test]
fn each_kind_of_spelling_has_its_reason() {
    for (line, word, form, reason) in [
        ("see you 2moro then", "2moro", "tomorrow", Reason::ShortForm),
        ("i think ur right", "ur", "you're", Reason::Context),
        ("i like ur hair", "ur", "your", Reason::Context),
        ("so Ill call you", "Ill", "I'll", Reason::Context),
        ("that is coooool of you", "coooool", "cool", Reason::Repetition),
        ("you mustnt go there", "mustnt", "mustn't", Reason::Apostrophe),
        ("a good questoin for you", "questoin", "question", Reason::Swap),
        ("we like to sk8 a lot", "sk8", "skate", Reason::Digits),
        ("this really blowz for me", "blowz", "blows", Reason::Ending),
        ("we are runnin' home", "runnin'", "running", Reason::Ending),
        ("that is a big prblem for me", "prblem", "problem", Reason::Vowels),
        ("what a nice fotograph", "fotograph", "photograph", Reason::Sound),
        ("a good performence by all", "performence", "performance", Reason::Sound),
        ("i think thisis the best", "thisis", "this is", Reason::Split),
        ("see you tomor row then", "tomor row", "tomorrow", Reason::Join),
        ("dinner w/ the family", "w/", "with", Reason::ShortForm),
    ] {
        let changes = without_finish().normalize(line, &mut Scratch::default()).changes;
        let changes: Vec<_> = changes
            .iter()
            .map(|change| (&line[change.span.clone()], &*change.replacement, change.reason))
            .collect();
        assert_eq!(changes, [(word, form, reason)], "{line}");
    }
}

#[test]
fn names_and_real_words_are_not_misspellings() {
    let lines = [
        "we met Wrenn and Teh Lin in Vancouver BC",
        "i feel ill and have 2 exams",
        "the dog wagged its tail",
        "they sell it for $2 at H&M",
        "ask kowalczyk about it",
    ];
    assert_all(&without_finish(), &lines.map(|line| (line, line)));
}

#[test]
fn a_wrong_letter_needs_a_cause() {
    // None of these is listed. Each is one far key, or two slips, from a word that is.
    let kept = ["dejected", "derided", "invective", "glistened", "exhorted", "desiccated"];
    for line in kept.map(|word| format!("it was {word} lol")) {
        assert_all(&without_finish(), &[(&line, &line)]);
    }
    let beside = [("happy biryhday lol", "happy birthday lol"), ("so laughinf", "so laughing")];
    assert_all(&without_finish(), &beside);
}

#[test]
fn signs_and_short_forms_count_as_the_words_that_they_are() {
    let cases = [
        (
            "we had fun, congrats Maggie & Patrick! w/ @kim",
            "We had fun, congrats Maggie and Patrick! With @kim.",
        ),
        ("i love it so much \u{fe0f}", "I love it so much."),
    ];
    assert_all(&ENGLISH, &cases);
}

#[test]
fn mentions_stay_only_as_part_of_the_sentence() {
    assert_all(
        &without_finish(),
        &[
            ("RT @kim: what a day", "what a day"),
            ("so true RT @kim: what a day", "so true what a day"),
            ("@kim you are the best", "you are the best"),
            ("@kim: good luck", "good luck"),
            ("@kim is the best", "@kim is the best"),
            ("@kim and I went out", "@kim and I went out"),
            ("I went out with @kim today", "I went out with @kim today"),
            ("I met @kim today", "I met @kim today"),
            ("what a great day @kim", "what a great day"),
            ("good morning, @kim!", "good morning!"),
            ("a great day (@kim)", "a great day"),
            ("@kim's dog is cute", "@kim's dog is cute"),
        ],
    );
}

#[test]
fn hashtags_stay_only_as_part_of_the_sentence() {
    assert_all(
        &without_finish(),
        &[
            ("the #worstfeeling of all", "the worst feeling of all"),
            ("my #NewYearsResolution is to run", "my New Years Resolution is to run"),
            ("the #xqzvk show", "the xqzvk show"),
            ("stuck in traffic #fail", "stuck in traffic"),
            ("we are going to #work #tired", "we are going to work"),
            ("I know what I love. #coffee", "I know what I love."),
            ("we are going to #work", "we are going to work"),
            ("tea and #cake", "tea and cake"),
            ("I really want #coffee!", "I really want coffee!"),
            ("I want to sleep #tired", "I want to sleep"),
            ("#news #today the road is open", "the road is open"),
        ],
    );
}

#[test]
fn capitals_and_punctuation() {
    assert_all(
        &ENGLISH,
        &[
            ("i moved to new york on monday", "I moved to New York on Monday."),
            ("I have lived in new york for years.", "I have lived in New York for years."),
            ("i got a new iphone from NASA", "I got a new iPhone from NASA."),
            ("WHY IS IT SO COLD IN LONDON", "Why is it so cold in London?"),
            ("THIS IS SOOO COOL", "This is so cool."),
            ("wow!!@kim is here", "Wow! @kim is here."),
            ("This is AMAZING.", "This is amazing."),
            ("we saw ZXQW and zxqw there", "We saw ZXQW and zxqw there."),
            ("no way!!!! really?!?! ok..... bye :)", "No way! Really? Ok. Bye."),
            ("it was late.see you soon", "It was late. See you soon."),
            (
                "look at this https://example.org/a?b=1&c=2",
                "Look at this. https://example.org/a?b=1&c=2",
            ),
            ("\" the bus left", "\" The bus left."),
            ("i’m here 👍🏽", "I’m here."),
        ],
    );
}

#[test]
fn mending_marks_and_markup_spoils_no_word() {
    assert_all(
        &ENGLISH,
        &[
            ("ready? 3...2...1 lol", "Ready? 3... 2... 1, lol."),
            ("... and then i left", "... And then I left."),
            ("dinner w/mom", "Dinner with mom."),
            ("w/e u say", "W/e you say."),
            ("my #best#friend is here", "My best friend is here."),
            ("mail me at jo@example.org", "Mail me at jo@example.org"),
            (".@kim is rite", "@kim is right."),
            ("i <3 u", "I love you."),
            ("I❤️tea", "I love tea."),
            ("I ❤️ #coffee", "I love coffee."),
            ("thank u <3 bye", "Thank you. Bye."),
            ("i won :) u lost", "I won. You lost."),
            ("BREAKING: Storm hits coast", "Breaking: Storm hits coast"),
        ],
    );
    assert_all(
        &ENGLISH.clone().without(Stage::MARKUP),
        &[(".@kim is rite", ".@kim is right."), ("going to #work", "Going to #work")],
    );
}

/// A translator that has one habit too many.
struct Replacer(&'static [(&'static str, &'static str)]);

impl Translator for Replacer {
    type Scratch = ();

    fn knows(&self, _: &str) -> bool {
        true
    }

    fn n_best(&self, request: &Request, _: usize, (): &mut ()) -> Vec<Translation> {
        let mut translation = Translation::default();
        for (at, word) in request.words.iter().enumerate() {
            let start = translation.words.len();
            let found = self.0.iter().find(|(from, _)| *from == word);
            translation.words.extend(found.map_or(word, |(_, to)| to).split(' '));
            let (source, target) = ((at..at + 1).into(), (start..translation.words.len()).into());
            translation.segments.push(Segment { source, target, origin: Origin::Table });
        }
        vec![translation]
    }

    fn weights(&self) -> &[f32] {
        &[]
    }

    fn set_weights(&mut self, _: &[f32]) -> Result<(), mynah_vocab::WeightCountError> {
        Ok(())
    }
}

#[test]
fn a_translator_leaves_what_is_meant_as_it_stands() {
    let habits = &[
        ("4", "for"),
        ("c", "see"),
        ("s", "it's"),
        ("tom", "tomorrow"),
        ("zz", "the"),
        ("=", "."),
        ("p.m.", "p.m. ."),
        ("jumped", "jump"),
    ];
    let normalizer = ENGLISH.clone().with_translator(Replacer(habits));
    assert_all(
        &normalizer,
        &[
            ("its 4 free, zz end", "It's for free, the end."),
            ("i have 4 cats in room 4", "I have 4 cats in room 4."),
            ("i like c++ and @kim's code", "I like c++ and @kim's code."),
            ("Tom is gr8", "Tom is great."),
            ("so x = 1 at 5 p.m.", "So x = 1 at 5 p.m."),
            ("u jumped", "You jumped."),
        ],
    );
    for unit in ["zz end ", "zz end, ok. "] {
        let text = normalizer
            .normalize(&format!("@kim {}", unit.repeat(900)), &mut Scratch::default())
            .text;
        assert_eq!(text.matches("he end").count(), 900);
    }
    assert_all(&normalizer.with_short_forms([("zz", "zz")]), &[("its zz end", "It's zz end.")]);
}

fn reader(bytes: &[u8]) -> TextReader<'_> {
    TextReader::new("table", bytes, TextOptions::default()).unwrap()
}

#[test]
fn a_table_of_short_forms_is_read_as_people_save_it_or_refused_by_line() {
    let read = |table: &[u8]| ENGLISH.clone().read_short_forms(reader(table));
    let clean = "bbl\tbe back later\n\nçv\tça va\n";
    for table in [
        clean.into(),
        format!("\u{feff}{}", clean.replace('\n', "\r\n")).into_bytes(),
        format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        clean.trim_end().nfd().collect::<String>().replace(' ', " \u{a0}\u{2028}").into_bytes(),
    ] {
        assert_all(&read(&table).unwrap(), &[("ok bbl çv", "Ok, be back later ça va.")]);
    }
    for (table, cause) in [
        (&b"a\tb\nbbl,be back later"[..], "line 2: no tab"),
        (b"bbl = be back later", "line 1: no tab"),
        (b"gon b\tgoing to be", "line 1: several words before the tab"),
        (b"\"bbl\"\t\"later\"", "line 1: a form in quotation marks"),
        (b"bbl\t ", "line 1: no meaning"),
        (b"bbl\tlater\t12", "line 1: more than two columns"),
        (b"a\tb\n\xe7v\tc", "line 2: not UTF-8"),
    ] {
        let message = read(table).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_column_of_tokens_keeps_its_lines() {
    let (lines, scratch) = ("\nthx\tgold\r\n m8\n \n\ntomor\nrow", &mut Scratch::default());
    let forms = "\nthx\tthanks\nm8\tmate\n\n\ntomor\ttomorrow\nrow\t\n";
    assert_eq!(ENGLISH.normalize_column(lines, scratch), forms);
    assert_eq!(ENGLISH.tag_column("@kim\n\n", scratch).unwrap(), "@kim\t@\n\n");
    assert_eq!(Normalizer::built_in("fr").tag_column("oui\n", scratch), None);
}

#[test]
fn standard_text_is_left_alone() {
    let lines = [
        "\"It's too early,\" Dr. Li said, \"to tell whether the U.S. will act.\"",
        "NASA said so.",
        "Storm hits coast, thousands without power",
        "With wit and patience, he won the bout by 3.5 points (a record).",
        "Vitamin C and plan B cost $4, or 2% more.",
        "The words <s>, </s>, <unk>, [X], |, ||| and &amp; are ordinary text.",
        "",
    ];
    assert_all(&ENGLISH, &lines.map(|line| (line, line)));
}

#[test]
fn a_foreign_line_is_left_and_reported() {
    let line = "@ana hola que tal estas amigo!!! :)";
    let result = normalize(line);
    assert_eq!((&*result.text, result.foreign, result.changes.len()), (line, true, 0));
    assert!(!normalize("u r sooo gr8 m8").foreign);
    assert_all(
        &ENGLISH.clone().without([Stage::LanguageFilter]),
        &[(line, "Hola que tal estas amigo!")],
    );
    assert_all(&Normalizer::built_in("es"), &[(line, "Hola que tal estas amigo!")]);
}

#[test]
fn each_stage_can_be_switched_off() {
    let line = "@kim thx, this blowz!!! :( #sad";
    for (stage, expected) in [
        (Stage::Translation, "Thanks, this blows!"),
        (Stage::Emoticons, "Thanks, this blows! :("),
        (Stage::Mentions, "@kim thanks, this blows!"),
        (Stage::Hashtags, "Thanks, this blows! #sad"),
        (Stage::Spelling, "Thx, this blowz!"),
        (Stage::Candidates, "Thanks, this blowz!"),
        (Stage::Punctuation, "Thanks, this blows!!!"),
        (Stage::Casing, "thanks, this blows!"),
    ] {
        assert_all(&ENGLISH.clone().without([stage]), &[(line, expected)]);
    }
}

#[test]
fn a_users_short_forms_overrule_the_built_in_ones_in_a_used_scratch() {
    let (line, scratch) = ("thx 4 the BBL in nyc u", &mut Scratch::default());
    assert_eq!(ENGLISH.normalize(line, scratch).text, "Thanks for the BBL in NYC you.");
    let own =
        ENGLISH.clone().with_short_forms([("bbl", "barrel"), ("NYC", "New York City"), ("u", "u")]);
    assert_eq!(own.normalize(line, scratch).text, "Thanks for the barrel in New York City u.");
}

#[test]
fn tokens_keep_their_number_their_markup_and_their_case() {
    let tokens =
        ["RT", "@kim", ":", "Im", "gonna", "c", "u", "tomor", "row", "!!!", "#sooofun", ""];
    let forms = ENGLISH.normalize_tokens(tokens, &mut Scratch::default());
    assert_eq!(
        forms,
        ["RT", "@kim", ":", "I'm", "going to", "see", "you", "tomorrow", "", "!!!", "#sooofun", ""]
    );
}

#[test]
fn the_built_in_tagger_reads_short_forms() {
    let tags = ENGLISH
        .tag(["@kim", "u", "shud", "bring", "cake", "wit", "teh", "kids"], &mut Scratch::default());
    assert_eq!(tags.unwrap(), ["@", "O", "V", "V", "N", "P", "D", "N"]);
}

#[test]
fn white_space_and_decomposed_accents_change_nothing() {
    let clean = normalize("the café is sooo good").text;
    assert_eq!(normalize(" the\tcafe\u{301}\u{a0}is\rsooo\u{2028} good\u{3000}").text, clean);
}

#[test]
fn long_lines_and_long_words_come_through() {
    for (unit, expected) in
        [("u r gr8 ", "you are great "), ("@a #b ", "@a #b "), ("ok. ", "ok. "), ("w/ ", "with ")]
    {
        let text = without_finish().normalize(&unit.repeat(10_000), &mut Scratch::default()).text;
        assert!(text == expected.repeat(10_000).trim_end(), "{unit}");
    }
    let word = "o".repeat(1 << 20);
    assert!(
        normalize(&format!("it is s{word} #s{word} good")).text
            == format!("It is s{word} s{word} good.")
    );
}

/// Making the listed changes to the original gives the result, and a scratch's history does not matter.
#[test]
fn changes_account_for_the_result_of_any_line() {
    let parts: Vec<_> = "u r 2 ur gonna the i I NEW york sooo tomor row w / ' ’ goin RT : @kim #worstfeeling #É_1 . ... ! ? , … ( ) \
        \" :) 👍🏽 é e\u{301} İ ß Σ 中 http://a.org/b late.see $ 4 & - <s> \u{feff} \u{0} with love".split(' ').collect();
    let (mut random, scratch) = (fastrand::Rng::with_seed(1), &mut Scratch::default());
    let normalizer = ENGLISH.clone().without([Stage::LanguageFilter]);
    let bare = |text: &str| {
        text.split(mynah_vocab::is_separator).flat_map(|word| word.nfd()).collect::<String>()
    };
    for round in 0..5000 {
        let line: String = (0..random.usize(..12))
            .flat_map(|_| [parts[random.usize(..parts.len())], [" ", " ", ""][random.usize(..3)]])
            .collect();
        let result = normalizer.normalize(&line, scratch);
        let (mut rebuilt, mut end) = (String::new(), 0);
        for change in &result.changes {
            assert_eq!(line[change.span.clone()], change.original);
            rebuilt.extend([&line[end..change.span.start], &change.replacement]);
            end = change.span.end;
        }
        assert_eq!(bare(&(rebuilt + &line[end..])), bare(&result.text), "{line}");
        if round % 20 == 0 {
            assert_eq!(normalizer.normalize(&line, &mut Scratch::default()), result);
        }
        assert_eq!(
            normalizer.normalize_tokens(line.split(' '), scratch).len(),
            line.split(' ').count()
        );
    }
}

#[test]
fn respelling_gives_words_for_words_and_nothing_else() {
    let respelt = |line: &str| {
        let changes = ENGLISH.respell(line, &mut Scratch::default()).into_iter();
        changes
            .map(|change| format!("{}>{}", &line[change.span], change.replacement))
            .collect::<Vec<_>>()
    };
    assert_eq!(respelt("I dont know."), ["dont>don't"]);
    assert_eq!(
        respelt("RT @u: é i <3 u!!! DONT go w/me tomor row #gr8 & <b>gonna</b> 😀 t.co/u"),
        ["u>you", "DONT>DON'T", "w/>with", "tomor row>tomorrow", "gonna>going to"]
    );
    for line in [
        "\"It's too early,\" Dr. Li said.",
        "i live in london",
        "hola que tal estas amigo mio u",
        "",
    ] {
        assert_eq!(respelt(line), [""; 0]);
    }
}
