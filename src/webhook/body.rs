//! Reads a request's body, up to a limit.

use std::time::Duration;

use axum::body::{Body, Bytes, HttpBody};
use http::StatusCode;
use http_body_util::{BodyExt, LengthLimitError, Limited};

/// The API server takes objects of up to 3 MiB, and a review of an update holds two.
const LARGEST: usize = 7 << 20;
/// How much of a larger body is thrown away, and for how long, before the connection is closed.
const DISCARD: (usize, Duration) = (24 << 20, Duration::from_secs(5));

pub async fn read(mut body: Body) -> Result<Bytes, (StatusCode, String)> {
    if body.size_hint().lower() <= LARGEST as u64 {
        match Limited::new(&mut body, LARGEST).collect().await {
            Ok(whole) => return Ok(whole.to_bytes()),
            Err(error) if error.is::<LengthLimitError>() => {}
            Err(error) => {
                return Err((
                    StatusCode::BAD_REQUEST,
                    format!("cannot read the body: {error}"),
                ));
            }
        }
    }
    // Closing on a client that is still sending would reset the connection, and lose the refusal.
    tokio::spawn(tokio::time::timeout(DISCARD.1, async {
        let mut rest = Limited::new(body, DISCARD.0);
        while let Some(Ok(_)) = rest.frame().await {}
    }));
    Err((
        StatusCode::PAYLOAD_TOO_LARGE,
        format!("an AdmissionReview is at most {} MiB", LARGEST >> 20),
    ))
}
