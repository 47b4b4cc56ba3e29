//! `publish ARCHIVE FRAMES` and `subscribe FRAMES ARCHIVE`, as `dendro-oracle` has them for 0.6.1.

use std::fs::{self, File};
use std::io::BufReader;
use std::path::Path;

use anyhow::{bail, Result};
use dendro::archive::{Archive, WalRow};
use dendro::replicate::{wire, ArchivePublisher, Subscriber};
use dendro::segment::{EncodeResult, SegmentEncoder};
use dendro::writer::Writer;

/// A subscriber seals only when asked, and this one never is.
struct NeverSeals;

impl SegmentEncoder for NeverSeals {
    fn encode(&self, _: &str, _: &[WalRow]) -> EncodeResult {
        Ok(None)
    }

    fn version(&self) -> Option<&str> {
        Some("json/1")
    }
}

fn publish(archive: &Path, frames: &Path) -> Result<()> {
    let archive = Archive::open(archive)?;
    let (mut publisher, opening) = ArchivePublisher::catching_up(&archive, i64::MIN)?;
    let mut bytes = vec![];
    wire::write_preamble(&mut bytes)?;
    for frame in opening.into_iter().chain(publisher.next(&archive)?) {
        bytes.extend(wire::encode(&frame)?);
    }
    Ok(fs::write(frames, bytes)?)
}

fn subscribe(frames: &Path, archive: &Path) -> Result<()> {
    let mut reader = wire::FrameReader::new(BufReader::new(File::open(frames)?))?;
    let mut subscriber = Subscriber::new(Writer::create(archive, Box::new(NeverSeals))?);
    while let Some(frame) = reader.next_frame()? {
        subscriber.apply(frame)?;
    }
    Ok(subscriber.finish()?)
}

fn main() -> Result<()> {
    match &std::env::args().skip(1).collect::<Vec<_>>()[..] {
        [command, from, to] if command == "publish" => publish(from.as_ref(), to.as_ref()),
        [command, from, to] if command == "subscribe" => subscribe(from.as_ref(), to.as_ref()),
        _ => bail!("usage: replica publish ARCHIVE FRAMES | subscribe FRAMES ARCHIVE"),
    }
}
