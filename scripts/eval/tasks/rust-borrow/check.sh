cat > check.rs <<'END'
mod queue;

fn main() {
    let job = |(name, tries_left): (&str, u32)| queue::Job { name: name.into(), tries_left };
    let mut jobs = Vec::from([("a", 1), ("b", 0), ("c", 3), ("d", 1), ("e", 2)].map(job));
    assert_eq!(queue::tick(&mut jobs), ["a", "b", "d"]);

    let left: Vec<_> = jobs.iter().map(|job| (job.name.as_str(), job.tries_left)).collect();
    assert_eq!(left, [("c", 2), ("e", 1)]);
}
END
rustc --edition 2021 check.rs
./check
