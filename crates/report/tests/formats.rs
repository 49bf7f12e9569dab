//! Each format shows the data, and shows users' text as text.

use mynah_report::{
    Alignment, Axis, Output, Plot, Report, Score, Series, System, TestSet, TuningCurve,
};
use mynah_vocab::Link;
use roxmltree::{Document, Node, ParsingOptions};

const TWEET: &str = "<script>x</script> <b a='\"'>&amp; ]]> --> *@kim_9* | `#1` 👍🏽";

/// The page is well-formed XML too, so a strict parser can check it.
fn parse(text: &str) -> Document<'_> {
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    Document::parse_with_options(text, options).unwrap()
}

fn texts(document: &Document<'_>, tag: &str) -> Vec<String> {
    let text = |node: Node<'_, '_>| {
        node.descendants().filter(Node::is_text).filter_map(|node| node.text()).collect()
    };
    document.descendants().filter(|node| node.tag_name().name() == tag).map(text).collect()
}

/// Two systems on three sentences, with `text` wherever text can go.
fn report(text: &str) -> Report {
    let system = |value: f64, p_value, outputs: [(&str, usize, f64); 3]| {
        let (metric, signature) = (text.to_owned(), text.to_owned());
        let interval = Some((value - 1.0, value + 2.0));
        let links = vec![Link::new(0, 0), Link::new(7, 0)];
        let alignment = Alignment { source: vec![text.into()], target: vec![text.into()], links };
        let output = |(text, length, score): (&str, _, _)| Output {
            text: text.into(),
            length,
            score,
            alignment: Some(alignment.clone()),
        };
        let scores =
            vec![Score { metric, value, interval, p_value, signature, lower_is_better: false }];
        System { name: text.into(), scores, outputs: outputs.map(output).into() }
    };
    let systems = vec![
        system(20.0, None, [("same", 4, 9.0), ("near", 140, 9.0), ("far", 141, 90.0)]),
        system(23.5, Some(0.01), [("same", 4, 9.0), ("close", 5, 12.0), (text, 60, 10.0)]),
    ];
    let lines = vec![text.to_owned(); 3];
    let (sources, references, length_limit) = (lines.clone(), lines, Some(140));
    Report {
        title: text.into(),
        description: text.into(),
        test_sets: vec![TestSet { name: text.into(), sources, references, length_limit, systems }],
        tuning: vec![TuningCurve {
            system: text.into(),
            tuning_set: text.into(),
            scores: vec![1.0, 2.0],
        }],
        examples: 1,
    }
}

#[test]
fn a_tweet_stays_text_in_the_page() {
    let (plain, awkward) = (report("plain").to_html(), report(TWEET).to_html());
    let (plain, awkward) = (parse(&plain), parse(&awkward));
    let structure = |page: &Document<'_>| -> Vec<_> {
        let elements = page.descendants().filter(|n| n.is_element() && !n.has_tag_name("mark"));
        elements.map(|n| (n.tag_name().name().to_owned(), n.attributes().count())).collect()
    };
    assert_eq!(structure(&plain), structure(&awkward));
    for tag in ["title", "h1", "h2", "th", "dd", "p", "text", "code"] {
        assert!(texts(&awkward, tag).contains(&TWEET.to_owned()), "{tag}");
    }
}

#[test]
fn the_page_loads_nothing() {
    let page = report("plain").to_html();
    assert!(["<script", "src=", "url(", "@import"].iter().all(|load| !page.contains(load)));
    let page = parse(&page);
    assert!(page.descendants().filter_map(|n| n.attribute("href")).all(|to| to.starts_with('#')));
}

#[test]
fn the_widest_gap_is_shown_beside_the_baseline() {
    let page = report("new").to_html();
    let page = parse(&page);
    assert_eq!(texts(&page, "summary"), ["new2 differ: 1 better, 1 worse"]);
    assert_eq!(texts(&page, "dd"), ["3", "new", "new"]);
    assert_eq!(texts(&page, "mark"), ["marked", "far", "new"]);
}

