//! Parallel text: files that match line by line, or one file of pairs.

use std::{fmt, path::Path};

use mynah_vocab::{Corpus, CorpusBuilder, Words, split_words};

use crate::{
    Error, TextReader,
    pairs::{Delimiter, Layout},
};

/// Reads sentence pairs from two files, or from one.
///
/// ```
/// use mynah_io::{ParallelReader, TextOptions, TextReader};
///
/// let file = TextReader::new("inline", "ein Haus\ta house\n".as_bytes(), TextOptions::default())?;
/// let [source, target] = ParallelReader::from_file(file, None)?.read_lines()?;
/// assert_eq!([&source[0], &target[0]], ["ein Haus", "a house"]);
/// # Ok::<(), mynah_io::Error>(())
/// ```
pub struct ParallelReader<'a> {
    name: String,
    form: Form<'a>,
    is_reversed: bool,
    /// Pairs that were looked at and are still to be read, in the order of the file's sides.
    peeked: [Words; 2],
}

enum Form<'a> {
    Sides([TextReader<'a>; 2]),
    Pairs(TextReader<'a>, Layout),
    #[cfg(feature = "tmx")]
    Tmx(Box<crate::tmx::Tmx<'a>>),
}

impl<'a> ParallelReader<'a> {
    /// Opens two files that match line by line, with the default options.
    pub fn open(source: impl AsRef<Path>, target: impl AsRef<Path>) -> Result<Self, Error> {
        let open = |path: &Path| TextReader::open(path, Default::default());
        Self::from_files(open(source.as_ref())?, open(target.as_ref())?)
    }

    /// Reads two files that match line by line.
    ///
    /// # Errors
    /// [`Error::PairsAsOneSide`], if one of them holds both sides.
    pub fn from_files(source: TextReader<'a>, target: TextReader<'a>) -> Result<Self, Error> {
        let name = format!("{} and {}", source.path().display(), target.path().display());
        let (source, target) = rayon::join(|| source.check_one_side(), || target.check_one_side());
        Ok(Self::new(name, Form::Sides([source?, target?])))
    }

    /// Reads one file of `source<TAB>target` or `source ||| target` lines, whichever its first
    /// lines are. With the feature `tmx` and the codes of two `languages`, such as `de` and `en-GB`,
    /// it may be a TMX file too.
    ///
    /// # Errors
    /// [`Error::Format`] for a TMX file without those.
    pub fn from_file(
        mut file: TextReader<'a>,
        languages: Option<[&str; 2]>,
    ) -> Result<Self, Error> {
        let (name, start) = (file.path().display().to_string(), file.look_ahead()?);
        let form = match languages {
            _ if !is_tmx(&start) => Form::Pairs(file, Layout::of(&start)),
            #[cfg(feature = "tmx")]
            Some(languages) => Form::Tmx(Box::new(crate::tmx::Tmx::new(file, languages))),
            _ => {
                let message = "a TMX file, which is not read here; give `source<TAB>target` lines";
                return Err(Error::Format { path: name.into(), line: 1, message: message.into() });
            }
        };
        Ok(Self::new(name, form))
    }

    fn new(name: String, form: Form<'a>) -> Self {
        Self { name, form, is_reversed: false, peeked: Default::default() }
    }

    /// The same text with source and target exchanged.
    pub fn reversed(self) -> Self {
        Self { is_reversed: !self.is_reversed, ..self }
    }

    /// The file or the two files, for messages.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What messages call the place of a pair: `line`, or in TMX `translation unit`.
    pub fn unit(&self) -> &'static str {
        match self.form {
            Form::Sides(_) | Form::Pairs(..) => "line",
            #[cfg(feature = "tmx")]
            Form::Tmx(_) => "translation unit",
        }
    }

    /// The sources and the targets of the next `count` pairs, or of those that are left.
    ///
    /// # Errors
    /// [`Error::DifferentLengths`] when one of two files ends first, and [`Error::Format`] for a
    /// line that is no pair.
    pub fn next_pairs(&mut self, count: usize) -> Result<[Words; 2], Error> {
        self.fill(count)?;
        let sides = self.peeked.each_mut().map(|side| {
            let rest = side.iter().skip(count).collect();
            let all = std::mem::replace(side, rest);
            if all.len() > count { all.iter().take(count).collect() } else { all }
        });
        Ok(oriented(sides, self.is_reversed))
    }

    /// The same as [`next_pairs`](Self::next_pairs), but the pairs stay to be read.
    pub fn peek(&mut self, count: usize) -> Result<[Words; 2], Error> {
        self.fill(count)?;
        let sides = self.peeked.each_ref().map(|side| side.iter().take(count).collect());
        Ok(oriented(sides, self.is_reversed))
    }

    fn fill(&mut self, count: usize) -> Result<(), Error> {
        let [sources, targets] = &mut self.peeked;
        match &mut self.form {
            Form::Sides([source, target]) => {
                let read = rayon::join(
                    || fill_side(source, sources, count),
                    || fill_side(target, targets, count),
                );
                read.0.and(read.1)?;
                if sources.len() != targets.len() {
                    while source.next_block()?.is_some() || target.next_block()?.is_some() {}
                    let [source, target] =
                        [source, target].map(|side| (side.path(), side.lines_read() as usize));
                    check_same_length(source, target)?;
                }
            }
            Form::Pairs(file, layout) => {
                while sources.len() < count
                    && let Some(line) = file.next_line()?
                {
                    let [source, target] = &layout.split(&line)?;
                    sources.push(source);
                    targets.push(target);
                }
            }
            #[cfg(feature = "tmx")]
            Form::Tmx(tmx) => {
                while sources.len() < count
                    && let Some([source, target]) = tmx.next_pair()?
                {
                    sources.push(&source);
                    targets.push(&target);
                }
            }
        }
        Ok(())
    }

    /// The sources and the targets of all remaining pairs.
    pub fn read_lines(mut self) -> Result<[Vec<String>; 2], Error> {
        Ok(self.next_pairs(usize::MAX)?.map(|side| side.iter().map(str::to_owned).collect()))
    }

    /// All remaining pairs as tokenised text, on every core.
    pub fn read_corpora(mut self) -> Result<(Corpus, Corpus), Error> {
        #[cfg(feature = "tmx")]
        if let Form::Tmx(_) = self.form {
            self.fill(usize::MAX)?;
        }
        let first = std::mem::take(&mut self.peeked).map(|side| Corpus::from_lines(side.iter()));
        let ([sources, targets], rest) = (first, self.form.read_corpora()?);
        let join = |first: Corpus, rest| {
            if first.is_empty() { rest } else { concatenate(vec![first, rest]) }
        };
        let sides = rayon::join(|| join(sources, rest.0), || join(targets, rest.1));
        Ok(oriented(sides.into(), self.is_reversed).into())
    }
}

impl Form<'_> {
    fn read_corpora(self) -> Result<(Corpus, Corpus), Error> {
        match self {
            Form::Sides([source, target]) => {
                let starts = [&source, &target]
                    .map(|side| (side.path().to_owned(), side.lines_read() as usize));
                let (source, target) =
                    rayon::join(|| source.read_corpus(), || target.read_corpus());
                let ((source, target), [a, b]) = ((source?, target?), &starts);
                check_same_length((&a.0, a.1 + source.len()), (&b.0, b.1 + target.len()))?;
                Ok((source, target))
            }
            Form::Pairs(mut file, layout) => {
                let blocks = file.map_blocks(|block| {
                    let [mut sources, mut targets] = <[CorpusBuilder; 2]>::default();
                    for line in block.lines() {
                        let [source, target] = &layout.split(&line)?;
                        sources.push(split_words(source));
                        targets.push(split_words(target));
                    }
                    Ok((sources.finish(), targets.finish()))
                })?;
                let (sources, targets) = blocks.into_iter().unzip();
                Ok(rayon::join(|| concatenate(sources), || concatenate(targets)))
            }
            #[cfg(feature = "tmx")]
            Form::Tmx(_) => Ok(Default::default()),
        }
    }
}

impl fmt::Debug for ParallelReader<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ParallelReader({})", self.name)
    }
}

