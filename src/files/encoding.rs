//! Bytes to text and back, without changing a byte.

const BYTE_ORDER_MARK: &str = "\u{feff}";
/// kubectl reads past a byte that is not UTF-8, such as a Latin-1 letter in a comment. Each is
/// held as the private-use character this far above it, so that it can be written back.
const STRAY_BYTES: u32 = 0x10_FF00;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Encoding {
    form: Form,
    has_mark: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Form {
    Utf8,
    Utf16Le,
    Utf16Be,
}

pub fn decode(bytes: Vec<u8>) -> (String, Encoding) {
    let form = match bytes[..] {
        [0xFF, 0xFE, ..] | [1..=0x7F, 0, ..] => Form::Utf16Le,
        [0xFE, 0xFF, ..] | [0, 1..=0x7F, ..] => Form::Utf16Be,
        _ => Form::Utf8,
    };
    let mut text = match form {
        Form::Utf8 => {
            String::from_utf8(bytes).unwrap_or_else(|error| with_stray_bytes(error.as_bytes()))
        }
        Form::Utf16Le => from_utf16(&bytes, u16::from_le_bytes),
        Form::Utf16Be => from_utf16(&bytes, u16::from_be_bytes),
    };
    let has_mark = text.starts_with(BYTE_ORDER_MARK);
    if has_mark {
        text.remove(0);
    }
    (text, Encoding { form, has_mark })
}

impl Encoding {
    pub fn encode(self, text: &str) -> Vec<u8> {
        let text = [if self.has_mark { BYTE_ORDER_MARK } else { "" }, text].concat();
        match self.form {
            Form::Utf16Le => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Form::Utf16Be => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            Form::Utf8 => {
                let mut bytes = Vec::with_capacity(text.len());
                for character in text.chars() {
                    match u8::try_from(u32::from(character).wrapping_sub(STRAY_BYTES)) {
                        Ok(stray @ 0x80..) => bytes.push(stray),
                        _ => bytes.extend(character.encode_utf8(&mut [0; 4]).bytes()),
                    }
                }
                bytes
            }
        }
    }
}

fn with_stray_bytes(bytes: &[u8]) -> String {
    let stand_in = |byte: &u8| char::from_u32(STRAY_BYTES + u32::from(*byte));
    let chunks = bytes.utf8_chunks();
    chunks
        .flat_map(|chunk| {
            chunk
                .valid()
                .chars()
                .chain(chunk.invalid().iter().filter_map(stand_in))
        })
        .collect()
}

fn from_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> String {
    let units = bytes.as_chunks().0.iter().copied().map(unit);
    char::decode_utf16(units)
        .map(|character| character.unwrap_or(char::REPLACEMENT_CHARACTER))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_gives_the_text_and_its_bytes_back() {
        for bytes in [
            &b"a: \xC3\xA9"[..],
            b"\xEF\xBB\xBFa: \xC3\xA9",
            b"\xFF\xFEa\0:\0 \0\xE9\0",
            b"\xFE\xFF\0a\0:\0 \0\xE9",
            b"a\0:\0 \0\xE9\0",
            b"\0a\0:\0 \0\xE9",
        ] {
            let (text, encoding) = decode(bytes.to_vec());
            assert_eq!(text, "a: é");
            assert_eq!(encoding.encode(&text), bytes);
        }
    }

    #[test]
    fn bytes_of_a_legacy_encoding_survive() {
        let bytes = b"a: b # caf\xE9 \x93\xFF\xFE\n";
        let (text, encoding) = decode(bytes.to_vec());
        assert_eq!(
            crate::yaml::values(&text).next().unwrap().unwrap()["a"],
            "b"
        );
        assert_eq!(encoding.encode(&text), bytes);
    }
}