#[test]
fn tables_have_scores_significance_and_overlong_output() {
    let report = report("x");
    let table = "### x\n\n\
        | System | x | Δ | p | Over 140 |\n\
        |---|--:|--:|--:|--:|\n\
        | x | 20.00 ± 1.50 |  |  | 1 |\n\
        | x | **23.50** ± 1.50 | +3.50\\* | 0.010 | 0 |\n";
    assert!(report.to_markdown().starts_with(table), "{}", report.to_markdown());
    let rows = "x\tx\tx\t20.0000\t19.0000\t22.0000\t\t1\tx\n\
        x\tx\tx\t23.5000\t22.5000\t25.5000\t0.0100\t0\tx\n";
    assert!(report.to_tsv().ends_with(rows), "{}", report.to_tsv());
}

#[test]
fn names_stay_text_in_tables() {
    let report = report("=a|b\t<i>\n*c*");
    assert!(report.to_markdown().contains(r"| =a\|b \<i\> \*c\* | 20.00"));
    assert!(report.to_tsv().lines().all(|line| line.split('\t').count() == 9));
    assert!(report.to_tsv().contains("\n'=a|b <i> *c*\t"));
}

#[test]
fn a_logarithmic_axis_spaces_ratios_equally() {
    let series = vec![Series::new("a", [(1.0, 1.0), (10.0, 2.0), (0.0, 5.0), (100.0, 3.0)])];
    let svg = Plot { x: Axis::logarithmic("x"), series, ..Plot::default() }.to_svg();
    let svg = parse(&svg);
    let dots = svg.descendants().filter(|node| node.tag_name().name() == "circle");
    let places: Vec<_> = dots.filter_map(|dot| dot.parent()?.attribute("transform")).collect();
    let expected = ["translate(101.6 332.4)", "translate(358.0 196.0)", "translate(614.4 59.6)"];
    assert_eq!(places, expected);
}

#[test]
fn any_data_gives_a_well_formed_page() {
    const NUMBERS: [f64; 9] =
        [0.0, -1.0, 0.5, 0.5000001, 1e-300, 1e90, f64::MAX, f64::INFINITY, f64::NAN];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..200 {
        let characters = ['<', '&', '\'', '\0', '\x1b', '\u{ffff}', '\u{a0}', ' ', 'é', 'a'];
        let text: String =
            (0..random.usize(..70)).filter_map(|_| random.choice(characters)).collect();
        let mut report = report(&text);
        let number = |random: &mut fastrand::Rng| random.choice(NUMBERS).unwrap();
        report.tuning[0].scores = (0..random.usize(..3)).map(|_| number(&mut random)).collect();
        let set = &mut report.test_sets[0];
        set.sources.truncate(random.usize(..4));
        set.length_limit = random.choice([None, Some(0), Some(usize::MAX)]).unwrap();
        for system in &mut set.systems {
            system.scores[0].value = number(&mut random);
            system.outputs[0].length = random.choice([0, usize::MAX]).unwrap();
            system.outputs[1].score = number(&mut random);
            system.outputs.truncate(random.usize(..5));
            system.scores.truncate(random.usize(..4));
        }
        set.systems.truncate(random.usize(..6));
        let page = report.to_html();
        let page = parse(&page);
        let mut attributes = page.descendants().flat_map(|node| node.attributes());
        assert!(attributes.all(|attribute| !attribute.value().contains("NaN")));
        assert!(!report.to_markdown().contains('\0') && !report.to_tsv().contains('\0'));
    }
}

#[test]
fn a_higher_error_rate_is_worse() {
    let mut report = report("TER");
    let scores = report.test_sets[0].systems.iter_mut().flat_map(|system| &mut system.scores);
    scores.for_each(|score| score.lower_is_better = true);
    assert!(report.to_markdown().contains("**20.00**") && !report.to_markdown().contains("**23"));
    assert!(report.to_html().contains("<td class='worse'>+3.50*"));
}
