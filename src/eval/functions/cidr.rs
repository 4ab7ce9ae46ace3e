//! IP network functions: `cidrhost`, `cidrnetmask`, `cidrsubnet`, `cidrsubnets` and `cidrcontains`.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use ecow::eco_format;
use ipnet::IpNet;
use num_traits::{Signed, ToPrimitive};

use super::call_context::CallContext;
use super::signature::{CallResult, Function, NUMBER, POSSIBLY_UNKNOWN_STRING, STRING, SignatureType};

/// The signatures of the IP network functions.
pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("cidrhost", &[STRING, NUMBER], SignatureType::String, call_cidrhost),
    Function::new("cidrnetmask", &[STRING], SignatureType::String, call_cidrnetmask),
    Function::new("cidrsubnet", &[STRING, NUMBER, NUMBER], SignatureType::String, call_cidrsubnet),
    Function::new("cidrsubnets", &[POSSIBLY_UNKNOWN_STRING], SignatureType::StringList, call_cidrsubnets)
        .with_variadic(NUMBER),
    Function::new("cidrcontains", &[STRING, STRING], SignatureType::Bool, call_cidrcontains),
];

/// Parses an IP address. Unlike Rust, Terraform allows leading zeros in an IPv4 octet, and reads it as decimal.
fn parse_address(text: &str) -> Option<IpAddr> {
    if text.contains(':') {
        return text.parse().ok();
    }
    let octets: [u8; 4] = text.split('.').map(parse_decimal).collect::<Option<Vec<_>>>()?.try_into().ok()?;
    Some(octets.into())
}

fn parse_decimal(digits: &str) -> Option<u8> {
    if digits.starts_with('+') { None } else { digits.parse().ok() }
}

fn parse_cidr(text: &str) -> Option<IpNet> {
    let (address, prefix_length) = text.split_once('/')?;
    IpNet::new(parse_address(address)?, parse_decimal(prefix_length)?).ok()
}

/// Returns the CIDR block in the argument at `index`, with its host bits cleared.
fn parse_cidr_argument(call: &CallContext, index: usize) -> CallResult<IpNet> {
    match parse_cidr(call.get_string(index)?) {
        Some(network) => Ok(network.trunc()),
        None => Err(eco_format!("invalid CIDR expression: {}", call.arguments[index].format_description()).into()),
    }
}

/// Returns the IP address at `offset` from the start of `network`.
fn compute_address(network: IpNet, offset: u128) -> IpAddr {
    match network.addr() {
        IpAddr::V4(start) => Ipv4Addr::from(start.to_bits() | offset as u32).into(),
        IpAddr::V6(start) => Ipv6Addr::from(start.to_bits() | offset).into(),
    }
}

/// Returns the largest unsigned integer with `bit_count` bits.
fn compute_max_unsigned(bit_count: u8) -> u128 {
    u128::MAX.checked_shr(128 - u32::from(bit_count)).unwrap_or(0)
}

fn count_host_bits(network: IpNet) -> u8 {
    network.max_prefix_len() - network.prefix_len()
}

/// Returns whether the integer argument at `index` is negative, and its absolute value if that fits in 128 bits.
fn get_sign_and_magnitude(call: &CallContext, index: usize) -> CallResult<(bool, Option<u128>)> {
    let number = call.get_number(index)?.to_ratio();
    if !number.is_integer() {
        return Err("a whole number is required".into());
    }
    Ok((number.is_negative(), number.numer().magnitude().to_u128()))
}

fn call_cidrhost(call: &CallContext) -> CallResult {
    let network = parse_cidr_argument(call, 0)?;
    let max_offset = compute_max_unsigned(count_host_bits(network));
    let (is_negative, magnitude) = get_sign_and_magnitude(call, 1)?;
    let offset = if is_negative {
        // A negative `hostnum` counts from the end, so -1 is the last address.
        magnitude.and_then(|magnitude| max_offset.checked_sub(magnitude - 1))
    } else {
        magnitude.filter(|&magnitude| magnitude <= max_offset)
    };
    let Some(offset) = offset else {
        let hostnum = call.get_number(1)?;
        return Err(eco_format!("prefix {network} does not accommodate a host numbered {hostnum}").into());
    };
    Ok(call.make_value(compute_address(network, offset).to_string()))
}

