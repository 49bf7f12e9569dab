//! Systems for languages that have no word lists, through the commands.

mod shared;

use std::fs;

use shared::{command, output_of};

type Choices<'a> = &'a [(&'a str, &'a str)];

/// A system of every sentence that the parts make, but the last. Returns what it makes of that one.
fn translate_the_unseen(parts: [Choices<'_>; 3], options: &[&str]) -> (String, String) {
    let [subjects, verbs, objects] = parts;
    let mut pairs = Vec::new();
    for (subject, verb) in subjects.iter().flat_map(|one| verbs.iter().map(move |verb| (one, verb)))
    {
        pairs.extend(objects.iter().map(|object| {
            [[subject.0, verb.0, object.0].concat(), [subject.1, verb.1, object.1].concat()]
        }));
    }
    let ([unseen, _], folder) = (pairs.pop().unwrap(), tempfile::tempdir().unwrap());
    let lines: Vec<_> =
        pairs.iter().cycle().take(10 * pairs.len()).map(|pair| pair.join("\t")).collect();
    fs::write(folder.path().join("pairs"), lines.join("\n")).unwrap();
    output_of(
        command("mynah-train")
            .args(["--input", "pairs", "--out", "system"])
            .args(options)
            .current_dir(&folder),
    );
    let mut translate = command("mynah-translate");
    translate.args(["--system", "system"]).current_dir(&folder).write_stdin(unseen);
    (
        output_of(&mut translate),
        fs::read_to_string(folder.path().join("system/system.toml")).unwrap(),
    )
}

/// Model-written.
const CHINESE: [Choices<'_>; 3] = [
    &[
        ("我们今天", "Today we"),
        ("他们今天", "Today they"),
        ("我们现在", "Now we"),
        ("他们现在", "Now they"),
    ],
    &[("需要", " need"), ("喜欢", " like"), ("购买", " buy")],
    &[
        ("这些苹果。", " these apples."),
        ("那些苹果。", " those apples."),
        ("这些电脑。", " these computers."),
        ("那些电脑。", " those computers."),
    ],
];

#[test]
fn chinese_is_segmented_and_not_taken_for_german() {
    let (translation, manifest) = translate_the_unseen(CHINESE, &[]);
    assert_eq!(translation, "Now they buy those computers.\n");
    assert!(manifest.contains("source-lang = \"und\""), "{manifest}");
}

#[test]
fn chinese_is_written_without_spaces() {
    let parts = CHINESE.map(|choices| Vec::from_iter(choices.iter().map(|&(zh, en)| (en, zh))));
    let options = ["--source-lang", "en", "--target-lang", "zh"];
    let (translation, _) = translate_the_unseen(parts.each_ref().map(Vec::as_slice), &options);
    assert_eq!(translation, "他们现在购买那些电脑。\n");
}

#[test]
fn a_french_word_is_known_after_an_elision() {
    let parts: [Choices<'_>; 3] = [
        &[("Elle", "She")],
        &[(" voit", " sees")],
        &[
            (" un arbre.", " a tree."),
            (" un ami.", " a friend."),
            (" l'ami.", " the friend."),
            (" un oiseau.", " a bird."),
            (" l'oiseau.", " the bird."),
            (" l'arbre.", " the tree."),
        ],
    ];
    assert_eq!(translate_the_unseen(parts, &["--source-lang", "fr"]).0, "She sees the tree.\n");
}
