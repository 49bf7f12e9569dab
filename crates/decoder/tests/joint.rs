//! The joint model, on a made-up language whose right translations only context can tell.

use std::{collections::HashMap, ops::Range};

use mynah_decoder::{Decoder, JointModel, Scratch, Translator};
use mynah_io::Stored;
use mynah_vocab::{
    Corpus, Link, PairId, PhraseEntry, PhraseSource, Rows, Translations, Vocabulary, WordId,
};

/// `bank` is a shore near `fluss` and a bank near `geld`, and `a` changes places with the next word.
fn pair(random: &mut fastrand::Rng) -> (String, String, Vec<Link>) {
    let (cue, sense) = random.choice([("fluss", "shore"), ("geld", "bank")]).unwrap();
    let mut groups =
        [vec![("bank", sense)], vec![(cue, cue)], vec![("b", "b")], vec![("a", "a"), ("d", "d")]];
    random.shuffle(&mut groups);
    let words = groups.concat();
    let mut order: Vec<_> = (0..words.len()).collect();
    let first = words.iter().position(|word| word.0 == "a").unwrap();
    order.swap(first, first + 1);
    let source: Vec<_> = words.iter().map(|word| word.0).collect();
    let target: Vec<_> = order.iter().map(|&at| words[at].1).collect();
    let links = (0..).zip(&order).map(|(target, &source)| Link::new(source as u32, target));
    (source.join(" "), target.join(" "), links.collect())
}

/// Every linked pair of words, all equally likely.
struct Words([Vocabulary; 2], HashMap<WordId, Vec<WordId>>);

impl PhraseSource for Words {
    fn source_vocabulary(&self) -> &Vocabulary {
        &self.0[0]
    }

    fn target_vocabulary(&self) -> &Vocabulary {
        &self.0[1]
    }

    fn score_count(&self) -> usize {
        0
    }

    fn max_source_len(&self) -> usize {
        1
    }

    fn find(&self, source: &[WordId]) -> Option<PhraseEntry> {
        Some(PhraseEntry(source[0].get().into()))
    }

    fn read(&self, entry: PhraseEntry, translations: &mut Translations) {
        translations.clear();
        for &word in &self.1[&WordId::new(entry.0 as u32)] {
            translations.pairs.push(PairId::new(word.get()));
            translations.words.push([word]);
            translations.links.push([Link::new(0, 0)]);
        }
    }
}

fn trained() -> (Decoder, JointModel) {
    let mut random = fastrand::Rng::with_seed(1);
    trained_on((0..1000).map(|_| pair(&mut random)).collect(), None)
}

fn trained_on(
    pairs: Vec<(String, String, Vec<Link>)>,
    in_domain: Option<Range<usize>>,
) -> (Decoder, JointModel) {
    let source = Corpus::from_lines(pairs.iter().map(|pair| &pair.0));
    let target = Corpus::from_lines(pairs.iter().map(|pair| &pair.1));
    let links: Rows<Link> = pairs.into_iter().map(|pair| pair.2).collect();
    let mut table = HashMap::<_, Vec<_>>::new();
    for (number, links) in links.iter().enumerate() {
        for link in links {
            let known = table.entry(source.sentences()[number][link.source as usize]).or_default();
            let word = target.sentences()[number][link.target as usize];
            known.extend((!known.contains(&word)).then_some(word));
        }
    }
    let table = Words([&source, &target].map(|side| side.vocabulary().clone()), table);
    (
        Decoder::new(table),
        JointModel::train([&source, &target], &links, in_domain, |_, _| None, &|_| {}),
    )
}

#[test]
fn it_learns_senses_and_order_and_survives_saving() {
    let ((plain, model), folder) = (trained(), tempfile::tempdir().unwrap());
    model.save(folder.path().join("joint")).unwrap();
    let saved = JointModel::open(folder.path().join("joint")).unwrap();
    let [joint, saved] = [model, saved].map(|model| {
        plain.clone().with_joint_model("Joint0", model, &[1.0; JointModel::VALUES]).unwrap()
    });
    let (mut random, scratch) = (fastrand::Rng::with_seed(2), &mut Scratch::default());
    for _ in 0..50 {
        let (source, target, _) = pair(&mut random);
        let translation = joint.translate(&source, scratch);
        assert_eq!(translation.words.to_string(), target);
        assert_eq!(saved.translate(&source, scratch), translation);
        assert_ne!(plain.translate(&source, scratch).words.to_string(), target);
    }
}

#[test]
fn the_probabilities_of_all_orders_sum_to_one() {
    let (decoder, model) = trained();
    let decoder = decoder.with_joint_model("Joint0", model, &[0.0; JointModel::VALUES]).unwrap();
    let settings = mynah_decoder::SearchSettings { pop_limit: 1000, ..decoder.settings() };
    let decoder = decoder.with_settings(settings).unwrap();
    let all = decoder.n_best(&"a unseen b d".into(), 100, &mut Scratch::default());
    let order = decoder.features().last().unwrap().1.start + 1;
    let sum: f32 = all.iter().map(|translation| translation.values[order].exp()).sum();
    assert!(all.len() == 24 && (sum - 1.0).abs() < 1e-3, "{} orders have {sum}", all.len());
}

/// A word, with each word of its translation linked to it.
fn entry(source: &str, target: &str) -> (String, String, Vec<Link>) {
    let links = (0..).zip(target.split(' ')).map(|(at, _)| Link::new(0, at));
    (source.into(), target.into(), links.collect())
}

#[test]
fn it_learns_how_often_a_word_gives_one_word() {
    let entries = [("a", "x"), ("b", "y"), ("b", "y z"), ("c", "y z")];
    let pairs = entries.iter().cycle().take(4000).map(|(source, target)| entry(source, target));
    let (decoder, model) = trained_on(pairs.collect(), None);
    let decoder = decoder.with_joint_model("Joint0", model, &[1.0; JointModel::VALUES]).unwrap();
    let fertility = decoder.features().last().unwrap().1.end - 1;
    for (word, share) in [("a", 1.0), ("b", 0.5), ("c", 0.0)] {
        let learnt = decoder.translate(word, &mut Scratch::default()).values[fertility].exp();
        assert!((learnt - share).abs() < 0.15, "{word}: {learnt}");
    }
}

#[test]
fn in_domain_pairs_outweigh_a_few_more_others() {
    let pairs = [vec![entry("bank", "shore"); 800], vec![entry("bank", "bank"); 1200]].concat();
    for (in_domain, sense) in [(None, "bank"), (Some(0..800), "shore")] {
        let (decoder, model) = trained_on(pairs.clone(), in_domain);
        let decoder = decoder.with_joint_model("Joint0", model, &JointModel::WEIGHTS).unwrap();
        assert_eq!(decoder.translate("bank", &mut Scratch::default()).words.to_string(), sense);
    }
}
