//! Model files and folders: what is refused, and what survives.

use std::{collections::BTreeMap, fs, io::Write, path::Path};

use mynah_io::*;
use mynah_vocab::{Shared, Vocabulary};

#[derive(Debug)]
struct Counts<const VERSION: u32 = 1>(Vocabulary, Shared<u32>);

impl<const VERSION: u32> Stored for Counts<VERSION> {
    const KIND: ModelKind = ModelKind { name: "counts", version: VERSION };

    fn read(file: &ModelFile) -> Result<Self, Error> {
        Ok(Self(file.vocabulary("words")?, file.array("counts")?))
    }

    fn write(&self, file: &mut ModelWriter) -> Result<(), Error> {
        file.vocabulary("words", &self.0)?;
        file.array("counts", &self.1)
    }
}

fn counts(numbers: &[u32]) -> Counts {
    Counts(["a", "b"].into_iter().collect(), numbers.to_vec().into())
}

fn fault(path: &Path) -> ModelFault {
    match Counts::<1>::open(path) {
        Err(Error::Model { path: named, fault }) if named == path => fault,
        other => panic!("{other:?}"),
    }
}

/// Removing first spares the flush that some file systems do when a file is overwritten.
fn put(path: &Path, bytes: &[u8]) {
    fs::remove_file(path).and_then(|()| fs::write(path, bytes)).unwrap();
}

fn names(folder: &Path) -> Vec<String> {
    let mut names: Vec<_> = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}

#[test]
fn foreign_newer_truncated_and_damaged_files_are_refused() {
    let folder = tempfile::tempdir().unwrap();
    let path = &folder.path().join("model");
    Counts::<2>(Vocabulary::default(), Shared::default()).save(path).unwrap();
    assert_eq!(fault(path), ModelFault::Newer { found: 2, supported: 1 });
    counts(&[7, 8]).save(path).unwrap();
    let good = fs::read(path).unwrap();
    let unaligned = [&[0], &good[..]].concat();
    assert_eq!(*Counts::<1>::from_bytes(&unaligned[1..]).unwrap().1, [7, 8]);
    assert!([0, 70].iter().all(|&len| Counts::<1>::from_bytes(&good[..len]).is_err()));

    for len in (8..good.len()).step_by(7) {
        put(path, &good[..len]);
        assert!(matches!(fault(path), ModelFault::Truncated { .. }));
    }
    for at in 0..good.len() {
        let mut bytes = good.clone();
        bytes[at] ^= 0x10;
        put(path, &bytes);
        // Only the padding between sections may change unnoticed.
        if let Ok(model) = Counts::<1>::open(path) {
            assert_eq!(
                (good[at], &*model.1, model.0.id("b")),
                (0, &[7, 8][..], counts(&[]).0.id("b"))
            );
        }
    }
    for text in ["", "some text"] {
        put(path, text.as_bytes());
        assert_eq!(fault(path), ModelFault::Foreign);
    }
}

#[test]
fn plain_opening_finds_damage_deep_in_a_large_file() {
    let root = tempfile::tempdir().unwrap();
    let [path, copy] = ["system", "copy"].map(|name| root.path().join(name));
    let writer = SystemWriter::create(&path).unwrap();
    let name = writer.add("text", &counts(&vec![1; 3 << 20])).unwrap();
    let manifest = naming(&name);
    writer.commit(&manifest).unwrap();
    let copy_over = || {
        let mut writer = FolderWriter::create(&copy).unwrap();
        writer.copy_from(&System::open(&path).unwrap()).unwrap();
        writer.commit(&manifest).unwrap();
    };
    copy_over();
    let file = &copy.join(name);
    let mut bytes = fs::read(file).unwrap();
    assert!(Counts::<1>::from_bytes(&bytes).unwrap().1.iter().all(|&count| count == 1));
    bytes[5 << 20] ^= 1;
    put(file, &bytes);

    assert_eq!(fault(file), ModelFault::Damaged("wrong checksum in `counts`".into()));
    assert!(System::open(&copy).unwrap_err().to_string().contains("damaged"));
    assert!(Counts::<1>::open_unverified(file).unwrap().1.contains(&0));
    assert!(System::open_unverified(&copy).unwrap().verify().is_err());
    // A damaged file does not pass for the sound one of the same name.
    copy_over();
    assert_eq!(read(&copy).unwrap(), 1);
}

