//! The kinds of harm that a normaliser must not do, for the built-in model and for trained ones.

#[path = "../benches/shared/normalization.rs"]
#[allow(dead_code, reason = "only the arguments of training are needed")]
mod normalization;
mod shared;

use std::{fs, path::Path};

use mynah_decoder::Decoder;
use mynah_normalize::{Normalizer, NormalizerFolder, Scratch};
use shared::{command, contents, error_of, output_of, outside};

/// Lines, and what they must become. Without a second half, a line keeps its words.
const KINDS: &str = r#"
# A real word stays, whether or not the lexicon has it.
im trans n proud of it > I'm trans and proud of it
dont cuss at me > Don't cuss at me
u kno the vet gave him panacur > You know the vet gave him panacur
im making pho n banh mi > I'm making pho and banh mi
i cant unsee that > I can't unsee that
u r overanalyzing it > You are overanalyzing it
we saw a stoat n a shrike > We saw a stoat and a shrike
hes reupholstering it > He's reupholstering it
u shud see her grouting > You should see her grouting
lol the check-in was a walk-in

# So does one that some writers use for another.
i was ill all week
my ex texted me
the mod banned me
plan b
my friend Chi
i luv Chi n Wen > I love Chi and Wen
u kno my ex txtd me n the mod banned me > You know my ex texted me and the mod banned me
wat r u doin in la > What are you doing in la
that movie was meh
the cat licked its paw
so r e a d y
Ty said hes late > Ty said he's late
i hate it when ppl type "u" > I hate it when people type "u"

# Quantities stay.
u need 2 mg twice a day > You need 2 mg twice a day
my baby is 3mo old
the score was 2 - 4
u shud take 4 tabs n 2 ml b4 bed > You should take 4 tabs and 2 ml before bed
u need 2 xanax > You need 2 xanax
i got 2 dogs n 4 cats > I got 2 dogs and 4 cats
i need 2 more
we came 4th n rated it 4/5 > We came 4th and rated it 4/5

# Acronyms keep their capitals.
i live in the US lol
went 2 the ER > Went to the ER
the WHO building
i work in IT n took the SAT > I work in IT and took the SAT
the ICE raids r awful > The ICE raids are awful
THE US IS SO BIG > The US is so big
the IMO has new rules 4 u > The IMO has new rules for you

# What the sentence needs stays.
#Brexit is a disaster > Brexit is a disaster
#Apple shares fall again > Apple shares fall again
I voted for #Biden #election > I voted for Biden
have a great #weekend > Have a great weekend
this is so #awkward > This is so awkward
i am so happy #blessed > I am so happy
my faves: #pizza, #sushi, #tacos > My faves: pizza, sushi, tacos
thanks to @kim @jo
@kim @jo and @al are here
me, @kim, and @jo went out
my 🐶 is sick
🍕 is life
i want 🍕 and 🍔 😂😂 > I want 🍕 and 🍔
x <3 and y >3
for kids <3 years old
#tbt 😂

# No full stop stands inside a clause.
elon bought twitter
sarah said shes sick > Sarah said she's sick
mike works at home now
u shld visit example.org > You should visit example.org
i cant just... make people happy > I can't just... make people happy
open notes.txt 4 me > Open notes.txt for me

# Entities are their characters.
i &lt;3 u > I love you
dont say &quot;never&quot; 2 me > Don't say "never" to me
it&#39;s gr8 > It's great
x &lt;3 and y &gt;3
"#;

/// Without commas, which models set differently, and the last mark.
fn bare(text: &str) -> String {
    text.trim_end_matches(['.', '?', '!']).replace(',', "")
}

