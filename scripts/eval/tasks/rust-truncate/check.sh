cat > check.rs <<'END'
mod text;

fn main() {
    assert_eq!(text::shorten("Zoë", 3), "Zoë");
    assert_eq!(text::shorten("Åsa Öberg", 6), "Åsa Ö…");
    assert_eq!(text::shorten("Robert", 4), "Rob…");
    assert_eq!(text::shorten("Robert", 0), "");
}
END
rustc --edition 2021 check.rs
./check
