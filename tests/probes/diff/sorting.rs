// With `--cfg sorts`, `smallest` sorts a copy to find the minimum.
#[inline(never)]
fn smallest(numbers: &[u64]) -> u64 {
    if cfg!(sorts) {
        let mut copy = numbers.to_vec();
        copy.sort();
        return copy[0];
    }
    *numbers.iter().min().unwrap()
}

#[inline(never)]
fn scramble(count: u64) -> Vec<u64> {
    (1..=count).map(|n| n.wrapping_mul(0x9e3779b97f4a7c15) >> 40).collect()
}

fn main() {
    let count = 500 + std::env::args().count() as u64;
    println!("{}", smallest(&scramble(count)));
}
