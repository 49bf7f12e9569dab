//! The model file. `docs/formats.md` lists its sections.

use fearless_simd::Level;
use mynah_io::{Error, ModelFile, ModelKind, ModelWriter, Stored};
use mynah_vocab::WordId;

use crate::jumps::Jumps;
use crate::lattice::Parameters;
use crate::lexicon::Lexicon;
use crate::options::LONGEST;
use crate::spelling::Units;
use crate::table::PairTable;
use crate::{Aligner, Decoding, Linking, SIDES, SOURCE, Symmetrization, TARGET};

const SIDE_NAMES: [&str; 2] = ["source", "target"];

#[derive(serde::Deserialize, serde::Serialize)]
struct Settings {
    prefix_length: usize,
    max_length: usize,
    /// Its place in [`Symmetrization::ALL`].
    symmetrization: usize,
}

fn lexicon_name(prefix_length: usize) -> &'static str {
    if prefix_length == 0 { "words" } else { "prefixes" }
}

impl Stored for Aligner {
    const KIND: ModelKind = ModelKind { name: "aligner", version: 1 };

    fn read(file: &ModelFile) -> Result<Self, Error> {
        let Settings { prefix_length, max_length, symmetrization } = file.record("settings")?;
        let decoding = match file.has("threshold") {
            true => Decoding::Posterior { threshold: file.value("threshold")? },
            false => Decoding::Viterbi,
        };
        let linking = Symmetrization::ALL
            .get(symmetrization)
            .map(|&symmetrization| Linking { decoding, symmetrization })
            .filter(|linking| linking.check().is_ok() && max_length <= LONGEST)
            .ok_or_else(|| file.damaged("a setting is out of range"))?;

        let (mut units, mut lexicons) = (Vec::new(), Vec::new());
        for prefix_length in Units::prefix_lengths(prefix_length) {
            let name = lexicon_name(prefix_length);
            let side_units = |side: usize| {
                let vocabulary = file.vocabulary(&format!("{name}.{}", SIDE_NAMES[side]))?;
                Ok::<_, Error>(Units { prefix_length, vocabulary })
            };
            let stats = |side: usize| file.array(&format!("{name}.{}.stats", SIDE_NAMES[side]));
            units.push([side_units(SOURCE)?, side_units(TARGET)?]);
            let rows = file.array(&format!("{name}.rows"))?;
            let table = PairTable { rows, buckets: file.array(&format!("{name}.buckets"))? };
            let same_spelling = file.value(&format!("{name}.same-spelling"))?;
            lexicons.push(Lexicon::new(table, [stats(SOURCE)?, stats(TARGET)?], same_spelling));
        }
        let jumps = |side: usize| match file.array(&format!("jumps.{}", SIDE_NAMES[side]))? {
            classes if classes.len() > WordId::START.index() => Ok(Jumps(classes)),
            _ => Err(file.damaged("jump distributions are missing")),
        };
        let jumps = [jumps(SOURCE)?, jumps(TARGET)?];
        Ok(Self {
            units,
            model: Parameters { lexicons, jumps, max_length, linking, simd: Level::new() },
        })
    }

    fn write(&self, file: &mut ModelWriter) -> Result<(), Error> {
        let Parameters { max_length, linking, .. } = self.model;
        let prefix_length = self.units[0][SOURCE].prefix_length;
        let symmetrization = linking.symmetrization as usize;
        file.record("settings", &Settings { prefix_length, max_length, symmetrization })?;
        if let Decoding::Posterior { threshold } = linking.decoding {
            file.value("threshold", threshold)?;
        }
        for (units, lexicon) in self.units.iter().zip(&self.model.lexicons) {
            let name = lexicon_name(units[SOURCE].prefix_length);
            for side in SIDES {
                let name = format!("{name}.{}", SIDE_NAMES[side]);
                file.vocabulary(&name, &units[side].vocabulary)?;
                file.array(&format!("{name}.stats"), &lexicon.stats[side])?;
            }
            file.array(&format!("{name}.rows"), &lexicon.table.rows)?;
            file.array(&format!("{name}.buckets"), &lexicon.table.buckets)?;
            file.value(&format!("{name}.same-spelling"), lexicon.same_spelling)?;
        }
        SIDES.iter().try_for_each(|&side| {
            file.array(&format!("jumps.{}", SIDE_NAMES[side]), &self.model.jumps[side].0)
        })
    }
}
