//! Base64 and percent-encoding functions.

use base64::engine::general_purpose::{GeneralPurpose, PAD};
use base64::{Engine, alphabet};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::{find_encoder_argument, make_encoded_unknown};
use crate::eval::functions::call_context::CallContext;
use crate::eval::functions::signature::CallResult;

/// Standard Base64. Like Go, it ignores the unused bits of the last character.
const BASE64: GeneralPurpose = GeneralPurpose::new(&alphabet::STANDARD, PAD.with_decode_allow_trailing_bits(true));
/// The characters that `urlencode` percent-encodes. A space becomes `+` instead.
const URL_ESCAPED_CHARACTERS: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~').remove(b' ');

/// Decodes the first argument of `call`, ignoring line breaks.
fn decode_base64_argument(call: &CallContext) -> CallResult<Vec<u8>> {
    Ok(BASE64.decode(call.get_string(0)?.replace(['\r', '\n'], "")).map_err(|_| "failed to decode base64 data")?)
}

/// Implements `base64encode` for `call`.
pub(super) fn call_base64encode(call: &CallContext) -> CallResult {
    let text = &call.arguments[0];
    let Some(unknown) = text.as_unknown() else { return Ok(call.make_value(BASE64.encode(call.get_string(0)?))) };
    call.record_possible_failure_if_nullable(text);
    Ok(make_encoded_unknown(call, unknown.min_length))
}

/// Implements `base64decode` for `call`.
pub(super) fn call_base64decode(call: &CallContext) -> CallResult {
    if !call.arguments[0].is_known() {
        return Ok(find_encoder_argument(&call.arguments[0], &["base64encode"]).unwrap_or_else(|| call.make_unknown()));
    }
    let text = String::from_utf8(decode_base64_argument(call)?).map_err(|_| "the decoded data is not valid UTF-8")?;
    Ok(call.make_value(text))
}

/// Implements `textencodebase64` for `call`. An encoding other than UTF-8 or UTF-16 gives an unknown.
pub(super) fn call_textencodebase64(call: &CallContext) -> CallResult {
    let text = call.get_string(0)?;
    let bytes: Vec<u8> = match call.get_string(1)?.to_ascii_uppercase().as_str() {
        "UTF-8" => text.into(),
        "UTF-16LE" => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        "UTF-16BE" => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        _ => return Ok(call.make_unknown()),
    };
    Ok(call.make_value(BASE64.encode(bytes)))
}

/// Implements `textdecodebase64` for `call`. An encoding other than UTF-8 or UTF-16 gives an unknown.
pub(super) fn call_textdecodebase64(call: &CallContext) -> CallResult {
    let bytes = decode_base64_argument(call)?;
    let text = match call.get_string(1)?.to_ascii_uppercase().as_str() {
        "UTF-8" => String::from_utf8(bytes).ok(),
        "UTF-16LE" => String::from_utf16le(&bytes).ok(),
        "UTF-16BE" => String::from_utf16be(&bytes).ok(),
        _ => return Ok(call.make_unknown()),
    };
    Ok(call.make_value(text.ok_or("the decoded data is not valid in the given character encoding")?))
}

/// Implements `urlencode` for `call`.
pub(super) fn call_urlencode(call: &CallContext) -> CallResult {
    let encoded_text = utf8_percent_encode(call.get_string(0)?, URL_ESCAPED_CHARACTERS).to_string();
    Ok(call.make_value(encoded_text.replace(' ', "+")))
}

/// Implements `urldecode` for `call`. A result that is not UTF-8 is unknown.
pub(super) fn call_urldecode(call: &CallContext) -> CallResult {
    let text = call.get_string(0)?.replace('+', " ");
    // Go rejects an invalid escape, but `percent_decode_str` keeps it as literal text.
    let starts_with_hex_pair = |text: &str| text.bytes().take(2).filter(u8::is_ascii_hexdigit).count() == 2;
    if !text.split('%').skip(1).all(starts_with_hex_pair) {
        return Err("invalid URL escape: `%` must be followed by two hexadecimal digits".into());
    }
    Ok(match percent_decode_str(&text).decode_utf8() {
        Ok(decoded_text) => call.make_value(decoded_text.as_ref()),
        Err(_) => call.make_unknown(),
    })
}
