"""What every model stands on: checks, schedules, threads and the training loop."""
