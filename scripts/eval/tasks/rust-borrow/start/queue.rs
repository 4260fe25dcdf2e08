pub struct Job {
    pub name: String,
    pub tries_left: u32,
}

/// Uses up one try of each job. Removes the jobs that have none left, and returns their names in
/// order.
pub fn tick(jobs: &mut Vec<Job>) -> Vec<String> {
    let mut spent = Vec::new();
    for (index, job) in jobs.iter_mut().enumerate() {
        job.tries_left = job.tries_left.saturating_sub(1);
        if job.tries_left == 0 {
            spent.push(job.name);
            jobs.remove(index);
        }
    }
    spent
}
