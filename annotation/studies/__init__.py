"""Running a study: its seats, rounds, settings and progress."""
