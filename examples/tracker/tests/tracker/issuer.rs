//! As much of an authorisation server as a verifier sees: its keys, which are made anew for each
//! test.

use std::sync::{Arc, Mutex, MutexGuard};

use aws_lc_rs::signature::{ECDSA_P256_SHA256_FIXED_SIGNING, EcdsaKeyPair};
use axum::extract::State;
use axum::http::StatusCode;
use axum::routing::get;
use axum::{Json, Router};
use jsonwebtoken::jwk::{Jwk, JwkSet};
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use serde_json::{Value, json};
use tracker::stand_in;

pub struct Key {
    id: String,
    private: EncodingKey,
}

impl Key {
    pub fn new(id: &str) -> Self {
        let pair = EcdsaKeyPair::generate(&ECDSA_P256_SHA256_FIXED_SIGNING).unwrap();
        Self {
            id: id.to_owned(),
            private: EncodingKey::from_ec_der(pair.to_pkcs8v1().unwrap().as_ref()),
        }
    }

    pub fn public(&self) -> Jwk {
        let mut jwk = Jwk::from_encoding_key(&self.private, Algorithm::ES256).unwrap();
        jwk.common.key_id = Some(self.id.clone());
        jwk
    }

    pub fn sign(&self, claims: &Value) -> String {
        let mut header = Header::new(Algorithm::ES256);
        header.kid = Some(self.id.clone());
        jsonwebtoken::encode(&header, claims, &self.private).unwrap()
    }
}

#[derive(Clone, Default)]
pub struct Issuer(Arc<Mutex<IssuerState>>);

#[derive(Default)]
pub struct IssuerState {
    pub url: String,
    pub keys: Vec<Jwk>,
    pub is_down: bool,
    /// How often the keys were asked for.
    pub fetches: usize,
}

impl Issuer {
    /// `path` follows the origin in the issuer's URL.
    pub async fn start(key: &Key, path: &str, metadata_path: &str) -> Self {
        let issuer = Self::default();
        let router = Router::new()
            .route(metadata_path, get(discovery))
            .route(&format!("/{path}keys"), get(keys))
            .with_state(issuer.clone());
        let url = stand_in::spawn(router).await.unwrap();
        issuer.state().url = format!("{url}{path}");
        issuer.state().keys.push(key.public());
        issuer
    }

    pub fn state(&self) -> MutexGuard<'_, IssuerState> {
        self.0.lock().unwrap()
    }
}

async fn discovery(issuer: State<Issuer>) -> Json<Value> {
    let url = issuer.state().url.clone();
    Json(json!({ "issuer": url, "jwks_uri": format!("{url}keys") }))
}

async fn keys(issuer: State<Issuer>) -> Result<Json<JwkSet>, StatusCode> {
    let mut state = issuer.state();
    state.fetches += 1;
    if state.is_down {
        return Err(StatusCode::BAD_GATEWAY);
    }
    let keys = state.keys.clone();
    Ok(Json(JwkSet { keys }))
}
