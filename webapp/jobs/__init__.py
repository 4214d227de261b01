"""All long work. The row in `models` is the truth, and a Dramatiq message only wakes a worker.

A `worker` claims the row and has a `child` process do it; the handler there gets a `work.Work`.
"""
