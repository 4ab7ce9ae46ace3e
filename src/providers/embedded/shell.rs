//! Splits a shell script into simple commands, without expanding anything.

use std::ops::Range;

/// Programs whose arguments are text to print or search for, not a command to run.
const TEXT_PROGRAMS: [&str; 8] = ["echo", "printf", "cat", "tee", "grep", "sed", "write-host", "write-output"];
/// The reserved words that can precede the program in a command.
const SHELL_KEYWORDS: [&str; 7] = ["if", "then", "else", "elif", "do", "!", "{"];
/// The characters that end an unquoted word.
const WORD_TERMINATORS: &str = " \t\r\n;&|()`";

/// One word of a command: the program or an argument.
pub(in crate::providers) struct ShellWord {
    /// The word without its quotes and escapes.
    pub text: String,
    /// The byte range of the word in the script.
    pub range: Range<usize>,
}

impl ShellWord {
    /// Returns the lowercase name of the program that this word would run, without a directory, `.exe` or `.cmd`.
    pub(crate) fn to_program_name(&self) -> String {
        let file_name = self.text.rsplit(['/', '\\']).next().unwrap_or_default().to_lowercase();
        file_name.trim_end_matches(".exe").trim_end_matches(".cmd").into()
    }
}

/// Returns the words of each simple command of `script`.
///
/// Skips the commands that only print or search text, and the bodies of their heredocs.
pub(in crate::providers) fn parse_commands(script: &str) -> Vec<Vec<ShellWord>> {
    let mut commands = Vec::new();
    let mut command: Vec<ShellWord> = Vec::new();
    let mut heredoc_delimiter: Option<String> = None;
    let mut offset = 0;
    loop {
        let remainder = &script[offset..];
        if let Some(length) = get_continuation_length(remainder) {
            offset += length;
            continue;
        }
        let next_character = remainder.chars().next();
        match next_character {
            Some(' ' | '\t' | '\r') => offset += 1,
            Some('#') => offset += remainder.find('\n').unwrap_or(remainder.len()),
            None | Some('\n' | ';' | '&' | '|' | '(' | ')' | '`') => {
                if is_text_command(&command) {
                    heredoc_delimiter = heredoc_delimiter.or_else(|| find_heredoc_delimiter(&command));
                    command.clear();
                } else if !command.is_empty() {
                    commands.push(std::mem::take(&mut command));
                }
                let Some(separator) = next_character else { return commands };
                offset += 1;
                if separator == '\n'
                    && let Some(delimiter) = heredoc_delimiter.take()
                {
                    offset += get_heredoc_length(&script[offset..], &delimiter);
                }
            }
            Some(_) => {
                let word = parse_word(script, offset);
                offset = word.range.end;
                command.push(word);
            }
        }
    }
}

/// Returns the length of the line continuation of sh, PowerShell or cmd that `text` starts with.
fn get_continuation_length(text: &str) -> Option<usize> {
    let line_ending = text.strip_prefix(['\\', '`', '^'])?;
    let next_line = line_ending.strip_prefix('\r').unwrap_or(line_ending).strip_prefix('\n')?;
    Some(text.len() - next_line.len())
}

/// Returns the length of the lines of `text` that precede the line with the heredoc's `delimiter`.
fn get_heredoc_length(text: &str, delimiter: &str) -> usize {
    text.split_inclusive('\n').take_while(|line| line.trim() != delimiter).map(str::len).sum()
}

/// Parses the word that begins at byte offset `start` of `script`.
fn parse_word(script: &str, start: usize) -> ShellWord {
    let mut word = ShellWord { text: String::new(), range: start..script.len() };
    let mut open_quote = None;
    let mut characters = script[start..].char_indices();
    while let Some((index, character)) = characters.next() {
        match (open_quote, character) {
            (Some(quote), _) if quote == character => open_quote = None,
            (None, '"' | '\'') => open_quote = Some(character),
            (None, _)
                if WORD_TERMINATORS.contains(character)
                    || get_continuation_length(&script[start + index..]).is_some() =>
            {
                word.range.end = start + index;
                break;
            }
            (None | Some('"'), '\\') => match characters.next() {
                Some((_, '\n')) => word.text.push(' '),
                Some((_, escaped_character)) => word.text.push(escaped_character),
                None => {}
            },
            _ => word.text.push(character),
        }
    }
    word
}

fn is_text_command(command: &[ShellWord]) -> bool {
    let program = command.iter().find(|word| !SHELL_KEYWORDS.contains(&word.text.as_str()));
    program.is_some_and(|program| TEXT_PROGRAMS.contains(&program.to_program_name().as_str()))
}

/// Returns `EOF` for a `command` with `<<EOF`, `<<-EOF` or `<< EOF`. A here-string, `<<<`, has no delimiter.
fn find_heredoc_delimiter(command: &[ShellWord]) -> Option<String> {
    let index = command.iter().position(|word| word.text.starts_with("<<") && !word.text.starts_with("<<<"))?;
    let mut candidates = command[index..].iter().map(|word| word.text.trim_start_matches(['<', '-']));
    candidates.find(|delimiter| !delimiter.is_empty()).map(String::from)
}
