// Counts pseudo-random words in a hash map, and prints the commonest.
use std::collections::HashMap;

fn main() {
    let count: u64 = std::env::args().nth(1).unwrap().parse().unwrap();
    let mut seen: HashMap<String, u64> = HashMap::new();
    let mut state = 1u64;
    for _ in 0..count {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1);
        *seen.entry(format!("word{}", (state >> 33) % 20000)).or_default() += 1;
    }
    let mut ranked: Vec<_> = seen.into_iter().map(|(word, times)| (times, word)).collect();
    ranked.sort();
    println!("{:?}", ranked.last());
}