fn call_cidrnetmask(call: &CallContext) -> CallResult {
    match parse_cidr_argument(call, 0)? {
        IpNet::V4(network) => Ok(call.make_value(network.netmask().to_string())),
        IpNet::V6(_) => Err("IPv6 addresses cannot have a netmask".into()),
    }
}

/// Returns `newbits`, or an error if the prefix of `network` cannot be extended by that many bits.
fn validate_newbits(network: IpNet, newbits: i64) -> CallResult<u8> {
    match u8::try_from(newbits) {
        Ok(newbits) if newbits <= count_host_bits(network) => Ok(newbits),
        _ => Err(eco_format!("insufficient address space to extend prefix {network} by {newbits} bits").into()),
    }
}

/// Returns the CIDR block that starts at `offset` in `network`, and whose prefix is `newbits` longer.
fn format_subnet(network: IpNet, newbits: u8, offset: u128) -> String {
    format!("{}/{}", compute_address(network, offset), network.prefix_len() + newbits)
}

fn call_cidrsubnet(call: &CallContext) -> CallResult {
    let network = parse_cidr_argument(call, 0)?;
    let newbits = call.get_integer(1)?;
    let (is_netnum_negative, netnum) = get_sign_and_magnitude(call, 2)?;
    // Terraform accepts a negative `newbits` or `netnum`, and returns a meaningless CIDR block.
    if newbits < 0 || is_netnum_negative {
        return Ok(call.make_unknown());
    }
    let newbits = validate_newbits(network, newbits)?;
    let Some(netnum) = netnum.filter(|&netnum| netnum <= compute_max_unsigned(newbits)) else {
        let netnum = call.get_number(2)?;
        return Err(eco_format!("prefix extension of {newbits} does not accommodate a subnet numbered {netnum}").into());
    };
    let offset = netnum.checked_shl(u32::from(count_host_bits(network) - newbits)).unwrap_or(0);
    Ok(call.make_value(format_subnet(network, newbits, offset)))
}

fn call_cidrsubnets(call: &CallContext) -> CallResult {
    let subnet_count = call.arguments.len() - 1;
    if !call.arguments[0].is_known() {
        // The length of the result is known even if the prefix is not.
        let unknown_list = call.make_unknown();
        let subnets = (0..subnet_count).map(|index| call.get_item(&unknown_list, index));
        return Ok(call.make_string_list(subnets.collect::<CallResult<_>>()?));
    }
    let network = parse_cidr_argument(call, 0)?;
    let max_offset = compute_max_unsigned(count_host_bits(network));
    let mut subnets = Vec::with_capacity(subnet_count);
    // This is `None` after the last address of the IPv6 address space.
    let mut next_free_offset = Some(0u128);
    for index in 1..=subnet_count {
        let newbits = validate_newbits(network, call.get_integer(index)?)?;
        if !(1..=32).contains(&newbits) {
            return Err("each `newbits` argument must extend the prefix by 1 to 32 bits".into());
        }
        let address_count = compute_max_unsigned(count_host_bits(network) - newbits) + 1;
        let aligned_offset = next_free_offset.and_then(|offset| offset.checked_next_multiple_of(address_count));
        let Some(offset) = aligned_offset.filter(|&offset| offset <= max_offset) else {
            return Err(eco_format!("not enough remaining address space in {network} for subnet {index}").into());
        };
        subnets.push(call.make_value(format_subnet(network, newbits, offset)));
        next_free_offset = offset.checked_add(address_count);
    }
    Ok(call.make_string_list(subnets))
}

fn call_cidrcontains(call: &CallContext) -> CallResult {
    let containing_network = parse_cidr_argument(call, 0)?;
    let contained_network = match parse_address(call.get_string(1)?) {
        Some(address) => IpNet::from(address),
        None => parse_cidr_argument(call, 1)?,
    };
    if containing_network.max_prefix_len() != contained_network.max_prefix_len() {
        return Err("address family mismatch: one argument is IPv4 and the other is IPv6".into());
    }
    Ok(call.make_value(containing_network.contains(&contained_network)))
}