impl TextReader<'_> {
    /// Refuses a file of pairs where the text of one language is expected. It waits for the first
    /// 64 KiB, so it does not suit a stream that is answered line by line.
    pub fn check_one_side(mut self) -> Result<Self, Error> {
        let start = self.look_ahead()?;
        let columns = || Delimiter::of_columns(start.lines()).map(Delimiter::name);
        match is_tmx(&start).then_some("TMX").or_else(columns) {
            Some(format) => Err(Error::PairsAsOneSide { path: self.path().to_owned(), format }),
            None => Ok(self),
        }
    }
}

fn is_tmx(start: &str) -> bool {
    let start = start.trim_start();
    start.starts_with("<tmx")
        || (start.starts_with("<?") || start.starts_with("<!")) && start.contains("<tmx")
}

fn oriented<T>([first, second]: [T; 2], is_reversed: bool) -> [T; 2] {
    if is_reversed { [second, first] } else { [first, second] }
}

fn fill_side(reader: &mut TextReader<'_>, lines: &mut Words, count: usize) -> Result<(), Error> {
    while lines.len() < count
        && let Some(line) = reader.next_line()?
    {
        lines.push(line.text);
    }
    Ok(())
}

fn concatenate(parts: Vec<Corpus>) -> Corpus {
    let mut whole = CorpusBuilder::default();
    parts.into_iter().for_each(|part| whole.extend_from(&part, 0..part.len()));
    whole.finish()
}

/// Reads the two sides of tokenised parallel text at once; see [`ParallelReader`].
pub fn read_parallel_corpora<'a>(
    source: TextReader<'a>,
    target: TextReader<'a>,
) -> Result<(Corpus, Corpus), Error> {
    ParallelReader::from_files(source, target)?.read_corpora()
}

/// Reads the lines of files that must all be as long as the first, such as a text and its
/// references. Each is opened when its turn comes.
pub fn read_parallel_lines<'a>(
    files: impl IntoIterator<Item = Result<TextReader<'a>, Error>>,
) -> Result<Vec<Vec<String>>, Error> {
    let (mut texts, mut first) = (Vec::new(), None);
    for file in files {
        let file = file?;
        let (path, lines) = (file.path().to_owned(), file.read_lines()?);
        let (first_path, expected) = first.get_or_insert_with(|| (path.clone(), lines.len()));
        check_same_length((first_path, *expected), (&path, lines.len()))?;
        texts.push(lines);
    }
    Ok(texts)
}

/// Refuses two files, each given with its number of lines, that do not match line by line.
pub fn check_same_length(first: (&Path, usize), second: (&Path, usize)) -> Result<(), Error> {
    if first.1 == second.1 {
        return Ok(());
    }
    Err(Error::DifferentLengths {
        first: first.0.to_owned(),
        first_lines: first.1,
        second: second.0.to_owned(),
        second_lines: second.1,
    })
}
