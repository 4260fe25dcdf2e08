sed -i.bak 's/(index, job) in jobs.iter_mut().enumerate()/mut job in std::mem::take(jobs)/; s/jobs.remove(index);/} else { jobs.push(job);/' queue.rs
