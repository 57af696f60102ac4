"""Background jobs. A job's row holds its state; Celery only tells a worker which row to look at.

services.py    every change of a job's state
supervisor.py  runs one attempt in a child process and records its heartbeat
child.py       that process; processes.py ends it with its parent
attempt.py     what a kind of job is given inside that child
worker.py      the Celery worker; pool.py keeps workers running
foreground.py  the same job, run by a command
"""
