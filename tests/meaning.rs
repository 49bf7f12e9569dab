//! What the default systems of the real corpus keep of their source.

mod shared;

use shared::{command, output_of, outside};

/// A source, and what its translation has: every part, in any of its alternatives, in this order.
/// A part that starts with `!` is nowhere.
type Case = (&'static str, &'static [&'static str]);

const FROM_GERMAN: &[Case] = &[
    ("Ich komme morgen nicht.", &["not|n't", "tomorrow"]),
    ("Die Versicherung zahlt nicht.", &["not|n't", "pay"]),
    ("Das war gut (und nicht teuer).", &["(", "not|n't", "expensive)"]),
    ("Er hat mir nie gesagt, dass er nicht kommen kann.", &["never", "not|n't"]),
    ("Ich bin 34 und weiß nicht, wie das geht.", &["34", "and", "not|n't"]),
    ("Ich trinke weder Kaffee noch Tee.", &["neither", "nor"]),
    ("Ruf an, wenn du Hilfe brauchst.", &["!not", "!n't", "help"]),
    ("Das stimmt, sagte der Finanzminister.", &["inance", "inister"]),
    ("Es sind 5 km und 1,85 m.", &["5 km|5 kilomet|five kilomet", "1.85 m"]),
    ("Das sind 14 Billionen Dollar.", &["14 trillion"]),
    ("Wir kommen um halb 8.", &["7:30"]),
    ("Offen von 9-17 Uhr.", &["9 a.m.-5 p.m."]),
    ("Der Server 192.168.178.100 hat Version 2.100.", &["192.168.178.100", "2.100"]),
    (
        r"Hallo @anna@mastodon.social, {name} hat C:\Users\home\table.txt",
        &["@anna@mastodon.social", "{name}", r"C:\Users\home\table.txt"],
    ),
    ("Ich habe <b>das Buch</b> gestern gelesen.", &["read", "<b>the book</b>"]),
    ("<p>Er hat den Brief <i>geschrieben</i>.</p>", &["<p>He", "<i>wr", "</i>", "letter.</p>"]),
    ("Klicken Sie <a href=\"/haus\">hier</a>.", &["<a href=\"/haus\">here</a>"]),
    ("Das war *wirklich* gut.", &["*really*"]),
    ("\"Der Bus ist spät.\"", &["\"The bus is late.\""]),
    ("Wie geht&#39;s dir?", &["How are you", "!39"]),
    ("Er hat ein <n translation=\"car\">Auto</n> gekauft.", &["bought a car"]),
    ("Frau Fischer kennt viele Kund*innen.", &["Ms Fischer", "customers|clients"]),
    ("Guten Morgen ☀️ Habt einen schönen Tag!", &["☀️ Have"]),
    ("Ich mag die Staffel von \"Dark\".", &["\"Dark\""]),
];

const FROM_ENGLISH: &[Case] = &[
    ("if you need any further help", &["!kein", "!nicht"]),
    ("I dont know.", &["weiß", "nicht"]),
    ("It doesnt work.", &["nicht"]),
    ("I was unable to attend the meeting.", &["nicht|unfähig|außerstande|unable|unmöglich"]),
    ("I bought a new coffee machine yesterday.", &["kauf"]),
    ("He is 6 feet tall and lost 10 lbs.", &["6 Fuß|sechs Fuß", "10 lbs|10 Pfund|zehn Pfund"]),
    ("It opens on 12/25/2025.", &["12/25/2025"]),
    ("<div id=main>Good morning</div>", &["<div id=main>Guten Morgen</div>"]),
    ("I met Mr Cook.", &["Herr", " Cook"]),
];

fn check([source, target]: [&str; 2], cases: &[Case]) -> tempfile::TempDir {
    let system = tempfile::tempdir().unwrap();
    let mut train = command("mynah-train");
    for (option, name, side) in [
        ("--source", "train.{}.gz", source),
        ("--target", "train.{}.gz", target),
        ("--tune-source", "news-dev.{}", source),
        ("--tune-target", "news-dev.{}", target),
    ] {
        train.arg(option).arg(outside(&format!("data/de-en/{}", name.replace("{}", side))));
    }
    output_of(
        train.args(["--source-lang", source, "--target-lang", target, "--out"]).arg(system.path()),
    );

    let text: Vec<_> = cases.iter().map(|case| case.0).collect();
    let mut translate = command("mynah-translate");
    translate
        .arg("--system")
        .arg(system.path())
        .arg("--inline-markup")
        .write_stdin(text.join("\n"));
    let output = output_of(&mut translate);
    let holds = |line: &str, parts: &[&str]| {
        let step = |rest: usize, part: &&str| match part.strip_prefix('!') {
            Some(banned) => (!line.contains(banned)).then_some(rest),
            None => part
                .split('|')
                .filter_map(|one| Some(rest + line[rest..].find(one)? + one.len()))
                .min(),
        };
        parts.iter().try_fold(0, step).is_some()
    };
    let faults: Vec<_> =
        cases.iter().zip(output.lines()).filter(|(case, line)| !holds(line, case.1)).collect();
    assert!(faults.is_empty() && output.lines().count() == cases.len(), "{faults:#?}");
    system
}

#[test]
#[ignore = "needs MYNAH_DATA"]
fn from_german() {
    let system = check(["de", "en"], FROM_GERMAN);
    let mut translate = command("mynah-translate");
    translate.arg("--system").arg(system.path()).args(["--max-chars", "40", "--json"]).write_stdin(
        "Das Medikament ist nicht für Kinder unter zwölf Jahren geeignet, bitte fragen Sie Ihren Arzt.",
    );
    let output: mynah_text::Output = serde_json::from_str(&output_of(&mut translate)).unwrap();
    let has = |parts: &[&str]| parts.iter().any(|part| output.text.contains(part));
    assert!(
        has(&["not", "n't"])
            && has(&["12 years", "twelve years", "age of 12", "age of twelve"])
            && !output.left_out.is_empty(),
        "{output:?}"
    );
}

#[test]
#[ignore = "needs MYNAH_DATA"]
fn from_english() {
    check(["en", "de"], FROM_ENGLISH);
}
