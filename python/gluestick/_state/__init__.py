"""What a job keeps from one sync to the next: snapshots and fingerprints, and when they are committed."""
