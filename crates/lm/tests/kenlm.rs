//! KenLM's binary files against KenLM's own answers.
//!
//! `build_binary` made the files from models of random words, one of them with suffixes pruned, and
//! the bigram models without `<unk>`. A `.tsv` has what `query -v word` printed: each word, the
//! length of its n-gram, and its log10 probability.

use std::{fs, path::PathBuf};

use fastrand::Rng;
use mynah_lm::*;

/// Each file with its answers, and the arguments of `build_binary`.
const FILES: [(&str, &str); 8] = [
    ("probing", "probing"),                     // -p 1.3 probing
    ("trie", "probing"),                        // trie
    ("trie-array", "probing"),                  // -a 255 -v trie
    ("trie-quantised", "trie-quantised"),       // -q 5 -b 3 trie
    ("trie-quantised-array", "trie-quantised"), // -q 5 -b 3 -a 2 trie
    ("bigram-probing", "bigram-trie"),          // -v probing
    ("bigram-trie", "bigram-trie"),             // -a 8 trie
    ("rest", "rest"),                           // -p 1.1 -r "1.arpa 2.arpa" probing
];

fn path(name: &str, extension: &str) -> PathBuf {
    format!("{}/tests/data/kenlm/{name}.{extension}", env!("CARGO_MANIFEST_DIR")).into()
}

fn open(name: &str) -> Model {
    Model::open(path(name, "bin")).unwrap()
}

#[track_caller]
fn assert_answers(model: &Model, answers: &str) {
    let (mut queries, mut expected, mut sentences) = (Vec::new(), Vec::new(), Vec::new());
    for line in fs::read_to_string(path(answers, "tsv")).unwrap().lines() {
        let (mut state, mut ids, mut sum) = (model.start_state(), Vec::new(), 0.0);
        for token in line.split('\t') {
            let [word, len, log10] = token.split(' ').collect::<Vec<_>>()[..] else { panic!() };
            let word = if word == "</s>" { WordId::END } else { model.id(word) };
            let score = model.score_word(&state, word);
            assert_eq!(
                (score.ngram_len, score.log10),
                (len.parse().unwrap(), log10.parse().unwrap()),
                "{answers}: {token}"
            );
            queries.push(Query { state, word, log10: 0.0 });
            expected.push((score.log10, score.state));
            (state, sum) = (score.state, sum + f64::from(score.log10));
            ids.extend(Some(word).filter(|&word| word != WordId::END));
        }
        assert_eq!(model.score_sentence(ids.clone()).log10, sum);
        sentences.push((ids, sum));
    }
    model.score_batch(&mut queries);
    assert!(
        queries.len() > 50 && queries.iter().map(|query| (query.log10, query.state)).eq(expected)
    );
    let many = sentences.iter().cycle().take(100);
    let scores = model.score_sentences(many.clone().map(|(ids, _)| ids.clone()));
    assert!(scores.iter().map(|score| score.log10).eq(many.map(|&(_, sum)| sum)));
}

#[test]
fn every_kind_scores_as_in_kenlm_after_saving_too() {
    let saved = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    for (name, answers) in FILES {
        assert_answers(&open(name), answers);
        open(name).save(&saved).unwrap();
        assert_answers(&Model::open(&saved).unwrap(), answers);
    }
}

#[test]
fn a_trie_with_its_words_is_a_model_like_any_other() {
    let mut arpa = Vec::new();
    open("trie").write_arpa(&mut arpa, &|_| {}).unwrap();
    let reader = TextReader::new("export", &arpa[..], TextOptions::default()).unwrap();
    assert_answers(&Model::read_arpa(reader, &|_| {}).unwrap(), "probing");

    for hashed in ["probing", "trie-array"].map(open) {
        let error = hashed.write_arpa(std::io::sink(), &|_| {}).unwrap_err();
        assert!(error.to_string().contains("only hashes"), "{error}");
        let mixed = Model::mix(&[&open("trie"), &hashed], &[0.5, 0.5], &|_| {});
        assert_eq!(mixed.unwrap_err(), MixError::Hashed(1));
    }
}

#[test]
fn probing_tables_predict_what_the_trie_does() {
    let [probing, trie] = ["probing", "trie"].map(open).map(|model| {
        assert!(model.words_with_prefix("n").map(|(_, word)| word).eq(["naïveté", "new"]));
        let (predictor, state) = (Predictor::new(&model), model.state_after("the the"));
        predictor.next_words(&state).map(|(_, log10)| log10).collect::<Vec<_>>()
    });
    assert_eq!((probing.len(), probing), (22, trie));
    assert_eq!(open("trie-array").words().count(), 0);
}

#[test]
fn a_truncated_file_is_refused_and_a_damaged_one_never_panics() {
    let (folder, mut random) = (tempfile::tempdir().unwrap(), Rng::with_seed(1));
    let open_bytes = |bytes: &[u8]| {
        let file = tempfile::NamedTempFile::new_in(&folder).unwrap();
        fs::write(&file, bytes).unwrap();
        Model::open(&file)
    };
    for (name, _) in FILES {
        let sound = fs::read(path(name, "bin")).unwrap();
        for len in [40, 100, sound.len() / 2, sound.len() - 1] {
            let message = open_bytes(&sound[..len]).unwrap_err().to_string();
            assert!(message.contains("copy or build it again"), "{name}, {len}: {message}");
        }
        for round in 0..120 {
            let mut bytes = sound.clone();
            let reach = if round % 2 == 0 { 170 } else { bytes.len() };
            (0..2).for_each(|_| bytes[random.usize(88..reach)] = random.u8(..));
            if let Ok(model) = open_bytes(&bytes) {
                assert_eq!(model.score_line("the the and cat a by ran").tokens, 8);
            }
        }
    }
}