#[cfg(unix)]
#[test]
fn models_are_read_only_and_manifests_are_not() {
    let root = tempfile::tempdir().unwrap();
    (1..=2).for_each(|number| write(root.path(), number).unwrap());
    let is_read_only =
        |name: &String| fs::metadata(root.path().join(name)).unwrap().permissions().readonly();
    assert_eq!(names(root.path()).iter().map(is_read_only).collect::<Vec<_>>(), [false, true]);
}

#[test]
fn a_step_is_made_again_if_its_files_change_and_the_changed_one_is_kept() {
    let root = tempfile::tempdir().unwrap();
    let run = || {
        let mut was_made = false;
        let work = |out: &Path| {
            was_made = true;
            fs::write(out.join("result"), "1").map_err(Error::at(out))
        };
        (Steps::open(root.path()).unwrap().run(StepKey::new("count"), work).unwrap(), was_made)
    };
    let (step, _) = run();
    fs::write(step.join("notes"), "mine").unwrap();
    assert!(!run().1);
    fs::write(step.join("result"), "2").unwrap();
    assert!(run().1 && !run().1);
    let kept = format!("{}-changed-1/result", step.display());
    assert_eq!(
        [step.join("result"), kept.into()].map(|file| fs::read(file).unwrap()),
        [b"1", b"2"]
    );
    fs::remove_file(step.join("result")).unwrap();
    assert!(run().1);
}

#[test]
fn steps_claim_only_their_own_folder_and_leave_nothing_after_a_failure() {
    let root = tempfile::tempdir().unwrap();
    let fail = |out: &Path| {
        fs::write(out.join("half"), "").and(fs::read(out)).map(drop).map_err(Error::at(out))
    };
    let steps = Steps::open(root.path().join("new/out")).unwrap();
    assert!(steps.run(StepKey::new("fail"), fail).is_err());
    drop(steps);
    assert!(names(root.path()).is_empty());

    for (file, is_ours) in [
        ("steps/1-prepare.sh", false),
        ("steps/paper-unfinished/draft", false),
        ("steps/train-0123456789abcdef/notes", false),
        // As version 1 left it, without a mark.
        ("steps/train-0123456789abcdef/result.json", true),
    ] {
        let out = tempfile::tempdir().unwrap();
        let file = out.path().join(file);
        fs::create_dir_all(file.parent().unwrap()).and_then(|()| fs::write(&file, "")).unwrap();
        assert_eq!(Steps::open(&out).is_ok(), is_ours, "{file:?}");
        assert!(file.exists() && names(out.path()).len() == 1 + usize::from(is_ours));
    }
}

#[test]
fn only_a_finished_file_of_the_same_kind_replaces_another() {
    let folder = tempfile::tempdir().unwrap();
    let (model, notes) = (&folder.path().join("model"), &folder.path().join("notes.gz"));
    counts(&[1]).save(model).unwrap();
    let opened = Counts::<1>::open(model).unwrap();
    ModelWriter::create(model, Counts::<1>::KIND).unwrap().array("counts", &[2u32]).unwrap();
    assert_eq!(*Counts::<1>::open(model).unwrap().1, [1]);
    counts(&[3]).save(model).unwrap();
    assert_eq!((&*opened.1, &*Counts::<1>::open(model).unwrap().1), (&[1][..], &[3][..]));

    let create = |path| TextWriter::create(path, "notes", |line| line == "notes");
    for _ in 0..2 {
        let mut writer = create(notes).unwrap();
        writer.write_all(b"notes\n").unwrap();
        writer.commit().unwrap();
    }
    assert_eq!(fs::read(notes).unwrap()[..2], [0x1f, 0x8b]);
    assert!(matches!(create(model), Err(Error::Occupied { .. })));
    assert!(matches!(counts(&[]).save(notes), Err(Error::Occupied { .. })));
    assert!(matches!(counts(&[]).save(folder.path()), Err(Error::Occupied { .. })));
    assert_eq!(names(folder.path()), ["model", "notes.gz"]);
}

