//! The language server. Like the command line, it is a thin wrapper around `analysis`.
//!
//! One thread handles events in order, and runs the analysis when the queue is empty. Queued edits therefore share one
//! run without a debounce delay, and an edit that arrives during a run cancels it.

mod code_actions;
mod completion;
mod cursor;
mod diagnostics;
mod document_store;
mod file_watcher;
mod hover;
mod params;
mod positions;
mod server;
mod snapshot;
mod transport;
mod uri;

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};

use gen_lsp_types::{LspNotificationMethod, LspRequestMethod};
use jiff::civil::Date;
use lsp_server::{ErrorCode, Message, Request, Response};

use crate::analysis::{AnalysisOptions, STACK_SIZE_BYTES};
use server::Server;
use transport::{Event, EventQueue, RequestError, RequestResult, send_message};

enum ServerState {
    Uninitialized,
    Running(Box<Server>),
    ShutDown,
}

/// Serves LSP on standard input and output, analyzing with `options` and the date from `get_today`. Returns `true` if
/// the client sent `shutdown` before it exited.
pub(crate) fn serve_stdio(options: AnalysisOptions, get_today: &(dyn Fn() -> Date + Sync)) -> io::Result<bool> {
    // Dropping the evaluator's nested values recurses as deeply as building them.
    let thread_builder = std::thread::Builder::new().stack_size(STACK_SIZE_BYTES);
    std::thread::scope(|scope| {
        Ok(thread_builder.spawn_scoped(scope, || run_event_loop(&options, get_today))?.join().unwrap_or(false))
    })
}

fn run_event_loop(options: &AnalysisOptions, get_today: &dyn Fn() -> Date) -> bool {
    let event_queue = EventQueue::from_stdin();
    let mut state = ServerState::Uninitialized;
    loop {
        let event = event_queue.poll_event().unwrap_or_else(|| {
            state.with_server(|server| server.refresh_diagnostics(get_today()));
            event_queue.wait_for_event()
        });
        match event {
            Event::InputClosed => break,
            Event::Message(Message::Notification(notification)) => {
                if notification.method == LspNotificationMethod::Exit.as_str() {
                    break;
                }
                state.with_server(|server| server.handle_notification(notification));
            }
            Event::Message(Message::Request(request)) => {
                let id = request.id.clone();
                send_message(match state.handle_request(request, options, &event_queue, get_today()) {
                    Ok(result) => Response::new_ok(id, result),
                    Err(RequestError { code, message }) => Response::new_err(id, code as i32, message),
                });
            }
            Event::Message(Message::Response(_)) => {}
            Event::FilesChanged(paths) => {
                state.with_server(|server| server.handle_disk_changes(paths.as_deref()));
            }
        }
    }
    matches!(state, ServerState::ShutDown)
}

impl ServerState {
    /// Calls `handler` with the server. Returns `None` if the server is not running or `handler` panics.
    fn with_server<T>(&mut self, handler: impl FnOnce(&mut Server) -> T) -> Option<T> {
        let Self::Running(server) = self else { return None };
        catch_unwind(AssertUnwindSafe(|| handler(server))).inspect_err(|_| server.recover_from_panic()).ok()
    }

    /// Handles `initialize` and `shutdown`, and passes any other `request` to the running server.
    fn handle_request(
        &mut self,
        request: Request,
        options: &AnalysisOptions,
        event_queue: &EventQueue,
        today: Date,
    ) -> RequestResult {
        match (&*self, LspRequestMethod::from(request.method.as_str())) {
            (Self::Uninitialized, LspRequestMethod::Initialize) => {
                let server = Server::new(&serde_json::from_value(request.params)?, options.clone(), event_queue);
                let result = serde_json::to_value(server.build_initialize_result())?;
                *self = Self::Running(Box::new(server));
                Ok(result)
            }
            (Self::Uninitialized, _) => {
                Err(RequestError::new(ErrorCode::ServerNotInitialized, "the first request must be `initialize`"))
            }
            (Self::ShutDown, _) => Err(RequestError::new(ErrorCode::InvalidRequest, "the server is shut down")),
            (Self::Running(_), LspRequestMethod::Initialize) => {
                Err(RequestError::new(ErrorCode::InvalidRequest, "the server is already initialized"))
            }
            (Self::Running(_), LspRequestMethod::Shutdown) => {
                *self = Self::ShutDown;
                Ok(serde_json::Value::Null)
            }
            (Self::Running(_), _) => self
                .with_server(|server| server.handle_request(request, today))
                .unwrap_or_else(|| Err(RequestError::new(ErrorCode::InternalError, server::PANIC_MESSAGE))),
        }
    }
}
