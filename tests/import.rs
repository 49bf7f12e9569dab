//! What a `moses.ini` and Moses' XML input mean, on a system small enough to work out.

mod shared;

use std::{f32::consts::LN_10, fs};

use assert_cmd::Command;
use shared::{command, error_of, output_of};
use tempfile::TempDir;

const TABLE: &str = "das ||| the ||| 0.5\nhaus ||| house ||| 0.5\nalte ||| old ||| 0.5\n\
    das alte ||| ye olde ||| 0.9\nes ||| it &apos;s ||| 1\nro&apos;kay ||| okay ||| 1\n<unk> ||| <url1> ||| 1\n\
    <url1> ||| <unk> ||| 1\n";
/// It likes `old the house`, and has no unknown word.
const ARPA: &str = "\\data\\\nngram 1=8\nngram 2=3\n\\1-grams:\n-99 <s>\n-1 </s>\n-3 the\n-3 house\n\
    -3 old\n-3 ye\n-3 olde\n-2 <url1>\n\\2-grams:\n-0.125 <s> old\n-0.125 old the\n\
    -0.125 the house\n\\end\\\n";
const INI: &str = "[dl]\n6\n[inputtype]\n0\n[feature]\nUnknownWordPenalty\n\
    PhraseDictionaryMemory name=TM path=model/table\nKENLM name=LM path=model/lm\n\
    [weight]\nTM= 1\nLM= 1\n";

struct Moses(TempDir);

impl Moses {
    fn new(ini: &str, arpa: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("model")).unwrap();
        for (name, text) in [("table", TABLE), ("lm", arpa), ("moses.ini", ini)] {
            fs::write(folder.path().join("model").join(name), text).unwrap();
        }
        Self(folder)
    }

    fn import(&self) -> Command {
        let mut import = command("mynah-import");
        import.current_dir(self.0.path()).args(["model/moses.ini", "--out", "system"]);
        import
    }

    fn imported(ini: &str, arpa: &str) -> Self {
        let moses = Self::new(ini, arpa);
        moses.import().assert().success();
        moses
    }

    fn command(&self, options: &str, line: &str) -> Command {
        let mut translate = command("mynah-translate");
        translate.arg("--system").arg(self.0.path().join("system"));
        translate.args(options.split_whitespace()).write_stdin(line.to_owned());
        translate
    }

    fn translate(&self, line: &str) -> String {
        output_of(&mut self.command("--tokenized --inline-markup", line)).trim_end().to_owned()
    }

    /// A feature's value in the best translation.
    fn value(&self, feature: &str, line: &str) -> f32 {
        let entry = output_of(&mut self.command("--tokenized --inline-markup --nbest 1", line));
        let values = entry.split_once(&format!("{feature}= ")).unwrap().1;
        values.split(' ').next().unwrap().parse().unwrap()
    }
}

#[test]
fn dropping_keeps_words_with_a_digit() {
    let moses = Moses::imported(&format!("{INI}[drop-unknown]\n").replace("\n6\n", "\n0\n"), ARPA);
    assert_eq!(moses.translate("das 1999 xyz b52"), "the 1999 b52");
}

#[test]
fn longer_phrases_than_the_limit_are_not_used() {
    let monotone = INI.replace("\n6\n", "\n0\n");
    assert_eq!(Moses::imported(&monotone, ARPA).translate("das alte"), "ye olde");
    let limited = Moses::imported(&format!("{monotone}[max-phrase-length]\n1\n"), ARPA);
    assert_eq!(limited.translate("das alte"), "the old");
}

#[test]
fn each_toolkit_reads_the_model_its_own_way() {
    let with_unknown = ARPA.replace("-3 olde", "-4 <unk>");
    for (feature, arpa, line, log10) in [
        ("KENLM order=1", ARPA, "alte", -1.125),
        ("SRILM order=1", ARPA, "alte", -4.0),
        ("IRSTLM order=1", ARPA, "alte", -4.0),
        ("IRSTLM order=5", ARPA, "alte", -1.125),
        ("KENLM", ARPA, "neu", -101.0),
        ("SRILM", ARPA, "neu", -100.0 / LN_10 - 1.0),
        ("IRSTLM", ARPA, "neu", -8.0),
        ("IRSTLM", &with_unknown, "neu", -5.0),
        ("IRSTLM dub=1008", &with_unknown, "neu", -8.0),
    ] {
        let found = Moses::imported(&INI.replace("KENLM", feature), arpa).value("LM", line);
        assert!((found / LN_10 - log10).abs() < 1e-3, "{feature} on {line}: {}", found / LN_10);
    }
}