type Settings = BTreeMap<String, BTreeMap<String, String>>;

fn naming(file: &str) -> Settings {
    [("text".into(), [("file".into(), file.into())].into())].into()
}

fn write(path: &Path, number: u32) -> Result<(), Error> {
    let writer = SystemWriter::create(path)?;
    let file = writer.add("text", &counts(&[number]))?;
    writer.commit(&naming(&file))
}

fn read(path: &Path) -> Result<u32, Error> {
    let system = System::open(path)?;
    let settings: toml::Table = system.settings()?;
    Ok(system.load::<Counts>(settings["text"]["file"].as_str().unwrap())?.1[0])
}

#[test]
fn a_folder_changes_only_on_commit_and_keeps_users_files() {
    let root = tempfile::tempdir().unwrap();
    let path = &root.path().join("system");
    drop(SystemWriter::create(path).unwrap());
    assert!(!path.exists());
    write(path, 1).unwrap();
    fs::write(path.join("notes.mynah"), "mine").unwrap();
    fs::write(path.join(".system.toml.backup"), "mine").unwrap();
    let before = names(path);
    fs::write(path.join(".text-0000000000000000.mynah.x7Kq2p"), "a killed writer's").unwrap();

    let abandoned = SystemWriter::create(path).unwrap();
    abandoned.add("text", &counts(&[2])).unwrap();
    assert!(matches!(write(path, 3), Err(Error::Busy { .. })));
    drop(abandoned);
    assert_eq!((read(path).unwrap(), &names(path)), (1, &before));
    write(path, 4).unwrap();
    assert_eq!((read(path).unwrap(), names(path).len()), (4, before.len()));
    assert!(matches!(write(root.path(), 5), Err(Error::Occupied { .. })));
}

#[test]
fn copying_a_folder_replaces_no_model_that_a_user_named() {
    let root = tempfile::tempdir().unwrap();
    let [from, to] = [("from", 1), ("to", 2)].map(|(name, number)| {
        let path = root.path().join(name);
        write(&path, 0).unwrap();
        counts(&[number]).save(path.join("mine.mynah")).unwrap();
        path
    });
    let source = SystemWriter::create(from).unwrap().preview(&naming("mine.mynah")).unwrap();
    let copied = FolderWriter::create(&to).unwrap().copy_from(&source);
    assert!(matches!(copied, Err(Error::Occupied { .. })));
    assert_eq!(*Counts::<1>::open(to.join("mine.mynah")).unwrap().1, [2]);
}

#[test]
fn a_folder_opens_while_it_is_replaced() {
    let root = tempfile::tempdir().unwrap();
    write(root.path(), 0).unwrap();
    std::thread::scope(|scope| {
        let writer =
            scope.spawn(|| (1..=40).for_each(|number| write(root.path(), number).unwrap()));
        let mut last = 0;
        while !writer.is_finished() {
            assert!(std::mem::replace(&mut last, read(root.path()).unwrap()) <= last);
        }
    });
    assert_eq!(read(root.path()).unwrap(), 40);
}

#[test]
fn a_manifest_with_a_mistake_or_from_a_later_release_is_refused() {
    let root = tempfile::tempdir().unwrap();
    write(root.path(), 1).unwrap();
    let path = root.path().join("system.toml");
    let text = fs::read_to_string(&path).unwrap();
    let after = |text: String| {
        fs::write(&path, text)
            .map(|()| read(root.path()))
            .unwrap()
            .map_err(|error| error.to_string())
    };
    assert_eq!(after(format!("\u{feff}{}", text.replace('\n', "\r\n"))), Ok(1));
    assert!(after(text.replace("[text]", "[txet]")).unwrap_err().contains("txet"));
    assert!(after(text.replace("format = 1", "format = 9")).unwrap_err().contains("upgrade"));
}

#[test]
fn a_file_that_reaches_the_disk_in_steps_appears_whole() {
    let folder = tempfile::tempdir().unwrap();
    let (path, numbers) = (folder.path().join("model"), Vec::from_iter(0..20_000_000));
    counts(&numbers).save(&path).unwrap();
    assert!(*Counts::<1>::open(&path).unwrap().1 == numbers);
    assert_eq!(names(folder.path()), ["model"]);
}
