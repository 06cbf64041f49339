//! A small tracker in memory, so that the example needs no service. Delete this file when you have
//! a real one.

use std::collections::BTreeMap;
use std::sync::Arc;

use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use reqwest::Url;
use tokio::net::TcpListener;
use tokio::sync::Mutex;

use crate::model::{
    Change, Comment, Issue, Member, NewIssue, Page, Project, Refusal, Search, Status,
};

const PAGE_SIZE: usize = 20;

/// The API, with two projects, three members and three issues.
pub fn router() -> Router {
    Router::new()
        .route("/projects", get(projects))
        .route("/members", get(members))
        .route("/members/{login}", get(member))
        .route("/me", get(token_owner))
        .route("/search", post(search))
        .route("/issues", post(create))
        .route("/issues/{number}", get(issue).patch(change).delete(delete))
        .route("/issues/{number}/comments", get(comments).post(comment))
        .with_state(Arc::new(Mutex::new(Database::sample())))
}

/// Serves a router in the background, on a free port of loopback.
pub async fn spawn(router: Router) -> anyhow::Result<Url> {
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let url = format!("http://{}", listener.local_addr()?).parse()?;
    tokio::spawn(axum::serve(listener, router).into_future());
    Ok(url)
}

type Shared = State<Arc<Mutex<Database>>>;
type Answer<T> = Result<Json<T>, Refusal>;

async fn projects(db: Shared) -> Json<Vec<Project>> {
    Json(db.lock().await.projects.clone())
}

async fn members(db: Shared) -> Json<Vec<Member>> {
    Json(db.lock().await.members.clone())
}

async fn member(db: Shared, Path(login): Path<String>) -> Answer<Member> {
    Ok(Json(db.lock().await.member(&login)?.clone()))
}

async fn token_owner(db: Shared) -> Answer<Member> {
    Ok(Json(db.lock().await.member("maintainer")?.clone()))
}

async fn search(db: Shared, Json(search): Json<Search>) -> Answer<Page> {
    let db = db.lock().await;
    if let Some(key) = &search.project {
        db.check_project(key)?;
    }
    if let Some(login) = &search.assignee {
        db.member(login)?;
    }
    let mut page = Page {
        issues: Vec::new(),
        total: 0,
        next: None,
    };
    for issue in db.issues.values().filter(|it| is_match(&search, it)) {
        page.total += 1;
        if search.after.is_some_and(|after| issue.number <= after) {
            continue;
        }
        if page.issues.len() < PAGE_SIZE {
            page.issues.push(issue.clone());
        } else {
            page.next = page.issues.last().map(|last| last.number);
        }
    }
    Ok(Json(page))
}

fn is_match(search: &Search, issue: &Issue) -> bool {
    let text = format!("{}\n{}", issue.title, issue.description).to_lowercase();
    let wanted = search.text.as_deref().unwrap_or_default().to_lowercase();
    let project = search.project.as_ref();
    text.contains(&wanted)
        && project.is_none_or(|key| *key == issue.project)
        && search.status.is_none_or(|status| status == issue.status)
        && (search.assignee.is_none() || search.assignee == issue.assignee)
}

async fn create(db: Shared, Json(new): Json<NewIssue>) -> Answer<Issue> {
    let mut db = db.lock().await;
    db.check_project(&new.project)?;
    if let Some(login) = &new.assignee {
        db.member(login)?;
    }
    if let Some(same) = db.issues.values().find(|it| it.title == new.title) {
        let number = same.number;
        return Err(Refusal::DuplicateTitle { number });
    }
    Ok(Json(db.insert(new).clone()))
}

async fn issue(db: Shared, Path(number): Path<u32>) -> Answer<Issue> {
    Ok(Json(db.lock().await.issue(number)?.clone()))
}

async fn change(db: Shared, Path(number): Path<u32>, Json(change): Json<Change>) -> Answer<Issue> {
    let mut db = db.lock().await;
    match change {
        Change::Assignee(login) => {
            db.member(&login)?;
            db.open_issue(number)?.assignee = Some(login);
        }
        Change::Project(key) => {
            db.check_project(&key)?;
            db.open_issue(number)?.project = key;
        }
        Change::Status(status) => db.issue(number)?.status = status,
    }
    Ok(Json(db.issue(number)?.clone()))
}

