// Generic, heavily inlined Rust.
use std::collections::{BTreeMap, HashMap};

mod ledger {
    pub struct Book<T>(pub Vec<T>);

    impl<T: Copy + Into<u64>> Book<T> {
        #[inline(never)]
        pub fn mix(&self) -> u64 {
            self.0.iter().fold(1u64, |sum, &item| sum.wrapping_mul(31) ^ item.into())
        }
    }
}

fn main() {
    let rounds = std::env::args().count() as u32 * 40;
    let mut words: HashMap<String, u32> = HashMap::new();
    let mut sums: BTreeMap<u64, u32> = BTreeMap::new();
    for round in 0..rounds {
        let mut numbers: Vec<u32> = (0..200_000u32).map(|n| n.wrapping_mul(2654435761) ^ round).collect();
        numbers[..5000].sort();
        for number in &numbers[..5000] {
            *words.entry(format!("{:x}", number % 977)).or_default() += 1;
        }
        sums.insert(ledger::Book(numbers).mix(), round);
    }
    println!("{} {}", words.len(), sums.len());
}
