"""The code that runs in Inspect's own Python, which may be 3.10 and has no humanbase.

It imports only the standard library, Inspect and what Inspect requires. One process loads the task, and
forks a clean copy of itself for each request.
"""
