//! Compressed input, recognised by its first bytes.

use std::io::BufReader;

use flate2::bufread::MultiGzDecoder;

pub(crate) type Input<'a> = Box<dyn std::io::Read + Send + 'a>;

/// Formats that corpora come in, each with the place and bytes of its mark.
const PACKINGS: [(&str, usize, &[u8]); 6] = [
    ("xz", 0, b"\xfd7zXZ\0"),
    ("zstd", 0, b"\x28\xb5\x2f\xfd"),
    // The frame to be skipped with which `pzstd` starts.
    ("zstd", 0, b"\x50\x2a\x4d\x18"),
    ("bzip2", 4, b"1AY&SY"),
    ("zip", 0, b"PK\x03\x04"),
    ("tar", 256, b"\0ustar"),
];

/// The format, other than gzip, of a file that starts so.
pub(crate) fn packing(start: &[u8]) -> Option<&'static str> {
    let found = PACKINGS.iter().find(|(_, at, mark)| start.get(*at..at + mark.len()) == Some(mark));
    found.map(|packing| packing.0)
}

/// The content of `input`, if what it has buffered starts a format that this build reads.
pub(crate) fn unpacked(input: BufReader<Input<'_>>) -> Result<Input<'_>, BufReader<Input<'_>>> {
    Ok(match (input.buffer(), packing(input.buffer())) {
        ([0x1f] | [0x1f, 0x8b, ..], _) => Box::new(MultiGzDecoder::new(input)),
        #[cfg(feature = "compression")]
        (_, Some("xz")) => Box::new(lzma_rust2::XzReader::new(input, true)),
        #[cfg(feature = "compression")]
        (_, Some("bzip2")) => Box::new(bzip2::bufread::MultiBzDecoder::new(input)),
        #[cfg(feature = "compression")]
        (_, Some("zstd")) => Box::new(zstd::Frames::new(input)),
        _ => return Err(input),
    })
}

#[cfg(feature = "compression")]
mod zstd {
    use std::io::{self, BufRead, Read};

    use ruzstd::decoding::errors::{FrameDecoderError, ReadFrameHeaderError};
    use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

    /// Every frame of a file. The library's own reader stops after one, and checks no checksum.
    pub(super) struct Frames<R>(R, FrameDecoder);

    impl<R> Frames<R> {
        pub(super) fn new(input: R) -> Self {
            let mut frame = FrameDecoder::new();
            // That of `zstd --long=31`, with which web corpora are packed.
            frame.set_max_window_size(1 << 31);
            Self(input, frame)
        }
    }

    impl<R: BufRead> Read for Frames<R> {
        fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
            let Self(input, frame) = self;
            let damaged = |cause| io::Error::other(format!("damaged or truncated zstd: {cause}"));
            while frame.can_collect() == 0 {
                if !frame.is_finished() {
                    let block =
                        frame.decode_blocks(&mut *input, BlockDecodingStrategy::UptoBlocks(1));
                    block.map_err(|error| damaged(error.to_string()))?;
                    continue;
                }
                let stated = frame.get_checksum_from_data();
                if stated.is_some() && stated != frame.get_calculated_checksum() {
                    return Err(damaged("the checksum differs".into()));
                }
                if input.fill_buf()?.is_empty() {
                    return Ok(0);
                }
                match frame.reset(&mut *input) {
                    Err(FrameDecoderError::ReadFrameHeaderError(
                        ReadFrameHeaderError::SkipFrame { length, .. },
                    )) => drop(io::copy(&mut input.take(length.into()), &mut io::sink())?),
                    started => started.map_err(|error| damaged(error.to_string()))?,
                }
            }
            frame.read(bytes)
        }
    }
}
