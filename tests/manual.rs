//! The manual's links lead somewhere, and its programs do what it says.

mod shared;

use std::{env, fs, path::Path};

use mynah_decoder::{Configuration, Decoder, Feature, Scratch, Step};
use mynah_io::{
    Error, ModelFile, ModelFolder, ModelKind, ModelWriter, Stored, System, SystemWriter,
};
use shared::{command, contents, error_of, output_of, write_sample};

mod program {
    include!("programs/train.rs");

    pub fn run() -> anyhow::Result<()> {
        main()
    }
}

#[test]
fn the_training_program_writes_the_bytes_of_the_command() {
    let program = include_str!("programs/train.rs");
    assert!(include_str!("../docs/crates.md").contains(program) && program.lines().count() <= 40);
    let folder = tempfile::tempdir().unwrap();
    write_sample("train", 1500, folder.path());
    write_sample("dev", 200, folder.path());
    // No other test here has a relative path.
    env::set_current_dir(&folder).unwrap();
    program::run().unwrap();
    let line =
        "--source train.de --target train.en --tune-source dev.de --tune-target dev.en --out own";
    output_of(command("mynah-train").args(line.split(' ')));
    assert!(contents(Path::new("de-en")) == contents(Path::new("own")));
    env::set_current_dir(env!("CARGO_MANIFEST_DIR")).unwrap();
}

/// Counts one word.
struct Uses(String);

impl Feature for Uses {
    type State = ();

    fn extend(&self, _: &mut (), step: &Step<'_>, values: &mut [f32]) {
        let words = step.phrase.target.iter().map(|&id| step.sentence.target_word(id));
        values[0] = words.filter(|&word| word == self.0).count() as f32;
    }
}

impl Stored for Uses {
    const KIND: ModelKind = ModelKind { name: "uses", version: 1 };

    fn read(file: &ModelFile) -> Result<Self, Error> {
        file.record("word").map(Self)
    }

    fn write(&self, file: &mut ModelWriter) -> Result<(), Error> {
        file.record("word", &self.0)
    }
}

#[test]
fn an_own_feature_is_saved_with_a_system_and_opens_again() -> anyhow::Result<()> {
    use {mynah_lm::Model, mynah_phrase::PhraseTable, mynah_reorder::ReorderingTable};
    let old = System::open(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/system-1"))?;
    let (folder, mut configuration) = (tempfile::tempdir()?, old.settings::<Configuration>()?);
    let mut new = SystemWriter::create(&folder)?;
    new.copy_from(&old)?;
    configuration.add_own("Uses0", Some(new.add("uses", &Uses("gold".into()))?), &[0.25]);
    new.commit(&configuration)?;

    let system = System::open(&folder)?;
    let decoder =
        Decoder::open_with::<PhraseTable, Model, ReorderingTable, _>(&system, |decoder, own| {
            anyhow::Ok(decoder.with_feature(&own.name, own.load::<Uses>(&system)?, &own.weights)?)
        })?;
    let plain = Decoder::open::<PhraseTable, Model, ReorderingTable>(&old)?;
    let [with, without] =
        [decoder, plain].map(|it| it.translate("kein gold", &mut Scratch::default()));
    assert_eq!((with.values.last(), &with.words), (Some(&1.0), &without.words));
    assert!((with.score - without.score - 0.25).abs() < 1e-3);
    assert!(
        error_of(command("mynah-translate").arg("--system").arg(folder.path())).contains("Uses0")
    );
    Ok(())
}

/// The anchor that a Markdown viewer gives a heading.
fn anchor(heading: &str) -> String {
    let kept = heading.trim().chars().filter(|&c| c.is_alphanumeric() || " -_".contains(c));
    kept.collect::<String>().replace(' ', "-").to_lowercase()
}

#[test]
fn every_link_names_a_file_and_a_heading() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let pages = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = pages.filter(|page| page.extension().is_some_and(|extension| extension == "md"));
    let mut broken = Vec::new();
    for page in pages.chain([root.join("README.md")]) {
        let text = fs::read_to_string(&page).unwrap();
        let links = text.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.contains("://")) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_heading = || {
                let text = fs::read_to_string(&target).unwrap();
                let mut headings = text.lines().filter(|line| line.starts_with('#'));
                headings.any(|line| anchor(line.trim_start_matches('#')) == heading)
            };
            if !target.exists() || !(heading.is_empty() || has_heading()) {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}
