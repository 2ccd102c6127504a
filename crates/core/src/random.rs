use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;

/// The random numbers of one task under a seed: the same on every platform, and independent of
/// other tasks', so that threads can take tasks in any order.
pub fn random_stream(seed: u64, task: u64) -> ChaCha8Rng {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    rng.set_stream(task);
    rng
}
