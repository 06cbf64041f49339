//! An image goes with the type that its first bytes show.

use serde_json::{Value, json};
use toolfix::Content;

use super::exact::{relayed, response_to};

/// What is sent for this block. With an annotation, and from another server, it must be the same.
async fn sent(block: Content) -> Value {
    let plain = response_to(block.clone(), false).await["result"]["content"][0].take();
    let theirs = json!({ "result": { "content": [block.priority(1.0)] } });
    let mut annotated = plain.clone();
    annotated["annotations"] = json!({ "priority": 1.0 });
    assert_eq!(relayed(&theirs).await["result"]["content"][0], annotated);
    plain
}

#[tokio::test]
async fn a_wrong_label_is_put_right() {
    for (bytes, shown) in [
        (&b"\x89PNG\r\n\x1a\n"[..], "image/png"),
        (b"\xff\xd8\xff\xe0\0\x10JFIF\0\x01\x01", "image/jpeg"),
        (b"GIF87a\x01", "image/gif"),
        (b"GIF89a", "image/gif"),
        (b"RIFF\x24\0\0\0WEBPVP8 ", "image/webp"),
    ] {
        for label in ["image/png", "image/jpg", "image/svg+xml", ""] {
            let expected = json!(Content::image(bytes, shown));
            assert_eq!(sent(Content::image(bytes, label)).await, expected);
        }
        let blob = |label| Content::blob("file:///a", bytes, label);
        assert_eq!(sent(blob("image/png")).await, json!(blob(shown)));
        assert_eq!(sent(blob("text/x-own")).await, json!(blob("text/x-own")));
    }
}

#[tokio::test]
async fn any_other_image_goes_as_a_resource_with_its_bytes() {
    for (bytes, label, expected) in [
        (&b"<svg/>"[..], "image/svg+xml", "image/svg+xml"),
        (b"BM\0\0", "image/bmp", "image/bmp"),
        (b"<html>Not found", "image/png", "application/octet-stream"),
        (
            b"RIFF\0\0\0\0WAVE",
            "image/webp",
            "application/octet-stream",
        ),
        (b"", "image/png", "application/octet-stream"),
    ] {
        let expected = json!(Content::blob("attachment:image-1", bytes, expected));
        assert_eq!(sent(Content::image(bytes, label)).await, expected);
    }
}
