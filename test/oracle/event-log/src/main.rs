//! Writes a small log with the released eventuary-sqlite, for the import's tests.

use eventuary_core::io::Writer;
use eventuary_core::{Event, EventId, EventKey, Metadata, Namespace, OrganizationId, Payload, Topic};
use eventuary_sqlite::database::SqliteDatabase;
use eventuary_sqlite::writer::{SqliteWriter, SqliteWriterConfig};
use serde_json::json;

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let database = SqliteDatabase::open(std::env::args().nth(1).ok_or("name the file")?)?;
    let writer = SqliteWriter::connect(database.conn(), SqliteWriterConfig::default())?;
    // The third is dated before the second, and the fourth shares the second's time.
    let events = [
        ("order.placed", "00.000000001", Payload::from_json(&json!({"total": u64::MAX, "items": ["é", null]}))?),
        ("order.noted", "05", Payload::from_string("=1+1\n\"quoted\"")),
        ("order.scanned", "02", Payload::from_bytes(vec![0, 255, 7])),
        ("order.placed", "05", Payload::from_json(&json!(2.5))?),
        ("order.shipped", "09.5", Payload::from_json(&json!({}))?),
    ];
    for (number, (topic, seconds, payload)) in events.into_iter().enumerate() {
        let event = Event::new(
            EventId::new(),
            OrganizationId::new("acme")?,
            Namespace::new("/shop/eu")?,
            Topic::new(topic)?,
            EventKey::new(format!("order-{number}"))?,
            payload,
            Metadata::new().with("region", "eu")?,
            format!("2026-04-17T16:50:{seconds}Z").parse()?,
            1,
            None,
            None,
            None,
        )?;
        writer.write(&event).await?;
    }
    Ok(())
}