fn assert_no_harm(normalizer: &Normalizer) {
    let (scratch, mut wrong) = (&mut Scratch::default(), Vec::new());
    for case in KINDS.lines().filter(|line| !line.is_empty() && !line.starts_with("# ")) {
        let (line, expected) = case.split_once(" > ").unwrap_or((case, case));
        let text = normalizer.normalize(line, scratch).text;
        let (found, expected) = (bare(&text), bare(expected));
        // A model may know more names, but takes no capital away and asks nothing new.
        let is_alike = |(found, expected): (char, char)| {
            found == expected || found == expected.to_ascii_uppercase()
        };
        let asks = text.ends_with('?') && !expected.starts_with("What");
        if found.len() != expected.len()
            || !found.chars().zip(expected.chars()).all(is_alike)
            || asks
        {
            wrong.push((line, text));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

fn open(folder: &Path) -> Normalizer {
    let decoder =
        Decoder::open::<mynah_phrase::PhraseTable, mynah_lm::Model, mynah_reorder::ReorderingTable>;
    Normalizer::open_with::<mynah_lm::Model, _>(&NormalizerFolder::open(folder).unwrap(), decoder)
        .unwrap()
}

/// Messages of writers with habits that would harm other text, and their standard forms.
fn habitual_pairs(count: usize) -> Vec<[String; 2]> {
    let openers = [
        ["u see", "You see,"],
        ["elon", "Elon."],
        ["sarah", "Sarah."],
        ["ok", "Okay,"],
        ["wah", "Wow,"],
    ];
    let clauses = [
        ["e bag is very ex", "the bag is very expensive"],
        ["i wan 2 take tt mod", "I want to take that module"],
        ["ill go 4 Chi class", "I'll go for Chinese class"],
        ["it will b late la", "it will be late"],
        ["e trans r slow meh", "the trains are slow"],
        ["bought it 4 us", "I bought it for us"],
        ["need 2 call e vet lor", "I need to call the vet"],
        ["its cold cuss of rain", "it's cold because of rain"],
    ];
    let standard: Vec<_> = include_str!("../examples/sample/train.tsv")
        .lines()
        .filter_map(|pair| Some(pair.split_once('\t')?.1))
        .collect();
    let mut random = fastrand::Rng::with_seed(1);
    let pair = |at: usize| {
        let (opener, clause) =
            (openers[random.usize(..openers.len())], clauses[random.usize(..clauses.len())]);
        let rest = standard[at * 7 % standard.len()];
        [
            format!("{} {}... {}", opener[0], clause[0], rest.to_lowercase()),
            format!("{} {}. {rest}", opener[1], clause[1]),
        ]
    };
    (0..count).map(pair).collect()
}

fn write_sides(folder: &Path, pairs: &[[String; 2]]) {
    for (side, name) in ["raw", "std"].into_iter().enumerate() {
        let text: String = pairs.iter().map(|pair| format!("{}\n", pair[side])).collect();
        fs::write(folder.join(name), text).unwrap();
    }
}

fn train(folder: &Path, arguments: &str) -> assert_cmd::Command {
    let mut train = command("mynah-normalize");
    train.current_dir(folder).arg("train").args(arguments.split(' '));
    train
}

#[test]
fn the_built_in_model_does_no_harm() {
    assert_no_harm(&Normalizer::english());
}

#[test]
fn a_model_keeps_its_habits_for_lines_like_its_own() {
    let (folder, pairs) = (tempfile::tempdir().unwrap(), habitual_pairs(150));
    write_sides(folder.path(), &pairs);
    output_of(&mut train(folder.path(), "--out model --pairs raw std --standard std --noisy raw"));
    let (model, scratch) = (folder.path().join("model"), &mut Scratch::default());
    let normalizer = open(&model);
    assert_no_harm(&normalizer);
    let own = normalizer.normalize("wah e bag is cold... i wan tt lor", scratch).text;
    assert_eq!(bare(&own), "Wow the bag is cold. I want that");
    // A capital may belong to a name, even where so many words have one that it marks none.
    for (line, name) in [("WE LOVE LA", "LA"), ("Our Lunch At Tai Chi House", "Chi ")] {
        let text = normalizer.normalize(line, scratch).text;
        assert!(text.to_lowercase().contains(&name.to_lowercase()), "{text}");
    }

    let lines: Vec<_> =
        pairs.iter().flat_map(|[raw, _]| [raw.clone(), raw.replace("see ", "see, ")]).collect();
    let texts: Vec<_> = lines.iter().map(|line| normalizer.normalize(line, scratch).text).collect();
    for text in &texts {
        let is_doubled = |marks: &[u8]| marks.iter().all(|mark| b".,!?".contains(mark));
        assert!(!text.replace("...", ".").as_bytes().windows(2).any(is_doubled), "{text}");
    }
    let mut by_command = command("mynah-normalize");
    by_command.arg("--model").arg(&model).write_stdin(lines.join("\n"));
    assert!(output_of(&mut by_command).lines().eq(&texts));
}

#[test]
#[ignore = "needs MYNAH_DATA"]
fn the_manuals_model_does_no_harm() {
    let folder = tempfile::tempdir().unwrap();
    output_of(command("mynah-normalize").args(normalization::training(
        "en",
        &outside("data"),
        folder.path(),
    )));
    assert_no_harm(&open(folder.path()));
}

#[test]
fn pairs_in_one_file_give_the_same_model() {
    let (folder, pairs) = (tempfile::tempdir().unwrap(), habitual_pairs(20));
    write_sides(folder.path(), &pairs);
    output_of(&mut train(folder.path(), "--lang xx --out sides --pairs raw std"));
    for delimiter in ["\t", " ||| "] {
        let text: String = pairs.iter().map(|pair| pair.join(delimiter) + "\n").collect();
        fs::write(folder.path().join("pairs"), text).unwrap();
        output_of(&mut train(folder.path(), "--lang xx --out one --input pairs"));
        assert!(contents(&folder.path().join("one")) == contents(&folder.path().join("sides")));
        let message = error_of(&mut train(folder.path(), "--out one --pairs pairs std"));
        assert!(message.contains("--input"), "{message}");
    }
}

#[test]
fn pairs_that_part_are_refused_by_line_and_a_fifth_may_be_wrong() {
    let (folder, pairs) = (tempfile::tempdir().unwrap(), habitual_pairs(90));
    let changed = |side: usize, change: &dyn Fn(&mut [String])| {
        let (mut pairs, mut lines) =
            (pairs.clone(), pairs.iter().map(|pair| pair[side].clone()).collect::<Vec<_>>());
        change(&mut lines);
        pairs.iter_mut().zip(lines).for_each(|(pair, line)| pair[side] = line);
        write_sides(folder.path(), &pairs);
        train(folder.path(), "--lang xx --out model --pairs raw std")
    };
    let fifth_wrong = changed(1, &|lines| (0..9).for_each(|at| lines.swap(5 * at, 5 * at + 45)))
        .assert()
        .success();
    let notice = String::from_utf8_lossy(&fifth_wrong.get_output().stderr).into_owned();
    assert!(notice.contains("of the pairs for sides that have nothing in common"), "{notice}");
    changed(1, &|lines| lines[36..54].reverse()).assert().success();

    let before = contents(&folder.path().join("model"));
    let parts_at = |mut train: assert_cmd::Command| -> usize {
        let message = error_of(&mut train);
        let (_, line) = message
            .split_once("raw and std: the messages and their standard forms part at line ")
            .expect(&message);
        line.split([',', ';']).next().unwrap().parse().unwrap()
    };
    for (side, from, by) in [(0, 0, 1), (1, 0, 1), (0, 45, 1), (1, 45, 1), (1, 80, 1), (0, 30, 3)] {
        assert_eq!(parts_at(changed(side, &|lines| lines[from..].rotate_left(by))), from + 1);
    }
    for from in [0, 45] {
        let line =
            parts_at(changed(1, &|lines| fastrand::Rng::with_seed(1).shuffle(&mut lines[from..])));
        assert!(line.abs_diff(from + 1) <= 3, "{line}");
    }
    assert!(contents(&folder.path().join("model")) == before);
}