async fn delete(db: Shared, Path(number): Path<u32>) -> Result<StatusCode, Refusal> {
    let mut db = db.lock().await;
    db.issue(number)?;
    db.issues.remove(&number);
    db.comments.remove(&number);
    Ok(StatusCode::NO_CONTENT)
}

async fn comments(db: Shared, Path(number): Path<u32>) -> Answer<Vec<Comment>> {
    let mut db = db.lock().await;
    db.issue(number)?;
    Ok(Json(db.comments.get(&number).cloned().unwrap_or_default()))
}

async fn comment(
    db: Shared,
    Path(number): Path<u32>,
    Json(comment): Json<Comment>,
) -> Result<StatusCode, Refusal> {
    let mut db = db.lock().await;
    db.open_issue(number)?;
    db.comments.entry(number).or_default().push(comment);
    Ok(StatusCode::CREATED)
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let status = match self {
            Self::DuplicateTitle { .. } | Self::IssueClosed { .. } => StatusCode::CONFLICT,
            _ => StatusCode::NOT_FOUND,
        };
        (status, Json(self)).into_response()
    }
}

#[derive(Default)]
struct Database {
    projects: Vec<Project>,
    members: Vec<Member>,
    issues: BTreeMap<u32, Issue>,
    comments: BTreeMap<u32, Vec<Comment>>,
    last_number: u32,
}

impl Database {
    fn sample() -> Self {
        let mut db = Self::default();
        for (key, name) in [("WEB", "Website"), ("APP", "Mobile app")] {
            db.projects.push(Project {
                key: key.into(),
                name: name.into(),
            });
        }
        for (login, team) in [
            ("maintainer", "Platform"),
            ("designer", "Product"),
            ("tester", "Quality"),
        ] {
            db.members.push(Member {
                login: login.into(),
                team: team.into(),
            });
        }
        for (project, title, status) in [
            ("WEB", "The login page is slow", Status::Open),
            ("WEB", "The footer has a dead link", Status::Closed),
            ("APP", "Dark mode hides the cursor", Status::Open),
        ] {
            let issue = db.insert(NewIssue {
                project: project.into(),
                title: title.into(),
                description: String::new(),
                author: "tester".into(),
                assignee: None,
            });
            issue.status = status;
        }
        db
    }

    fn insert(&mut self, new: NewIssue) -> &mut Issue {
        self.last_number += 1;
        self.issues.entry(self.last_number).or_insert(Issue {
            number: self.last_number,
            project: new.project,
            title: new.title,
            description: new.description,
            status: Status::Open,
            author: new.author,
            assignee: new.assignee,
        })
    }

    fn check_project(&self, key: &str) -> Result<(), Refusal> {
        let mut similar = Vec::new();
        for project in &self.projects {
            if project.key == key {
                return Ok(());
            }
            if project.key.eq_ignore_ascii_case(key) || project.name.eq_ignore_ascii_case(key) {
                similar.push(project.key.clone());
            }
        }
        let key = key.to_owned();
        Err(Refusal::NoSuchProject { key, similar })
    }

    fn member(&self, login: &str) -> Result<&Member, Refusal> {
        let found = self.members.iter().find(|member| member.login == login);
        found.ok_or_else(|| Refusal::NoSuchMember {
            login: login.to_owned(),
        })
    }

    fn issue(&mut self, number: u32) -> Result<&mut Issue, Refusal> {
        let found = self.issues.get_mut(&number);
        found.ok_or(Refusal::NoSuchIssue { number })
    }

    fn open_issue(&mut self, number: u32) -> Result<&mut Issue, Refusal> {
        let issue = self.issue(number)?;
        match issue.status {
            Status::Open => Ok(issue),
            Status::Closed => Err(Refusal::IssueClosed { number }),
        }
    }
}
