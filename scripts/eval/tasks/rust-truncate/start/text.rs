/// At most `limit` characters. A text that had to be cut ends in `…`, which counts as one.
pub fn shorten(text: &str, limit: usize) -> String {
    if text.len() <= limit {
        return text.to_string();
    }
    format!("{}…", &text[..limit - 1])
}
