//! A Language Server Protocol client that drives a `poolint lsp` process. The benchmark uses it too.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use lsp_server::{Message, Notification, Request, ResponseError};
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use serde_json::{Value as Json, json};

/// The longest wait for one message. Only a server that hangs reaches it.
const RESPONSE_TIMEOUT: Duration = Duration::from_secs(60);
const URI_ESCAPED_CHARS: &AsciiSet = &CONTROLS.add(b' ').add(b'#').add(b'%').add(b'[').add(b']');

/// A connection to a server process, which is killed on drop.
///
/// The `path` parameter of every method is relative to the `base_dir` that was passed to [`LspClient::spawn`].
pub(crate) struct LspClient {
    pub server: Child,
    server_stdin: ChildStdin,
    /// The arrival time and body of each message from the server.
    incoming_messages: Receiver<(Instant, Vec<u8>)>,
    /// The arrival time of the latest message, which excludes the time to parse it.
    pub last_message_time: Instant,
    base_dir: PathBuf,
    /// The latest request id or document version. Both come from this counter.
    sequence_number: i32,
    pub server_capabilities: Json,
    /// The current diagnostics by relative path. A file without diagnostics has no entry.
    pub diagnostics: BTreeMap<String, Vec<Json>>,
    /// The relative path of each `textDocument/publishDiagnostics` notification, in order.
    pub published_paths: Vec<String>,
    /// The messages that the server showed to the user, and its error responses without a request id.
    pub error_messages: Vec<String>,
}

impl LspClient {
    /// Starts the server with `command`, without initializing it. Relative paths are resolved against `base_dir`.
    pub(crate) fn spawn(command: &mut Command, base_dir: &Path) -> Self {
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let server_stdin = server.stdin.take().unwrap();
        let mut server_stdout = BufReader::new(server.stdout.take().unwrap());
        let (sender, incoming_messages) = channel();
        std::thread::spawn(move || {
            while let Some(body) = read_message_body(&mut server_stdout) {
                if sender.send((Instant::now(), body)).is_err() {
                    break;
                }
            }
        });
        Self {
            server,
            server_stdin,
            incoming_messages,
            last_message_time: Instant::now(),
            base_dir: base_dir.into(),
            sequence_number: 0,
            server_capabilities: Json::Null,
            diagnostics: BTreeMap::new(),
            published_paths: Vec::new(),
            error_messages: Vec::new(),
        }
    }

    /// Initializes the server with `workspace_dirs` and `client_capabilities`, and waits for the first diagnostics.
    pub(crate) fn initialize_session(mut self, workspace_dirs: &[&str], client_capabilities: Json) -> Self {
        let workspace_folders = self.make_workspace_folders(workspace_dirs);
        let params = json!({"capabilities": client_capabilities, "workspaceFolders": workspace_folders});
        self.server_capabilities = self.send_request("initialize", params).unwrap()["capabilities"].take();
        self.send_notification("initialized", json!({}));
        self.wait_until_idle();
        self
    }