#[test]
fn kenlm_binaries_serve_as_language_models() {
    for kind in ["probing", "trie-array"] {
        let file = format!("{}/crates/lm/tests/data/kenlm/{kind}.bin", env!("CARGO_MANIFEST_DIR"));
        let moses = Moses::new(INI, "");
        fs::copy(file, moses.0.path().join("model/lm")).unwrap();
        moses.import().assert().success();
        // What KenLM's `query` gives `the cat sat`.
        assert!((moses.value("LM", "das <wall/> cat <wall/> sat") / LN_10 + 5.17958).abs() < 1e-4);
    }
}

#[test]
fn what_is_not_used_or_not_honoured_is_named() {
    let ini =
        format!("{INI}[stack]\n50\n[xml-input]\nexclusive\n").replace("KENLM", "KENLM order=1");
    let said = Moses::new(&ini, ARPA).import().assert().success().get_output().stderr.clone();
    let said = String::from_utf8(said).unwrap();
    assert!(
        ["[stack]", "order=1 of LM", "exclusive"].iter().all(|part| said.contains(part)),
        "{said}"
    );

    let moses = Moses::new(&INI.replace("model/table", "packed"), ARPA);
    fs::write(moses.0.path().join("model/packed.minphr"), [0]).unwrap();
    assert!(error_of(&mut moses.import()).contains("name the text table"));
}

#[test]
fn words_spelled_like_reserved_ones_are_matched() {
    let moses = Moses::imported(INI, ARPA);
    assert_eq!([moses.translate("<unk>"), moses.translate("<url1>")], ["<url1>", "<unk>"]);
    assert!((moses.value("LM", "<unk>") / LN_10 + 3.0).abs() < 1e-3);
}

#[test]
fn tags_force_translations_with_their_probabilities() {
    let moses = Moses::imported(INI, ARPA);
    for (line, expected) in [
        (r#"<n prob="0.8" translation="hut">haus</n>"#, "hut"),
        ("<my_tag-2 id=x english='hut' >haus</my_tag-2 >", "hut"),
        (r#"<n translation="ye||olde" prob="0.6||0.4">haus</n>"#, "ye"),
        (r#"<n translation="ye||olde" prob="0.4||0.6">haus</n>"#, "olde"),
        (r#"<n translation="it &apos;s a \"b\" >">haus</n>"#, r#"it &apos;s a "b" >"#),
        (r#"<n translation="hut"/> haus"#, "house"),
    ] {
        assert_eq!(moses.translate(line), expected, "{line}");
    }
    assert!(
        (moses.value("TM", r#"<n translation="a" prob="0.25">haus</n>"#).exp() - 0.25).abs() < 1e-4
    );
    for (line, named) in [
        (r#"<n translation="a||b" prob="1">haus</n>"#, "`prob`"),
        (r#"<n translation="a" span="0-1"/> das haus"#, "`span`"),
        (r#"<weight-overwrite weights="LM= 0"/> haus"#, "`weight-overwrite`"),
        ("<zone> haus", "never closed"),
    ] {
        assert!(error_of(&mut moses.command("--inline-markup", line)).contains(named), "{line}");
    }
}

#[test]
fn inclusive_tags_compete_with_the_table() {
    let moses = Moses::imported(INI, ARPA);
    for (mode, probability, expected) in
        [("inclusive", 0.9, "ye\n"), ("inclusive", 0.1, "house\n"), ("exclusive", 0.1, "ye\n")]
    {
        let line = format!(r#"<n translation="ye" prob="{probability}">haus</n>"#);
        let mut translate = moses.command(&format!("--tokenized --xml-input {mode}"), &line);
        assert_eq!(output_of(&mut translate), expected, "{mode}, {probability}");
    }
}

#[test]
fn zones_move_as_blocks_and_keep_their_walls_inside() {
    let moses = Moses::imported(&format!("{INI}[max-phrase-length]\n1\n"), ARPA);
    for (line, expected) in [
        ("das alte haus", "old the house"),
        ("das <zone> alte haus </zone>", "old house the"),
        ("<zone> das <wall/> haus </zone> alte", "old the house"),
        ("das <wall /> haus alte", "the house old"),
        ("<wall> haus das </wall>", "house the"),
        (r#"<zone> <n translation="house">x</n> <wall/> das </zone>"#, "house the"),
    ] {
        assert_eq!(moses.translate(line), expected, "{line}");
    }
}

#[test]
fn raw_text_meets_a_table_with_escapes_and_detokenising_undoes_them() {
    let moses = Moses::imported(INI, ARPA);
    assert_eq!(output_of(&mut moses.command("", "es\nro'kay")), "it's\nokay\n");
    let mut detokenize = command("mynah-tokenize");
    detokenize.arg("--detokenize").write_stdin("it &apos;s &quot; &#91; a &amp;lt; b &#93; &quot;");
    assert_eq!(output_of(&mut detokenize), "it's \"[a &lt; b]\"\n");
}
