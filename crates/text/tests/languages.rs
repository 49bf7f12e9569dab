//! Languages that have no word lists.

mod shared;

use mynah_io::Stored;
use mynah_text::{
    Case, Language, Pipeline, Preparation, TextModel, Tokenizer, TrainingText, detokenize,
};
use mynah_vocab::Translation;
use shared::Bigrams;

#[test]
fn text_is_split_into_its_words_and_joined_again() {
    for (code, text, expected) in [
        (
            "fr",
            "L'enfant n'a qu'un vélo, jusqu’à l'été.",
            "L' enfant n' a qu' un vélo , jusqu’ à l' été .",
        ),
        ("it", "Un po' dell'acqua", "Un po ' dell' acqua"),
        ("tr", "İstanbul'a ve Ankara'da", "İstanbul'a ve Ankara'da"),
        ("uk", "м'яч", "м'яч"),
        ("fi", "EU:n ja USA:ssa: 5:n", "EU:n ja USA:ssa : 5:n"),
        ("cs", "Např. dnes. Ano.", "Např. dnes . Ano ."),
        ("zh", "我喜欢喝茶。你呢？", "我 喜欢 喝茶 。 你 呢 ？"),
        ("ja", "私は学生です。", "私 は 学生 です 。"),
        ("th", "ภาษาไทยง่าย", "ภาษา ไทย ง่าย"),
        ("ko", "나는 차를 좋아해.", "나는 차를 좋아해 ."),
    ] {
        let language = Language::from_code(code);
        let tokens: Vec<_> = Tokenizer::new(language).tokens(text).map(|token| token.raw).collect();
        assert_eq!(tokens.join(" "), expected);
        assert_eq!(detokenize(language, tokens), text);
    }
}

#[test]
fn capitals_follow_the_language() {
    let [turkish, dutch, french] = ["tr", "nl", "fr"].map(Language::from_code);
    assert_eq!(Case::Lower.apply_in(turkish, "İZMİR IŞIK"), "izmir ışık");
    assert_eq!(Case::Title.apply_in(turkish, "izmir"), "İzmir");
    assert_eq!(Case::Title.apply_in(dutch, "ijs"), "IJs");
    assert_eq!(Case::Lower.apply_in(french, "IL"), "il");
}

#[test]
fn a_saved_model_knows_its_languages_and_their_abbreviations() {
    let preparation = Preparation::new(Language::from_code("cs"), Language::from_code("tr"));
    let mut text = TrainingText::raw(preparation);
    text.add_pairs([
        ("Je to např. dům. Ano.", "Bu IŞIK vb. ev."),
        ("Např. Praha je dům.", "İzmir vb. bir ev."),
        ("Dům je to. ano", "Bu ev."),
    ]);
    let (corpora, folder) = (text.finish(&|_| {}), tempfile::tempdir().unwrap());
    assert!(corpora.source.words(0).eq("je to např. dům . ano .".split(' ')));
    assert!(corpora.target.words(0).eq("bu ışık vb. ev .".split(' ')));

    corpora.model.unwrap().save(folder.path().join("text")).unwrap();
    let model = TextModel::open(folder.path().join("text")).unwrap();
    assert_eq!(model.preparation(), preparation);
    let output =
        Pipeline::<Bigrams>::new(model, None).translate_with("Např. Brno.", |request, _| {
            assert_eq!(request.words.to_string(), "např. brno .");
            vec![Translation { words: "iyi vb. .".into(), ..Translation::default() }]
        });
    assert_eq!(output.text, "İyi vb.");
}