    fn path_to_uri(&self, path: &str) -> String {
        let path = self.base_dir.join(path).to_str().unwrap().replace(r"\\?\", "/").replace('\\', "/");
        format!("file://{}", utf8_percent_encode(&path, URI_ESCAPED_CHARS))
    }

    /// Returns the relative path of `uri`, or the decoded URI if it is outside the base directory.
    pub(crate) fn uri_to_path(&self, uri: &Json) -> String {
        let decode_uri = |uri: &str| percent_decode_str(uri).decode_utf8().unwrap().into_owned();
        let decoded_uri = decode_uri(uri.as_str().unwrap());
        decoded_uri.strip_prefix(&decode_uri(&self.path_to_uri(""))).unwrap_or(&decoded_uri).into()
    }

    /// Returns an array with one LSP `WorkspaceFolder` for each of `paths`.
    pub(crate) fn make_workspace_folders(&self, paths: &[&str]) -> Json {
        paths.iter().map(|path| json!({"uri": self.path_to_uri(path), "name": path})).collect()
    }

    /// Writes `bytes` to the server without adding a header.
    pub(crate) fn send_bytes(&mut self, bytes: &[u8]) {
        self.server_stdin.write_all(bytes).unwrap();
    }

    /// Sends the notification `method` with `params`.
    pub(crate) fn send_notification(&mut self, method: &str, params: Json) {
        Message::from(Notification::new(method.into(), params)).write(&mut self.server_stdin).unwrap();
    }

    /// Sends the request `method` with `params`, and returns its response.
    pub(crate) fn send_request(&mut self, method: &str, params: Json) -> Result<Json, ResponseError> {
        self.sequence_number += 1;
        let request = Request::new(self.sequence_number.into(), method.into(), params);
        Message::from(request).write(&mut self.server_stdin).unwrap();
        loop {
            if let Some(response) = self.receive_message() {
                return response;
            }
        }
    }

    /// Waits for one message. Returns it if it is a response, and otherwise records it.
    fn receive_message(&mut self) -> Option<Result<Json, ResponseError>> {
        let (arrival_time, body) = self
            .incoming_messages
            .recv_timeout(RESPONSE_TIMEOUT)
            .expect("the server should send a message within RESPONSE_TIMEOUT");
        self.last_message_time = arrival_time;
        match serde_json::from_slice(&body) {
            Ok(Message::Response(response)) => return Some(response.response_result),
            Ok(Message::Notification(notification)) if notification.method == "textDocument/publishDiagnostics" => {
                self.record_diagnostics(notification.params);
            }
            Ok(Message::Notification(notification)) => {
                self.error_messages.push(notification.params["message"].to_string());
            }
            Ok(Message::Request(request)) => panic!("unexpected `{}` request from the server", request.method),
            Err(_) => self.error_messages.push(String::from_utf8(body).unwrap()),
        }
        None
    }

    fn record_diagnostics(&mut self, mut params: Json) {
        let path = self.uri_to_path(&params["uri"]);
        match params["diagnostics"].take() {
            Json::Array(diagnostics) if !diagnostics.is_empty() => self.diagnostics.insert(path.clone(), diagnostics),
            _ => self.diagnostics.remove(&path),
        };
        self.published_paths.push(path);
    }

    /// Receives messages until `condition` returns `true`.
    pub(crate) fn wait_until(&mut self, condition: impl Fn(&Self) -> bool) {
        while !condition(self) {
            self.receive_message();
        }
    }

    /// Waits for the diagnostics of every change sent so far.
    ///
    /// The server publishes those diagnostics before it responds to a later request, so this sends an arbitrary request
    /// and waits for its response.
    pub(crate) fn wait_until_idle(&mut self) -> &mut Self {
        self.request_at_position("textDocument/hover", "nonexistent", [0, 0]);
        self
    }

    /// Sends the request `method` for the zero-based `line` and `character` of `path`, and returns its result.
    pub(crate) fn request_at_position(&mut self, method: &str, path: &str, [line, character]: [u32; 2]) -> Json {
        let position = json!({"line": line, "character": character});
        let params = json!({"textDocument": {"uri": self.path_to_uri(path)}, "position": position});
        self.send_request(method, params).unwrap()
    }

    /// Opens the document at `path` with the content `text`.
    pub(crate) fn open_document(&mut self, path: &str, text: &str) -> &mut Self {
        let document = json!({"uri": self.path_to_uri(path), "languageId": "terraform", "version": 0, "text": text});
        self.send_notification("textDocument/didOpen", json!({"textDocument": document}));
        self
    }

    /// Replaces the whole content of the open document at `path` with `text`.
    pub(crate) fn change_document(&mut self, path: &str, text: &str) -> &mut Self {
        self.sequence_number += 1;
        let document = json!({"uri": self.path_to_uri(path), "version": self.sequence_number});
        let params = json!({"textDocument": document, "contentChanges": [{"text": text}]});
        self.send_notification("textDocument/didChange", params);
        self
    }

    /// Closes the document at `path` without saving it.
    pub(crate) fn close_document(&mut self, path: &str) -> &mut Self {
        self.send_notification("textDocument/didClose", json!({"textDocument": {"uri": self.path_to_uri(path)}}));
        self
    }

    /// Returns the code actions for the zero-based `line` of `path`.
    pub(crate) fn request_code_actions(&mut self, path: &str, line: u64) -> Vec<Json> {
        let position = json!({"line": line, "character": 0});
        let params = json!({
            "textDocument": {"uri": self.path_to_uri(path)},
            "range": {"start": position, "end": position},
            "context": {"diagnostics": []},
        });
        self.send_request("textDocument/codeAction", params).unwrap().as_array().cloned().unwrap_or_default()
    }

    /// Applies the edits of `action` to the saved content of its file, and opens the result as an unsaved document.
    ///
    /// Returns the relative path and the new content.
    pub(crate) fn apply_code_action(&mut self, action: &Json) -> (String, String) {
        let (uri, edits) = action["edit"]["changes"].as_object().unwrap().iter().next().unwrap();
        let path = self.uri_to_path(&json!(uri));
        let saved_text = std::fs::read_to_string(self.base_dir.join(&path)).unwrap();
        let mut text = saved_text.trim_start_matches('\u{feff}').to_owned();
        for edit in edits.as_array().unwrap().iter().rev() {
            let [start, end] = ["start", "end"].map(|key| position_to_offset(&text, &edit["range"][key]));
            text.replace_range(start..end, edit["newText"].as_str().unwrap());
        }
        self.open_document(&path, &text).wait_until_idle();
        (path, text)
    }

    /// Returns each current diagnostic as `rule file:line:column`, with a zero-based line and column.
    pub(crate) fn list_diagnostics(&self) -> Vec<String> {
        let mut descriptions = Vec::new();
        for (path, diagnostics) in &self.diagnostics {
            for diagnostic in diagnostics {
                let rule = diagnostic["code"].as_str().unwrap();
                let start = &diagnostic["range"]["start"];
                descriptions.push(format!("{rule} {path}:{}:{}", start["line"], start["character"]));
            }
        }
        descriptions
    }
}

impl Drop for LspClient {
    fn drop(&mut self) {
        let _ = self.server.kill().and_then(|()| self.server.wait());
    }
}

/// Returns the body of the next message in `reader`, or `None` at the end of the stream.
fn read_message_body(reader: &mut impl BufRead) -> Option<Vec<u8>> {
    let headers: Vec<_> = reader.lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let content_length = headers.first()?.strip_prefix("Content-Length: ")?.parse().ok()?;
    let mut body = vec![0; content_length];
    reader.read_exact(&mut body).ok()?;
    Some(body)
}

/// Returns the byte offset in `text` of the LSP `position`, whose column counts UTF-16 code units.
fn position_to_offset(text: &str, position: &Json) -> usize {
    let [line, column] = ["line", "character"].map(|key| position[key].as_u64().unwrap() as usize);
    let line_start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
    let code_units: Vec<_> = text[line_start..].encode_utf16().take(column).collect();
    line_start + String::from_utf16(&code_units).unwrap().len()
}
