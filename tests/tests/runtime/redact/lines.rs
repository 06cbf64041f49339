//! A credential whose label is on an earlier line, or in the field beside it.

use super::{detail, logged};

/// What is between « and » must go, and nothing else. Model-written and model-labelled.
const TEXTS: &[&str] = &[
    "password:\n  «letmein»\nuser: ada",
    "db:\n  password:\n    - «hunter2»",
    "config.yaml: |\n  password:\n    «hunter2»",
    "password: >-\n  «open sesame»\n  «and again»\nuser: ada",
    "- password: |\n    «hunter2»\n  user: ada",
    "DB_PASSWORD=\n«hunter2»",
    "\"X-Api-Key\": [\n  \"«abc123»\"\n]",
    "Config {\n    token: Some(\n        \"«abc»\",\n    ),\n}",
    "<db>\n  <password>\n    «letmein»\n  </password>\n</db>",
    "- name: password\n  value: «letmein»\n- name: LEVEL\n  value: debug",
    "- name: API_TOKEN\n  value: |\n    «abc123»",
    "- name: API_TOKEN\n  value:\n    «abc123»",
    "{\n  \"key\": \"token\",\n  \"type\": \"string\",\n  \"value\": \"«abc123»\"\n}",
    r#"{"Name":"/prod/db/password","Type":"SecureString","Value":"«hunter2»"}"#,
    r#"{"ParameterKey":"DbPassword","ParameterValue":"«hunter2»"}"#,
    r#"EnvVar { name: "DB_PASSWORD", value: Some("«hunter2»") }"#,
    r#"<add key="password" value="«hunter2»"/>"#,
    "<name>password</name>\n<value>«hunter2»</value>",
    r#"[{"value":"«hunter2»","name":"DB_PASSWORD"},{"value":"debug2","name":"LEVEL"}]"#,
    r#"[{"value":"debug2"},{"name":"DB_PASSWORD"}]"#,
    "- value: «letmein»\n  name: DB_PASSWORD\n- value: debug2\n  name: LEVEL",
    "{\n  \"Value\": \"«abc123»\",\n  \"Key\": \"api_token\"\n}",
    "- name: LEVEL\n  value: debug2\n- name: DB_PASSWORD",
    "password=«$Ummer»",
    "password: «$ummer_time»",
    "DB_PASSWORD=«%Ummer»",
    "postgres://«app:$Ummer»@db.example.com/x",
    "password:\n  minLength: 12\n  required: true",
    "\"password\": [\n  \"must be longer\"\n]",
    "password:\nuser: ada",
    "DB_PASSWORD=\nDB_USER=ada",
    "Password:\nLogin incorrect",
    "if not token:\n    retry_count = 3",
    "if not token:\n    raise ValueError(message)",
    "usage: login <password>\nSee help",
    "- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef: db",
    "- name: DB_PASSWORD\n- name: LEVEL\n  value: debug2",
    r#"[{"name":"password"},{"value":"debug2"}]"#,
    r#"{"name":"max_tokens","value":"4096"}"#,
    "password=$DB_PASSWORD token=$apiToken",
    "$password = $input;",
];

/// The text as it is given, and as it must be shown.
fn before_and_after(text: &str) -> (String, String) {
    let pieces = text.split(['«', '»']).enumerate();
    let shown = pieces.map(|(at, piece)| if at % 2 == 0 { piece } else { "[redacted]" });
    (text.replace(['«', '»'], ""), shown.collect())
}

#[test]
fn exactly_what_is_marked_goes() {
    let mut wrong = Vec::new();
    for text in TEXTS {
        let (given, expected) = before_and_after(text);
        let shown = detail(&given);
        if shown != expected {
            wrong.push(format!("{text:?} became {shown:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_label_carries_over_any_kind_of_line_break() {
    for line_break in ["\r\n", "\n\n", "\r\n\r\n", " \n \n"] {
        for text in [
            "password:|  hunter2",
            "- name: DB_PASSWORD|  value: hunter2",
        ] {
            let text = text.replace('|', line_break);
            for shown in [detail(&text), logged(&text)] {
                assert!(shown.contains("[redacted]"), "{text:?} became {shown:?}");
                assert!(!shown.contains("hunter2"), "{text:?} became {shown:?}");
            }
        }
    }
}

/// A cause is `Debug` output, in which a line break is `\n`.
#[test]
fn it_goes_from_the_log_too() {
    let mut wrong = Vec::new();
    for text in TEXTS {
        let cause = logged(&before_and_after(text).0);
        let mut credentials = text.split(['«', '»']).skip(1).step_by(2);
        if credentials.any(|credential| cause.contains(credential)) {
            wrong.push(cause);
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
