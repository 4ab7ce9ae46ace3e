//! Reads and writes JSON-RPC messages, and queues them together with file system events.

use std::io::{self, ErrorKind, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};

use gen_lsp_types::{LspNotificationMethod, Notification};
use lsp_server::{ErrorCode, Message};
use serde::Serialize;

/// An input to the event loop.
pub(super) enum Event {
    Message(Message),
    /// The paths that changed, or `None` if any may have.
    FilesChanged(Option<Vec<PathBuf>>),
    InputClosed,
}

/// The error response to a request.
pub(super) struct RequestError {
    pub code: ErrorCode,
    pub message: String,
}

/// The response to a request.
pub(super) type RequestResult = Result<serde_json::Value, RequestError>;

impl RequestError {
    /// Returns an error with the JSON-RPC `code` and `message`.
    pub(crate) fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into() }
    }
}

impl From<serde_json::Error> for RequestError {
    fn from(error: serde_json::Error) -> Self {
        Self::new(ErrorCode::InvalidParams, error.to_string())
    }
}

/// The number of `textDocument/didChange` notifications in the queue, shared between threads.
#[derive(Clone, Default)]
pub(super) struct PendingEdits(Arc<AtomicUsize>);

impl PendingEdits {
    /// Returns `true` if an edit is waiting, which makes a running analysis obsolete.
    pub(crate) fn has_edits(&self) -> bool {
        self.0.load(Ordering::Relaxed) > 0
    }
}

/// The events from the client and the file watcher, in order of arrival.
pub(super) struct EventQueue {
    pub sender: Sender<Event>,
    pub pending_edits: PendingEdits,
    receiver: Receiver<Event>,
}

impl Event {
    fn is_edit(&self) -> bool {
        let Self::Message(Message::Notification(notification)) = self else { return false };
        notification.method == LspNotificationMethod::TextDocumentDidChange.as_str()
    }
}

impl EventQueue {
    /// Returns a queue, and starts a thread that fills it from standard input.
    pub(crate) fn from_stdin() -> Self {
        let (sender, receiver) = channel();
        let event_queue = Self { sender: sender.clone(), pending_edits: PendingEdits::default(), receiver };
        let pending_edits = event_queue.pending_edits.clone();
        std::thread::spawn(move || {
            // `Message::read` panics on a `Content-Length` that is too large to allocate. The start of the next message
            // is then unknown, so the input is treated as closed.
            while let Ok(Some(message)) = std::panic::catch_unwind(receive_message) {
                let event = Event::Message(message);
                if event.is_edit() {
                    pending_edits.0.fetch_add(1, Ordering::Relaxed);
                }
                let _ = sender.send(event);
            }
            let _ = sender.send(Event::InputClosed);
        });
        event_queue
    }

    /// Returns the next event, or `None` if the queue is empty.
    pub(crate) fn poll_event(&self) -> Option<Event> {
        self.receiver.try_recv().ok().map(|event| self.mark_dequeued(event))
    }

    /// Returns the next event, blocking until there is one.
    pub(crate) fn wait_for_event(&self) -> Event {
        self.mark_dequeued(self.receiver.recv().unwrap_or(Event::InputClosed))
    }

    fn mark_dequeued(&self, event: Event) -> Event {
        if event.is_edit() {
            self.pending_edits.0.fetch_sub(1, Ordering::Relaxed);
        }
        event
    }
}

/// Returns the next valid message, or `None` when the input ends. It responds to a malformed message with an error and
/// continues, whereas the reader thread of `lsp_server` would stop.
fn receive_message() -> Option<Message> {
    loop {
        match Message::read(&mut io::stdin().lock()) {
            Err(error) if error.kind() == ErrorKind::InvalidData => {
                // `lsp_server::Response` cannot have a null id. `error` is not forwarded because it quotes the payload,
                // which may contain a secret.
                let error =
                    serde_json::json!({"code": ErrorCode::ParseError as i32, "message": "malformed JSON-RPC message"});
                send_message(serde_json::json!({"id": null, "error": error}));
            }
            result => return result.ok().flatten(),
        }
    }
}

/// Adds the `jsonrpc` version field to the `fields` of a message.
#[derive(Serialize)]
struct JsonRpcEnvelope<T> {
    jsonrpc: &'static str,
    #[serde(flatten)]
    fields: T,
}

#[derive(Serialize)]
struct OutgoingNotification<P> {
    method: &'static str,
    params: P,
}

/// Sends the notification `N` with `params` to the client.
pub(super) fn send_notification<N: Notification>(params: &N::Params) {
    send_message(OutgoingNotification { method: N::METHOD.as_str(), params });
}

/// Sends a message with `fields` to the client. It serializes directly, because `lsp_server` first builds a
/// `serde_json::Value`, which for many diagnostics takes longer than the analysis.
///
/// Write errors are ignored: a client that stops reading also closes standard input, which stops the server.
pub(super) fn send_message(fields: impl Serialize) {
    let Ok(json) = serde_json::to_string(&JsonRpcEnvelope { jsonrpc: "2.0", fields }) else { return };
    let mut stdout = io::stdout().lock();
    let _ = write!(stdout, "Content-Length: {}\r\n\r\n{json}", json.len()).and_then(|()| stdout.flush());
}
