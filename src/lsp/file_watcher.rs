//! Watches the file system for changes, because many editors report only the changes that they make.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::mpsc::Sender;

use notify::{Config, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use super::transport::Event;

/// Sends an [`Event::FilesChanged`] for each change under the watched directories.
pub(super) struct FileWatcher {
    event_sender: Sender<Event>,
    watched_dirs: BTreeSet<PathBuf>,
    watcher: Option<RecommendedWatcher>,
}

impl FileWatcher {
    /// Returns a watcher that sends to `event_sender`, and has no directories yet.
    pub(crate) fn new(event_sender: Sender<Event>) -> Self {
        Self { event_sender, watched_dirs: BTreeSet::new(), watcher: None }
    }

    /// Watches `dirs` recursively, in place of the previous directories. Returns the first error.
    pub(crate) fn set_watched_dirs(&mut self, dirs: BTreeSet<PathBuf>) -> notify::Result<()> {
        if dirs == self.watched_dirs {
            return Ok(());
        }
        self.watched_dirs = dirs;
        let event_sender = self.event_sender.clone();
        let config = Config::default().with_follow_symlinks(false).with_event_kinds(EventKindMask::CORE);
        let forward_event = move |watcher_event| {
            if let Some(event) = convert_watcher_event(watcher_event) {
                _ = event_sender.send(event);
            }
        };
        let watcher = self.watcher.insert(RecommendedWatcher::new(forward_event, config)?);
        // A failure in one directory must not prevent watching the others.
        let mut result = Ok(());
        for dir in &self.watched_dirs {
            result = result.and(watcher.watch(dir, RecursiveMode::Recursive));
        }
        result
    }
}

/// Converts `event`, omitting paths inside `.git`. After an error or lost events, any file may have changed.
fn convert_watcher_event(event: notify::Result<notify::Event>) -> Option<Event> {
    let Some(mut event) = event.ok().filter(|event| !event.need_rescan()) else {
        return Some(Event::FilesChanged(None));
    };
    event.paths.retain(|path| !path.ancestors().skip(1).any(|dir| dir.ends_with(".git")));
    if event.paths.is_empty() { None } else { Some(Event::FilesChanged(Some(event.paths))) }
}
